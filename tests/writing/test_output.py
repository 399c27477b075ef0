import csv
import errno
import io
import json
import os
import stat
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textbasket as tb
from textbasket.core.result import Result
from textbasket.writing import delimited, workbook
from textbasket.writing.formats import write

SHOP = tb.sample_path("shop")
HOSTILE = [
    "=1+1",
    "'=1",
    "@cmd",
    "-2",
    "+x",
    "a;=b",
    'say "hi"',
    "[red]x[/]",
    "<r>x</r>",
    "a\x1b[2Jb",
]
awkward = st.text(" ,→\"'\\\n\t=a\x1b😀", max_size=5)


def written(table, format_name):
    sink = io.BytesIO()
    write(Result({"table": table}), sink, format_name)
    return sink.getvalue()


@pytest.fixture
def hostile(save):
    return save("in.json", json.dumps([HOSTILE]))


@given(
    st.lists(
        st.lists(st.lists(awkward, min_size=1, max_size=3), min_size=1, max_size=3), min_size=1
    )
)
def test_lists_read_back_exactly(patterns):
    frame = pd.DataFrame({"pattern": patterns, "items": [events[0] for events in patterns]})
    text = tb.as_text(frame)
    assert list(tb.as_lists(text["pattern"], events=True)) == patterns
    assert list(tb.as_lists(text["items"])) == list(frame["items"])
    records = frame.to_dict("records")
    assert json.loads(written(frame, "json")) == records
    assert list(map(json.loads, written(frame, "jsonl").splitlines())) == records


def test_lists_are_pleasant_to_read():
    frame = pd.DataFrame({"pattern": [[["printer"], ["ink", "nuts, salted"]]]})
    assert tb.as_text(frame)["pattern"][0] == 'printer → ink, "nuts, salted"'


@pytest.mark.parametrize("extension", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx"])
def test_every_format_holds_the_python_result(save, shell, monkeypatch, extension):
    monkeypatch.setattr(delimited, "BATCH_ROWS", 7)
    path = f"out.{extension}"
    assert shell("rules", SHOP, "--min-count", 30, "-o", path).exit_code == 0
    expected = tb.rules(SHOP, min_count=30)
    if "json" in extension:
        expected["conviction"] = expected["conviction"].replace(float("inf"), float("nan"))
    frame = {
        "csv": pd.read_csv,
        "tsv": pd.read_table,
        "json": lambda path: pd.read_json(path, precise_float=True),
        "jsonl": lambda path: pd.read_json(path, lines=True, precise_float=True),
        "parquet": pd.read_parquet,
        "xlsx": lambda path: pd.read_excel(path, engine="openpyxl"),
    }[extension](path)
    pd.testing.assert_frame_equal(tb.as_text(frame), tb.as_text(expected))
    first = Path(path).read_bytes()
    shell("rules", SHOP, "--min-count", 30, "-o", path, "--jobs", 1)
    assert Path(path).read_bytes() == first


@pytest.mark.parametrize("format_name", ["csv", "tsv", "json", "jsonl", "parquet", "xlsx", "table"])
def test_an_empty_result_can_be_written(shell, format_name):
    done = shell("rules", SHOP, "--min-support", 1, "--format", format_name)
    assert done.exit_code == 0
    assert "Lower --min-support" in done.stderr
    assert bool(done.stdout_bytes) == (format_name != "jsonl")


def test_infinity_is_null_in_json():
    table = pa.table({"conviction": [float("inf"), float("nan"), 1.5]})
    assert [row["conviction"] for row in json.loads(written(table, "json"))] == [None, None, 1.5]


@pytest.mark.parametrize(("format_name", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_formulas_stay_text_and_pipes_stay_exact(shell, hostile, format_name, delimiter):
    output = shell("items", hostile, "--format", format_name).stdout
    cells = [row[0] for row in csv.reader(io.StringIO(output), delimiter=delimiter)]
    assert not [cell for cell in cells if cell[0] in "=+-@"]
    again = shell("items", "-", "--basket", "count", "--format", "json", stdin=output)
    assert {row["item"] for row in json.loads(again.stdout)} == set(HOSTILE)


def test_itemsets_pipe_back_in_as_baskets(shell, hostile):
    output = shell("itemsets", hostile, "--min-count", 1, "--closed").stdout
    again = shell("items", "-", "--item-separator", ",", "--format", "json", stdin=output)
    assert {row["item"] for row in json.loads(again.stdout)} == set(HOSTILE)


def test_workbook(shell, hostile):
    shell("items", hostile, "-o", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    sheet = book["items"]
    assert book.sheetnames == ["items", "summary"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:C11")
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert set(HOSTILE[:-1]) < {cell.value for cell in sheet["A"]}
    assert sheet["C2"].number_format == "0.0%"


def test_workbook_limits(monkeypatch):
    with pytest.raises(tb.LimitError, match="32,767"):
        written(pa.table({"text": ["x" * 40_000]}), "xlsx")
    with pytest.raises(tb.LimitError, match="--top"):
        written(pa.table({"n": range(workbook.MOST_ROWS + 1)}), "xlsx")


def test_text_does_nothing_to_a_terminal(shell, hostile):
    done = shell("items", hostile, "--format", "table", "--exclude", "\x1b[31m")
    assert "[red]x[/]" in done.stdout
    assert "a\\u001b[2Jb" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_a_failed_write_leaves_the_old_file(save, shell, monkeypatch):
    def full_disk(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    old = save("out.csv", "old")
    monkeypatch.setattr(os, "fsync", full_disk)
    done = shell("items", SHOP, "-o", old)
    assert (done.exit_code, old.read_text(), os.listdir()) == (1, "old", ["out.csv"])
    assert "no space left" in done.stderr


def test_a_replaced_file_keeps_its_permissions_and_links(save, shell):
    save("private.csv", "old").chmod(0o600)
    Path("link.csv").symlink_to("private.csv")
    shell("items", SHOP, "-o", "link.csv")
    assert Path("private.csv").read_text().startswith("item,")
    assert stat.S_IMODE(Path("private.csv").stat().st_mode) == 0o600


def test_bad_destinations_are_found_before_the_work(save, shell):
    source, catalog = (
        save("in/a.csv", "order,item\n1,tea\n"),
        save("c.csv", "item,kind\ntea,drink\n"),
    )
    for arguments, message in [
        ([source, "-o", "in/../in/a.csv"], "also an input"),
        (["in", "-o", source], "also an input"),
        ([source, "--catalog", catalog, "-o", catalog], "also an input"),
        ([source, "-o", "nowhere/out.csv"], "folder does not exist"),
        ([source, "-o", "out.doc"], "--format"),
    ]:
        done = shell("items", *arguments)
        assert done.exit_code and message in done.stderr and "Read " not in done.stderr
    assert source.read_text() == "order,item\n1,tea\n"


def test_frames_are_plain_and_can_be_changed():
    frame = tb.rules(SHOP, top=5)
    frame.loc[0, "lift"] = 0.0
    frame.loc[0, "count"] = 0
    assert type(frame["antecedent"][0]) is list
    assert tb.items(SHOP)["item"].dtype == pd.Series(["text"]).dtype
    assert len(tb.as_text(frame).groupby("consequent")) > 1
