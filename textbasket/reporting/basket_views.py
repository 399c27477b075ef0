"""The tables of the basket stages as blocks. Reports and single stages' pages share them."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.thresholds import NOT_SIGNIFICANT
from textbasket.core.notes import counted
from textbasket.reporting.blocks import Block, Caveat, Cell, HeatMap, Network, Rules, Table
from textbasket.reporting.wording import times

HEAT_MAP_ITEMS = 16
_LIFT_STEPS = (0.5, 0.8, 1.25, 2, 4, 8)
_LIFT_LEGEND = {
    -2: "under 0.5", -1: "0.5 to 0.8", 0: "about chance", 1: "1.25 to 2", 2: "2 to 4", 3: "4 to 8",
    4: "8 or more",
}  # fmt: skip


def rules_view(table: Table, subsets: Sequence[Table] = ()) -> Block:
    rules = table.table
    if not len(rules):
        return table
    of_baskets = _holds_items(rules["antecedent"].type)
    caption = (
        "Baskets with what is at an arrow's tail tend to hold what is at its head; a thicker arrow "
        "is more dependable. Rules between single items come first."
    )
    # With --by, the rules of several groups would be drawn as one network.
    plain = of_baskets and rules.column_names[0] == "antecedent"
    network = Network("What leads to what", caption, (), True) if plain else None
    return Rules(table, network, lift_column(rules), subsets, of_baskets)


def chance_warnings(notes: Sequence[str]) -> list[Block]:
    """A page has its notes at the end, and this one must come before the rules."""
    return [Caveat(one) for one in notes if NOT_SIGNIFICANT in one and one.startswith("None of")]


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
