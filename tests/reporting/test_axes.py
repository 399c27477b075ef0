import pytest

from textbasket.reporting.axes import period_chart


@pytest.mark.parametrize(
    ("by", "labels", "expected"),
    [
        ("hour", ["9", "11"], ["9", "10", "11"]),
        ("day", ["2024-02-28", "2024-03-01"], ["28 Feb 2024", "29 Feb 2024", "1 Mar 2024"]),
        ("week", ["2020-W52", "2021-W01"], ["2020-W52", "2020-W53", "2021-W01"]),
        ("month", ["2023-11", "2024-01"], ["Nov 2023", "Dec 2023", "Jan 2024"]),
        ("quarter", ["2023-Q4", "2024-Q2"], ["2023-Q4", "2024-Q1", "2024-Q2"]),
        ("year", ["2001", "2003"], ["2001", "2002", "2003"]),
        ("decade", ["1990", "2010"], ["1990s", "2000s", "2010s"]),
    ],
)
def test_a_period_without_data_is_a_gap_and_the_undated_are_no_period(by, labels, expected):
    chart = period_chart("", by, [*labels, "(blank)"], {"n": [1, 2, 3]})
    assert (chart.x, chart.series) == (expected, {"n": [1, None, 2]})
    assert "no date" in chart.x_label


def test_a_week_has_all_its_days():
    chart = period_chart("", "weekday", ["Tuesday", "Sunday"], {"n": [1, 2]}, missing=0)
    assert chart.x == ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]
    assert chart.series == {"n": [0, 1, 0, 0, 0, 0, 2]}


@pytest.mark.parametrize("by", ["store", "year", "month", "week", "quarter", "day", "weekday"])
def test_other_groups_stay_as_they_are(by):
    assert period_chart("", by, ["first", "x"], {"n": [1, 2]}).x == ["first", "x"]
