"""Each line's net value, and the figures that are sums of those."""

from decimal import Decimal

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textbasket as tb


def revenue(source, **options):
    return tb.items(source, **options).set_index("item")["revenue"].to_dict()


def total(source, **options):
    return tb.items(source, table="summary", **options)["revenue"].item()


LINES = st.lists(
    st.fixed_dictionaries(
        {
            "order": st.sampled_from(["1", "2", "3", "4", ""]),
            "date": st.sampled_from(["2025-01-05", "2025-02-03", "2025-03-01", ""]),
            "store": st.sampled_from(["North", "South", ""]),
            "status": st.sampled_from(["paid", "paid", "cancelled"]),
            "item": st.sampled_from(["tea", "jam", "coat", ""]),
            "quantity": st.integers(-3, 5),
            "unit price": st.decimals("0.01", "99.99", places=2),
        }
    ),
    max_size=12,
)


@given(LINES)
def test_the_groups_add_up_to_the_total(lines):
    lines = [
        dict(
            zip(
                ["order", "date", "store", "status", "item", "quantity", "unit price"],
                ["0", "2025-01-01", "North", "paid", "tea", 1, Decimal(1)],
                strict=True,
            )
        ),
        *lines,
    ]
    counted = [one for one in lines if one["status"] == "paid" and (one["order"] or one["item"])]
    expected = pytest.approx(float(sum(one["quantity"] * one["unit price"] for one in counted)))
    baskets = tb.read_baskets([{name: str(cell) for name, cell in one.items()} for one in lines])
    assert total(baskets) == expected
    assert baskets.to_frame(returns=True)["amount"].sum() == expected
    for by in (None, "store", "month"):
        tables = tb.items.tables(baskets, by=by)
        assert tables["items"]["revenue"].sum() == expected
        assert tables["summary"]["revenue"].sum() == expected
    halves = (tb.items(baskets, where=f"item{sign}tea")["revenue"].sum() for sign in ("=", "!="))
    assert sum(halves) == expected


@pytest.mark.parametrize(
    ("name", "item", "store", "date", "value"),
    [
        ("shop", "item", "store", "time", "quantity * price"),
        ("online_retail.csv.gz", "StockCode", "Country", "InvoiceDate", "Quantity * UnitPrice"),
        ("ta_feng.csv.xz", "PRODUCT_SUBCLASS", "PIN_CODE", "TRANSACTION_DT", "SALES_PRICE"),
    ],
)
def test_real_exports_agree_with_pandas(request, name, item, store, date, value):
    path = (
        tb.sample_path(name)
        if name == "shop"
        else request.getfixturevalue("data") / "baskets" / name
    )
    lines = pd.read_csv(path, dtype={item: str, store: str}, parse_dates=[date])
    values = lines.eval(value)
    baskets = tb.read_baskets(path, item=item, case_sensitive=True)
    assert revenue(baskets) == pytest.approx(values.groupby(lines[item]).sum().to_dict(), abs=1e-5)
    days, months = (lines[date].dt.to_period(unit).astype(str) for unit in "DM")
    for by, keys in ((store, lines[store]), ("day", days), ("month", months)):
        found = tb.items(baskets, by=by, table="summary").set_index(by)["revenue"].to_dict()
        assert found == pytest.approx(values.groupby(keys).sum().to_dict(), abs=1e-5)


def test_a_month_of_returns_alone(save):
    path = save(
        "a.csv", "order,date,item,qty,price\n1,2025-01-05,tea,1,5\n2,2025-02-03,coat,-1,90\n"
    )
    months = tb.items.tables(path, by="month")
    assert months["summary"][["baskets", "revenue"]].values.tolist() == [[1, 5], [0, -90]]
    assert months["items"].iloc[1, :7].tolist() == ["2025-02", "coat", 0, 0, -1, -90, 1]
    assert set(tb.itemsets(tb.read_baskets(path), by="month", min_count=1)["month"]) == {"2025-01"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("qty,price,line total\n1,tea,2,10,15\n2,tea,1,10,\n", {"tea": 25}),
        ("qty,price,total\n1,tea,2,10,18\n1,jam,1,3,3\n", {"tea": 18, "jam": 3}),
        ("qty,price,total\n1,tea,2,10,27\n1,jam,1,3,27\n2,tea,1,10,14\n", {"tea": 30, "jam": 3}),
        ("qty,price,total\n1,tea,2,10,27\n1,jam,1,3,\n", {"tea": 20, "jam": 3}),
        ("qty,price\n1,tea,1,2\n2,tea,2,4\n3,tea,3,6\n", {"tea": 12}),
        ("qty,price\n1,tea,1,2\n2,tea,2,2\n3,tea,30,1.5\n", {"tea": 51}),
        ("qty,unit price\n1,tea,1,2\n2,tea,2,4\n", {"tea": 10}),
        ("qty,amount\n1,tea,1,2\n2,tea,2,2\n3,tea,3,2\n4,tea,4,2\n", {"tea": 20}),
        ("amount,price\n1,tea,3,2.5\n2,jam,1,4\n", {"tea": 7.5, "jam": 4}),
        ("amount,price\n1,tea,6,2\n2,jam,4,4\n", {"tea": 6, "jam": 4}),
        ("amount,sales price\n1,tea,1,30\n2,tea,2,60\n3,tea,1,30\n", {"tea": 120}),
        ("amount\n1,tea,3\n1,jam,3\n2,tea,-3\n3,jam,4\n", {"tea": 0, "jam": 7}),
        (
            "qty,price,discount\n1,tea,2,10,5\n1,jam,1,3,\n2,tea,-1,10,-2.5\n",
            {"tea": 7.5, "jam": 3},
        ),
        ("qty,price,discount\n1,tea,2,10,10%\n2,jam,1,3,0\n", {"tea": 18, "jam": 3}),
        ("qty,price,Discount (%)\n1,tea,2,10,25\n", {"tea": 15}),
        ("qty,price,discount\n1,tea,20,10,0.15\n2,jam,10,30,0.05\n", {"tea": 170, "jam": 285}),
        ("qty,price,discount\n1,tea,2,2,0.50\n", {"tea": 3.5}),
        ("qty,gross sales,discounts\n1,tea,2,20,-5\n", {"tea": 15}),
        ("qty,net sales,discounts\n1,tea,2,15,-5\n", {"tea": 15}),
        ("price,order discount\n1,tea,30,4\n1,jam,10,4\n", {"tea": 27, "jam": 9}),
        (
            "price,refund amount\n1,tea,30,8\n1,jam,10,8\n2,ham,5,9\n",
            {"tea": 24, "jam": 8, "ham": 0},
        ),
        ("price,refund amount\n1,tea,30,8\n1,jam,10,0\n", {"tea": 22, "jam": 10}),
        ("qty,price,type\n1,tea,2,5,Sale\n2,tea,1,5,Return\n", {"tea": 5}),
        ("qty,price,status\n1,tea,2,5,paid\n2,tea,-1,5,refunded\n", {"tea": 5}),
        ("qty,price,status\n1,tea,2,5,refunded\n1,tea,-2,5,refunded\n2,tea,1,5,\n", {"tea": 5}),
        ("qty,price\n1,tea,1,5\n1,,1,2\n,jam,1,3\n,,9,9\n", {"tea": 5, "(blank)": 2, "jam": 3}),
        ("qty,price,subtotal,discount\n1,tea,2,10,20,3\n", {"tea": 17}),
        ("qty,price,total\n1,tea,2,10,27\n1,jam,1,3,0\n", {"tea": 20, "jam": 3}),
        ("price,discount,total\n1,tea,30,4,36\n1,jam,10,4,36\n", {"tea": 27, "jam": 9}),
        ("price,discount,total\n1,tea,30,4,32\n1,jam,10,4,32\n", {"tea": 26, "jam": 6}),
        ("amount,total\n1,tea,2,20\n1,jam,1,5\n2,tea,1,10\n", {"tea": 30, "jam": 5}),
        ("Qty Shipped,unit price,Promo Disc\n1,tea,2,10,3\n", {"tea": 17}),
        ("qty,price,Line Discount %\n1,tea,2,10,15\n", {"tea": 17}),
        ("qty,price,sale price\n1,tea,2,10,8\n1,jam,1,5,\n", {"tea": 16, "jam": 5}),
        ("qty,price,qty returned\n1,tea,4,10,1\n", {"tea": 30}),
        ("price,Delivery Status\n1,tea,5,Sent\n2,tea,5,Cancelled by buyer\n", {"tea": 5}),
        ("price,Marital Status,Refunded\n1,tea,5,Void,No\n2,tea,5,,Yes\n", {"tea": 5}),
        ("price,Receipt type\n1,tea,5,Sale\n2,tea,2,Refund\n", {"tea": 3}),
        ("total\n1,,8\n1,tea,5\n1,jam,3\n", {"tea": 5, "jam": 3}),
        ("qty,price\n1,tea,1,€5\n1,jam,1,3 EUR\n", {"tea": 5, "jam": 3}),
    ],
)
def test_the_data_says_what_a_column_is(save, text, expected):
    assert revenue(save("a.csv", f"order,item,{text}")) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("qty,price\n1,tea,1,£1.20\n2,jam,1,50p\n", "50p"),
        ("qty,price\n1,tea,1,1.2m\n", "1.2m"),
        ("qty,price\n1,tea,500 g,2\n2,tea,1 kg,2\n", "another unit"),
        ("qty,price\n1,tea,1,€5\n2,tea,1,$5\n", "currencies"),
        ("price,currency\n1,tea,5,EUR\n2,tea,50,SEK\n", "--by currency"),
        (
            "qty,price\n1,a,1,2\n2,a,2,4\n3,a,3,6\n4,a,2,2\n5,a,3,2\n",
            "--price price.*--amount price",
        ),
        ("price,Transaction CCY\n1,tea,5,USD\n2,tea,50,JPY\n", "currencies"),
        ("price,discount\n1,tea,30,4\n1,jam,10,4\n", "--order-discount discount"),
        ("price,discount\n1,tea,3.5,0.15\n", "--discount-rate discount"),
        ("qty,price,discount\n1,tea,1,2,10\n", "--discount-rate discount"),
        ("qty,price,sales\n1,tea,1,2,900\n2,jam,1,3,700\n", "--amount sales.*--price price"),
    ],
)
def test_doubtful_money_holds_up_only_what_needs_it(save, text, message):
    path = save("a.csv", f"order,item,{text}")
    with pytest.raises(tb.DataError, match=message):
        tb.items(path)
    baskets = tb.read_baskets(path)
    assert len(tb.itemsets(baskets, min_count=1))
    assert "amount" not in baskets.to_frame()
    assert "revenue" not in tb.items(path, price="none", quantity="none")


def test_what_the_user_names_is_taken_as_it_is(save):
    path = save("a.csv", "order,item,qty,price,total,off\n1,tea,2,10,19,3\n")
    assert total(path, discount="off") == 16
    assert total(path, amount="none") == 20


def test_a_discount_from_a_table_of_orders_is_the_orders(save):
    lines = save("a.csv", "order_id,item,price\n1,tea,30\n1,jam,10\n")
    assert revenue(lines, join=save("b.csv", "order_id,discount\n1,4\n")) == {"tea": 27, "jam": 9}


def test_each_currency_alone(save):
    path = save("a.csv", "order,item,price,currency\n1,tea,5,EUR\n1,jam,1,\n2,tea,50,SEK\n")
    assert total(path, where="currency=SEK") == 50
    assert list(tb.items(path, by="currency", table="summary")["revenue"]) == [6, 50]


def test_a_fault_outside_the_filter_is_no_fault(save):
    assert total(save("a.csv", "order,item,price\n1,tea,2\n2,jam,ask\n"), where="item=tea") == 2


def test_an_order_total_that_shows_late(save):
    path = save(
        "a.csv", "order,item,total\n" + "".join(f"{n},a,2\n" for n in range(300)) + "x,a,9\nx,b,9\n"
    )
    assert "revenue" not in tb.items(path)
    assert total(path, amount="total") == 618


SHOPIFY = """Name,Financial Status,Subtotal,Discount Amount,Lineitem quantity,Lineitem name,\
Lineitem price,Lineitem discount,Refunded Amount
#1,paid,20,10,1,Mug,10,0,0
#1,,,,1,Tea,10,0,
#1,,,,1,Jam,10,0,
#2,paid,8,2,1,Kite,10,2,0
#3,paid,10,4.90,1,Post free,10,0,0
#4,partially_refunded,40,0,4,Pen,10,0,10
#5,pending,10,0,1,Hat,10,0,0
#6,expired,10,0,1,Hat,10,0,0
"""


def test_shopify_discounts_are_taken_once_and_add_up(save):
    path = save("a.csv", SHOPIFY)
    thirds = dict.fromkeys(["Mug", "Tea", "Jam"], 20 / 3)
    assert revenue(path) == pytest.approx(thirds | {"Kite": 8, "Post free": 10, "Pen": 30})
    assert total(path) == 68
    assert total(path, where="Lineitem name=Tea") == pytest.approx(20 / 3)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Order Id,Menu Item,Gross Price,Discount,Net Price,Qty,Void?\n"
            "1,a,30,3,27,2,false\n1,b,9,0,9,1,true\n",
            27,
        ),
        (
            "type,order id,sku,description,quantity,product sales,promotional rebates,total\n"
            "Order,1,s,a,2,40,-4,30\nRefund,1,s,a,1,-20,2,-15\n"
            "Transfer,,,To bank,,0,0,-15\nService Fee,1,,Advert,,0,0,-3\n",
            18,
        ),
        (
            "amazon-order-id,purchase-date,order-status,product-name,sku,quantity,item-price,"
            "item-tax,item-promotion-discount\n"
            "1,,Shipped,a,s,2,20,0,5\n2,,Pending,b,t,1,9,0,\n",
            15,
        ),
        (
            "Order Number,Order Status,Email (Billing),Cart Discount Amount,Order Refund Amount,"
            "Item Name,Quantity,Item Cost\n"
            "1,Completed,,4,6,a,2,8\n2,On hold,,0,0,b,1,9\n",
            10,
        ),
        (
            "Item Name,Quantity,Price,Discount Amount,Item Total,Transaction ID,Listing ID,"
            "Order ID\n"
            "a,2,10,3,20,7,1,1\na,1,10,3,10,8,1,1\n",
            27,
        ),
    ],
    ids=["Toast", "Amazon payments", "Amazon orders", "WooCommerce", "Etsy"],
)
def test_vendors(save, text, expected):
    assert revenue(save("a.csv", text)) == {"a": expected}


def test_files_of_different_shapes_settle_their_own_numbers_and_dates(save):
    point = save("a.csv", "order,date,item,price\n1,03/25/2025,tea,2.50\n2,03/04/2025,tea,1.299\n")
    comma = save("b.csv", "order;date;item;price\n3;25/04/2025;tv;9,5\n4;03/04/2025;tv;1.299\n")
    months = tb.items([point, comma], by="month", table="summary")
    assert months[["month", "revenue"]].values.tolist() == [["2025-03", 3.799], ["2025-04", 1308.5]]
    assert total([point, comma], where="price>100") == 1299
    unsettled = [point, save("c.csv", "order;date;item;price\n5;03/04/2025;tv;1.299\n")]
    with pytest.raises(tb.DataError, match=r"c\.csv.*--decimal"):
        tb.items(unsettled)
    with pytest.raises(tb.DataError, match=r"c\.csv.*--date-format"):
        tb.items(unsettled, by="month", decimal="comma")
    months = tb.items(unsettled, by="month", table="summary", decimal="comma", date_format="dmy")
    assert list(months["revenue"]) == [3.799, 1299]


@pytest.mark.parametrize(("option", "margin"), [("line_cost", 17), ("unit_cost", 10)])
def test_margins(save, option, margin):
    text = "order,item,qty,unit price,cost\n1,tea,3,5,2\n2,tea,-1,5,2\n3,tea,2,5,3\n3,jam,1,4,\n"
    tables = tb.items.tables(save("a.csv", text), **{option: "cost"})
    assert list(tables["items"]["margin"]) == pytest.approx([margin, float("nan")], nan_ok=True)
    assert tables["summary"]["margin"].isna().all()
