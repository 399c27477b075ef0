"""Itemsets around required items, found in those items' baskets alone."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.eclat import Goal
from textbasket.baskets.itemsets.recounting import recounted
from textbasket.baskets.itemsets.search import Itemsets, find_itemsets
from textbasket.baskets.ragged import Ragged


def baskets_with(baskets: Baskets, required: Sequence[int]) -> Baskets:
    """The contents of the baskets that hold all the required items, less those items."""

    def narrowed(shard: Baskets) -> Baskets:
        contents = shard.contents
        for item in required:
            contents = contents.take(contents.holding(item))
        return shard.holding(contents.keeping(~np.isin(contents.members, required)))

    return baskets.derived(narrowed)


def itemsets_around(baskets: Baskets, required: Sequence[int], goal: Goal) -> Itemsets:
    """The frequent itemsets that hold the required items, and all their subsets.

    Rules need the counts of those subsets in all the baskets, so they are counted again there.
    """
    within = baskets_with(baskets, required)
    room = goal.max_length - len(required)
    narrowed = goal._replace(max_length=max(room, 0), limit=goal.limit >> len(required))
    rest = find_itemsets(within, narrowed)
    if room < 0 or len(within) < goal.min_count:
        return rest
    items = np.concatenate([rest.items, required])
    by_name = np.argsort(baskets.alphabetical[items])
    places = np.argsort(by_name).astype(np.int32)
    own_rows, own_members = rest.lists.rows(), places[rest.lists.members]
    rows, members, size = [], [], 0
    for length in range(len(required) + 1):
        for subset in combinations(places[len(rest.items) :], length):
            # One list more than `rest` has: the subset alone.
            copies = len(rest) + bool(subset)
            rows += [own_rows + size, np.repeat(np.arange(size, size + copies), length)]
            members += [own_members, np.tile(np.array(subset, np.int32), copies)]
            size += copies
    lists = Ragged.of_pairs(np.concatenate(rows), np.concatenate(members), size)
    return recounted(baskets, Itemsets(lists, np.zeros(size, np.int64), items[by_name]))
