"""Which column is the basket, the item, the customer and so on."""

import re
from dataclasses import dataclass
from typing import Any, cast

from textbasket.baskets.loading.known_headers import EXPORTS, USUAL_HEADERS, Export
from textbasket.baskets.options import BasketOptions
from textbasket.core.options import flag_of
from textbasket.reading.names import CLOCK_HEADERS, first_present, header_key
from textbasket.reading.table import Table

ROLES = ("basket", "item", "item_name", "customer", "time", "quantity", "price", "amount")
_COMPOSITE = ("basket", "customer", "time")
_NUMERIC = ("quantity", "price", "amount")
_WORDS = r"^\D*$|[^\W\d]{3}.* | .*[^\W\d]{3}"


@dataclass
class Roles:
    columns: dict[str, list[str]]
    export: Export


def assign_roles(table: Table, options: BasketOptions) -> Roles:
    """The user's choices first, then a known export's, then usual headers."""
    export = next((one for one in EXPORTS if _is_export(table, one)), Export("", ()))
    given = {role: name for role in ROLES if (name := cast(Any, options).get(role))}
    columns: dict[str, list[str]] = {}
    for role, name in given.items():
        if name.lower() == "none" and not first_present(table.columns, [name]):
            continue
        several = role in _COMPOSITE
        flag = flag_of(role)
        columns[role] = table.several_columns(name, flag) if several else [table.column(name, flag)]
    for role, usual in USUAL_HEADERS.items():
        if role in given or (role in ("price", "amount") and {"price", "amount"} & set(given)):
            continue
        # A customer or a date may serve as the basket and keep its own role too.
        taken = {
            name
            for other, names in columns.items()
            if other != "basket" or role not in ("customer", "time")
            for name in names
        }
        free = [name for name in table.columns if name not in taken]
        named = export.columns.get(role, "")
        if named is not None and (found := _recognise(table, free, role, [named, *usual])):
            columns[role] = found
    if "price" in columns and "amount" in columns and "amount" not in {*given, *export.columns}:
        del columns["amount"]  # Beside a price, "Total" is often the whole order's.
    if "amount" not in {*given, *export.columns} and _is_order_total(table, columns):
        del columns["amount"]
    return Roles(columns, export)


def values_per_basket(table: Table, basket: list[str], column: str) -> list[list[str]]:
    """The column's values in each of the first baskets."""
    places = [table.columns.index(name) for name in (*basket, column)]
    values: dict[tuple[str, ...], list[str]] = {}
    for row in table.sample:
        *key, value = (row[place].strip() if place < len(row) else "" for place in places)
        if all(key) and value:
            values.setdefault(tuple(key), []).append(value)
    return list(values.values())


def _is_order_total(table: Table, columns: dict[str, list[str]]) -> bool:
    """A total that is the same on all lines of each order is not that of any one."""
    name = columns.get("amount", [""])[0]
    if "basket" not in columns or not header_key(name).startswith("total"):
        return False
    totals = values_per_basket(table, columns["basket"], name)
    repeated = any(len(some) > 1 for some in totals) and len({some[0] for some in totals}) > 1
    return repeated and all(len(set(some)) == 1 for some in totals)


def _is_export(table: Table, export: Export) -> bool:
    found = [first_present(table.columns, [header]) for header in export.signature]
    if not all(found):
        return False
    cells = table.sample_of(str(found[0]))
    return not export.counted_items or any(re.match(export.counted_items, cell) for cell in cells)


def _recognise(table: Table, free: list[str], role: str, usual: list[str]) -> list[str]:
    by_key = {header_key(name): name for name in reversed(free)}
    if role in _NUMERIC:
        # "Price (EUR)", "Amount £"
        by_key = {header_key(re.sub(r"\(.*\)|\[.*\]|[$€£]", "", n)): n for n in free} | by_key
    found = [by_key[key] for key in map(header_key, usual) if key and key in by_key]
    if role in _NUMERIC:
        found = [name for name in found if _mostly(table, name, r"\d", if_blank=True)]
    elif role == "item":
        found.sort(key=lambda name: (not _mostly(table, name, _WORDS), not table.sample_of(name)))
    elif role == "basket" and not found and "id" in by_key:
        ids = table.sample_of(by_key["id"])
        nested = any("." in name for name in table.columns)
        # An id that never repeats numbers the lines, unless they were inside its record.
        found = [by_key["id"]] if nested or len(set(ids)) < len(ids) else []
    elif role == "time" and found and not _mostly(table, found[0], r"[1-9]0?:\d|:0?[1-9]"):
        clock = first_present([name for name in free if name != found[0]], CLOCK_HEADERS)
        if clock and _mostly(table, clock, r"^\d\d?:\d\d"):
            return [found[0], clock]
    return found[:1]


def _mostly(table: Table, column: str, pattern: str, if_blank: bool = False) -> bool:
    cells = table.sample_of(column)
    matches = sum(1 for cell in cells if re.search(pattern, cell))
    return 2 * matches >= len(cells) if cells else if_blank
