"""The tables of `itemsets` and `cooccur`."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.automatic import Scope, automatic_count, automatic_scope
from textbasket.baskets.itemsets.chance import excess_over_chance
from textbasket.baskets.itemsets.constraints import baskets_with
from textbasket.baskets.itemsets.eclat import ALL, CLOSED, MAXIMAL, Goal
from textbasket.baskets.itemsets.recounting import recounted
from textbasket.baskets.itemsets.search import Itemsets, Miner, goal_of
from textbasket.baskets.itemsets.worth import worth_columns
from textbasket.baskets.measuring import best_first, measure_columns
from textbasket.baskets.options import Thresholds
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.thresholds import (
    TooManyResults,
    given_count,
    note_nothing_found,
    note_threshold,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.notes import note

KINDS = {"all": ALL, "closed": CLOSED, "maximal": MAXIMAL}


def _scope(baskets: Baskets, options: Thresholds, goal: Goal, required: Sequence[int]) -> Scope:
    if given := given_count(options, len(baskets)):
        return Scope(Miner(baskets), given, goal.max_length, {})
    if goal.kind == ALL:
        scope = automatic_scope(baskets, goal, required)
    else:  # A standing order is just one closed itemset.
        miner = Miner(baskets)
        scope = Scope(miner, automatic_count(miner, goal), goal.max_length, {})
    note_threshold(scope.min_count, len(baskets), chosen=True)
    return scope


def itemset_tables(
    baskets: Baskets,
    options: Thresholds,
    kind: str,
    lengths: tuple[int | None, int | None],
    engine: str,
    measures: list[str],
    sort: str | None,
) -> dict[str, pa.Table]:
    total, limit = len(baskets), options["max_results"]
    miner, count, longest, narrowed = _scope(
        baskets, options, goal_of(1, limit, KINDS[kind], *lengths), []
    )
    goal = goal_of(count, limit, KINDS[kind], lengths[0], longest)
    with refusing_excess("itemsets", limit, count):
        if engine == "mlxtend":
            from textbasket.baskets.itemsets.mlxtend_engine import find_with_mlxtend

            found = find_with_mlxtend(miner.baskets, goal)
        else:
            found = miner.find(goal)
    found = found if miner.baskets is baskets else recounted(baskets, found)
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
            **worth_columns(baskets, found, measures),
        }
    )
    table = best_first(table, sort) if sort in measures else table
    thresholds = thresholds_table(total, count, len(table), "baskets", **narrowed)
    return {"itemsets": table, "thresholds": thresholds}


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
    miner, count, _, narrowed = _scope(baskets, options, goal_of(1, limit, ALL, 2, 2), required)
    with refusing_excess("pairs", limit, count):
        found = _pairs(miner, partner, goal_of(count, limit, ALL, 2, 2))
    found = found if miner.baskets is baskets else recounted(baskets, found)
    found = found.take(found.order())
    pairs, both = found.items[found.lists.members].reshape(-1, 2), found.counts
    columns = {
        **_pair_measures(baskets, pairs, both, partner, measures),
        "adjusted_lift": excess_over_chance(baskets, found),
        **worth_columns(baskets, found, measures),
    }
    table = pa.table(
        {
            "item_a": baskets.labelled(pairs[:, 0]),
            "item_b": baskets.labelled(pairs[:, 1]),
            "count": both,
            "support": both / max(total, 1),
            **{name: columns[name] for name in measures},
        }
    )
    if min_lift:
        table = table.filter(columns["lift"] >= min_lift)
    if not len(table):
        note_nothing_found("pairs", count, total, *["--min-lift"] * bool(min_lift))
    table = table if sort in ("count", "support") else best_first(table, sort)
    thresholds = thresholds_table(total, count, len(table), "baskets", **narrowed)
    return {"cooccur": table, "thresholds": thresholds}


def _pair_measures(
    baskets: Baskets, pairs: np.ndarray, both: np.ndarray, partner: int | None, names: list[str]
) -> dict[str, np.ndarray]:
    """One that has a direction, as confidence does, runs from the partner or the first item."""
    directed = np.where(pairs[:, 1:] == partner, pairs[:, ::-1], pairs)
    left, right = baskets.counts[directed].T
    return measure_columns(names, both, left, right, len(baskets))


def note_directions(baskets: Baskets, partner: int | None, measures: list[str]) -> None:
    """A measure has a direction if it differs when a pair of unequal items is turned round."""
    counts = np.array([30, 70])
    for name, ways in measure_columns(measures, np.full(2, 20), counts, counts[::-1], 200).items():
        if not np.isclose(ways[0], ways[1], equal_nan=True):
            start = "item_a" if partner is None else repr(baskets.items[partner].as_py())
            note(
                f"{name} is from {start} to the other item; rules --max-length 2 has both ways.",
                public=True,
            )


def _pairs(miner: Miner, partner: int | None, goal: Goal) -> Itemsets:
    if partner is None:
        return miner.find(goal)
    baskets = miner.baskets
    counts = baskets_with(baskets, [partner]).counts
    others = np.flatnonzero(counts >= goal.min_count)
    if len(others) > goal.limit:
        raise TooManyResults
    items = np.append(others, partner)
    by_name = np.argsort(baskets.alphabetical[items])
    places = np.argsort(by_name).astype(np.int32)
    pairs = np.sort(np.column_stack([places[:-1], np.full_like(places[:-1], places[-1])]))
    lists = Ragged.of_lengths(np.full(len(others), 2), pairs.ravel())
    return Itemsets(lists, counts[others], items[by_name])
