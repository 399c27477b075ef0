"""Each row's nearest rows, by an inverted index. No table of all pairs is ever held."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from textbasket.algebra import kernel_arrays
from textbasket.execution.kernels import helper, kernel
from textbasket.execution.threads import map_threads

METRICS = ("cosine", "jaccard", "euclidean", "manhattan")
COSINE, JACCARD, EUCLIDEAN, MANHATTAN = range(4)
_PAIRS_IN_A_BLOCK = 1 << 22
# Scores are rounded, so that equal ones tie and a copy scores exactly 1 or 0.
_STEPS = 1e12
_RUN = 64


class Points(NamedTuple):
    """Each row's features, in two parts. Only cosine and euclidean take a dense part."""

    sparse: csr_array
    dense: np.ndarray


def nearest(
    queries: Points, own_rows: np.ndarray, matrix: Points, metric: str, most: int, bar: float
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """For a block of queries at a time: query, neighbour and score, the nearest first.

    A query is no neighbour of its `own_rows` entry. `bar` is the least similarity or the
    greatest distance. Ties go to the earlier row, and a row with no features is no neighbour.
    """
    code = METRICS.index(metric)
    index, asked = (kernel_arrays(one, float) for one in (matrix.sparse.tocsc(), queries.sparse))
    asked_sizes, sizes = _sizes(queries, code), _sizes(matrix, code)
    # Inside, higher is always nearer: a distance is negated, and Euclid's stays squared.
    least = (max(bar, 1 / _STEPS), max(bar, 1 / _STEPS), -bar * bar, -bar)[code]
    least -= 0.5 / _STEPS
    step = max(1, _PAIRS_IN_A_BLOCK // max(len(sizes), 1))

    def block(first: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        height = min(step, len(own_rows) - first)
        found, scores = np.full((height, most), -1), np.full((height, most), least)
        if matrix.dense.size:
            shared = queries.dense[first : first + height] @ matrix.dense.T
        else:
            shared = np.zeros((1, len(sizes)))
        _search(*asked, asked_sizes, own_rows, first, *index, sizes, code, shared, found, scores)
        query, place = np.nonzero(found >= 0)
        found, scores = found[query, place], scores[query, place]
        order = np.lexsort((found, -scores, query))
        scores = np.abs(scores[order])
        return query + first, found[order], np.sqrt(scores) if code == EUCLIDEAN else scores

    return map_threads(block, range(0, len(own_rows), step), "Comparing")


def _sizes(points: Points, code: int) -> np.ndarray:
    matrix, dense = points
    sums = np.asarray((matrix if code == MANHATTAN else matrix * matrix).sum(axis=1), float)
    sums += np.einsum("ij,ij->i", dense, dense)
    return np.sqrt(sums) if code == COSINE else sums


@kernel
def _search(
    starts: np.ndarray,
    features: np.ndarray,
    weights: np.ndarray,
    query_sizes: np.ndarray,
    own_rows: np.ndarray,
    first: int,
    index_starts: np.ndarray,
    index_rows: np.ndarray,
    index_weights: np.ndarray,
    sizes: np.ndarray,
    metric: int,
    products: np.ndarray,
    found: np.ndarray,
    scores: np.ndarray,
) -> None:
    """`products` has the dense parts' for each query, or else one row of zeros for all."""
    # A similarity is at most what is shared, over this and the query's size.
    smallest = 1.0
    for size in sizes:
        if metric == COSINE and size:
            smallest = min(smallest, size)
    for place in range(len(found)):
        query, shared = first + place, products[place % len(products)]
        for cell in range(starts[query], starts[query + 1]):
            start, end = index_starts[features[cell]], index_starts[features[cell] + 1]
            rows, theirs, weight = index_rows[start:end], index_weights[start:end], weights[cell]
            if metric == MANHATTAN:
                for entry in range(len(rows)):
                    shared[rows[entry]] += min(weight, theirs[entry])
            else:
                for entry in range(len(rows)):
                    shared[rows[entry]] += weight * theirs[entry]
        size, bar = query_sizes[query], scores[place, 0]
        for begin in range(0, len(sizes) if size else 0, _RUN):
            run = shared[begin : begin + _RUN]
            # Most runs hold no row that shares enough, and that is quick to see.
            if metric <= JACCARD and not _any_above(run, bar * size * smallest):
                continue
            for row in range(begin, begin + len(run)):
                both = shared[row]
                if metric == COSINE:
                    score = both / (size * sizes[row])
                elif metric == JACCARD:
                    score = both / (size + sizes[row] - both)
                else:
                    score = 2 * both - size - sizes[row]
                if score > bar and sizes[row] and row != own_rows[query]:
                    score = np.rint(score * _STEPS) / _STEPS
                    if score > bar:
                        _replace_worst(found[place], scores[place], row, score)
                        bar = scores[place, 0]
        for row in range(len(shared)):
            shared[row] = 0


@helper
def _any_above(values: np.ndarray, bar: float) -> bool:
    above = 0
    for place in range(len(values)):
        above += values[place] > bar
    return above > 0


@helper
def _replace_worst(rows: np.ndarray, scores: np.ndarray, row: int, score: float) -> None:
    """In a heap with the lowest score on top and, of equal scores, the latest row."""
    place, child = 0, 1
    while child < len(rows):
        other = child + 1
        if other < len(rows) and (scores[other], -rows[other]) < (scores[child], -rows[child]):
            child = other
        if scores[child] >= score:
            break
        rows[place], scores[place] = rows[child], scores[child]
        place, child = child, 2 * child + 1
    rows[place], scores[place] = row, score
