from collections import Counter
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket as tb
from textbasket.baskets.itemsets.search import Miner, goal_of

BASKETS = st.lists(st.sets(st.sampled_from("abcdef"), min_size=1), min_size=2, max_size=12)
GOALS = st.tuples(st.integers(1, 4), st.integers(1, 3), st.sampled_from([2, 6]))


@settings(deadline=None)
@given(BASKETS, st.lists(GOALS, min_size=2, max_size=4))
def test_an_earlier_search_does_not_change_a_later_one(lists, goals):
    lists = list(map(sorted, lists))
    miner = Miner(tb.read_baskets(lists))
    for count, shortest, longest in goals:
        found = miner.find(goal_of(count, 1000, min_length=shortest, max_length=longest))
        names = map(tuple, found.labelled(miner.baskets).to_pylist())
        lengths = range(shortest, longest + 1)
        every = Counter(some for one in lists for n in lengths for some in combinations(one, n))
        expected = [pair for pair in every.items() if pair[1] >= count]
        assert sorted(zip(names, found.counts, strict=True)) == sorted(expected)
