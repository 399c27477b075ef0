"""Orders and ranks, for words and for rows of small integers."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.words.characters import Utf8


def alphabetical(words: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The words in order, and the new place of each."""
    text = Utf8.unscanned(words)
    # Arrow is three times as fast on words that their first bytes have nearly put in order.
    order = np.argsort(text.eights[text.bounds[:-1]].byteswap(inplace=True)).astype(np.int32)
    del text
    order = order[pc.sort_indices(words.take(order)).to_numpy()]
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order), dtype=np.int32)
    return words.take(order), places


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
