"""Topic weights for new documents, with the topics held fixed.

The method is CVB0 (Asuncion, Welling, Smyth and Teh, "On smoothing and inference for topic
models", 2009): the Gibbs update with expected counts in place of drawn ones. Nothing is random,
and no document sees another.
"""

import numba
import numpy as np

from textbasket.execution.kernels import kernel
from textbasket.execution.threads import map_threads
from textbasket.text.topics.counts import Counts

_MOST_PASSES = 200
_TOLERANCE = 1e-3
"""A document is settled when less than this share of its tokens moves in a pass."""
_DOCUMENTS_PER_TASK = 64


def infer(counts: Counts, topic_word: np.ndarray, alpha: np.ndarray, beta: float) -> np.ndarray:
    """Documents x topics, with rows that sum to 1. A document with no word gets the prior."""
    alpha = np.ascontiguousarray(alpha, np.float64)
    if alpha.ndim != 1 or topic_word.shape != (len(alpha), counts.vocabulary):
        raise ValueError("The topics, the prior and the vocabulary differ in size.")
    priors = np.append(alpha, beta)
    if not (np.isfinite(priors).all() and priors.min() > 0 and topic_word.min() >= 0):
        raise ValueError("Priors must be positive and finite, and counts must not be negative.")
    word_topic = np.array(topic_word.T, np.float32, order="C")
    word_topic += beta
    word_topic /= topic_word.sum(axis=1) + beta * counts.vocabulary
    weights = np.empty((len(counts.starts) - 1, len(alpha)))
    stop = np.zeros(1, np.uint8)

    def fill(first: int) -> None:
        last = first + _DOCUMENTS_PER_TASK
        starts, rows = counts.starts[first : last + 1], weights[first:last]
        _expect_counts(starts, counts.words, counts.counts, word_topic, alpha, rows, stop)

    list(map_threads(fill, range(0, len(weights), _DOCUMENTS_PER_TASK), "Topic weights", stop))
    weights += alpha
    weights /= weights.sum(axis=1, keepdims=True)
    return weights


@kernel
def _expect_counts(
    starts: np.ndarray,
    words: np.ndarray,
    counts: np.ndarray,
    word_topic: np.ndarray,
    alpha: np.ndarray,
    expected: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Fill `expected` with the number of tokens that each document has in each topic."""
    scratch = np.empty(len(alpha))
    for document in range(len(expected)):
        first, last = starts[document], starts[document + 1]
        in_document = expected[document]
        in_document[:] = 0
        shares = np.zeros((last - first, len(alpha)), np.float32)
        for _ in range(_MOST_PASSES):
            moved, length = 0.0, 0
            for cell in range(first, last):
                if stop[0]:
                    return
                in_topics, count = word_topic[words[cell]], counts[cell]
                moved += _share(shares[cell - first], count, in_topics, in_document, alpha, scratch)
                length += count
            if moved <= _TOLERANCE * length:
                break


# Leave to reorder the sums lets the compiler use vectors. The order is fixed once it is compiled.
@numba.njit(fastmath={"reassoc"}, error_model="numpy", forceinline=True, _nrt=False)
def _share(
    shares: np.ndarray,
    count: int,
    in_topics: np.ndarray,
    in_document: np.ndarray,
    alpha: np.ndarray,
    weights: np.ndarray,
) -> float:
    """Share one word's tokens among the topics anew, and return how many moved."""
    total = 0.0
    for topic in range(len(alpha)):
        others = max(in_document[topic] - shares[topic], 0.0)
        weights[topic] = (others + alpha[topic]) * in_topics[topic]
        total += weights[topic]
    moved, scale = 0.0, 1 / total
    for topic in range(len(alpha)):
        before = np.float64(shares[topic])
        shares[topic] = weights[topic] * scale
        change = count * (shares[topic] - before)
        in_document[topic] += change
        moved += abs(change)
    return moved / 2
