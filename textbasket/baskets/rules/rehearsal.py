"""The steps that follow the search for itemsets, on two baskets, so that they get compiled."""

import numpy as np

from textbasket.baskets.itemsets.search import Itemsets, goal_of, lists_of
from textbasket.baskets.loading.loading import load_baskets
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.search import RuleSearch, find_rules


def rehearse(_: None) -> None:
    baskets = load_baskets([["gin", "tonic"], ["gin", "tonic"], ["tea"]], {})
    lists_of([np.empty((0, 4), np.int32)], goal_of(1, 1), np.empty(0, np.int32))
    lists = Ragged.of_lengths(np.array([1, 1, 2]), np.array([0, 1, 0, 1], np.int32))
    itemsets = Itemsets(lists, np.full(3, 2), np.arange(2))
    rules = find_rules(baskets, itemsets.take(itemsets.order()), RuleSearch(0.0), 2)
    rules.ranked(()).significant(baskets)
