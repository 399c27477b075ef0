"""mlxtend's FP-growth as a second engine, for checking results against a known one."""

from itertools import chain

import numpy as np
from mlxtend.frequent_patterns import fpgrowth

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.eclat import ALL, MAXIMAL, Goal
from textbasket.baskets.itemsets.search import Itemsets, find_itemsets
from textbasket.baskets.ragged import Ragged


def find_with_mlxtend(baskets: Baskets, goal: Goal) -> Itemsets:
    # Closed and maximal itemsets are judged against those one item longer.
    listed = goal._replace(kind=ALL, min_length=1, max_length=goal.max_length + (goal.kind != ALL))
    # mlxtend has no limit of its own, so the native search refuses what it could not finish.
    items = find_itemsets(baskets, listed).items
    counts: dict[frozenset[int], int] = {}
    if len(items):
        # mlxtend rounds the support, and would lose itemsets that sit on the threshold.
        support = (goal.min_count - 0.5) / len(baskets)
        found = fpgrowth(
            baskets.to_onehot(items), support, max_len=min(listed.max_length, len(items))
        )
        for itemset, share in zip(found["itemsets"], found["support"], strict=True):
            counts[itemset] = round(share * len(baskets))
    covered = {
        itemset - {item}
        for itemset, count in (counts.items() if goal.kind != ALL else ())
        for item in itemset
        if goal.kind == MAXIMAL or counts.get(itemset - {item}) == count
    }
    kept = [
        itemset
        for itemset in counts
        if itemset not in covered and goal.min_length <= len(itemset) <= goal.max_length
    ]
    members = np.fromiter(chain.from_iterable(map(sorted, kept)), np.int32)
    lists = Ragged.of_lengths(np.fromiter(map(len, kept), np.int64), members)
    return Itemsets(lists, np.fromiter(map(counts.get, kept), np.int64), items)
