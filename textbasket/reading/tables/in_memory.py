"""Tables that are already in memory: DataFrames, Arrow tables, records and rows of cells."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.reading.cells import as_text, strings, texts_of, whole_characters
from textbasket.reading.header import count_titles, find_header
from textbasket.reading.names import distinct_names, numbered_names
from textbasket.reading.table import (
    LIST_COLUMN,
    PART_ROWS,
    SAMPLE_ROWS,
    TOTALS,
    Part,
    Rows,
    Table,
    filled,
    is_total,
)
from textbasket.reading.tables.nested import SPARSE_PART_RECORDS, Keys, Row, holds_order_lines
from textbasket.writing.cells import is_list, list_text

_PART_BYTES = 1 << 22
_PART_RECORDS = 1 << 12


@dataclass(frozen=True)
class _Slice:
    rows: pa.Table
    remarks: Counter[str] = field(default_factory=Counter)

    def __call__(self, columns: Sequence[str]) -> Rows:
        return Rows({name: as_text(self.rows[name]) for name in columns}, self.remarks.copy())

    def __reduce__(self) -> tuple[Any, ...]:
        # Arrow would pickle the whole table that these rows are a view of.
        return _Slice, (self.rows.take(np.arange(len(self.rows))), self.remarks)


@dataclass(frozen=True)
class _Records:
    keys: Keys
    rows: list[Row]

    def __call__(self, columns: Sequence[str]) -> Rows:
        return Rows(self.keys.columns(self.rows, columns))


def sampled_table(name: str, head: pa.Table, parts: Callable[[], Iterator[Part]]) -> Table:
    """A table that is described by the rows of `head`."""
    texts = dict(zip(head.column_names, map(as_text, head.columns), strict=True))
    flat = (list_text(text) if is_list(text.type) else text for text in texts.values())
    sample = zip(*map(_cells, flat), strict=True)
    lists = frozenset(column for column, text in texts.items() if is_list(text.type))
    return Table(name, head.column_names, list(map(list, sample)), parts, list_columns=lists)


def _cells(texts: pa.Array) -> list[str]:
    return [""] * len(texts) if texts.null_count == len(texts) else texts.fill_null("").to_pylist()


def keyed_table(keys: Keys, rows: Iterable[Row], parts: Callable[[], Iterator[Part]]) -> Table:
    """A table of records. Its sample is the first rows, and some that bring a later key."""
    if not keys.kinds:
        raise DataError(f"{keys.source} has no data rows.")
    rows = iter(rows)
    head = list(islice(rows, SAMPLE_ROWS))
    unseen = set(keys.kinds).difference(*head)
    for row in rows:
        if not unseen or len(head) == 2 * SAMPLE_ROWS:
            break
        if not unseen.isdisjoint(row):
            head.append(row)
            unseen.difference_update(row)
    return sampled_table(keys.source, pa.table(keys.columns(head, keys.kinds)), parts)


def arrow_table(name: str, rows: pa.Table, remarks: Counter[str] | None = None) -> Table:
    if not rows.num_columns:
        raise DataError(f"{name} has no data rows.")
    if any(map(holds_order_lines, rows.schema)):
        return records_table(name, rows.to_pylist())
    rows = rows.rename_columns(distinct_names(rows.column_names))
    step = min(PART_ROWS, max(1, len(rows) * _PART_BYTES // max(rows.nbytes, 1)))

    def parts() -> Iterator[Part]:
        for first in range(0, len(rows), step):
            yield _Slice(rows.slice(first, step), Counter(None if first else remarks))

    return sampled_table(name, rows.slice(0, SAMPLE_ROWS), parts)


def frame_table(name: str, frame: Any) -> Table:
    """A named index counts as columns."""
    if frame.ndim == 1:
        lists = frame.dtype.kind == "O" and is_list(_from_pandas(frame).type)
        frame = frame.to_frame(LIST_COLUMN if lists else frame.name or "text")
    if frame.columns.nlevels > 1:
        # pivot_table puts the name of its values above each item.
        columns = frame.columns
        varying = [level for level in range(columns.nlevels) if len(columns.unique(level)) > 1]
        names = [" ".join(str(one[level]) for level in varying or [-1]) for one in columns]
        frame = frame.set_axis(names, axis=1)
    levels = [level for level in frame.index.names if level not in (None, *frame.columns)]
    if levels:
        frame = frame.reset_index(levels)
    arrays = [_from_pandas(column) for _, column in frame.items()]
    return arrow_table(
        name, pa.table(arrays, names=[whole_characters(str(one)) for one in frame.columns])
    )


def _from_pandas(column: Any) -> pa.Array:
    if hasattr(column, "sparse"):
        column = column.sparse.to_dense()
    try:
        array = pa.array(column)
    except (pa.ArrowException, UnicodeError, OverflowError):
        return texts_of(column.to_numpy())
    # Arrow holds periods and intervals as bare numbers.
    kind = array.type.value_type if pa.types.is_dictionary(array.type) else array.type
    is_pandas_own = getattr(kind, "extension_name", "").startswith("pandas.")
    return texts_of(column.to_numpy()) if is_pandas_own else array


def records_table(name: str, records: Sequence[object]) -> Table:
    keys = Keys(name)
    rows = [row for record in records for row in keys.learn(record)]
    if keys.unopened:
        rows = [row for record in records for row in keys.rows(record)]

    step = SPARSE_PART_RECORDS if keys.are_sparse else _PART_RECORDS

    def parts() -> Iterator[Part]:
        for first in range(0, len(rows), step):
            yield _Records(keys, rows[first : first + step])

    return keyed_table(keys, rows, parts)


def lists_table(name: str, lists: Sequence[object]) -> Table:
    try:
        array = pa.array(lists, pa.list_(pa.string()))
    except (pa.ArrowException, UnicodeError, TypeError):
        array = texts_of(lists)
    return arrow_table(name, pa.table({LIST_COLUMN: array}))


def cells_table(
    name: str, cells: Sequence[list[str]], expected: frozenset[str], headed: bool = True
) -> Table:
    """Rows of equal length as a sheet has them, with titles above and totals below."""
    rows = [row for row in cells if filled(row)]
    if not rows:
        raise DataError(f"{name} is empty.")
    lists = rows
    if not headed:
        rows = [numbered_names(len(rows[0])), *rows]
    header = find_header(cells, expected) if headed else 0
    end = len(rows)
    while end > header + 1 and is_total(rows[end - 1]):
        end -= 1
    body = rows[header + 1 : end]
    arrays = [strings([row[index] for row in body]) for index in range(len(rows[header]))]
    table = arrow_table(
        name, pa.table(arrays, names=rows[header]), Counter({TOTALS: len(rows) - end})
    )
    return replace(
        table,
        preamble=rows[:header],
        titles=count_titles(cells),
        as_lists=lambda: lists_table(name, lists),
    )
