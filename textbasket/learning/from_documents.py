"""Documents as `Rows`."""

from contextlib import suppress
from dataclasses import replace
from typing import Final

from textbasket.core.errors import DataError, UsageError
from textbasket.core.run import Source
from textbasket.learning.options import MatrixOptions
from textbasket.learning.rows import Rows
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import groups_of
from textbasket.text.corpus.corpus import Corpus, open_corpus
from textbasket.text.counting.matrix import count_matrix
from textbasket.text.options import CorpusOptions
from textbasket.text.words.settings import Words

_MAY_NOT_FIT: Final = ("id", "input_format", "delimiter", "text")


def document_rows(source: Source, options: MatrixOptions, label: str | None) -> Rows:
    words, ngrams = Words.of(options), options.get("ngrams") or 1
    language = options.get("language")
    corpus = open_corpus(source, options, language)
    column = _document_labels(corpus, label) if label else None
    matrix = count_matrix(corpus, words, ngrams, real_words=True)
    terms = matrix.terms

    def others(new: Source) -> Rows:
        opened = _open_like(new, options, language)
        counts = count_matrix(opened, words, ngrams).over(terms).sparse()
        return replace(
            rows, source=opened.name, ids=opened.ids, counts=counts, label=None, shapes=None
        )

    shown = terms if matrix.real_words is None else matrix.real_words
    rows = Rows(
        corpus.name,
        "document",
        corpus.ids,
        terms,
        shown,
        matrix.sparse(),
        column,
        others,
        corpus.is_split,
        corpus.shapes,
    )
    return rows


def _document_labels(corpus: Corpus, label: str) -> Column:
    column = corpus.column(label, "--label")
    if column.name in corpus.text_columns:
        raise UsageError(
            f"The column {column.name} is both the label and part of the text, which would give "
            "the answer away. Name the other columns with --text."
        )
    return groups_of(column) if column.name in corpus.columns else column


def _open_like(source: Source, options: CorpusOptions, language: str | None) -> Corpus:
    """New documents need not be in a table with the same columns."""
    if isinstance(source, Corpus):
        return source
    options = options | {"where": None, "sheet": None}
    if isinstance(source, list):
        options["split"] = None
    # A pipe can be read only once, so it gets no second try.
    for name in () if str(source) == "-" else _MAY_NOT_FIT:
        if options.get(name):
            with suppress(DataError):
                return open_corpus(source, options, language)
            options[name] = None
    return open_corpus(source, options, language)
