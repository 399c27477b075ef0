"""The basket report's sections on what is bought together, and what is bought next."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.likeness import words_of
from textbasket.baskets.thresholds import given_count, least_sensible_count
from textbasket.core.errors import LimitError
from textbasket.core.notes import counted, muted, note
from textbasket.reporting.basket_views import HEAT_MAP_ITEMS, pair_heat_map, rules_view
from textbasket.reporting.blocks import Layout, Sentence, Table, Text
from textbasket.reporting.sections.sales import only_products, purchase_times, sales
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.wording import least, names, percent, rule_sentence, times
from textbasket.stages import baskets as stages
from textbasket.stages.sequences import sequences

_ABOVE_CHANCE = math.nextafter(1, 2)
_MOST_RULES, _MOST_PRODUCTS, _MOST_PARTNERS = 2000, 2000, 8
_SIDES = ("antecedent", "consequent")
_MEASURES = ("count", "support", "confidence", "lift")
_LOOSEST_CONFIDENCE = 0.05
_WORTH_A_SENTENCE = 1.2
"""A lift."""


def _mined(study: Study, stage: Any, **own: Any) -> tuple[pa.Table, dict[str, Any]]:
    """The stage's rows about products, and its thresholds. The caller words the note."""
    with muted():
        result = study.run(stage, **own)
    table = result.table()
    return only_products(study, table, *table.column_names[:2]), (
        result.table("thresholds").to_pylist()[0]
    )


def _at_count(count: int) -> dict[str, Any]:
    return {"min_count": count, "min_support": None}


def _require_company(study: Study) -> None:
    if study.read.contents.lengths.max() < 2:
        raise NothingToShow("Every basket holds just one item, so nothing is bought together.")


def pairs(study: Study) -> Layout:
    _require_company(study)
    best = only_products(study, study.once(sales).table("items"), "item")[:HEAT_MAP_ITEMS]
    items = best["item"].to_pylist()
    # Low enough to show the pairs that avoid each other, too.
    count = max(2, min(best["count"].to_pylist(), default=0) // 50)
    table, _ = _mined(study, stages.cooccur, **_at_count(count))
    title = f"The {len(items)} commonest products, pair by pair"
    caption = (
        "Each number is a lift. Blue pairs attract each other, and orange ones avoid each other. "
        f"A blank pair shares fewer than {count:,} baskets."
    )
    if not (heat_map := pair_heat_map(table, items, title, caption)):
        raise NothingToShow(f"No two of the commonest products share {count:,} baskets or more.")
    return Layout(blocks=[heat_map])


def rules(study: Study) -> Layout:
    _require_company(study)
    plain = {"non_redundant": True, "max_consequent": 1, "min_lift": _ABOVE_CHANCE}
    found, thresholds = _mined(study, stages.rules, significant=True, **plain)
    plain |= _at_count(thresholds["min_count"])
    confidence = study.options["min_confidence"]
    confidence = stages.rules.parameters["min_confidence"].check(confidence)
    demands = f"{least(thresholds)} and a confidence of at least {100 * float(confidence):g}%"
    note(f"Rules have {demands}, and one item on the right. --min-support sets another share.")
    if len(found):
        unlike, _ = _mined(study, stages.rules, significant=True, unlike=True, **plain)
        alike = (rule for rule in _simplest_first(found) if _are_alike(rule))
        headlines = {
            "Bought together": list(map(rule_sentence, _varied(_simplest_first(unlike), 4))),
            "Similar products, bought together": list(map(rule_sentence, _varied(alike, 2))),
        }
        lead = (
            "A rule says that baskets with some items tend to hold another. Chance can't explain "
            f"the {counted(len(found), 'rule')} here, and no rule repeats a simpler one."
        )
    else:
        found, _ = _mined(study, stages.rules, **plain)
        if not len(found):
            raise NothingToShow(f"No rule has {demands}. A lower --min-confidence may find some.")
        lead = "No link between items is strong enough to rule out chance."
        headlines = {"Bought together": [(lead,)]}
        lead += " The rules below are only hints, which more baskets might confirm or undo."
    headings = {"antecedent": "baskets with", "consequent": "also hold", "count": "baskets"}
    brief = found.select([*_SIDES, *_MEASURES])
    table = Table(
        "All rules, strong and varied ones first", brief, "rules", headings, most=_MOST_RULES
    )
    return Layout(blocks=[Text(lead), rules_view(table)], headlines=headlines)


def _simplest_first(table: pa.Table) -> list[dict[str, Any]]:
    head = table.slice(0, _MOST_RULES).to_pylist()
    return sorted(head, key=lambda rule: len(rule["antecedent"]))


def _are_alike(rule: dict[str, Any]) -> bool:
    left, right = _word_sets(" ".join(rule[side]) for side in _SIDES)
    return bool(left & right)


def _word_sets(texts: Iterable[str]) -> list[set[int]]:
    words = words_of(pa.array(list(texts), pa.string()))
    return [set(some.tolist()) for some in np.split(words.members, words.offsets[1:-1])]


def _varied(ranked: Iterable[dict[str, Any]], most: int) -> list[dict[str, Any]]:
    """The first rules whose left sides are unlike any product named before."""
    chosen: list[dict[str, Any]] = []
    named: list[str] = []
    for rule in ranked:
        own, earlier = _word_sets([" ".join(rule["antecedent"]), " ".join(named)])
        is_new = not (own & earlier or set(rule["antecedent"]) & set(named))
        if is_new and rule["lift"] >= _WORTH_A_SENTENCE:
            chosen.append(rule)
            named += [*rule["antecedent"], *rule["consequent"]]
        if len(chosen) == most:
            break
    return chosen


def look_up(study: Study) -> Layout:
    _require_company(study)
    total = len(study.read)
    count = given_count(study.options, total) or max(least_sensible_count(total), total // 1000)
    wanted = {"max_length": 2, "min_confidence": _LOOSEST_CONFIDENCE, "min_lift": _ABOVE_CHANCE}
    try:
        found, thresholds = _mined(study, stages.rules, sort="count", **wanted, **_at_count(count))
    except LimitError:
        found, thresholds = _mined(study, stages.rules, sort="count", **wanted)
    if not len(found):
        raise NothingToShow(f"No two products attract each other in {least(thresholds)}.")
    product, partner = (found[side].combine_chunks().flatten() for side in _SIDES)
    numbers = pc.index_in(product, study.read.items).to_numpy()
    order = np.lexsort((-found["leverage"].to_numpy(), numbers, -study.read.counts[numbers]))
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    rows = np.concatenate(
        [some[:_MOST_PARTNERS] for some in np.split(order, starts[1:])][:_MOST_PRODUCTS]
    )
    columns = {"product": product, "partner": partner}
    table = pa.table(columns | {name: found[name] for name in ("count", "confidence", "lift")})
    caption = (
        f"Up to {_MOST_PARTNERS} companions for each of "
        f"{'the commonest ' * (len(starts) > _MOST_PRODUCTS)}"
        f"{counted(min(len(starts), _MOST_PRODUCTS), 'product')}, led by the one with the most "
        f"shared baskets beyond chance. A pair needs {least(thresholds)} and a confidence of "
        f"{_LOOSEST_CONFIDENCE:.0%}. Those with few baskets may be chance."
    )
    headings = {"partner": "also hold", "count": "baskets"}
    prompt = "Type or pick a product"
    block = Table(
        "What goes with it", table.take(rows), "rules", headings, caption, len(rows), prompt
    )
    return Layout(blocks=[block])


def bought_next(study: Study) -> Layout:
    roles = study.read.lines.roles
    if "customer" not in roles or not roles["customer"].counts().any():
        raise NothingToShow(
            "This needs to know who made each purchase, and the source shows no column of "
            "customers. If it has one, --customer names it."
        )
    dated = purchase_times(study).dated
    with muted():
        # The report's own thresholds count baskets, and these count customers.
        result = sequences.run(study.read, max_length=2, min_confidence=0.1)
        found = only_products(study, result.table("rules"), *_SIDES)
        (thresholds,) = result.table("thresholds").to_pylist()
    demands = f"{least(thresholds, 'customer')}, a confidence of at least 10% and a lift above 1"
    note(f"What is bought next has {demands}. Purchases with no customer play no part in it.")
    if not len(found):
        raise NothingToShow(f"No purchase follows another for {demands}.")
    first, then = (found[side].combine_chunks().flatten() for side in _SIDES)
    first = first.flatten() if pa.types.is_nested(first.type) else first
    then = then.flatten() if pa.types.is_nested(then.type) else then
    rest = {name: found[name] for name in (*_MEASURES, "median_wait") if name in found.column_names}
    found = pa.table({"antecedent": first, "consequent": then} | rest)
    same = pc.equal(first.cast(pa.string()), then.cast(pa.string()))
    new, again = found.filter(pc.invert(same)), found.filter(same)
    candidates = _listed_sides(new)
    unlike_first = sorted(candidates[:300], key=_are_alike)
    headlines = {
        "Bought next": [_next_sentence(rule, dated) for rule in _varied(unlike_first, 2)],
        "Bought again": [_next_sentence(rule, dated) for rule in _varied(_listed_sides(again), 1)],
    }
    headings = {"antecedent": "after buying", "consequent": "they bought", "count": "customers"}
    headings["median_wait"] = "typical days between" if dated else "typical wait"
    tables = {
        "New purchases: one product, then another": new,
        "Repurchases: the same product again": again.drop_columns("consequent"),
    }
    lead = (
        f"What {counted(thresholds['customers'], 'known customer')} bought on a later visit. "
        "Frequent customers buy more of everything, so trust only a lift well above 1."
    )
    blocks = [
        Table(title, table, "sequences", headings, most=_MOST_RULES // 2)
        if len(table)
        else Text(f"{title.partition(':')[0]}: none has {demands}.", aside=True)
        for title, table in tables.items()
    ]
    return Layout(blocks=[Text(lead), *blocks], headlines=headlines)


def _listed_sides(table: pa.Table) -> list[dict[str, Any]]:
    head = table.slice(0, _MOST_RULES).to_pylist()
    return [rule | {side: [rule[side]] for side in _SIDES} for rule in head]


def _next_sentence(rule: dict[str, Any], dated: bool) -> Sentence:
    opening = (f"{percent(rule['confidence'])} of customers who bought ", *rule["antecedent"])
    wait = f", typically after {counted(round(rule['median_wait']), 'day')}" if dated else ""
    ending = f"; {counted(rule['count'], 'customer')}."
    if rule["antecedent"] == rule["consequent"]:
        return (*opening, f" bought it again{wait}{ending}")
    rate = f", {times(rule['lift'])} times the usual rate"
    return (*opening, " later bought ", *names(rule["consequent"]), f"{rate}{ending}")
