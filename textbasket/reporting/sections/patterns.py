"""The basket report's sections on what is bought together."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.advice import outsize_limit
from textbasket.baskets.baskets import Baskets
from textbasket.baskets.thresholds import (
    ABOVE_CHANCE,
    given_count,
    least_sensible_count,
    note_narrowed,
)
from textbasket.core.errors import LimitError
from textbasket.core.notes import counted, muted, note
from textbasket.reporting.basket_views import HEAT_MAP_ITEMS, pair_heat_map, rules_view
from textbasket.reporting.blocks import Layout, Table, Text
from textbasket.reporting.options import least_support
from textbasket.reporting.sections.sales import only_products, products_sold
from textbasket.reporting.sections.variety import MEASURES, SIDES, are_alike, varied
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.wording import least, percent, rule_sentence
from textbasket.stages import baskets as stages
from textbasket.stages.stage import Stage

_MOST_RULES, _MOST_PRODUCTS, _MOST_PARTNERS = 4000, 2000, 8
_LOOSEST_CONFIDENCE = 0.05


def _mined(
    study: Study[Baskets], stage: Stage[...], **own: object
) -> tuple[pa.Table, dict[str, Any]]:
    """The stage's rows about products, and its thresholds. The caller words the note."""
    with muted():
        result = study.run(stage, **own)
    table = result.table()
    return only_products(study, table, *table.column_names[:2]), (
        result.table("thresholds").to_pylist()[0]
    )


def _at_count(count: int) -> dict[str, Any]:
    return {"min_count": count, "min_support": None}


def _require_company(study: Study[Baskets]) -> None:
    if study.source.contents.lengths.max() < 2:
        raise NothingToShow("Every basket holds just one item, so nothing is bought together.")


def pairs(study: Study[Baskets]) -> Layout:
    _require_company(study)
    best = products_sold(study)[:HEAT_MAP_ITEMS]
    items = best["item"].to_pylist()
    # Low enough to show the pairs that avoid each other, too.
    count = max(2, min(best["count"].to_pylist(), default=0) // 50)
    table, _ = _mined(study, stages.cooccur, **_at_count(count))
    title = f"The {len(items)} commonest products, pair by pair"
    caption = (
        "Each number is an adjusted lift. Blue pairs attract each other, and orange ones avoid "
        f"each other. A blank pair shares fewer than {count:,} baskets."
    )
    if not (heat_map := pair_heat_map(table, items, title, caption)):
        raise NothingToShow(f"No two of the commonest products share {count:,} baskets or more.")
    return Layout(blocks=[heat_map])


def rules(study: Study[Baskets]) -> Layout:
    _require_company(study)
    plain = {"non_redundant": True, "max_consequent": 1, "min_lift": ABOVE_CHANCE}
    found, thresholds = _mined(study, stages.rules, significant=True, **plain)
    if not {"set_aside", "max_length"} & thresholds.keys():
        # This saves choosing the count again, but would bring a standing order back.
        plain |= _at_count(thresholds["min_count"])
    note_narrowed(pa.Table.from_pylist([thresholds]))
    confidence = study.options["min_confidence"]
    confidence = stages.rules.parameters["min_confidence"].check(confidence)
    demands = f"{least(thresholds)} and a confidence of at least {100 * float(confidence):g}%"
    note(
        f"Rules have {demands}, and one item on the right. --min-support sets another share.",
        public=True,
    )
    unlike = found[:0]
    if len(found):
        unlike, _ = _mined(study, stages.rules, significant=True, unlike=True, **plain)
        alike = (r for r in _simplest_first(found) if len(r["antecedent"]) == 1 and are_alike(r))
        headlines = {
            "Bought together": list(map(rule_sentence, varied(_simplest_first(unlike), 4))),
            "Similar products, bought together": list(map(rule_sentence, varied(alike, 2))),
        }
        lead = (
            "A rule says that baskets with some items tend to hold another. Neither chance nor "
            f"basket size explains the {counted(len(found), 'rule')} here, and no rule repeats a "
            "simpler one."
        )
    else:
        found, _ = _mined(study, stages.rules, **plain)
        if not len(found):
            raise NothingToShow(f"No rule has {demands}. A lower --min-confidence may find some.")
        lead = f"No rule is significant: none with {demands} can rule out chance."
        headlines = {"Bought together": [(lead,)]}
        lead += " The rules below are only hints, which more baskets might confirm or undo."
    headings = {"antecedent": "baskets with", "consequent": "also hold", "count": "baskets"}
    shown = [*SIDES, *MEASURES]
    title = "All rules, strong and varied ones first"
    blocks = [
        Text(lead),
        _on_outsize_baskets(study),
        rules_view(Table(title, found.select(shown), "rules", headings, most=_MOST_RULES)),
    ]
    if 0 < len(unlike) < len(found):
        title, caption = "Only the rules between unlike products", "Their two sides share no word."
        blocks.append(
            Table(title, unlike.select(shown), "rules", headings, caption, 500, folded=True)
        )
    return Layout(blocks=blocks, headlines=headlines)


def _on_outsize_baskets(study: Study[Baskets]) -> Text | None:
    if not (outsize := outsize_limit(study.source)):
        return None
    limit, count, share = outsize
    return Text(
        f"Take care: {percent(share)} of all pairs come from {counted(count, 'basket')} of more "
        f"than {limit:,} items, so some rules describe bulk orders and not the usual customer.",
        aside=True,
    )


def _simplest_first(table: pa.Table) -> list[dict[str, Any]]:
    head = table.slice(0, _MOST_RULES).to_pylist()
    return sorted(head, key=lambda rule: len(rule["antecedent"]))


def look_up(study: Study[Baskets]) -> Layout:
    _require_company(study)
    total = len(study.source)
    given = given_count(least_support(study.options), total)
    count = given or max(least_sensible_count(total), total // 1000)
    wanted = {"max_length": 2, "min_confidence": _LOOSEST_CONFIDENCE, "min_lift": ABOVE_CHANCE}
    try:
        found, thresholds = _mined(study, stages.rules, sort="count", **wanted, **_at_count(count))
    except LimitError:
        found, thresholds = _mined(study, stages.rules, sort="count", **wanted)
    found = found.filter(pc.greater(found["adjusted_lift"], 1))
    if not len(found):
        raise NothingToShow(f"No two products attract each other in {least(thresholds)}.")
    product, partner = (found[side].combine_chunks().flatten() for side in SIDES)
    numbers = pc.index_in(product, study.source.items).to_numpy()
    surplus = found["count"].to_numpy() * (1 - 1 / found["adjusted_lift"].to_numpy())
    order = np.lexsort((-surplus, numbers, -study.source.counts[numbers]))
    starts = np.flatnonzero(np.diff(numbers[order], prepend=-1))
    rows = np.concatenate(
        [some[:_MOST_PARTNERS] for some in np.split(order, starts[1:])][:_MOST_PRODUCTS]
    )
    columns = {"product": product, "partner": partner}
    table = pa.table(
        columns | {name: found[name] for name in ("count", "confidence", "adjusted_lift")}
    )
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
