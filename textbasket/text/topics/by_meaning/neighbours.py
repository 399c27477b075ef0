"""A graph that joins each text to those most like it, in meaning and in words."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from textbasket.algebra import kernel_arrays, unit_rows
from textbasket.execution.kernels import kernel
from textbasket.execution.threads import map_threads

_WEIGHT_OF_WORDS = 0.3
_ROWS_PER_TASK = 128
_OWN_SHARE = 0.02


def neighbour_graph(points: np.ndarray, tf_idf: csr_array, copies: np.ndarray) -> csr_array:
    """Symmetric; nearer neighbours have stronger links. Every pair is scored, so give a sample."""
    size = len(points)
    each = min(int(np.clip(size // 10, 3, 10)), size - 1)
    by_text = kernel_arrays(tf_idf * _WEIGHT_OF_WORDS, np.float32)
    by_term = kernel_arrays(tf_idf.tocsc(), np.float32)
    found = np.zeros((size, each), np.int32)

    def search(first: int) -> None:
        own = slice(first, first + _ROWS_PER_TASK)
        _choose(points[own] @ points.T, first, *by_text, *by_term, found[own])

    list(map_threads(search, range(0, size if each else 0, _ROWS_PER_TASK), "Finding neighbours"))
    starts = np.arange(size + 1) * each
    strengths = np.tile(np.arange(1, each + 1, dtype=np.float32) ** -0.5, size)
    chosen = csr_array((strengths, found.ravel(), starts), (size, size))
    # The copies of a text would have chosen each other.
    return chosen + chosen.T + diags_array((2 * copies - 1).astype(np.float32))


def smoothed(points: np.ndarray, graph: csr_array) -> np.ndarray:
    """Each point moves to the mean of its neighbours a few times, so that crowds draw together."""
    walk, moved = diags_array(1 / graph.sum(axis=1)) @ graph, points
    for _ in range(int(np.clip(round(len(points) ** 0.5 / 10), 2, 10))):
        moved = walk @ moved
    # Texts with the same neighbours must stay apart, or -k might be more than there are points.
    return unit_rows(unit_rows(moved) + _OWN_SHARE * points)


@kernel
def _choose(
    scores: np.ndarray,
    first: int,
    text_starts: np.ndarray,
    terms: np.ndarray,
    text_values: np.ndarray,
    term_starts: np.ndarray,
    texts: np.ndarray,
    term_values: np.ndarray,
    found: np.ndarray,
) -> None:
    """Add the cosines of the words to those of the meanings, and keep each row's highest."""
    best = np.empty(found.shape[1], np.float32)
    for row in range(len(scores)):
        own = scores[row]
        for cell in range(text_starts[first + row], text_starts[first + row + 1]):
            term = terms[cell]
            for other in range(term_starts[term], term_starts[term + 1]):
                own[texts[other]] += text_values[cell] * term_values[other]
        own[first + row] = -np.inf
        best[:] = -np.inf
        bar = best[0]
        for text in range(len(own)):
            if own[text] > bar:
                place = len(best) - 1
                while place and best[place - 1] < own[text]:
                    best[place], found[row, place] = best[place - 1], found[row, place - 1]
                    place -= 1
                best[place], found[row, place] = own[text], text
                bar = best[len(best) - 1]
