import os
import time

import pandas as pd
import pyarrow as pa
import pytest

import textbasket as tb
from textbasket.core.run import running
from textbasket.execution import processes
from textbasket.reading.values import stacking
from textbasket.reading.values.column import encode

SHOP = tb.sample_path("shop.csv")


@pytest.fixture
def answers(monkeypatch):
    """Few groups are shared out, and the worker is waited for. Gives what it has answered."""
    monkeypatch.setattr(stacking, "_GROUPS_A_PROCESS", 2)
    monkeypatch.setattr(stacking, "_GROUPS_A_TASK", 2)
    given, ask, expect = [], processes._ask, processes.Workers.expect

    def waiting(workers, work):
        expect(workers, work)
        deadline = time.monotonic() + 60
        while workers._started and workers._free.qsize() < 2 and time.monotonic() < deadline:
            time.sleep(0.01)

    monkeypatch.setattr(processes.Workers, "expect", waiting)
    monkeypatch.setattr(processes, "_ask", lambda *both: given.append(one := ask(*both)) or one)
    return given


@pytest.mark.parametrize(
    ("stage", "options"),
    [
        (tb.items, {}),
        (tb.rules, {"holdout": 0.3, "seed": 3, "measure": "revenue"}),
        (tb.sequences, {"max_length": 2}),
        (tb.recommend, {"given": "gin", "seed": 3}),
    ],
)
def test_other_processes_give_the_same_tables_and_notes(answers, stage, options):
    alone, shared = (stage.run(SHOP, by="month", jobs=jobs, **options) for jobs in (1, 2))
    pd.testing.assert_frame_equal(*(one.table().to_pandas().astype(str) for one in (alone, shared)))
    assert alone.notes == shared.notes
    assert any(answers)


def test_an_error_in_another_process_names_the_first_group_that_has_one(answers):
    def tables_of(number):
        if number >= 2:
            raise tb.DataError("Too late.")
        return {"": pa.table({"process": [os.getpid()]})}

    groups = encode("day", pa.array(list("abcdefgh")))
    with running({"jobs": 2}), pytest.raises(tb.DataError, match=r"^day c: Too late\.$"):
        stacking.stacked(groups, tables_of, portable=True)


def test_a_plugins_work_stays_in_its_process(answers):
    seen = []
    tb.per_group(tb.read_baskets(SHOP), "month", lambda group: seen.append(1) or [{"n": 1}])
    assert len(seen) == 12 and not answers
