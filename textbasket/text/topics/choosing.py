"""-k auto: fit a range of sizes, and keep the one whose topics are most coherent and distinct."""

import numpy as np
import pyarrow as pa

from textbasket.core.notes import note
from textbasket.core.run import current_run
from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.topics.coherence import coherence, leading_terms
from textbasket.text.topics.methods import (
    default_iterations,
    fit_topics,
    most_topics,
    take_documents,
)
from textbasket.text.topics.model import Fit

_SIZES = (2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
_DOCUMENTS_PER_TOPIC = 4
_TRIAL_TOKENS = 400_000
_TRIAL_ITERATIONS = {"lda": 300, "gensim": 5}


def choose_size(counts: TermMatrix, method: str, iterations: int | None) -> tuple[int, pa.Table]:
    """The best number of topics, and the scores of all that were tried."""
    sample = _sample(counts)
    most = min(most_topics(sample, method), max(len(sample.docs) // _DOCUMENTS_PER_TOPIC, 5))
    sizes = [size for size in _SIZES if size <= most] or [1]
    iterations = iterations or _TRIAL_ITERATIONS.get(method) or default_iterations(method, 1)
    fits = (fit_topics(sample, method, size, iterations) for size in sizes)
    measures = np.array([coherence_and_diversity(fit, counts) for fit in fits])
    coherences, diversities = measures.T
    # Their product, except that repeated terms must lower a negative coherence too.
    scores = coherences - np.abs(coherences) * (1 - diversities)
    best = int(np.argmax(scores.round(9)))
    lines = ["   k  coherence  diversity   score"] + [
        f"{size:4} {one:10.3f} {diversity:10.2f} {score:7.3f}"
        for size, one, diversity, score in zip(sizes, coherences, diversities, scores, strict=True)
    ]
    on = "" if sample is counts else f" on a sample of {len(sample.docs):,} documents"
    note("\n".join([f"Tried {sizes[0]} to {sizes[-1]} topics{on}:", *lines]), public=True)
    edge = " It is the most that was tried; a larger -k may do better." * (sizes[best] == sizes[-1])
    note(
        f"Chose -k {sizes[best]}, which has the best score: its topics' top terms occur together "
        f"(coherence) and differ from topic to topic (diversity).{edge}",
        public=True,
    )
    return sizes[best], scores_table(sizes, measures, scores, best)


def coherence_and_diversity(fit: Fit, counts: TermMatrix) -> tuple[float, float]:
    topics = leading_terms(fit)
    terms = np.concatenate(topics)
    return coherence(topics, counts).mean(), len(np.unique(terms)) / max(len(terms), 1)


def scores_table(sizes: list[int], measures: np.ndarray, scores: np.ndarray, best: int) -> pa.Table:
    columns = {"k": sizes, "coherence": measures[:, 0], "diversity": measures[:, 1]}
    return pa.table(columns | {"score": scores, "chosen": np.arange(len(sizes)) == best})


def _sample(counts: TermMatrix) -> TermMatrix:
    documents = len(counts.docs)
    size = max(documents * _TRIAL_TOKENS // int(counts.values.sum()), 500)
    if size >= documents:
        return counts
    random = np.random.default_rng(current_run().seed)
    return take_documents(counts, np.sort(random.choice(documents, size, replace=False)))
