"""NPMI coherence over documents (Bouma, 2009; Lau, Newman and Baldwin, 2014)."""

import numpy as np

from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.topics.model import Fit

TOP_TERMS = 10


def leading_terms(fit: Fit) -> list[np.ndarray]:
    return [fit.top_terms(topic, TOP_TERMS) for topic in range(len(fit.topic_word))]


def coherence(topics: list[np.ndarray], counts: TermMatrix) -> np.ndarray:
    """For each list of terms, the mean NPMI of its pairs; 0 if it has no pair."""
    wanted = np.unique(np.concatenate(topics))
    present = (counts.sparse()[:, wanted] > 0).astype(np.int32).tocsc()
    means = np.zeros(len(topics))
    for topic, terms in enumerate(topics):
        if len(terms) > 1:
            own = present[:, np.searchsorted(wanted, terms)]
            means[topic] = _npmi((own.T @ own).toarray() / len(counts.docs)).mean()
    return means


def _npmi(shares: np.ndarray) -> np.ndarray:
    """-1 for terms that never meet, and 0 for two that are everywhere, as that shows nothing."""
    first, second = np.triu_indices(len(shares), 1)
    both, alone = shares[first, second], shares.diagonal()
    with np.errstate(divide="ignore", invalid="ignore"):
        npmi = np.log(both / (alone[first] * alone[second])) / -np.log(both)
    return np.select([both == 0, both == 1], [-1, 0], npmi.clip(-1, 1))
