"""Sequential rules against busy customers, seasons, tastes and shuffled order."""

import random
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket as tb

SHOP = tb.sample_path("shop")


def significant(source, **options):
    rules = tb.sequences(source, table="rules", significant=True, max_length=2, **options)
    return {(row.antecedent[0][0], row.consequent[0]) for row in rules.itertuples()}


def histories(seed, extra):
    """Customers of very different appetites. `extra(draw, customer, day)` adds to a visit."""
    draw, lines = random.Random(seed), []
    for customer in range(600):
        size = draw.choice([1, 4])
        for day in draw.sample(range(360), draw.choice([2, 2, 3, 20])):
            items = [f"item {n}" for n in draw.sample(range(30), size)]
            lines += [(customer, day, item) for item in items + extra(draw, customer, day)]
    return pd.DataFrame(lines, columns=["customer", "time", "item"])


DECOYS = {
    "busy customers": lambda draw, customer, day: [],
    "seasons": lambda draw, customer, day: (
        (["seeds"] * (day < 90) + ["holly"] * (day > 300)) * (draw.random() < 0.4)
    ),
    "tastes": lambda draw, customer, day: [draw.choice(["bait", "hooks"])] * (customer % 4 == 0),
}


@pytest.mark.parametrize("extra", DECOYS.values(), ids=DECOYS)
def test_no_rule_comes_of(extra):
    lines = histories(0, extra)
    assert (tb.sequences(lines, table="rules", max_length=2)["lift"] > 1.2).sum() > 0
    assert not significant(lines)


def test_planted_journeys_stay_and_go_when_visits_are_shuffled():
    assert significant(SHOP) == {
        ("coffee grinder", "coffee beans"),
        ("puppy food", "dog lead"),
        ("water jug", "filter cartridges"),
        *combinations(["seed tray", "compost", "tomato feed"], 2),
    }
    lines = pd.read_csv(SHOP).query("quantity > 0").dropna(subset="customer")
    receipts = lines.groupby("receipt")[["customer", "time"]].first()
    for draw in map(np.random.default_rng, range(3)):
        moved = receipts.groupby("customer")["time"].transform(draw.permutation)
        assert not significant(lines.assign(time=lines["receipt"].map(moved)))


def test_the_order_must_lead_by_enough_customers():
    """With 4 items the level for a pair is 0.05 / 64, which lies between 2^-11 and 2^-10."""
    others = [["c", "d"], ["d", "c"]] * 200
    assert not significant([["a", "b"]] * 10 + others, min_count=2)
    assert significant([["a", "b"]] * 11 + others, min_count=2) == {("a", "b")}
    assert significant([["a", "b"]] * 11 + [["b", "a", "b"]] * 3 + others) == {("a", "b")}
    assert not significant([["a", "b"]] * 11 + [["b", "a"]] + others)


events = st.lists(st.sampled_from("abc"), min_size=1, max_size=3, unique=True)


@settings(max_examples=40)
@given(
    st.lists(st.lists(events, min_size=1, max_size=5), min_size=1, max_size=6),
    st.sampled_from([1, 9]),
    st.sampled_from([2, 9]),
)
def test_the_expected_count_against_brute_force(customers, gap, span):
    """So few events are all of one period."""
    every = [set(event) for history in customers for event in history]
    options = {"max_gap": gap, "max_span": span, "max_length": 4, "min_confidence": 0}
    rules = tb.sequences(customers, table="rules", min_count=1, measure="adjusted_lift", **options)
    for row in rules.itertuples():

        def room(event, row=row):
            return len(list(combinations(event, len(row.consequent))))

        rate = sum(event >= set(row.consequent) for event in every) / sum(map(room, every))
        expected = 0
        for history in customers:
            later = {
                places[-1]
                for places in combinations(range(len(history)), len(row.antecedent) + 1)
                if max(np.diff(places)) <= gap and places[-1] - places[0] <= span
                if all(
                    {*one} <= {*history[n]} for one, n in zip(row.antecedent, places, strict=False)
                )
            }
            expected += 1 - np.prod([max(0, 1 - rate * room(history[n])) for n in later])
        assert row.adjusted_lift == pytest.approx(row.count / expected)


@pytest.mark.parametrize("others", [0, 3000])
def test_a_large_order_that_many_share_hides_nothing(others, caplog):
    customers = [[[f"supply {n}" for n in range(25)]]] * 52 + [["gin", "tonic"]] * 50
    customers += [[f"a{n}", f"b{n}"] for n in range(others)]
    with caplog.at_level("INFO"):
        tables = tb.sequences.tables(customers)
    assert tb.as_text(tables["rules"]).iloc[0, :3].tolist() == ["gin", "tonic", 50]
    assert "maximum length of 2" in caplog.text
