"""The tables of the basket stages as blocks. Reports and single stages' pages share them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.thresholds import NOT_SIGNIFICANT
from textbasket.core.notes import counted
from textbasket.reporting.blocks import Block, Cell, HeatMap, Link, Network, Rules, Table, Text
from textbasket.reporting.page.network import legible
from textbasket.reporting.wording import rule_sentence, times

HEAT_MAP_ITEMS = 16
_LIFT_STEPS = (0.5, 0.8, 1.25, 2, 4, 8)
_LIFT_LEGEND = {
    -2: "under 0.5", -1: "0.5 to 0.8", 0: "about chance", 1: "1.25 to 2", 2: "2 to 4", 3: "4 to 8",
    4: "8 or more",
}  # fmt: skip
_RULES_FOR_NETWORK = 500


def rules_view(table: Table) -> Block:
    rules = table.table
    if not len(rules):
        return table
    # With --by, the rules of several groups would be drawn as one network.
    plain = rules.column_names[0] == "antecedent" and _holds_items(rules[0].type)
    head = rules.slice(0, min(table.most, _RULES_FOR_NETWORK)).to_pylist() if plain else []
    links = legible(
        Link(sides[0], sides[1], rule["confidence"], "".join(rule_sentence(rule)), row)
        for row, rule in enumerate(head)
        if len(sides := (*rule["antecedent"], *rule["consequent"])) == 2 and rule["confidence"]
    )
    caption = (
        f"{counted(len(links), 'leading rule')} between single items. Baskets with the item at an "
        "arrow's tail tend to hold the one at its head; a thicker arrow is more dependable."
    )
    network = Network("What leads to what", caption, links, True) if links else None
    return Rules(table, network, lift_column(rules))


def chance_warnings(notes: Sequence[str]) -> list[Block]:
    """A page has its notes at the end, and this one must come before the rules."""
    return [Text(one) for one in notes if NOT_SIGNIFICANT in one and one.startswith("None of")]


def lift_column(table: pa.Table) -> str:
    """Sequential rules and a plugin's tables may have only the plain one."""
    return "adjusted_lift" if "adjusted_lift" in table.column_names else "lift"


def _holds_items(side: pa.DataType) -> bool:
    """A sequence's side is a list of events, each a list of items."""
    return bool(pa.types.is_nested(side) and not pa.types.is_nested(side.value_type))


def leading_items(pairs: pa.Table) -> list[str]:
    """Those of the first pairs."""
    head = pairs.slice(0, HEAT_MAP_ITEMS**2).to_pylist()
    names = dict.fromkeys(pair[side] for pair in head for side in ("item_a", "item_b"))
    return list(names)[:HEAT_MAP_ITEMS]


def pair_heat_map(pairs: pa.Table, items: Sequence[str], title: str, caption: str) -> Block:
    """None if no two of the items are a pair."""
    among = [pc.is_in(pairs[side], pa.array(items, pa.string())) for side in ("item_a", "item_b")]
    known, lift = {}, lift_column(pairs)
    for pair in pairs.filter(pc.and_(*among)).to_pylist():
        known[pair["item_a"], pair["item_b"]] = known[pair["item_b"], pair["item_a"]] = pair
    if not known:
        return None
    order = _kin_together(items, {key: pair[lift] for key, pair in known.items()})
    cells = [[_cell(known.get((row, column)), lift) for column in order] for row in order]
    return HeatMap(title, caption, order, order, cells, _LIFT_LEGEND, [lift])


def _kin_together(items: Sequence[str], lifts: dict[tuple[str, str], float]) -> list[str]:
    """Each next item is the one that goes best with the last few."""
    order, rest = [items[0]], list(items[1:])
    while rest:
        pull: Counter[str] = Counter()
        for placed in order[-3:]:
            pull.update({one: lifts[placed, one] for one in rest if (placed, one) in lifts})
        order.append(max(rest, key=pull.__getitem__))
        rest.remove(order[-1])
    return order


def _cell(pair: dict[str, Any] | None, measure: str) -> Cell | None:
    if pair is None:
        return None
    lift, baskets = times(pair[measure]), counted(pair["count"], "basket")
    tip = f"{pair['item_a']} and {pair['item_b']}: {baskets}, {measure.replace('_', ' ')} {lift}"
    return Cell(lift, tip, bisect_right(_LIFT_STEPS, pair[measure]) - 2)
