"""Learned offers, against counts by brute force and shops whose habits are known."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket as tb
from textbasket.baskets.offers import links, metrics
from textbasket.baskets.offers.ranker import Ranker
from textbasket.baskets.offers.signals import NO_ITEM, SIGNALS
from textbasket.baskets.ragged import Ragged
from textbasket.testing import check_stage

SHOP = tb.sample_path("shop.csv")
BAR = [["gin", "tonic"]] * 20 + [["tea", "jam"]] * 40
COLUMNS = ["item", "confidence", "lift", "because", "score"]


def sales(baskets, customers=None):
    """A basket an hour."""
    start = pd.Timestamp("2025-01-01")
    return pd.DataFrame(
        {"order": f"o{n}", "time": start + pd.Timedelta(hours=n), "item": item}
        | ({"customer": customers[n]} if customers else {})
        for n, basket in enumerate(baskets)
        for item in basket
    )


def regulars(size=600):
    """Each of 30 customers buys their own favourite, with bread or milk."""
    random = np.random.default_rng(0)
    who = random.integers(0, 30, size)
    baskets = [[f"favourite {n}", random.choice(["bread", "milk"])] for n in who]
    return sales(baskets, [f"c{n}" for n in who])


def coded():
    lines = [(f"a{n}", *one) for n in range(20) for one in [("007", "gin"), ("008", "tonic")]]
    lines += [(f"b{n}", *one) for n in range(40) for one in [("009", "tea"), ("1", "jam, red")]]
    return pd.DataFrame(lines, columns=["order", "sku", "name"])


BY_CODE = {"item": "sku", "item_name": "name"}
baskets_of_letters = st.lists(
    st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=5, unique=True),
    min_size=1,
    max_size=30,
)


@settings(max_examples=15, deadline=None)
@given(baskets_of_letters)
def test_every_basket_gets_offers_with_true_figures(baskets):
    others = [baskets[0], baskets[-1][:1], ["never sold"], ["a", "never sold"]]
    table = tb.recommend(baskets, for_=others, per_basket=3)
    sold = {item for basket in baskets for item in basket}

    def count(*items):
        return sum(set(items) <= set(basket) for basket in baskets)

    for number, held in enumerate(others, 1):
        offers = table[table["basket"] == str(number)]
        assert len(set(offers["item"]) - set(held)) == len(offers) == min(3, len(sold - set(held)))
        assert offers["score"].is_monotonic_decreasing
        for row in offers.itertuples():
            assert set(row.because) <= set(held)
            assert row.confidence == count(row.item, *row.because) / count(*row.because)
            assert row.lift == pytest.approx(row.confidence * len(baskets) / count(row.item))
            assert (row.reason == "basket") == bool(row.because) == (row.lift > 1)


def test_an_unknown_item_is_noted():
    result = tb.recommend.run(BAR, given=["GIN", "tonik"], top=1)
    [row] = result.table().to_pylist()
    assert (row["item"], row["because"], row["confidence"], row["lift"]) == ("tonic", ["gin"], 1, 3)
    assert any("'tonik'. Did you mean 'tonic'?" in note for note in result.notes)


def test_an_item_that_was_sold_once_leads_to_its_partner():
    table = tb.recommend([*BAR, ["saffron", "rice"]], given="saffron")
    assert table.set_index("item")["because"]["rice"] == ["saffron"]


def test_the_whole_basket_counts():
    baskets = [["flour", "yeast", "salt"], ["flour", "sugar", "eggs"], ["sugar", "tea"]] * 40
    assert tb.recommend(baskets, given=["flour", "yeast"])["item"][0] == "salt"
    assert tb.recommend(baskets, given=["flour", "sugar"])["item"][0] == "eggs"


def test_what_sells_now_beats_what_used_to():
    source = sales([["tea", "old cake"]] * 300 + [["tea", "new cake"]] * 120)
    assert tb.recommend(source, given="tea")["item"][0] == "new cake"
    assert tb.recommend(source.drop(columns="time"), given="tea")["item"][0] == "old cake"


def test_a_customers_history_counts():
    source = regulars()
    now = pd.DataFrame({"order": ["x", "y", "z"], "customer": ["c3", "c7", "new"], "item": "bread"})
    table = tb.recommend(source, for_=now, per_basket=1)
    assert table["item"].tolist()[:2] == ["favourite 3", "favourite 7"]
    assert table["reason"].tolist()[:2] == ["history"] * 2
    assert table["because"].tolist()[:2] == [[], []]
    assert table["basket"].tolist() == ["x", "y", "z"]
    assert tb.recommend(source, given="milk", for_customer="c9")["item"][0] == "favourite 9"


def test_open_baskets_need_no_time_or_customer():
    named = {"time": "time", "customer": "customer", "per_basket": 1}
    now = pd.DataFrame({"order": ["x"], "customer": ["c3"], "item": ["bread"]})
    assert tb.recommend(regulars(), for_=now, **named)["item"].tolist() == ["favourite 3"]
    assert len(tb.recommend(regulars(), for_=now.drop(columns="customer"), **named)) == 1


def test_each_customers_next_basket():
    tables = tb.recommend.tables(regulars(), per="customer", per_basket=3, holdout=0.2)
    assert list(tables["recommend"]) == ["customer", *COLUMNS, "reason"]
    offers = tables["recommend"].groupby("customer")["item"].agg(set)
    assert offers.to_dict() == {f"c{n}": {f"favourite {n}", "bread", "milk"} for n in range(30)}
    assert tables["metrics"]["hit_rate"].tolist() == [1, 1]


def test_non_products_are_neither_offers_nor_reasons():
    baskets = [["gin", "tonic", "Postage"]] * 20 + [["tea", "jam"]] * 999 + [["gin", "Manual"]]
    table = tb.recommend(baskets, for_=[["gin"], ["Postage"]])
    assert set(table["item"]) == {"gin", "tonic", "tea", "jam"}
    assert ["Postage"] not in table["because"].tolist()
    twice = coded().replace({"name": {"tonic": "Postage", "tea": "Postage"}})
    assert tb.recommend(twice, given="gin", **BY_CODE)["item"].tolist() == ["jam, red"]


@pytest.mark.parametrize("method", ["learned", "rules"])
def test_the_code_comes_too(method):
    table = tb.recommend(coded(), given="gin", method=method, **BY_CODE)
    assert list(table)[:6] == [*COLUMNS, "code"]
    assert table.loc[0, ["item", "code"]].tolist() == ["tonic", "008"]


def test_a_renamed_product_is_known_by_its_code():
    now = pd.DataFrame({"order": ["x"], "sku": ["007"], "name": ["dry gin"]})
    assert tb.recommend(coded(), for_=now, **BY_CODE)["because"][0] == ["gin"]


@pytest.mark.parametrize(
    "text",
    [
        "TEA\r\njam, red\r\n\r\n",
        '\ufeffitem\ntea\n"jam, red"\ngone\n',
        "009\n1\n",
        "stock;sku\n007;009\n008;1\n",
        "SKU,In stock\n009,3\n008,0\n1,\n",
        "009,12\n1,40\n",
    ],
)
def test_offers_can_be_limited_to_a_list(tmp_path, text):
    (stock := tmp_path / "stock.csv").write_bytes(text.encode())
    table = tb.recommend(coded(), given="gin", offer_only=stock, **BY_CODE)
    assert sorted(table["item"]) == ["jam, red", "tea"]


def test_a_list_from_python_and_one_that_matches_nothing():
    for stock in (["jam"], {"jam"}, pd.Series(["jam"]), pd.DataFrame({"n": [3], "what": ["jam"]})):
        assert tb.recommend(BAR, given="gin", offer_only=stock)["item"].tolist() == ["jam"]
    table = tb.recommend(BAR, for_=[["gin"], ["tea"]], offer_only=["jam"], method="rules")
    assert table["item"].tolist() == ["jam"]
    with pytest.raises(tb.DataError, match="none of the items"):
        tb.recommend(BAR, given="gin", offer_only=["008"])


@pytest.mark.parametrize(
    "option", [{"min_count": 2}, {"min_confidence": 0.2}, {"max_length": 3}, {"min_lift": 1}]
)
def test_a_threshold_asks_for_rules(option):
    tables = tb.recommend.tables(BAR, given="gin", **option)
    assert tables["recommend"].values.tolist() == [["tonic", 1, 3, ["gin"], 1]]
    assert "thresholds" in tables


def test_metrics_by_hand():
    earlier = [["a", "b"]] * 30 + [["c", "d"]] * 20 + [["e"]] * 40
    source = sales([*earlier, *[["c", "d"]] * 6, *[["new", "newer"]] * 2, *[["a"]] * 2])
    table = tb.recommend(source, holdout=0.1, per_basket=4).set_index("method")
    # The best sellers are e, a, b and then whichever of c and d the basket lacks.
    assert table.loc["popular"].tolist() == [6 / 8, 6 / 8 / 4, 1, 1, 8]
    assert table.loc["learned", ["hit_rate", "mrr"]].tolist() == [6 / 8, 6 / 8]
    table = tb.recommend(source, holdout=0.1, method="rules").set_index("method")
    assert table.loc["rules", ["hit_rate", "mrr", "answered"]].tolist() == [6 / 8] * 3


def test_no_later_basket_informs_an_earlier_offer(monkeypatch):
    """The other held-out baskets change: new items, other best sellers, other habits."""
    seen = []

    def spy(name, method, earlier, questions, allowed, most):
        rows, items = method(earlier, questions, most)
        seen.append(earlier.items.take(items[rows == 0]).to_pylist())
        return []

    monkeypatch.setattr(metrics, "metrics_table", spy)
    source = regulars(500)
    changed = source.copy()
    later = changed.index >= 2 * 401
    changed.loc[later, "item"] = np.resize(
        ["favourite 29", "a novelty", "favourite 8"], later.sum()
    )
    changed.loc[later, "customer"] = source["customer"][2 * 400]
    for one in (source, changed):
        tb.recommend(one, holdout=0.2, per_basket=50)
    assert seen[0] == seen[1]
    assert len(seen[0]) == 31


def test_the_sample_shop_beats_its_best_sellers():
    learned, popular = tb.recommend(SHOP, holdout=0.2)["hit_rate"]
    assert learned > 1.2 * popular


def test_nothing_to_learn_from_or_to_test():
    assert tb.recommend([["a"], ["b"]], holdout=0.5)["hit_rate"].isna().all()
    assert list(tb.recommend(SHOP, given="gin", where="quantity>999")) == [*COLUMNS, "reason"]


def test_ambiguous_dates_are_not_guessed_at():
    source = regulars(40).assign(
        time=lambda lines: [f"0{n // 10 + 1}/02/2025" for n in lines.index]
    )
    source.loc[70:, "time"] = "01/03/2025"
    for options in ({"holdout": 0.2}, {"per": "customer"}):
        with pytest.raises(tb.DataError, match="--date-format"):
            tb.recommend(source, **options)
    result = tb.recommend.run(source, given="bread")
    assert any("what sells now" in note and "--date-format" in note for note in result.notes)
    assert len(tb.recommend(source, holdout=0.2, date_format="dmy")) == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs --given"),
        ({"given": "gin", "per": "customer"}, "Choose one"),
        ({"per": "customer"}, "needs a customer column"),
        ({"per": "customer", "min_count": 2}, "--min-count asks for rules"),
        ({"model": "m", "holdout": 0.2}, "--holdout needs to fit"),
        ({"given": "gin", "save_customers": True}, "needs --save"),
        ({"given": "gin", "table": "metrics"}, "needs --holdout"),
        ({"for_": BAR, "max_results": 10}, "Lower --per-basket"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(tb.TextbasketError, match=message):
        tb.recommend(BAR, **options)


def test_the_contract_of_a_stage(tmp_path):
    regulars(200).to_csv(path := tmp_path / "sales.csv", index=False)
    assert len(check_stage(tb.recommend, path, per="customer", holdout=0.2)) == 150


def test_neither_jobs_nor_the_order_of_rows_changes_anything():
    source = pd.read_csv(SHOP)
    first = tb.recommend(source, per="customer", jobs=1)
    assert first.equals(tb.recommend(source[::-1], per="customer", jobs=3))


def test_each_group_has_its_own_model():
    source = sales([["tea", "jam"], ["tea", "cake"]] * 20).assign(store=list("AABB") * 20)
    table = tb.recommend(source, given="tea", by="store")
    assert table[["store", "item"]].values.tolist() == [["A", "jam"], ["B", "cake"]]


def test_a_page_names_no_customer(tmp_path, shell):
    regulars(100).replace({"c7": "Ann Example"}).to_csv(path := tmp_path / "in.csv", index=False)
    for words in (["--per", "customer"], ["--for-customer", "Ann Example"]):
        shell("recommend", path, *words, "-o", tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text()
        assert "favourite 7" in page
        assert "Ann Example" not in page


def test_links_against_dense_algebra(monkeypatch):
    monkeypatch.setattr(links, "COMMON_ITEMS", 8)
    monkeypatch.setattr(links, "MOST_LINKS", 9)
    random = np.random.default_rng(1)
    matrix = (random.random((300, 12)) < np.linspace(0.6, 0.05, 12)).astype(int)
    weights = random.random(300).astype(np.float32)
    contents = Ragged.of_lengths(matrix.sum(axis=1), np.nonzero(matrix)[1].astype(np.int32))
    gram = matrix.T * weights @ matrix
    found = links.find_links(contents, weights, gram.diagonal().astype(np.float32))
    pulls, common = np.zeros((12, 12)), np.argsort(-gram.diagonal())[:8]
    for target in common:
        rest = common[common != target]
        penalty = np.diag(links._RIDGE + links._RIDGE_PER_SALE * gram.diagonal()[rest])
        pulls[rest, target] = np.linalg.solve(
            gram[np.ix_(rest, rest)] + penalty, gram[rest, target]
        )
    pairs = (np.repeat(np.arange(12), np.diff(found.offsets)), found.targets)
    assert np.diff(found.offsets).max() == 9
    assert (found.both == (matrix.T @ matrix)[pairs]).all()
    assert found.weighted == pytest.approx(gram[pairs], rel=1e-4)
    assert found.pulls == pytest.approx(pulls[pairs], abs=1e-4)


def test_the_rankers_gradient_against_differences():
    random = np.random.default_rng(2)
    ranker = Ranker(*(random.normal(0, 0.3, part.shape) for part in Ranker.untrained()))
    items, answers = np.array([[4, 2, NO_ITEM], [1, 2, 3]]), np.array([1, 2])
    signals = random.normal(size=(2, 3, SIGNALS))

    def loss():
        return -np.log(ranker.chances(items, signals)[[0, 1], answers]).mean()

    for part, slope in zip(ranker, ranker.gradient(items, signals, answers), strict=True):
        before, step = loss(), random.normal(0, 1e-8, part.shape)
        part += step
        assert loss() - before == pytest.approx((slope * step).sum(), rel=1e-3)
