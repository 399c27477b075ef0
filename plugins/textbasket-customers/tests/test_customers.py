import csv
import datetime
import itertools
import statistics
import subprocess
import sys
from collections import defaultdict

import pandas as pd
import pytest
from textbasket_customers import SECTION

import textbasket
from textbasket.testing import check_section, check_stage

SHOP = textbasket.sample_path("shop.csv")
START = datetime.date(2025, 1, 1)


def day(number):
    return START + datetime.timedelta(number)


def sales(*lines):
    """From (customer, day number, item, quantity), at a price of 2."""
    frame = pd.DataFrame(lines, columns=["customer", "date", "item", "quantity"])
    return frame.assign(order_id=frame.index, date=frame["date"].map(day).map(str), price=2.0)


def visits(customer, days, item="tea"):
    return [(customer, number, item, 1) for number in days]


def test_the_shop_agrees_with_a_plain_count():
    days, spend = defaultdict(set), defaultdict(float)
    with open(SHOP, encoding="utf-8") as file:
        for line in csv.DictReader(file):
            spend[line["customer"]] += float(line["quantity"]) * float(line["price"])
            if float(line["quantity"]) > 0:
                days[line["customer"]].add(datetime.date.fromisoformat(line["time"][:10]))
    end = max(map(max, days.values()))
    table = textbasket.customers(SHOP)
    assert set(table["customer"]) == set(spend) - {""}
    for row in table.itertuples():
        seen = sorted(days[row.customer])
        assert (row.last_visit, row.visits) == (seen[-1], len(seen))
        assert row.spend == pytest.approx(spend[row.customer])
        assert row.days_since == (end - seen[-1]).days
        if gaps := [(b - a).days for a, b in itertools.pairwise(seen)]:
            assert row.usual_gap == statistics.median(gaps)
            assert row.days_overdue == max(row.days_since - row.usual_gap, 0)
        else:
            assert pd.isna(row.usual_gap) and pd.isna(row.days_overdue)


def test_refunds_lower_spend_and_are_no_visit():
    lines = sales(*visits("ann", [0, 0, 10]), ("ann", 20, "tea", -1), ("bo", 5, "jam", -3))
    table = textbasket.customers(lines).set_index("customer")
    assert table["spend"].to_dict() == {"ann": 4, "bo": -6}
    assert table["visits"].to_dict() == {"ann": 2, "bo": 0}
    assert table["last_visit"]["ann"] == day(10)
    assert table["segment"]["bo"] == "no visit"


def test_lines_with_no_customer_are_accounted_for():
    result = textbasket.customers.run(sales(*visits("ann", [0]), (None, 9, "tea", 4)))
    assert result.table()["days_since"].to_pylist() == [9]
    assert "no customer: 1, worth 8.00" in str(result.notes)


def test_each_segment():
    lines = sales(
        *visits("weekly", range(2, 101, 7)),
        *visits("left", range(0, 40, 4)),
        *visits("monthly", [0, 20, 40, 60, 80]),
        *visits("once", [3]),
        *visits("first", [100]),
        *(line for name in "abcde" for line in visits(name, [20, 90])),
    )
    segments = textbasket.customers(lines).set_index("customer")["segment"]
    found = segments[["weekly", "left", "monthly", "once", "first", "a"]].tolist()
    assert found == ["champion", "at risk", "loyal", "dormant", "new", "occasional"]


def test_nobody_is_away_where_all_keep_coming():
    lines = sales(*(line for n in range(20) for line in visits(f"c{n}", range(n % 7, 70, 7))))
    assert not {"at risk", "dormant"} & set(textbasket.customers(lines)["segment"])


def test_an_item_is_due_by_habit_until_it_is_given_up():
    lines = sales(
        *visits("ann", [70, 80, 90], "due"),
        *visits("ann", [40, 70, 100], "not yet"),
        *visits("ann", [0, 10, 20], "given up"),
        *visits("ann", [80, 90], "no habit"),
    )
    assert textbasket.customers(lines, table="due").to_numpy().tolist() == [
        ["ann", "due", day(100), day(90), 3, 10]
    ]
    assert set(textbasket.customers(lines, table="due", within=30)["item"]) == {"due", "not yet"}


def test_as_of_hides_what_came_later():
    shop = pd.read_csv(SHOP)
    earlier = textbasket.customers(shop[shop["time"] < "2025-03-01"])
    pd.testing.assert_frame_equal(textbasket.customers(shop, as_of="2025-02-28"), earlier)


def test_a_day_after_the_data_adds_to_every_absence():
    table = textbasket.customers(sales(*visits("ann", [0, 10])), as_of=str(day(25)))
    assert table[["days_since", "days_overdue"]].to_numpy().tolist() == [[15, 5]]


def test_stores_share_the_last_day_and_months_have_their_own():
    lines = sales(*visits("ann", [0, 10, 40]), *visits(None, [50])).assign(store=list("aabc"))
    stores = textbasket.customers(lines, by="store")
    assert stores[["store", "days_since"]].to_numpy().tolist() == [["a", 40], ["b", 10]]
    assert textbasket.customers(lines, by="month")["days_since"].tolist() == [0, 10]


@pytest.mark.parametrize("by", ["store", "month"])
def test_groups_add_up(by):
    total = textbasket.customers(SHOP)["spend"].sum()
    assert textbasket.customers(SHOP, by=by, table="segments")["spend"].sum() == pytest.approx(
        total
    )


def test_a_saved_scale_scores_later_sales_alike(tmp_path):
    scale = tmp_path / "shop.scale"
    before = sales(*(line for n in range(1, 11) for line in visits(f"c{n}", range(0, 3 * n, 3))))
    first = textbasket.customers(before, save=scale)
    assert first["frequency"].tolist() == [5, 5, 4, 4, 3, 3, 2, 2, 1, 1]
    pd.testing.assert_frame_equal(textbasket.customers(before, model=scale), first)

    # Only the last 28 days count, as when it was saved, so old visits raise no score.
    later = sales(*visits("faded", [*range(30), 90]), *visits("daily", range(80, 91)))
    scores = textbasket.customers(later, model=scale).set_index("customer")
    assert scores["frequency"].to_dict() == {"faded": 1, "daily": 5}

    with pytest.raises(textbasket.DataError, match="for 28 days of sales, and these cover 6"):
        textbasket.customers(sales(*visits("ann", [0, 5])), model=scale)
    with pytest.raises(textbasket.DataError, match="no prices"):
        textbasket.customers(before.drop(columns="price"), model=scale)


def test_without_prices_there_is_no_spend():
    table = textbasket.customers(sales(*visits("ann", [0, 5])).drop(columns="price"))
    assert table["visits"].tolist() == [2] and not {"spend", "monetary"} & set(table)


@pytest.mark.parametrize(
    ("without", "options", "message"),
    [
        ("customer", {}, "--customer"),
        ("date", {}, "--time"),
        ([], {"as_of": "2024-01-01"}, "No purchase"),
        ([], {"as_of": "1/2/2025"}, "--as-of takes"),
        ([], {"model": SHOP}, "not a saved customers model"),
    ],
)
def test_what_is_missing_is_named(without, options, message):
    with pytest.raises(textbasket.TextbasketError, match=message):
        textbasket.customers(sales(*visits("ann", [0, 5])).drop(columns=without), **options)


@pytest.mark.parametrize("options", [{}, {"by": "store"}])
def test_the_contract_of_a_stage(options):
    check_stage(textbasket.customers, SHOP, **options)


def test_the_section_counts():
    lines = sales(
        *visits("a", [0, 5, 10]), *visits("b", [20, 30, 40]), *[(c, 45, "jam", 1) for c in "cde"]
    )
    findings = check_section(SECTION, lines)
    assert findings.sentences == [
        "Of 5 known customers who bought from 2025-01-01 to 2025-02-15, 2 (40%) came on more "
        "than one day.",
        "The 2 who came on 3 days or more have a median usual gap of 7.5 days. Of them, 1 (50%) "
        "had been away for over 2 times their own.",
        "The fifth who spent most account for 33% of what known customers spent, net of refunds.",
    ]
    assert list(findings.tables.values())[-1].to_numpy().tolist() == [["tea", 1]]


def test_a_report_names_no_customer(tmp_path):
    shop = pd.read_csv(SHOP)
    shop["customer"] = "Zebedee " + shop["customer"]
    textbasket.report(shop, output=tmp_path / "shop.html")
    page = (tmp_path / "shop.html").read_text("utf-8")
    assert "Customers in each segment" in page and "Zebedee" not in page


def test_the_stages_page_has_its_picture_and_no_name(tmp_path):
    sales(*visits("Zebedee", [0, 5, 10])).to_csv(tmp_path / "sales.csv", index=False)
    command = [sys.executable, "-m", "textbasket", "customers", "sales.csv", "-o", "page.html"]
    subprocess.run(command, cwd=tmp_path, check=True)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "Customers in each segment" in page and "Zebedee" not in page
