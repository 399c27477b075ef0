import os
import subprocess
import sys
import threading
import time

import pytest

from textbasket.core.run import running
from textbasket.execution.cleanup import abandon
from textbasket.execution.processes import working

PID = "__import__('os').getpid()"


def other_process(workers):
    deadline = time.monotonic() + 60
    while (pid := workers.run(PID)) == os.getpid() and time.monotonic() < deadline:
        time.sleep(0.01)
    assert pid != os.getpid()
    return pid


@pytest.fixture
def workers():
    with running({"jobs": 2}), working(eval, "print('noise')") as started:
        yield started


def test_workers_start_only_when_the_work_pays_and_up_to_jobs(workers):
    workers.expect(0.9)
    assert not workers._started
    workers.expect(50)
    assert len(workers._started) == 1 and other_process(workers) == workers._started[0].pid


def test_an_error_in_a_worker_is_raised_here_and_the_work_goes_on(workers):
    workers.expect(1)
    other_process(workers)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            workers.run("1 / 0")
    assert [workers.run("2 + 2") for _ in range(3)] == [4] * 3


def test_abandoning_the_run_ends_the_workers(monkeypatch, workers):
    workers.expect(1)
    other_process(workers)
    monkeypatch.setattr("textbasket.execution.cleanup._abandoned", threading.Event())
    abandon()
    assert workers._started[0].poll() is not None
    with pytest.raises(InterruptedError):
        workers.run("1")


def test_a_script_needs_no_main_guard(save):
    script = f"""
import os
from textbasket.core.run import running
from textbasket.execution.processes import working
open("runs", "a").write("once")
with running({{"jobs": 2}}), working(eval, "0") as workers:
    workers.expect(1)
    while workers.run({PID!r}) == os.getpid():
        pass
"""
    path = save("script.py", script)
    subprocess.run([sys.executable, path], check=True, timeout=60)
    assert path.with_name("runs").read_text() == "once"
