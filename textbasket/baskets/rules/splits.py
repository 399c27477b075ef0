"""Itemsets split into rules (Agrawal and Srikant 1994).

A set's digest is the sum of its items' random numbers, so a subset's digest is one subtraction
away. Digests are checked to be distinct, and only sets that are known to be there are looked
up, so look-ups are exact.
"""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.itemsets.search import Itemsets
from textbasket.execution.kernels import lean_helper, lean_kernel

FREE, IN_ANTECEDENT, IN_CONSEQUENT = range(3)
WHOLE, ANTECEDENT, CONSEQUENT = range(3)
_LOW = (1 << 32) - 1


class Index(NamedTuple):
    offsets: np.ndarray
    members: np.ndarray
    salts: np.ndarray
    table: np.ndarray
    """Open addressing: a digest, then count << 32 | row + 1."""


class Demands(NamedTuple):
    total: int
    min_confidence: float
    min_lift: float
    min_leverage: float
    min_length: int
    max_consequent: int
    required: int
    """How many items have a side to keep to."""
    non_redundant: bool
    scored: bool


def build_index(itemsets: Itemsets) -> Index:
    random = np.random.default_rng(0)
    while True:
        salts = random.integers(-(2**63), 2**63, len(itemsets.items))
        table = np.zeros((1 << (3 * len(itemsets) // 2).bit_length(), 2), np.int64)
        index = Index(itemsets.lists.offsets, itemsets.lists.members, salts, table)
        if _fill(index, itemsets.counts):
            return index


@lean_helper
def _slot(table: np.ndarray, digest: int) -> int:
    slot = (digest >> 20) & (len(table) - 1)
    while table[np.uint64(slot), 0] != digest and table[np.uint64(slot), 1]:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@lean_helper
def _entry(table: np.ndarray, digest: int) -> int:
    return table[np.uint64(_slot(table, digest)), 1]


@lean_kernel
def _fill(index: Index, counts: np.ndarray) -> bool:
    for row in range(len(counts)):
        digest = 0
        for place in range(index.offsets[row], index.offsets[row + 1]):
            digest += index.salts[index.members[place]]
        slot = _slot(index.table, digest)
        if index.table[slot, 1]:
            return False
        index.table[slot, 0], index.table[slot, 1] = digest, counts[row] << 32 | row + 1
    return True


@lean_helper
def _best_shorter(
    table: np.ndarray, whole: int, antecedent: int, salts: np.ndarray, size: int
) -> float:
    """The highest confidence with one of the antecedent's `size` items left out."""
    best = 0.0
    for place in range(size if size > 1 else 0):
        both = _entry(table, whole - salts[place]) >> 32
        best = max(best, both / (_entry(table, antecedent - salts[place]) >> 32))
    return best


@lean_helper
def _is_redundant(
    table: np.ndarray, consequent: int, salts: np.ndarray, size: int, confidence: float
) -> bool:
    for subset in range((1 << size) - 2, 0, -1):
        digest = 0
        for place in range(size):
            digest += salts[place] * (subset >> place & 1)
        if (_entry(table, digest + consequent) >> 32) / (_entry(table, digest) >> 32) >= confidence:
            return True
    return False


@lean_kernel
def split_itemsets(
    index: Index,
    demands: Demands,
    sides: np.ndarray,
    first: int,
    end: int,
    scratch: np.ndarray,
    rules: np.ndarray,
    baselines: np.ndarray,
    stop: np.ndarray,
) -> tuple[int, int]:
    """Write the rules of the itemsets from `first`, as rows of itemset numbers, and for each
    the confidence of its best simpler explanation.

    Gives the first itemset whose rules did not all fit, and the number of rules before it.
    """
    table, written = index.table, 0
    free, chosen, staying = scratch[0], scratch[1], scratch[2]
    for row in range(first, end):
        length = index.offsets[row + 1] - index.offsets[row]
        whole = consequent = movable = fixed = forced = 0
        for place in range(index.offsets[row], index.offsets[row + 1]):
            salt, side = index.salts[index.members[place]], sides[index.members[place]]
            whole += salt
            if side == FREE:
                free[movable] = salt
                movable += 1
            elif side == IN_ANTECEDENT:
                staying[fixed] = salt
                fixed += 1
            else:
                consequent += salt
                forced += 1
        if length < demands.min_length or fixed + forced < demands.required:
            continue
        count, before = _entry(table, whole) >> 32, written
        largest = min(demands.max_consequent, length - 1) - forced
        # Depth first over the consequents. Confidence only falls as a consequent grows.
        depth = following = 0
        while largest >= 0 and not stop[0]:
            confident = True
            if depth + forced:
                left = _entry(table, whole - consequent)
                confidence = count / (left >> 32)
                confident = confidence >= demands.min_confidence
            if depth + forced and confident:
                right = _entry(table, consequent)
                expected, observed = (left >> 32) * (right >> 32), count * demands.total
                wanted = (
                    observed / expected >= demands.min_lift
                    and (observed - expected) / demands.total**2 >= demands.min_leverage
                )
                size, moved, shorter = fixed, 0, 0.0
                if wanted and (demands.scored or demands.non_redundant):
                    for place in range(movable):
                        if moved < depth and chosen[moved] == place:
                            moved += 1
                        else:
                            staying[size] = free[place]
                            size += 1
                    shorter = _best_shorter(table, whole, whole - consequent, staying, size)
                if wanted and demands.non_redundant:
                    wanted = shorter < confidence and not _is_redundant(
                        table, consequent, staying, size, confidence
                    )
                if wanted:
                    if written == len(rules):
                        return row, before
                    rules[written, WHOLE] = row
                    rules[written, ANTECEDENT] = (left & _LOW) - 1
                    rules[written, CONSEQUENT] = (right & _LOW) - 1
                    baselines[written] = max(shorter, (right >> 32) / demands.total)
                    written += 1
            if not confident or depth == largest:
                following = movable
            while following == movable and depth:
                depth -= 1
                consequent -= free[chosen[depth]]
                following = chosen[depth] + 1
            if following == movable:
                break
            chosen[depth] = following
            consequent += free[following]
            depth, following = depth + 1, following + 1
    return end, written
