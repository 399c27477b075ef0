import pandas as pd

import textbasket as tb


def test_purchases_and_returns_as_a_frame(save):
    path = save(
        "in.csv",
        "order_id,date,customer,item,quantity,price\n"
        "007,13/01/2025 09:30,a,Tea,2,1.5\n2,01/02/2025 10:00,a,tea,-1,1.5\n3,,b,Tea,1,2\n",
    )
    baskets = tb.read_baskets(path)
    assert baskets.to_frame()["basket"].tolist() == ["007", "3"]
    assert baskets.to_frame(returns=True).to_dict("list") == {
        "basket": ["007", "3", "2"],
        "item": ["Tea"] * 3,
        "customer": ["a", "b", "a"],
        "time": [pd.Timestamp("2025-01-13 09:30"), pd.NaT, pd.Timestamp("2025-02-01 10:00")],
        "quantity": [2, 1, -1],
        "amount": [3, 2, -1.5],
        "returned": [False, False, True],
    }


def test_only_the_columns_that_the_source_has():
    frame = tb.read_baskets([["tea"], ["jam"]]).to_frame(returns=True)
    assert frame.to_dict("list") == {
        "basket": ["1", "2"],
        "item": ["tea", "jam"],
        "returned": [False] * 2,
    }
