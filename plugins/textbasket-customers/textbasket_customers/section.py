"""What a page says about customers. It counts them, and names none."""

import pandas as pd

import textbasket
from textbasket_customers.history import History
from textbasket_customers.scale import Scale
from textbasket_customers.tables import HABIT, LATE, SEGMENTS, customer_tables

_WITHIN = 7
_ITEMS = 10
_MOST_GROUPS = 8


def findings(baskets: "textbasket.Baskets") -> textbasket.Findings:
    try:
        history = History.of(baskets)
        history.describe()
    except textbasket.DataError as error:
        raise textbasket.NothingToShow(str(error)) from None
    tables = customer_tables(history, Scale.fit(history), _WITHIN)
    shown = {"Segments": tables["segments"]}
    if len(tables["due"]):
        counts = tables["due"].groupby("item").size().rename("customers")
        most = counts.sort_values(ascending=False, kind="stable").head(_ITEMS).reset_index()
        shown[f"Items that are due again by {_WITHIN} days after {history.as_of.date()}"] = most
    chart = segment_chart(tables["segments"])
    return textbasket.Findings(
        _sentences(tables["customers"], history), shown, [chart] if chart else []
    )


def _sentences(customers: pd.DataFrame, history: History) -> list[str]:
    visitors = customers[customers["visits"] > 0]
    back = (visitors["visits"] > 1).sum()
    sentences = [
        f"Of {len(visitors):,} known customers who bought from {history.start.date()} to "
        f"{history.as_of.date()}, {back:,} ({back / len(visitors):.0%}) came on more than one day."
    ]
    regulars = visitors[visitors["visits"] >= HABIT]
    if len(regulars):
        late = (regulars["days_since"] > LATE * regulars["usual_gap"]).sum()
        sentences.append(
            f"The {len(regulars):,} who came on {HABIT} days or more have a median usual gap of "
            f"{regulars['usual_gap'].median():g} days. Of them, {late:,} "
            f"({late / len(regulars):.0%}) had been away for over {LATE} times their own."
        )
    if "spend" in visitors and (fifth := len(visitors) // 5):
        top, total = visitors["spend"].nlargest(fifth).sum(), customers["spend"].sum()
        if 0 < top <= total:
            sentences.append(
                f"The fifth who spent most account for {top / total:.0%} of what known customers "
                "spent, net of refunds."
            )
    return sentences


def segment_chart(segments: pd.DataFrame) -> textbasket.Chart | None:
    """With --by, the group is the first column, and each group is a series."""
    first = segments.columns[0]
    groups = segments.groupby(first, sort=False) if first != "segment" else None
    if segments.empty or (groups and len(groups) > _MOST_GROUPS):
        return None
    names = [name for name in SEGMENTS if (segments["segment"] == name).any()]
    series = {
        str(group): rows.set_index("segment")["customers"].reindex(names, fill_value=0).tolist()
        for group, rows in groups or [("customers", segments)]
    }
    return textbasket.Chart("bar", "Customers in each segment", names, series, y_label="customers")
