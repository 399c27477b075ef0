"""From a table's columns to lines that each know their basket, customer and time."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.parts import PartLines
from textbasket.baskets.plan import Plan
from textbasket.core.errors import UsageError
from textbasket.core.values import seconds
from textbasket.reading.cells import as_text
from textbasket.reading.column import BLANK, Column, combine
from textbasket.reading.names import header_key
from textbasket.reading.times import DAY, Times, periods, time_column

_FIRST_MONDAY = 4 * DAY


def read_lines(plan: Plan, roles: Collection[str], columns: Collection[str]) -> Lines:
    """Every line of the source, with the given optional roles and other columns."""
    known = plan.roles.columns
    wanted = {"basket", "item", "item_name", "quantity", *roles}
    if "basket" not in known or plan.options.get("window"):
        wanted |= {"customer", "time"}
    if plan.list_columns:
        # A row's price or amount is not that of any one of its items.
        wanted -= {"item", "price", "amount"}
    names = {role: known[role] for role in known if role in wanted}
    read = plan.read([*(name for some in names.values() for name in some), *columns])
    found = {
        role: (time_column if role == "time" else combine)([read.columns[name] for name in some])
        for role, some in names.items()
    }
    if read.item is not None:
        found |= _list_roles(plan, read, read.item, found)
    lines = Lines(plan, found, {name: read.columns[name] for name in columns})
    if "basket" in known:
        lines = _with_order_fields(lines)
    if window := plan.options.get("window"):
        return _by_customer(lines, windows(lines.parse_times("--window"), str(window)), "--window")
    if "basket" not in found:
        times = lines.parse_times("A basket", any_order=True)
        return _by_customer(lines, _days(times), "A basket")
    return lines


def _numbered(name: str, numbers: np.ndarray) -> Column:
    values = pa.array(np.arange(1, numbers.max(initial=0) + 2)).cast(pa.string())
    return Column(name, numbers.astype(np.int32, copy=False), values)


def _list_roles(
    plan: Plan, read: PartLines, item: Column, found: dict[str, Column]
) -> dict[str, Column]:
    assert read.row is not None
    roles = {"item": item}
    if pattern := plan.roles.export.counted_items:
        counts = [re.match(pattern, value) for value in item.values.to_pylist()]
        roles["quantity"] = item.renamed(pa.array([count[1] if count else "1" for count in counts]))
        roles["item"] = item.renamed(pc.replace_substring_regex(item.values, f"^{pattern}", ""))
    if read.event is not None:
        new_row = np.diff(read.row, prepend=-1) != 0
        event = np.cumsum(new_row | (np.diff(read.event, prepend=-1) != 0), dtype=np.int32) - 1
        first_of_row = np.maximum.accumulate(np.where(new_row, event, 0))
        roles["basket"] = _numbered("event", event)
        roles["customer"] = _numbered("row", read.row)
        roles["time"] = _numbered("event", event - first_of_row)
    elif "basket" not in found and not {"customer", "time"} <= set(found):
        roles["basket"] = _numbered("row", read.row)
    return roles


def _with_order_fields(lines: Lines) -> Lines:
    """What an export writes once, on an order's first line, holds for all its lines."""
    basket, prefix = lines.roles["basket"], lines.plan.roles.export.line_prefix

    def filled_in(column: Column, always: bool) -> Column:
        blank = column.codes == BLANK
        if not blank.any():
            return column
        stated = ~blank & (basket.codes != BLANK)
        per_basket = np.full(len(basket.values), BLANK, np.int32)
        per_basket[basket.codes[stated][::-1]] = column.codes[stated][::-1]
        key = header_key(column.name)
        of_order = key.startswith(("order", "financial")) or (prefix and not key.startswith(prefix))
        once_each = np.count_nonzero(stated) == len(per_basket) and BLANK not in per_basket
        if not (always or of_order or once_each):
            return column
        return replace(
            column, codes=np.where(blank, basket.spread(per_basket, BLANK), column.codes)
        )

    return replace(
        lines,
        roles={
            role: filled_in(column, True) if role in ("customer", "time") else column
            for role, column in lines.roles.items()
        },
        columns={name: filled_in(column, False) for name, column in lines.columns.items()},
    )


def _by_customer(lines: Lines, period: Column, need: str) -> Lines:
    basket = combine([lines.require("customer", need), period])
    return replace(lines, roles=lines.roles | {"basket": basket})


def _days(times: Times) -> Column:
    if not times.dated:
        return times.column
    # Named as the file spells them, since day and month may be the other way round.
    _, first, day = np.unique(times.clock // DAY, return_index=True, return_inverse=True)
    spellings = pc.replace_substring_regex(times.column.values, r"[ T,]+\d\d?:\d\d.*", "")
    names = pc.if_else(np.isnan(times.clock), None, spellings.take(first[day]))
    return times.column.renamed(names)


def windows(times: Times, window: str) -> Column:
    length = seconds(window)
    if window in ("month", "year") or length:
        times.require_dates(f"--window {window}")
    elif times.dated:
        raise UsageError(f"--window {window} needs a unit, as in {window}d or {window}h.")
    if window in ("month", "year"):
        return periods(times, window)
    origin, length = (_FIRST_MONDAY, length) if length else (0, float(window))
    starts = pa.array((times.clock - origin) // length * length + origin, from_pandas=True)
    if times.dated:
        starts = starts.cast(pa.int64(), safe=False).cast(pa.timestamp("s"))
    return replace(times.column.renamed(as_text(starts)), name=window)
