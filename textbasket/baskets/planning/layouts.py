"""Which layout a table has. Where the file does not settle that, the user is asked."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pyarrow as pa

from textbasket.baskets.options import BasketOptions
from textbasket.baskets.planning.contents import (
    Row,
    are_row_ids,
    ids_open_lists,
    items_move,
    keeps_to_columns,
    kind_of,
    members,
)
from textbasket.baskets.planning.known_exports import NO, YES
from textbasket.baskets.planning.part_lines import PRINTED_LIST
from textbasket.baskets.planning.questions import no_header, refuse_lists, unsettled
from textbasket.baskets.planning.roles import KNOWN_HEADERS, Roles
from textbasket.core.errors import DataError
from textbasket.reading.names import header_key, is_nameless
from textbasket.reading.table import Table, filled

_ROW_NAMES = ("column1", "unnamed0", "id", "index")
_PIVOT_LABELS = ("rowlabels", "zeilenbeschriftungen", "étiquettesdelignes", "etiquetasdefila")
_PIVOT_TOTALS = ("grandtotal", "gesamtergebnis", "totalgénéral", "totalgeneral", "blank")
_LIST_HEADERS = ("itemlist", "items", "products", "productlist", "transactions", "baskets", "v1")
_MARKS = {*YES, *NO}
_COUNT = r"-?\d+([.,]\d+)?"
_SLOT = re.compile(r"(?:item|product|)(\d+)")
_FEWEST_BESIDE_OTHERS = 10
"""So many columns of marks make a one-hot table, even with a few other columns beside them."""


def recognise_layout(table: Table, roles: Roles, options: BasketOptions) -> str:
    """As --layout; or `slots`, a basket a row under a header such as Item 1, Item 2; or `keyed`,
    a basket a row after its id."""
    layout = options.get("layout")
    if table.headerless:
        return layout or "rows"
    if options.get("no_header") and table.as_lists and layout in (None, "rows"):
        if options.get("item"):
            return "long"
        if options.get("basket") == "1":
            return "keyed"
        return "long" if not layout and keeps_to_columns(table.sample) else "rows"
    if layout == "rows" and (table.as_lists is None or _slot_columns(table)):
        return "slots"
    if layout:
        return layout
    if table.as_lists and not options.get("item"):
        if _has_list_header(table):
            return "rows"
        if _has_row_names(table):
            return "keyed"
        if are_row_ids(table.sample):
            table.check_header()
        _refuse_missing_header(table, options)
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


def _all_rows(table: Table) -> list[Row]:
    """As they would be if the file had no header. A repeated header was given a number."""
    header: list[str] = []
    for number, name in enumerate(table.columns, 1):
        bare = name.removesuffix(f" {number}")
        header.append("" if bare == "column" else bare if bare != name and bare in header else name)
    return [*table.preamble, header, *table.sample]


def _has_list_header(table: Table) -> bool:
    """One word, such as itemList, stands above rows of items."""
    header, *rows = _all_rows(table)
    is_heading = filled(header) == 1 and header_key(header[0]) in _LIST_HEADERS
    return is_heading and any(filled(row) > 1 for row in rows) and not keeps_to_columns(rows)


def rows_above_lists(table: Table) -> list[Row]:
    """A heading, or titles: rows that speak of the file, and whose cells are in no later list."""
    if table.headerless:
        return []
    rows = _all_rows(table)
    if _has_list_header(table):
        return rows[:1]
    titles = rows[: table.titles]
    later = {cell for row in rows[len(titles) :] for cell in members(row)}
    return list(takewhile(lambda row: later.isdisjoint(members(row)), titles))


def _has_row_names(table: Table) -> bool:
    """As R writes lists: a short header, and then an id before each row's items."""
    header, *rows = _all_rows(table)
    listing = header_key(header[-1]) in _LIST_HEADERS or not header[0]
    too_narrow = len(header) == 2 < max(map(len, rows), default=0)
    return listing and too_narrow and ids_open_lists(rows)


def _refuse_missing_header(table: Table, options: BasketOptions) -> None:
    rows = [row for row in _all_rows(table)[len(table.preamble) :] if len(row) > 1]
    if len(rows) < 2 or len(table.columns) < 2 or _slot_columns(table):
        return
    if len(rows[0]) > 2 and all(one in ("0", "1") for row in rows for one in row):
        raise DataError(
            f"{table.name} holds only 1 and 0, and no header. Put a line above it that names the "
            "items, or add --no-header --layout onehot to number them."
        )
    names = set(map(header_key, KNOWN_HEADERS))
    if any(header_key(name) in names for name in table.columns):
        return
    # A header's words stand above ids and dates, and don't come back below.
    first, later = rows[0], [set(cells) for cells in zip(*rows[1:], strict=False)]
    recurs = any(cell in cells for cell, cells in zip(first, later, strict=False))
    is_record = recurs or any(kind_of([cell]) in ("ids", "dates") for cell in first[:2])
    if is_record and keeps_to_columns(rows):
        raise no_header(table, rows, options)


def holds_only(table: Table, column: str, pattern: str) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in set(table.sample_of(column)))


def _slot_columns(table: Table) -> list[str]:
    """Columns that are numbered in turn, from 0 or 1, and hold names."""
    slots = {
        one: int(slot[1]) for one in table.columns if (slot := _SLOT.fullmatch(header_key(one)))
    }
    if len(slots) < 2 or list(slots.values()) not in ([*range(n, n + len(slots))] for n in (0, 1)):
        return []
    places = [table.places[name] for name in slots]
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
    if layout == "onehot":
        others.update(_pivot_margins(table))
    return [
        name
        for name in table.columns
        if name not in others and (table.sample_of(name) or not is_nameless(name))
    ]


def _pivot_margins(table: Table) -> list[str]:
    """A pivot's row labels, and its totals: by Excel's names, or as the sum of the others."""
    margins = [name for name in table.columns if header_key(name) in _PIVOT_LABELS + _PIVOT_TOTALS]
    if header_key(table.columns[-1]) in ("all", "total", "sum") and len(table.columns) > 3:
        numbers = [
            [float(c) if re.fullmatch(r"\d+(\.\d+)?", c) else 0 for c in row]
            for row in table.sample
        ]
        if all(0 < row[-1] in (sum(row[1:-1]), sum(row[:-1])) for row in numbers):
            margins += table.columns[-1:]
    return margins


def marked_columns(table: Table, roles: Roles) -> list[str]:
    """The item columns of a one-hot table that was recognised, not named with --layout."""
    names = item_columns(table, roles, "onehot")
    if _pivot_margins(table):
        return [name for name in names if holds_only(table, name, _COUNT)]
    # A column may be marked with its own name, but so are baskets that all start alike.
    own_names = table.as_lists is None or len(names) < len(table.columns) or _has_gaps(table.sample)

    def is_marked(name: str) -> bool:
        cells = set(table.sample_of(name))
        return all(cell.lower() in _MARKS or (own_names and cell == name) for cell in cells)

    return list(filter(is_marked, names))


def _is_onehot(table: Table, roles: Roles) -> bool:
    marked = marked_columns(table, roles)
    others = len(item_columns(table, roles, "onehot")) - len(marked)
    # Columns that are blank in the first rows may only be the tail of ragged lists.
    used = sum(1 for name in marked if table.sample_of(name))
    return (
        len(marked) > 1
        and used > 0
        and (not others or used >= max(_FEWEST_BESIDE_OTHERS, 5 * others))
    )


def _has_gaps(rows: Sequence[Row]) -> bool:
    return any(filled(row[: filled(row)]) < filled(row) for row in rows)


def _is_rows(table: Table) -> bool:
    """Lists must show that they are: the first comes back in later ones, or their lengths vary."""
    rows = _all_rows(table)
    if table.as_lists is None or _has_gaps(rows[:20]) or keeps_to_columns(rows):
        return False
    if len(table.sample) > 4 and keeps_to_columns(table.sample):
        return False
    if kind_of([cell for row in rows for cell in members(row)]) == "prose":
        return False
    header = rows[len(table.preamble)]
    later = {cell for row in table.sample for cell in members(row)}
    header_recurs = any(name in later for name in members(header))
    known = set(map(header_key, KNOWN_HEADERS))
    if not header_recurs and any(header_key(name) in known for name in header):
        return False
    ragged = len({len(row) for row in [header, *table.sample]}) > 1
    uneven = len({len(members(row)) for row in rows}) > 1
    return header_recurs or ragged or (uneven and (items_move(rows) or len(table.sample) < 2))


def check_long(table: Table, roles: Roles, options: BasketOptions) -> None:
    """Refuse a long table whose item or basket is open."""
    columns = roles.columns
    if "item" not in columns:
        cells = [table.columns[0], *table.sample_of(table.columns[0])]
        if len(table.columns) == 1 and table.as_lists and kind_of(cells) != "prose":
            _refuse_lists(table, None, cells)
        raise unsettled(table, roles, "item", options)
    name = columns["item"][0]
    if name in table.list_columns or item_separator(table, roles, options):
        return
    if roles.export.counted_items:
        return
    if "basket" in columns or {"customer", "time"} <= set(columns) or options.get("item_separator"):
        return
    _refuse_lists(table, name, table.sample_of(name))
    raise unsettled(table, roles, "basket", options)


def _refuse_lists(table: Table, column: str | None, cells: list[str]) -> None:
    refuse_lists(table.name, column, pa.array(cells, pa.string()), np.ones(len(cells), int))


def item_separator(table: Table, roles: Roles, options: BasketOptions) -> str | None:
    """The user's, or the comma of lists that pandas wrote as ['tea', 'jam']."""
    if given := options.get("item_separator"):
        return None if given == "none" else given
    cells = table.sample_of(roles.columns["item"][0]) if "item" in roles.columns else []
    return "," if cells and all(map(PRINTED_LIST.fullmatch, cells)) else None
