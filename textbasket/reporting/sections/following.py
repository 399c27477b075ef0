"""The basket report's section on what customers buy on a later visit."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.core.notes import counted, muted, note
from textbasket.reading.values.column import BLANK
from textbasket.reporting.blocks import Layout, Sentence, Table, Text
from textbasket.reporting.sections.sales import only_products
from textbasket.reporting.sections.timing import purchase_times
from textbasket.reporting.sections.variety import MEASURES, SIDES, are_alike, varied
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.wording import above_chance, least, names, percent
from textbasket.stages.sequences import sequences

_MOST_RULES = 1000
_MANY_UNKNOWN = 0.25


@dataclass(frozen=True)
class Later:
    """Sequential rules between single items."""

    new: pa.Table
    """The significant ones, from one product to another."""
    again: pa.Table
    customers: int
    dated: bool
    demands: str

    @property
    def headings(self) -> dict[str, str]:
        wait = "typical days between" if self.dated else "typical wait"
        sides = {"antecedent": "after buying", "consequent": "they bought"}
        return sides | {"count": "customers", "median_wait": wait}


def later_purchases(study: Study[Baskets]) -> Later:
    roles = study.source.lines.roles
    if "customer" not in roles or not roles["customer"].counts().any():
        raise NothingToShow(
            "This needs to know who made each purchase, and the source shows no column of "
            "customers. If it has one, --customer names it."
        )
    dated = study.once(purchase_times).dated
    with muted():
        # The report's own thresholds count baskets, and these count customers.
        mine = partial(sequences.run, study.source, max_length=2, min_confidence=0.1, min_lift=0)
        result = mine()
        found = only_products(study, result.table("rules"), *SIDES)
        (thresholds,) = result.table("thresholds").to_pylist()
        tested = mine(min_count=thresholds["min_count"], significant=True).table("rules")
    demands = f"{least(thresholds, 'customer')} and a confidence of at least 10%"
    note(
        f"What is bought next has {demands}; a new purchase must be significant too. Purchases "
        "with no customer play no part in it.",
        public=True,
    )
    if not len(found):
        raise NothingToShow(f"No purchase follows another for {demands}.")
    new, found = _flat(only_products(study, tested, *SIDES), dated), _flat(found, dated)
    same = pc.equal(*(found[side].cast(pa.string()) for side in SIDES))
    # Lift would compare buying twice with buying once, which says little.
    again = found.filter(same).drop_columns("lift").sort_by([("count", "descending")])
    return Later(new, again, thresholds["customers"], dated, demands)


def bought_next(study: Study[Baskets]) -> Layout:
    later = study.once(later_purchases)
    new, again, dated = later.new, later.again, later.dated
    unlike_first = sorted(_listed_sides(new[:300]), key=are_alike)
    leading = varied(unlike_first, 2)
    headlines = {
        "Bought next": [_next_sentence(rule, dated) for rule in leading],
        "Bought again": [_next_sentence(rule, dated) for rule in _listed_sides(again[:1])],
    }
    tables = {
        "New purchases: one product, then another": new,
        "Repurchases: the same product again": again.drop_columns("consequent"),
    }
    lead = (
        f"What {counted(later.customers, 'known customer')} bought on a later visit. "
        "A new purchase is shown only if frequent customers, the season and chance can't explain "
        "it, and it comes in this order more often than in the reverse."
    )
    blocks = [
        Table(title, table, "sequences", later.headings, most=_MOST_RULES)
        if len(table)
        else Text(
            f"{title.partition(':')[0]}: none meets the demands at the end of the page.",
            aside=True,
        )
        for title, table in tables.items()
    ]
    first = next((subject for subject, some in headlines.items() if some), "")
    caveats = {first: _on_unknown_customers(study.source)}
    if any(map(are_alike, leading)):
        caveats[first].append("Where two names are alike, one product may just have been renamed.")
    return Layout(blocks=[Text(lead), *blocks], headlines=headlines, caveats=caveats)


def _on_unknown_customers(baskets: Baskets) -> list[str]:
    share = float((baskets.per_basket(baskets.lines["customer"]).codes == BLANK).mean())
    said = (
        f"{percent(share).capitalize()} of baskets have no known customer, and play no part here."
    )
    return [said] * (share >= _MANY_UNKNOWN)


def _flat(rules: pa.Table, dated: bool) -> pa.Table:
    """With one item for each side, in place of lists."""
    sides = {side: pc.list_flatten(rules[side], recursive=True) for side in SIDES}
    rest = {name: rules[name] for name in (*MEASURES, "median_wait") if name in rules.column_names}
    if dated and (pc.min(rest["median_wait"]).as_py() or 0) >= 2:
        rest["median_wait"] = pc.round(rest["median_wait"])
    return pa.table(sides | rest)


def _listed_sides(table: pa.Table) -> list[dict[str, Any]]:
    head = table.slice(0, _MOST_RULES).to_pylist()
    return [rule | {side: [rule[side]] for side in SIDES} for rule in head]


def _next_sentence(rule: dict[str, Any], dated: bool) -> Sentence:
    opening = (f"{percent(rule['confidence'])} of customers who bought ", *rule["antecedent"])
    days = round(rule["median_wait"]) if dated else 0
    wait = f", typically after {counted(days, 'day')}" if days else ""
    ending = f"; {counted(rule['count'], 'customer')}."
    if rule["antecedent"] == rule["consequent"]:
        return (*opening, f" bought it again{wait}{ending}")
    return (
        *opening,
        " later bought ",
        *names(rule["consequent"]),
        f", {above_chance(rule)}{ending}",
    )
