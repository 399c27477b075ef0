"""Any source as tables. Baskets, documents and catalogs all come through here."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError, UsageError, did_you_mean
from textbasket.core.hooks import Reader
from textbasket.core.notes import listed, note_unused
from textbasket.core.registry import provided
from textbasket.reading.cells import is_blank
from textbasket.reading.documents.recognising import record_format
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.names import header_key
from textbasket.reading.options import ReaderOptions, TableOptions
from textbasket.reading.table import Part, Rows, Table
from textbasket.reading.tables.in_memory import arrow_table, frame_table, lists_table, records_table
from textbasket.reading.tables.partitions import partition_values
from textbasket.reading.tables.repeated_headers import drop_repeated_headers
from textbasket.reading.tables.surveys import without_question_rows

_READ_ALREADY = {"Baskets": ("baskets", "documents"), "Corpus": ("documents", "baskets")}
_WITHOUT_SHEETS = ("csv", "fimi", "json", "jsonl", "parquet")
_KNOWN_STARTS = re.compile(
    rb"(?P<pdf>%PDF-)|(?P<epub>PK\x03\x04(?s:.*)(?:application/epub|META-INF/container))|"
    rb"(?P<parquet>PAR1)|(?P<docx>PK\x03\x04(?s:.*)word/)|(?P<xlsx>PK\x03\x04)|(?P<json>(\xef\xbb\xbf)?\s*(\{\s*\"|\[\s*[\[{\"]))"
)


def reader_for(file: File, options: TableOptions) -> Reader | None:
    """As `named_reader`, but a file that is called plain text may prove to hold records."""
    reader = named_reader(file, options)
    is_plain = reader.name == "text" if reader else not file.extension
    if is_plain and not (options.get("input_format") or options.get("delimiter")):
        return provided("readers").get(record_format(file, options.get("encoding")) or "", reader)
    return reader


def named_reader(file: File, options: TableOptions) -> Reader | None:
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
    expected = frozenset(map(header_key, headers))
    settings = cast(ReaderOptions, {**options, "headers": expected})
    table = without_question_rows(as_table(file.name, reader.read(file, settings)))
    # A text file with no known header may be a list a row, and that has no columns to add to.
    named = table.as_lists is None or any(header_key(one) in expected for one in table.columns)
    return table.with_constants(partition_values(file)) if named and not table.headerless else table


def open_tables(source: object, options: TableOptions, headers: Iterable[str] = ()) -> list[Table]:
    if is_paths(source):
        return [open_table(file, options, headers) for file in find_files(source)]
    kind = "DataFrame" if hasattr(source, "iloc") else type(source).__name__
    return [as_table(f"the {kind}", source)]


def as_table(name: str, data: object) -> Table:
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
    header: Sequence[str] = ()
    """All the columns of the file, if it has more than those chosen."""

    def __call__(self) -> Rows:
        rows = self.part(list(dict.fromkeys(self.names.values())))
        drop_repeated_headers(rows, self.header or list(rows.columns), self.file)
        rows.columns = {name: rows.columns[own] for name, own in self.names.items()}
        return rows


def select(tables: Sequence[Table], columns: Sequence[str]) -> Iterator[Selection]:
    """Every part of every table, in order. Call each on a thread to get its rows."""
    names = [
        {name: table.column(name, f"joining it to {tables[0].name}") for name in columns}
        for table in tables
    ]
    for table, own_names in zip(tables, names, strict=True):
        _refuse_rounded(table, own_names.values())
        table.check_header()
        table.note_preamble()
        for part in table.parts():
            yield Selection(part, own_names, table.name, table.columns)


def _refuse_rounded(table: Table, columns: Iterable[str]) -> None:
    for column in table.rounded_columns.intersection(columns):
        raise DataError(
            f"{table.name}: the column {column} has numbers of more than 15 digits that were "
            "rounded when the sheet was made, so different ids may have become one. Use the "
            "original export, or import it again with that column as text.",
            public=True,
        )


def blank_rows(rows: Rows) -> np.ndarray:
    blank = np.ones(len(rows), bool)
    for array in rows.columns.values():
        if blank.any():
            blank &= is_blank(array)
    return blank
