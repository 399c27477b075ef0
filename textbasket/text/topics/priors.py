"""Learning Dirichlet priors from counts (Minka, "Estimating a Dirichlet distribution", 2000).

Equal counts are taken together, as in Wallach, "Structured topic models for language", 2008.
"""

from collections.abc import Iterator

import numpy as np
from scipy.special import digamma, gammaln

_STEPS = 10
_CELLS_AT_ONCE = 1 << 20
# On a tiny or uniform corpus the likeliest prior is zero or infinite.
_SMALLEST, _LARGEST = 1e-4, 100.0


def _filled_cells(table: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The columns and values of the cells that are not zero, a slice at a time."""
    cells = table.reshape(-1)
    for start in range(0, len(cells), _CELLS_AT_ONCE):
        filled = start + np.flatnonzero(cells[start : start + _CELLS_AT_ONCE] != 0)
        yield filled % table.shape[1], cells[filled]


class Tally:
    """How often each count occurs in each topic's column, and each total among the draws."""

    def __init__(self, table: np.ndarray, totals: np.ndarray) -> None:
        keys = np.concatenate([topic << 32 | count for topic, count in _filled_cells(table)])
        keys, self.count_repeats = np.unique(keys, return_counts=True)
        self.topics, self.counts = keys >> 32, keys & 0xFFFFFFFF
        self.totals, self.total_repeats = np.unique(totals, return_counts=True)

    def count_terms(self, function: np.ufunc, prior: np.ndarray | float) -> np.ndarray:
        return self.count_repeats * (function(self.counts + prior) - function(prior))

    def total_term(self, function: np.ufunc, prior_sum: float) -> float:
        terms = self.total_repeats * (function(self.totals + prior_sum) - function(prior_sum))
        return float(terms.sum())

    def log_likelihood(self, prior: np.ndarray | float, prior_sum: float) -> float:
        return float(self.count_terms(gammaln, prior).sum()) - self.total_term(gammaln, prior_sum)


def learn_alpha(documents: Tally, alpha: np.ndarray) -> np.ndarray:
    """A likelier prior on a document's topics, with one value per topic."""
    for _ in range(_STEPS):
        terms = documents.count_terms(digamma, alpha[documents.topics])
        by_topic = np.bincount(documents.topics, terms, len(alpha))
        alpha = alpha * by_topic / documents.total_term(digamma, alpha.sum())
        alpha = alpha.clip(_SMALLEST, _LARGEST)
    return alpha


def learn_beta(words: Tally, beta: float, vocabulary: int) -> float:
    """A likelier prior on a topic's words, with one value for all words."""
    for _ in range(_STEPS):
        beta_sum = vocabulary * beta
        beta *= words.count_terms(digamma, beta).sum() / words.total_term(digamma, beta_sum)
        beta = float(np.clip(beta / vocabulary, _SMALLEST, _LARGEST))
    return beta
