"""Documents as `Rows`."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Final, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import muted
from textbasket.core.options import declare_group
from textbasket.core.run import Source
from textbasket.learning.options import MatrixOptions, WeightOptions
from textbasket.learning.rows import Rows, Ties
from textbasket.learning.settings import Needs
from textbasket.reading.files import is_paths, source_paths
from textbasket.reading.names import first_present
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import groups_of
from textbasket.text.corpus.corpus import Corpus, corpus_of_texts, open_corpus
from textbasket.text.corpus.parts import Batch
from textbasket.text.counting.matrix import count_matrix
from textbasket.text.embeddings.embedding import Embedder, SavedEmbedding
from textbasket.text.options import LONGEST_NGRAM, CorpusOptions
from textbasket.text.words.saving import saved_words, words_fields
from textbasket.text.words.settings import Words
from textbasket.writing.model_files import SavedModel

_MAY_NOT_FIT: Final = ("id", "input_format", "delimiter", "text")
_SAVED: Final = ("text", "id", "split")
# In longer texts, pairs of words take several times as long and add next to nothing.
_SHORT_BYTES = 600


@dataclass(frozen=True)
class DocumentReading:
    terms: pa.Array
    words: Words
    ngrams: int
    embedder: Embedder | None
    like: CorpusOptions
    """How the first source was read, as far as that may fit another."""
    given: CorpusOptions = field(default_factory=CorpusOptions)
    """What was said of the new source itself."""

    def __call__(self, source: Source, label: str | None = None) -> Rows:
        corpus = self._open(source)
        label = label and first_present(corpus.columns, [label])
        label = None if label in corpus.text_columns else label
        corpus = corpus.held(tokens=False) if label or self.embedder else corpus
        counts = count_matrix(corpus, self.words, self.ngrams).over(self.terms).sparse()
        rows = self.rows(corpus, counts)
        if not label:
            return rows
        return replace(rows, label=_document_labels(corpus, label), shapes=corpus.shapes)

    def rows(self, corpus: Corpus, counts: csr_array) -> Rows:
        vectors = self.embedder.of_corpus(corpus) if self.embedder else None
        terms = self.terms
        return Rows(
            corpus.name, "document", corpus.ids, terms, terms, counts, None, self, vectors=vectors
        )

    def query(self, text: str) -> tuple[csr_array, np.ndarray | None]:
        """Its counts and its vector. So short a text is taken to be in the corpus's language."""
        with muted():
            counts = count_matrix(corpus_of_texts([text]), self.words, self.ngrams)
        vector = self.embedder.of_texts([text]) if self.embedder else None
        return counts.over(self.terms).sparse(), vector

    def fields(self) -> dict[str, object]:
        return {
            "rows": "documents",
            "reading": {name: self.like[name] for name in _SAVED if self.like.get(name)},
            "words": words_fields(self.words),
            "ngrams": self.ngrams,
            "embedding": self.embedder.fields() if self.embedder else None,
        }

    @classmethod
    def saved(cls, saved: SavedModel, terms: pa.Array, given: WeightOptions) -> "DocumentReading":
        declared, like = declare_group(CorpusOptions), saved.field("reading", dict)
        words, ngrams, embedder = saved_words(saved), saved.field("ngrams", int), None
        saved.require(set(like) <= set(_SAVED) and 1 <= ngrams <= LONGEST_NGRAM)
        like = {name: declared[name].check(value) for name, value in like.items()}
        if saved.fields["embedding"] is not None:
            embedder = SavedEmbedding.of(saved).embedder(given, given.get("language"))
        own = {name: value for name, value in given.items() if name in declared and value}
        like = {name: value for name, value in like.items() if name not in own}
        return cls(
            terms, words, ngrams, embedder, cast(CorpusOptions, like), cast(CorpusOptions, own)
        )

    def _open(self, source: Source) -> Corpus:
        """New documents need not be in a table with the same columns."""
        language = None if self.words.recognition == "on" else self.words.language
        if isinstance(source, Corpus):
            return open_corpus(source, self.given, language) if self.given else source
        like = self.like.copy()
        if isinstance(source, list) and not is_paths(source):
            like["split"] = None
        # A pipe can be read only once, so it gets no second try.
        for name in () if "-" in map(str, source_paths(source)) else _MAY_NOT_FIT:
            if like.get(name):
                with suppress(DataError):
                    return open_corpus(source, like | self.given, language)
                like[name] = None
        return open_corpus(source, like | self.given, language)


def document_rows(source: Source, options: MatrixOptions, needs: Needs, label: str | None) -> Rows:
    words, language = Words.of(options, drop=needs.drop, keep=needs.keep), options.get("language")
    embedder = None
    if needs.vectors:
        embedder = Embedder.of(cast(WeightOptions, options), words.drop, language)
    corpus = open_corpus(source, options, language)
    corpus = corpus.held(tokens=False) if label or embedder else corpus
    column = _document_labels(corpus, label) if label else None
    ties = _ties(corpus, needs.fold_by) if needs.ties else None
    pairs = needs.pairs and sum(corpus.map(_bytes, "Reading")) <= _SHORT_BYTES * len(corpus)
    if pairs:
        with muted():
            words = Words.of(options, drop=needs.drop, keep="stopwords")
    words, ngrams = corpus.settled(words), options.get("ngrams") or 1 + pairs
    matrix = count_matrix(corpus, words, ngrams, real_words=True)
    like: CorpusOptions = options.copy()
    like["where"], like["sheet"], like["distinct"] = None, None, False
    reading = DocumentReading(matrix.terms, words, ngrams, embedder, like)
    return replace(
        reading.rows(corpus, matrix.sparse()),
        shown=matrix.terms if matrix.real_words is None else matrix.real_words,
        label=column,
        shapes=corpus.shapes,
        ties=ties,
        copies=Ties(corpus.copies().kept, "copies of a text") if needs.ties else None,
    )


def _bytes(batch: Batch) -> int:
    return pc.sum(pc.binary_length(batch.texts)).as_py() or 0


def _ties(corpus: Corpus, fold_by: str | None) -> Ties | None:
    if fold_by:
        column = _values(corpus, fold_by, "--fold-by")
        return Ties(column.codes, f"documents of one {column.name}", is_asked_for=True)
    if not corpus.is_split:
        return None
    wholes = pc.replace_substring_regex(corpus.ids, r":\d+(#\d+)?$", "")
    return Ties(wholes.dictionary_encode().indices.to_numpy(), "pieces of a document")


def _values(corpus: Corpus, name: str, flag: str) -> Column:
    column = corpus.column(name, flag)
    return groups_of(column) if column.name in corpus.columns else column


def _document_labels(corpus: Corpus, label: str) -> Column:
    column = _values(corpus, label, "--label")
    if column.name in corpus.text_columns:
        raise UsageError(
            f"The column {column.name} is both the label and part of the text, which would give "
            "the answer away. Name the other columns with --text."
        )
    return column
