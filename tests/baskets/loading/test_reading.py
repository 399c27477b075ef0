"""Layouts, columns and well-known exports."""

import json

import pandas as pd
import pytest

import textbasket as tb

EXPECTED = [["jam", "tea"], ["rye"], ["rye", "tea"]]


def contents(source, **options):
    return sorted(map(sorted, tb.read_baskets(source, **options).to_lists()))


def by_item(source, column, **options):
    return tb.items(source, **options).set_index("item")[column].to_dict()


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.csv", "order,item\n1,tea\n1,jam\n2,rye\n3,tea\n3,rye\n", {}),
        ("a.csv", "Item,ORDER ID\ntea,1\nrye,3\njam,1\nrye,2\ntea,3\ntea,3\n", {}),
        ("a.csv", "id,item\n1,tea\n1,jam\n2,rye\n3,tea\n3,rye\n", {}),
        ("a.csv", "x,y\n1,tea\n1,jam\n2,rye\n3,tea\n3,rye\n", {"basket": "X", "item": "y"}),
        ("a.csv", "a,b,item\n1,1,tea\n1,1,jam\n1,2,rye\n2,1,tea\n2,1,rye\n", {"basket": "a,b"}),
        ("a.csv", "order,item,description\n1,71,tea\n1,72,jam\n2,7,rye\n3,71,tea\n3,7,rye\n", {}),
        ("a.csv", "tea,jam\nrye\n\ntea, rye\n", {}),
        ("a.csv", "tea;jam;\nrye;;\ntea;rye;\n", {}),
        ("a.txt", "rye\r\ntea,jam\r\ntea,rye", {}),
        ("a.dat", "tea jam \nrye\r\n tea\trye\n", {}),
        ("a.csv", "tea,jam,rye\n1,1,0\n0,0,1\n1,0,1\n0,0,0\n", {}),
        ("a.csv", "Invoice,tea,jam,rye\n7,yes,Y,\n8,no,,x\n9,TRUE,?,t\n", {}),
        ("a.csv", ",tea,jam,rye\n0,True,True,False\n1,False,False,True\n2,True,False,True\n", {}),
        ("a.csv", "tea,jam,rye\n2,1,0\n0,-1,12\n1,,0.5\n", {"layout": "onehot"}),
        ("a.csv", "order,products\n1,tea; jam\n2,rye\n3,tea;rye;\n", {"item_separator": ";"}),
        ("a.csv", "items\n\"['tea', 'jam']\"\n['rye']\n\"tea,rye\"\n", {"item_separator": ","}),
        ("a.json", '[["tea", "jam"], ["rye"], ["tea", "rye"]]', {}),
        ("a.jsonl", '{"items": ["tea", "jam"]}\n{"items": ["rye"]}\n{"items": ["tea", "rye"]}', {}),
        ("a.spmf", "@CONVERTED\ntea jam -1 rye -1 -2\n# note\ntea rye -1 -2\n", {}),
    ],
)
def test_layouts(save, name, text, options):
    assert contents(save(name, text), **options) == EXPECTED


def test_number_lists_under_any_name(save):
    assert contents(save("a.txt", "1 2 3\n2\n")) == [["1", "2", "3"], ["2"]]
    assert contents(save("a.txt", "@X\n1 2 -1 3 -1 -2\n")) == [["1", "2"], ["3"]]
    assert contents([["-1", "5", "-2"]]) == [["-1", "-2", "5"]]


def test_items_with_the_names_of_marks(save):
    assert contents(save("a.csv", "order,item,qty\n7,x,1\n7,y,1\n")) == [["x", "y"]]


def test_python_sources():
    lines = pd.DataFrame({"order": [1, 1, 2.0, 3, 3], "item": ["tea", "jam", "rye", "tea", "rye"]})
    lists = lines.groupby("order")["item"].agg(list)
    for source in (
        lines,
        lines.astype({"item": "category"}).set_index("order"),
        lines.to_dict("records"),
        lists,
        lists.reset_index(),
        [{"tea", "jam"}, ("rye", None), ["tea", "rye", float("nan")], []],
        pd.crosstab(lines["order"], lines["item"]),
    ):
        assert contents(source) == EXPECTED
    assert contents([[7, "007", 7.5]]) == [["007", "7", "7.5"]]


def test_survey_tables(save):
    path = save("a.csv", "plan,churn\nbasic,yes\npro,\n")
    assert contents(path, layout="attributes") == [["churn=yes", "plan=basic"], ["plan=pro"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "foo,bar\n1,tea\n1,jam\n2,tea\n",
            r"(?s)bar +tea, jam.*items a.csv --basket foo --item bar",
        ),
        ("tea,jam\nrye,ham\n", "--layout rows"),
        ("line,item\n1,tea\n2,jam\n", "which column is the basket"),
        ("id,item\n1,tea\n2,jam\n", "which column is the basket"),
        ("order,thing,note\n1,tea,\n1,jam,gift\n", "which column is the item"),
        ("order,products\n1,tea; jam\n2,rye; tea\n", "--item-separator ';'"),
        ("order,item,qty\n1,tea,-1\n", "no purchases"),
    ],
)
def test_open_choices_are_not_guessed(save, text, message):
    with pytest.raises(tb.DataError, match=message):
        tb.items(save("a.csv", text))


def test_one_item_in_many_spellings(save):
    spellings = [
        "Café latte",
        "Café latte",
        " café\u00a0 LATTE",
        "Cafe\u0301 latte",
        "Ｃafé latte\0",
    ]
    path = save("a.csv", "order,item\n" + "".join(f"{n},{s}\n" for n, s in enumerate(spellings)))
    assert by_item(path, "count") == {"Café latte": 5}
    assert by_item(path, "count", case_sensitive=True) == {"Café latte": 4, "café LATTE": 1}
    assert contents([["1 m²", "1 m2", "NA", "null"]]) == [["1 m2", "1 m²", "NA", "null"]]


def test_returns_are_netted_and_every_dropped_line_is_counted(save, caplog):
    text = (
        "order,item,qty,price\n1,kite,3,2\n2,kite,-1,2\n2,gone,-1,9\n3,,1,1\n,tea,1,1\n4,tea,0,5\n"
    )
    with caplog.at_level("INFO"):
        tables = tb.items.tables(save("a.csv", text + "5,tea,1.5,3\n5,kite,1,2\n"))
    assert tables["items"].values.tolist() == [
        ["kite", 2, 1.0, 3, 6.0, 1],
        ["tea", 1, 0.5, 2.5, 5.5, 0],
        ["(blank)", 0, 0, 1, 1, 0],
        ["gone", 0, 0, -1, -9, 1],
    ]
    summary = tables["summary"].iloc[0]
    assert list(summary[["baskets", "items", "lines", "mean_size"]]) == [2, 2, 3, 1.5]
    assert list(summary[["revenue", "mean_value"]]) == [3.5, 6.25]
    assert "3 lines of returns and refunds" in caplog.text
    assert "1 line with no item; 1 line with no basket" in caplog.text


VISITS = """customer,date,item
ann,2024-01-01 09:00,tea
ann,2024-01-01 17:30,jam
ann,2024-01-07 10:00,rye
ann,2024-01-08 10:00,ham
,2024-01-01 09:00,egg
,2024-01-01 09:00,fig
"""


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        (None, [["ham"], ["jam", "tea"], ["rye"]]),
        ("1h", [["ham"], ["jam"], ["rye"], ["tea"]]),
        ("7d", [["ham"], ["jam", "rye", "tea"]]),
        ("month", [["ham", "jam", "rye", "tea"]]),
    ],
)
def test_customer_and_period(save, window, expected):
    assert contents(save("a.csv", VISITS), window=window) == expected


def test_ambiguous_dates_matter_only_when_the_time_does(save):
    path = save("a.csv", "customer,date,item\na,01/02/2024,tea\na,1/2/2024,jam\na,02/01/2024,rye\n")
    assert contents(path) == [["jam", "tea"], ["rye"]]
    with pytest.raises(tb.DataError, match="--date-format"):
        tb.items(path, by="month")
    frame = tb.items(path, by="month", date_format="dmy")
    assert list(frame["month"]) == ["2024-01", "2024-02", "2024-02"]


def test_the_whole_column_settles_the_dates_of_any_part(save):
    text = "order,date,item,qty\n1,13/02/2024,tea,2\n2,01/02/2024,tea,-1\n3,01/03/2024,jam,1\n"
    frame = tb.items(save("a.csv", text), by="month")
    assert frame[["month", "quantity"]].values.tolist() == [["2024-02", 1], ["2024-03", 1]]
    assert list(tb.items("a.csv", by="month", where="item=jam")["month"]) == ["2024-03"]


def test_revenue_that_is_not_known_is_not_zero(save):
    revenue = by_item(save("a.csv", "order,item,price\n1,tea,n/a\n1,jam,2\n"), "revenue")
    assert revenue == pytest.approx({"jam": 2, "tea": float("nan")}, nan_ok=True)


def test_exclusion_and_size(save):
    baskets = [["Tea [large]", "Tea l", "POSTAGE", "jam"], ["a", "b", "c", "d"]]
    assert contents(baskets, exclude=["post*", "tea [large]"], max_basket_size=3) == [
        ["Tea l", "jam"]
    ]


def test_codes_shown_by_name(save):
    path = save("a.csv", "order,sku,name\n1,1,Mug\n2,1,Mug\n3,1,broken\n3,2,Tea\n3,3,Tea\n3,4,\n")
    assert by_item(path, "count", item="sku", item_name="name") == {
        "Mug": 3,
        "4": 1,
        "Tea (2)": 1,
        "Tea (3)": 1,
    }
    baskets = tb.read_baskets(path, item="sku", item_name="name")
    assert baskets.lines.about.item_codes.to_pylist() == ["1", "4", "2", "3"]


def test_catalog(save, caplog):
    catalog = save("c.csv", "product,aisle,floor\nTEA,drinks,1\ncoffee,drinks,1\njam,spreads,2\n")
    baskets = [["tea", "coffee", "rye"], ["jam"]]
    assert contents(baskets, catalog=catalog, level="Aisle") == [["drinks", "rye"], ["spreads"]]
    assert "1 item with no category" in caplog.text
    with pytest.raises(tb.UsageError, match="--level"):
        tb.items(baskets, catalog=catalog)
    with pytest.raises(tb.DataError, match="more than one aisle"):
        tb.items(baskets, catalog=save("d.csv", "item,aisle\ntea,drinks\ntea,herbs\n"))


def test_shopify(save):
    text = """Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,\
Lineitem price,Total,Cancelled at,Discount Code,Id
#1,a@example.com,paid,2024-03-01 10:00:00 +0100,1,Mug,8.00,14,,SPRING,501
#1,,,,2,Tea,3.00,,,,
#2,b@example.com,paid,2024-03-02 11:00:00 +0100,1,Kite,9.00,12,2024-03-02 12:00:00 +0100,,502
#2,,,,1,Tea,3.00,,,,
#3,c@example.com,refunded,2024-03-03 11:00:00 +0100,1,Kite,9.00,12,,,503
#3,,,,1,Tea,3.00,,,,
#4,c@example.com,partially_refunded,2024-04-01 00:30:00 +0200,1,Tea,3.00,3,,,504
"""
    path = save("orders.csv", text)
    assert by_item(path, "revenue") == {"Tea": 9, "Mug": 8}
    assert contents(path, where="Discount Code=spring") == [["Mug", "Tea"]]
    assert list(tb.items(path, by="month")["month"]) == ["2024-03", "2024-03", "2024-04"]


def test_square(save):
    text = """Date,Time,Item,Qty,Price Point Name,Gross Sales,Net Sales,Transaction ID,Event Type
2024-03-01,09:00:00,Latte,2.0,12 oz,$9.00,$8.00,t1,Payment
2024-03-01,09:00:00,Bun,1.0,Regular,"$1,003.00","$1,003.00",t1,Payment
2024-03-02,14:00:00,Latte,-1.0,12 oz,-$4.50,-$4.50,t2,Refund
"""
    assert by_item(save("items.csv", text), "revenue") == {"Bun": 1003, "Latte": 3.5}
    assert set(tb.items("items.csv", by="hour")["hour"]) == {"9", "14"}


def test_woocommerce(save):
    text = """Date,Order #,Status,Customer,Product(s),Items sold,Net sales
2024-03-01,11,completed,Ann,"2× Frame, 4 × 6, 1× Tea",3,19
2024-03-01,12,cancelled,Bo,1× Kite,1,9
2024-03-02,13,processing,Cy,3× Tea,3,9
"""
    assert by_item(save("orders.csv", text), "quantity") == {"Tea": 4, "Frame, 4 × 6": 2}


def test_instacart(save):
    lines = save("lines.csv", "order_id,product_id,reordered\n5,1,0\n5,2,0\n6,3,1\n7,1,1\n7,3,1\n")
    orders = save(
        "orders.csv", "order_id,user_id,order_number,order_dow\n5,1,1,0\n6,2,1,3\n7,1,2,3\n"
    )
    names = save("names.csv", "product_id,product_name,aisle_id\n1,tea,8\n2,jam,9\n3,rye,9\n")
    aisles = save("aisles.csv", "aisle_id,aisle\n8,drinks\n9,pantry\n")
    assert contents(lines, join=[orders, names]) == EXPECTED
    assert contents(lines, join=orders, where="order_dow=3") == [["1", "3"], ["3"]]
    assert by_item(lines, "count", join=[names, aisles], item="aisle") == {"pantry": 3, "drinks": 2}
    assert tb.items(lines, join=orders, table="summary")["customers"].item() == 2
    with pytest.raises(tb.DataError, match="one row for each order_id"):
        tb.items(orders, join=lines)


def test_an_item_that_the_joined_table_lacks_keeps_its_code(save):
    names = save("names.csv", "product_id,product_name\n1,tea\n")
    assert contents(save("a.csv", "order,product_id\n5,1\n5,2\n"), join=names) == [["2", "tea"]]


def test_cancelled_anywhere(save):
    text = "order,item,status\n1,tea,Paid\n1,jam,VOID\n2,rye,Canceled\n3,ham,\n"
    assert contents(save("a.csv", text)) == [["ham"], ["tea"]]
    text = "order,item,voided\n1,tea,no\n2,jam,TRUE\n3,ham,0\n"
    assert contents(save("a.csv", text)) == [["ham"], ["tea"]]


def test_nested_orders(save):
    orders = [
        {"order_id": n, "line_items": [{"name": item, "quantity": 1} for item in basket]}
        for n, basket in enumerate(EXPECTED)
    ]
    assert contents(save("a.json", json.dumps({"orders": orders}))) == EXPECTED


@pytest.mark.parametrize(
    ("where", "items"),
    [
        ("shop=NORTH", {"tea", "jam"}),
        ("shop!=north", {"rye", "ham"}),
        ("shop=", {"ham"}),
        ("price>9", {"jam"}),
        ("price<=9", {"tea", "rye"}),
        (["price>1", "shop=north"], {"tea", "jam"}),
        ("date>2024-01-13", {"rye", "ham"}),
        ("date=2024-01-13", {"tea", "jam"}),
        ("shop=nowhere", set()),
    ],
)
def test_where(save, where, items):
    text = """order;item;shop;price;date
1;tea;North;2,5;13.01.2024 10:00
1;jam;north;10;13.01.2024 10:00
2;rye;South;9;01.02.2024 09:00
3;ham;;;02.02.2024 09:00
"""
    assert set(tb.items(save("a.csv", text), where=where)["item"]) == items


def test_options_apply_to_baskets_that_were_read_already():
    baskets = tb.read_baskets(tb.sample_path("shop"), exclude="milk")
    items = set(tb.items(baskets, exclude="gin")["item"])
    assert "tea" in items
    assert not {"milk", "gin"} & items


@pytest.mark.parametrize("stage", [tb.items, tb.cooccur, tb.itemsets, tb.rules])
def test_no_baskets_left_is_an_empty_table(stage):
    assert stage(tb.sample_path("shop"), where="store=nowhere", by="month").empty


def test_grouped_sales_add_up():
    path = tb.sample_path("shop")
    lines = pd.read_csv(path, parse_dates=["time"])
    revenue = (lines["quantity"] * lines["price"]).groupby(lines["time"].dt.day_name()).sum()
    summary = tb.items(path, by="weekday", table="summary").set_index("weekday")
    assert summary.index[0] == "Monday"
    assert summary["revenue"].to_dict() == pytest.approx(revenue.to_dict())
