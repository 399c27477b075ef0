"""Files of different shapes come from different programs, so each settles its own dates."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.reading.names import header_key
from textbasket.reading.table import Table
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.times import Times, parse_times


def first_of_shape(tables: Sequence[Table]) -> list[Table]:
    """For each table, the first that has its columns, its format and its kind of delimiter."""
    firsts: dict[object, Table] = {}
    return [firsts.setdefault(_shape(table), table) for table in tables]


def _shape(table: Table) -> object:
    extensions = [one for one in PurePosixPath(table.name.lower()).suffixes if one[1:].isalpha()]
    unpacked = [one for one in extensions if one not in (".gz", ".bz2", ".xz")]
    return tuple(map(header_key, table.columns)), table.decimal, tuple(unpacked[-1:])


def times_by_shape(
    column: Column, shapes: Column, date_format: str | None, *, any_order: bool = False
) -> Times:
    """`shapes` names the first file of each row's shape. A text may come twice in the result's
    values, with two meanings."""
    codes = np.full(len(column), BLANK, np.int32)
    found: list[Times] = []
    for number, source in enumerate(shapes.values.to_pylist()):
        rows = shapes.codes == number
        own = column.take(rows).compacted()
        before = sum(len(times.clock) for times in found)
        codes[rows] = np.where(own.codes == BLANK, BLANK, own.codes + before)
        try:
            found.append(parse_times(own, date_format, source, any_order=any_order))
        except DataError as error:
            # The format may have been given for the files of another shape.
            try:
                found.append(parse_times(own, None, source, any_order=any_order))
            except DataError:
                raise error from None
    return Times(
        replace(column, codes=codes, values=pa.concat_arrays([t.column.values for t in found])),
        np.concatenate([times.clock for times in found]),
        np.concatenate([times.instant for times in found]),
        all(times.dated or not len(times.clock) for times in found),
    )
