"""Counts of phrases in a whole corpus or its groups, in memory that grows with the vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.phrases import PhraseMerger, Phrases, count_phrases
from textbasket.text.counting.pruning import Pruning, note_no_words
from textbasket.text.counting.real_words import CommonestForms, stemmed_forms
from textbasket.text.words.ranks import distinct_rows
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import NONE, Tokens

# Logarithms are summed as whole numbers, so that the order of the parts can't show in them.
_UNIT = 1 << 26
_ENTRIES_BETWEEN_MERGES = 1 << 21


@dataclass(frozen=True)
class Tally:
    """An entry for each phrase in each group that has it, by group and then by phrase."""

    phrases: Phrases
    keys: np.ndarray
    """An entry's group, and its place in `phrases`."""
    sums: dict[str, np.ndarray]
    """For each entry: its `count`, and whatever else was summed."""
    word_counts: np.ndarray
    """For each of the phrases' words, stop words too."""
    sizes: np.ndarray
    """The words in each group, stop words too."""
    real_words: pa.Array | None = None
    """With stems: the commonest real word for each of the phrases' words."""

    @property
    def groups(self) -> np.ndarray:
        return self.keys[:, 0]

    @property
    def places(self) -> np.ndarray:
        return self.keys[:, 1]

    @property
    def counts(self) -> np.ndarray:
        return self.sums["count"]

    def take(self, entries: np.ndarray) -> "Tally":
        sums = {name: values[entries] for name, values in self.sums.items()}
        return replace(self, keys=self.keys[entries], sums=sums)

    def per_phrase(self, values: np.ndarray) -> np.ndarray:
        return summed(self.places, values, len(self.phrases))

    def pruned(self, documents: int, pruning: Pruning) -> "Tally":
        if not pruning:
            return self
        kept = pruning.kept(self.per_phrase(self.sums["documents"]), documents)
        return self.take(kept[self.places])

    def rates(self) -> np.ndarray:
        """Per 10,000 words of the entry's group."""
        return np.asarray(self.counts * 10_000 / np.maximum(self.sizes[self.groups], 1))

    def dispersion(self) -> np.ndarray:
        """exp(-KL) of a phrase's shares of documents from those documents' shares of the words."""
        room = np.exp(self.sums["log_room"] / _UNIT / np.maximum(self.counts, 1))
        return np.minimum(room * self.rates() / 10_000, 1).round(7)

    def labelled(self, name: str, real_name: str = "word") -> tuple[dict[str, Any], dict[str, Any]]:
        """The entries' phrases as a column; and their real words as another, with stems."""
        return labelled(self.phrases.take(self.places), name, self.real_words, real_name)


def labelled(
    phrases: Phrases, name: str, real_words: pa.Array | None, real_name: str = "word"
) -> tuple[dict[str, Any], dict[str, Any]]:
    real = {} if real_words is None else {real_name: phrases.labels(real_words)}
    return {name: phrases.labels()}, real


def summed(places: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    sums = np.zeros(length, np.int64)
    np.add.at(sums, places, values.astype(np.int64, copy=False))
    return sums


def count_tally(
    corpus: Corpus,
    words: Words,
    lengths: tuple[int, int] = (1, 1),
    groups: np.ndarray | None = None,
    *,
    dispersion: bool = False,
) -> Tally:
    """The `count` and `documents` of the n-grams from the first length to the second."""
    width = 1 if groups is None else int(groups.max(initial=0)) + 1
    count = partial(tally_part, lengths, width, dispersion)
    tally = merge_tallies(corpus.map_tokens(count, words, "Counting", groups))
    if not len(tally.keys):
        note_no_words(words, len(corpus), lengths[0])
    return tally


def tally_part(
    lengths: tuple[int, int],
    width: int,
    dispersion: bool,
    tokens: Tokens,
    groups: np.ndarray | None = None,
) -> tuple[Tally, pa.Table | None]:
    phrases, cells = count_phrases(tokens, *lengths)
    document_lengths = tokens.lengths()
    if groups is None:
        groups, entries = np.zeros(len(document_lengths), np.int32), cells.columns.astype(np.intp)
        keys = np.arange(len(phrases), dtype=np.int32)[:, None] * np.array([0, 1], np.int32)
    else:
        keys, entries = distinct_rows(np.stack([cells.spread(groups), cells.columns], axis=1))
    sums = {
        "count": summed(entries, cells.counts, len(keys)),
        "documents": np.bincount(entries, minlength=len(keys)),
    }
    if dispersion:
        room = np.log(cells.spread(document_lengths) / cells.counts) * cells.counts
        sums["log_room"] = summed(entries, np.rint(room * _UNIT), len(keys))
    sizes = summed(groups, document_lengths, width)
    forms = stemmed_forms(tokens) if tokens.words.stem else None
    return Tally(phrases, keys, sums, word_counts(tokens), sizes), forms


def word_counts(tokens: Tokens) -> np.ndarray:
    by_spelling = np.bincount(tokens.ids, minlength=len(tokens.term_of))
    is_word = tokens.term_of != NONE
    return summed(tokens.term_of[is_word], by_spelling[is_word], len(tokens.terms))


def merge_tallies(parts: Iterable[tuple[Tally, pa.Table | None]]) -> Tally:
    pending: list[Tally] = []
    commonest = CommonestForms()
    waiting = 0
    for part, forms in parts:
        commonest.add(forms)
        pending.append(part)
        waiting += len(part.keys) + len(part.word_counts)
        # Waiting for as much again as has been merged keeps the work linear.
        if waiting > max(_ENTRIES_BETWEEN_MERGES, len(pending[0].keys)):
            pending, waiting = [_merged(pending)], 0
    tally = _merged(pending)
    return replace(tally, real_words=commonest.of(tally.phrases.words))


def _merged(parts: Sequence[Tally]) -> Tally:
    merger = PhraseMerger()
    numbers = np.concatenate([merger.add(part.phrases) for part in parts])
    phrases, places, word_places = merger.finish()
    all_keys = np.concatenate([part.keys for part in parts])
    all_keys[:, 1] = np.concatenate([new[p.places] for p, new in zip(parts, places, strict=True)])
    keys, entries = distinct_rows(all_keys)
    sums = {
        name: summed(entries, np.concatenate([part.sums[name] for part in parts]), len(keys))
        for name in parts[0].sums
    }
    counts = np.concatenate([part.word_counts for part in parts])
    totals = summed(word_places[numbers], counts, len(phrases.words))
    return Tally(phrases, keys, sums, totals, np.sum([part.sizes for part in parts], axis=0))
