"""A source as rows of text: a table's rows, or a row for each file."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, UnclearColumns, UsageError, did_you_mean
from textbasket.core.hooks import Reader
from textbasket.core.notes import listed, note, note_unused, warn
from textbasket.core.run import Source
from textbasket.reading.cells import strings
from textbasket.reading.decoding import first_lines
from textbasket.reading.documents.recognising import RECORD_FORMATS, TRANSCRIPTS
from textbasket.reading.files import File, find_files, is_paths, source_paths
from textbasket.reading.names import first_present, header_key
from textbasket.reading.roles import time_columns
from textbasket.reading.sources import (
    Selection,
    blank_rows,
    open_table,
    open_tables,
    reader_for,
)
from textbasket.reading.table import Rows, Table
from textbasket.reading.tables.delimited import ONE_COLUMN
from textbasket.reading.values.shapes import first_of_shape
from textbasket.text.corpus.columns import (
    ID_HEADERS,
    USUAL_HEADERS,
    columns_chosen,
    find_text_columns,
    header_in_doubt,
    hidden_delimiter,
    is_one_column,
    is_prose,
    lacks_header,
    starts_as_table,
)
from textbasket.text.corpus.file_parts import FILE_COLUMNS, file_parts, is_fatal
from textbasket.text.corpus.parts import ID, TEXT, RowPart, TextRows, joined, list_runs
from textbasket.text.options import CorpusOptions
from textbasket.writing.cells import is_list, map_lists

_BLANK_ROWS = "Dropped {rows} with nothing in any column."


@dataclass(frozen=True)
class Records:
    name: str
    columns: list[str]
    parts: Callable[[], Iterator[RowPart]]
    chosen: str = ""
    """Which columns gave the text and the ids, for a note."""
    unreadable: tuple[str, ...] = ()
    text_columns: tuple[str, ...] = ()
    shapes: Mapping[str, list[str]] = field(default_factory=dict)
    """The first table of each shape, and the columns in which it seems to say when."""

    def column(self, name: str, flag: str) -> str:
        """The column that a user named with that option, in any letter case."""
        if found := first_present(self.columns, [name]):
            return found
        raise DataError(
            f"{self.name} has no column {name!r} for {flag}.{did_you_mean(name, self.columns)} "
            f"It has {listed(list(dict.fromkeys(['doc', *self.columns])), 40)}."
        )

    def time_columns(self, named: str | None, need: str) -> list[list[str]]:
        """For each shape, the columns that say when: those of --time, or else its own."""
        each = [named.split(",") if named else own for own in self.shapes.values() or [[]]]
        if not any(each):
            raise DataError(
                f"{need} needs dates, and {self.name} shows no column of them. Name it with --time."
            )
        return [[self.column(name.strip(), "--time") for name in own] for own in each]

    def holding(self, held: Sequence[TextRows]) -> "Records":
        """With these rows in place of the source's."""
        return replace(self, parts=partial(iter, held))

    def with_roles(self, texts: Sequence[str], id_column: str | None) -> "Records":
        """With the text from other columns, or the ids from another."""
        held = []
        for part in self.parts():
            text_rows = part(self.columns)
            blank = pa.nulls(len(text_rows.columns[TEXT]), pa.string())
            columns = dict(text_rows.columns)
            if texts:
                columns[TEXT] = joined([columns.get(name, blank) for name in texts])
            if id_column:
                columns[ID] = columns.get(id_column, blank)
            held.append(replace(text_rows, columns=columns))
        texts = texts or self.text_columns
        chosen = columns_chosen(texts or ["as before"], id_column or "as before")
        return replace(self.holding(held), chosen=chosen, text_columns=tuple(texts))


def open_records(source: Source, options: CorpusOptions) -> Records:
    if is_paths(source):
        return _file_records(find_files(source), options, source)
    if isinstance(source, list | tuple) and not (options.get("text") or options.get("id")):
        if not source:
            raise DataError("The list holds no documents.")
        if set(map(type, source)) == {str}:
            if all("." in text and os.path.isfile(text) for text in source):
                raise UsageError(
                    "These strings all name files, and a list of strings is taken as texts. To "
                    "read the files, give a list of pathlib.Path; to count their names, give "
                    "[{'text': name}, ...]."
                )
            return list_records(source)
    return _table_records(open_tables(source, options)[0], options, from_file=False)


def list_records(texts: Sequence[str]) -> Records:
    """A row for each string."""
    return Records("the list", [], partial(_list_parts, texts))


@dataclass(frozen=True)
class _Strings:
    texts: Sequence[str]

    def __call__(self, columns: Sequence[str]) -> TextRows:
        return TextRows({TEXT: strings(self.texts)})


def _list_parts(texts: Sequence[str]) -> Iterator[RowPart]:
    for own in list_runs(np.fromiter(map(len, texts), np.int64, len(texts))):
        yield _Strings(texts[own])


def _file_records(files: list[File], options: CorpusOptions, source: Source) -> Records:
    documents: list[File] = []
    opened: list[tuple[Table, Records]] = []
    unreadable: list[str] = []
    for file in files:
        try:
            reader = reader_for(file, options)
            if _is_table(file, reader, options, lone=len(files) == 1):
                opened.append(_file_table(file, reader.name if reader else "", options))
            else:
                documents.append(file)
        except DataError as error:
            if len(files) == 1 or is_fatal(error):
                raise
            unreadable.append(str(error))
    tables = [records for _, records in opened]
    shapes = [first.name for first in first_of_shape([table for table, _ in opened])]
    if not tables and (flag := next((f for f in ("text", "id") if options.get(f)), None)):
        no_table = f"--{flag} names a column, and {files[0].name} is a document, not a table."
        raise DataError(unreadable[0] if unreadable else no_table)
    if not tables and not documents:
        raise DataError(unreadable[0])
    if options.get("split") == "page" and not documents:
        note_unused("--split page", "only PDFs and text with form feeds have pages")

    def parts() -> Iterator[RowPart]:
        yield from file_parts(documents, options, lone=len(files) == 1)
        for table, shape in zip(tables, shapes, strict=True):
            yield from (partial(_of_shape, shape, part) for part in table.parts())

    firsts = set(shapes)
    columns = chain(FILE_COLUMNS if documents else (), *(table.columns for table in tables))
    return Records(
        files[0].name if len(files) == 1 else listed(list(map(str, source_paths(source))), 3),
        list({header_key(column): column for column in columns}.values()),
        parts,
        "; ".join(dict.fromkeys(table.chosen for table in tables)),
        tuple(line.partition("\n")[0] for line in unreadable),
        tuple(dict.fromkeys(name for table in tables for name in table.text_columns)),
        {table.name: table.shapes[table.name] for table in tables if table.name in firsts},
    )


def _of_shape(shape: str, part: RowPart, columns: Sequence[str]) -> TextRows:
    return replace(part(columns), shape=shape)


def _is_table(file: File, reader: Reader | None, options: CorpusOptions, lone: bool) -> bool:
    if reader:
        plain = "txt" in reader.extensions
        if reader.gives == "table" or not plain or options.get("input_format"):
            return reader.gives == "table"
    if options.get("text") or options.get("delimiter"):
        return True
    if file.extension or not lone:
        return False
    return starts_as_table(first_lines(file, options.get("encoding")))


def _file_table(file: File, kind: str, options: CorpusOptions) -> tuple[Table, Records]:
    """`kind` names its reader."""
    table = _open_table(file, options)
    records = _table_records(table, options, from_file=True)
    if kind in RECORD_FORMATS and not (options.get("text") or options.get("id")):
        records = replace(records, chosen=RECORD_FORMATS[kind])
    return table, replace(records, shapes={table.name: []}) if kind in TRANSCRIPTS else records


def _open_table(file: File, options: CorpusOptions) -> Table:
    """With its first row as a document, if that is no header and no option names a column."""
    named = [name for flag in ("text", "id") for name in str(options.get(flag) or "").split(",")]
    headers = [*USUAL_HEADERS, *filter(None, named)]
    table = open_table(file, options, headers)
    if table.as_lists is None:  # Its format has names for the columns.
        return table
    is_settled = options.get("delimiter") or (
        table.columns[1:] and first_present(table.columns, named)
    )
    if not is_settled and is_one_column(table):
        options = options | {"delimiter": ONE_COLUMN}
        table = open_table(file, options, headers)
        if mark := hidden_delimiter(table):
            options = options | {"delimiter": mark}
            table = open_table(file, options, headers)
    if any(named) or options.get("no_header"):
        return table
    if table.preamble and lacks_header(table):  # The row above heads it, if with a name missing.
        table = open_table(file, options, [*headers, *filter(None, table.preamble[-1])])
    elif lacks_header(table):
        if len(table.columns) == 1 and not is_prose(first := table.columns[0]):
            note(f"Took {first[:60]!r} for a text. If it is a header, give it as --text.")
        return open_table(file, options | {"no_header": True})
    if name := header_in_doubt(table):
        warn(
            f"{file.name}: took {name[:60]!r} for a header. If it is the first text, add "
            "--no-header; --text with that name says that it is not.",
            public=f"{file.name}: took the first row for a header, though it may be a text.",
        )
    return table


def _table_records(table: Table, options: CorpusOptions, from_file: bool) -> Records:
    if table.headerless and not table.sample:
        raise UnclearColumns(
            f"{table.name} holds lists of items, not documents. Use items or rules, or add "
            "--input-format txt to read it as text."
        )
    if not table.sample:
        raise DataError(f"{table.name} has no data rows.")
    table.check_header()
    texts = find_text_columns(table, options.get("text"))
    others = [column for column in table.columns if column not in texts]
    wanted = options.get("id")
    id_column = table.column(wanted, "--id") if wanted else first_present(others, ID_HEADERS)
    table.note_preamble()

    def parts() -> Iterator[RowPart]:
        for part in table.parts():
            yield _TablePart(part, table.name, table.columns, texts, id_column, from_file)

    chosen = columns_chosen(texts, id_column)
    shapes = {table.name: time_columns(table.columns, table.sample_of)}
    return Records(table.name, table.columns, parts, chosen, (), tuple(texts), shapes)


@dataclass(frozen=True)
class _TablePart:
    part: Callable[[Sequence[str]], Rows]
    file: str
    names: list[str]
    texts: list[str]
    id: str | None
    from_file: bool

    def __call__(self, columns: Sequence[str]) -> TextRows:
        own = {name: same for name in columns if (same := first_present(self.names, [name]))}
        # With two columns at least, every reading drops the same repeated headers.
        second = self.id or next((name for name in self.names if name not in self.texts), None)
        rows = self._read([*self.texts, *filter(None, [second]), *own.values()])
        found = {name: _flat(rows.columns[column], ", ") for name, column in own.items()}
        found[TEXT] = joined([_flat(rows.columns[name], " ") for name in self.texts])
        if self.id:
            found[ID] = _flat(rows.columns[self.id], ", ")
        text_rows = TextRows(found, Counter(rows.remarks))
        if self.from_file and second and blank_rows(rows).any():
            blank = blank_rows(self._read(self.names))
            text_rows.remarks[_BLANK_ROWS] += int(blank.sum())
            text_rows.columns = {name: array.filter(~blank) for name, array in found.items()}
        return text_rows

    def _read(self, columns: Sequence[str]) -> Rows:
        return Selection(self.part, {name: name for name in columns}, self.file, self.names)()


def _flat(array: pa.Array, separator: str) -> pa.Array:
    """Lists, and lists of lists, as text. A null in a list must not blank the whole."""
    if not is_list(array.type):
        return array
    joined_within = map_lists(array, lambda inner: _flat(inner, separator).fill_null(""))
    return pc.binary_join(joined_within, separator)
