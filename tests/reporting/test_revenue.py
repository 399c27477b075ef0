"""Every revenue figure of the basket report is a sum of the same lines."""

import pandas as pd
import pytest
from page_text import section, text_of

import textbasket as tb

LEDGER = """order,customer,date,item,quantity,unit price
1,a,2024-01-15,tea,2,10
1,a,2024-01-15,milk,1,3
1,a,2024-01-15,POSTAGE,1,25
2,b,2024-03-20,tea,1,10
2,b,2024-03-20,POSTAGE,1,25
3,a,2024-06-14,gin,1,25
4,a,2024-02-20,tea,-1,10
5,b,2024-08-21,vase,-1,7
6,b,,milk,2,3
"""


def shown(source):
    """The report's tables and charts by title, as the page's script is given them."""
    found = {}
    for one in tb.report.run(source, skip="pairs,rules,look-up,next").sections:
        for block in one.blocks:
            if block["kind"] == "Table":
                found[block["title"]] = {
                    column["name"]: column.get("values")
                    or [column["labels"][code] for code in column["codes"]]
                    for column in block["columns"]
                }
            elif block["kind"] == "Chart":
                found[block["title"]] = dict(zip(block["x"], block["series"][0][1], strict=True))
            elif block["kind"] == "Figures":
                found |= block["values"]
    return found


def test_refunds_count_in_their_own_period_and_everything_adds_up(save):
    found = shown(save("s.csv", LEDGER))
    assert found["revenue, less refunds"] == "97.00"
    assert found["different items"] == "4"
    assert list(found["Revenue by month"].values()) == [48, -10, 35, 0, 0, 25, 0, -7]
    assert sum(found["Figures for each month"]["revenue"]) == 97
    items = dict(zip(found["All items"]["item"], found["All items"]["revenue"], strict=True))
    assert items == {"tea": 20, "milk": 9, "POSTAGE": 50, "gin": 25, "vase": -7}


def test_the_page_says_what_its_charts_leave_out(save):
    tb.report(save("s.csv", LEDGER), output="x.html")
    assert "no date: 1 basket and a revenue of 6.00" in section("x.html", "time")
    assert "gin brings the most revenue: 25.00" in text_of("x.html", "#findings")
    assert "busiest month" not in text_of("x.html")  # Three have a basket each.
    assert "could not be made" not in text_of("x.html")


def test_two_currencies_leave_a_report_without_revenue(save):
    rows = "".join(
        f"{n},c{n % 4},2024-03-{13 + n % 15},{item},{'$€'[n % 2]}3\n"
        for n in range(60)
        for item in (["tea", "milk"] if n % 3 else ["gin", "tonic"])
    )
    source = save("s.csv", "order,customer,date,item,price\n" + rows)
    with pytest.raises(tb.DataError):
        tb.items(source)
    findings = tb.report(source, output="x.html").finding
    assert "milk and tea tie for the most baskets: 67% of them each." in set(findings)
    assert not findings.str.contains("revenue").any()
    assert "No revenue is shown." in section("x.html", "figures")
    assert "currenc" in section("x.html", "figures")
    assert "Baskets by day" in section("x.html", "time")
    assert "could not be made" not in text_of("x.html")


def test_online_retail_adds_up(data):
    path = data / "baskets/online_retail.csv.gz"
    lines, found = pd.read_csv(path), shown(path)
    months = pd.to_datetime(lines.InvoiceDate).dt.to_period("M")
    expected = (lines.Quantity * lines.UnitPrice).groupby(months).sum()
    assert list(found["Revenue by month"].values()) == pytest.approx(list(expected), abs=0.01)
    assert found["revenue, less refunds"] == f"{expected.sum():,.0f}"
    assert sum(filter(None, found["All items"]["revenue"])) == pytest.approx(expected.sum())
