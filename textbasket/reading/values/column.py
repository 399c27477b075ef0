"""A whole column as integer codes into its distinct texts.

Anything slow, such as parsing a number or a date, is then done once a distinct text.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.execution.threads import map_threads
from textbasket.reading.cells import trimmed
from textbasket.writing.cells import is_list

BLANK = -1
_TEXTS_WORTH_BUCKETS = 1 << 19
_BUCKETS = 16
_FEW_ROWS = 32
"""With this many values to a row, as one group of --by has, the rows are quicker to sort."""


@dataclass(frozen=True)
class Column:
    name: str
    codes: np.ndarray
    """An int32 a row: its place in `values`, or BLANK."""
    values: pa.Array
    """Distinct, trimmed and never empty."""

    def __len__(self) -> int:
        return len(self.codes)

    def take(self, rows: np.ndarray | slice) -> "Column":
        return replace(self, codes=self.codes[rows])

    def spread(self, per_value: np.ndarray, blank: object) -> np.ndarray:
        """Something known of each distinct value, for each row."""
        return np.asarray(np.append(per_value, np.array(blank, per_value.dtype))[self.codes])

    def renamed(self, texts: pa.Array) -> "Column":
        """With a new text for each value. Equal texts become one, and null ones blank."""
        merged = texts.dictionary_encode()
        if len(merged.dictionary) == len(texts):
            return replace(self, values=texts)
        codes = self.spread(merged.indices.fill_null(BLANK).to_numpy(), BLANK)
        return Column(self.name, codes, merged.dictionary)

    def counts(self, weights: np.ndarray | int = 1) -> np.ndarray:
        """How many rows have each value, or the sum of those rows' weights."""
        counts = np.zeros(len(self.values) + 1, np.int64)
        np.add.at(counts, self.codes, weights)
        return counts[:-1]

    def compacted(self) -> "Column":
        """Without the values that no row has."""
        if 0 < _FEW_ROWS * len(self) < len(self.values) and self.codes.min() != BLANK:
            kept, codes = np.unique(self.codes, return_inverse=True)
            return Column(self.name, codes.astype(np.int32), self.values.take(kept))
        used = np.zeros(len(self.values) + 1, bool)
        used[self.codes] = True
        used = used[:-1]
        if used.all():
            return self
        codes = self.spread(np.cumsum(used, dtype=np.int32) - 1, BLANK)
        return Column(self.name, codes, self.values.filter(used))

    def labels(self) -> pa.DictionaryArray:
        """As a result column."""
        indices = pa.array(self.codes, mask=self.codes == BLANK)
        return pa.DictionaryArray.from_arrays(indices, self.values, safe=False)


def encode(name: str, texts: pa.Array) -> Column:
    """One part's column."""
    if is_list(texts.type):
        raise DataError(f"The column {name} holds lists, and only the item column may.")
    encoded = texts.dictionary_encode()
    indices = encoded.indices.fill_null(BLANK) if texts.null_count else encoded.indices
    column = Column(name, indices.to_numpy(), encoded.dictionary)
    clean = trimmed(column.values)
    empty = pc.equal(clean, "")
    if clean.equals(column.values) and not empty.true_count:
        return column
    return column.renamed(pc.if_else(empty, None, clean))


def concatenate(parts: Sequence[Column]) -> Column:
    """The parts' columns as one, with values in order of first appearance."""
    if len(parts) == 1:
        return parts[0]
    places, values = _distinct(pa.concat_arrays([part.values for part in parts]))
    codes = np.empty(sum(map(len, parts)), np.int32)
    rows = np.cumsum([0, *map(len, parts)])
    firsts = np.cumsum([0, *(len(part.values) for part in parts)])

    def recode(number: int) -> None:
        new = np.append(places[firsts[number] : firsts[number + 1]], np.int32(BLANK))
        new.take(parts[number].codes, out=codes[rows[number] : rows[number + 1]], mode="wrap")

    list(map_threads(recode, range(len(parts)), "Merging"))
    return Column(parts[0].name, codes, values)


def _distinct(texts: pa.Array) -> tuple[np.ndarray, pa.Array]:
    """Each text's place among the distinct ones, and those. No text is empty.

    One hash table of millions of basket ids would take gigabytes, so many texts are first dealt
    into buckets by a few of their bytes.
    """
    if len(texts) < _TEXTS_WORTH_BUCKETS:
        encoded = texts.dictionary_encode()
        return encoded.indices.to_numpy(), encoded.dictionary
    bounds = np.frombuffer(texts.buffers()[1], np.int32)[: len(texts) + 1]
    content, lasts = np.frombuffer(texts.buffers()[2], np.uint8), bounds[1:] - 1
    buckets = content[lasts] + 13 * content[np.maximum(lasts - 1, bounds[:-1])]
    buckets += 7 * content[lasts - np.diff(bounds) // 2]
    buckets &= _BUCKETS - 1
    earliest = np.empty(len(texts), np.int32)

    def link(bucket: int) -> None:
        own = np.flatnonzero(buckets == bucket)
        places = texts.take(own).dictionary_encode().indices.to_numpy()
        earliest[own] = own[np.diff(np.maximum.accumulate(places), prepend=-1) > 0][places]

    list(map_threads(link, range(_BUCKETS), "Merging"))
    is_first = earliest == np.arange(len(texts), dtype=np.int32)
    return (np.cumsum(is_first, dtype=np.int32) - 1)[earliest], texts.filter(is_first)


def combine(columns: Sequence[Column], separator: str = " ") -> Column:
    """One value for each combination. A row with any blank is blank."""
    first, *others = columns
    for other in others:
        pairs = first.codes.astype(np.int64) * len(other.values) + other.codes
        blank = (first.codes == BLANK) | (other.codes == BLANK)
        encoded = pa.array(pairs, mask=blank).dictionary_encode()
        left, right = np.divmod(encoded.dictionary.to_numpy(), max(len(other.values), 1))
        values = pc.binary_join_element_wise(
            first.values.take(left), other.values.take(right), separator
        )
        codes = encoded.indices.fill_null(BLANK).to_numpy()
        first = Column(f"{first.name} + {other.name}", codes, values)
    return first


def places_in(known: pa.Array, wanted: pa.Array) -> np.ndarray:
    """Where each wanted text stands among the known ones, or BLANK."""
    return np.asarray(pc.index_in(wanted, known).fill_null(BLANK).to_numpy())
