"""Adjusted lift and significance, against shuffles that keep sizes and counts."""

import random
import runpy
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import basket_oracle as oracle
import numpy as np
import pandas as pd
import pytest

import textbasket as tb

SHOP = tb.sample_path("shop")


def trade(baskets, draw):
    """Two baskets deal out again the items that only one of them holds."""
    for _ in baskets:
        one, other = draw.sample(baskets, 2)
        own, loose = len(one - other), sorted(one ^ other)
        draw.shuffle(loose)
        one &= other
        other &= one
        one.update(loose[:own])
        other.update(loose[own:])


def by_size_alone(seed, total=1500):
    """Baskets of very different sizes, filled with no regard to what is in them."""
    draw, weights = np.random.default_rng(seed), 1 / np.arange(3, 43)
    sizes = draw.choice([1, 2, 3, 8, 14], total, p=[0.4, 0.25, 0.15, 0.1, 0.1])
    chosen = (draw.choice(40, size, False, weights / weights.sum()) for size in sizes)
    baskets, lots = [{f"item {n:02}" for n in basket} for basket in chosen], random.Random(seed)
    for _ in range(15):
        trade(baskets, lots)
    return list(map(sorted, baskets))


def test_adjusted_lift_is_against_the_confidence_in_shuffles():
    lists = by_size_alone(0, 600)
    found = oracle.found_rules(tb.rules(lists, min_count=25, max_length=3, max_consequent=1))
    baskets, draw, counts = list(map(set, lists)), random.Random(0), Counter()
    wanted = {item for left, right in found for item in left + right}
    for _ in range(100):
        trade(baskets, draw)
        for basket, size in product(baskets, (1, 2, 3)):
            counts.update(combinations(sorted(basket & wanted), size))
    errors = [
        row.confidence / row.adjusted_lift * counts[left] / counts[tuple(sorted(left + right))]
        for (left, right), row in found.items()
    ]
    assert len(errors) > 100 and max(len(left) for left, _ in found) == 2
    assert np.mean(errors) == pytest.approx(1, abs=0.02)
    assert errors == pytest.approx(np.ones(len(errors)), abs=0.1)


def test_size_alone_makes_no_significant_rule(caplog):
    for seed in range(5):
        assert tb.rules(by_size_alone(seed), significant=True).empty
    with caplog.at_level("INFO"):
        every = tb.rules(by_size_alone(0))
    assert (every["p_value"] < 1e-12).sum() > 100
    assert "None of these rules is significant" in caplog.text


def test_a_real_link_leads_those_that_size_explains(caplog):
    baskets = by_size_alone(0) + [["gin", "tonic"]] * 25
    with caplog.at_level("INFO"):
        first = tb.rules(baskets).loc[0]
    assert {*first.antecedent, *first.consequent} == {"gin", "tonic"}
    assert "significant" not in caplog.text
    assert len(tb.rules(baskets, significant=True)) == 2
    with caplog.at_level("INFO"):
        tb.rules(baskets, sort="count")
    assert "None of the first" in caplog.text


def test_a_bystander_gets_no_credit_for_a_pair_on_the_other_side():
    draw = random.Random(0)
    baskets = [
        basket + ["gin", "tonic"] * (draw.random() < len(basket) / 30)
        for basket in by_size_alone(1)
    ]
    found = oracle.found_rules(tb.rules(baskets, min_count=20, min_confidence=0, max_length=3))
    rule = found[("item 00",), ("gin", "tonic")]
    assert rule.lift > 1.5 and rule.adjusted_lift < 1.1


def test_every_planted_rule_stays():
    planted = runpy.run_path(str(Path(SHOP).with_name("make_shop.py")))["RULES"]
    found = oracle.found_rules(tb.rules(SHOP, significant=True))
    assert {(tuple(sorted(rule.antecedent)), (rule.consequent,)) for rule in planted} <= set(found)


def test_pairs_groups_and_held_out_baskets_have_their_own_chance():
    lines = pd.read_csv(SHOP).query("quantity > 0")
    rule = (("gin",), ("tonic water",))

    def of_pair(source, **options):
        pairs = tb.cooccur(source, min_count=1, **options)
        return pairs.query("item_a == 'gin' and item_b == 'tonic water'")["adjusted_lift"].tolist()

    assert of_pair(lines) == of_pair(lines, with_="tonic water")
    assert of_pair(lines, by="store") == [of_pair(one)[0] for _, one in lines.groupby("store")]
    order = lines.groupby("receipt")["time"].max().sort_values().index
    late = lines["receipt"].isin(order[-round(0.3 * len(order)) :])
    row = oracle.found_rules(tb.rules(lines, holdout=0.3))[rule]
    assert [row.adjusted_lift, row.holdout_adjusted_lift] == pytest.approx(
        of_pair(lines[~late]) + of_pair(lines[late]), rel=1e-3
    )
    assert tb.rules(lines, sort="adjusted_lift")["adjusted_lift"].is_monotonic_decreasing


@pytest.mark.parametrize("baskets", [[["a", "b"]] * 3, [["a"], ["a", "b"], ["a", "b", "c"]] * 9])
def test_where_sizes_leave_no_choice_nothing_beats_chance(baskets):
    lifts = tb.rules(baskets, min_count=1)["adjusted_lift"]
    assert list(lifts) == pytest.approx([1] * len(lifts), abs=0.01)


def test_a_tables_columns_are_dealt_apart():
    table = pd.DataFrame(product("ab", "cd", "ef"), columns=["x", "y", "z"])
    lifts = tb.rules(table, layout="attributes", min_count=1)["adjusted_lift"]
    assert set(lifts) == {1}


def test_rules_for_exactly_the_consequent_lead(data):
    frame = tb.rules(data / "baskets/titanic.csv", layout="attributes", consequent="Survived=1")
    assert frame["consequent"].map(len).clip(upper=2).is_monotonic_increasing
    assert frame.loc[0, "antecedent"] == ["Sex=female"]
    assert ["Pclass=1", "Sex=female"] in list(frame["antecedent"][:8])


def test_adjusted_lift_follows_the_other_columns():
    shop = tb.read_baskets(tb.sample_path("shop"))
    assert list(tb.rules(shop, measure="phi"))[-3:] == ["p_value", "phi", "adjusted_lift"]
    assert list(tb.cooccur(shop))[-2:] == ["jaccard", "adjusted_lift"]
    assert list(tb.rules(shop, holdout=0.3))[-3:-1] == ["holdout_lift", "adjusted_lift"]
