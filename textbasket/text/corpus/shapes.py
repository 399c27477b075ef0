"""Dates, numbers and conditions where files differ in shape. Each shape settles its own.

`shapes` names the first file of each document's shape, and is None where there is only one.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa

from textbasket.core.notes import muted
from textbasket.core.values import Condition
from textbasket.reading.options import TableOptions
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.conditions import dated, numbers_in, rows_that_meet
from textbasket.reading.values.shapes import times_by_shape
from textbasket.reading.values.times import Times, parse_times
from textbasket.text.corpus.parts import Outline


def shape_column(files: Sequence[str], outlines: Sequence[Outline]) -> Column:
    """`files` are the first of each shape. A document that is no table's row has none."""
    numbers = {file: number for number, file in enumerate(files)}
    codes = np.array([numbers.get(one.shape, BLANK) for one in outlines], np.int32)
    return Column("file", codes.repeat([one.size for one in outlines]), pa.array(files))


def times_of(
    columns: Sequence[Column | None], shapes: Column | None, date_format: str | None, source: str
) -> Times:
    """`columns` has each shape's column of times, where it has one."""
    if shapes is None:
        return parse_times(next(one for one in columns if one is not None), date_format, source)
    return times_by_shape(_one_from_each(columns, shapes), shapes, date_format)


def _one_from_each(columns: Sequence[Column | None], shapes: Column) -> Column:
    """A column that has, in the rows of each shape, the values of that shape's own column."""
    present = [(number, column) for number, column in enumerate(columns) if column is not None]
    codes, before = np.full(len(shapes), BLANK, np.int32), 0
    for number, column in present:
        rows = (shapes.codes == number) & (column.codes != BLANK)
        codes[rows] = column.codes[rows] + before
        before += len(column.values)
    values = pa.concat_arrays([column.values for _, column in present])
    return replace(present[0][1], codes=codes, values=values)


def meeting_by_shape(
    condition: Condition, column: Column, shapes: Column | None, options: TableOptions, source: str
) -> np.ndarray:
    """A boolean for each row."""
    if shapes is None:
        return rows_that_meet(condition, column, options, source)
    condition = dated(
        condition, ((file, own) for file, _, own in _by_shape(column, shapes)), options
    )
    names_blank = "" in (condition.value, *condition.alternatives)
    blank_meets = {"=": names_blank, "!=": not names_blank, "!~": True}
    met = np.full(len(column), blank_meets.get(condition.operator, False))
    with muted():  # That one shape lacks the value is no news.
        for file, rows, own in _by_shape(column, shapes):
            met[rows] = rows_that_meet(condition, own, options, file)
    if condition.operator == "=" and not met.any():
        for file, _, own in _by_shape(column, shapes):
            rows_that_meet(condition, own, options, file)  # For its note of what comes close.
    return met


def numbers_by_shape(
    column: Column, shapes: Column | None, options: TableOptions, source: str
) -> np.ndarray:
    """A float for each row; NaN where it has none."""
    if shapes is None:
        return column.spread(numbers_in(column, options, source), np.nan)
    numbers = np.full(len(column), np.nan)
    for file, rows, own in _by_shape(column, shapes):
        numbers[rows] = own.spread(numbers_in(own, options, file), np.nan)
    return numbers


def _by_shape(column: Column, shapes: Column) -> Iterator[tuple[str, np.ndarray, Column]]:
    """Each shape that has values in the column: its first file, its rows, and those values."""
    for number, file in enumerate(shapes.values.to_pylist()):
        rows = np.flatnonzero(shapes.codes == number)
        own = column.take(rows).compacted()
        if len(own.values):
            yield file, rows, own
