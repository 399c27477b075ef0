"""The basket report's sections on what is bought together."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.advice import outsize_limit
from textbasket.baskets.baskets import Baskets
from textbasket.baskets.thresholds import ABOVE_CHANCE, note_narrowed
from textbasket.core.errors import LimitError
from textbasket.core.notes import counted, muted, note
from textbasket.reporting.basket_views import HEAT_MAP_ITEMS, pair_heat_map, rules_view
from textbasket.reporting.blocks import Caveat, Layout, Sentence, Table, Text
from textbasket.reporting.sections.sales import only_products, products_sold, sales
from textbasket.reporting.sections.variety import MEASURES, SIDES, are_alike, varied
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.wording import least, money, names, percent, rule_sentence
from textbasket.stages import baskets as stages
from textbasket.stages.stage import Stage

T = TypeVar("T")

MOST_MINED = 1_000_000
"""It bounds the memory that a few huge baskets can take."""
_MOST_RULES = 4000
_WORTH = "What rules are worth"
_NO_GAIN = (
    "These are past sales before returns, not what an offer would gain. Rules share baskets, so "
    "their figures don't add up."
)
_COUNTLESS = (
    f"There are over {MOST_MINED:,} patterns. Raise --min-support or, if a few huge baskets make "
    "them, leave those out with --max-basket-size."
)


def mined(
    study: Study[Baskets], stage: Stage[...], **own: object
) -> tuple[pa.Table, dict[str, Any]]:
    """The stage's rows about products, and its thresholds. The caller words the note."""
    with muted():
        result = study.run(stage, max_results=MOST_MINED, **own)
    table = result.table()
    return only_products(study, table, *table.column_names[:2]), (
        result.table("thresholds").to_pylist()[0]
    )


def at_count(count: int) -> dict[str, Any]:
    return {"min_count": count, "min_support": None}


def within_limit(work: Callable[[int], T], count: int) -> tuple[T, int]:
    """`work(count)`, with the count doubled until the patterns are few enough; and that count."""
    while True:
        try:
            return work(count), count
        except LimitError:
            count *= 2


def _require_company(study: Study[Baskets]) -> None:
    if study.source.contents.lengths.max() < 2:
        raise NothingToShow("Every basket holds just one item, so nothing is bought together.")


class Pairs(NamedTuple):
    table: pa.Table
    least_count: int
    crowded: bool
    """Whether a lower count gave too many."""


def common_pairs(study: Study[Baskets]) -> Pairs:
    # Low enough to show the best sellers that avoid each other, too.
    wish = max(2, min(products_sold(study)["count"][:HEAT_MAP_ITEMS].to_pylist(), default=0) // 50)
    table, count = within_limit(lambda n: mined(study, stages.cooccur, **at_count(n))[0], wish)
    return Pairs(table, count, count > wish)


def pairs(study: Study[Baskets]) -> Layout:
    _require_company(study)
    items = products_sold(study)["item"][:HEAT_MAP_ITEMS].to_pylist()
    table, count, _ = study.once(common_pairs)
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
    plain: dict[str, object] = {"non_redundant": True, "max_consequent": 1}
    plain["min_lift"] = ABOVE_CHANCE
    priced = "revenue" in study.once(sales).items.column_names
    plain["measure"] = ["missed", *["revenue"] * priced]
    try:
        found, thresholds = mined(study, stages.rules, significant=True, **plain)
    except LimitError as error:
        raise NothingToShow(_COUNTLESS) from error
    if not {"set_aside", "max_length"} & thresholds.keys():
        # This saves choosing the count again, but would bring a standing order back.
        plain |= at_count(thresholds["min_count"])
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
        unlike, _ = mined(study, stages.rules, significant=True, unlike=True, **plain)
        alike = (r for r in _simplest_first(found) if len(r["antecedent"]) == 1 and are_alike(r))
        headlines = {
            "Bought together": list(map(rule_sentence, varied(_simplest_first(unlike), 4))),
            "Similar products, bought together": list(map(rule_sentence, varied(alike, 2))),
            _WORTH: _worth_sentences(found) if priced else [],
        }
        lead = (
            "A rule says that baskets with some items tend to hold another. Neither chance nor "
            f"basket size explains the {counted(len(found), 'rule')} here, and no rule repeats a "
            "simpler one."
        )
    else:
        found, _ = mined(study, stages.rules, **plain)
        if not len(found):
            raise NothingToShow(
                f"No rule with a lift above 1 has {demands}. A lower --min-confidence may find "
                "some."
            )
        lead = f"No rule is significant: none with {demands} can rule out chance."
        headlines = {"Bought together": [(lead,)]}
        lead += " The rules below are only hints, which more baskets might confirm or undo."
    headings = {"antecedent": "baskets with", "consequent": "also hold", "count": "baskets"}
    shown = [*SIDES, *MEASURES, "missed", *["revenue"] * priced]
    title = "All rules, strong and varied ones first"
    table = Table(title, found.select(shown), "rules", headings, most=_MOST_RULES)
    subsets = []
    if 0 < len(unlike) < len(found):
        title, caption = "Only the rules between unlike products", "Their two sides share no word."
        subsets = [Table(title, unlike.select(shown), "rules", headings, caption, 500, folded=True)]
    bulk = _on_outsize_baskets(study)
    first = next((subject for subject, some in headlines.items() if some), "")
    caveats = {_WORTH: [_NO_GAIN]} if headlines.get(_WORTH) else {}
    caveats[first] = [*bulk, *caveats.get(first, ())]
    blocks = [Text(lead), *map(Caveat, bulk), rules_view(table, subsets=subsets)]
    return Layout(blocks=blocks, headlines=headlines, caveats=caveats)


def _worth_sentences(found: pa.Table) -> list[Sentence]:
    """Of a pair's two rules, which have one revenue, the more confident speaks."""
    richest = found.filter(pc.field("revenue") > 0).sort_by(
        [("revenue", "descending"), ("confidence", "descending")]
    )
    return list(map(_worth_sentence, varied(richest[:_MOST_RULES].to_pylist(), 2)))


def _worth_sentence(rule: dict[str, Any]) -> Sentence:
    together = ("", *names([*rule["antecedent"], *rule["consequent"]]))
    sold = f" sold for {money(rule['revenue'])} in {counted(rule['count'], 'shared basket')}"
    if not rule["missed"]:
        return (*together, f"{sold}.")
    return (*together, f"{sold}; {rule['missed']:,} more lacked only ", *rule["consequent"], ".")


def _on_outsize_baskets(study: Study[Baskets]) -> list[str]:
    if not (outsize := outsize_limit(study.source)):
        return []
    limit, count, share = outsize
    return [
        f"{percent(share).capitalize()} of all pairs come from {counted(count, 'basket')} of more "
        f"than {limit:,} items, so some rules describe bulk orders and not the usual customer."
    ]


def _simplest_first(table: pa.Table) -> list[dict[str, Any]]:
    head = table.slice(0, _MOST_RULES).to_pylist()
    return sorted(head, key=lambda rule: len(rule["antecedent"]))
