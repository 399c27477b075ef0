"""One part of a table, in any layout, as lines: a row for each item bought."""

import ast
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.planning.known_exports import NO, YES
from textbasket.baskets.planning.roles import FILE
from textbasket.core.errors import DataError
from textbasket.execution.memory import release_unused
from textbasket.reading.cells import texts_of
from textbasket.reading.sources import Selection
from textbasket.reading.values.column import BLANK, Column, concatenate, encode, places_in
from textbasket.reading.values.numbers import are_numbers, signs_of
from textbasket.writing.cells import is_list

_LINES_WORTH_RELEASING = 1 << 23
_CELLS_AT_ONCE = 1 << 18
EMPTY_ROWS = "Dropped {rows} with no item."
PRINTED_LIST = re.compile(r"""\[(['"].*['"])?\]""")


@dataclass(frozen=True)
class RowForm:
    """How a table's rows hold items."""

    layout: str
    item_columns: tuple[str, ...]
    other_columns: tuple[str, ...]
    separator: str | None = None
    counted_items: str | None = None
    with_file: bool = False


@dataclass
class PartLines:
    columns: dict[str, Column]
    item: Column | None
    """None when a row is a line, so that the item is one of the columns."""
    row: np.ndarray | None
    """The row of each line, when a row holds several."""
    event: np.ndarray | None
    """A number that rises from event to event, when a row is a sequence."""
    rows: int
    remarks: Counter[str]
    figures: dict[str, np.ndarray] = field(default_factory=dict)


def read_part(form: RowForm, selection: Selection) -> PartLines:
    rows = selection()
    columns = {name: encode(name, rows.columns[name]) for name in form.other_columns}
    if form.with_file:
        columns[FILE] = Column("file", np.zeros(len(rows), np.int32), pa.array([selection.file]))
    if not form.item_columns:
        return PartLines(columns, None, None, None, len(rows), rows.remarks)
    cells = {name: rows.columns[name] for name in form.item_columns}
    event = None
    if form.layout in ("onehot", "slots"):
        item, row = _from_columns(form.layout, cells, selection.file)
    else:
        item, row, event = _from_lists(form, *cells.popitem())
    if (item.codes == BLANK).any():
        present = item.codes != BLANK
        item, row, event = item.take(present), row[present], _some(event, present)
    rows.remarks[EMPTY_ROWS] += len(rows) - int(np.count_nonzero(np.diff(row, prepend=-1)))
    columns = {name: column.take(row) for name, column in columns.items()}
    return PartLines(columns, item, row, event, len(rows), rows.remarks)


def merge_parts(parts: Iterable[PartLines]) -> PartLines:
    found = list(parts)
    if not found:
        return PartLines({}, None, None, None, 0, Counter())
    names = list(found[0].columns)

    def merged(name: str) -> Column:
        # Popping lets each part's codes go as soon as they are copied.
        column = concatenate([part.columns.pop(name) for part in found])
        if len(column) > _LINES_WORTH_RELEASING:
            release_unused()
        return column

    starts = np.cumsum([0, *(part.rows for part in found)]).tolist()
    rows = [
        part.row + start for part, start in zip(found, starts, strict=False) if part.row is not None
    ]
    events = [part.event for part in found if part.event is not None]
    items = [part.item for part in found if part.item is not None]
    return PartLines(
        {name: merged(name) for name in names},
        concatenate(items) if items else None,
        np.concatenate(rows) if rows else None,
        np.concatenate(events) if events else None,
        starts[-1],
        sum((part.remarks for part in found), Counter()),
    )


def _some(values: np.ndarray | None, chosen: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[chosen]


def _members(lists: pa.Array) -> tuple[pa.Array, np.ndarray]:
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    return lists.flatten(), np.repeat(np.arange(len(lists), dtype=np.int32), lengths)


def _from_lists(
    form: RowForm, name: str, cells: pa.Array
) -> tuple[Column, np.ndarray, np.ndarray | None]:
    lists = cells if is_list(cells.type) else _split(form, cells)
    members, row = _members(lists)
    if is_list(members.type):
        members, event = _members(members)
        return encode(name, members), row[event], event
    if form.layout == "rows" and form.separator:
        members, cell = _members(_split(form, members))
        row = row[cell]
    return encode(name, members), row, None


def _split(form: RowForm, cells: pa.Array) -> pa.Array:
    if form.counted_items:
        marked = pc.replace_substring_regex(cells, f", *({form.counted_items})", "\x1f\\1")
        return pc.split_pattern(marked, "\x1f")
    separator = form.separator or "\x1f"
    if len(separator) > 1 or not pc.any(pc.match_substring_regex(cells, r'"|^\[')).as_py():
        return pc.split_pattern(cells, separator)
    return texts_of([_quoted_list(cell or "", separator) for cell in cells.to_pylist()])


def _quoted_list(cell: str, separator: str) -> list[str]:
    """Our own `flour, "nuts, salted"`, or the `['flour', 'sugar']` that pandas writes."""
    if PRINTED_LIST.fullmatch(cell):
        try:
            return list(ast.literal_eval(cell))
        except (SyntaxError, ValueError):
            pass  # Only a name in brackets.
    # Quotes count only around a whole item: 12" pizza is a name.
    mark = re.escape(separator)
    members = re.findall(rf' *"((?:[^"]|"")*)" *(?:{mark}|$)|([^{mark}]+)', cell)
    return [quoted.replace('""', '"') or bare for quoted, bare in members]


def _from_columns(layout: str, cells: dict[str, pa.Array], file: str) -> tuple[Column, np.ndarray]:
    """Columns are taken many at a time, end to end, so that a wide table costs as a tall one."""
    names, arrays = list(cells), list(cells.values())
    height = len(arrays[0])
    used = [number for number, texts in enumerate(arrays) if texts.null_count < height] or [0]
    step = max(1, _CELLS_AT_ONCE // max(height, 1))
    slots, places, rows = [], [], []
    for first in range(0, len(used), step):
        numbers = used[first : first + step]
        column = _end_to_end({names[number]: arrays[number] for number in numbers}, file)
        if layout == "slots":
            slots.append(column)
            row = np.tile(np.arange(height), len(numbers))
        else:
            bought = _is_bought(column, [names[number] for number in numbers], file)
            place, row = np.divmod(np.flatnonzero(bought), max(height, 1))
            places.append(np.array(numbers, np.int32)[place])
        rows.append(row.astype(np.int32))
    item = concatenate(slots) if slots else Column("item", np.concatenate(places), pa.array(names))
    row = np.concatenate(rows)
    order = np.argsort(row, kind="stable")
    return item.take(order), row[order]


def _end_to_end(cells: dict[str, pa.Array], file: str) -> Column:
    for name, texts in cells.items():
        if is_list(texts.type):
            raise DataError(f"{file}: the column {name} holds lists. Give it as --item.")
    return encode("item", pa.concat_arrays(cells.values()))


def _is_bought(cells: Column, names: list[str], file: str) -> np.ndarray:
    """Of the cells of the named columns, end to end. A column may be marked with its own name."""
    marks = [mark.lower() for mark in cells.values.to_pylist()]
    bought = np.array([mark in YES for mark in marks], bool)
    unknown = ~bought & np.array([mark not in NO for mark in marks], bool)
    if unknown.any():
        bought |= unknown & (signs_of(cells.values) > 0)
    is_bought, is_unknown = cells.spread(bought, False), cells.spread(unknown, False)
    lowered = [name.lower() for name in names]
    if not set(marks).isdisjoint(lowered):
        known = pa.array(lowered)
        own = np.repeat(places_in(known, known), len(cells) // len(names))
        is_own = cells.spread(places_in(known, pa.array(marks)), BLANK) == own
        is_bought, is_unknown = is_bought | is_own, is_unknown & ~is_own
    if is_unknown.any() and not are_numbers(cells.take(is_unknown).compacted().values):
        by_column = np.where(is_unknown, cells.codes, BLANK).reshape(len(names), -1)
        for name, codes in zip(names, by_column, strict=True):
            others = cells.values.take(pa.array(codes[codes != BLANK]).unique())
            if len(others) and not are_numbers(others):
                raise DataError(
                    f"{file}: the column {name} holds {others[0].as_py()[:40]!r}, which is not "
                    "yes, no or a count. If it names the rows, give it as --basket; if it groups "
                    "them, as --by."
                )
    return is_bought
