"""Patterns and rules against brute force, under every combination of constraints."""

import random
from itertools import product

import pandas as pd
import pytest
import sequence_oracle as oracle
from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket
from textbasket.baskets.sequences import search


@st.composite
def cases(draw):
    """Histories, some of them near copies so that long and closed patterns occur."""
    chance = random.Random(draw(st.integers(0, 2**32)))
    items, width = "abcde"[: chance.randint(2, 5)], chance.choice([1, 1, 2, 2, 3])

    def event():
        return set(chance.choices(items, k=chance.randint(1, width)))

    model, histories = [event() for _ in range(7 - width)], []
    for _ in range(chance.randint(1, 6)):
        events = [one if chance.random() < 0.6 else event() for one in model]
        events = [one for one in events if chance.random() < 0.85] or [event()]
        histories.append(
            list(zip(sorted(chance.sample(range(10), len(events))), events, strict=True))
        )
    lengths = chance.choice([(None, None), (None, None), (2, None), (None, 3), (2, 2), (3, 4)])
    return histories, chance.randint(1, min(3, len(histories))), lengths, chance


def frame_of(histories, chance):
    rows = [
        (f"c{customer}", time, item)
        for customer, history in enumerate(histories)
        for time, items in history
        for item in sorted(items)
    ]
    if chance.random() < 0.7:
        chance.shuffle(rows)
    return pd.DataFrame(rows, columns=["customer", "time", "item"])


def key(events):
    return tuple(map(tuple, events))


@pytest.mark.parametrize(
    ("gap", "span", "closed", "new_items"),
    list(product([None, "{}", "{}t"], [None, "{}", "{}t"], [False, True], [False, True])),
)
@settings(max_examples=15)
@given(case=cases())
def test_every_combination_of_constraints(case, gap, span, closed, new_items):
    histories, count, (min_length, max_length), chance = case

    def limit(form, most):
        return form and (
            chance.randint(0, most) if form == "{}" else f"{chance.randint(1, 2 * most)}t"
        )

    options = {"max_gap": limit(gap, 3), "max_span": limit(span, 4), "closed": closed}
    options |= {"new_items": new_items, "min_length": min_length, "max_length": max_length}
    confidence = chance.choice([0, 0.5, 0.75])
    expected = oracle.patterns(histories, count, **options)
    tables = textbasket.sequences.tables(
        frame_of(histories, chance),
        min_count=count,
        min_confidence=confidence,
        max_results=max(1, len(expected)),
        **options,
    )
    found = tables["sequences"]
    assert sorted(zip(map(key, found["pattern"]), found["count"], strict=True)) == sorted(
        expected.items()
    )
    assert list(found["length"]) == [sum(map(len, one)) for one in found["pattern"]]
    rules = oracle.rules(histories, count, confidence, **options)
    assert len(tables["rules"]) == len(rules)
    for antecedent, consequent, both, _, *measures in tables["rules"].itertuples(index=False):
        assert (both, *measures) == pytest.approx(rules[key([*antecedent, consequent])])


@given(case=cases())
def test_closed_means_no_longer_pattern_has_the_same_count(case):
    histories, count, _, chance = case
    every = oracle.patterns(histories, count)

    def contains(long, short):
        events = iter(long)
        return all(any(set(one) <= set(other) for other in events) for one in short)

    found = textbasket.sequences(frame_of(histories, chance), min_count=count, closed=True)
    longest_first = sorted(every, key=lambda one: -sum(map(len, one)))
    closed = []
    for pattern in longest_first:
        if not any(every[other] == every[pattern] and contains(other, pattern) for other in closed):
            closed.append(pattern)
    assert set(map(key, found["pattern"])) == set(closed)


@pytest.mark.parametrize("options", [{}, {"closed": True}, {"max_gap": "60d", "max_span": 4}])
def test_threads_and_memory_that_grows_change_nothing(monkeypatch, options):
    shop = textbasket.read_baskets(textbasket.sample_path("shop.csv"))
    expected = textbasket.sequences.tables(shop, min_count=25, jobs=1, **options)
    roomy = search._space

    def cramped(data):
        space = roomy(data)
        names = ("tree", "waits", "frames", "path", "subpatterns", "children", "tokens")
        small = {name: getattr(space, name)[:1].copy() for name in names}
        return space._replace(
            occurrences=space.occurrences[: len(space.customer_waits) + 2], **small
        )

    monkeypatch.setattr(search, "_space", cramped)
    found = textbasket.sequences.tables(shop, min_count=25, jobs=5, **options)
    assert len(expected["rules"]) > 10
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table)


@pytest.mark.parametrize("options", [{}, {"new_items": True}, {"max_gap": 3}, {"max_span": 70}])
def test_closed_patterns_are_found_without_listing_the_others(options):
    history = [f"item {number}" for number in range(60)]
    found = textbasket.sequences([history, history], min_count=2, closed=True, **options)
    assert list(found["pattern"]) == [[[item] for item in history]]


def test_an_explosion_is_refused():
    history = [f"item {number}" for number in range(60)]
    with pytest.raises(textbasket.LimitError, match="more than 10,000,000 patterns"):
        textbasket.sequences([history, history], min_count=2)


def test_the_limit_is_exact():
    history = list("abcd")
    assert len(textbasket.sequences([history], min_count=1, max_results=15)) == 15
    with pytest.raises(textbasket.LimitError):
        textbasket.sequences([history], min_count=1, max_results=14)


@pytest.mark.parametrize(("name", "count", "rows"), [("SIGN", 146, 9718), ("BMS2", 78, 23294)])
def test_public_sets_agree_with_spmf(data, name, count, rows):
    assert (
        len(textbasket.sequences(data / "sequences" / f"{name}.spmf.gz", min_count=count)) == rows
    )


@pytest.mark.parametrize("gap", [None, 1])
def test_the_limit_is_exact_for_long_histories(gap):
    chance = random.Random(1)
    histories = [[chance.sample(range(150), 20) for _ in range(4)] for _ in range(40)]
    options = {"min_count": 4, "max_gap": gap}
    size = len(textbasket.sequences(histories, **options))
    assert len(textbasket.sequences(histories, max_results=size, **options)) == size
    with pytest.raises(textbasket.LimitError):
        textbasket.sequences(histories, max_results=size - 1, **options)
