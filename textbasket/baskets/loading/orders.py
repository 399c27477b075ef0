"""From a table's columns to lines that each know their basket, customer and time."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import About, Lines
from textbasket.baskets.loading.attribute_items import with_attribute_items
from textbasket.baskets.loading.distinct import SHAPE, with_times_alike
from textbasket.baskets.loading.fates import sign_roles, with_returns_marked
from textbasket.baskets.loading.grouped_rows import with_ids_carried_down
from textbasket.baskets.loading.padding import without_padding
from textbasket.baskets.loading.visits import as_visits
from textbasket.baskets.loading.windows import days, windows
from textbasket.baskets.planning.known_exports import NOBODY, Export
from textbasket.baskets.planning.part_lines import PartLines
from textbasket.baskets.planning.plan import WIDE_LAYOUTS, Plan
from textbasket.baskets.planning.roles import FILE
from textbasket.baskets.shuffling import agreed, regrouped
from textbasket.core.errors import DataError
from textbasket.core.notes import listed, note
from textbasket.execution.shards import Shards
from textbasket.reading.names import header_key
from textbasket.reading.roles import ROLES
from textbasket.reading.values.column import BLANK, Column, combine
from textbasket.reading.values.shapes import first_of_shape
from textbasket.reading.values.times import time_column

_ROUNDED = r"\b\d([.,]\d{1,5})?E\+\d\d\b"


def read_lines(
    plan: Plan, roles: Collection[str], columns: Collection[str], money: bool
) -> Shards[Lines]:
    """Every line of the source, with the given optional roles and other columns, and with those
    that it takes to tell purchases and baskets. The lines of a basket are all in one shard."""
    known, chosen = plan.roles.columns, bool(plan.options.get("basket"))
    names = {role: known[role] for role in _wanted_roles(plan, roles, money)}
    marks = [
        role for role in known if ROLES[role].holds == "mark" and not (chosen and role == "store")
    ]
    columns = [*columns, *(name for role in marks for name in known[role])]
    columns += [FILE] * (len(plan.tables) > 1)
    wanted = [*(name for some in names.values() for name in some), *columns]
    read, rows_before = plan.read(wanted)
    about = plan.about(read.spread)
    if plan.layout == "attributes":
        read, attributes = with_attribute_items(plan, read, wanted)
        about = replace(about, attributes=attributes)
    as_lines = partial(_as_lines, about, plan.roles.export, names, columns)
    shards = read.map(as_lines, rows_before)
    del read  # Or workers would keep the lines twice.
    shards = agreed(shards)
    firsts = zip(plan.tables, first_of_shape(plan.tables), strict=True)
    if len(set((shapes := {one.name: first.name for one, first in firsts}).values())) > 1:
        shards = shards.map(partial(_with_shapes, shapes))
        shards = with_times_alike(shards) if "time" in names else shards
    if plan.list_columns and plan.layout not in WIDE_LAYOUTS:
        shards = without_padding(shards)
    if "customer" in names:
        shards = _without_nobody(shards)
    shards = shards.map(partial(with_returns_marked, plan.roles))
    if "basket" in known:
        if plan.layout == "long" and not plan.list_columns:
            shards = with_ids_carried_down(shards)
        shards = regrouped(shards, "basket")
        may_differ = "time" in names or "store" in known or FILE in columns
        if may_differ and known["basket"] != known.get("customer"):
            shards = as_visits(shards, known.get("store", []), chosen)
        return _with_order_fields(shards, plan.roles.export)
    if shards.first(lambda lines: "basket" in lines.roles):
        return shards
    return _by_customer(shards, "A basket").map(_in_days)


def _wanted_roles(plan: Plan, roles: Collection[str], money: bool) -> list[str]:
    known = plan.roles.columns
    wanted = {"basket", "item", "item_name", *roles, *sign_roles(plan.roles)}
    if not plan.options.get("basket"):
        wanted.add("time")
    if "basket" not in known or plan.options.get("window"):
        wanted |= {"customer", "time"}
    if money and (priced := {"price", "amount"} & set(known)):
        wanted |= {role for role in known if ROLES[role].of_money}
        if (priced <= plan.roles.sure and "paid_price" not in known) or known.get(
            "product"
        ) == known.get("item"):
            wanted.discard("product")
    if plan.list_columns:
        # A row's money is not that of any one of its items.
        wanted -= {"item", *(role for role in known if ROLES[role].of_money)}
    return [role for role in known if role in wanted]


def _as_lines(
    about: About,
    export: Export,
    names: dict[str, list[str]],
    columns: list[str],
    read: PartLines,
    rows_before: int,
) -> Lines:
    found = {
        role: (time_column if role == "time" else combine)([read.columns[name] for name in some])
        for role, some in names.items()
    }
    for role in {"basket", "customer", "item"} & set(found):
        _refuse_rounded_ids(about.name, found[role])
    if read.item is not None:
        found |= _list_roles(export, read, read.item, found, rows_before)
    return Lines(about, found, {name: read.columns[name] for name in columns}, read.figures)


def _refuse_rounded_ids(source: str, column: Column) -> None:
    suspects = column.values.filter(pc.match_substring(column.values, "E+"))
    if rounded := suspects.filter(pc.match_substring_regex(suspects, _ROUNDED))[:1].to_pylist():
        raise DataError(
            f"{source}: a spreadsheet has rounded the ids in the column {column.name}, as in "
            f"{rounded[0]!r}, so different ones look alike. Export it again, with that column as "
            "text."
        )


def _without_nobody(shards: Shards[Lines]) -> Shards[Lines]:
    """Strangers who are all called Guest are not one loyal customer."""
    names = shards.first(lambda lines: lines["customer"].values)
    unknown = pc.match_substring_regex(names, NOBODY)
    if not unknown.true_count:
        return shards
    note(f"Took {listed(names.filter(unknown).to_pylist(), 3)} for no known customer.", public=True)
    known = pc.if_else(unknown, None, names)
    return shards.map(lambda lines: lines.with_roles(customer=lines["customer"].renamed(known)))


def _with_shapes(shapes: dict[str, str], lines: Lines) -> Lines:
    file = lines.columns[FILE]
    names = pa.array([shapes[name] for name in file.values.to_pylist()], pa.string())
    return lines.with_roles(**{SHAPE: file.renamed(names)})


def _numbered(name: str, numbers: np.ndarray, before: int = 0) -> Column:
    values = pa.array(np.arange(numbers.max(initial=0) + 1) + before + 1).cast(pa.string())
    return Column(name, numbers.astype(np.int32, copy=False), values)


def _list_roles(
    export: Export, read: PartLines, item: Column, found: dict[str, Column], rows_before: int
) -> dict[str, Column]:
    assert read.row is not None
    roles = {"item": item}
    if pattern := export.counted_items:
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


def _with_order_fields(shards: Shards[Lines], export: Export) -> Shards[Lines]:
    """What an export writes once, on an order's first line, holds for all its lines."""
    if of_orders := shards.first(lambda lines: set(lines.columns)):
        of_orders = set.intersection(*shards.gather(partial(_order_fields, export.line_prefix)))

    def fill(lines: Lines) -> Lines:
        basket = lines.roles["basket"]
        roles = [role for role in ("customer", "time", "currency") if role in lines.roles]
        return replace(
            lines,
            roles=lines.roles | {role: _filled(lines.roles[role], basket) for role in roles},
            columns=lines.columns | {one: _filled(lines.columns[one], basket) for one in of_orders},
        )

    return shards.map(fill)


def _order_fields(prefix: str | None, lines: Lines) -> set[str]:
    """Columns that are named as an order's, or that have one value in each basket."""
    basket = lines.roles["basket"]

    def is_order_field(column: Column) -> bool:
        key = header_key(column.name)
        if key.startswith(("order", "financial")) or (prefix and not key.startswith(prefix)):
            return True
        return bool((basket.take(column.codes != BLANK).counts() == 1).all())

    return {name for name, one in lines.columns.items() if is_order_field(one)}


def _filled(column: Column, basket: Column) -> Column:
    blank = column.codes == BLANK
    if not blank.any():
        return column
    stated = ~blank & (basket.codes != BLANK)
    per_basket = np.full(len(basket.values), BLANK, np.int32)
    per_basket[basket.codes[stated][::-1]] = column.codes[stated][::-1]
    return replace(column, codes=np.where(blank, basket.spread(per_basket, BLANK), column.codes))


def in_windows(shards: Shards[Lines]) -> Shards[Lines]:
    """With each customer's lines in a period of --window as one basket."""

    def windowed(lines: Lines) -> Lines:
        period = windows(lines.parse_times("--window"), str(lines.about.options["window"]))
        return lines.with_roles(basket=combine([lines["customer"], period]))

    return _by_customer(shards, "--window").map(windowed)


def _in_days(lines: Lines) -> Lines:
    day = days(lines.parse_times("A basket", any_order=True))
    return lines.with_roles(basket=combine([lines["customer"], day]))


def _by_customer(shards: Shards[Lines], need: str) -> Shards[Lines]:
    outline = shards.first(Lines.outline)
    for role in ("time", "customer"):
        outline.require(role, need)
    return regrouped(shards, "customer")
