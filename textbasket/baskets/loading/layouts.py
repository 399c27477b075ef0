"""Which layout a table has. Where the file does not settle that, the user is asked."""

import re
import shlex

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.loading.known_exports import NO, YES
from textbasket.baskets.loading.part_lines import PRINTED_LIST
from textbasket.baskets.loading.roles import KNOWN_HEADERS, Roles
from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError, UnclearColumns
from textbasket.core.run import current_run
from textbasket.reading.names import header_key
from textbasket.reading.table import Table, filled

_SEPARATORS = (";", "|", ",")
_ROW_NAMES = ("column1", "unnamed0", "id", "index")
_MARKS = {*YES, *NO}
_ID = re.compile(r"\D{0,4}\d+")
_SLOT = re.compile(r"(?:item|product|)(\d+)")


def recognise_layout(table: Table, roles: Roles, options: BasketOptions) -> str:
    """As --layout, or `slots`: a basket a row under a header, as in Item 1, Item 2."""
    layout = options.get("layout")
    if table.headerless:
        return layout or "rows"
    if layout == "rows" and (table.as_lists is None or _slot_columns(table)):
        return "slots"
    if layout:
        return layout
    _refuse_missing_header(table)
    if options.get("item"):
        return "long"
    # Under the header "item", x and y are names, not marks.
    lettered = roles.telling > 1 and any(
        holds_only(table, name, "[A-Za-z]") for name in roles.columns.get("item", [])
    )
    if not lettered and _is_onehot(table, row_roles(table, roles, "onehot", options)):
        return "onehot"
    if _slot_columns(table) and (
        "item" not in roles.columns or holds_only(table, roles.columns["item"][0], r"\d+")
    ):
        return "slots"
    if "item" in roles.columns and (roles.telling > 1 or not _is_rows(table)):
        return "long"
    if roles.telling < 2 and not options.get("basket") and _is_rows(table):
        return "rows"
    return "long"


def _refuse_missing_header(table: Table) -> None:
    """Its ids would pass for items, and its first row for names."""
    rows = [row for row in (*table.preamble, table.columns, *table.sample) if len(row) > 1]
    if table.as_lists is None or len(rows) < 2 or len(table.columns) < 2:
        return
    if all(_ID.fullmatch(row[0].strip()) and not _ID.fullmatch(row[1].strip()) for row in rows):
        raise DataError(
            f"{table.name} has no header, and each row starts with what seems an id, such as "
            f"{rows[0][0]!r}. Put a line above it that names the columns, such as "
            "basket,item,quantity or basket,item1,item2. If those are items too, add --layout rows."
        )
    if len(rows[0]) > 2 and all(re.fullmatch(r"[01]( \d+)?", one) for row in rows for one in row):
        raise DataError(
            f"{table.name} holds only 1 and 0, and no header. Put a line above it that names the "
            "items."
        )


def holds_only(table: Table, column: str, pattern: str) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in table.sample_of(column))


def _slot_columns(table: Table) -> list[str]:
    """Columns that are numbered in turn, from 0 or 1, and hold names."""
    slots = {
        one: int(slot[1]) for one in table.columns if (slot := _SLOT.fullmatch(header_key(one)))
    }
    if len(slots) < 2 or list(slots.values()) not in ([*range(n, n + len(slots))] for n in (0, 1)):
        return []
    places = [table.columns.index(name) for name in slots]
    rows = [[row[at] for at in places if at < len(row) and row[at].strip()] for row in table.sample]
    cells = {cell for row in rows for cell in row}
    if 2 * sum(len(set(row)) < len(row) for row in rows) > len(rows):
        return []  # Answers to numbered questions.
    if any(re.search(r"[^\W\d]", cell) for cell in cells):
        # A first basket may itself be item1,item2.
        return [] if cells & set(slots) else list(slots)
    # Numbers are a matrix unless rows end early, and a first basket may itself be 1,2.
    headed = table.as_lists is None or not all(map(str.isdigit, slots))
    return list(slots) if headed and len(set(map(len, rows))) > 1 else []


def row_roles(table: Table, roles: Roles, layout: str, options: BasketOptions) -> Roles:
    """The roles that identify a whole row. An item called "ticket" has none, nor has a survey's
    question "member"."""

    def identifies(role: str, name: str) -> bool:
        if options.get(role) or header_key(name).endswith(("id", "no", "number")):
            return True
        cells = table.sample_of(name)
        if layout == "attributes" and role != "time" and len(set(cells)) < len(cells):
            return False
        return not holds_marks(table, name)

    columns = {
        role: names
        for role, names in roles.columns.items()
        if role in ("basket", "customer", "time") and identifies(role, names[0])
    }
    return Roles(columns, roles.export, roles.sure)


def holds_marks(table: Table, column: str) -> bool:
    return _MARKS.issuperset(map(str.lower, table.sample_of(column)))


def item_columns(table: Table, roles: Roles, layout: str) -> list[str]:
    """The columns of a one-hot or survey table that are not there to identify its rows."""
    if layout == "slots" and (slots := _slot_columns(table)):
        return slots
    naming = ("basket", "customer") if layout == "attributes" else ("basket", "customer", "time")
    others = {name for role in naming for name in roles.columns.get(role, [])}
    others.update(name for name in table.columns if header_key(name) in _ROW_NAMES)
    return [
        name
        for name in table.columns
        if name not in others and (table.sample_of(name) or not re.fullmatch(r"column \d+", name))
    ]


def _is_onehot(table: Table, roles: Roles) -> bool:
    names = item_columns(table, roles, "onehot")
    if len(names) < 2 or not table.sample:
        return False
    # A column may be marked with its own name, but so are baskets that all start alike.
    own_names = table.as_lists is None or len(names) < len(table.columns) or _has_gaps(table.sample)
    cells = (
        cell.lower() in _MARKS or (own_names and cell == name)
        for name in names
        for cell in table.sample_of(name)
    )
    return all(cells) and any(map(table.sample_of, names))


def _has_gaps(rows: list[list[str]]) -> bool:
    return any(filled(row[: filled(row)]) < filled(row) for row in rows)


def _is_rows(table: Table) -> bool:
    """In a table, values keep to their columns and the header's words do not come back."""
    if table.as_lists is None:
        return False
    header = [name for name in table.columns if not re.fullmatch(r"column \d+", name)]
    rows = [*table.preamble, header, *table.sample]
    if _has_gaps(rows[:20]):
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
    """Refuse a long table whose item or basket is open."""
    columns = roles.columns
    if "item" not in columns:
        _refuse_joined_rows(table)
        raise _unsettled(table, roles, "item")
    name = columns["item"][0]
    if name in table.list_columns or item_separator(table, roles, options):
        return
    if roles.export.counted_items:
        return
    if "basket" in columns or {"customer", "time"} <= set(columns) or options.get("item_separator"):
        return
    cells = table.sample_of(name)
    refuse_lists(table.name, name, pa.array(cells, pa.string()), np.ones(len(cells), int))
    raise _unsettled(table, roles, "basket")


def refuse_lists(source: str, column: str, cells: pa.Array, uses: np.ndarray) -> None:
    """Ask about an item column whose cells seem to be lists. `uses` counts each one's rows."""
    plural = header_key(column) in ("items", "products")
    for separator in _SEPARATORS if uses.sum() > 1 else ():
        marked = pc.match_substring(cells, separator).to_numpy(zero_copy_only=False)
        lists = cells.filter(marked)
        members = pc.utf8_trim(pc.split_pattern(lists, separator).flatten(), " []'\"")
        also_alone = 2 * pc.is_in(members, cells).true_count >= len(members)
        if len(lists) and (plural or also_alone or 2 * uses[marked].sum() >= uses.sum()):
            raise DataError(
                f"{source}: the column {column} seems to hold lists, such as "
                f"{lists[0].as_py()[:60]!r}. Add --item-separator {separator!r}, or "
                "--item-separator none if that is one item."
            )


def item_separator(table: Table, roles: Roles, options: BasketOptions) -> str | None:
    """The user's, or the comma of lists that pandas wrote as ['tea', 'jam']."""
    if given := options.get("item_separator"):
        return None if given == "none" else given
    cells = table.sample_of(roles.columns["item"][0]) if "item" in roles.columns else []
    return "," if cells and all(map(PRINTED_LIST.fullmatch, cells)) else None


def _refuse_joined_rows(table: Table) -> None:
    cells = [table.columns[0], *table.sample_of(table.columns[0])]
    for separator in (*_SEPARATORS, " ") if len(table.columns) == 1 and table.as_lists else ():
        if lists := [cell for cell in cells if separator in cell][len(cells) // 2 :]:
            raise DataError(
                f"{table.name} seems to hold a basket on each line, such as {lists[0][:60]!r}. "
                f"If so, add --layout rows --item-separator {separator!r}."
            )


def _unsettled(table: Table, roles: Roles, role: str) -> DataError:
    hints = ("product", "kind", "store", "status")
    taken = {name for one, names in roles.columns.items() if one not in hints for name in names}
    free = [name for name in table.columns if name not in taken] or table.columns
    wordy = [name for name in free if re.search(r"[^\W\d]{3}", "".join(table.sample_of(name)[:1]))]
    item = roles.columns.get("item") or wordy[-1:] or free[-1:]
    basket = roles.columns.get("basket") or roles.columns.get("customer") or free[:1]
    if not wordy and role == "item" and len(free) > 3:
        choice = ["--layout", "onehot"]
    else:
        choice = ["--basket", ",".join(basket), "--item", item[0]]
    command = ["textbasket", current_run().stage, table.name, *choice]
    return UnclearColumns(
        f"{table.name}: can't tell which column is the {role}. {table.describe()}\n"
        f"Say how to read it, for example:\n  {shlex.join(command)}\n"
        "With a basket on each line and no header, add --layout rows; with a column for each "
        "item, --layout onehot; for column=value items, --layout attributes."
    )
