"""The rule that weighs any text among the topics, learned from the clusters of some.

It adds linear discriminant analysis of the vectors to naive Bayes of the words. So a saved model
holds no document, and no document's weights depend on another's.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from textbasket.algebra import in_blocks, softmax, unit_rows
from textbasket.core.errors import DataError
from textbasket.execution.threads import map_threads
from textbasket.text.topics.by_meaning.clusters import membership

_SHRINKAGE, _WEIGHT_OF_WORDS, _TERM_PRIOR = 0.1, 4, 0.1
_LEAST_VARIANCE = 1e-5
_ROWS_PER_TASK = 1024
_CALIBRATED_ROWS = 2000


@dataclass(frozen=True)
class Boundaries:
    centre: np.ndarray
    axes: np.ndarray
    """Topics x the vectors' length."""
    term_scores: np.ndarray
    """Terms x topics."""
    offsets: np.ndarray

    def weights(self, vectors: np.ndarray, rows: np.ndarray, counts: csr_array) -> np.ndarray:
        """Those rows x topics, summing to 1. `counts` has only those rows."""
        if vectors.shape[1] != len(self.centre):
            raise DataError(
                f"The model was fitted to vectors of {len(self.centre):,} numbers, and these have "
                f"{vectors.shape[1]:,}. Make them with the same sentence encoder.",
                public=True,
            )
        weights = np.empty((len(rows), len(self.axes)))

        def fill(first: int) -> None:
            own = slice(first, first + _ROWS_PER_TASK)
            points = unit_rows(vectors[rows[own]] - self.centre)
            weights[own] = softmax(self.scores(points, counts[own]))

        list(map_threads(fill, range(0, len(rows), _ROWS_PER_TASK), "Topic weights"))
        return weights

    def scores(self, points: np.ndarray, counts: csr_array) -> np.ndarray:
        """`points` are vectors less the centre, at length 1."""
        # Unlike `@`, einsum leaves out BLAS, whose last digits depend on the batch.
        meaning = np.einsum("id,kd->ik", points, self.axes)
        return np.asarray(meaning + _evidence(counts) @ self.term_scores + self.offsets, float)

    def scaled(self, factor: float) -> "Boundaries":
        parts = (factor * one for one in (self.axes, self.term_scores, self.offsets))
        return Boundaries(self.centre, *parts)

    def keeping(self, topics: np.ndarray) -> "Boundaries":
        term_scores = np.ascontiguousarray(self.term_scores[:, topics])
        return Boundaries(self.centre, self.axes[topics], term_scores, self.offsets[topics])


def learn_boundaries(
    points: np.ndarray,
    centre: np.ndarray,
    counts: csr_array,
    copies: np.ndarray,
    labels: np.ndarray,
    graph: csr_array,
) -> Boundaries:
    members = membership(labels, copies)
    sizes = members.sum(axis=1)
    means = members @ points / sizes[:, None]
    offs = (one - means[own] for one, own in zip(in_blocks(points), in_blocks(labels), strict=True))
    spread = np.asarray(sum((one.T @ one).astype(float) for one in offs)) / len(points)
    even = max(np.trace(spread) / len(spread), _LEAST_VARIANCE) * np.eye(len(spread))
    axes = np.linalg.solve((1 - _SHRINKAGE) * spread + _SHRINKAGE * even, means.T).T
    offsets = np.log(sizes) - (axes * means).sum(axis=1) / 2
    terms = (membership(labels, np.ones(len(labels))) @ _evidence(counts)).toarray() + _TERM_PRIOR
    term_scores = _WEIGHT_OF_WORDS * np.log(terms / terms.sum(axis=1, keepdims=True))
    parts = (np.ascontiguousarray(one, np.float32) for one in (axes, term_scores.T, offsets))
    rule = Boundaries(centre, *parts)
    some = slice(None, None, len(labels) // _CALIBRATED_ROWS + 1)
    around = (graph[some] @ membership(labels, np.ones(len(labels))).T).toarray()
    return rule.scaled(_sharpness(rule.scores(points[some], counts[some]), around))


def _evidence(counts: csr_array) -> csr_array:
    """A word that is said again tells nothing new."""
    return (counts > 0).astype(np.float32)


def _sharpness(scores: np.ndarray, around: np.ndarray) -> float:
    """The factor with which weights best foretell the clusters of a text's neighbours.

    Both methods are far too sure of themselves without it. The likelihood has one peak.
    """
    wanted = (scores * around).sum(axis=1) / around.sum(axis=1)
    low, high = 1e-6, 1.0
    for _ in range(16):
        middle = (low * high) ** 0.5
        too_sure = (softmax(middle * scores) * scores).sum() >= wanted.sum()
        low, high = (low, middle) if too_sure else (middle, high)
    return float(high)
