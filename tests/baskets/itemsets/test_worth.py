"""Revenue, margin and missed, against sums over the lines."""

import math

import numpy as np
import pandas as pd
import pytest

import textbasket as tb


def sales(seed, baskets, lines):
    """With items on several lines of one basket, and with returns."""
    draw = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "order": np.sort(draw.integers(0, baskets, lines)),
            "item": draw.choice(list("abcde"), lines),
            "quantity": draw.choice([1, 2, 5, -1], lines),
            "price": draw.integers(1, 999, lines) / 100,
            "cost": draw.integers(1, 500, lines) / 100,
        }
    )
    return frame.assign(store=frame["order"] % 2)


def worth(lines, items):
    own = lines[(lines["quantity"] > 0) & lines["item"].isin(items)]
    own = own[own.groupby("order")["item"].transform("nunique") == len(items)]
    return [own["quantity"] @ own["price"], own["quantity"] @ (own["price"] - own["cost"])]


@pytest.mark.parametrize(("baskets", "lines"), [(9, 40), (9000, 30_000)])
def test_worth_against_brute_force(baskets, lines):
    frame = sales(baskets, baskets, lines)
    options = {"min_count": 1, "unit_cost": "cost", "measure": "revenue,margin"}
    expected = {}
    for row in tb.itemsets(frame, **options).itertuples():
        expected[frozenset(row.items)] = pytest.approx(worth(frame, row.items))
        assert [row.revenue, row.margin] == expected[frozenset(row.items)]
    for row in tb.cooccur(frame, with_="c", **options).itertuples():
        assert [row.revenue, row.margin] == expected[frozenset([row.item_a, row.item_b])]
    held = frame[frame["quantity"] > 0].groupby("order")["item"].agg(set).tolist()
    rules = tb.rules(frame, sort="missed", **options)
    assert len(rules) > 10 and rules["missed"].is_monotonic_decreasing
    for row in rules.itertuples():
        left, right = set(row.antecedent), set(row.consequent)
        assert [row.revenue, row.margin] == expected[frozenset(left | right)]
        assert row.missed == sum(left <= one and not right <= one for one in held)


def test_each_group_is_sorted_by_its_own_worth():
    frame = sales(0, 60, 300)
    found = tb.itemsets(frame, min_count=2, closed=True, sort="revenue", by="store")
    for store, rows in found.groupby("store"):
        own = frame[frame["store"] == int(store)]
        assert list(rows["revenue"]) == pytest.approx([worth(own, one)[0] for one in rows["items"]])
        assert rows["revenue"].is_monotonic_decreasing


def test_a_blank_cost_gives_no_margin_and_a_blank_price_is_left_out(save, caplog):
    path = save("in.csv", "order,item,amount,cost\n1,a,5,1\n1,b,3,\n2,a,,1\n2,c,,\n3,a,4,2\n")
    with caplog.at_level("INFO"):
        found = tb.itemsets(path, min_count=1, line_cost="cost", measure="revenue", sort="margin")
    rows = {"".join(row.items): [row.revenue, row.margin] for row in found.itertuples()}
    assert next(iter(rows.items())) == ("a", [9, 6])
    assert rows["ab"] == pytest.approx([8, math.nan], nan_ok=True)
    assert np.isnan(rows["c"]).all()
    assert "leaves out 2 lines" in caplog.text


def test_money_that_is_missing_or_cannot_be_added_is_refused():
    frame = sales(0, 9, 40)
    with pytest.raises(tb.DataError, match="--price"):
        tb.rules([["a", "b"]], measure="revenue")
    with pytest.raises(tb.DataError, match="--line-cost"):
        tb.cooccur(frame, sort="margin")
    mixed = frame.assign(currency=np.where(frame["store"], "EUR", "USD"))
    with pytest.raises(tb.DataError, match="several currencies"):
        tb.rules(mixed, measure="revenue")
    assert tb.rules(mixed, measure="revenue", by="currency")["revenue"].min() > 0
