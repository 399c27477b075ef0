"""An integer for each distinct spelling, from a hash table with open addressing."""

import numpy as np
import pyarrow as pa

from textbasket.execution.kernels import lean_helper, lean_kernel
from textbasket.text.characters import Utf8
from textbasket.text.scanning import Spans

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_LONG = np.uint64(0xFF << 56)
_FULL = -1


def intern(text: Utf8, spans: Spans) -> tuple[np.ndarray, pa.Array]:
    """Each token's place among the distinct spellings, and those, by first appearance."""
    eights = text.eights
    ids = np.empty(len(spans.starts), np.int32)
    bits = max(len(ids) // 4, 64).bit_length()
    while True:
        keys, owners = np.zeros(1 << bits, np.uint64), np.empty(1 << bits, np.int32)
        examples = np.empty(1 << bits - 1, np.int32)
        count = _intern(eights, spans.starts, spans.ends, 64 - bits, keys, owners, examples, ids)
        if count != _FULL:
            return ids, text.stretches(spans.starts[examples[:count]], spans.ends[examples[:count]])
        bits += 2


@lean_helper
def _key(eights: np.ndarray, start: int, length: int) -> np.uint64:
    """Up to seven bytes and their length are their own key. Longer spellings get a hash."""
    if length < 8:
        mask = (np.uint64(1) << np.uint64(8 * length)) - np.uint64(1)
        return eights[start] & mask | np.uint64(length + 1) << np.uint64(56)
    key = np.uint64(length)
    for at in range(0, length, 8):
        key = (key ^ eights[start + min(at, length - 8)]) * _GOLDEN
        key ^= key >> np.uint64(29)
    return key | _LONG


@lean_helper
def _same(eights: np.ndarray, start: int, other: int, length: int) -> bool:
    same = True
    for at in range(0, length, 8):
        same &= eights[start + min(at, length - 8)] == eights[other + min(at, length - 8)]
    return same


@lean_kernel
def _intern(
    eights: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    shift: int,
    keys: np.ndarray,
    owners: np.ndarray,
    examples: np.ndarray,
    ids: np.ndarray,
) -> int:
    count = 0
    for token in range(len(starts)):
        start, length = starts[token], ends[token] - starts[token]
        key = _key(eights, start, length)
        slot = key * _GOLDEN >> np.uint64(shift)
        while keys[slot]:
            if keys[slot] == key:
                if length < 8:
                    break
                other = examples[owners[slot]]
                if ends[other] - starts[other] == length and _same(
                    eights, start, starts[other], length
                ):
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(keys) - 1)
        else:
            if count == len(examples):
                return _FULL
            keys[slot], owners[slot], examples[count] = key, count, token
            count += 1
        ids[token] = owners[slot]
    return count
