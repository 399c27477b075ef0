"""Itemsets and rules by their definitions, with no cleverness."""

from collections import Counter
from fractions import Fraction
from itertools import chain, combinations

from hypothesis import strategies as st

# Some baskets are repeated, so that merging and weighted bitsets are exercised.
basket_lists = st.lists(
    st.tuples(
        st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=7),
        st.sampled_from([1, 1, 1, 2, 3, 70]),
    ),
    min_size=1,
    max_size=12,
).map(lambda drawn: [basket for basket, copies in drawn for _ in range(copies)])


def subsets(items):
    items = sorted(set(items))
    return chain.from_iterable(combinations(items, size) for size in range(1, len(items) + 1))


def all_counts(baskets):
    return Counter(subset for basket in baskets for subset in subsets(basket))


def itemsets(baskets, min_count, kind="all", min_length=1, max_length=99):
    frequent = {items: n for items, n in all_counts(baskets).items() if n >= min_count}

    def covered(items):
        larger = [n for other, n in frequent.items() if set(items) < set(other)]
        return {"all": False, "closed": frequent[items] in larger, "maximal": bool(larger)}[kind]

    return {
        items: count
        for items, count in frequent.items()
        if min_length <= len(items) <= max_length and not covered(items)
    }


def rules(baskets, min_count, min_confidence=0):
    """(antecedent, consequent) -> (count, antecedent's count, consequent's count)"""
    counts = all_counts(baskets)
    return {
        (left, right): (count, counts[left], counts[right])
        for items, count in counts.items()
        if count >= min_count
        for left in subsets(items)
        if (right := tuple(item for item in items if item not in left))
        and Fraction(count, counts[left]) >= Fraction(str(min_confidence))
    }


def is_redundant(rule, counts):
    left, right = rule

    def confidence(antecedent):
        return Fraction(counts[tuple(sorted(antecedent + right))], counts[antecedent])

    return any(confidence(part) >= confidence(left) for part in subsets(left) if part != left)


def found_itemsets(frame):
    found = dict(zip(map(tuple, frame["items"]), frame["count"], strict=True))
    assert len(found) == len(frame)
    return found


def found_rules(frame):
    found = {(tuple(row.antecedent), tuple(row.consequent)): row for row in frame.itertuples()}
    assert len(found) == len(frame)
    return found
