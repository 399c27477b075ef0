"""The tables of `itemsets` and `cooccur`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.constraints import baskets_with
from textbasket.baskets.itemsets.eclat import ALL, CLOSED, MAXIMAL, Goal
from textbasket.baskets.itemsets.search import find_itemsets, goal_of
from textbasket.baskets.measuring import best_first, measure_columns
from textbasket.baskets.options import Thresholds
from textbasket.baskets.thresholds import (
    TooManyResults,
    given_count,
    least_sensible_count,
    note_nothing_found,
    note_threshold,
    readable_count,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.notes import note

_PAIRS_TO_SHOW_DIRECTION = 1000
KINDS = {"all": ALL, "closed": CLOSED, "maximal": MAXIMAL}


def automatic_count(baskets: Baskets, goal: Goal, required: Sequence[int] = ()) -> int:
    """A count that gives a readable number of the goal's itemsets, around any required items."""
    within = baskets_with(baskets, required) if required else baskets
    # Maximal itemsets do not simply grow in number as the count falls; closed ones do.
    goal = goal._replace(
        kind=min(goal.kind, CLOSED),
        min_length=max(1, max(goal.min_length, 2) - len(required)),
        max_length=max(0, goal.max_length - len(required)),
    )

    def trial(min_count: int, limit: int) -> np.ndarray:
        return find_itemsets(within, goal._replace(min_count=min_count, limit=limit)).counts

    if required:
        return readable_count(
            trial, least_sensible_count(len(within), about_one_item=True), len(within)
        )
    # 64 items make 2,016 pairs, so in sparse data the answer lies below the 64th item's count.
    common = np.sort(baskets.counts)[-64:] if len(baskets) else np.zeros(1, int)
    floor = least_sensible_count(len(baskets))
    return readable_count(trial, floor, int(common[-1]), first_guess=int(common[0]) // 3)


def itemset_tables(
    baskets: Baskets,
    options: Thresholds,
    kind: str,
    lengths: tuple[int | None, int | None],
    engine: str,
) -> dict[str, pa.Table]:
    total, limit = len(baskets), options["max_results"]
    given = given_count(options, total)
    count = given or automatic_count(baskets, goal_of(1, limit, KINDS[kind], *lengths))
    note_threshold(count, total, chosen=not given)
    goal = goal_of(count, limit, KINDS[kind], *lengths)
    with refusing_excess("itemsets", limit, count):
        if engine == "mlxtend":
            from textbasket.baskets.itemsets.mlxtend_engine import find_with_mlxtend

            found = find_with_mlxtend(baskets, goal)
        else:
            found = find_itemsets(baskets, goal)
    if not len(found):
        flags = [
            flag for flag, one in zip(("--min-length", "--max-length"), lengths, strict=True) if one
        ]
        note_nothing_found("itemsets", count, total, *flags)
    found = found.take(found.order())
    table = pa.table(
        {
            "items": found.labelled(baskets),
            "length": found.lists.lengths,
            "count": found.counts,
            "support": found.counts / max(total, 1),
        }
    )
    return {"itemsets": table, "thresholds": thresholds_table(total, count, len(table))}


def pair_tables(
    baskets: Baskets,
    options: Thresholds,
    partner: int | None,
    min_lift: float,
    measures: list[str],
    sort: str,
) -> dict[str, pa.Table]:
    total, limit = len(baskets), options["max_results"]
    required = [] if partner is None else [partner]
    given = given_count(options, total)
    count = given or automatic_count(baskets, goal_of(1, limit, ALL, 2, 2), required)
    note_threshold(count, total, chosen=not given)
    with refusing_excess("pairs", limit, count):
        pairs, both = _pairs(baskets, partner, goal_of(count, limit, ALL, 2, 2))
    columns = _pair_measures(baskets, pairs, both, partner, measures)
    table = pa.table(
        {
            "item_a": baskets.labelled(pairs[:, 0]),
            "item_b": baskets.labelled(pairs[:, 1]),
            "count": both,
            "support": both / max(total, 1),
            **columns,
        }
    )
    if min_lift:
        table = table.filter(columns["lift"] >= min_lift)
    if not len(table):
        note_nothing_found("pairs", count, total, *["--min-lift"] * bool(min_lift))
    table = table if sort in ("count", "support") else best_first(table, sort)
    return {"cooccur": table, "thresholds": thresholds_table(total, count, len(table))}


def _pair_measures(
    baskets: Baskets, pairs: np.ndarray, both: np.ndarray, partner: int | None, names: list[str]
) -> dict[str, np.ndarray]:
    """One that has a direction, as confidence does, runs from the partner or the first item."""
    directed = np.where(pairs[:, 1:] == partner, pairs[:, ::-1], pairs)
    left, right = baskets.counts[directed].T
    columns = measure_columns(names, both, left, right, len(baskets))
    some = slice(_PAIRS_TO_SHOW_DIRECTION)
    backwards = measure_columns(names, both[some], right[some], left[some], len(baskets))
    for name, values in backwards.items():
        if not np.allclose(values, columns[name][some], equal_nan=True):
            start = "item_a" if partner is None else repr(baskets.items[partner].as_py())
            note(
                f"{name} is from {start} to the other item; rules --max-length 2 has both ways.",
                public=True,
            )
    return columns


def _pairs(baskets: Baskets, partner: int | None, goal: Goal) -> tuple[np.ndarray, np.ndarray]:
    """Item numbers in two columns, and their counts: the commonest first."""
    if partner is None:
        found = find_itemsets(baskets, goal)
        order = found.order()
        return found.items[found.lists.members].reshape(-1, 2)[order], found.counts[order]
    counts = baskets_with(baskets, [partner]).counts
    others = np.lexsort((baskets.alphabetical, -counts))[
        : np.count_nonzero(counts >= goal.min_count)
    ]
    if len(others) > goal.limit:
        raise TooManyResults
    pairs = np.column_stack([others, np.full_like(others, partner)])
    later = baskets.alphabetical[others] > baskets.alphabetical[partner]
    pairs[later] = pairs[later, ::-1]
    return pairs, counts[others]
