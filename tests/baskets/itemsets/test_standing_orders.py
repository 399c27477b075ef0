"""An automatic support is not decided by one large order that comes again and again."""

import random

import basket_oracle as oracle
import pytest

import textbasket as tb

SHOP = tb.read_baskets(tb.sample_path("shop")).to_lists()
SOLD = sorted({item for basket in SHOP for item in basket})
SUPPLIES = [f"supply {number}" for number in range(100)]


def weekly(order, vary=0, weeks=52):
    draw = random.Random(0)
    return [draw.sample(order, len(order) - vary) + draw.sample(SOLD, vary) for _ in range(weeks)]


ORDERS = {
    "of its own items": weekly(SUPPLIES[:25]),
    "of the shop's items": weekly(SOLD[::3][:25]),
    "that varies": weekly(SUPPLIES[:25], vary=3, weeks=100),
    "of the shop's items, that varies": weekly(SOLD[1::3][:25], vary=2),
    "very large": weekly(SUPPLIES),
    "commoner than any item": weekly(SUPPLIES[:25], weeks=2000),
    "two of them": weekly(SUPPLIES[:25]) + weekly(SUPPLIES[50:62], weeks=150),
}


@pytest.mark.parametrize("order", ORDERS.values(), ids=ORDERS)
def test_the_same_patterns_are_found_and_counted_in_all_baskets(order):
    baskets, sets = tb.read_baskets(SHOP + order), list(map(set, SHOP + order))
    usual = tb.rules(SHOP)
    tables = tb.rules.tables(baskets)
    found = oracle.found_rules(tables["rules"])
    assert tables["thresholds"].loc[0, "set_aside"] == len(order)
    assert list(found)[:12] == list(oracle.found_rules(usual))[:12]
    for (left, right), row in list(found.items())[::150]:
        assert row.count == sum(one >= {*left, *right} for one in sets)
        assert row.confidence == row.count / sum(one >= {*left} for one in sets) >= 0.2
        assert row.support == row.count / len(sets) and row.lift > 1
    itemsets = tb.itemsets(baskets)
    assert sorted(itemsets["items"]) == sorted(tb.itemsets(SHOP)["items"])
    for row in itemsets[::150].itertuples():
        assert row.count == sum(one >= {*row.items} for one in sets)


def test_pairs_and_one_items_rules_survive():
    baskets = tb.read_baskets(SHOP + weekly(["gin", *SUPPLIES], weeks=300))
    assert len(tb.cooccur(baskets)) == len(tb.cooccur(SHOP))
    assert tb.rules(baskets, antecedent="gin").loc[0, "consequent"] == ["tonic water"]


@pytest.mark.parametrize("others", [[], [[f"a{n}", f"b{n}"] for n in range(30)]])
def test_with_nothing_else_to_find_the_orders_pairs_are_given(others, caplog):
    baskets = weekly(SUPPLIES[:25]) + others
    with caplog.at_level("INFO"):
        assert len(tb.rules(baskets, min_lift=0)) == 25 * 24
    assert "maximum length of 2" in caplog.text
    assert len(tb.itemsets(baskets)) == 25 + 300
    assert tb.itemsets(baskets, closed=True).loc[0, "length"] == 25


def test_groups_say_what_was_set_aside(save, caplog):
    stores = {"north": SHOP[:300] + weekly(SUPPLIES[:25]), "south": SHOP[:300]}
    lines = (
        f"{store}{number},{store},{item}\n"
        for store, baskets in stores.items()
        for number, basket in enumerate(baskets)
        for item in basket
    )
    with caplog.at_level("INFO"):
        tb.rules(save("in.csv", "order,store,item\n" + "".join(lines)), by="store")
    assert "52 baskets repeat a large order" in caplog.text


@pytest.mark.parametrize("name", ["chess", "mushroom"])
def test_dense_data_is_no_standing_order(name, data):
    tables = tb.rules.tables(data / f"baskets/{name}.dat.gz")
    assert "set_aside" not in tables["thresholds"]
    assert tables["rules"]["antecedent"].map(len).max() > 1
