import math
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, hypergeom
from scipy.stats.contingency import relative_risk

import textbasket as tb
from textbasket import contrast
from textbasket.learning.contrasts.sizes import banded_log_p
from textbasket.uncertainty.fisher import fisher_log_p, log_factorials


def sets_of(table):
    return [frozenset(items) for items in table["items"]]


def lines(baskets, groups):
    rows = [(n, groups[n], item) for n, basket in enumerate(baskets) for item in basket]
    return pd.DataFrame(rows, columns=["order", "group", "item"])


def two_sided(inside, among):
    return fisher_exact([inside, np.subtract(among, inside)]).pvalue


def test_fisher_agrees_with_scipy():
    random = np.random.default_rng(0)
    among = random.integers(1, random.choice([4, 30, 3000], (150, 1)), (150, 2))
    among[:30, 1] = among[:30, 0]
    counts = random.binomial(among, random.random((150, 1)) * [1, 0.8])
    ours = np.exp(fisher_log_p(counts, among, log_factorials(6000)))
    assert ours == pytest.approx(list(map(two_sided, counts, among)), rel=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_sets_are_those_of_brute_force(seed):
    random = np.random.default_rng(seed)
    has = random.random((1500, 7)) < random.uniform(0.25, 0.7, 7)
    odds = 3 * has[:, :3].all(axis=1) + 2 * (has[:, 3] ^ has[:, 4]) - 1.5 * has[:, 5] - seed / 2
    target = random.random(1500) < 1 / (1 + np.exp(-odds))
    baskets = [["bag", *(f"i{n}" for n in np.flatnonzero(row))] for row in has]

    def counts(items):
        held = has[:, list(items)].all(axis=1)
        return int((held & target).sum()), int((held & ~target).sum())

    expected = {}
    for size in (1, 2, 3):
        level = 0.05 / max(2**n * math.comb(7, n) for n in range(size + 1))
        for items in combinations(range(7), size):
            own, simpler = counts(items), map(counts, [(), *combinations(items, size - 1)])
            tests = [(own[0] * b > own[1] * a, two_sided(own, (a, b))) for a, b in simpler]
            if all(rises == tests[0][0] and p <= level for rises, p in tests):
                expected[frozenset(f"i{n}" for n in items)] = own
    tables = contrast.tables(lines(baskets, target), target="group=True")
    found = pd.concat([tables["contrast"], tables["size_only"]])
    pairs = zip(found["target"], found["reference"], strict=True)
    assert dict(zip(sets_of(found), pairs, strict=True)) == expected
    assert max(map(len, expected)) > 1


def test_the_figures_agree_with_scipy():
    baskets = [["tea"]] * 60 + [["jam"]] * 40 + [["tea"]] * 50 + [["jam"]] * 150
    table = contrast(lines(baskets, ["a"] * 100 + ["b"] * 200), target="group=a")
    risk = relative_risk(60, 100, 50, 200)
    assert sets_of(table) == [{"tea"}, {"jam"}]
    p_value = two_sided((60, 50), (100, 200))
    expected = [60, 50, 0.6, 0.25, 2.4, *risk.confidence_interval(), 6 / 11, p_value, 0.35]
    assert list(table.iloc[0])[1:] == pytest.approx(expected)


def test_what_is_gone_or_new_is_counted_on_both_sides():
    baskets = [["new"]] * 30 + [["tea"]] * 140 + [["old"]] * 30
    tables = contrast.tables(lines(baskets, ["a"] * 100 + ["b"] * 100), target="group=a")
    [new], [old] = (tables[name].to_dict("records") for name in ("rises", "falls"))
    assert (new["target"], new["reference"], new["ratio"], new["high"]) == (30, 0, np.inf, np.inf)
    assert (old["target"], old["reference"], old["ratio"], old["low"]) == (0, 30, 0, 0)
    assert new["low"] > 1 > old["high"]


def people(seed, rows=4000):
    random = np.random.default_rng(seed)
    columns = {
        "age": random.integers(18, 90, rows),
        "income": random.lognormal(10, 0.5, rows).round(2),
        "plan": random.choice(list("abc"), rows),
    }
    return pd.DataFrame(columns), random.random(rows)


@pytest.mark.parametrize(
    ("query", "items"),
    [
        ("age >= 47 and plan == 'a'", {"age≥47", "plan=a"}),
        ("33 <= age < 58", {"33≤age<58"}),
        ("age < 61 and income >= 20000", {"age<61", "income≥20000"}),
    ],
)
def test_planted_cut_points_come_first(query, items):
    table, luck = people(1)
    table["left"] = luck < np.where(table.eval(query), 0.95, 0.03)
    found = contrast(table, layout="attributes", target="left=true", table="rises")
    assert sets_of(found)[0] == items
    assert found["target"][0] == (table.eval(query) & table["left"]).sum()


def test_the_best_range_is_that_of_brute_force():
    table, luck = people(2)
    table["left"] = luck < 0.2 + 0.5 * np.exp(-(((table["age"] - 50) / 15) ** 2))
    shares = pd.crosstab(table["age"], table["left"], normalize="columns")
    gaps = (shares[True] - shares[False]).to_numpy()
    best = max(gaps[low:high].sum() for low, high in combinations(range(len(gaps) + 1), 2))
    found = contrast(table, layout="attributes", target="left=true")
    assert found["difference"][0] == pytest.approx(best)
    assert {item[-6:-3] for items in found["items"] for item in items} <= {"age", "ge<", "ge≥"}


def test_given_bins_are_kept_and_the_target_is_no_item():
    table, _ = people(3)
    table["senior"] = table["age"] >= 70
    found = contrast(table, bins="age=40,70", target=["senior=true", "plan=a"], max_length=1)
    assert set(sets_of(found)) == {frozenset([one]) for one in ("age<40", "40≤age<70", "age≥70")}
    assert contrast(table, layout="attributes", ignore="senior", target="age>=70").empty


def test_shuffled_labels_give_nothing():
    table, luck = people(4, 1000)
    random, runs = np.random.default_rng(0), []
    for _ in range(20):
        table["left"] = random.permutation(luck) < 0.3
        runs.append(len(contrast(table, layout="attributes", target="left=true")))
    assert runs.count(0) >= 19


def larger_baskets(extra):
    random = np.random.default_rng(5)
    sizes = np.append(random.integers(1, 16, 3000), random.integers(1, 8, 3000))
    keys = random.random((6000, 40)) * np.arange(5, 45)
    baskets = [
        [f"i{n}" for n in np.argsort(own)[:size]] for own, size in zip(keys, sizes, strict=True)
    ]
    for number in [*range(extra), *range(3000, 3000 + extra // 8)]:
        baskets[number].append("figs")
    return lines(baskets, ["a"] * 3000 + ["b"] * 3000)


def test_larger_baskets_are_one_finding():
    result = contrast.run(larger_baskets(0), target="group=a")
    assert len(result.table()) == 0
    assert len(result.table("size_only")) >= 40
    assert any("The baskets differ in size" in note for note in result.notes)
    assert sets_of(contrast(larger_baskets(600), target="group=a")) == [{"figs"}]


def test_an_item_that_makes_baskets_smaller_is_still_found():
    baskets = [["tea", "soup"]] * 100 + [["tea"]] * 280 + [["tea", "soup"]] * 20
    assert sets_of(contrast(lines(baskets, [1] * 200 + [2] * 200), target="group=2")) == [{"soup"}]


@pytest.mark.parametrize("seen", [14, 20, 26])
def test_the_test_within_bands_is_near_the_exact_one(seen):
    among = np.array([[30, 300], [80, 200], [50, 40]])
    drawn, exact = [12, 10, 6], [1.0]
    for (own, others), rows in zip(among, drawn, strict=True):
        exact = np.convolve(exact, hypergeom(own + others, own, rows).pmf(range(rows + 1)))
    inside = np.array([seen - 14, 8, 6])
    counts = np.column_stack([inside, drawn - inside]).astype(float)
    [ours] = banded_log_p(counts[None], among[None].astype(float), np.array([True]))
    assert ours == pytest.approx(np.log(2 * exact[seen:].sum()), abs=0.7)


def test_documents_keep_their_negations():
    texts = ["It is not good"] * 60 + ["It is good", "It is not bad"] * 30 + ["It is bad"] * 60
    reviews = pd.DataFrame({"text": texts, "stars": [1] * 60 + [5] * 60 + [1] * 60})
    found = contrast(reviews, target="stars<3", table="rises")
    assert {"not", "good"} in sets_of(found)


def test_the_words_that_choose_the_target_are_no_findings():
    texts = ["refund late", "refunds late"] * 20 + ["lovely"] * 40
    assert sets_of(contrast(texts, target="text~refund*", table="rises")) == [{"late"}]


def test_one_file_against_another(save):
    save("jan.csv", "tea,soup\n" * 50 + "tea\n" * 50)
    save("feb.csv", "tea,jam\n" * 50 + "tea\n" * 50)
    assert sets_of(contrast("*.csv", layout="rows", target="file=feb.csv")) == [{"jam"}, {"soup"}]


def test_the_page_draws_both_sides(save, shell):
    shell("contrast", str(tb.sample_path("shop.csv")), "--target", "month=2025-12", "-o", "a.html")
    assert '"x":["mince pies","' in Path("a.html").read_text("utf-8")


def test_the_sides_are_chosen_as_asked():
    stores = ["N", "E", "S", "W", None] * 60
    sales = lines([["jam" if store in ("N", "E") else "tea"] for store in stores], stores)

    def jam(**options):
        first = contrast(sales, **options).set_index(pd.Index(["jam", "tea"])).loc["jam"]
        return first["target"], first["reference"], first["reference_share"]

    assert jam(target="group=N") == (60, 60, 1 / 3)
    assert jam(target=["group=N", "group=e"]) == (120, 0, 0)
    assert jam(target="group=N", against="group!=S") == (60, 60, 1 / 2)
    for options, message in [
        ({}, "needs --target"),
        ({"target": "group=Q"}, "No basket .* meets --target"),
        ({"target": "group!=Q"}, "Every basket"),
        ({"target": "group=N", "against": "group=N"}, "outside the target"),
        ({"target": "shop=N"}, "shop"),
    ]:
        with pytest.raises(tb.TextbasketError, match=message):
            contrast(sales, **options)


def test_an_item_can_be_the_target():
    baskets = [["gin", "tonic"]] * 50 + [["tea", "jam"]] * 50
    onehot = pd.DataFrame(map(Counter, baskets)).fillna(0)
    for source, target in ((lines(baskets, [1] * 100), "item=gin"), (onehot, "gin=1")):
        assert sets_of(contrast(source, target=target, table="rises")) == [{"tonic"}]


def test_too_many_sets_are_refused(monkeypatch):
    monkeypatch.setattr("textbasket.learning.contrasts.search.MOST_SETS", 100)
    with pytest.raises(tb.LimitError, match="--max-length 1"):
        contrast(larger_baskets(0), target="group=a")


def test_a_table_of_attributes_needs_no_flag(data, shell):
    path, target = data / "baskets/titanic.csv", "Survived=1"
    found = tb.contrast(path, target=target)
    assert found.equals(tb.contrast(path, target=target, layout="attributes"))
    assert found.loc[0, ["items", "target", "reference"]].tolist() == [["Sex=female"], 233, 81]
    piped = shell("contrast", "-", "--target", target, stdin=path.read_bytes())
    assert "Sex=female,233,81" in piped.stdout


def test_a_table_of_numbers_needs_no_flag():
    rows = [{"weight": n / 2, "height": n % 7, "ill": int(n >= 60)} for n in range(100)]
    assert tb.contrast(rows, target="ill=1")["target"].max() == 40
