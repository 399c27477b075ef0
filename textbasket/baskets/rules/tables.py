"""The tables of `rules`: the automatic support, the order, and the check on held-out baskets."""

from dataclasses import replace

import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.recounting import count_in
from textbasket.baskets.itemsets.search import goal_of
from textbasket.baskets.itemsets.tables import automatic_count
from textbasket.baskets.measuring import best_first, measure_columns
from textbasket.baskets.options import Thresholds
from textbasket.baskets.rules.holdout import hold_out
from textbasket.baskets.rules.search import Rules, RuleSearch, find_rules, itemsets_for_rules
from textbasket.baskets.thresholds import (
    READABLE_RULES,
    TooManyResults,
    given_count,
    lift_above_chance,
    note_nothing_found,
    note_threshold,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.options import flag_of


def above_chance(search: RuleSearch) -> RuleSearch:
    """What goes with an automatic support."""
    return replace(search, min_lift=lift_above_chance()) if search.min_lift is None else search


def mine_rules(baskets: Baskets, search: RuleSearch, options: Thresholds) -> tuple[Rules, int]:
    """The rules, and the least count: given, or chosen so that they are few."""
    limit = options["max_results"]
    if not (count := given_count(options, len(baskets))):
        search = above_chance(search)
        count = _readable_count(baskets, search)
        note_threshold(count, len(baskets), chosen=True)
    with refusing_excess("itemsets to make rules from", limit, count):
        itemsets = itemsets_for_rules(baskets, search, count, limit)
    with refusing_excess("rules", limit, count):
        return find_rules(baskets, itemsets, search, limit), count


def _readable_count(baskets: Baskets, search: RuleSearch) -> int:
    goal = goal_of(1, 0, min_length=search.min_length, max_length=search.max_length)
    count = automatic_count(baskets, goal, search.required)
    # Only what the search prunes by decides the count, so a filter never changes it.
    trial = replace(search, ranked=False, non_redundant=False, significant=False, unlike=False)
    most = (
        baskets.counts[search.required].min() if search.required else baskets.counts.max(initial=0)
    )
    while count < most:
        try:
            find_rules(baskets, itemsets_for_rules(baskets, trial, count, 0), trial, READABLE_RULES)
            break
        except TooManyResults:
            count = min(int(most), count + 1 + min(count, len(baskets) - count) // 12)
    return count


def rule_tables(
    baskets: Baskets,
    search: RuleSearch,
    options: Thresholds,
    measures: list[str],
    sort: str | None,
    holdout: float | None,
) -> dict[str, pa.Table]:
    mined, held = hold_out(baskets, holdout) if holdout and len(baskets) else (baskets, None)
    rules, count = mine_rules(mined, search, options)
    if not len(rules):
        note_nothing_found("rules", count, len(mined), *_limiting_flags(search))
    rules = rules if sort else rules.ranked()
    table = rules.table(mined, measures)
    if held is not None:
        both, left, right = rules.counts(count_in(held, rules.itemsets))
        table = table.append_column("holdout_count", [both])
        for name, values in measure_columns(
            ["confidence", "lift"], both, left, right, len(held)
        ).items():
            table = table.append_column(f"holdout_{name}", pa.array(values, from_pandas=True))
    return {
        "rules": best_first(table, sort) if sort else table,
        "thresholds": thresholds_table(len(mined), count, len(table)),
    }


def _limiting_flags(search: RuleSearch) -> list[str]:
    loosest = vars(RuleSearch(min_confidence=0.0, ranked=search.ranked))
    return [flag_of(name) for name, value in vars(search).items() if value != loosest[name]]
