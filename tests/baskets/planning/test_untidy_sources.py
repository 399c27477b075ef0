"""Sources that could pass for something else."""

import numpy as np
import pandas as pd
import pytest

import textbasket as tb
from textbasket.core.errors import DataError

EXPECTED = [["jam", "tea"], ["rye"], ["rye", "tea"]]
LISTS = [["tea", "jam"], ["rye"], ["tea", "rye"]]
LONG = pd.DataFrame({"order": [1, 1, 2, 3, 3], "item": ["tea", "jam", "rye", "tea", "rye"]})
NESTED = pd.DataFrame({"id": [1, 2, 3], "items": [[{"name": x} for x in one] for one in LISTS]})


def contents(source, **options):
    return sorted(map(sorted, tb.read_baskets(source, **options).to_lists()))


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("a.csv", "Item(s),Item 1,Item 2\n2,tea,jam\n1,rye,\n2,tea,rye\n", {}),
        ("a.csv", "TID,item1,item2\n7,tea,jam\n8,rye\n9,tea,rye\n", {}),
        ("a.csv", ",0,1\n0,tea,jam\n1,rye,\n2,tea,rye\n", {}),
        ("a.csv", "0,1\ntea,jam\nrye,\ntea,rye\n", {"layout": "rows"}),
        ("a.csv", '"tea,jam"\n"rye"\n"tea,rye"\n', {"layout": "rows", "item_separator": ","}),
        ("a.csv", "order,product\n1,\"['tea', 'jam']\"\n2,['rye']\n3,\"['tea', 'rye']\"\n", {}),
        ("a.csv", "tea,id,jam,rye\n1,7,1,0\n0,8,0,1\n1,9,0,1\n", {}),
        ("a.csv", "id,tea,jam,rye\n7,1,1,0\n8,0,0,1\n9,1,0,1\nTotal,2,1,2\n", {}),
        ("a.csv", "order,description,sku\n1,,tea\n1,,jam\n2,,rye\n3,,tea\n3,,rye\n", {}),
        ("a.csv", "N° ticket;Libellé\n1;tea\n1;jam\n2;rye\n3;tea\n3;rye\n", {}),
        ("a.json", LONG.to_json(orient="split"), {}),
        ("a.json", '{"order": [1,1,2,3,3], "item": ["tea","jam","rye","tea","rye"]}', {}),
        ("a.json", NESTED.to_json(orient="records"), {}),
        ("a.parquet", NESTED.to_parquet(), {}),
    ],
    ids=range(14),
)
def test_files(save, name, text, options):
    assert contents(save(name, text), **options) == EXPECTED


@pytest.mark.parametrize(
    "source",
    [
        pd.Series(LISTS),
        pd.DataFrame([["tea", "jam"], ["rye", None], ["tea", "rye"]]),
        NESTED,
        LONG.assign(n=1).pivot_table(index="order", columns="item", values=["n"]),
        [["tea", "jam"], "rye", ["tea", "rye"]],
    ],
)
def test_python_objects(source):
    assert contents(source) == EXPECTED


def test_odd_types():
    assert contents(np.array([[True, False], [True, True]])) == [["item 0"], ["item 0", "item 1"]]
    bands = pd.DataFrame({"order": [b"\xff", b"\xfe"], "item": pd.cut([1, 7], [0, 5, 9])})
    assert contents(bands, item_separator="none") == [["(0, 5]"], ["(5, 9]"]]
    months = bands.assign(date=pd.period_range("2024-01", periods=2, freq="M"))
    assert list(tb.items(months, by="month", item_separator="none")["month"]) == [
        "2024-01",
        "2024-02",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1001,tea\n1001,jam\n1002,tea\n", "no header"),
        ("T1,tea,jam\nT2,tea\n", "no header"),
        ("1,0,1\n1,1,0\n", "only 1 and 0"),
        ('"tea,jam"\n"rye,jam"\n', "--layout rows --item-separator ','"),
        ('order,items\n1,"tea, jam"\n2,tea\n3,jam\n', "--item-separator ','"),
        ("Item1,Item2\n4,5\n2,3\n", "can't tell"),
    ],
)
def test_open_choices_are_refused(save, text, message):
    with pytest.raises(DataError, match=message):
        tb.items(save("a.csv", text))


def test_baskets_that_start_alike_are_not_one_hot(save):
    assert contents(save("a.csv", "a,b\na,b\na\n")) == [["a"], ["a", "b"], ["a", "b"]]


def test_items_and_questions_may_have_the_name_of_a_role(save):
    assert contents(save("a.csv", "ticket,tea\n1,0\n1,1\n")) == [["tea", "ticket"], ["ticket"]]
    survey = save("b.csv", "member,age\nyes,1\nyes,2\n")
    assert contents(survey, layout="attributes") == [[f"age={n}", "member=yes"] for n in (1, 2)]


def test_a_group_is_no_item(save):
    table = tb.items(save("a.csv", "store,tea\n1,1\n2,1\n"), layout="onehot", by="store")
    assert table[["store", "item"]].to_numpy().tolist() == [["1", "tea"], ["2", "tea"]]
    counts = save("b.csv", "store,tea,jam\nA,2,1\nA,0,3\nB,2,0\n")
    assert contents(counts, layout="onehot", where=["store=A", "tea>1"]) == [["jam", "tea"]]


def test_files_with_different_columns(save):
    marks = [save("a.csv", "tea,jam\n1,1\n"), save("b.csv", "rye,tea\n1,0\n1,1\n")]
    assert contents(marks) == contents(marks[::-1]) == EXPECTED
    plain = save("c.csv", "order,item\n1,tea\n")
    later = save("d.csv", "order,item,status\n2,jam,cancelled\n")
    assert contents([plain, later]) == contents([later, plain]) == [["tea"]]
    with pytest.raises(DataError, match="no quantities"):
        tb.items([plain, save("e.csv", "order,item,qty\n2,jam,-1\n")])


def test_voided_lines(save):
    flags = "order,item,voided\n1,a,0.00\n1,b,Not voided\n1,c,0000-00-00 00:00:00\n1,d,yes\n"
    assert contents(save("a.csv", flags)) == [["a", "b", "c"]]
    square = "Transaction ID,Item,Gross Sales,Price Point Name\n1,tea,2,\n1,jam (Voided),0,\n"
    assert contents(save("b.csv", square)) == [["tea"]]


def test_totals_are_not_counted_twice(save):
    amazon = "order-id,purchase-date,product-name,sku,quantity,item-price,item-tax\n1,,a,b,2,20,0\n"
    assert list(tb.items(save("a.csv", amazon))["revenue"]) == [20]
    assert "revenue" not in tb.items(save("b.csv", "order,item,total\n1,a,9\n1,b,9\n2,a,4\n"))


def test_itemsets_read_back_as_baskets(save, shell):
    basket = ['12" pizza', '"Best" tea', "nuts, salted"]
    source = save("a.csv", pd.DataFrame({"order": 1, "item": basket}).to_csv(index=False))
    shell("itemsets", source, "--maximal", "--min-count", 1, "-o", "b.csv")
    assert contents("b.csv", item_separator=",") == [sorted(basket)]


def test_where_finds_a_price_with_other_zeros(save, shell):
    source = save("a.csv", "order,item,price\n007,tea,2.50\n2,jam,25\n")
    assert contents(source, where="price=2.5") == [["tea"]]
    assert contents(source, where="price=25.0") == [["jam"]]
    assert contents(source, where="order=7") == []
    assert "nan" not in shell("items", source, "--where", "order=7", "--table", "summary").stdout


@pytest.mark.parametrize(
    ("date", "time"),
    [
        ("Sat Jan 13 15:00:00 UTC 2024", ""),
        ("20240113 15:00:00", ""),
        ("20240113T150000", ""),
        ("13JAN2024:15:00:00", ""),
        ("1/13/24 3 PM", ""),
        ("2024-01-13 15:00:00,000", ""),
        ("2024-01-13 00:00:00", "15:00"),
    ],
)
def test_spellings_of_a_time(date, time):
    table = pd.DataFrame({"order": [1], "item": "tea", "date": date, "time": time})
    assert list(tb.items(table, by="hour")["hour"]) == ["15"]
    assert list(tb.items(table, by="weekday")["weekday"]) == ["Saturday"]


def test_numbered_columns_as_sequences(save):
    source = save("a.csv", "Item1,Item2\ntea,jam\nrye,\ntea,jam\n")
    found = tb.sequences(source, layout="rows", min_length=2)
    assert list(found["pattern"]) == [[["tea"], ["jam"]]]


def test_a_catalog_may_start_with_its_level():
    catalog = pd.DataFrame({"aisle": ["drinks", "food", "food"], "item": ["tea", "jam", "rye"]})
    found = contents(LISTS, catalog=catalog, level="aisle")
    assert found == [["drinks", "food"], ["drinks", "food"], ["food"]]


@pytest.mark.parametrize(
    ("column", "values", "apart"),
    [
        ("Store", ["A", "B"], True),
        ("Date", ["2025-01-01 09:00", "2025-01-02 09:00"], True),
        ("Date", ["2025-01-01 09:00", "2025-01-01 09:05"], False),
        ("Store", ["A", "A"], False),
    ],
)
def test_receipt_numbers_that_start_again_far_down_the_file(save, column, values, apart):
    rows = "".join(f"{number},{value},tea\n" for value in values for number in range(300))
    assert len(contents(save("a.csv", f"Receipt,{column},Item\n{rows}"))) == 300 + 300 * apart


def test_a_catalog_with_no_header_is_refused(save):
    with pytest.raises(tb.DataError, match="no header"):
        tb.items([["tea", "jam"]], catalog=save("c.csv", "Tea,drinks\njam,spreads\n"))


@pytest.mark.parametrize("zeros", ["", "000", "000000", "000000000"])
def test_unix_times_in_any_unit(save, zeros):
    source = save("a.csv", f"order,item,time\n1,tea,1700000000{zeros}\n")
    assert list(tb.items(source, by="day", date_format="unix")["day"]) == ["2023-11-14"]
