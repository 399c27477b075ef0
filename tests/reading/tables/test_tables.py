"""One small sales file, saved as people save it, must always give one result."""

import bz2
import csv
import datetime
import gzip
import io
import json
import lzma
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textbasket as tb
from textbasket.reading import files
from textbasket.reading.files import File
from textbasket.reading.tables import blocks
from textbasket.reading.tables.delimited import delimited_table

CLEAN = """order,date,product,quantity,price
007,2024-03-14,Crème brûlée,2,3.5
007,2024-03-14,NA,1,1200.25
7,2024-04-15,NA,1000,2
"""
EXPECTED = [
    ["2024-03", "Crème brûlée", 1, 1.0, 2, 7.0, 0],
    ["2024-03", "NA", 1, 1.0, 1, 1200.25, 0],
    ["2024-04", "NA", 1, 1.0, 1000, 2000.0, 0],
]
HEADER, *BODY = CLEAN.splitlines(keepends=True)
FRAME = pd.read_csv(io.StringIO(CLEAN), dtype={"order": str}, keep_default_na=False)


def sales(source, **options):
    return tb.items(source, by="month", **options).iloc[:, :7].values.tolist()


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return packed.getvalue()


SAVED = {
    "clean": CLEAN,
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "mixed ends": CLEAN.replace("\n", "\r\n", 2).rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace("1200.", "1.200,").replace("3.5", "3,5 €"),
    "thousands": CLEAN.replace("1000", '"1,000"').replace("1200.25", '"$1,200.25"'),
    "hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "all quoted": FRAME.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces": CLEAN.replace(",", " , ").replace("Crème brûlée", '"Crème brûlée"'),
    "titles": 'Sales, March\nMade by:,"Ann, Bo"\n,,,,\n' + CLEAN,
    "totals": CLEAN + "\nTotal,,,1003,1205.75\n,,,,\n",
    "short totals": CLEAN + "Grand total: 3207.25,\n",
    "blank rows": HEADER + "\n   \n".join(BODY) + "\n\n",
    "units": HEADER + ",,,pcs,EUR\n" + "".join(BODY),
    "capitals": HEADER.upper() + "".join(BODY),
    "extra separators": HEADER + "".join(BODY).replace("\n", ",\n"),
    "short rows": HEADER.replace("\n", ",note\n") + "".join(BODY),
    "pasted together": HEADER + BODY[0] + HEADER + BODY[1] + BODY[2],
    "fenced": f"```csv\n{CLEAN}```\n",
    "day first": CLEAN.replace("2024-03-14", "14/3/24").replace("2024-04-15", "15/4/24"),
}


@pytest.mark.parametrize("form", SAVED)
def test_text_forms(save, form):
    assert sales(save("in.csv", SAVED[form])) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("in.CSV.gz", gzip.compress(CLEAN.encode())),
        ("in.csv.bz2", bz2.compress(CLEAN.encode())),
        ("in.xz", lzma.compress(CLEAN.encode())),
        ("in.zip", zipped({"a.csv": CLEAN, "__MACOSX/._a.csv": "junk"})),
        ("in.json", FRAME.to_json(orient="records")),
        ("in.json", FRAME.to_json()),
        ("in.json", FRAME.to_json(orient="records", lines=True)),
        ("in.jsonl", FRAME.to_json(orient="records", lines=True).replace('"7"', "7")),
        ("in.parquet", FRAME.astype({"date": "datetime64[ms]"}).to_parquet(row_group_size=2)),
        ("folder (2)/[a].csv", CLEAN),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_other_formats_from_a_file_and_a_pipe(save, shell, name, content):
    path = save(name, content)
    assert sales(path) == EXPECTED
    if path.suffix != ".zip":
        assert shell("items", "-", stdin=path.read_bytes()).stdout == shell("items", path).stdout


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le", "mac_roman"])
def test_encodings_are_named_never_guessed(save, encoding):
    path = save("in.csv", CLEAN.encode(encoding))
    assert sales(path, encoding=encoding) == EXPECTED
    line = 1 if encoding == "utf-16" else 2
    with pytest.raises(tb.DataError, match=rf"in.csv, line {line}: .*--encoding"):
        sales(path)


def test_several_files(save):
    save("parts/a.csv", HEADER + BODY[0])
    save("parts/b.tsv", FRAME[1:].iloc[:, ::-1].rename(columns=str.upper).to_csv(sep="\t"))
    save("parts/.hidden.csv", "junk")
    for source in ("parts", "parts/*", [Path("parts/a.csv"), Path("parts")]):
        assert sales(source, basket="order") == EXPECTED
    save("parts/c.csv", "order,thing\n1,tea\n")
    with pytest.raises(tb.DataError, match=r"c\.csv has no column"):
        sales("parts")


@pytest.mark.parametrize("extension", ["xlsx", "ods"])
def test_workbooks(save, extension):
    with pd.ExcelWriter(f"in.{extension}") as book:
        pd.DataFrame({"About": ["Made in March"]}).to_excel(book, sheet_name="Notes")
        typed = FRAME.astype({"date": "datetime64[ms]"})
        typed.to_excel(book, sheet_name="Sales", startrow=2, startcol=1, index=False)
    assert sales(f"in.{extension}") == sales(f"in.{extension}", sheet=2) == EXPECTED
    with pytest.raises(tb.DataError, match="Its sheets: Notes, Sales"):
        sales(f"in.{extension}", sheet="Sale")


def test_ids_as_the_sheet_shows_them(save):
    book = openpyxl.Workbook()
    rows = [["Sales"], ["order", "sku"], [1, 7], [1, 7], [1, 5012345678900]]
    for row in [*rows, [1, datetime.date(2024, 3, 1)], ["Total", 4]]:
        book.active.append(row)
    book.active["B3"].number_format = "000"
    book.save("in.xlsx")
    assert set(tb.items("in.xlsx")["item"]) == {"007", "7", "5012345678900", "2024-03-01"}
    book.copy_worksheet(book.active)
    book.save("in.xlsx")
    with pytest.raises(tb.DataError, match="--sheet"):
        tb.items("in.xlsx")


def test_a_merged_order_number_stands_on_each_line(save):
    book = openpyxl.Workbook()
    for row in [["order", "item", "total"], [1, "tea", 9], [None, "jam", None]]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.merge_cells("C2:C3")
    book.save("in.xlsx")
    summary = tb.items("in.xlsx", table="summary").iloc[0]
    assert list(summary[["baskets", "lines", "revenue"]]) == [1, 2, 9]


def test_json_keeps_what_looks_like_a_date_or_a_long_number(save):
    items = ["2024-01-01T00:00:00", 12345678901234567890123, 9007199254740993, 1.5]
    for some in (items, items[:1], items[1:3], items[2:]):
        lines = "\n".join(json.dumps({"order": 1, "item": item}) for item in some)
        assert set(tb.items(save("in.jsonl", lines))["item"]) == set(map(str, some))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("in.csv", "", "in.csv is empty"),
        ("in.csv", "order,item\n", "no data rows"),
        ("in.csv", 'order,item\n1,tea\n2,"jam\n3,rye\n', "line 3: a quote"),
        ("in.csv", 'order,item\r\n1,"tea\r\n2,jam\r\n3,"rye\r\n', "line 2: a quote"),
        ("in.csv", 'order,item\n1,"a\nb"\n2,nuts, salted\n', "line 4: the row has 3 cells"),
        ("in.csv", "order,item,qty\n1,tea,1\n1,jam,about 2\n", "'about 2' in the column qty"),
        ("in.csv", "order;item;price\n1;tea;1.250\n", "--decimal"),
        ("in.csv.gz", gzip.compress(CLEAN.encode())[:-20], "truncated"),
        ("in.csv.xz", lzma.compress(CLEAN.encode())[:-20], "truncated"),
        ("in.zip", zipped({"a.csv": CLEAN})[:-20], "truncated"),
        ("in.parquet", FRAME.to_parquet()[:-20], "not a whole Parquet"),
        ("in.xlsx", CLEAN, "not a workbook"),
        ("in.jsonl", '{"order": 1, "item": "a"}\n{"order": 2,\n', "line 2: this is not valid JSON"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_bad_input_names_the_cause(save, name, content, message):
    with pytest.raises(tb.DataError, match=message) as caught:
        tb.items(save(name, content))
    assert name in str(caught.value)


def test_a_missing_file_gets_a_suggestion(save):
    save("sales.csv", CLEAN)
    with pytest.raises(tb.DataError, match=r"Did you mean 'sales\.csv'"):
        tb.items("sale.csv")


@pytest.mark.parametrize(
    ("row", "message"),
    [(b"9,a,b\n", "3 cells"), (b'9,"a\n', "quote"), (b"9,\xe9\n", "not UTF-8")],
)
def test_lines_are_counted_across_blocks(save, monkeypatch, row, message):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 100_001)
    path = save(
        "in.csv", b"order,item\r\n" + b"1,caf\xc3\xa9 au lait\r\n" * 40_000 + row + b"2,b\n"
    )
    with pytest.raises(tb.DataError, match=f"line 40,002: .*{message}"):
        tb.items(path)


def test_quotes_that_are_part_of_a_name(save):
    path = save("in.csv", 'order,item\n1,12" pizza\n1,"Best" tea\n1,9" pie\n1,"a ""b"", c"\n')
    assert set(tb.items(path)["item"]) == {'12" pizza', '"Best" tea', '9" pie', 'a "b", c'}


def test_an_item_called_total_is_no_totals_row(save):
    path = save("in.csv", "item,order\ntea,1\nTotal yoghurt,1\n")
    assert len(tb.items(path)) == 2


cells = st.text('ab,";\n\ré', min_size=1, max_size=6).map("x{}x".format)


@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=12), st.integers(3, 40))
def test_any_cut_into_blocks_gives_the_same_rows(rows, block_bytes):
    text = io.StringIO()
    csv.writer(text).writerows([("order", "item"), *rows])
    file = File("in.csv", "in.csv", text.getvalue().encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "BLOCK_BYTES", block_bytes)
        table = delimited_table(file, None, None, frozenset(["order", "item"]))
        parts = [part(table.columns).columns.values() for part in table.parts()]
    read = [row for part in parts for row in zip(*(one.to_pylist() for one in part), strict=True)]
    assert read == rows


def test_an_archive_that_expands_too_far_is_refused(save, monkeypatch):
    monkeypatch.setattr(files, "FREE_EXPANSION_BYTES", 1 << 20)
    text = "order,item\n" + "1,tea\n" * 1_000_000
    for path in (
        save("in.zip", zipped({"a.csv": text})),
        save("in.gz", gzip.compress(text.encode())),
    ):
        with pytest.raises(tb.LimitError, match="expands"):
            tb.items(path)
