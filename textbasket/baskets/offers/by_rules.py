"""`recommend --method rules`: for each item that a basket lacks, its most confident rule."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.grouping import per_group
from textbasket.baskets.itemsets.constraints import baskets_with
from textbasket.baskets.itemsets.search import Itemsets, find_itemsets, goal_of
from textbasket.baskets.loading.loading import load_like
from textbasket.baskets.measuring import measure_columns
from textbasket.baskets.offers.catalogue import Catalogue
from textbasket.baskets.offers.metrics import Offered, Questions, hidden_items, metrics_table
from textbasket.baskets.offers.request import FOR_EACH, Request
from textbasket.baskets.offers.stock import listed_items
from textbasket.baskets.options import Thresholds
from textbasket.baskets.personal import ids_are_personal
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.holdout import hold_out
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
from textbasket.core.result import Result
from textbasket.execution.kernels import kernel
from textbasket.execution.threads import map_threads
from textbasket.reading.values.column import places_in
from textbasket.reading.values.keys import places_in_group
from textbasket.reading.values.spelling import spelling_keys

_BASKETS_PER_TASK = 256


class _Goal(NamedTuple):
    search: RuleSearch
    options: Thresholds
    allowed: np.ndarray
    """Marks the items that may be offered."""


class _Advice(NamedTuple):
    """Rules with one item as their consequent."""

    reason: np.ndarray
    """The antecedent, as a row of some itemsets."""
    item: np.ndarray
    both: np.ndarray


def offer_by_rules(baskets: Baskets, request: Request, search: RuleSearch) -> Result:
    options, every = request.options, Catalogue.of(baskets)
    given = list(dict.fromkeys(baskets.find(name, "--given") for name in request.given))
    others = None if request.others is None else load_like(request.others, baskets)
    allowed = np.ones(len(every), bool)
    if request.offer_only is not None:
        allowed = listed_items(request.offer_only, every, options["encoding"])
    goal = _Goal(search, options, allowed)

    def tables_of(group: Baskets) -> dict[str, pa.Table]:
        tables = {}
        if given:
            tables = _given_tables(group, given, goal)
        elif others is not None:
            tables = _each_basket_tables(group, others, goal, request.most)
        if request.holdout:
            earlier, later = hold_out(group, request.holdout)
            products = allowed & every.products
            questions = hidden_items(earlier, later, products)
            test = (earlier, questions, products, request.most or FOR_EACH)
            tables["metrics"] = metrics_table("rules", partial(_answers, goal), *test)
        return tables

    personal = ["basket"] * (others is not None and ids_are_personal(others))
    return Result(per_group(baskets, options["by"], tables_of), personal=personal)


def _given_tables(baskets: Baskets, given: Sequence[int], goal: _Goal) -> dict[str, pa.Table]:
    """Only rules from the given items are sought, so a rare item gets an answer too."""
    search, options, allowed = goal
    total, limit = len(baskets), options["max_results"]
    if not (count := given_count(options, total)):
        count = least_sensible_count(int(baskets.counts[list(given)].min()), about_one_item=True)
        search = above_chance(search)
        note_threshold(count, total, chosen=True)
    only_given = baskets.contents.keeping(np.isin(baskets.contents.members, given))
    touched = baskets.holding(baskets.contents.take(np.flatnonzero(only_given.lengths)))
    sought = goal_of(count, limit, max_length=search.max_length - 1 if search.max_length else None)
    with refusing_excess("recommendations", limit, count):
        reasons = find_itemsets(baskets.holding(only_given), sought)
        reasons = reasons.take(reasons.order())

        def advice_from(row: int) -> np.ndarray:
            antecedent = reasons.items[reasons.lists.take(np.array([row])).members].tolist()
            both = baskets_with(touched, antecedent).counts
            items = np.flatnonzero((both >= count) & allowed)
            left, right = reasons.counts[row], baskets.counts[items]
            confident = both[items] / left >= search.min_confidence
            lifts = both[items] * total / (left * right)
            items = items[confident & (lifts >= (search.min_lift or 0))]
            return np.array([np.full_like(items, row), items, both[items]])

        found = [np.empty((3, 0), int), *map_threads(advice_from, range(len(reasons)), "Counting")]
        basket = Ragged.of_lengths(np.array([len(given)]), np.array(given, np.int32))
        *_, table = _apply(baskets, reasons, _Advice(*np.hstack(found)), basket, limit, None)
    return _with_thresholds(table, count, total)


def _each_basket_tables(
    baskets: Baskets, others: Baskets, goal: _Goal, most: int | None
) -> dict[str, pa.Table]:
    itemsets, advice, count = _mine(baskets, goal)
    limit = goal.options["max_results"]
    exact = baskets.lines.about.options.get("case_sensitive", False)
    numbers = places_in(spelling_keys(baskets.items, exact), spelling_keys(others.items, exact))
    if unknown := int(np.count_nonzero(numbers < 0)):
        note(
            f"{counted(unknown, 'item')} of {others.lines.about.name} never occur in the source.",
            public=True,
        )
    contents = Ragged(others.contents.offsets, numbers[others.contents.members])
    with refusing_excess("recommendations", limit, count):
        known = contents.keeping(contents.members >= 0)
        rows, _, table = _apply(baskets, itemsets, advice, known, limit, most)
    note(
        f"{len(np.unique(rows)):,} of {counted(len(others), 'basket')} got a recommendation.",
        public=True,
    )
    table = table.add_column(0, "basket", pa.DictionaryArray.from_arrays(rows, others.ids))
    return _with_thresholds(table, count, len(baskets))


def _answers(goal: _Goal, baskets: Baskets, questions: Questions, most: int) -> Offered:
    itemsets, advice, count = _mine(baskets, goal)
    limit = goal.options["max_results"]
    with refusing_excess("recommendations", limit, count):
        return _apply(baskets, itemsets, advice, questions.shown, limit, most)[:2]


def _mine(baskets: Baskets, goal: _Goal) -> tuple[Itemsets, _Advice, int]:
    """The rules, with their itemsets and their least count."""
    rules, count = mine_rules(
        baskets, replace(goal.search, max_consequent=1, ranked=False), goal.options
    )
    itemsets = rules.itemsets
    items = itemsets.items[
        itemsets.lists.members[itemsets.lists.offsets[rules.sets[:, CONSEQUENT]]]
    ]
    advice = _Advice(rules.sets[:, ANTECEDENT], items, itemsets.counts[rules.sets[:, WHOLE]])
    return itemsets, _Advice(*(part[goal.allowed[items]] for part in advice)), count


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
) -> tuple[np.ndarray, np.ndarray, pa.Table]:
    """The row of `contents` that each recommendation is for, its item, and the recommendations."""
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
        place_in_basket = places_in_group(keys >> 32)
        return np.asarray(keys[place_in_basket < (most or len(keys))] + (first << 32))

    found, size = [], 0
    for keys in map_threads(match, range(0, len(contents) or 1, _BASKETS_PER_TASK), "Matching"):
        found.append(keys)
        if (size := size + len(keys)) > limit:
            raise TooManyResults
    keys = np.concatenate(found)
    best = order[keys & 0xFFFFFFFF]
    item, codes = advice.item[best], baskets.lines.about.item_codes
    columns = {
        "item": baskets.labelled(item),
        **{name: values[best] for name, values in measures.items()},
        "because": reasons.labelled(baskets, advice.reason[best]),
        "score": measures["confidence"][best],
    }
    if codes is not None:
        columns["code"] = pa.DictionaryArray.from_arrays(item.astype(np.int32), codes)
    return (keys >> 32).astype(np.int32), item, pa.table(columns)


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
