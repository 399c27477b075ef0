"""A topic model in a model file. docs/topics.md gives the format."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from textbasket.text.embeddings.embedding import SavedEmbedding
from textbasket.text.options import LONGEST_NGRAM
from textbasket.text.topics.by_meaning.boundaries import Boundaries
from textbasket.text.topics.model import METHODS, WITH_PRIORS, Fit, TopicModel
from textbasket.text.words.saving import saved_words, words_fields
from textbasket.writing.model_files import ModelFormat, SavedModel

VERSION = 2
_FORMAT = ModelFormat("topics", VERSION)
# Far past what any fit gives, and within what 32-bit sums and ratios can hold.
_SMALLEST_PRIOR, _LARGEST = 1e-20, 1e15


def save_model(model: TopicModel, path: Path) -> None:
    fit = model.fit
    fields = {
        "method": fit.method,
        "beta": fit.beta,
        "words": words_fields(model.words),
        "terms": model.terms.to_pylist(),
        "real_words": None if model.real_words is None else model.real_words.to_pylist(),
        "ngrams": model.ngrams,
        "names": model.names,
        "embedding": None if model.embedding is None else vars(model.embedding),
    }
    arrays = {
        "topic_word": fit.topic_word,
        "term_counts": model.term_counts,
        "order": model.order,
        "coherence": model.coherence,
        "alpha": fit.alpha,
        "idf": fit.idf,
    } | ({} if fit.boundaries is None else vars(fit.boundaries))
    _FORMAT.save(path, fields, {name: one for name, one in arrays.items() if one is not None})


def load_model(path: Path) -> TopicModel:
    with _FORMAT.open(path) as saved:
        return _model(saved)


def _model(saved: SavedModel) -> TopicModel:
    """Kernels check no bounds, so every shape and range is checked here."""
    terms, real_words = pa.array(saved.texts("terms"), pa.string()), None
    saved.require(len(terms.unique()) == len(terms))
    if saved.fields["real_words"] is not None:
        real_words = pa.array(saved.texts("real_words"), pa.string())
        saved.require(len(real_words) == len(terms))
    order = _numbers(saved, "order", 0, None)
    saved.require(order.dtype.kind == "i" and np.array_equal(np.sort(order), np.arange(len(order))))
    fit = _fit(saved, len(order), len(terms))
    term_counts = _numbers(saved, "term_counts", 1, len(terms))
    coherence = _numbers(saved, "coherence", -1, len(order))
    model = TopicModel(fit, saved_words(saved), terms, real_words, term_counts, order, coherence)
    if saved.version == 1:
        saved.require(fit.boundaries is None)
        return model
    ngrams, names = saved.field("ngrams", int), saved.texts("names")
    saved.require(1 <= ngrams <= LONGEST_NGRAM and len(names) == len(order))
    embedding = None if fit.boundaries is None else SavedEmbedding.of(saved)
    return replace(model, ngrams=ngrams, names=names, embedding=embedding)


def _fit(saved: SavedModel, topics: int, terms: int) -> Fit:
    method, beta = saved.field("method", str), saved.field("beta", float)
    saved.require(method in METHODS)
    topic_word = _numbers(saved, "topic_word", -_LARGEST if method == "lsa" else 0, topics, terms)
    if method == "embedding":
        centre = _numbers(saved, "centre", -_LARGEST, None)
        shapes = {"axes": (topics, len(centre)), "term_scores": (terms, topics)}
        parts = [_numbers(saved, name, -_LARGEST, *shape) for name, shape in shapes.items()]
        offsets = _numbers(saved, "offsets", -_LARGEST, topics)
        return Fit(method, topic_word, boundaries=Boundaries(centre, parts[0], parts[1], offsets))
    if method not in WITH_PRIORS:
        return Fit(method, topic_word, idf=_numbers(saved, "idf", _SMALLEST_PRIOR, terms))
    saved.require(_SMALLEST_PRIOR <= beta <= _LARGEST)
    return Fit(method, topic_word, _numbers(saved, "alpha", _SMALLEST_PRIOR, topics), beta)


def _numbers(saved: SavedModel, name: str, least: float, *shape: int | None) -> np.ndarray:
    array = saved.array(name, *shape)
    saved.require(array.dtype in (np.int32, np.int64, np.float32, np.float64))
    saved.require(least <= array.min() and array.max() <= _LARGEST)
    return array
