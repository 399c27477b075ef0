"""`bow` and `tfidf`: a matrix, and the long table of its cells."""

from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.core.result import Result
from textbasket.reading.values.column import Column
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.matrix import TermMatrix, count_matrix
from textbasket.text.counting.pruning import Pruning
from textbasket.text.counting.tally import count_tally
from textbasket.text.counting.weights import weighted
from textbasket.text.tables import labels, largest_first, with_groups
from textbasket.text.words.settings import Words


def bag_of_words(corpus: Corpus, words: Words, pruning: Pruning, ngrams: int) -> Result:
    counts = count_matrix(corpus, words, ngrams).pruned(pruning)
    return Result({"bow": partial(_long_table, counts, "count")}, matrix=counts)


def tf_idf(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    ngrams: int,
    scheme: tuple[str, str, str],
    per_doc: int | None,
    by: str | None,
) -> Result:
    if by:
        return _of_groups(corpus, words, pruning, ngrams, scheme, per_doc, corpus.groups(by))
    counts = count_matrix(corpus, words, ngrams, real_words=bool(per_doc), narrow=True)
    weights, order = weighted(counts.pruned(pruning), *scheme), None
    if per_doc:
        weights = weights.with_cells(_heaviest(weights, per_doc))
        order = _falling(weights)
    return Result({"tfidf": partial(_long_table, weights, "tfidf", order)}, matrix=weights)


def _of_groups(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    ngrams: int,
    scheme: tuple[str, str, str],
    per_doc: int | None,
    groups: Column,
) -> Result:
    """Each group is one document."""
    tally = count_tally(corpus, words, (1, ngrams), groups.codes).pruned(len(corpus), pruning)
    used, columns = np.unique(tally.places, return_inverse=True)
    starts = np.searchsorted(tally.groups, np.arange(len(groups.values) + 1))
    terms = tally.phrases.take(used).labels()
    counts = TermMatrix(groups.values, terms, starts, columns.astype(np.int32), tally.counts)
    weights = weighted(counts, *scheme)
    if per_doc:
        kept = _heaviest(weights, per_doc)
        weights, tally = weights.with_cells(kept), tally.take(kept)
    order = _falling(weights)
    tally = tally.take(order)
    term, word = tally.labelled("term")
    figures = {"tfidf": weights.values[order], "count": tally.counts, "per_10k": tally.rates()}
    return Result({"tfidf": with_groups(groups, tally.groups, term | figures | word)}, weights)


def _long_table(matrix: TermMatrix, name: str, order: np.ndarray | None = None) -> pa.Table:
    columns, values = matrix.columns, matrix.values
    if order is not None:
        columns, values = columns[order], values[order]
    table = {
        "doc": labels(matrix.rows(), matrix.docs),
        "term": labels(columns, matrix.terms),
        name: values.astype(np.int64) if values.dtype.kind == "i" else values,
    }
    if matrix.real_words is not None:
        table["word"] = labels(columns, matrix.real_words)
    return pa.table(table)


def _falling(weights: TermMatrix) -> np.ndarray:
    return largest_first(weights.rows(), weights.values)


def _heaviest(weights: TermMatrix, most: int) -> np.ndarray:
    """Marks each row's largest values; on a tie, the earlier terms."""
    rows, values = weights.rows(), weights.values
    cutoffs = np.zeros(len(weights.docs))
    # Partitioning takes Python's time for each row, so short rows are left to the sort.
    for row in np.flatnonzero(np.diff(weights.starts) > max(most, 40)).tolist():
        own = values[weights.starts[row] : weights.starts[row + 1]]
        cutoffs[row] = np.partition(own, -most)[-most]
    candidates = np.flatnonzero(values >= cutoffs[rows])
    kept = np.zeros(len(values), bool)
    kept[candidates[largest_first(rows[candidates], values[candidates], most)]] = True
    return kept
