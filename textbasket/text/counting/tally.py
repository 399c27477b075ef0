"""Counts of phrases in a whole corpus or its groups, in memory that grows with the vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from textbasket.execution.kernels import lean_kernel
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.phrases import Phrases, count_phrases, renamed
from textbasket.text.counting.pruning import Pruning, note_no_words
from textbasket.text.counting.real_words import CommonestForms, stemmed_forms
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.ranks import alphabetical, distinct_rows
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens

# Logarithms are summed as whole numbers, so that the order of the parts can't show in them.
_UNIT = 1 << 26
_ENTRIES_BETWEEN_MERGES = 1 << 20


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
        groups, entries = np.zeros(len(document_lengths), np.int32), cells.columns
        keys = np.arange(len(phrases), dtype=np.int32)[:, None] * np.array([0, 1], np.int32)
    else:
        keys, entries = distinct_rows(np.stack([cells.spread(groups), cells.columns], axis=1))
    totals = np.zeros((len(keys), 3), np.int64)
    logs = _logarithms(np.arange(cells.counts.max(initial=0) + 1))
    _sum_cells(cells.starts, entries, cells.counts, _logarithms(document_lengths), logs, totals)
    sums = dict(zip(("count", "documents", "log_room")[: 2 + dispersion], totals.T, strict=False))
    sizes = summed(groups, document_lengths, width)
    forms = stemmed_forms(tokens) if tokens.words.stem else None
    return Tally(phrases, keys, sums, tokens.term_counts(), sizes), forms


def _logarithms(counts: np.ndarray) -> np.ndarray:
    return np.rint(np.log(np.maximum(counts, 1)) * _UNIT).astype(np.int64)


@lean_kernel
def _sum_cells(
    starts: np.ndarray,
    entries: np.ndarray,
    counts: np.ndarray,
    log_lengths: np.ndarray,
    logs: np.ndarray,
    totals: np.ndarray,
) -> None:
    for document in range(len(log_lengths)):
        for cell in range(np.uint64(starts[document]), np.uint64(starts[document + 1])):
            entry, count = np.uint64(entries[cell]), counts[cell]
            totals[entry, 0] += count
            totals[entry, 1] += 1
            totals[entry, 2] += count * (log_lengths[document] - logs[np.uint64(count)])


class _Entries(NamedTuple):
    rows: np.ndarray
    """An entry's group, and then the numbers of its words."""
    sums: dict[str, np.ndarray]


def merge_tallies(parts: Iterable[tuple[Tally, pa.Table | None]]) -> Tally:
    """Words are numbered as they come, and only put in order at the end."""
    vocabulary, commonest = Vocabulary(), CommonestForms()
    word_counts, sizes = np.zeros(0, np.int64), np.zeros(1, np.int64)
    pending: list[_Entries] = []
    waiting = 0
    for part, forms in parts:
        commonest.add(forms)
        numbers = vocabulary.add(part.phrases.words)
        if len(vocabulary) > len(word_counts):
            word_counts = np.pad(word_counts, (0, len(vocabulary)))
        np.add.at(word_counts, numbers, part.word_counts)
        sizes = sizes + part.sizes
        phrases = renamed(part.phrases.rows.take(part.places, axis=0), numbers)
        pending.append(_Entries(np.column_stack([part.groups, phrases]), part.sums))
        waiting += len(part.keys)
        # Waiting for as much again as has been merged keeps the work linear.
        if waiting > max(_ENTRIES_BETWEEN_MERGES, len(pending[0].rows)):
            pending, waiting = [_merged(pending)], 0
    words, places = alphabetical(vocabulary.words())
    for entries in pending:
        entries.rows[:, 1:] = renamed(entries.rows[:, 1:], places)
    rows, sums = _merged(pending)
    phrases, numbers = rows[:, 1:], np.arange(len(rows), dtype=np.int32)
    if rows[:, 0].any():
        phrases, numbers = distinct_rows(phrases)
    keys = np.column_stack([rows[:, 0], numbers])
    word_counts = summed(places, word_counts[: len(words)], len(words))
    return Tally(Phrases(words, phrases), keys, sums, word_counts, sizes, commonest.of(words))


def _merged(parts: Sequence[_Entries]) -> _Entries:
    rows, places = distinct_rows(np.concatenate([part.rows for part in parts]))
    sums = {
        name: summed(places, np.concatenate([part.sums[name] for part in parts]), len(rows))
        for name in parts[0].sums
    }
    return _Entries(rows, sums)
