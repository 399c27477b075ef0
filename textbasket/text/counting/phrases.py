"""Words and n-grams as rows of word ids. They become text only when shown."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.counting.sparse_counts import Cells, count_cells
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.ranks import alphabetical, distinct_rows
from textbasket.text.words.scanning import ADJACENT
from textbasket.text.words.tokens import NONE, Tokens


@dataclass(frozen=True)
class Phrases:
    words: pa.Array
    """Distinct."""
    rows: np.ndarray
    """A row a phrase: places in `words`, then NONE if it is shorter than the longest."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: np.ndarray) -> "Phrases":
        return Phrases(self.words, self.rows[chosen])

    def labels(self, words: pa.Array | None = None) -> pa.Array:
        """The phrases as text; in other `words`, if those are given."""
        words = self.words if words is None else words
        first = words.take(self.rows[:, 0])
        if self.rows.shape[1] == 1:
            return first
        spaced = pa.concat_arrays([pa.array([""]), pc.binary_join_element_wise(" ", words, "")])
        later = [spaced.take(column + 1) for column in self.rows.T[1:]]
        return pc.binary_join_element_wise(first, *later, "")


def count_phrases(tokens: Tokens, shortest: int, longest: int) -> tuple[Phrases, Cells]:
    """The n-grams of these lengths, and how often each document has each."""
    counted = tokens.counted_term_of
    if longest == 1:
        used = np.zeros(len(tokens.terms) + 1, bool)
        used[counted] = True
        phrases, places = _single_words(tokens.terms, used[:NONE])
        words = renamed(counted, places).take(tokens.ids)
        return phrases, count_cells(words, tokens.firsts, len(phrases))
    terms, ends = tokens.term_of.take(tokens.ids), counted.take(tokens.ids)
    goes_on = np.append((tokens.gaps == ADJACENT) & (terms != NONE), False)
    features = np.full((len(terms), longest - shortest + 1), NONE, np.int32)
    starts = np.flatnonzero(ends != NONE)
    found: list[np.ndarray] = []
    for length in range(1, longest + 1):
        if length > 1:
            starts = starts[goes_on[starts + length - 1]]
        if length >= shortest:
            whole = starts[ends[starts + length - 1] != NONE]
            occurrences = np.stack([terms[whole + step] for step in range(length)], axis=1)
            rows, places = distinct_rows(occurrences)
            features[whole, length - shortest] = places + sum(map(len, found))
            found.append(np.pad(rows, [(0, 0), (0, longest - length)], constant_values=NONE))
    phrases = Phrases(tokens.terms, np.concatenate(found))
    return phrases, count_cells(features.ravel(), tokens.firsts * features.shape[1], len(phrases))


class PhraseMerger:
    """The phrases of many parts as one list. No part's words are kept, only their numbers."""

    def __init__(self) -> None:
        self._vocabulary = Vocabulary()
        self._rows: list[np.ndarray] = []

    def add(self, part: Phrases) -> None:
        self._rows.append(renamed(part.rows, self._vocabulary.add(part.words)))

    def finish(self) -> tuple[Phrases, list[np.ndarray]]:
        """In alphabetical order, with the places of each part's phrases."""
        words, parts = self._vocabulary.words(), self._rows
        del self._vocabulary, self._rows
        words, word_places = alphabetical(words)
        for rows in parts:
            rows[:] = renamed(rows, word_places)
        if parts[0].shape[1] == 1:
            used = np.zeros(len(words), bool)
            for rows in parts:
                used[rows] = True
            phrases, places = _single_words(words, used)
            for rows in parts:
                rows[:] = places[rows]
            return phrases, [rows[:, 0] for rows in parts]
        ends = np.cumsum([len(rows) for rows in parts[:-1]], dtype=int)
        rows, places = distinct_rows(np.concatenate(parts))
        return Phrases(words, rows), np.split(places, ends)


def renamed(rows: np.ndarray, names: np.ndarray) -> np.ndarray:
    """NONE stays NONE."""
    return np.append(names, np.int32(NONE)).take(rows)


def _single_words(words: pa.Array, used: np.ndarray) -> tuple[Phrases, np.ndarray]:
    """The marked words as phrases, and each one's place among them."""
    rows = np.flatnonzero(used).astype(np.int32)[:, None]
    return Phrases(words, rows), np.cumsum(used, dtype=np.int32) - 1
