"""An estimate of the number of closed itemsets, from one path down LCM's tree of them. On
average it is never too high."""

import numpy as np

from textbasket.baskets.itemsets.database import LENGTH_BITS, SHIFT_BITS, Database
from textbasket.baskets.itemsets.eclat import Goal
from textbasket.baskets.ragged import offsets_of

_LONGEST_WALK = 40
_MOST_ITEMS_READ = 1 << 16


def closed_estimate(
    data: Database, goal: Goal, roots: np.ndarray, random: np.random.Generator
) -> float:
    """Of those whose rarest item is among the `roots`. Each step adds a commoner item, and is a
    dead end if that brings a rarer one with it."""
    held, counts = np.zeros(len(data.counts), bool), data.counts
    candidates, weight, estimate = np.sort(roots), 1.0, 0.0
    for step in range(_LONGEST_WALK):
        if not len(candidates):
            break
        promise = counts[candidates] * np.arange(1, len(candidates) + 1.0) ** 3
        chosen = random.choice(len(candidates), p=promise / promise.sum())
        item, weight = candidates[chosen], weight * promise.sum() / promise[chosen]
        if not step:
            members, baskets, copies = _baskets_with(data, item)
        holders = np.zeros(len(copies), bool)
        holders[baskets[members == item]] = True
        kept = holders[baskets]
        members, baskets = members[kept], baskets[kept]
        counts = np.bincount(members, copies[baskets], len(held))
        closure = counts == counts[item]
        if counts[item] < goal.min_count or (closure > held)[item + 1 :].any():
            break
        held = closure
        estimate += weight * (goal.min_length <= held.sum() <= goal.max_length)
        candidates = np.flatnonzero(((counts >= goal.min_count) > held)[:item])
    return estimate


def _baskets_with(data: Database, item: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their items, the basket of each of those, and how many baskets each stands for. Of many,
    some are enough: what is closed and frequent in those is so in all."""
    packed = data.occurrences[data.firsts[item] : data.ends[item]]
    starts, shifts = np.divmod(packed, 1 << SHIFT_BITS)
    starts, lengths = np.divmod(starts, 1 << LENGTH_BITS)
    some = slice(None, None, int(lengths.sum()) // _MOST_ITEMS_READ + 1)
    starts, lengths, shifts = starts[some], lengths[some], shifts[some]
    baskets = np.repeat(np.arange(len(starts)), lengths)
    places = np.arange(len(baskets)) + (starts - offsets_of(lengths)[:-1])[baskets]
    return data.members[places], baskets, 2.0**shifts
