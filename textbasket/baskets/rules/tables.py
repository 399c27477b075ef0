"""The tables of `rules`: the automatic support, the order, and the check on held-out baskets."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.automatic import automatic_count, automatic_scope
from textbasket.baskets.itemsets.eclat import Goal
from textbasket.baskets.itemsets.search import Miner, goal_of
from textbasket.baskets.measuring import best_order, measure_columns
from textbasket.baskets.options import Thresholds
from textbasket.baskets.rules.holdout import hold_out
from textbasket.baskets.rules.search import Rules, RuleSearch, find_rules, itemsets_for_rules
from textbasket.baskets.thresholds import (
    NOT_SIGNIFICANT,
    READABLE_RULES,
    TooManyResults,
    given_count,
    lift_above_chance,
    note_nothing_found,
    note_threshold,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.notes import note
from textbasket.core.options import flag_of

_TESTED_AT_FIRST, _FEWEST_WORTH_A_NOTE = 256, 3


def above_chance(search: RuleSearch) -> RuleSearch:
    """What goes with an automatic support."""
    return replace(search, min_lift=lift_above_chance()) if search.min_lift is None else search


def mine_rules(baskets: Baskets, search: RuleSearch, options: Thresholds) -> tuple[Rules, int]:
    """The rules, and the least count: given, or chosen so that they are few."""
    miner = Miner(baskets)
    if not (count := given_count(options, len(baskets))):
        search = above_chance(search)
        count = automatic_count(miner, _goal(search), search.required)
        count = _raised_count(miner, search, count)
        note_threshold(count, len(baskets), chosen=True)
    return _rules_at(count, miner, search, options["max_results"]), count


def _past_standing_orders(
    baskets: Baskets, search: RuleSearch, limit: int
) -> tuple[Rules, int, dict[str, int]]:
    """As `mine_rules` with no support given, but a standing order adds no rules and hides none.
    Also gives how the search was narrowed."""
    search = above_chance(search)
    miner, count, longest, narrowed = automatic_scope(
        baskets, _goal(search), search.required, for_rules=True
    )
    search = replace(search, max_length=longest)
    count = _raised_count(miner, search, count)
    note_threshold(count, len(baskets), chosen=True)
    rules = _rules_at(count, miner, search, limit)
    if miner.baskets is baskets:
        return rules, count, narrowed
    rules = rules.counted_in(baskets)
    least = {name: vars(search)[f"min_{name}"] for name in ("confidence", "lift", "leverage")}
    both, left, right = rules.counts()
    figures = measure_columns(least, both, left, right, len(baskets))
    met = [figures[name] >= value for name, value in least.items() if value is not None]
    return rules.take(np.flatnonzero(np.all(met, axis=0))), count, narrowed


def _goal(search: RuleSearch) -> Goal:
    return goal_of(1, 0, min_length=search.min_length, max_length=search.max_length)


def _rules_at(count: int, miner: Miner, search: RuleSearch, limit: int) -> Rules:
    with refusing_excess("itemsets to make rules from", limit, count):
        itemsets = itemsets_for_rules(miner, search, count, limit)
    itemsets = itemsets.take(itemsets.order())
    with refusing_excess("rules", limit, count):
        return find_rules(miner.baskets, itemsets, search, limit)


def _raised_count(miner: Miner, search: RuleSearch, count: int) -> int:
    """Until the rules are few enough to read."""
    baskets = miner.baskets
    # Only what the search prunes by decides the count, so a filter never changes it.
    trial = replace(search, ranked=False, non_redundant=False, significant=False, unlike=False)
    most = (
        baskets.counts[search.required].min() if search.required else baskets.counts.max(initial=0)
    )
    while count < most:
        try:
            itemsets = itemsets_for_rules(miner, trial, count, 0)
            if (2.0**itemsets.lists.lengths - 2).sum() > READABLE_RULES:
                find_rules(baskets, itemsets, trial, READABLE_RULES, trial=True)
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
    """The table `leading` is for `note_chance`: how many rules come before a significant one."""
    mined, held = hold_out(baskets, holdout) if holdout and len(baskets) else (baskets, None)
    narrowed: dict[str, int] = {}
    if given_count(options, len(mined)):
        rules, count = mine_rules(mined, search, options)
    else:
        rules, count, narrowed = _past_standing_orders(mined, search, options["max_results"])
    if not len(rules):
        note_nothing_found("rules", count, len(mined), *_limiting_flags(search))
    rules = rules if sort else rules.ranked(search.consequent)
    table = rules.table(mined, measures)
    if held is not None:
        checked = rules.counted_in(held)
        both, left, right = checked.counts()
        table = table.append_column("holdout_count", [both])
        columns = measure_columns(["confidence", "lift"], both, left, right, len(held))
        for name, values in (columns | {"adjusted_lift": checked.adjusted_lifts}).items():
            table = table.append_column(f"holdout_{name}", pa.array(values, from_pandas=True))
        table = table.select(sorted(table.column_names, key=lambda name: "adjusted" in name))
    order = best_order(table, sort) if sort else np.arange(len(table))
    leading = 0 if search.significant else _before_significant(rules, order, mined)
    return {
        "rules": table.take(order) if sort else table,
        "thresholds": thresholds_table(len(mined), count, len(table), "baskets", **narrowed),
        "leading": pa.table({"rules": np.array([leading])}),
    }


def _before_significant(rules: Rules, order: np.ndarray, baskets: Baskets) -> int:
    first, size = 0, _TESTED_AT_FIRST
    while first < len(order):
        significant = rules.take(order[first : first + size]).significant(baskets)
        if significant.any():
            return first + int(significant.argmax())
        first, size = first + size, 4 * size
    return len(order)


def note_chance(leading: int, total: int, by: str | None) -> None:
    """`leading` of the `total` rules come before their group's first significant one."""
    if leading and leading == total:
        which = "these rules"
    elif leading >= _FEWEST_WORTH_A_NOTE and not by:
        which = f"the first {leading:,} rules"
    else:
        return
    rest = "" if leading == total else " --significant keeps the later ones that are."
    note(
        f"None of {which} {NOT_SIGNIFICANT}{rest}",
        public=True,
    )


def _limiting_flags(search: RuleSearch) -> list[str]:
    loosest = vars(RuleSearch(min_confidence=0.0, ranked=search.ranked))
    return [flag_of(name) for name, value in vars(search).items() if value != loosest[name]]
