import math
import random
from fractions import Fraction

import basket_oracle as oracle
import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from mlxtend.frequent_patterns import association_rules
from scipy import stats

import textbasket as tb
from textbasket.baskets.rules.fisher import log_p_values

counts = st.sampled_from([1, 2, 3, 72])
confidences = st.sampled_from([0, 0.2, 0.5, 0.75, 1])
SHOP = tb.sample_path("shop")


@settings(max_examples=300)
@given(oracle.basket_lists, counts, confidences, st.data())
def test_every_constraint_against_brute_force(baskets, count, confidence, draw):
    items = draw.draw(st.permutations(sorted({item for basket in baskets for item in basket})))
    options = draw.draw(
        st.fixed_dictionaries(
            {},
            optional={
                "antecedent": st.sampled_from([items[:1], items[:2]]),
                "consequent": st.sampled_from([items[2:3], items[2:4]]),
                "max_consequent": st.integers(1, 3),
                "min_length": st.integers(1, 3),
                "max_length": st.integers(3, 5),
                "min_lift": st.sampled_from([1, 1.5]),
                "min_leverage": st.sampled_from([0, 0.125]),
                "non_redundant": st.booleans(),
                "sort": st.just("lift"),
            },
        )
    )
    every, total = oracle.all_counts(baskets), len(baskets)
    expected = {
        (left, right): both
        for (left, right), (both, a, c) in oracle.rules(baskets, count, confidence).items()
        if set(options.get("antecedent", [])) <= set(left)
        and set(options.get("consequent", [])) <= set(right)
        and len(right) <= options.get("max_consequent", 9)
        and options.get("min_length", 1) <= len(left + right) <= options.get("max_length", 9)
        and Fraction(both * total, a * c) >= options.get("min_lift", 0)
        and Fraction(both * total - a * c, total**2) >= options.get("min_leverage", -1)
        and not (options.get("non_redundant") and oracle.is_redundant((left, right), every))
    }
    found = oracle.found_rules(
        tb.rules(baskets, min_count=count, min_confidence=confidence, **options)
    )
    assert {rule: row.count for rule, row in found.items()} == expected
    for (left, right), row in found.items():
        assert row.confidence == row.count / every[left]
        assert row.lift == pytest.approx(row.confidence / (every[right] / total))


def test_measures_against_mlxtend_and_scipy():
    baskets = tb.read_baskets(SHOP)
    total = len(baskets)
    theirs = association_rules(
        tb.to_mlxtend(tb.itemsets(baskets, min_count=40)), total, min_threshold=0
    )
    same = {name: name for name in ("confidence", "lift", "leverage", "conviction", "jaccard")}
    same |= {"kulczynski": "kulczynski", "certainty": "certainty", "zhang": "zhangs_metric"}
    others = ["cosine", "imbalance", "odds_ratio", "phi", "all_confidence", "laplace"]
    ours = oracle.found_rules(
        tb.rules(baskets, min_count=40, min_confidence=0, measure=[*same, *others])
    )
    assert len(ours) == len(theirs) > 100
    for rule in theirs.to_dict("records"):
        row = ours[tuple(sorted(rule["antecedents"])), tuple(sorted(rule["consequents"]))]
        for name, their_name in same.items():
            assert getattr(row, name) == pytest.approx(rule[their_name]), name
        a, c = (round(rule[f"{side} support"] * total) for side in ("antecedent", "consequent"))
        cells = [[row.count, a - row.count], [c - row.count, total - a - c + row.count]]
        left, right = (np.repeat(side, np.ravel(cells)) for side in ([1, 1, 0, 0], [1, 0, 1, 0]))
        test = stats.fisher_exact(cells, "greater")
        assert row.p_value == pytest.approx(test.pvalue, rel=1e-7, abs=0)
        assert row.odds_ratio == pytest.approx(test.statistic)
        assert row.phi == pytest.approx(np.corrcoef(left, right)[0, 1])
        assert row.cosine == pytest.approx(left @ right / math.sqrt(a * c))
        assert row.imbalance == pytest.approx(abs(a - c) / np.count_nonzero(left | right))
        assert row.all_confidence == pytest.approx(min(row.count / a, row.count / c))
        assert row.laplace == pytest.approx((row.count + 1) / (a + 2))


@settings(max_examples=200)
@given(st.sampled_from([1, 2, 9, 300, 100_000]), st.data())
def test_p_values_against_scipy(total, draw):
    left, right = (draw.draw(st.integers(1, total)) for _ in range(2))
    both = draw.draw(st.integers(max(0, left + right - total), min(left, right)))
    ours = math.exp(log_p_values([both], [left], [right], total)[0])
    assert ours == pytest.approx(stats.hypergeom.sf(both - 1, total, left, right), 1e-7, 1e-300)


def test_published_counts_for_groceries(data):
    baskets = tb.read_baskets(data / "baskets/groceries_long.csv")
    options = {"min_support": 0.001, "max_consequent": 1}
    assert len(tb.rules(baskets, min_confidence=0.5, **options)) == 5668
    assert len(tb.rules(baskets, min_confidence=0.8, non_redundant=True, **options)) == 392


def test_shuffled_baskets_have_no_significant_rules():
    lines = pd.read_csv(SHOP).query("quantity > 0")
    # Each item is dealt to baskets at random, so that not even basket size connects items.
    counts, total = lines.groupby("item")["receipt"].nunique(), lines["receipt"].nunique()
    clean = 0
    for seed in range(20):
        draw = random.Random(seed)
        pairs = [(row, item) for item, n in counts.items() for row in draw.sample(range(total), n)]
        shuffled = pd.DataFrame(pairs, columns=["basket", "item"])
        clean += tb.rules(shuffled, min_count=3, min_confidence=0, significant=True).empty
    assert clean >= 19
    assert (("gin",), ("tonic water",)) in oracle.found_rules(tb.rules(SHOP, significant=True))


def test_significance_level_follows_its_formula():
    baskets = tb.read_baskets(SHOP)
    every = tb.rules(baskets, min_count=5)
    lengths = every["antecedent"].map(len) + every["consequent"].map(len)
    levels = [0.05 / (2 ** (n - 1) * n * math.comb(len(baskets.items), n)) for n in lengths]
    kept = tb.rules(baskets, min_count=5, significant=True)
    total, both = len(baskets), every["count"]
    by_size = np.ceil(every.confidence / every.adjusted_lift * total - 1e-6).clip(upper=total)
    tails = stats.hypergeom.sf(both - 1, total, by_size, np.rint(both / every.confidence))
    beats_both = (every.p_value <= levels) & (tails <= levels)
    assert 0 < beats_both.sum() < (every.p_value <= levels).sum()
    assert set(oracle.found_rules(kept)) == set(oracle.found_rules(every[beats_both]))


def test_unlike_sides_share_no_word():
    baskets = [["RED MUG", "blue mug", "Tea, 2 kg", "Jam (2)"]] * 3
    found = oracle.found_rules(tb.rules(baskets, min_count=1, unlike=True))
    mugs = {"RED MUG", "blue mug"}
    assert set(found) == {
        (left, right)
        for left, right in oracle.rules(baskets, 1)
        if not (mugs & set(left) and mugs & set(right))
    }


@given(oracle.basket_lists, counts)
def test_holdout_mines_the_early_baskets_and_checks_on_the_late(baskets, count):
    assume(len(baskets) > 3)
    lines = [(n, n, item) for n, basket in enumerate(baskets) for item in basket]
    frame = pd.DataFrame(lines[::-1], columns=["basket", "time", "item"])
    cut = len(baskets) - round(0.3 * len(baskets))
    found = oracle.found_rules(tb.rules(frame, min_count=count, holdout=0.3))
    assert set(found) == set(oracle.rules(baskets[:cut], count, 0.2))
    late = oracle.all_counts(baskets[cut:])
    for (left, right), row in found.items():
        both = late[tuple(sorted(left + right))]
        confidence = both / late[left] if late[left] else math.nan
        lift = confidence * (len(baskets) - cut) / late[right] if late[right] else math.nan
        assert row.holdout_count == both
        assert [row.holdout_confidence, row.holdout_lift] == pytest.approx(
            [confidence, lift], nan_ok=True
        )


def test_a_rare_item_is_cheap_where_all_rules_are_impossible():
    baskets = [[f"item {n}" for n in range(40)]] * 3 + [["saffron", "rice"]] * 2
    with pytest.raises(tb.LimitError):
        tb.rules(baskets, min_count=2)
    assert list(tb.rules(baskets, min_count=2, antecedent="Saffron")["consequent"]) == [["rice"]]


def test_the_limit_counts_rules_that_are_kept():
    baskets = [list("abcde")]
    assert len(tb.rules(baskets, min_count=1, max_results=180)) == 180
    assert len(tb.rules(baskets, min_count=1, max_results=75, max_consequent=1)) == 75
    with pytest.raises(tb.LimitError, match="more than 179 rules"):
        tb.rules(baskets, min_count=1, max_results=179)


def test_default_rules_lead_with_what_was_planted():
    frame = tb.rules(SHOP)
    top = [set(row.antecedent + row.consequent) for row in frame.head(12).itertuples()]
    for planted in ("gin, tonic water", "flour, yeast", "pasta, tomato sauce, parmesan"):
        assert set(planted.split(", ")) in top
    assert (frame["lift"] > 1).all()
    pd.testing.assert_frame_equal(frame, tb.rules(SHOP, jobs=1))


def test_automatic_support_rises_until_rules_are_few():
    baskets = [[f"a{n}" for n in range(10)]] * 3 + [["tea", "jam"]] * 5 + [["rye"]] * 9
    assert set(oracle.found_rules(tb.rules(baskets))) == {
        (("jam",), ("tea",)),
        (("tea",), ("jam",)),
    }


def test_sorting_puts_the_best_first():
    assert tb.rules(SHOP, sort="kulczynski")["kulczynski"].is_monotonic_decreasing
    assert tb.rules(SHOP, sort="p-value")["p_value"].is_monotonic_increasing
    with pytest.raises(tb.UsageError, match="Did you mean 'lift'"):
        tb.rules(SHOP, sort="lfit")


def test_each_group_has_its_own_total():
    lines = pd.read_csv(SHOP)
    grouped = tb.rules(tb.read_baskets(SHOP), by="Store", min_support=0.02)
    assert grouped["store"].nunique() == 3
    for store, rows in grouped.groupby("store"):
        alone = tb.rules(lines[lines["store"] == store], min_support=0.02)
        pd.testing.assert_frame_equal(rows.drop(columns="store").reset_index(drop=True), alone)


def best_confidences(baskets, count, confidence, held):
    best = {}
    for (left, right), (both, a, _) in oracle.rules(baskets, count, confidence).items():
        if len(right) == 1 and set(left) <= set(held) and right[0] not in held:
            best[right[0]] = max(best.get(right[0], 0), both / a)
    return best


@given(oracle.basket_lists, counts, confidences)
def test_recommendations_against_brute_force(baskets, count, confidence):
    options = {"min_count": count, "min_confidence": confidence}
    others = [baskets[0][:3], baskets[-1][:1], ["a", "c", "never sold"]]
    batch = tb.recommend(baskets, for_=others, **options)
    every = oracle.all_counts(baskets)
    for number, held in enumerate(others, 1):
        frames = [batch[batch["basket"] == str(number)]]
        frames += [tb.recommend(baskets, given=held, **options)] if number < 3 else []
        for frame in frames:
            found = dict(zip(frame["item"], frame["confidence"], strict=True))
            assert found == best_confidences(baskets, count, confidence, held)
            assert frame["confidence"].is_monotonic_decreasing
            for row in frame.itertuples():
                whole = tuple(sorted([*row.because, row.item]))
                assert row.confidence == every[whole] / every[tuple(row.because)]
    best = tb.recommend(baskets, for_=others, per_basket=1, **options)
    assert best.values.tolist() == batch.groupby("basket").head(1).values.tolist()


def test_notes_name_junk_and_how_to_drop_it(caplog):
    baskets = [["tea", "jam", "POSTAGE"]] * 50 + [[f"item {n}" for n in range(80)]]
    with caplog.at_level("INFO"):
        tb.rules(baskets)
    assert "--exclude POSTAGE" in caplog.text
    assert "--max-basket-size 50" in caplog.text
