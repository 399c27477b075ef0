"""An integer for each distinct spelling, from a hash table with open addressing."""

import numpy as np
import pyarrow as pa

from textbasket.core.errors import LimitError
from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.text.words.characters import MOST_BYTES, PADDING, Utf8
from textbasket.text.words.scanning import Spans

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_USUAL_WORD_BYTES = 10


def intern(text: Utf8, spans: Spans) -> tuple[np.ndarray, pa.Array]:
    """Each token's place among the distinct spellings, and those, by first appearance."""
    spellings = Vocabulary(len(spans.starts) // 8)
    return spellings.add_spans(text, spans.starts, spans.ends), spellings.words()


class Vocabulary:
    """Distinct words, numbered as they come. Arrow's own table can't be added to."""

    def __init__(self, expected: int = 0) -> None:
        self._size = 0
        self._bytes = np.zeros(PADDING, np.uint8)
        self._bounds = np.zeros(1, np.int32)
        self._make_room(expected, expected * _USUAL_WORD_BYTES)

    def __len__(self) -> int:
        return self._size

    def words(self) -> pa.Array:
        """In the order of their numbers. Adding more does not change this array."""
        kept = self._kept()
        return kept.cut_at(kept.bounds)

    def add(self, words: pa.Array) -> np.ndarray:
        """The number of each word."""
        text = Utf8.unscanned(words)
        return self.add_spans(text, text.bounds[:-1], text.bounds[1:])

    def add_spans(self, text: Utf8, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        ids = np.empty(len(starts), np.int32)
        done = 0
        while True:
            table = self._keys, self._owners, self._kept().eights, self._bounds, self._size
            more, self._size = _add(text.eights, starts[done:], ends[done:], *table, ids[done:])
            done += more
            if done == len(ids):
                return ids
            self._make_room(1, int(ends[done] - starts[done]))

    def _kept(self) -> Utf8:
        return Utf8(self._bytes, self._bounds[: self._size + 1])

    def _make_room(self, words: int, length: int) -> None:
        kept = self._kept()
        filled = int(kept.bounds[-1])
        if filled + length > MOST_BYTES:
            raise LimitError("The distinct words come to more than 2 GB. Use --where on a part.")
        if filled + length + PADDING > len(self._bytes):
            self._bytes = np.zeros(min(2 * filled + length, MOST_BYTES) + PADDING, np.uint8)
            self._bytes[:filled] = kept.bytes[:filled]
        if self._size + words + 1 >= len(self._bounds):
            slots = 1 << max((self._size + words + 1) * 4 // 3, 64).bit_length()
            self._keys, self._owners = np.zeros(slots, np.uint64), np.empty(slots, np.int32)
            self._bounds, self._size = np.zeros(slots * 3 // 4, np.int32), 0
            # Each word is written over itself, so arrays that `words` gave stay as they are.
            self.add_spans(kept, kept.bounds[:-1], kept.bounds[1:])


@lean_helper
def _key(eights: np.ndarray, start: int, length: int) -> np.uint64:
    """Up to seven bytes and their length are their own key. Longer spellings get a hash."""
    if length < 8:
        mask = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
        return eights[np.uint64(start)] & mask | np.uint64(length + 1) << np.uint64(56)
    key = np.uint64(length)
    for at in range(0, length, 8):
        key = (key ^ eights[np.uint64(start + min(at, length - 8))]) * _GOLDEN
        key ^= key >> np.uint64(29)
    return key | _LONG


@lean_helper
def _same(eights: np.ndarray, start: int, kept: np.ndarray, other: int, length: int) -> bool:
    same = True
    for at in range(0, length, 8):
        step = min(at, length - 8)
        same &= eights[np.uint64(start + step)] == kept[np.uint64(other + step)]
    return same


@lean_kernel
def _add(
    eights: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    keys: np.ndarray,
    owners: np.ndarray,
    kept: np.ndarray,
    bounds: np.ndarray,
    size: int,
    ids: np.ndarray,
) -> tuple[int, int]:
    """Stops at a new word that there is no room for. Gives the tokens done, and the new size."""
    last_slot = np.uint64(len(keys) - 1)
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        key = _key(eights, start, length)
        slot = (key * _GOLDEN >> np.uint64(32)) * np.uint64(len(keys)) >> np.uint64(32)
        while keys[slot]:
            if keys[slot] == key:
                if length < 8:
                    break
                other = bounds[owners[slot]]
                if bounds[owners[slot] + 1] - other == length and _same(
                    eights, start, kept, other, length
                ):
                    break
            slot = (slot + np.uint64(1)) & last_slot
        else:
            filled = bounds[size]
            if size + 1 == len(bounds) or filled + length + PADDING - 7 > len(kept):
                return token, size
            for at in range(0, length, 8):
                kept[filled + at] = eights[start + at]
            keys[slot], owners[slot], bounds[size + 1] = key, size, filled + length
            size += 1
        ids[token] = owners[slot]
    return len(starts), size
