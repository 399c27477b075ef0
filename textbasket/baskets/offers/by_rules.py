"""The tables of `recommend`: for each item that a basket lacks, its most confident rule."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.constraints import baskets_with
from textbasket.baskets.itemsets.search import Itemsets, find_itemsets, goal_of
from textbasket.baskets.measuring import measure_columns
from textbasket.baskets.options import Thresholds
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.search import RuleSearch
from textbasket.baskets.rules.splits import ANTECEDENT, CONSEQUENT, WHOLE
from textbasket.baskets.rules.tables import above_chance, mine_rules
from textbasket.baskets.thresholds import (
    TooManyResults,
    given_count,
    least_sensible_count,
    note_nothing_found,
    note_threshold,
    refusing_excess,
    thresholds_table,
)
from textbasket.core.notes import counted, note
from textbasket.execution.kernels import kernel
from textbasket.execution.threads import map_threads
from textbasket.reading.values.column import places_in
from textbasket.reading.values.spelling import spelling_keys

_BASKETS_PER_TASK = 256


class _Advice(NamedTuple):
    """Rules with one item as their consequent."""

    reason: np.ndarray
    """The antecedent, as a row of some itemsets."""
    item: np.ndarray
    both: np.ndarray


def given_tables(
    baskets: Baskets, given: Sequence[int], search: RuleSearch, options: Thresholds
) -> dict[str, pa.Table]:
    """Only rules from the given items are sought, so a rare item gets an answer too."""
    total, limit = len(baskets), options["max_results"]
    if not (count := given_count(options, total)):
        count = least_sensible_count(int(baskets.counts[list(given)].min()), about_one_item=True)
        search = above_chance(search)
        note_threshold(count, total, chosen=True)
    only_given = baskets.contents.keeping(np.isin(baskets.contents.members, given))
    touched = baskets.holding(baskets.contents.take(np.flatnonzero(only_given.lengths)))
    goal = goal_of(count, limit, max_length=search.max_length - 1 if search.max_length else None)
    with refusing_excess("recommendations", limit, count):
        reasons = find_itemsets(baskets.holding(only_given), goal)
        reasons = reasons.take(reasons.order())

        def advice_from(row: int) -> np.ndarray:
            antecedent = reasons.items[reasons.lists.take(np.array([row])).members].tolist()
            both = baskets_with(touched, antecedent).counts
            items = np.flatnonzero(both >= count)
            left, right = reasons.counts[row], baskets.counts[items]
            confident = both[items] / left >= search.min_confidence
            lifts = both[items] * total / (left * right)
            items = items[confident & (lifts >= (search.min_lift or 0))]
            return np.array([np.full_like(items, row), items, both[items]])

        found = [np.empty((3, 0), int), *map_threads(advice_from, range(len(reasons)), "Counting")]
        basket = Ragged.of_lengths(np.array([len(given)]), np.array(given, np.int32))
        _, table = _apply(baskets, reasons, _Advice(*np.hstack(found)), basket, limit, None)
    return _with_thresholds(table, count, total)


def each_basket_tables(
    baskets: Baskets, others: Baskets, search: RuleSearch, options: Thresholds, most: int | None
) -> dict[str, pa.Table]:
    rules, count = mine_rules(baskets, replace(search, max_consequent=1, ranked=False), options)
    itemsets = rules.itemsets
    items = itemsets.items[
        itemsets.lists.members[itemsets.lists.offsets[rules.sets[:, CONSEQUENT]]]
    ]
    advice = _Advice(rules.sets[:, ANTECEDENT], items, itemsets.counts[rules.sets[:, WHOLE]])
    exact = baskets.lines.about.options.get("case_sensitive", False)
    numbers = places_in(spelling_keys(baskets.items, exact), spelling_keys(others.items, exact))
    if unknown := int(np.count_nonzero(numbers < 0)):
        note(
            f"{counted(unknown, 'item')} of {others.lines.about.name} never occur in the source.",
            public=True,
        )
    contents = Ragged(others.contents.offsets, numbers[others.contents.members])
    with refusing_excess("recommendations", options["max_results"], count):
        known = contents.keeping(contents.members >= 0)
        rows, table = _apply(baskets, itemsets, advice, known, options["max_results"], most)
    note(
        f"{len(np.unique(rows)):,} of {counted(len(others), 'basket')} got a recommendation.",
        public=True,
    )
    table = table.add_column(0, "basket", pa.DictionaryArray.from_arrays(rows, others.ids))
    return _with_thresholds(table, count, len(baskets))


def _with_thresholds(table: pa.Table, count: int, total: int) -> dict[str, pa.Table]:
    if not len(table):
        note_nothing_found("recommendations", count, total, "--min-confidence")
    return {"recommend": table, "thresholds": thresholds_table(total, count, len(table))}


def _apply(
    baskets: Baskets,
    reasons: Itemsets,
    advice: _Advice,
    contents: Ragged,
    limit: int,
    most: int | None,
) -> tuple[np.ndarray, pa.Table]:
    """The row of `contents` that each recommendation is for, and the recommendations."""
    left, right = reasons.counts[advice.reason], baskets.counts[advice.item]
    measures = measure_columns(["confidence", "lift"], advice.both, left, right, len(baskets))
    simplicity = (advice.reason, reasons.lists.lengths[advice.reason])
    strength = (baskets.alphabetical[advice.item], -measures["lift"], -measures["confidence"])
    order = np.lexsort((*simplicity, *strength))
    antecedents = reasons.lists.take(advice.reason[order])
    members = reasons.items[antecedents.members].astype(np.int32)
    # A rule is tried only on baskets that hold its rarest item.
    rarest = np.maximum.reduceat(members, antecedents.offsets[:-1])
    by_item = Ragged.of_pairs(rarest, np.arange(len(order), dtype=np.int32), len(baskets.items))
    rules = (antecedents.offsets, members, advice.item[order], by_item.offsets, by_item.members)

    def match(first: int) -> np.ndarray:
        offsets = contents.offsets[first : first + _BASKETS_PER_TASK + 1]
        keys = np.sort(np.array(_match(offsets, contents.members, *rules), np.int64))
        place_in_basket = np.arange(len(keys)) - np.searchsorted(keys, keys >> 32 << 32)
        return np.asarray(keys[place_in_basket < (most or len(keys))] + (first << 32))

    found, size = [], 0
    for keys in map_threads(match, range(0, len(contents) or 1, _BASKETS_PER_TASK), "Matching"):
        found.append(keys)
        if (size := size + len(keys)) > limit:
            raise TooManyResults
    keys = np.concatenate(found)
    best = order[keys & 0xFFFFFFFF]
    columns = {
        "item": baskets.labelled(advice.item[best]),
        **{name: values[best] for name, values in measures.items()},
        "because": reasons.labelled(baskets, advice.reason[best]),
    }
    return (keys >> 32).astype(np.int32), pa.table(columns)


@kernel
def _match(
    offsets: np.ndarray,
    members: np.ndarray,
    antecedent_offsets: np.ndarray,
    antecedents: np.ndarray,
    consequents: np.ndarray,
    rule_offsets: np.ndarray,
    rules: np.ndarray,
) -> list[int]:
    """basket << 32 | rule, for the first rule that offers each basket each item it lacks."""
    holder = np.full(len(rule_offsets), -1)
    place_of_offer = np.full(len(rule_offsets), -1)
    offers = [0][:0]
    for basket in range(len(offsets) - 1):
        own, first_offer = members[offsets[basket] : offsets[basket + 1]], len(offers)
        for item in own:
            holder[item] = basket
        for item in own:
            for rule in rules[rule_offsets[item] : rule_offsets[item + 1]]:
                offered = consequents[rule]
                fits = holder[offered] != basket
                for place in range(antecedent_offsets[rule], antecedent_offsets[rule + 1]):
                    fits &= holder[antecedents[place]] == basket
                key, earlier = basket << 32 | rule, place_of_offer[offered]
                if fits and earlier >= first_offer:
                    offers[earlier] = min(offers[earlier], key)
                elif fits:
                    place_of_offer[offered] = len(offers)
                    offers.append(key)
    return offers
