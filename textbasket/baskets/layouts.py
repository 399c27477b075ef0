"""Which layout a table has. Where the file does not settle that, the user is asked."""

import re
import shlex

from textbasket.baskets.exports import KNOWN_HEADERS, NO, YES
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.roles import Roles
from textbasket.core.errors import DataError
from textbasket.core.run import current_run
from textbasket.reading.names import header_key
from textbasket.reading.table import Table, filled

_SEPARATORS = (";", "|", ",")


def recognise_layout(table: Table, roles: Roles, options: BasketOptions) -> str:
    if layout := options.get("layout"):
        return layout
    if table.headerless:
        return "rows"
    if options.get("item"):
        return "long"
    if _is_onehot(table, roles):
        return "onehot"
    if "item" in roles.columns and (len(roles.columns) > 1 or not _is_rows(table)):
        return "long"
    if len(roles.columns) < 2 and not options.get("basket") and _is_rows(table):
        return "rows"
    return "long"


def item_columns(table: Table, roles: Roles, layout: str) -> list[str]:
    """The columns of a one-hot or survey table that are not there to identify its rows."""
    naming = ("basket", "customer", "time") if layout == "onehot" else ("basket", "customer")
    others = {name for role in naming for name in roles.columns.get(role, [])}
    first = table.columns[0]
    if header_key(first) in ("column1", "unnamed0", "id", "index"):
        others.add(first)
    return [
        name
        for name in table.columns
        if name not in others and (table.sample_of(name) or not re.fullmatch(r"column \d+", name))
    ]


def _is_onehot(table: Table, roles: Roles) -> bool:
    names = item_columns(table, roles, "onehot")
    marks = {*YES, *NO}
    if len(names) < 2 or not table.sample:
        return False
    cells = (
        cell.lower() in marks or cell == name for name in names for cell in table.sample_of(name)
    )
    return all(cells) and any(map(table.sample_of, names))


def _is_rows(table: Table) -> bool:
    """In a table, values keep to their columns and the header's words do not come back."""
    if table.as_lists is None:
        return False
    header = [name for name in table.columns if not re.fullmatch(r"column \d+", name)]
    rows = [*table.preamble, header, *table.sample]
    if any(filled(row[: filled(row)]) < filled(row) for row in rows[:20]):
        return False  # A basket has no gaps.
    places: dict[str, set[int]] = {}
    for row in rows:
        for place, cell in enumerate(row):
            if cell.strip():
                places.setdefault(cell.strip().casefold(), set()).add(place)
    later = {cell.strip().casefold() for row in table.sample for cell in row}
    header_recurs = any(name.casefold() in later for name in header)
    items_move = any(len(seen) > 1 and not cell[0].isdigit() for cell, seen in places.items())
    known = set(map(header_key, KNOWN_HEADERS))
    if not header_recurs and any(header_key(name) in known for name in header):
        return False
    ragged = len({len(row) for row in [header, *table.sample]}) > 1
    uneven = len(set(map(filled, rows))) > 1
    return header_recurs or ragged or (uneven and (items_move or len(table.sample) < 2))


def check_long(table: Table, roles: Roles, options: BasketOptions) -> None:
    """Refuse a long table whose item or basket is open, or whose items look like lists."""
    columns = roles.columns
    if "item" not in columns:
        raise _unsettled(table, roles, "item")
    name = columns["item"][0]
    if name in table.list_columns or options.get("item_separator") or roles.export.counted_items:
        return
    keys = columns.get("basket")
    if not keys and "customer" in columns and "time" in columns:
        keys = [*columns["customer"], *columns["time"]]
    baskets = set(zip(*map(table.sample_of, keys or []), strict=False))
    cells = table.sample_of(name)
    for separator in _SEPARATORS if not keys or len(baskets) == len(table.sample) else ():
        lists = [cell for cell in cells if separator in cell]
        if len(cells) > 1 and 2 * len(lists) >= len(cells):
            raise DataError(
                f"{table.name}: the column {name} seems to hold lists, such as {lists[0][:60]!r}. "
                f"Add --item-separator {separator!r}, or --item-separator none if that is one item."
            )
    if not keys:
        raise _unsettled(table, roles, "basket")


def _unsettled(table: Table, roles: Roles, role: str) -> DataError:
    taken = {name for names in roles.columns.values() for name in names}
    free = [name for name in table.columns if name not in taken] or table.columns
    wordy = [name for name in free if re.search(r"[^\W\d]{3}", "".join(table.sample_of(name)[:1]))]
    item = roles.columns.get("item") or wordy[-1:] or free[-1:]
    basket = roles.columns.get("basket") or roles.columns.get("customer") or free[:1]
    command = ["textbasket", current_run().stage, table.name]
    command += ["--basket", ",".join(basket), "--item", item[0]]
    return DataError(
        f"{table.name}: can't tell which column is the {role}. {table.describe()}\n"
        f"Name the columns, for example:\n  {shlex.join(command)}\n"
        "With a basket on each line and no header, add --layout rows; with a column for each "
        "item, --layout onehot; for column=value items, --layout attributes."
    )
