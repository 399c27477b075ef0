import random
from collections import Counter
from itertools import combinations
from math import comb

import basket_oracle as oracle
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules, fpgrowth

import textbasket as tb

kinds = st.sampled_from(["all", "closed", "maximal"])
counts = st.sampled_from([1, 2, 3, 5, 72])
WIDE = [[f"item {number}" for number in range(40)]]


def mine(source, kind="all", **options):
    return tb.itemsets(source, closed=kind == "closed", maximal=kind == "maximal", **options)


@settings(max_examples=400)
@given(oracle.basket_lists, counts, kinds, st.integers(1, 4), st.integers(0, 7))
def test_against_brute_force(baskets, count, kind, shortest, extra):
    frame = mine(baskets, kind, min_count=count, min_length=shortest, max_length=shortest + extra)
    expected = oracle.itemsets(baskets, count, kind, shortest, shortest + extra)
    assert oracle.found_itemsets(frame) == expected
    assert list(map(tuple, frame["items"])) == sorted(
        expected, key=lambda items: (-expected[items], len(items), items)
    )
    assert list(frame["support"]) == [count / len(baskets) for count in frame["count"]]


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_large_sparse_baskets_against_counting(kind):
    """Long bitsets with few bits set, which the search reads basket by basket."""
    draw = random.Random(4)
    names, weights = list(map(str, range(300))), [1 / (rank + 3) for rank in range(300)]
    baskets = [draw.choices(names, weights, k=draw.randint(1, 7)) for _ in range(20_000)]
    expected = {items: n for items, n in oracle.all_counts(baskets).items() if n >= 3}
    for items, count in list(expected.items()) if kind != "all" else ():
        for smaller in combinations(items, len(items) - 1):
            if kind == "maximal" or expected.get(smaller) == count:
                expected.pop(smaller, None)
    assert oracle.found_itemsets(mine(baskets, kind, min_count=3)) == expected


@settings(max_examples=25)
@given(oracle.basket_lists, counts, kinds, st.sampled_from([None, 2]))
def test_engines_give_one_table(baskets, count, kind, longest):
    options = {"min_count": count, "max_length": longest}
    pd.testing.assert_frame_equal(
        mine(baskets, kind, **options), mine(baskets, kind, engine="mlxtend", **options)
    )


@pytest.mark.parametrize("support", [0.28, "0.28", "28%", 7 / 25, 0.27])
def test_support_is_inclusive_and_exact(support):
    baskets = [["tea", "jam"]] * 7 + [["rye"]] * 18
    assert len(tb.itemsets(baskets, min_support=support)) == 4
    assert len(tb.itemsets(baskets, min_support=0.2801)) == 1


def test_a_support_from_a_result_finds_that_row_again():
    for count in range(1, 49):
        baskets = [["tea"]] * count + [["rye"]] * (49 - count)
        assert ["tea"] in list(tb.itemsets(baskets, min_support=count / 49)["items"])


def test_the_limit_is_exact():
    basket = [list("abcdef")]
    assert len(tb.itemsets(basket, min_count=1, max_results=63)) == 63
    with pytest.raises(tb.LimitError, match="--max-results"):
        tb.itemsets(basket, min_count=1, max_results=62)


def test_an_explosion_is_refused_unless_something_prunes_it():
    with pytest.raises(tb.LimitError, match="--max-length"):
        tb.itemsets(WIDE, min_count=1)
    assert len(tb.itemsets(WIDE, min_count=1, closed=True)) == 1
    assert len(tb.itemsets(WIDE, min_count=1, max_length=2)) == 40 + comb(40, 2)
    assert len(tb.itemsets(WIDE, min_count=1, min_length=38)) == 41 + comb(40, 2)


def test_working_memory_grows_as_needed():
    """Each basket lacks one of 19 items, so no itemset has a perfect extension."""
    baskets = [[item for item in range(19) if item != missing] for missing in range(19)]
    table = tb.itemsets.run(baskets, min_count=1, jobs=1).table()
    assert Counter(table["count"].to_pylist()) == {n: comb(19, n) for n in range(1, 19)}


def test_threads_and_row_order_change_nothing():
    lines = pd.read_csv(tb.sample_path("shop"))
    expected = tb.itemsets(lines, min_count=4, jobs=1)
    shuffled = lines.sample(frac=1, random_state=1)
    pd.testing.assert_frame_equal(tb.itemsets(shuffled, min_count=4, jobs=5), expected)


def test_automatic_support_is_the_2000th_count(data):
    baskets = tb.read_baskets(data / "baskets/groceries_long.csv")
    chosen = tb.itemsets(baskets, table="thresholds")["min_count"].item()
    assert chosen == tb.itemsets(baskets, min_count=20, min_length=2)["count"][1999] == 30


def test_frames_go_to_and_from_mlxtend():
    baskets = tb.read_baskets(tb.sample_path("shop"))
    ours = tb.itemsets(baskets, min_count=30)
    for onehot in (baskets.to_onehot(), baskets.to_onehot().sparse.to_dense()):
        pd.testing.assert_frame_equal(tb.itemsets(onehot, min_count=30), ours)
    theirs = fpgrowth(baskets.to_onehot(), 29.5 / len(baskets), use_colnames=True)
    assert set(theirs["itemsets"]) == set(map(frozenset, ours["items"]))
    made = association_rules(tb.to_mlxtend(ours), len(baskets), min_threshold=0.3001)
    assert len(made) == len(tb.rules(baskets, min_count=30, min_confidence=0.3001))


@given(oracle.basket_lists, counts, st.booleans())
def test_pairs_against_brute_force(baskets, count, one_item):
    partner = baskets[0][0] if one_item else None
    every = oracle.all_counts(baskets)
    frame = tb.cooccur(baskets, min_count=count, with_=partner)
    pairs = oracle.itemsets(baskets, count, min_length=2, max_length=2)
    expected = [pair for pair in pairs if partner in (None, *pair)]
    expected.sort(key=lambda pair: (-pairs[pair], pair))
    assert list(zip(frame["item_a"], frame["item_b"], strict=True)) == expected
    for row in frame.to_dict("records"):
        a, b, both = every[row["item_a"],], every[row["item_b"],], row["count"]
        assert both == pairs[row["item_a"], row["item_b"]]
        assert row["jaccard"] == pytest.approx(both / (a + b - both))
        assert row["lift"] == pytest.approx(both * len(baskets) / a / b)
