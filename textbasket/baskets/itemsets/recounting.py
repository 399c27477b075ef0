"""The counts of known itemsets in other baskets."""

from dataclasses import replace
from functools import partial

import numpy as np

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.ordering import lexical_order
from textbasket.baskets.itemsets.search import Itemsets
from textbasket.execution.instructions import popcount
from textbasket.execution.kernels import lean_kernel
from textbasket.execution.threads import map_threads

_BLOCK_WORDS = 128


def count_in(baskets: Baskets, itemsets: Itemsets) -> np.ndarray:
    """Where an itemset's prefix is among the itemsets too, it costs one intersection."""
    return np.sum(baskets.shards.gather(partial(_count_in_shard, itemsets), "Counting"), axis=0)


def recounted(baskets: Baskets, itemsets: Itemsets) -> Itemsets:
    return replace(itemsets, counts=count_in(baskets, itemsets))


def _count_in_shard(itemsets: Itemsets, baskets: Baskets) -> np.ndarray:
    order = lexical_order(np.zeros(len(itemsets), np.int64), itemsets.lists)
    lists = itemsets.lists.take(order)
    longest = lists.lengths.max(initial=0)
    places = np.full(len(baskets.items), len(itemsets.items), np.int32)
    places[itemsets.items] = np.arange(len(itemsets.items))
    offsets, members = baskets.contents.offsets, baskets.contents.members

    def count_block(first: int) -> np.ndarray:
        bounds = offsets[first : first + 64 * _BLOCK_WORDS + 1]
        rows = np.repeat(np.arange(len(bounds) - 1, dtype=np.uint64), np.diff(bounds))
        bits = np.zeros((len(itemsets.items) + 1, (len(bounds) + 62) // 64), np.uint64)
        cells = (places[members[bounds[0] : bounds[-1]]], rows >> 6)
        np.bitwise_or.at(bits, cells, np.uint64(1) << (rows & 63))
        prefixes = np.full((longest + 1, bits.shape[1]), ~np.uint64(0))
        counts = np.empty(len(order), np.int64)
        _count_prefixes(bits, lists.offsets, lists.members, prefixes, counts)
        return counts

    totals = np.zeros(len(order), np.int64)
    for counts in map_threads(count_block, range(0, len(baskets), 64 * _BLOCK_WORDS), "Counting"):
        totals[order] += counts
    return totals


@lean_kernel
def _count_prefixes(
    bits: np.ndarray,
    offsets: np.ndarray,
    members: np.ndarray,
    prefixes: np.ndarray,
    counts: np.ndarray,
) -> None:
    """The lists are in lexical order, so each starts from what it shares with the one before."""
    for row in range(len(counts)):
        first, length = offsets[row], offsets[row + 1] - offsets[row]
        before = offsets[max(row - 1, 0)]
        known, most = 0, min(length - 1, first - before)
        while known < most and members[before + known] == members[first + known]:
            known += 1
        for depth in range(known, length):
            step, item, count = np.uint64(depth), np.uint64(members[first + depth]), 0
            for word in range(bits.shape[1]):
                both = prefixes[step, word] & bits[item, word]
                prefixes[step + np.uint64(1), word] = both
                count += np.int64(popcount(both))  # type: ignore[assignment]
            counts[row] = count
