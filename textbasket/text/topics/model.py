"""A fitted topic model: all that it takes to describe the topics and to weigh new documents."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.counting.weights import weighted
from textbasket.text.topics.counts import Counts
from textbasket.text.topics.factors import mixtures
from textbasket.text.topics.inference import infer
from textbasket.text.words.settings import Words

if TYPE_CHECKING:
    from textbasket.text.embeddings.embedding import SavedEmbedding
    from textbasket.text.topics.by_meaning.boundaries import Boundaries

METHODS = ("lda", "nmf", "lsa", "gensim", "embedding")
WITH_PRIORS = ("lda", "gensim")


@dataclass(frozen=True)
class Fit:
    """What a method learns. Its topics are in no order yet."""

    method: str
    topic_word: np.ndarray
    """Topics x terms: loadings on TF-IDF for nmf and lsa, and otherwise counts of tokens."""
    alpha: np.ndarray | None = None
    beta: float = 0.0
    idf: np.ndarray | None = None
    boundaries: "Boundaries | None" = None
    """For embedding, whose documents are weighed by these and not by `document_weights`."""

    @cached_property
    def strengths(self) -> np.ndarray:
        """Topics x terms, and 0 where a topic does not use a term."""
        if self.method == "lsa":
            return np.maximum(self.topic_word, 0) ** 2
        return self.topic_word

    def without_empty_topics(self) -> "Fit":
        used = self.strengths.any(axis=1)
        alpha = None if self.alpha is None else self.alpha[used]
        return replace(self, topic_word=self.topic_word[used], alpha=alpha)

    def term_weights(self, topic: int) -> np.ndarray:
        """They sum to 1, unless the topic is empty."""
        smoothed = self.strengths[topic].astype(np.float64) + self.beta
        return np.asarray(smoothed / (smoothed.sum() or 1))

    def top_terms(self, topic: int, most: int, scores: np.ndarray | None = None) -> np.ndarray:
        """The topic's own terms by falling score, which is their weight unless given."""
        used = np.flatnonzero(self.strengths[topic] > 0)
        values = (self.strengths[topic] if scores is None else scores)[used]
        return used[np.argsort(-values, kind="stable")[:most]]

    def document_weights(self, counts: TermMatrix) -> np.ndarray:
        """Documents x topics, with rows that sum to 1. No row depends on another."""
        if self.alpha is not None:
            return infer(as_counts(counts), self.topic_word, self.alpha, self.beta)
        assert self.idf is not None
        products = weighted(counts, "log", self.idf).sparse() @ self.topic_word.T.astype(float)
        if self.method == "lsa":
            weights = np.maximum(products, 0) ** 2
        else:
            weights = mixtures(products, self.topic_word) * self.topic_word.sum(1, dtype=float)
        weights[~weights.any(axis=1)] = 1
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Found:
    fit: Fit
    weights: np.ndarray
    """Documents x the rows of the fit."""
    scores: pa.Table | Callable[[], pa.Table] | None
    """What -k auto tried."""


@dataclass(frozen=True)
class TopicModel:
    fit: Fit
    words: Words
    terms: pa.Array
    real_words: pa.Array | None
    """With stems: the commonest real word for each term."""
    term_counts: np.ndarray
    order: np.ndarray
    """Topic n is row `order[n - 1]` of the fit."""
    coherence: np.ndarray
    """For each row of the fit, in the documents that it was fitted to."""
    ngrams: int = 1
    names: list[str] | None = None
    """In the order of the topics' numbers. A file of version 1 has none."""
    embedding: "SavedEmbedding | None" = None


def as_counts(matrix: TermMatrix) -> Counts:
    return Counts(matrix.starts, matrix.columns, matrix.values, len(matrix.terms))
