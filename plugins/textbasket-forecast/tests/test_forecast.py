import datetime

import numpy as np
import pandas as pd
import pytest

import textbasket
from textbasket.testing import check_stage


def sales(quantities, start="2025-01-06", freq="D"):
    dates = pd.date_range(start, periods=len(quantities), freq=freq)
    return pd.DataFrame(
        {"order_id": range(len(dates)), "date": dates, "item": "tea", "quantity": quantities}
    )


def test_a_planted_trend_and_season_are_continued():
    days = np.arange(147)
    truth = 50 + 0.5 * days + 30 * (days % 7 == 5)
    noisy = truth[:140] + np.random.default_rng(0).normal(0, 1, 140)
    tables = textbasket.forecast.tables(sales(noisy), period="day", horizon=7)
    assert tables["forecast"]["forecast"].tolist() == pytest.approx(truth[140:], abs=3)
    assert tables["forecast"]["period"][0] == datetime.date(2025, 5, 26)
    accuracy = tables["accuracy"].iloc[0]
    assert accuracy["model"] == "trend+season"
    assert accuracy["mae"] < accuracy["naive_mae"] / 3


def test_held_out_periods_are_unseen_and_errors_follow_their_formulas():
    table = textbasket.forecast(
        sales([10] * 10 + [20, 40]), period="day", holdout=2, table="accuracy"
    )
    expected = [20, 500**0.5, 62.5]
    assert table.iloc[0, 2:].tolist() == pytest.approx(expected * 2, abs=1e-3)


def test_weeks_are_whole_net_of_returns_and_zero_when_nothing_sold():
    lines = sales([1] * 80, start="2025-01-01")
    lines.loc[lines["date"] == "2025-01-07", "quantity"] = -2
    lines = lines[~lines["date"].between("2025-01-13", "2025-01-19")]
    history = textbasket.forecast(lines, table="history")
    assert history["demand"].tolist() == [4, 0] + [7] * 8
    assert history["period"][0] == datetime.date(2025, 1, 6)


def test_amounts_add_up_to_the_revenue_of_each_item():
    lines = sales([3] * 12).assign(price=2.5, discount=0.5)
    refunds = lines[:2].assign(order_id=[90, 91], item=["tea", "jam"], quantity=-1, discount=0)
    lines = pd.concat([lines, refunds])
    money = {"discount": "discount"}  # 0.5 could also be half the price.
    history = textbasket.forecast(lines, period="day", demand="amount", table="history", **money)
    revenue = textbasket.items(lines, **money).set_index("item")["revenue"].to_dict()
    assert history.groupby("item")["demand"].sum().to_dict() == revenue
    assert revenue == {"tea": 12 * 7 - 2.5, "jam": -2.5}


@pytest.mark.parametrize(("last_hour", "days"), [(11, 27), (17, 28)])
def test_a_last_day_that_was_cut_short_is_left_out(last_hour, days):
    lines = sales([1] * (27 * 24 + last_hour + 1), freq="h")
    lines = lines[lines["date"].dt.hour.between(9, 17)]
    assert (
        textbasket.forecast(lines, period="day", table="history")["demand"].tolist() == [9] * days
    )


def test_monthly_totals_keep_their_last_month():
    history = textbasket.forecast(
        sales(range(1, 13), "2025-01-01", "MS"), period="month", table="history"
    )
    assert history["demand"].tolist() == list(range(1, 13))


def test_baskets_are_counted_where_there_is_no_quantity():
    lines = sales([5] * 12).drop(columns="quantity")
    assert textbasket.forecast(lines, period="day", only="TEA")["forecast"].tolist() == [1] * 4


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([["tea", "jam"]], {}, "needs dates"),
        (sales([1] * 20), {}, "shorter --period"),
        (sales([1] * 20), {"demand": "amount"}, "--price"),
        (sales([1] * 20), {"only": "tee"}, "Did you mean 'tea'"),
    ],
)
def test_what_cannot_be_forecast_is_explained(source, options, message):
    with pytest.raises(textbasket.DataError, match=message):
        textbasket.forecast(source, **options)


def test_the_contract_of_a_stage():
    assert len(check_stage(textbasket.forecast, textbasket.sample_path("shop.csv"), best=2)) == 8
