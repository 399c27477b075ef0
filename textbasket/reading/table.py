"""One file's table: its columns, its first rows, and its parts."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import pyarrow as pa

from textbasket.core.errors import DataError, did_you_mean
from textbasket.core.notes import counted, listed, note
from textbasket.reading.cells import SPACES
from textbasket.reading.names import first_present, header_key

SAMPLE_ROWS = 200
PART_ROWS = 1 << 18
LIST_COLUMN = "items"
"""The one column of a table that has no header and is read as a list a row."""

_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|sum|summe|gesamt(summe)?|totaal|totale)\b.{0,12}", re.IGNORECASE
)
_PIVOT_TOTALS = ("all", "gesamtergebnis", "total général", "total general")
_AMOUNT = re.compile(r"\D{0,4}\d[\d.,'\s]*\D{0,6}")


@dataclass
class Rows:
    """What a part holds: text columns, and counts of what had to be mended or left out."""

    columns: dict[str, pa.Array]
    remarks: Counter[str] = field(default_factory=Counter)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))


Part = Callable[[Sequence[str]], Rows]
"""Reads the named columns of a stretch of rows. It can run on any thread."""


@dataclass
class Table:
    name: str
    columns: list[str]
    sample: list[list[str]]
    """The first data rows, for recognising columns and for messages."""
    parts: Callable[[], Iterator[Part]]
    decimal: str | None = "point"
    """The decimal mark that this kind of file implies, if any."""
    preamble: list[list[str]] = field(default_factory=list)
    """The title rows above the header."""
    titles: int = 0
    """How many of the first rows may be titles, even if there is no header."""
    as_lists: "Callable[[], Table] | None" = None
    """The same file read as a list a row, with no header, where its format allows that."""
    list_columns: frozenset[str] = frozenset()
    rounded_columns: frozenset[str] = frozenset()
    """Those with long numbers whose last digits a spreadsheet has lost."""
    _samples: dict[str, list[str]] = field(default_factory=dict, init=False, repr=False)

    @property
    def headerless(self) -> bool:
        """Each row is a list, and nothing more."""
        return self.columns == [LIST_COLUMN] and LIST_COLUMN in self.list_columns

    @cached_property
    def places(self) -> dict[str, int]:
        """Of the columns. A one-hot table has too many to search for each."""
        return {name: place for place, name in reversed(list(enumerate(self.columns)))}

    def outline(self) -> "Table":
        """The table's description, without the means to read it."""
        return replace(self, parts=partial(iter, ()), as_lists=None)

    def padded(self, names: Sequence[str]) -> "Table":
        """With a blank column for each of these that it lacks."""
        return self.with_constants(dict.fromkeys(names))

    def with_constants(self, values: Mapping[str, str | None]) -> "Table":
        """With a column of one value for each of these that it lacks."""
        keys = set(map(header_key, self.columns))
        added = {name: one for name, one in values.items() if header_key(name) not in keys}
        if not added:
            return self
        width, cells = len(self.columns), [value or "" for value in added.values()]
        return replace(
            self,
            columns=[*self.columns, *added],
            sample=[[*row, *[""] * width][:width] + cells for row in self.sample],
            parts=lambda: (
                partial(_widened, part, self.columns[0], added) for part in self.parts()
            ),
        )

    def column(self, wanted: str, flag: str) -> str:
        """The column that a user named, in any letter case."""
        if wanted in self.places:
            return wanted
        if found := first_present(self.columns, [wanted]):
            return found
        raise DataError(
            f"{self.name} has no column {wanted!r} for {flag}."
            f"{did_you_mean(wanted, self.columns)}\n{self.describe()}"
        )

    def several_columns(self, wanted: str, flag: str) -> list[str]:
        """The columns of COL[,COL]. A name may itself hold a comma."""
        names = [wanted] if first_present(self.columns, [wanted]) else wanted.split(",")
        return [self.column(name.strip(), flag) for name in names]

    def sample_of(self, column: str) -> list[str]:
        """The column's first values that are not blank."""
        if column not in self._samples:
            self._samples[column] = cells_at(self.sample, self.places[column])
        return self._samples[column]

    def describe(self) -> str:
        """The columns with sample values, for an error that asks the user to choose."""
        shown = self.columns[:40]
        width = min(max(map(len, shown)), 30)
        lines = ["Its columns:"]
        for column in shown:
            first = list(dict.fromkeys(self.sample_of(column)))[:3]
            values = [" ".join(value[:200].split())[:24] for value in first]
            lines.append(f"  {column[:60]:{width}}  {', '.join(values)}".rstrip())
        if len(self.columns) > len(shown):
            lines.append(f"  and {len(self.columns) - len(shown):,} more")
        return "\n".join(lines)

    def check_header(self) -> None:
        """Refuse one that is a cell short of every row, since either end may lack its name."""
        width = len(self.columns)
        widths = set(map(len, self.sample))
        if len(self.sample) > 1 and widths == {width + 1} and cells_at(self.sample, width):
            raise DataError(
                f"{self.name}: the header has {counted(width, 'name')}, and the rows have "
                f"{width + 1} cells. If each row begins with its own name, as R's write.table "
                "makes it, write the file with row.names = FALSE or put a name at the start of the "
                "header. If it is the last column that has no name, put one at the end."
            )

    def note_preamble(self) -> None:
        if self.preamble:
            titles = [" ".join(" ".join(row).split())[:40] for row in self.preamble]
            skipped = f"{self.name}: skipped {counted(len(titles), 'row')} above the header"
            note(f"{skipped} ({listed(titles, 3)}).", public=f"{skipped}.")


def _widened(
    part: Part, first: str, constants: Mapping[str, str | None], columns: Sequence[str]
) -> Rows:
    rows = part([name for name in columns if name not in constants] or [first])
    added = {
        name: pa.repeat(pa.scalar(constants[name], pa.string()), len(rows))
        for name in columns
        if name in constants
    }
    return Rows({name: added.get(name, rows.columns.get(name)) for name in columns}, rows.remarks)


def filled(row: Sequence[str]) -> int:
    return len(row) - sum(row.count(cell) for cell in set(row) if not cell.strip(SPACES))


def cells_at(rows: Sequence[Sequence[str]], place: int) -> list[str]:
    """Those that are not blank."""
    return [cell for row in rows if place < len(row) and (cell := row[place].strip(SPACES))]


def is_total(row: Sequence[str]) -> bool:
    """A word for total, then only numbers."""
    first, *others = [cell.strip(SPACES) for cell in row if cell.strip(SPACES)] or [""]
    if first.lower() in _PIVOT_TOTALS and len(others) > 2:
        return all(map(_AMOUNT.fullmatch, others))
    label = _TOTAL.fullmatch(first)
    # Other words after it make it a name, such as "Total yoghurt".
    bare = label and not re.search(r"[^\W\d]", first[label.end(3) :])
    return bool(bare and len(row) > 1 and all(map(_AMOUNT.fullmatch, others)))


def note_remarks(remarks: Counter[str]) -> None:
    """Each remark is a sentence with a place for its count of rows."""
    for remark, count in remarks.items():
        if count:
            note(remark.replace("{rows}", counted(count, "row")), public=True)


TOTALS = "Dropped {rows} of totals below the data."
SHORT_ROWS = "Took the missing cells as blank in {rows} shorter than the header."
