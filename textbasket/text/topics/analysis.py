"""`topics` from end to end: fit a model or load one, weigh the documents, and say what was done."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import numpy as np

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, listed, muted, note, warn
from textbasket.core.options import declare_group, flag_of
from textbasket.core.result import Result
from textbasket.reading.values.column import Column
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.matrix import TermMatrix, count_matrix
from textbasket.text.counting.pruning import Pruning
from textbasket.text.options import CorpusOptions, WordOptions
from textbasket.text.topics import methods
from textbasket.text.topics.choosing import choose_size
from textbasket.text.topics.coherence import coherence, leading_terms
from textbasket.text.topics.model import TopicModel
from textbasket.text.topics.saving import load_model
from textbasket.text.topics.tables import TopicTables
from textbasket.text.topics.vocabulary import pruned_for_topics
from textbasket.text.words.settings import Words

_DEFAULT_TOPICS = 10
_FEW_DOCUMENTS = 10


@dataclass(frozen=True)
class Settings:
    """How to fit. None leaves the choice open."""

    k: int | Literal["auto"] | None
    method: str | None
    iterations: int | None


def find_topics(
    corpus: Corpus,
    words: Words,
    pruning: Pruning,
    settings: Settings,
    by: str | None,
    per_topic: int,
) -> tuple[TopicModel, Result]:
    groups = corpus.groups(by) if by else None
    whole = pruned_for_topics(count_matrix(corpus, words, real_words=True), pruning)
    if not len(corpus):
        raise DataError(f"{corpus.name} has no document left. Loosen --where.", public=True)
    if not len(whole.terms):
        raise DataError(
            f"{corpus.name} has no words left to find topics in. Check --text, and loosen "
            "--min-df, --max-df or --stopwords.",
            public=True,
        )
    counts, rows = _usable(whole)
    if len(rows) < _FEW_DOCUMENTS:
        warn(
            f"Topics are words that share documents, and {counted(len(rows), 'document')} can't "
            "show that well. --split paragraph makes each paragraph a document.",
            public=True,
        )
    method, extras = settings.method or "lda", {}
    if settings.k == "auto":
        k, extras["scores"] = choose_size(counts, method, settings.iterations)
    else:
        k = int(settings.k or min(_DEFAULT_TOPICS, *counts.shape))
    tokens = int(counts.values.sum())
    iterations = settings.iterations or methods.default_iterations(method, tokens)
    fit = methods.fit_topics(counts, method, k, iterations)
    if not isinstance(settings.k, int):
        fit = fit.without_empty_topics()
        k = len(fit.topic_word)
    note(
        f"Fitted {counted(k, 'topic')} to {counted(tokens, 'word')} of "
        f"{counted(len(counts.terms), 'term')} (--method {method} --iterations {iterations})."
        + ("" if settings.k else " -k sets the number of topics, and -k auto chooses it."),
        public=True,
    )
    leading = leading_terms(fit)
    if empty := sum(not len(terms) for terms in leading):
        warn(
            f"{empty:,} of the {k:,} topics got no words. The text holds fewer: lower -k.",
            public=True,
        )
    weights = fit.document_weights(counts)
    order = np.argsort(-weights.sum(axis=0), kind="stable")
    totals = np.bincount(counts.columns, counts.values).astype(np.int64)
    model = TopicModel(
        fit, words, counts.terms, counts.real_words, totals, order, coherence(leading, counts)
    )
    tables = _tables(model, corpus, counts, rows, weights, groups, per_topic)
    return model, Result(tables | extras)


def apply_topics(model: TopicModel, corpus: Corpus, by: str | None, per_topic: int) -> Result:
    groups = corpus.groups(by) if by else None
    found = count_matrix(corpus, model.words)
    counts, rows = _usable(found.over(model.terms))
    methods.check_cells(counts, len(model.order))
    known = counts.values.sum() / max(found.values.sum(), 1)
    note(
        f"Applied {counted(len(model.order), 'saved topic')} ({model.fit.method}), which know "
        f"{known:.0%} of these documents' words.",
        public=True,
    )
    weights = model.fit.document_weights(counts)
    return Result(_tables(model, corpus, counts, rows, weights, groups, per_topic))


def saved_model(path: Path, settings: Settings, options: WordOptions) -> TopicModel:
    """The model in that file. Options that it settles may be given only if they agree with it."""
    model = load_model(path)
    saved = vars(model.words) | {"k": len(model.order), "method": model.fit.method}
    saved |= {"lemma": bool(model.words.lemma), "lemma_model": model.words.lemma}
    for_words = declare_group(WordOptions).keys() - declare_group(CorpusOptions).keys()
    given = vars(settings) | {name: options.get(name) for name in sorted(for_words)}
    if given["stopwords"] is not None or given["extra_stopwords"]:
        with muted():
            stop = Words.of(options | {"language": model.words.language}).stop
        if stop == model.words.stop:
            del given["stopwords"], given["extra_stopwords"]
    for name, value in given.items():
        if value not in (None, False, ()) and value != saved.get(name):
            flag = flag_of(name)
            raise UsageError(
                f"{path} holds its own topics and word options, so {flag} can't change them. "
                f"Leave out {flag}, or fit a new model without --model."
            )
    return model


def _usable(counts: TermMatrix) -> tuple[TermMatrix, np.ndarray]:
    """The documents that have a word, and their rows."""
    filled = np.diff(counts.starts) > 0
    if not filled.all():
        names = counts.docs.filter(~filled).to_pylist()
        said = f"Left out {counted(len(names), 'document')} with no usable word"
        warn(f"{said}: {listed(names)}. --table skipped lists them.", public=f"{said}.")
    rows = np.flatnonzero(filled)
    starts = np.append(counts.starts[rows], counts.starts[-1])
    return replace(counts, docs=counts.docs.take(rows), starts=starts), rows


def _tables(
    model: TopicModel,
    corpus: Corpus,
    counts: TermMatrix,
    rows: np.ndarray,
    weights: np.ndarray,
    groups: Column | None,
    per_topic: int,
) -> dict[str, Any]:
    lengths = np.add.reduceat(counts.values, counts.starts[:-1])
    numbered = weights.take(model.order, axis=1)
    tables = TopicTables(model, corpus, rows, lengths, numbered, per_topic)
    if groups is not None:
        note(f"--table groups has the topics' shares for each {groups.name}.", public=True)
    return tables.by_name() | ({} if groups is None else {"groups": partial(tables.groups, groups)})
