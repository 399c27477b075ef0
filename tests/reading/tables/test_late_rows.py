"""What the first rows of a file suggest holds only if all its rows agree."""

import csv
import io
import json
import subprocess
import sys

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import textbasket as tb
from textbasket.reading.files import File
from textbasket.reading.tables import blocks, json_tables, nested
from textbasket.reading.tables.csv_records import split_records
from textbasket.reading.tables.in_memory import records_table


def counts(source, **options):
    return dict(tb.items(source, **options)[["item", "count"]].values.tolist())


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def cells(table):
    parts = [part(table.columns).columns for part in table.parts()]
    return {name: [v for part in parts for v in part[name].to_pylist()] for name in table.columns}


EARLY = [{"order": f"a{n}", "item": "tea"} for n in range(1200)]


@pytest.mark.parametrize("form", ["jsonl", "json", "records"])
def test_keys_that_come_late(save, monkeypatch, form):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 5000)
    records = [
        *EARLY,
        {"order": "b", "item": "tea", "status": "cancelled"},
        {"order": "c", "item": "jam", "quantity": 1, "shop": {"town": "Oslo"}},
        {"order": "d", "item": ["jam", "rye"]},
    ]
    text = lines(records) if form == "jsonl" else json.dumps(records)
    source = records if form == "records" else save(f"in.{form}", text)
    assert counts(source, quantity="none") == {"tea": 1200, "jam": 2, "rye": 1}
    assert counts(source, where="shop.town=Oslo") == {"jam": 1}


values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-9, 9)
    | st.just(1.5)
    | st.text('a"\\:,{[', max_size=3).map(lambda end: "a" * 33 * len(end) + end),
    lambda inner: st.dictionaries(st.text('ab" \\', max_size=2), inner, max_size=3),
    max_leaves=4,
)
records = st.fixed_dictionaries(
    {"id": st.integers(0, 3)},
    optional={
        "x": values,
        "y": values | st.lists(st.text("ab"), max_size=2),
        "lines": st.lists(st.dictionaries(st.sampled_from("pq"), values), max_size=2),
    },
)


@given(st.lists(records, min_size=3, max_size=12))
@example([{"id": 0}, {"id": 0, "lines": [{}]}, {"id": 0, "lines": []}])
def test_a_scan_for_keys_finds_what_parsing_every_record_does(drawn):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_tables, "SAMPLE_ROWS", 1)
        table = json_tables.json_lines_table(File("a", "a", lines(drawn).encode()), None)
    whole = cells(records_table("a", drawn))
    assert cells(table) == whole
    for name in table.columns:
        assert [v for p in table.parts() for v in p([name]).columns[name].to_pylist()] == whole[
            name
        ]


def test_keys_that_are_data_stay_in_one_column(save, monkeypatch):
    monkeypatch.setattr(nested, "MOST_KEYS", 50)
    voted = [record | {"votes": {f"user{n}": 1}} for n, record in enumerate(EARLY)]
    for source in (voted, save("in.jsonl", lines(voted))):
        assert counts(source, where='votes={"user7": 1}') == {"tea": 1}
    with pytest.raises(tb.LimitError, match="different keys"):
        tb.items([{f"user{n}": 1} for n in range(60)])


TOP = "order,item,qty\n" + "".join(f"{n},milk,1\n" for n in range(300))


@pytest.mark.parametrize(
    "header", ["item,order,qty", "order,qty,item", "ITEM,QTY,ORDER", "order,sku,item"]
)
def test_a_header_in_another_order_is_refused(save, header):
    with pytest.raises(tb.DataError, match=r"in\.csv has a second header .* another order"):
        tb.items(save("in.csv", f"{TOP}{header}\n7,8,9\n"))


@pytest.mark.parametrize("header", ["\ufefforder,item,qty", "Order,Item,Qty", "order, item, qty"])
def test_a_header_that_is_spelled_another_way_is_dropped(save, header):
    assert counts(save("in.csv", f"{TOP}{header}\n900,tea,1\n")) == {"milk": 300, "tea": 1}


@pytest.mark.parametrize(
    "rows",
    [
        '1,"tea,1\n2,jam,1\n3,pizza 12",1\n',
        '1,"tea,1\r\n2,pizza 12",1\r\n',
        '1,"tea,1\n\n2,jam,1\n3,pizza,12"\n',
        '"1,tea,1\n2,jam,1\n3,pizza 12",1\n',
    ],
)
def test_two_stray_quotes_are_refused(save, rows):
    for delimiter in (",", "\t", ", "):
        with pytest.raises(tb.DataError, match="line 302: a quote opens"):
            tb.items(save("in.csv", f"{TOP}{rows}5,gin,1\n".replace(",", delimiter)))


def test_stray_quotes_in_a_basket_a_row(save):
    with pytest.raises(tb.DataError, match="line 3: a quote opens"):
        tb.items(save("in.csv", 'tea,jam\ntea\nrye,"tea\njam,gin,pizza 12"\njam\n'))


@pytest.mark.parametrize(
    "text",
    [
        "Hello\nGreat, thanks",
        "Scores,1,2\n3,4,5,6\n7,8,9,0",
        "High St 1\nLondon,UK",
        "a\n\nb, c\nd, e\nf, g",
        'Say "a\n2,b\n3,c"',
    ],
)
def test_real_cells_of_several_lines_are_kept(save, text):
    written = io.StringIO()
    csv.writer(written).writerows([["id", "text"], [1, text], [2, "Fine"]])
    assert list(tb.read_corpus(save("in.csv", written.getvalue())).texts()) == [text, "Fine"]


def test_stray_quotes_among_real_cells_of_several_lines(save):
    real = "id,text\n" + "".join(f'{n},"Dear all,\nthanks"\n' for n in range(9))
    code = '9,"Begin:\n\tMOV AX,6\n\tMOV BH,7\n\tMOV DH,25"\n'
    assert len(tb.read_corpus(save("in.csv", real + code))) == 10
    with pytest.raises(tb.DataError, match="line 20: a quote opens"):
        tb.terms(save("in.csv", real + '9,"Good\n10,Bad\n11,Fine\n12,Only 9"\n'))


def test_rows_with_another_delimiter_are_refused(save):
    with pytest.raises(tb.DataError, match="line 302: the row has ';' between its cells"):
        tb.items(save("in.csv", f"{TOP}900;tea;1,5\n"))


def test_a_delimiter_that_shows_late(save):
    source = save("in.txt", "tea\n" * 300 + "tea;jam\n" * 5)
    assert counts(source, layout="rows") == {"tea": 305, "jam": 5}


@given(st.lists(st.lists(st.text('a,"\n\r;', max_size=4), min_size=1, max_size=3), max_size=4))
def test_records_are_split_as_the_csv_module_wrote_them(rows):
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    assert [row for row, _ in split_records(written.getvalue(), ",")] == rows


def test_a_long_cell_needs_no_change_to_the_csv_module(save):
    save("in.csv", f'id,text\n1,"{"word " * 50_000}"\n2\n')
    program = (
        "import csv, textbasket; before = csv.field_size_limit();"
        "print(textbasket.terms('in.csv')['count'][0], csv.field_size_limit() == before)"
    )
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout == "50000 True\n"


def test_a_cluster_finds_late_keys(save):
    distributed = pytest.importorskip("distributed")
    source = save("in.jsonl", lines([*EARLY, {"order": "b", "item": "tea", "status": "void"}]))
    with distributed.LocalCluster(
        n_workers=1, processes=False, dashboard_address=None, protocol="tcp", host="127.0.0.1"
    ) as cluster:
        assert counts(source, scheduler=cluster.scheduler_address) == {"tea": 1200}
