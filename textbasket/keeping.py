"""--keep: columns of the source, for a table whose rows are documents, baskets or customers."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading.loading import load_baskets
from textbasket.core.errors import UsageError
from textbasket.core.notes import counted, muted, warn
from textbasket.core.run import Source, running
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, Column, places_in
from textbasket.reading.values.keys import keys_of
from textbasket.reading.values.periods import periods
from textbasket.text.corpus.corpus import Corpus

if TYPE_CHECKING:
    import pandas as pd

_INDEX = "index"
_ROW = "row of the frame"


def kept_columns(
    table: pa.Table, keep: Sequence[str], read: Sequence[object], source: Source, per_customer: bool
) -> dict[str, pa.Array] | None:
    """A value for each row, from the first corpus or baskets of `read` with all its ids, if any."""
    if "neighbour" in table.column_names and "id" in table.column_names:
        # A query is no row of the source, so its neighbours are meant.
        readings = [table.select(["id"]), table.select(["neighbour"]).rename_columns(["id"])]
    else:
        readings = [table]
    with running({}, read=[]):  # What is read here is not what the stage read.
        for one, rows in product(read, readings):
            found = None
            if isinstance(one, Corpus):
                found = _of_documents(rows, keep, one)
            elif isinstance(one, Baskets):
                found = _of_baskets(rows, keep, one, source, per_customer)
            if found is not None:
                return found
    return None


def _ids(table: pa.Table, headings: Sequence[str]) -> tuple[str, pa.DictionaryArray] | None:
    for heading in filter(table.column_names.__contains__, headings):
        ids = table[heading].combine_chunks()
        return heading, ids if pa.types.is_dictionary(ids.type) else ids.dictionary_encode()
    return None


def _places(ids: pa.DictionaryArray, known: pa.Array) -> np.ndarray | None:
    places = places_in(known, ids.dictionary.cast(known.type))
    places = np.append(places, BLANK)[ids.indices.fill_null(BLANK).to_numpy()]
    return None if (places == BLANK).any() else places


def _names(keep: Sequence[str], columns: Sequence[str]) -> list[str]:
    return [name for given in keep for name in keys_of(given, columns)]


def _is_index(name: str, columns: Sequence[str]) -> bool:
    return name.lower() == _INDEX and not first_present(columns, [name])


def _of_documents(
    table: pa.Table, keep: Sequence[str], corpus: Corpus
) -> dict[str, pa.Array] | None:
    ids = _ids(table, ("doc", "id"))
    if not ids or (places := _places(ids[1], corpus.ids)) is None:
        return None
    found = {}
    for name in _names(keep, corpus.columns):
        if _is_index(name, corpus.columns):
            found[_INDEX] = _index_at(corpus.frame_index, corpus.source_rows[places])
        else:
            column = corpus.column(name, "--keep")
            found[column.name] = column.take(places).labels()
    return found


def _of_baskets(
    table: pa.Table, keep: Sequence[str], baskets: Baskets, source: Source, per_customer: bool
) -> dict[str, pa.Array] | None:
    if not (ids := _ids(table, ("basket", "customer", "id"))):
        return None
    role = "customer" if ids[0] == "customer" or (ids[0] == "id" and per_customer) else "basket"
    about = baskets.lines.about
    names = _names(keep, about.columns)
    wanted = [name for name in names if not _is_index(name, about.columns)]
    with muted():
        lines = load_baskets(baskets, {}, [role], wanted, "--keep").lines
    if role not in lines.roles or (places := _places(ids[1], lines[role].values)) is None:
        return None
    found = {}
    for name in names:
        if name not in wanted:
            rows = _first_rows(source, baskets, role, lines[role].values.take(places))
            found[_INDEX] = _index_at(source.index, rows)
            continue
        if own := first_present(list(lines.columns), [name]):
            column = _one_each(lines.columns[own], lines[role], role)
        else:
            column = periods(lines.parse_times(f"--keep {name}"), name.lower())
            column = _one_each(column, lines[role], role)
        found[column.name] = column.take(places).labels()
    return found


def _one_each(column: Column, owners: Column, noun: str) -> Column:
    """The first value of each basket or customer that is not blank."""
    stated = np.flatnonzero((column.codes != BLANK) & (owners.codes != BLANK))[::-1]
    codes = np.full(len(owners.values), BLANK, np.int32)
    codes[owners.codes[stated]] = column.codes[stated]
    mixed = np.unique(owners.codes[stated][codes[owners.codes[stated]] != column.codes[stated]])
    if len(mixed):
        warn(
            f"{column.name} differs between the lines of {counted(len(mixed), noun)}, so --keep "
            "gives the first value.",
            public=True,
        )
    return replace(column, codes=codes)


def _first_rows(source: Source, baskets: Baskets, role: str, ids: pa.Array) -> np.ndarray:
    """The row of a DataFrame in which each of these baskets or customers begins."""
    if not hasattr(source, "assign"):
        raise _no_index()
    about = baskets.lines.about
    numbered = source.assign(**{_ROW: [f"#{row}" for row in range(len(source))]})
    with muted():
        again = load_baskets(numbered, about.options, [role], [_ROW], "--keep", label=_ROW).lines
        rows = _one_each(again.columns[_ROW], again[role], role)
    marks = rows.values.take(rows.codes[places_in(again[role].values, ids)]).to_pylist()
    return np.array([int(mark[1:]) for mark in marks], np.int64)


def _index_at(index: "pd.Index | None", rows: np.ndarray) -> pa.Array:
    if index is None:
        raise _no_index()
    labels = index.to_flat_index()
    return pa.array(labels.map(str) if labels.dtype == object else labels).take(rows)


def _no_index() -> UsageError:
    return UsageError(
        "--keep index needs a DataFrame as the source, or a column of that name. For baskets that "
        "were read earlier, name the index first, with rename_axis."
    )
