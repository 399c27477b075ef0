"""TF-IDF."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from textbasket.text.counting.matrix import TermMatrix

_BLOCK_CELLS = 1 << 16


def inverse_frequencies(counts: TermMatrix, idf: str = "smooth") -> np.ndarray:
    extra = 1 if idf == "smooth" else 0
    ratios = (len(counts.docs) + extra) / np.maximum(counts.document_frequencies() + extra, 1)
    return np.asarray(np.log(ratios, out=ratios) + 1)


def weighted(
    counts: TermMatrix, tf: str = "count", idf: str | np.ndarray = "smooth", norm: str = "l2"
) -> TermMatrix:
    """`idf` is a formula's name, or a weight for each term that was fitted elsewhere."""
    weights = inverse_frequencies(counts, idf) if isinstance(idf, str) else idf
    values = np.empty(len(counts.values))
    # Whole rows, a few at a time: nothing else as large as the result is ever made.
    cuts = np.searchsorted(counts.starts, np.arange(0, len(values), _BLOCK_CELLS)).tolist()
    for first, last in pairwise([*cuts, len(counts.docs)]):
        rows = counts.starts[first : last + 1]
        rows = rows[np.diff(rows, prepend=-1) > 0]
        cells = slice(rows[0], rows[-1])
        block = values[cells]
        block[:] = 1 if tf == "binary" else counts.values[cells]
        if tf == "log":
            block[:] = 1 + np.log(block)
        elif tf == "relative":
            block /= _row_sums(block, rows)
        block *= weights.take(counts.columns[cells])
        if norm == "l2":
            block /= np.sqrt(_row_sums(block * block, rows))
    return replace(counts, values=values)


def _row_sums(block: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """For each cell, the sum of its row. No row is empty."""
    return np.repeat(np.add.reduceat(block, bounds[:-1] - bounds[0]), np.diff(bounds))
