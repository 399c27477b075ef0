"""Documents as `Rows`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from textbasket.core.errors import DataError, UsageError
from textbasket.learning.rows import Rows
from textbasket.reading.values.column import Column
from textbasket.reading.values.conditions import groups_of
from textbasket.text.corpus.corpus import Corpus, open_corpus
from textbasket.text.counting.matrix import count_matrix
from textbasket.text.words.settings import Words


def document_rows(source: Any, options: Mapping[str, Any], label: str | None) -> Rows:
    words, ngrams = Words.of(options), options.get("ngrams") or 1
    corpus = open_corpus(source, options)
    column = _document_labels(corpus, label) if label else None
    matrix = count_matrix(corpus, words, ngrams, real_words=True)
    terms = matrix.terms

    def others(new: Any) -> Rows:
        opened = _open_like(new, options)
        counts = count_matrix(opened, words, ngrams).over(terms).sparse()
        return replace(rows, source=opened.name, ids=opened.ids, counts=counts, label=None)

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


def _open_like(source: Any, options: Mapping[str, Any]) -> Corpus:
    """New documents need not be in a table with the same columns."""
    if isinstance(source, Corpus):
        return source
    options = {**options, "where": None, "sheet": None}
    if isinstance(source, list):
        options |= {"split": None}
    # A pipe can be read only once, so it gets no second try.
    for name in () if str(source) == "-" else ("id", "input_format", "delimiter", "text"):
        if options[name]:
            with suppress(DataError):
                return open_corpus(source, options)
            options[name] = None
    return open_corpus(source, options)
