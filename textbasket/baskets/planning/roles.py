"""Which column is the basket, the item, the customer and so on, by the first rows."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from textbasket.baskets.options import BasketOptions
from textbasket.baskets.planning.known_exports import EXPORTS, NO, YES, Export
from textbasket.core.errors import UsageError
from textbasket.core.options import flag_of
from textbasket.reading.names import first_present, header_key, header_words
from textbasket.reading.roles import ROLES, mostly, time_columns
from textbasket.reading.table import Table

FILE = "(file)"
"""The column that any source has: the file that a line came from."""
KNOWN_HEADERS = tuple(
    header
    for role in ("basket", "item", "customer", "time", "quantity", "price", "amount", "status")
    for header in ROLES[role].usual
)
"""They tell a header from a title, and from a first basket."""
_WORDS = r"^\D*$|[^\W\d]{3}.* | .*[^\W\d]{3}"
# To name one of these is to say that the others are not there.
_ALTERNATIVES = ({"price", "paid_price", "amount"}, {"discount", "discount_rate", "order_discount"})


@dataclass
class Roles:
    columns: dict[str, list[str]]
    export: Export = field(default_factory=Export)
    sure: set[str] = field(default_factory=set)
    """The roles that the user, the vendor or a plain header settles. Others are checked."""

    @property
    def telling(self) -> int:
        """How many of the roles that mark a table of purchases it has."""
        main = ("basket", "item", "item_name", "customer", "time", "quantity", "price", "amount")
        return sum(role in self.columns for role in main)


def named_columns(options: BasketOptions) -> dict[str, str]:
    """What the user wrote for each role."""
    return {role: str(name) for role, name in options.items() if role in ROLES and name}


def column_or_file(table: Table, name: str, flag: str) -> str:
    is_file = header_key(name) == "file" and not first_present(table.columns, [name])
    return FILE if is_file else table.column(name.strip(), flag)


def assign_roles(table: Table, options: BasketOptions) -> Roles:
    """The user's choices first, then a known export's, then usual headers."""
    export = next((one for one in EXPORTS if _is_export(table, one)), Export())
    given = named_columns(options)
    if {"line_cost", "unit_cost"} <= set(given):
        raise UsageError("Give --line-cost or --unit-cost, not both.")
    roles = Roles({}, export, set(given))
    for role, name in given.items():
        if first_present(table.columns, [name]) or name.lower() != "none":
            whole = ROLES[role].holds not in ("key", "time") or first_present(table.columns, [name])
            names = [name] if whole else name.split(",")
            roles.columns[role] = [column_or_file(table, one, flag_of(role)) for one in names]
    # With no line total, the price still counts.
    chosen = set(given) - ({"amount"} - set(roles.columns))
    settled = set(given).union(*(some for some in _ALTERNATIVES if some & chosen))
    for role in (one for one in ROLES if one not in settled and _has_a_use(one, roles)):
        named = export.columns.get(role, "")
        if named is not None and (
            found := _recognise(table, _free(table, roles, role), role, named)
        ):
            roles.columns[role] = found
            if _plain_key(found[0]) in map(header_key, [named, *ROLES[role].sure]):
                roles.sure.add(role)
    return roles


def _has_a_use(role: str, roles: Roles) -> bool:
    if role == "other_amount":
        amount = first_present(roles.columns.get("amount", []), ["amount"])
        return bool(amount) and "quantity" not in roles.columns
    return role != "paid_price" or ("price" in roles.columns and "amount" not in roles.columns)


def _free(table: Table, roles: Roles, role: str) -> list[str]:
    # A customer or a date may serve as the basket and keep its own role too.
    shares = {"customer": ["basket"], "time": ["basket"], "product": ["item", "item_name"]}
    taken = {
        name
        for other, names in roles.columns.items()
        if other not in shares.get(role, ())
        for name in names
    }
    return [name for name in table.columns if name not in taken]


def _is_export(table: Table, export: Export) -> bool:
    found = [first_present(table.columns, [header]) for header in export.signature]
    if not all(found):
        return False
    cells = table.sample_of(str(found[0]))
    return not export.counted_items or any(re.match(export.counted_items, cell) for cell in cells)


@lru_cache(maxsize=1 << 16)
def _plain_key(name: str) -> str:
    """Without a unit, as in "Price (EUR)" and "Amount £"."""
    return header_key(re.sub(r"\([^%]*\)|\[.*\]|[$€£]", "", name))


def _alike(table: Table, free: list[str], role: str) -> list[str]:
    """By the words of their headers. A discount of only 0 and 1 is a flag."""
    like = re.compile(ROLES[role].like)
    alike = (name for name in free if like.search(header_words(name)))
    flags = set() if role == "quantity" else {"0", "1"}
    return [name for name in alike if set(table.sample_of(name)) - flags]


def _recognise(table: Table, free: list[str], role: str, first: str) -> list[str]:
    holds = ROLES[role].holds
    if holds == "time":
        return time_columns(free, table.sample_of, first)
    by_key = {header_key(name): name for name in reversed(free)}
    if holds == "number":
        by_key = {_plain_key(name): name for name in free} | by_key
    keys = map(header_key, [first, *ROLES[role].usual])
    found = list(dict.fromkeys(by_key[key] for key in keys if key and key in by_key))
    if ROLES[role].like and (holds == "mark" or not found):
        found += [name for name in _alike(table, free, role) if name not in found]
    if role == "undone":
        return [n for n in found if {*YES, *NO}.issuperset(map(str.lower, table.sample_of(n)))]
    if holds == "mark":
        return found
    if holds == "number":
        found = [n for n in found if not table.sample_of(n) or mostly(table.sample_of(n), r"\d")]
    elif role == "item":
        found.sort(key=lambda n: (not mostly(table.sample_of(n), _WORDS), not table.sample_of(n)))
    elif role == "basket" and not found and "id" in by_key:
        ids = table.sample_of(by_key["id"])
        nested = any("." in name for name in table.columns)
        # An id that never repeats numbers the lines, unless they were inside its record.
        found = [by_key["id"]] if nested or len(set(ids)) < len(ids) else []
    return found[:1]
