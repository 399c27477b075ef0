"""Length and variety of words. MATTR is from Covington and McFall (2010)."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.execution.kernels import lean_kernel
from textbasket.reading.values.column import Column
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.phrases import Phrases
from textbasket.text.counting.sparse_counts import count_cells
from textbasket.text.counting.tally import Tally, merge_tallies, summed
from textbasket.text.tables import with_groups
from textbasket.text.words.ranks import distinct_rows
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens


def text_statistics(corpus: Corpus, words: Words, window: int, by: str | None) -> pa.Table:
    if by:
        return _of_groups(corpus, words, window, corpus.groups(by))
    parts = list(corpus.map_tokens(partial(_measure, window), words, "Counting"))
    tokens, types, sentences, in_windows = np.concatenate(parts, axis=1)
    mattr = _moving_ratio(tokens, in_windows, window)
    return pa.table({"doc": corpus.ids} | _columns(tokens, types, sentences, mattr))


def _of_groups(corpus: Corpus, words: Words, window: int, groups: Column) -> pa.Table:
    size, parts = len(groups.values), []

    def vocabularies() -> Iterator[tuple[Tally, None]]:
        work = partial(_measure_groups, window)
        for measures, vocabulary in corpus.map_tokens(work, words, "Counting", groups.codes):
            parts.append(measures)
            yield vocabulary, None

    types = np.bincount(merge_tallies(vocabularies()).groups, minlength=size)
    lengths, _, sentences, in_windows = np.concatenate(parts, axis=1)
    tokens = summed(groups.codes, lengths, size)
    weighted = np.nan_to_num(_moving_ratio(lengths, in_windows, window)) * lengths
    mattr = _ratio(np.bincount(groups.codes, weighted, size), tokens)
    columns = _columns(tokens, types, summed(groups.codes, sentences, size), mattr)
    return with_groups(groups, np.arange(size), columns | {"documents": groups.counts()})


def _columns(
    tokens: np.ndarray, types: np.ndarray, sentences: np.ndarray, mattr: np.ndarray
) -> dict[str, object]:
    ratios = {"ttr": _ratio(types, tokens), "mattr": mattr}
    ratios["sentence_length"] = _ratio(tokens, sentences)
    counts = {"tokens": tokens, "types": types, "sentences": sentences}
    return {**counts, **{name: pa.array(one, from_pandas=True) for name, one in ratios.items()}}


def _moving_ratio(tokens: np.ndarray, in_windows: np.ndarray, window: int) -> np.ndarray:
    """A document that is shorter than the window is its own one window."""
    widths = np.minimum(tokens, window)
    return _ratio(in_windows, widths * (tokens - widths + 1))


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return np.asarray(np.divide(above, below, np.full(len(above), np.nan), where=below > 0))


def _measure(window: int, tokens: Tokens) -> np.ndarray:
    """For each document: its words, types and sentences, and the types of all its windows."""
    terms = tokens.term_of.take(tokens.ids)
    lengths = tokens.lengths()
    types, in_windows = np.zeros((2, len(lengths)), np.int64)
    last_seen = np.full(len(tokens.terms), -1, np.int64)
    _count_types(terms[terms != NONE], lengths, window, last_seen, types, in_windows)
    return np.stack([lengths, types, tokens.per_document(tokens.sentence_starts()), in_windows])


def _measure_groups(window: int, tokens: Tokens, groups: np.ndarray) -> tuple[np.ndarray, Tally]:
    cells = count_cells(tokens.term_of.take(tokens.ids), tokens.firsts, len(tokens.terms))
    keys, _ = distinct_rows(np.stack([cells.spread(groups), cells.columns], axis=1))
    every_term = Phrases(tokens.terms, np.arange(len(tokens.terms), dtype=np.int32)[:, None])
    return _measure(window, tokens), Tally(every_term, keys, {}, tokens.term_counts(), np.zeros(1))


@lean_kernel
def _count_types(
    terms: np.ndarray,
    lengths: np.ndarray,
    window: int,
    last_seen: np.ndarray,
    types: np.ndarray,
    in_windows: np.ndarray,
) -> None:
    """A word adds a type to each window that holds it and starts after its last occurrence."""
    first = 0
    for document in range(len(lengths)):
        end = first + lengths[document]
        width = min(window, lengths[document])
        for at in range(first, end):
            before = last_seen[terms[at]]
            last_seen[terms[at]] = at
            types[document] += before < first
            earliest, latest = max(first, before + 1, at - width + 1), min(at, end - width)
            in_windows[document] += max(latest - earliest + 1, 0)
        first = end
