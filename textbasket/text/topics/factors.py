"""A document as a mixture of fixed NMF topics: non-negative least squares by coordinate descent.

scikit-learn's `transform` stops when the whole batch has settled, so a document's weights would
depend on its neighbours.
"""

import numpy as np

from textbasket.execution.kernels import kernel
from textbasket.execution.threads import map_threads

_MOST_PASSES = 200
_TOLERANCE = 1e-7
_DOCUMENTS_PER_TASK = 256


def mixtures(products: np.ndarray, topic_word: np.ndarray) -> np.ndarray:
    """`products` holds each document's dot product with each topic."""
    # Unlike `@`, einsum leaves out BLAS, whose threads can change the last digits.
    overlaps = np.einsum("it,jt->ij", topic_word, topic_word, dtype=np.float64)
    products = np.ascontiguousarray(products, np.float64)
    weights = np.zeros_like(products)

    def fill(first: int) -> None:
        rows = slice(first, first + _DOCUMENTS_PER_TASK)
        _descend(products[rows], overlaps, weights[rows])

    list(map_threads(fill, range(0, len(weights), _DOCUMENTS_PER_TASK), "Topic weights"))
    return weights


@kernel
def _descend(products: np.ndarray, overlaps: np.ndarray, weights: np.ndarray) -> None:
    for document in range(len(weights)):
        unexplained, own = products[document].copy(), weights[document]
        for _ in range(_MOST_PASSES):
            moved = total = 0.0
            for topic in range(len(own)):
                if overlaps[topic, topic] == 0:
                    continue
                step = max(unexplained[topic] / overlaps[topic, topic], -own[topic])
                if step != 0:
                    own[topic] += step
                    for other in range(len(own)):
                        unexplained[other] -= step * overlaps[topic, other]
                moved += abs(step)
                total += own[topic]
            if moved <= _TOLERANCE * total:
                break
