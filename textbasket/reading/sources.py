"""Any source as tables. Baskets, documents and catalogs all come through here."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, UsageError, did_you_mean
from textbasket.core.hooks import Reader
from textbasket.core.notes import listed, note_unused
from textbasket.core.registry import provided
from textbasket.reading.cells import is_blank
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.names import header_key
from textbasket.reading.options import TableOptions
from textbasket.reading.table import Part, Rows, Table
from textbasket.reading.tables.in_memory import arrow_table, frame_table, lists_table, records_table
from textbasket.reading.tables.surveys import without_question_rows
from textbasket.writing.cells import is_list

REPEATED_HEADERS = "Dropped {rows} repeating the header."
_READ_ALREADY = {"Baskets": ("baskets", "documents"), "Corpus": ("documents", "baskets")}
_WITHOUT_SHEETS = ("csv", "fimi", "json", "jsonl", "parquet")
_KNOWN_STARTS = re.compile(
    rb"(?P<parquet>PAR1)|(?P<docx>PK\x03\x04(?s:.*)word/)|(?P<xlsx>PK\x03\x04)|(?P<json>(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*[\[{\"]))"
)


def reader_for(file: File, options: TableOptions) -> Reader | None:
    """By --input-format or extension; for a file with neither, by its first bytes."""
    readers = {
        extension.lower().lstrip("."): reader
        for reader in reversed(provided("readers").values())
        for extension in reader.extensions
    }
    if named := options.get("input_format"):
        readers = {**provided("readers"), **readers}
        if reader := readers.get(named.lower().lstrip(".")):
            return reader
        raise UsageError(
            f"--input-format does not know {named!r}.{did_you_mean(named, readers)} "
            f"It knows {', '.join(sorted(readers))}."
        )
    if not file.extension and (known := _KNOWN_STARTS.match(file.start(4096))):
        return readers[str(known.lastgroup)]
    return readers.get(file.extension)


def open_table(file: File, options: TableOptions, headers: Iterable[str] = ()) -> Table:
    """`headers` are names that the table may have; they tell its header from a title."""
    reader = reader_for(file, options)
    if reader and reader.gives == "document" and "txt" not in reader.extensions:
        raise DataError(f"{file.name} is a document ({reader.name}), and a table is needed here.")
    if reader is None or reader.gives == "document":
        reader = provided("readers")["csv"]
    if options.get("sheet") and reader.name in _WITHOUT_SHEETS:
        note_unused("--sheet", f"{file.name} is not a workbook")
    settings = {**options, "headers": frozenset(map(header_key, headers))}
    return without_question_rows(as_table(file.name, reader.read(file, settings)))


def open_tables(source: Any, options: TableOptions, headers: Iterable[str] = ()) -> list[Table]:
    if is_paths(source):
        return [open_table(file, options, headers) for file in find_files(source)]
    kind = "DataFrame" if hasattr(source, "iloc") else type(source).__name__
    return [as_table(f"the {kind}", source)]


def open_side_tables(source: Any, options: TableOptions, headers: Iterable[str]) -> list[Table]:
    """A table that goes with the source. It need not share the source's kind of file."""
    own: Any = {**options, "sheet": None, "delimiter": None, "input_format": None}
    return open_tables(source, own, headers)


def as_table(name: str, data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if hasattr(data, "iloc"):
        return frame_table(name, data)
    if hasattr(data, "__arrow_c_stream__"):
        return arrow_table(name, pa.table(data))
    if isinstance(data, np.ndarray) and data.ndim == 2 and np.isin(data, (0, 1)).all():
        marks = {f"item {number}": marks for number, marks in enumerate(data.T)}
        return arrow_table(name, pa.table(marks))
    if kinds := _READ_ALREADY.get(type(data).__name__):
        raise UsageError(f"This source was read as {kinds[0]}, and {kinds[1]} are needed here.")
    if isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise UsageError(f"A source is a path, a DataFrame or a list, not a {type(data).__name__}.")
    rows = list(data)
    if rows and not isinstance(rows[0], Mapping | str | bytes):
        # Arrow would take a bare string for a list of its letters.
        rows = [[row] if isinstance(row, str) else row for row in rows]
        return lists_table(name, rows)
    return records_table(name, rows)


def name_of(tables: Sequence[Table]) -> str:
    return listed([table.name for table in tables], 3)


@dataclass(frozen=True)
class Selection:
    """A part with its columns chosen, under the names that the first file gives them."""

    part: Part
    names: dict[str, str]
    file: str

    def __call__(self) -> Rows:
        rows = self.part(list(dict.fromkeys(self.names.values())))
        _drop_repeated_headers(rows)
        rows.columns = {name: rows.columns[own] for name, own in self.names.items()}
        return rows


def select(tables: Sequence[Table], columns: Sequence[str]) -> Iterator[Selection]:
    """Every part of every table, in order. Call each on a thread to get its rows."""
    names = [
        {name: table.column(name, f"joining it to {tables[0].name}") for name in columns}
        for table in tables
    ]
    for table, own_names in zip(tables, names, strict=True):
        table.note_preamble()
        for part in table.parts():
            yield Selection(part, own_names, table.name)


def _drop_repeated_headers(rows: Rows) -> None:
    """Exports that were pasted together keep each one's header."""
    if len(rows.columns) < 2 or any(is_list(array.type) for array in rows.columns.values()):
        return
    repeats = None
    for name, array in rows.columns.items():
        same = pc.equal(array, name).fill_null(False)
        repeats = same if repeats is None else pc.and_(repeats, same)
        if not repeats.true_count:
            return
    rows.remarks[REPEATED_HEADERS] += pc.sum(repeats).as_py()
    rows.columns = {name: array.filter(pc.invert(repeats)) for name, array in rows.columns.items()}


def blank_rows(rows: Rows) -> np.ndarray:
    blank = np.ones(len(rows), bool)
    for array in rows.columns.values():
        if blank.any():
            blank &= is_blank(array)
    return blank
