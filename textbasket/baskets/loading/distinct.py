"""Work that is done once for each distinct value of a column, on the client, and then looked up
for each line. Files of different shapes each have their own turn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Key, Lines
from textbasket.core.errors import DataError
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column, encode
from textbasket.reading.values.shapes import times_by_shape
from textbasket.reading.values.times import Times

SHAPE = "shape"
"""The role that names the first file of each line's shape, where there are several shapes."""


@dataclass(frozen=True)
class PerValue:
    key: Key
    name: str
    table: np.ndarray
    """A row for each shape, and a column for each value. The last column is for a blank."""

    def __call__(self, lines: Lines) -> np.ndarray:
        shapes = lines.roles[SHAPE].codes if SHAPE in lines.roles else 0
        return np.asarray(self.table[shapes, lines[self.key].codes])


@dataclass(frozen=True)
class Distinct:
    key: Key
    sources: list[str]
    """The name of each shape."""
    column: Column
    """With no rows."""
    present: np.ndarray
    """Whether any line has a value, by shape and value. The last column is for a blank."""
    counted: np.ndarray
    """The same for the lines that count. A fault elsewhere is no fault."""

    @classmethod
    def of(
        cls, shards: Shards[Lines], key: Key, counts: Callable[[Lines], np.ndarray] | None = None
    ) -> "Distinct":
        present, counted = np.any(shards.gather(partial(_uses, key, counts)), axis=0)
        lines = shards.first(Lines.outline)
        names = lines[SHAPE].values.to_pylist() if SHAPE in lines.roles else [lines.about.name]
        return cls(key, names, lines[key], present, counted)

    def of_shape(self, shape: int) -> Column:
        """A row for each of its values, and then a blank one. Rows that don't count are blank."""
        present = self.present[shape, :-1]
        codes = np.where(self.counted[shape, :-1][present], np.arange(present.sum()), BLANK)
        values = self.column.values.filter(present)
        return Column(self.column.name, np.append(codes, BLANK).astype(np.int32), values)

    def each(self, work: Callable[[int, Column], np.ndarray]) -> PerValue:
        """`work(shape, column)` gives a result for each row of that shape's column."""
        found = [work(shape, self.of_shape(shape)) for shape in range(len(self.sources))]
        table = np.repeat([row[-1:] for row in found], self.present.shape[1], axis=1)
        for shape, row in enumerate(found):
            table[shape, np.flatnonzero(self.present[shape, :-1])] = row[:-1]
        return PerValue(self.key, self.column.name, table)


def _uses(key: Key, counts: Callable[[Lines], np.ndarray] | None, lines: Lines) -> np.ndarray:
    column, shape = lines[key], lines.roles.get(SHAPE)
    uses = np.zeros((2, len(shape.values) if shape else 1, len(column.values) + 1), bool)
    uses[0][shape.codes if shape else 0, column.codes] = True
    if counts is None or (chosen := counts(lines)).all():
        uses[1] = uses[0]
    else:
        uses[1][shape.codes[chosen] if shape else 0, column.codes[chosen]] = True
    return uses


def with_times_alike(shards: Shards[Lines]) -> Shards[Lines]:
    """With the dates of every shape spelt in one way, that of ISO 8601."""
    distinct = Distinct.of(shards, "time")
    shapes, codes = np.nonzero(distinct.present[:, :-1])
    column = replace(distinct.column, codes=codes.astype(np.int32))
    named = Column(SHAPE, shapes.astype(np.int32), pa.array(distinct.sources))
    parse = partial(times_by_shape, column, named, shards.first(lambda one: one.about.date_format))
    try:
        times = parse()
    except DataError as doubt:
        shards = shards.map(partial(Lines.doubting, what="time", question=doubt))
        try:
            times = parse(any_order=True)
        except DataError:
            return shards
    if not times.dated:
        return shards
    alike = encode(column.name, _iso(times))
    table = np.full(distinct.present.shape, BLANK, np.int32)
    table[shapes, codes] = alike.codes
    recoded = PerValue("time", column.name, table)

    def respelt(lines: Lines) -> Lines:
        lines = lines.with_roles(time=replace(alike, codes=recoded(lines)))
        return replace(lines, about=replace(lines.about, date_format=None))

    return shards.map(respelt)


def _iso(times: Times) -> pa.Array:
    clock = times.per_row(local=True)
    moments = pa.array(np.round(clock * 1e3), from_pandas=True).cast(pa.int64(), safe=False)
    offsets, places = np.unique(np.nan_to_num(clock - times.per_row()), return_inverse=True)
    minutes = np.round(offsets / 60).astype(int)
    zones = [
        f"{'+-'[m < 0]}{abs(m) // 60:02}:{abs(m) % 60:02}" if m else "" for m in minutes.tolist()
    ]
    texts = moments.cast(pa.timestamp("ms")).cast(pa.string())
    return pc.binary_join_element_wise(texts, pa.array(zones, pa.string()).take(places), "")
