"""Counts as the numbers that learners see. All that this takes from the data is in `fit`."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textbasket.learning.rows import presence
from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.counting.pruning import Pruning
from textbasket.text.counting.weights import inverse_frequencies, weighted


@dataclass(frozen=True)
class Weighting:
    kept: np.ndarray
    """The features that the fitted rows have, and that --min-df and --max-df leave."""
    tf: str | None
    """None for a plain 1 wherever a row has a feature."""
    idf: np.ndarray

    @classmethod
    def fit(
        cls, counts: csr_array, tf: str | None, pruning: Pruning, fewest: np.ndarray | int = 1
    ) -> "Weighting":
        """`fewest` is how many rows must have a feature, or each feature."""
        terms = _as_terms(counts)
        frequencies = terms.document_frequencies()
        kept = np.flatnonzero(frequencies >= fewest)
        kept = kept[pruning.kept(frequencies[kept], counts.shape[0])]
        return cls(kept, tf, inverse_frequencies(terms)[kept])

    def __call__(self, counts: csr_array) -> csr_array:
        if len(self.kept) < counts.shape[1]:
            counts = counts[:, self.kept]
        if self.tf is None:
            return presence(counts)
        return weighted(_as_terms(counts), self.tf, self.idf).sparse()


def _as_terms(counts: csr_array) -> TermMatrix:
    docs, terms = map(pa.nulls, counts.shape)
    return TermMatrix(docs, terms, counts.indptr, counts.indices, counts.data)
