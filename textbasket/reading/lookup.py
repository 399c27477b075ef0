"""A second table whose columns are looked up by a key: --join and --catalog."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.notes import listed, note
from textbasket.execution.threads import map_threads
from textbasket.reading.names import first_present, header_key
from textbasket.reading.sources import Selection, name_of, select
from textbasket.reading.table import Table, note_remarks
from textbasket.reading.values.column import BLANK, Column, combine, concatenate, encode, places_in

_NAME = re.compile("name|title|titel|descri|bezeichnung|nombre|libell|^(item|product|artikel)$")
_GROUP = re.compile(
    "[ck]ategor|department|aisle|group|gruppe|type|class|brand|famil|section|supplier|vendor"
)


def read_columns(tables: Sequence[Table], names: Sequence[str]) -> dict[str, Column]:
    def read(selection: Selection) -> tuple[dict[str, Column], Counter[str]]:
        rows = selection()
        return {name: encode(name, rows.columns[name]) for name in names}, rows.remarks

    parts = list(map_threads(read, select(tables, list(dict.fromkeys(names))), "Reading"))
    if not any(len(columns[names[0]]) for columns, _ in parts):
        raise DataError(f"{name_of(tables)} has no data rows.")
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

    def load(self, wanted: Sequence[str], named: Sequence[str]) -> "Lookup":
        """Where a `named` column holds names and lacks one, the key will stand in for it."""
        theirs = read_columns(self.tables, [*self.keys, *wanted])
        keys = combine([theirs[name] for name in self.keys])
        note(f"Joined {self.name} on {keys.name}.", public=True)
        found = [values_by_key(keys, theirs[name], self.name) for name in wanted]
        names = [one.name for one in found if one.name in named and _holds_names(one)]
        return Lookup(self.name, list(self.keys.values()), keys.values, found, names)


@dataclass(frozen=True)
class Lookup:
    name: str
    key_columns: list[str]
    keys: pa.Array
    by_key: list[Column]
    named: Sequence[str]

    def add_to(self, columns: dict[str, Column], remarks: Counter[str]) -> None:
        ours = combine([columns[name] for name in self.key_columns])
        places = ours.spread(places_in(self.keys, ours.values), BLANK)
        remarks[f"{self.name} has no match for {{rows}}."] += int(np.count_nonzero(places == BLANK))
        matches = Column(ours.name, places, self.keys)
        for column in self.by_key:
            added = replace(column, codes=matches.spread(column.codes, BLANK))
            columns[column.name] = _or_else(added, ours) if column.name in self.named else added


def _holds_names(by_key: Column) -> bool:
    """A product's code can stand for its name, but never for its category."""
    header = header_key(by_key.name)
    one_each = len(by_key.compacted().values) == len(by_key)
    return not _GROUP.search(header) and (one_each or bool(_NAME.search(header)))


def _or_else(column: Column, other: Column) -> Column:
    lacking = (column.codes == BLANK) & (other.codes != BLANK)
    if not lacking.any():
        return column
    codes = np.where(lacking, other.codes + len(column.values), column.codes)
    values = pa.concat_arrays([column.values, other.values])
    return Column(column.name, codes, values).renamed(values)


def _never_repeats(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)
