import pytest
from scipy.stats import binomtest

import textbasket as tb

SHOP = tb.sample_path("shop")


def test_a_groups_supports_have_its_size_and_their_intervals():
    tables = tb.items.tables(SHOP, by="store")
    sizes = tables["summary"].set_index("store")["baskets"]
    for row in tables["items"][::40].itertuples():
        interval = binomtest(row.count, sizes[row.store]).proportion_ci(method="wilson")
        assert (row.n, row.low, row.high) == pytest.approx((sizes[row.store], *interval))


def test_baskets_can_be_read_where_a_query_matches():
    assert tb.read_baskets(SHOP, where="item~tonic").items.to_pylist() == ["tonic water"]
