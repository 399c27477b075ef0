"""Words and n-grams as rows of word ids. They become text only when shown."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.cells import Cells, count_cells
from textbasket.text.scanning import ADJACENT
from textbasket.text.tokens import NONE, Tokens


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
    ends = tokens.counted_term_of[tokens.ids]
    if longest == 1:
        used = np.zeros(len(tokens.terms), bool)
        used[tokens.term_of[~tokens.is_stop & (tokens.term_of != NONE)]] = True
        cells = count_cells(ends, tokens.firsts, len(used))
        places = np.cumsum(used, dtype=np.int32) - 1
        rows = np.flatnonzero(used).astype(np.int32)[:, None]
        return Phrases(tokens.terms, rows), cells._replace(columns=places.take(cells.columns))
    terms = tokens.term_of.take(tokens.ids)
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


def merge_words(parts: Sequence[pa.Array]) -> tuple[pa.Array, list[np.ndarray]]:
    """All the words in alphabetical order, and the new places of each part's."""
    encoded = pa.chunked_array(parts, pa.string()).dictionary_encode().combine_chunks()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order), dtype=np.int32)
    return encoded.dictionary.take(order), _by_part(ranks[encoded.indices.to_numpy()], parts)


def merge_phrases(parts: Sequence[Phrases]) -> tuple[Phrases, list[np.ndarray], list[np.ndarray]]:
    """As `merge_words`, with the new places of each part's phrases and then of its words."""
    words, word_places = merge_words([part.words for part in parts])
    renamed = [
        np.append(places, np.int32(NONE))[part.rows]
        for part, places in zip(parts, word_places, strict=True)
    ]
    rows, places = distinct_rows(np.concatenate(renamed))
    return Phrases(words, rows), _by_part(places, parts), word_places


def _by_part(values: np.ndarray, parts: Sequence[pa.Array | Phrases]) -> list[np.ndarray]:
    return np.split(values, np.cumsum([len(part) for part in parts[:-1]], dtype=int))


def distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct rows of small integers, from -1, in order; and each row's place among them."""
    keys, limit = np.zeros(len(rows), np.int64), 1
    for column in rows.T:
        base = int(column.max(initial=0)) + 2
        if limit * base * max(len(rows), 1) >= 1 << 62:
            ranks, limit = _ranks(keys, limit)
            keys = ranks.astype(np.int64)
        keys *= base
        keys += column
        keys += 1
        limit *= base
    places, count = _ranks(keys, limit)
    examples = np.empty(count, np.int32)
    examples[places] = np.arange(len(rows), dtype=np.int32)
    return rows.take(examples, axis=0), places


def _ranks(keys: np.ndarray, limit: int) -> tuple[np.ndarray, int]:
    """Each key's place among the distinct keys, and how many those are. Keys are below `limit`."""
    if limit <= 4 * len(keys) + 1024:
        present = np.zeros(limit, bool)
        present[keys] = True
        return (np.cumsum(present, dtype=np.int32) - 1).take(keys), int(present.sum())
    bits = len(keys).bit_length()
    if limit.bit_length() + bits < 64:
        # Sorting numbers that carry their own position is several times as fast as argsort.
        packed = keys << bits | np.arange(len(keys))
        packed.sort()
        order, ordered = packed & (1 << bits) - 1, packed >> bits
    else:
        order = np.argsort(keys)
        ordered = keys[order]
    is_new = np.ones(len(keys), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    ranks = np.empty(len(keys), np.int32)
    ranks[order] = np.cumsum(is_new, dtype=np.int32) - 1
    return ranks, int(is_new.sum())
