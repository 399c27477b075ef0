"""A second table whose columns are looked up by a key: --join and --catalog."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, note
from textbasket.execution.threads import map_threads
from textbasket.reading.column import BLANK, Column, combine, concatenate, encode
from textbasket.reading.names import first_present, header_key
from textbasket.reading.sources import Selection, name_of, select
from textbasket.reading.table import Table, note_remarks


def read_columns(tables: Sequence[Table], names: Sequence[str]) -> dict[str, Column]:
    def read(selection: Selection) -> tuple[dict[str, Column], Counter[str]]:
        rows = selection()
        return {name: encode(name, rows.columns[name]) for name in names}, rows.remarks

    parts = list(map_threads(read, select(tables, list(dict.fromkeys(names))), "Reading"))
    if not any(len(columns[names[0]]) for columns, _ in parts):
        raise DataError(f"{name_of(tables)} has a header but no data rows.")
    note_remarks(sum((remarks for _, remarks in parts), Counter()))
    return {name: concatenate([columns[name] for columns, _ in parts]) for name in names}


def values_by_key(keys: Column, values: Column, source: str) -> Column:
    """The value for each distinct key. A key may repeat, so long as its value does too."""
    known = (keys.codes != BLANK) & (values.codes != BLANK)
    codes = np.full(len(keys.values), BLANK, np.int32)
    codes[keys.codes[known]] = values.codes[known]
    if (clashes := known & (keys.spread(codes, BLANK) != values.codes)).any():
        row = int(clashes.argmax())
        both = [values.values[code].as_py() for code in (values.codes[row], codes[keys.codes[row]])]
        raise DataError(
            f"{source} gives {keys.values[keys.codes[row]].as_py()!r} more than one {values.name}: "
            f"{both[0]!r} and {both[1]!r}. It must have one row for each {keys.name}; a table "
            "with a row for each purchase is the source."
        )
    return Column(values.name, codes, values.values)


def places_in(known: pa.Array, wanted: pa.Array) -> np.ndarray:
    """Where each wanted text stands among the known ones, or BLANK."""
    return np.asarray(pc.index_in(wanted, known).fill_null(BLANK).to_numpy())


class Join:
    """Adds the columns of `other` to a table with the columns `present`."""

    def __init__(self, present: Sequence[str], other: Sequence[Table]) -> None:
        self.tables = other
        self.name = name_of(other)
        first = other[0]
        shared = {name: own for name in first.columns if (own := first_present(present, [name]))}
        if not shared:
            raise DataError(
                f"--join {self.name} shares no column with the source, whose columns are "
                f"{listed(present, 20)}. {first.describe()}"
            )
        ids = [name for name in shared if header_key(name).endswith(("id", "no", "code", "sku"))]
        candidates = ids or list(shared)
        unique = [name for name in candidates if _never_repeats(first.sample_of(name))]
        # The first column of a look-up table is its key, unless it takes several to make one.
        self.keys = {name: shared[name] for name in unique[:1] or candidates}
        self.adds = [name for name in first.columns if name not in shared]

    def widen(self, table: Table) -> Table:
        """The table as recognition should see it. Samples stand side by side, unmatched."""
        first = self.tables[0]
        added = [first.sample_of(name) for name in self.adds]
        width = len(table.columns)
        sample = [
            [*row, *[""] * width][:width] + ["".join(cells[number : number + 1]) for cells in added]
            for number, row in enumerate(table.sample)
        ]
        return replace(table, columns=[*table.columns, *self.adds], sample=sample)

    def look_up(
        self, columns: dict[str, Column], wanted: Sequence[str], named: Sequence[str]
    ) -> dict[str, Column]:
        """The wanted columns. Where a `named` one has no value, the key stands in for it."""
        theirs = read_columns(self.tables, [*self.keys, *wanted])
        their_keys = combine([theirs[name] for name in self.keys])
        our_keys = combine([columns[name] for name in self.keys.values()])
        places = our_keys.spread(places_in(their_keys.values, our_keys.values), BLANK)
        missing = int(np.count_nonzero(places == BLANK))
        unmatched = f"; {counted(missing, 'line')} had no match" if missing else ""
        note(f"Joined {self.name} on {our_keys.name}{unmatched}.")
        matches = Column(our_keys.name, places, their_keys.values)
        found = (values_by_key(their_keys, theirs[name], self.name) for name in wanted)
        added = {one.name: replace(one, codes=matches.spread(one.codes, BLANK)) for one in found}
        return added | {name: _or_else(added[name], our_keys) for name in named if name in added}


def _or_else(column: Column, other: Column) -> Column:
    lacking = (column.codes == BLANK) & (other.codes != BLANK)
    if not lacking.any():
        return column
    codes = np.where(lacking, other.codes + len(column.values), column.codes)
    values = pa.concat_arrays([column.values, other.values])
    return Column(column.name, codes, values).renamed(values)


def _never_repeats(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)
