"""The steps that follow the search for itemsets, on two baskets, so that they get compiled."""

import numpy as np

from textbasket.baskets.itemsets.search import Itemsets
from textbasket.baskets.loading.loading import load_baskets
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.search import RuleSearch, find_rules


def rehearse(_: None) -> None:
    baskets = load_baskets([["gin", "tonic"], ["gin", "tonic"], ["tea"]], {})
    lists = Ragged.of_lengths(np.array([1, 1, 2]), np.array([0, 1, 0, 1], np.int32))
    itemsets = Itemsets(lists, np.full(3, 2), np.arange(2))
    rules = find_rules(baskets, itemsets.take(itemsets.order()), RuleSearch(0.0), 2)
    rules.ranked(()).significant(baskets)
