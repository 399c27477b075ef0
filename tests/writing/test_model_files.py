import io
import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from textbasket import DataError, LimitError
from textbasket.writing import model_files
from textbasket.writing.model_files import ModelFormat

GAPS = ModelFormat("gaps", 2)
FIELDS = {"items": ["tea", "日本酒"], "rate": 1, "nested": {"a": [None, True]}}
ARRAYS = {"days": np.array([[7, 30.5]], np.float32), "seen": [True, False], "one": 3, "none": []}


@pytest.fixture
def path(tmp_path):
    GAPS.save(tmp_path / "m", FIELDS, ARRAYS)
    return tmp_path / "m"


def rewritten(path, members):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()} | members
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for name, content in members.items():
            new.writestr(name, content)
    return path


def npy(array):
    sink = io.BytesIO()
    np.save(sink, array)
    return sink.getvalue()


def claiming(shape):
    sink = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(sink, header)
    return sink.getvalue() + bytes(8)


def header(**fields):
    return {"model.json": json.dumps({"format": "textbasket-gaps", "version": 2} | fields)}


def test_a_model_comes_back_whole_and_equal_models_are_equal_files(path, tmp_path):
    with GAPS.open(str(path)) as saved:
        assert (saved.version, saved.fields) == (2, FIELDS)
        assert saved.texts("items") == FIELDS["items"] and saved.field("rate", float) == 1.0
        assert saved.array("days", None, 2).dtype == np.float32
        for name, array in ARRAYS.items():
            assert np.array_equal(saved.array(name), array)
    GAPS.save(tmp_path / "again", saved.fields, saved.arrays)
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


def test_older_versions_open_and_newer_ones_or_other_kinds_do_not(path):
    with ModelFormat("gaps", 3).open(path) as saved:
        assert saved.version == 2
    with pytest.raises(DataError, match=r"newer.*version 2"), ModelFormat("gaps").open(path):
        pass
    with pytest.raises(DataError, match="kind 'gaps', and"), ModelFormat("topics").open(path):
        pass
    with pytest.raises(DataError, match="no model file"), GAPS.open(path.parent):
        pass


@pytest.mark.parametrize(
    "members",
    [
        {"model.json": "[" * 100_000},
        {"model.json": "[]"},
        {"model.json": b"\xff"},
        header(format="other"),
        header(format=None),
        header(version=True),
        header(version=float("nan")),
        {"days.npy": claiming((10**13,))},
        {"days.npy": claiming((-1, -1))},
        {"days.npy": npy([1.0]) + b"more"},
        {"days.npy": npy([1.0]).replace(b"}", b"(")},
        {"days.npy": npy(np.array([{}]))},
        {"days.npy": npy(["text"])},
    ],
)
def test_a_damaged_or_foreign_file_is_refused(path, members):
    with pytest.raises(DataError, match="damaged"), GAPS.open(rewritten(path, members)):
        pass


@pytest.mark.parametrize(
    ("members", "use"),
    [
        (header(), lambda saved: saved.texts("items")),
        (header(items=["a", None]), lambda saved: saved.texts("items")),
        (header(items=["\ud800"]), lambda saved: saved.texts("items")),
        (header(rate=10**400), lambda saved: saved.field("rate", float)),
        (header(rate=True), lambda saved: saved.field("rate", int)),
        ({}, lambda saved: saved.array("days", 2)),
        ({}, lambda saved: saved.array("days", 1, 3)),
        ({"days.npy": npy([np.nan])}, lambda saved: saved.array("days")),
        ({}, lambda saved: saved.require(False)),
    ],
)
def test_parts_that_do_not_fit_are_damage(path, members, use):
    with pytest.raises(DataError, match="damaged"), GAPS.open(rewritten(path, members)) as saved:
        use(saved)


def test_numbers_from_another_byte_order_arrive_in_ours(path):
    with GAPS.open(rewritten(path, {"days.npy": npy(np.array([1, np.nan], ">f8"))})) as saved:
        days = saved.array("days", 2, finite=False)
    assert days.dtype.isnative and days[0] == 1


@pytest.mark.parametrize("limit", ["MOST_JSON_BYTES", "MOST_ARRAY_BYTES"])
def test_what_is_too_large_is_neither_saved_nor_opened(path, monkeypatch, limit):
    GAPS.save(path, FIELDS, {"days": np.zeros(1000)})
    monkeypatch.setattr(model_files, limit, 50)
    with pytest.raises(LimitError, match="too large"), GAPS.open(path):
        pass
    with pytest.raises(LimitError, match="too large"):
        GAPS.save(path, FIELDS, {"days": np.zeros(1000)})


def test_a_failed_save_leaves_the_old_file(path):
    before = path.read_bytes()
    with pytest.raises(TypeError, match="must hold numbers"):
        GAPS.save(path, arrays={"items": ["tea"]})
    with pytest.raises(ValueError, match="'version'"):
        GAPS.save(path, {"version": 9})
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_declaring_a_format_imports_nothing_heavy():
    code = "import sys, textbasket.writing.model_files; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
