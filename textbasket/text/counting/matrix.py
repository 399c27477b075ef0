"""The documents x terms matrix, with its labels."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.execution.memory import release_unused
from textbasket.execution.threads import map_threads
from textbasket.reading.values.column import places_in
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.phrases import PhraseMerger, Phrases, count_phrases
from textbasket.text.counting.pruning import Pruning, note_no_words
from textbasket.text.counting.real_words import CommonestForms, stemmed_forms
from textbasket.text.counting.sparse_counts import Cells, sort_cells
from textbasket.text.optional import require_gensim
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens


@dataclass(frozen=True, repr=False)
class TermMatrix:
    """A sparse matrix of documents x terms, with its labels.

    `to_scipy()` and `to_gensim()` hand it to other libraries. `docs` and `terms` are the labels.
    Row r holds `values[starts[r] : starts[r + 1]]`, in those `columns`, which rise.
    """

    docs: pa.Array
    terms: pa.Array
    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    real_words: pa.Array | None = None
    """If asked for with stems: the commonest real word for each term."""

    def __repr__(self) -> str:
        return f"<textbasket matrix: {len(self.docs):,} documents x {len(self.terms):,} terms>"

    @property
    def shape(self) -> tuple[int, int]:
        """The number of documents, and of terms."""
        return len(self.docs), len(self.terms)

    def to_scipy(self) -> tuple[Any, list[str], list[str]]:
        """A `csr_array`, its rows' labels and its columns' labels."""
        return self.sparse(), self.docs.to_pylist(), self.terms.to_pylist()

    def sparse(self) -> Any:
        """A SciPy `csr_array` over the same memory."""
        from scipy.sparse import csr_array

        # SciPy would widen the columns to match, and scikit-learn often refuses wide ones.
        starts = self.starts.astype(np.int32) if len(self.values) < 2**31 else self.starts
        return csr_array((self.values, self.columns, starts), self.shape)

    def to_gensim(self) -> tuple[Any, Any]:
        """A gensim corpus and its `Dictionary`. It needs gensim, which Python 3.14 lacks."""
        require_gensim("to_gensim()", "use to_scipy()")
        from gensim.corpora import Dictionary
        from gensim.matutils import Sparse2Corpus

        dictionary = Dictionary()
        dictionary.token2id = {term: place for place, term in enumerate(self.terms.to_pylist())}
        totals = np.bincount(self.columns, self.values, len(self.terms)).astype(self.values.dtype)
        dictionary.cfs = dict(enumerate(totals.tolist()))
        dictionary.dfs = dict(enumerate(self.document_frequencies().tolist()))
        dictionary.num_docs, dictionary.num_nnz = len(self.docs), len(self.values)
        dictionary.num_pos = totals.sum().item()
        return Sparse2Corpus(self.sparse(), documents_columns=False), dictionary

    def document_frequencies(self) -> np.ndarray:
        """How many documents have each term."""
        frequencies = np.zeros(len(self.terms), np.int64)
        np.add.at(frequencies, self.columns, 1)
        return frequencies

    def rows(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self.docs), dtype=np.int32), np.diff(self.starts))

    def pruned(self, pruning: Pruning) -> "TermMatrix":
        """Without the terms that are in too few or too many documents, and with a note of them."""
        if not pruning:
            return self
        return self.keeping(pruning.kept(self.document_frequencies(), len(self.docs)))

    def keeping(self, terms: np.ndarray) -> "TermMatrix":
        """Only the terms that are marked true."""
        kept = self.with_cells(terms[self.columns])
        return replace(
            kept,
            terms=self.terms.filter(terms),
            columns=(np.cumsum(terms, dtype=np.int32) - 1)[kept.columns],
            real_words=None if self.real_words is None else self.real_words.filter(terms),
        )

    def with_cells(self, kept: np.ndarray) -> "TermMatrix":
        """Only the values that are marked true."""
        cells = np.flatnonzero(kept)
        starts = np.searchsorted(cells, self.starts)
        return replace(self, starts=starts, columns=self.columns[cells], values=self.values[cells])

    def over(self, vocabulary: pa.Array) -> "TermMatrix":
        """With exactly these terms as its columns, as a fitted model needs."""
        places = places_in(vocabulary, self.terms)
        kept = self.with_cells((places >= 0)[self.columns])
        columns = places[kept.columns]
        order = np.argsort(kept.rows().astype(np.int64) << 32 | columns, kind="stable")
        return TermMatrix(self.docs, vocabulary, kept.starts, columns[order], kept.values[order])


def count_matrix(
    corpus: Corpus, words: Words, ngrams: int = 1, *, real_words: bool = False, narrow: bool = False
) -> TermMatrix:
    """Counts of every n-gram up to that length, unpruned. Terms are in alphabetical order.

    `narrow` counts are in the smallest integers that hold them: fit to weigh, but not to add.
    """
    count = partial(_count_part, ngrams, real_words and words.stem)
    merger, cells, commonest = PhraseMerger(), [], CommonestForms()
    for part_phrases, part_cells, forms in corpus.map_tokens(count, words, "Counting"):
        merger.add(part_phrases)
        cells.append(part_cells)
        commonest.add(forms)
    release_unused()
    merged, places = merger.finish()
    release_unused()
    if not len(merged):
        note_no_words(words, len(corpus))
    shown = commonest.of(merged.words)
    terms, real_terms = merged.labels(), None if shown is None else merged.labels(shown)
    del merged
    kind = np.result_type(*{part.counts.dtype for part in cells}) if narrow else np.dtype(np.int32)
    matrix = TermMatrix(corpus.ids, terms, *_stacked(cells, places, kind), real_terms)
    release_unused()
    return matrix


def _count_part(ngrams: int, forms: bool, tokens: Tokens) -> tuple[Phrases, Cells, pa.Table | None]:
    phrases, cells = count_phrases(tokens, 1, ngrams)
    return phrases, cells.packed(), stemmed_forms(tokens) if forms else None


def _stacked(parts: list[Any], places: list[Any], kind: np.dtype) -> Cells:
    """The parts' rows as one matrix. The lists are emptied on the way, to free memory."""
    offsets = np.cumsum([0, *(len(part.columns) for part in parts)])
    ends = [
        offset + part.starts[1:].astype(np.int64)
        for part, offset in zip(parts, offsets, strict=False)
    ]
    columns, counts = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], kind)

    def place(number: int) -> None:
        own = slice(offsets[number], offsets[number + 1])
        counts[own] = sort_cells(parts[number], places[number], columns[own])
        parts[number] = places[number] = None

    list(map_threads(place, range(len(parts)), "Merging"))
    return Cells(np.concatenate([[0], *ends]), columns, counts)
