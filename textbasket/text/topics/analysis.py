"""`topics` from end to end: fit a model or load one, weigh the documents, and say what was done."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, listed, muted, note, warn
from textbasket.core.options import flag_of
from textbasket.core.result import Result
from textbasket.reading.values.column import Column
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.matrix import TermMatrix, count_matrix
from textbasket.text.counting.pruning import Pruning
from textbasket.text.embeddings.embedding import Embedder
from textbasket.text.options import WordOptions, word_option_names
from textbasket.text.topics import methods
from textbasket.text.topics.choosing import choose_size
from textbasket.text.topics.coherence import coherence, leading_terms
from textbasket.text.topics.model import Fit, Found, TopicModel
from textbasket.text.topics.tables import TopicTables
from textbasket.text.topics.vocabulary import pruned_for_topics
from textbasket.text.words.settings import Words

_DEFAULT_TOPICS = 10
_FEW_DOCUMENTS = 10
_SHORT_TEXT = 20
"""In words that are counted, which are about half of all."""


@dataclass(frozen=True)
class Settings:
    """How to fit. None leaves the choice open."""

    k: int | Literal["auto"] | None
    method: str | None
    iterations: int | None
    ngrams: int | None


def find_topics(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    settings: Settings,
    embedder: Embedder | None,
    by: str | None,
    per_topic: int,
) -> tuple[TopicTables, Result]:
    """By meaning if there is an embedder, and otherwise by words."""
    groups, ngrams = corpus.groups(by) if by else None, settings.ngrams or 1
    whole = count_matrix(corpus, words, ngrams, real_words=True)
    if settings.method is None and embedder is None and ngrams == 1:
        _note_short_texts(whole, words.language)
    whole = pruned_for_topics(whole, pruning)
    if not len(corpus):
        raise DataError(f"{corpus.name} has no document left. Loosen --where.", public=True)
    if not len(whole.terms):
        raise DataError(
            f"{corpus.name} has no words left to find topics in. Check --text, and loosen "
            "--min-df, --max-df or --stopwords.",
            public=True,
        )
    vectors = None if embedder is None else embedder.of_corpus(corpus)
    counts, rows = _usable(whole, vectors)
    if len(rows) < _FEW_DOCUMENTS:
        warn(
            f"Topics are words that share documents, and {counted(len(rows), 'document')} can't "
            "show that well. --split paragraph makes each paragraph a document.",
            public=True,
        )
    if vectors is None:
        found = _fit_by_words(counts, settings)
    else:
        from textbasket.text.topics.by_meaning.fitting import fit_by_meaning

        k = settings.k or _DEFAULT_TOPICS
        found = fit_by_meaning(vectors, rows, counts, k, exact=isinstance(settings.k, int))
        _note_fit(found.fit, f"{counted(len(rows), 'document')} (--method embedding)", settings)
    leading = leading_terms(found.fit)
    is_empty = np.array([not len(terms) for terms in leading])
    if vectors is not None:
        is_empty[found.weights.argmax(axis=1)] = False  # Its texts may be all stop words.
    if empty := int(is_empty.sum()):
        warn(
            f"{empty:,} of the {len(leading):,} topics got no words. The text holds fewer: "
            "lower -k.",
            public=True,
        )
    order = np.argsort(-found.weights.sum(axis=0), kind="stable")
    totals = np.bincount(counts.columns, counts.values, len(counts.terms)).astype(np.int64)
    model = TopicModel(
        found.fit,
        words,
        counts.terms,
        counts.real_words,
        np.maximum(totals, 1),
        order,
        coherence(leading, counts),
        ngrams,
    )
    tables = _tables(model, corpus, counts, rows, found.weights, per_topic, is_fitted_here=True)
    return tables, _result(tables, groups, {} if found.scores is None else {"scores": found.scores})


def _fit_by_words(counts: TermMatrix, settings: Settings) -> Found:
    method, scores = settings.method or "lda", None
    if settings.k == "auto":
        k, scores = choose_size(counts, method, settings.iterations)
    else:
        k = int(settings.k or min(_DEFAULT_TOPICS, *counts.shape))
    tokens = int(counts.values.sum())
    iterations = settings.iterations or methods.default_iterations(method, tokens)
    fit = methods.fit_topics(counts, method, k, iterations)
    if not isinstance(settings.k, int):
        fit = fit.without_empty_topics()
    size = f"{counted(tokens, 'word')} of {counted(len(counts.terms), 'term')}"
    _note_fit(fit, f"{size} (--method {method} --iterations {iterations})", settings)
    return Found(fit, fit.document_weights(counts), scores)


def _note_fit(fit: Fit, data: str, settings: Settings) -> None:
    advice = "" if settings.k else " -k sets the number of topics, and -k auto chooses it."
    note(f"Fitted {counted(len(fit.topic_word), 'topic')} to {data}.{advice}", public=True)


def _note_short_texts(counts: TermMatrix, language: str) -> None:
    lengths = _lengths(counts)[np.diff(counts.starts) > 0]
    if len(lengths) >= _FEW_DOCUMENTS and (usual := np.median(lengths)) <= _SHORT_TEXT:
        model = "" if language == "en" else ", with a multilingual --embedding-model"
        note(
            f"The texts are short: the median is {counted(round(usual), 'word')}, without stop "
            f"words. --method embedding finds better topics in such texts{model}.",
            public=True,
        )


def apply_topics(
    model: TopicModel, corpus: Corpus, embedder: Embedder | None, by: str | None, per_topic: int
) -> Result:
    groups = corpus.groups(by) if by else None
    found = count_matrix(corpus, model.words, model.ngrams)
    vectors = None if embedder is None else embedder.of_corpus(corpus)
    counts, rows = _usable(found.over(model.terms), vectors)
    methods.check_cells(counts, len(model.order))
    known = counts.values.sum() / max(found.values.sum(), 1)
    note(
        f"Applied {counted(len(model.order), 'saved topic')} ({model.fit.method}), which know "
        f"{known:.0%} of these documents' {'words' if model.ngrams == 1 else 'terms'}.",
        public=True,
    )
    if (boundaries := model.fit.boundaries) is None or vectors is None:
        weights = model.fit.document_weights(counts)
    else:
        weights = boundaries.weights(vectors, rows, counts.sparse())
    tables = _tables(model, corpus, counts, rows, weights, per_topic, is_fitted_here=False)
    return _result(tables, groups, {})


def check_against(model: TopicModel, path: Path, settings: Settings, options: WordOptions) -> None:
    """Options that a saved model settles may be given only if they agree with it."""
    saved = vars(model.words) | {"k": len(model.order), "method": model.fit.method}
    saved |= {"lemma": bool(model.words.lemma), "lemma_model": model.words.lemma}
    saved |= {"ngrams": model.ngrams}
    for_words = word_option_names()
    given = vars(settings) | {name: options.get(name) for name in sorted(for_words)}
    given["extra_stopwords"] = given["extra_stopwords"] or None
    if given["stopwords"] is not None or given["extra_stopwords"]:
        with muted():
            stop = Words.of(options | {"language": model.words.language}).stop
        if stop == model.words.stop:
            del given["stopwords"], given["extra_stopwords"]
    for name, value in given.items():
        if value not in (None, False) and value != saved.get(name):
            flag = flag_of(name)
            raise UsageError(
                f"{path} holds its own topics and word options, so {flag} can't change them. "
                f"Leave out {flag}, or fit a new model without --model."
            )


def _usable(counts: TermMatrix, vectors: np.ndarray | None) -> tuple[TermMatrix, np.ndarray]:
    """The documents that have a word, or else a vector, and their rows."""
    filled = np.diff(counts.starts) > 0 if vectors is None else np.asarray(vectors.any(axis=1))
    rows = np.flatnonzero(filled)
    if filled.all():
        return counts, rows
    names = counts.docs.filter(~filled).to_pylist()
    lack = "usable word" if vectors is None else "text"
    said = f"Left out {counted(len(names), 'document')} with no {lack}"
    warn(f"{said}: {listed(names)}. --table skipped lists them.", public=f"{said}.")
    if vectors is not None:
        counts = counts.with_cells(filled[counts.rows()])
    starts = np.append(counts.starts[rows], counts.starts[-1])
    return replace(counts, docs=counts.docs.take(rows), starts=starts), rows


def _lengths(counts: TermMatrix) -> np.ndarray:
    lengths, filled = np.zeros(len(counts.docs), np.int64), np.diff(counts.starts) > 0
    lengths[filled] = np.add.reduceat(counts.values, counts.starts[:-1][filled])
    return lengths


def _tables(
    model: TopicModel,
    corpus: Corpus,
    counts: TermMatrix,
    rows: np.ndarray,
    weights: np.ndarray,
    per_topic: int,
    *,
    is_fitted_here: bool,
) -> TopicTables:
    lengths, numbered = np.maximum(_lengths(counts), 1), weights.take(model.order, axis=1)
    return TopicTables(model, corpus, rows, lengths, numbered, per_topic, is_fitted_here)


def _result(tables: TopicTables, groups: Column | None, extras: dict[str, object]) -> Result:
    if groups is not None:
        note(f"--table groups has the topics' shares for each {groups.name}.", public=True)
        extras = {"groups": partial(tables.groups, groups)} | extras
    return Result(tables.by_name() | extras)
