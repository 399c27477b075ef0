"""--offer-only: a list of items, as lines of text, a column of a table, or a Python list."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.offers.catalogue import UNKNOWN, Catalogue
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, muted, note
from textbasket.core.run import Source, check_reading
from textbasket.reading.decoding import read_text
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.lookup import read_columns
from textbasket.reading.names import first_present, headers
from textbasket.reading.options import TableOptions
from textbasket.reading.roles import ROLES
from textbasket.reading.sources import as_table, open_table, reader_for
from textbasket.reading.table import Table

_LEVELS = headers("in stock, stock, stock level, stock quantity, available, on hand, quantity, qty")
_NONE_LEFT = r"(?i)^(-\d.*|0+([.,]0*)?|no|false|out ?of ?stock|sold out)$"
_Reading = tuple[str, list[str]]
"""One way to take the list, in words for a note, and the entries that it gives."""


def listed_items(source: Source, items: Catalogue, encoding: str | None) -> np.ndarray:
    """Marks the items that the list has, by name or by code."""
    if is_paths(source):
        options = check_reading(TableOptions, {"encoding": encoding}, "--offer-only")
        lists = [_of_file(file, options) for file in find_files(source)]
    elif getattr(source, "ndim", 1) == 2 or isinstance(source, pa.Table):
        lists = [_columns(as_table("the table", source))]
    else:
        lists = [iter([("the list", [str(item) for item in source])])]
    marks = np.zeros(len(items), bool)
    for readings in lists:
        marks[_best_match(list(readings), items)] = True
    return marks


def _best_match(readings: list[_Reading], items: Catalogue) -> np.ndarray:
    found = [np.setdiff1d(items.find(entries), UNKNOWN) for _, entries in readings]
    best = int(np.argmax([len(numbers) for numbers in found]))
    where, entries = readings[best]
    if not len(found[best]):
        hint = " If it lists codes, add --item CODES --item-name NAMES." * (items.codes is None)
        examples = listed(items.names[:3].to_pylist())
        raise DataError(
            f"--offer-only: {where} has none of the items, such as {examples}.{hint}", public=True
        )
    unsold = int(np.sum(items.find(entries) == UNKNOWN))
    rest = f" {counted(unsold, 'other entry', 'other entries')} matched no item." * bool(unsold)
    note(f"Offering only the {counted(len(found[best]), 'item')} in {where}.{rest}", public=True)
    return found[best]


def _of_file(file: File, options: TableOptions) -> Iterator[_Reading]:
    reader = reader_for(file, options)
    if reader and reader.name != "csv" and "txt" not in reader.extensions:
        yield from _columns(open_table(file, options, ROLES["item"].usual))
        return
    # A line is one item, commas and all, unless the columns of a table match better.
    lines = read_text(file, options["encoding"]).splitlines()
    entries = [line for line in lines if line.strip()]
    headed = bool(first_present(entries[:1], ROLES["item"].usual))
    yield file.name, entries[headed:]
    with suppress(DataError):
        yield from _columns(open_table(file, options, ROLES["item"].usual))


def _columns(table: Table) -> Iterator[_Reading]:
    """If headers show the columns of items, no other is tried: quantities can look like codes."""
    usual = [*ROLES["item"].usual, *ROLES["product"].usual, "code", "name"]
    named = [name for name in table.columns if first_present([name], usual)]
    level = first_present(table.columns, _LEVELS) if named else None
    with muted():
        columns = read_columns([table], [*named, *filter(None, [level])] or table.columns)
    if not named:  # The table may have no header.
        yield from ((table.name, [name, *one.values.to_pylist()]) for name, one in columns.items())
    for name in named:
        column, where = columns[name], f"the column {name} of {table.name}"
        if level:
            none_left = pc.match_substring_regex(columns[level].values, _NONE_LEFT)
            column = column.take(~columns[level].spread(np.asarray(none_left), False)).compacted()
            where += f", less the rows where {level} shows none left"
        yield where, column.values.to_pylist()
