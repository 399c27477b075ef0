"""Values arrive as their file holds them, or the file is refused with the cause."""

import io
import json
import uuid
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from odf import opendocument, table, text

import textbasket as tb
from textbasket.reading.tables import blocks, delimited


def counts(source, **options):
    return dict(tb.items(source, **options)[["item", "count"]].values.tolist())


def save_ods(rows):
    """A cell is a text, or a number's value with what the sheet shows and other attributes."""
    sheet = table.Table(name="Sales")
    for cells in rows:
        sheet.addElement(row := table.TableRow())
        for cell in cells:
            if cell is None:
                row.addElement(table.CoveredTableCell())
                continue
            value, shown, more = (None, cell, {}) if isinstance(cell, str) else cell
            typed = {"valuetype": "float", "value": value} if value else {"valuetype": "string"}
            row.addElement(element := table.TableCell(**typed, **more))
            element.addElement(text.P(text=shown))
    book = opendocument.OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    book.save("in.ods")
    return "in.ods"


@pytest.mark.parametrize("first", [1234567890123451, 9234567890123451])
@pytest.mark.parametrize("extension", ["xlsx", "ods"])
def test_ids_of_sixteen_digits(save, extension, first):
    ids = [str(first + n) for n in range(3)]
    if extension == "ods":
        save_ods([["order", "item"], *(["a", (one, "1.2E+15", {})] for one in ids)])
    else:
        book = openpyxl.Workbook()
        for row in [["order", "item"], *(["a", one] for one in ids)]:
            book.active.append(row)
        for (cell,) in book.active["B2:B4"]:
            cell.data_type = "n"
        book.save("in.xlsx")
    assert counts(f"in.{extension}") == dict.fromkeys(ids, 1)


@pytest.mark.parametrize("rounded", [1234567890123450, 1.23456789012346e18])
def test_ids_that_the_sheet_has_rounded_are_refused_where_they_matter(save, rounded):
    pd.DataFrame({"order": rounded, "n": [1, 2], "item": "tea"}).to_excel("in.xlsx", index=False)
    with pytest.raises(tb.DataError, match="column order has numbers of more than 15 digits"):
        tb.items("in.xlsx")
    assert counts("in.xlsx", basket="n") == {"tea": 2}


def test_padded_numbers_and_merged_cells_in_ods(save):
    source = save_ods(
        [
            ["Total sales"],
            ["order", "shelf", "sku"],
            [("1", "1", {"numberrowsspanned": 2}), ("7", "007", {"numbercolumnsrepeated": 2})],
            [None, "a", ("7", "7", {})],
            [("2", "2", {}), "a", ("7", "007", {})],
        ]
    )
    assert counts(source) == {"007": 2, "7": 1}


def test_a_title_about_totals_does_not_stop_a_merged_order(save):
    book = openpyxl.Workbook()
    for row in [["Total sales"], ["order", "item"], [1, "tea"], [None, "jam"]]:
        book.active.append(row)
    book.active.merge_cells("A3:A4")
    book.save("in.xlsx")
    assert counts("in.xlsx") == {"jam": 1, "tea": 1}


@pytest.mark.parametrize("source", ["sales", "sales/*", "sales/**/*"])
def test_partitions_are_columns_and_markers_are_no_data(save, source):
    rows = {"order": [1, 2, 3], "item": ["tea", "jam", "rye"], "shop": ["A/B c", "007", None]}
    pq.write_to_dataset(pa.table(rows), "sales", partition_cols=["shop"])
    for name in ("_SUCCESS", "_metadata", "_committed_12", "_temporary/0/part-1.parquet"):
        save(f"sales/{name}", "")
    found = tb.items(source, by="shop")[["shop", "item"]].values.tolist()
    assert sorted(found) == [["(blank)", "rye"], ["007", "jam"], ["A/B c", "tea"]]


def test_partitions_of_text_files(save):
    save("sales/shop=A/part-0.csv", "order,item\n1,tea\n")
    save("sales/shop=B/part-0.csv", "order,item\n2,jam\n")
    assert counts("sales", where="shop=B") == {"jam": 1}
    assert counts(save("run=1/in.csv", "tea,jam\ntea\n")) == {"tea": 2, "jam": 1}


def test_a_table_with_a_log_of_changes_is_refused(save):
    save("sales/_delta_log/0.json", "{}")
    for source in ("sales", "sales/*"):
        with pytest.raises(tb.DataError, match="Delta Lake"):
            tb.items(source)


ID = uuid.UUID(int=0x41424344)


@pytest.mark.parametrize(
    ("array", "items"),
    [
        (pa.array([ID.bytes], pa.uuid()), [str(ID)]),
        (pa.array(np.array([0.1, 10008], np.float16)), ["0.1", "10008"]),
        (pa.array(map(Decimal, ["0", "2.5", "100"]), pa.decimal128(38, 18)), ["0", "100", "2.5"]),
        (pa.array([b"tea", b"\xff"]), ["ff", "tea"]),
        (pa.array([["a", "b"]], pa.list_(pa.string(), 2)), ["a", "b"]),
    ],
)
def test_typed_columns(save, array, items):
    rows = pa.table({"order": range(len(array)), "item": array})
    pq.write_table(rows, "in.parquet")
    for source in ("in.parquet", rows, rows.to_pandas(types_mapper=pd.ArrowDtype)):
        assert sorted(counts(source)) == items


def test_a_code_stands_for_a_name_and_never_for_a_category(save):
    source = save("in.csv", "order_id,product_id\n1,p1\n1,p2\n2,p1\n2,p3\n")
    for header, items in [("category", {"Tea": 2}), ("name", {"Tea": 2, "p2": 1, "p3": 1})]:
        products = save("products.csv", f"product_id,{header}\np1,Tea\np2,\n")
        assert counts(source, join=products, item=header) == items


def test_where_compares_prices_as_numbers_and_versions_as_text(save):
    text = 'order,item,size,version\n1,a,2.5,3.1\n2,b,2.50,3.10\n3,c,"2,50 €",3\n4,d,25,3\n'
    source = save("in.csv", text)
    assert list(counts(source, where="size=2.5")) == ["a", "b", "c"]
    assert list(counts(source, where="size!=2.50")) == ["d"]
    assert list(counts(source, where="version=3.1")) == ["a"]


@pytest.mark.parametrize("depth", [200, 100_000])
@pytest.mark.parametrize(("opening", "closing"), [("[", "]"), ('{"a":', "}")])
@pytest.mark.parametrize(("name", "before"), [("in.json", 0), ("in.jsonl", 0), ("in.jsonl", 999)])
def test_deep_json_is_refused(save, name, before, opening, closing, depth):
    deep = f'{{"order": 1, "item": {opening * depth}1{closing * depth}}}'
    with pytest.raises(tb.LimitError, match="100 levels"):
        tb.items(save(name, '{"order": 1, "item": "a"}\n' * before + deep))


def test_half_an_emoji_in_a_key_or_a_value(save):
    records = [{"order": 1, "item": "tea\ud83d", "x\ud83d": {"\udc00": ["\ud83d"]}}]
    frame = pd.DataFrame([records[0].values()], columns=pd.Index(records[0], object), dtype=object)
    lines = save("in.jsonl", json.dumps(records[0]))
    for source in (records, frame, lines, save("in.json", json.dumps(records))):
        assert counts(source) == {"tea?": 1}


def test_deflate64_is_refused(save):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.csv", "order,item\n1,tea\n")
        archive.infolist()[0].compress_type = 9
    with pytest.raises(tb.DataError, match=r"Deflate64.*Unpack it"):
        tb.items(save("in.zip", packed.getvalue()))


@pytest.mark.parametrize("before", [0, 100])
def test_a_row_past_the_limit_is_refused(save, monkeypatch, before):
    for module in (blocks, delimited):
        monkeypatch.setattr(module, "LONGEST_RECORD", 5 << 20)
    content = "order,item\n" + "1,tea\n" * before + "2," + "x" * (7 << 20) + "\n"
    with pytest.raises(tb.LimitError, match=f"line {before + 2}: a row is longer than 5 MB"):
        tb.items(save("in.csv", content))


def test_parquet_from_other_writers(save):
    rows = pa.table({"order": [1], "item": pa.array([ID.bytes], pa.uuid())})
    pq.write_table(rows, "in.parquet", store_schema=False)
    assert counts("in.parquet") == {str(ID): 1}
    pd.DataFrame({"order": [1], "item": [pd.Period("2025-03")]}).to_parquet("in.parquet")
    assert counts("in.parquet") == {"2025-03": 1}
