"""What every learner starts from: a row for each document, basket or customer."""

from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, warn
from textbasket.core.run import Source
from textbasket.learning.cells import Cells
from textbasket.reading.values.column import BLANK, Column, places_in
from textbasket.text.words.characters import Utf8

_LONGEST_NUMBER = 20


class Reading(Protocol):
    """Reads another source as the first was read, with the same features as its columns."""

    def __call__(self, source: Source, label: str | None = None) -> "Rows":
        """With the column `label`, if the source has it."""

    def fields(self) -> dict[str, object]:
        """What a model file holds of it."""


@dataclass(frozen=True)
class Ties:
    """Rows of one code are not independent, so they share a fold. BLANK ties nothing."""

    codes: np.ndarray
    said: str
    """What they are, for a note."""
    is_asked_for: bool = False

    def take(self, rows: np.ndarray) -> "Ties":
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True)
class Rows:
    source: str
    """What messages call it."""
    noun: str
    """document, basket or customer."""
    ids: pa.Array
    features: pa.Array
    """Terms or items, in alphabetical order."""
    shown: pa.Array
    """The features for people to read: a real word in place of a stem."""
    counts: csr_array
    label: Column | None
    others: Reading
    shapes: Column | None = None
    """Where the files differ in shape: the first file of each row's shape."""
    personal: tuple[str, ...] = ()
    """The result columns that hold ids, where those may name customers."""
    vectors: np.ndarray | None = None
    """Of length 1, or zeros for no text."""
    cells: Cells | None = None
    ties: Ties | None = None
    copies: Ties | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def is_text(self) -> bool:
        return self.noun == "document"

    @property
    def feature_noun(self) -> str:
        return "term" if self.is_text else "item"

    def several(self, count: Any) -> str:
        return counted(int(count), self.noun)

    def take(self, rows: np.ndarray) -> "Rows":
        taken = {
            name: part.take(rows)
            for name in ("ids", "label", "shapes", "cells", "ties", "copies")
            if (part := getattr(self, name)) is not None
        }
        vectors = None if self.vectors is None else self.vectors[rows]
        return replace(self, counts=self.counts[rows], vectors=vectors, **taken)

    def by_id(self) -> "Rows":
        """In the order of the ids, with 2 before 10."""
        both = pa.table({"key": _with_even_numbers(self.ids), "id": self.ids})
        order = pc.sort_indices(both, [("key", "ascending"), ("id", "ascending")]).to_numpy()
        return self if (order == np.arange(len(self))).all() else self.take(order)

    def content_order(self) -> np.ndarray:
        """An order that depends on what the rows hold, even where their ids are row numbers."""
        salts = np.random.default_rng(0).integers(1 << 40, size=len(self.features))
        hashes = self.counts @ salts
        if self.vectors is not None:
            hashes += self.vectors.view(np.int32).sum(axis=1)
        return np.lexsort((hashes,) if self.label is None else (self.label.codes, hashes))

    def labelled(self) -> "tuple[Rows, Column]":
        """The rows that have a label, and their labels."""
        assert self.label is not None
        name, has_label = self.label.name, self.label.codes != BLANK
        if not len(self):
            raise DataError(f"{self.source} has no {self.noun} left. Loosen --where.")
        if not has_label.any():
            raise DataError(
                f"No {self.noun} of {self.source} has a label in the column {name}. "
                "Give --label a column that is filled in."
            )
        if has_label.all():
            return self, self.label.compacted()
        warn(
            f"Left out {self.several((~has_label).sum())} with no label in the column {name}.",
            public=True,
        )
        return self.take(np.flatnonzero(has_label)).labelled()


def _with_even_numbers(ids: pa.Array) -> pa.Array:
    """Each run of digits, with zeros before it to make it as long as the others."""
    text = Utf8.unscanned(ids)
    is_digit = (text.bytes >= ord("0")) & (text.bytes <= ord("9"))
    goes_on = is_digit & np.roll(is_digit, 1)
    goes_on[text.bounds] = False
    starts = np.flatnonzero(is_digit & ~goes_on)
    lengths = np.flatnonzero(is_digit & ~np.roll(goes_on, -1)) + 1 - starts
    width = min(lengths.max(initial=0), _LONGEST_NUMBER)
    zeros = np.repeat(starts, np.maximum(width - lengths, 0))
    bounds = text.bounds + np.searchsorted(zeros, text.bounds)
    buffers = map(pa.py_buffer, (bounds, np.insert(text.bytes, zeros, ord("0"))))
    return pa.Array.from_buffers(pa.large_string(), len(ids), [None, *buffers])


def require_classes(rows: Rows, label: Column) -> None:
    if len(label.values) < 2:
        raise DataError(
            f"{rows.source} has a single class: every {rows.noun} is {label.values[0].as_py()!r} "
            f"in the column {label.name}. It takes at least two; check --label and --where."
        )


def over(counts: csr_array, keys: pa.Array, wanted: pa.Array) -> csr_array:
    """With the wanted keys as its columns, in their order."""
    places = places_in(wanted, keys)
    known = np.flatnonzero(places >= 0)
    moved = counts @ membership(known, places[known], (len(keys), len(wanted)))
    moved.sort_indices()
    return moved


def membership(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    """How often each pair occurs. The indices are as narrow as scikit-learn needs."""
    pairs = (rows.astype(np.int32), columns.astype(np.int32))
    return csr_array((np.ones(len(rows), np.int32), pairs), shape)


def group_sums(matrix: Any, groups: np.ndarray, count: int) -> Any:
    """A row for each group: the sum of its rows."""
    return membership(groups, np.arange(len(groups)), (count, len(groups))) @ matrix


def presence(matrix: csr_array) -> csr_array:
    return csr_array((np.ones(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape)
