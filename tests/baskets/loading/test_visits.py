"""A basket is one purchase, and what was read is a value."""

from itertools import groupby

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textbasket as tb


def contents(source, **options):
    return sorted(map(sorted, tb.read_baskets(source, **options).to_lists()))


@given(
    st.lists(st.tuples(st.integers(1, 3), st.sampled_from("AB"), st.integers(0, 60)), min_size=1)
)
def test_one_id_in_one_store_on_one_visit(lines):
    frame = pd.DataFrame(lines, columns=["receipt", "store", "hours"])
    frame["time"] = pd.Timestamp("2025-03-01 00:01") + pd.to_timedelta(frame.pop("hours"), "h")
    frame["item"] = [f"item {number}" for number in frame.index]
    expected = []
    in_order = sorted(zip(lines, frame["item"], strict=True))
    for _, own in groupby(in_order, lambda line: line[0][:2]):
        last = -99
        for (_, _, hour), item in own:
            expected += [[]] * (hour - last > 12)
            expected[-1], last = [*expected[-1], item], hour
    assert contents(frame) == sorted(map(sorted, expected))
    assert len(set(tb.read_baskets(frame).ids.to_pylist())) == len(expected)
    assert len(contents(frame, basket="receipt")) == frame["receipt"].nunique()
    assert tb.items(frame, by="day", table="summary")["baskets"].sum() == len(expected)


@pytest.mark.parametrize(
    ("text", "baskets"),
    [
        ("date\n1,a,01/03/2025\n1,b,02/03/2025\n", 2),
        ("date\n1,a,03/01/2025 23:59\n1,b,03/02/2025 00:01\n", 1),
        ("date\n1,a,2025-03-01\n1,b,\n1,c,2025-03-02\n1,d,\n", 2),
        ("day\n1,a,1\n1,b,2\n", 2),
        ("timestamp\n1,a,1700000000000\n1,b,1700000009000\n1,c,1700090000000\n", 2),
        ("time\n1,a,23:59:58\n1,b,00:00:03\n", 1),
        ("store,till\n1,a,North,1\n1,b,north,1\n1,c,North,2\n", 2),
        ("date,qty\n1,a,2025-03-01,1\n1,a,2025-03-09,-1\n", 1),
    ],
)
def test_what_tells_two_baskets_apart(save, caplog, text, baskets):
    with caplog.at_level("INFO"):
        assert len(contents(save("a.csv", f"receipt,item,{text}"))) == baskets
    assert ("Split 1 value of receipt into 2 baskets" in caplog.text) == (baskets == 2)


def test_ids_that_start_again_in_each_file(save):
    files = [save(f"{item}.csv", f"receipt,item\n1,{item}\n2,{item}\n") for item in ("a", "b")]
    with pytest.raises(tb.DataError, match="--basket file,receipt"):
        tb.rules(files)
    assert len(contents(files, basket="file,receipt")) == 4
    assert contents(files, basket="receipt") == [["a", "b"]] * 2
    assert list(tb.items(files, basket="receipt", by="file")["file"]) == ["a.csv", "b.csv"]
    days = [save(f"{n}.csv", f"receipt,date,item\n1,2025-03-0{n},tea\n") for n in (1, 2)]
    assert len(contents(days)) == 2
    halves = [save(f"h{n}.csv", f"receipt,item\n{n},a\n{n},b\n9,c\n") for n in (1, 2)]
    assert len(contents(halves)) == 3


@pytest.mark.parametrize("options", [{}, {"basket": "receipt"}])
def test_a_receipt_is_one_event(save, options):
    path = save(
        "a.csv",
        "receipt,customer,time,item\n1,a,2025-03-01 10:00:03,tonic\n1,a,2025-03-01 10:00:00,gin\n"
        "2,a,2025-03-01 10:00:02,ice\n",
    )
    found = tb.sequences(path, min_count=1, min_length=3, **options)
    assert list(found["pattern"]) == [[["gin", "tonic"], ["ice"]]]


def test_an_id_on_an_orders_first_line_only(save):
    grouped = "order,date,item\n1,2025-01-01,tea\n,,jam\n2,2025-02-01,tea\n,,rye\n,,ham\n"
    assert contents(save("a.csv", grouped)) == [["ham", "rye", "tea"], ["jam", "tea"]]
    assert list(tb.items("a.csv", by="month", table="summary")["lines"]) == [2, 3]
    assert contents(save("b.csv", grouped.replace(",,", ",2025-01-01,"))) == [["tea"], ["tea"]]


def test_guests_are_not_one_customer(save):
    path = save("a.csv", "order,customer,item\n1,Guest,a\n2,Guest,b\n3,NA,a\n4,Ann,a\n")
    assert tb.items(path, table="summary")["customers"].item() == 1


def test_ids_that_a_spreadsheet_rounded(save):
    with pytest.raises(tb.DataError, match="rounded the ids in the column order"):
        tb.items(save("a.csv", "order,item\n1.23457E+15,tea\n1.23457E+15,jam\n"))


def test_lists_that_start_late(save):
    rows = [*(f"{n},tea\n" for n in range(300)), "x,jam\n", "y,tea;jam\n"]
    with pytest.raises(tb.DataError, match="--item-separator ';'"):
        tb.rules(save("a.csv", "order,product\n" + "".join(rows)))


def test_what_was_read_never_opens_a_file_again(save):
    source = save("a.csv", "order,store,sku\n1,North,1\n2,South,2\n")
    names, kinds = (
        save("n.csv", "sku,item\n1,tea\n2,jam\n"),
        save("k.csv", "item,kind\ntea,drink\n"),
    )
    baskets = tb.read_baskets(source, join=names, catalog=kinds)
    for path in (source, names, kinds):
        path.unlink()
    by_store = tb.items(baskets, by="store")[["store", "item"]]
    assert by_store.values.tolist() == [["North", "drink"], ["South", "jam"]]
    assert contents(baskets, where="store=South") == [["jam"]]
    frame = pd.DataFrame({"order": [1, 2], "store": [7, 8], "item": "tea"})
    baskets = tb.read_baskets(frame)
    frame.loc[0, "store"] = 9
    assert list(tb.items(baskets, by="store")["store"]) == ["7", "8"]
