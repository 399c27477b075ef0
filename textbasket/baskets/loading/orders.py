"""From a table's columns to lines that each know their basket, customer and time."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial
from operator import itemgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.loading.part_lines import PartLines
from textbasket.baskets.loading.plan import Plan
from textbasket.baskets.loading.reused_ids import warn_of_reused_ids
from textbasket.baskets.loading.windows import days, windows
from textbasket.baskets.shuffling import agreed, regrouped
from textbasket.execution.shards import Shards
from textbasket.reading.names import header_key
from textbasket.reading.values.column import BLANK, Column, combine
from textbasket.reading.values.times import time_column


def read_lines(plan: Plan, roles: Collection[str], columns: Collection[str]) -> Shards[Lines]:
    """Every line of the source, with the given optional roles and other columns. The lines of
    a basket are all in one shard."""
    known, window = plan.roles.columns, plan.options.get("window")
    wanted = {"basket", "item", "item_name", "quantity", *roles}
    if "basket" not in known or window:
        wanted |= {"customer", "time"}
    if plan.list_columns:
        # A row's price or amount is not that of any one of its items.
        wanted -= {"item", "price", "amount"}
    names = {role: known[role] for role in known if role in wanted}
    read, rows_before = plan.read([*(name for some in names.values() for name in some), *columns])
    carried = plan.outline() if read.spread else plan
    shards = agreed(read.map(partial(_as_lines, carried, names, list(columns)), rows_before))
    if "basket" in known:
        warn_of_reused_ids(plan, None if shards.spread else shards.first(itemgetter("basket")))
        shards = _with_order_fields(regrouped(shards, "basket"))
    if window or not shards.first(lambda lines: "basket" in lines.roles):
        shards = regrouped(shards.map(_needing_customer_and_time), "customer").map(_by_customer)
    return shards


def _as_lines(
    plan: Plan, names: dict[str, list[str]], columns: list[str], read: PartLines, rows_before: int
) -> Lines:
    found = {
        role: (time_column if role == "time" else combine)([read.columns[name] for name in some])
        for role, some in names.items()
    }
    if read.item is not None:
        found |= _list_roles(plan, read, read.item, found, rows_before)
    return Lines(plan, found, {name: read.columns[name] for name in columns})


def _numbered(name: str, numbers: np.ndarray, before: int = 0) -> Column:
    values = pa.array(np.arange(numbers.max(initial=0) + 1) + before + 1).cast(pa.string())
    return Column(name, numbers.astype(np.int32, copy=False), values)


def _list_roles(
    plan: Plan, read: PartLines, item: Column, found: dict[str, Column], rows_before: int
) -> dict[str, Column]:
    assert read.row is not None
    roles = {"item": item}
    if pattern := plan.roles.export.counted_items:
        counts = [re.match(pattern, value) for value in item.values.to_pylist()]
        quantities = [count[1] if count else "1" for count in counts]
        roles["quantity"] = item.renamed(pa.array(quantities, pa.string()))
        roles["item"] = item.renamed(pc.replace_substring_regex(item.values, f"^{pattern}", ""))
    if read.event is not None:
        new_row = np.diff(read.row, prepend=-1) != 0
        opens = new_row | (np.diff(read.event, prepend=-1) != 0)
        event = np.cumsum(opens, dtype=np.int32) - 1
        first_of_row = np.maximum.accumulate(np.where(new_row, event, 0))
        roles["customer"] = _numbered("row", read.row, rows_before)
        roles["time"] = _numbered("event", event - first_of_row)
        pieces = (roles[role].take(opens) for role in ("customer", "time"))
        ids = pc.binary_join_element_wise(*(one.values.take(one.codes) for one in pieces), " ")
        roles["basket"] = Column("event", event, ids)
    elif "basket" not in found and not {"customer", "time"} <= set(found):
        roles["basket"] = _numbered("row", read.row, rows_before)
    return roles


def _with_order_fields(shards: Shards[Lines]) -> Shards[Lines]:
    """What an export writes once, on an order's first line, holds for all its lines."""
    of_orders = set.intersection(*shards.gather(_order_fields))

    def fill(lines: Lines) -> Lines:
        basket = lines.roles["basket"]
        roles = [role for role in ("customer", "time") if role in lines.roles]
        return replace(
            lines,
            roles=lines.roles | {role: _filled(lines.roles[role], basket) for role in roles},
            columns=lines.columns | {one: _filled(lines.columns[one], basket) for one in of_orders},
        )

    return shards.map(fill)


def _order_fields(lines: Lines) -> set[str]:
    """Columns that are named as an order's, or that have one value in each basket."""
    basket, prefix = lines.roles["basket"], lines.plan.roles.export.line_prefix

    def is_order_field(column: Column) -> bool:
        key = header_key(column.name)
        if key.startswith(("order", "financial")) or (prefix and not key.startswith(prefix)):
            return True
        return bool((basket.take(column.codes != BLANK).counts() == 1).all())

    return {name for name, column in lines.columns.items() if is_order_field(column)}


def _filled(column: Column, basket: Column) -> Column:
    blank = column.codes == BLANK
    if not blank.any():
        return column
    stated = ~blank & (basket.codes != BLANK)
    per_basket = np.full(len(basket.values), BLANK, np.int32)
    per_basket[basket.codes[stated][::-1]] = column.codes[stated][::-1]
    return replace(column, codes=np.where(blank, basket.spread(per_basket, BLANK), column.codes))


def _needing_customer_and_time(lines: Lines) -> Lines:
    for role in ("time", "customer"):
        lines.require(role, "--window" if lines.plan.options.get("window") else "A basket")
    return lines


def _by_customer(lines: Lines) -> Lines:
    if window := lines.plan.options.get("window"):
        period = windows(lines.parse_times("--window"), str(window))
    else:
        period = days(lines.parse_times("A basket", any_order=True))
    return replace(
        lines, roles=lines.roles | {"basket": combine([lines.roles["customer"], period])}
    )
