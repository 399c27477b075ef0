"""Four ways to fit topics to a matrix of counts in which no document is empty."""

import warnings

import numpy as np

from textbasket.core.errors import DataError, LimitError
from textbasket.core.notes import counted
from textbasket.core.run import current_run
from textbasket.execution.progress import progress
from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.counting.weights import inverse_frequencies, weighted
from textbasket.text.topics.gibbs import MOST_TOKENS, fit_lda
from textbasket.text.topics.model import WITH_PRIORS, Fit, as_counts

MOST_CELLS = 500_000_000
_TOKENS_FOR_STARTS, _MOST_STARTS = 200_000, 5
_SPARE_AXES, _NEGLIGIBLE = 100, 1e-6


def default_iterations(method: str, tokens: int) -> int:
    """A small corpus gets more, since they cost it little."""
    if method == "lda":
        return int(np.clip(10**7 // tokens, 2, 10)) * 100
    if method == "gensim":
        return int(np.clip(10**7 // tokens, 3, 50))
    return {"nmf": 400, "lsa": 5}[method]


def most_topics(counts: TermMatrix, method: str) -> int:
    return len(counts.terms) if method in WITH_PRIORS else min(counts.shape)


def fit_topics(counts: TermMatrix, method: str, topics: int, iterations: int) -> Fit:
    _check_size(counts, method, topics)
    fit = {"lda": _gibbs, "nmf": _nmf, "lsa": _lsa, "gensim": _online}[method]
    return fit(counts, topics, iterations, current_run().seed)


def check_cells(counts: TermMatrix, topics: int) -> None:
    if topics * sum(counts.shape) > MOST_CELLS:
        raise LimitError(
            f"{topics:,} topics for {_size(counts)} are more than {MOST_CELLS:,} weights. "
            "Take fewer topics or fewer documents.",
            public=True,
        )


def _check_size(counts: TermMatrix, method: str, topics: int) -> None:
    if topics > (most := most_topics(counts, method)):
        more = (
            "make more documents with --split paragraph"
            if topics <= len(counts.terms)
            else "keep more terms with --min-df 1"
        )
        raise DataError(
            f"{method} can't find {topics:,} topics in {_size(counts)}. Give -k {most} or less, "
            f"or {more}.",
            public=True,
        )
    check_cells(counts, topics)
    if counts.values.sum() > MOST_TOKENS:
        raise LimitError(
            f"Topics can be fitted to {MOST_TOKENS:,} words at most. Fit them to some of the "
            "documents with --where and --save, and apply them to all with --model.",
            public=True,
        )


def _size(counts: TermMatrix) -> str:
    return f"{counted(len(counts.docs), 'document')} with {counted(len(counts.terms), 'term')}"


def _gibbs(counts: TermMatrix, topics: int, sweeps: int, seed: int) -> Fit:
    # A chain on little text can settle with two subjects in one topic, and more starts are cheap.
    starts = int(np.clip(_TOKENS_FOR_STARTS // counts.values.sum(), 1, _MOST_STARTS))
    found = fit_lda(as_counts(counts), topics, sweeps, seed, starts)
    return Fit("lda", np.ascontiguousarray(found.topic_word), found.alpha, found.beta)


# The others run on one BLAS thread, since more can change the last digits. The limit only
# reaches libraries that are loaded, so it comes after the imports.


def _nmf(counts: TermMatrix, topics: int, iterations: int, seed: int) -> Fit:
    from sklearn.decomposition import NMF
    from threadpoolctl import threadpool_limits

    idf = inverse_frequencies(counts)
    model = NMF(topics, init="nndsvda", max_iter=iterations, random_state=seed)
    with threadpool_limits(1), progress("Topics"), warnings.catch_warnings(action="ignore"):
        model.fit(weighted(counts, "log", idf).sparse())
    return Fit("nmf", np.ascontiguousarray(model.components_, np.float32), idf=idf)


def _lsa(counts: TermMatrix, topics: int, iterations: int, seed: int) -> Fit:
    from sklearn.utils.extmath import randomized_svd
    from threadpoolctl import threadpool_limits

    idf = inverse_frequencies(counts)
    by_term = weighted(counts, "log", idf).sparse().T
    with threadpool_limits(1), progress("Topics"):
        axes, lengths, _ = randomized_svd(
            by_term,
            topics + _SPARE_AXES,
            n_oversamples=0,
            n_iter=iterations,
            power_iteration_normalizer="LU",
            transpose=False,
            random_state=seed,
        )
    # A matrix of low rank has fewer axes than were asked for, and the rest are rounding errors.
    unexplained = np.cumsum(lengths[::-1] ** 2)[::-1]
    real = min(topics, int(np.count_nonzero(unexplained > _NEGLIGIBLE * unexplained[0])))
    loadings = np.zeros((topics, len(idf)), np.float32)
    loadings[:real] = axes[:, :real].T
    # An axis has two ends and no natural sign. The topic is the heavier end.
    loadings[(loadings * np.abs(loadings)).sum(axis=1) < 0] *= -1
    loadings[np.abs(loadings) < 1e-7] = 0
    return Fit("lsa", loadings, idf=idf)


def _online(counts: TermMatrix, topics: int, passes: int, seed: int) -> Fit:
    from gensim.models import LdaModel
    from threadpoolctl import threadpool_limits

    # Online learning takes the documents to come in random order, and files are often sorted.
    shuffled = take_documents(counts, np.random.default_rng(seed).permutation(len(counts.docs)))
    corpus, dictionary = shuffled.to_gensim()
    with threadpool_limits(1), progress("Topics"):
        model = LdaModel(
            corpus,
            topics,
            dictionary,
            passes=passes,
            alpha="auto" if topics > 1 else "symmetric",  # Learning it would divide 0 by 0.
            eval_every=None,
            random_state=seed,
            dtype=np.float64,
        )
    return Fit("gensim", model.state.sstats.astype(np.float32), model.alpha, float(model.eta[0]))


def take_documents(counts: TermMatrix, rows: np.ndarray) -> TermMatrix:
    taken = counts.sparse()[rows]
    starts = taken.indptr.astype(np.int64)
    return TermMatrix(counts.docs.take(rows), counts.terms, starts, taken.indices, taken.data)
