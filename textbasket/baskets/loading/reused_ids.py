"""Tills number their receipts afresh in each store, or on each day. One id is then many baskets."""

import shlex

import numpy as np
import pyarrow.compute as pc

from textbasket.baskets.loading.known_headers import OUTLET_HEADERS
from textbasket.baskets.loading.plan import Plan
from textbasket.baskets.loading.roles import values_per_basket
from textbasket.baskets.loading.windows import CLOCK_TIME
from textbasket.core.notes import muted, warn
from textbasket.reading.lookup import read_columns
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column

# Two tills that print at once interleave a few receipts, and a few visits pass midnight.
_USUAL_SHARE = 0.02


def warn_of_reused_ids(plan: Plan, basket: Column | None) -> None:
    """By the first rows; and by all of them, if `basket` shows that ids keep coming back."""
    if plan.layout != "long" or plan.options.get("basket") or "basket" not in plan.roles.columns:
        return
    view, [key] = plan.view, plan.roles.columns["basket"]
    outlets = [name for one in OUTLET_HEADERS if (name := first_present(view.columns, [one]))]
    suspects = [*outlets, *plan.roles.columns.get("time", [])[:1]]
    apart = [
        name
        for name in suspects
        if not any(":" in cell for cell in view.sample_of(name))
        and any(len(set(values)) > 1 for values in values_per_basket(view, [key], name))
    ]
    if suspects and not apart and basket is not None and _keeps_coming_back(basket):
        apart = _apart_anywhere(plan, key, suspects)
    if apart:
        warn(
            f"One {key} has more than one {' and '.join(apart)}. If its numbers are reused, "
            f"add --basket {shlex.quote(','.join([*apart, key]))}",
            public=True,
        )


def _keeps_coming_back(basket: Column) -> bool:
    runs = np.count_nonzero(basket.codes[1:] != basket.codes[:-1]) + 1
    return bool(runs > (1 + _USUAL_SHARE) * len(basket.values))


def _apart_anywhere(plan: Plan, key: str, suspects: list[str]) -> list[str]:
    """This takes another read, which a file with each basket's lines together is spared."""
    own = [n for n in (key, *suspects) if all(first_present(t.columns, [n]) for t in plan.tables)]
    if own[:1] != [key] or len(own) < 2:
        return []
    with muted():
        columns = read_columns(plan.tables, own)
    return [name for name in own[1:] if _share_apart(columns[key], columns[name]) > _USUAL_SHARE]


def _share_apart(basket: Column, column: Column) -> float:
    """The share of the baskets that have several values, or several days, in the column."""
    days = pc.replace_substring_regex(column.values, f"{CLOCK_TIME}|^\\d\\d?:.*", "")
    column = column.renamed(days)
    stated = (basket.codes != BLANK) & (column.codes != BLANK)
    baskets, values = basket.codes[stated], column.codes[stated]
    last = np.empty(len(basket.values), np.int32)
    last[baskets] = values
    mixed = np.zeros(len(last), bool)
    mixed[baskets[values != last[baskets]]] = True
    return float(mixed.mean())
