"""The stage's tables: customers, their segments, and the items that are due again."""

import numpy as np
import pandas as pd

import textbasket
from textbasket_customers.history import DAY, History
from textbasket_customers.scale import Scale

SEGMENTS = {
    "champion": "came lately, and not well overdue; high on visits and on spend",
    "loyal": "not long away; high on visits or on spend",
    "new": "came lately, for the first time in this data",
    "occasional": "not long away; one visit, or low on visits and on spend",
    "at risk": "long away; high on visits or on spend",
    "dormant": "long away; low on visits and on spend",
    "no visit": "only refunds, or lines with no date",
}
HABIT = 3
"""The fewest days of purchase that count as a habit."""
LATE = 2
"""After this many of their usual gaps, a customer is well overdue, and an item is given up."""


def customer_tables(history: History, scale: Scale, within: int) -> dict[str, pd.DataFrame]:
    with textbasket.progress("Customers", 2) as step:
        customers = _customers(history, scale)
        step.done += 1
        due = _due(history, within)
        step.done += 1
    return {"customers": customers, "segments": _segments(customers), "due": due}


def _customers(history: History, scale: Scale) -> pd.DataFrame:
    habits = history.customers()
    scores = scale.scores(history, habits)
    table = pd.DataFrame(
        {
            "segment": _segment(habits.loc[scores.index], scores).reindex(
                habits.index, fill_value="no visit"
            ),
            "last_visit": _dates(habits["last"]),
            "visits": habits["times"],
            **({"spend": habits["spend"]} if "spend" in habits else {}),
            "usual_gap": habits["usual_gap"],
            "days_since": habits["days_since"].astype("Int64"),
            "days_overdue": (habits["days_since"] - habits["usual_gap"]).clip(lower=0),
        }
    ).join(scores.astype("Int64"))
    best = "spend" if "spend" in table else "visits"
    return table.sort_values(best, ascending=False, kind="stable").reset_index()


def _segment(habits: pd.DataFrame, scores: pd.DataFrame) -> pd.Series:
    # Scores are relative: two customers in five get a low recency even if all keep coming.
    on_time = habits["days_since"] <= LATE * habits["usual_gap"]
    away = (scores["recency"] <= 2) & ~on_time
    lately = scores["recency"] >= 4
    high = scores.drop(columns="recency") >= 4
    tests = {
        "at risk": away & high.any(axis=1),
        "dormant": away,
        "new": lately & (habits["times"] == 1),
        "champion": lately & on_time & high.all(axis=1),
        "loyal": high.any(axis=1) & (habits["times"] > 1),
    }
    names = np.select(list(tests.values()), list(tests), "occasional")
    return pd.Series(names, habits.index, dtype=object)


def _segments(customers: pd.DataFrame) -> pd.DataFrame:
    grouped = customers.groupby("segment")
    table = pd.DataFrame({"customers": grouped.size()})
    table["share"] = table["customers"] / len(customers)
    if "spend" in customers:
        table["spend"] = grouped["spend"].sum().round(6)
    table["meaning"] = pd.Series(SEGMENTS)
    return table.loc[[name for name in SEGMENTS if name in table.index]].reset_index()


def _due(history: History, within: int) -> pd.DataFrame:
    habits = history.habits("customer", "item")
    since, gap = habits["days_since"], habits["usual_gap"]
    due = habits[(habits["times"] >= HABIT) & (since + within >= gap) & (since <= LATE * gap)]
    table = pd.DataFrame(
        {
            "due": _dates(due["last"] + np.ceil(due["usual_gap"]) * DAY),
            "last_bought": _dates(due["last"]),
            "purchases": due["times"],
            "usual_gap": due["usual_gap"],
        }
    )
    return table.sort_values("purchases", ascending=False, kind="stable").reset_index()


def _dates(days: pd.Series) -> pd.Series:
    return days.astype("date32[pyarrow]")
