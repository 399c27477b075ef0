"""Times contenders one at a time, each in a process of its own, and checks that they agree.

A benchmark module has a list GOALS. Nothing is read or computed until a contender's `prepare`
is called, in that contender's process. Memory figures need Linux.
"""

import contextlib
import ctypes
import gc
import multiprocessing
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

SCRATCH = Path(tempfile.gettempdir()) / "textbasket-benchmarks"
TEXTBASKET = str(Path(sys.executable).with_name("textbasket"))
CORES = 2
_ENOUGH_SECONDS = 1
_MOST_RUNS = 7
_LONG_RUN_SECONDS = 12
_POLARS_RELEASE_SECONDS = 2


@dataclass(frozen=True)
class Contender:
    prepare: Callable[[], Callable[[], Any]]
    """Loads the input, untimed, and gives the function to time."""
    summary: Callable[[Any], Any] = lambda result: None
    """Something small about that function's result, to compare between contenders."""


@dataclass(frozen=True)
class Case:
    name: str
    ours: Contender
    peers: dict[str, Contender] = field(default_factory=dict)
    agree: Callable[[Any, Any], bool] | None = lambda ours, theirs: ours == theirs
    """None where the peer is only a yardstick that does another job. The row then says so."""
    show: Callable[[Any], str] | None = None
    """Words a summary for the table, where quality matters beside speed."""


@dataclass(frozen=True)
class Goal:
    name: str
    target: str
    cases: Callable[[], Iterable[Case]]
    slow: bool = False
    """Runs only when asked for by name."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    """The peak above what was held before the call; for a command, its whole peak."""
    summary: Any


def command(*words: Any, summary: Callable[[bytes], Any] = lambda output: None) -> Contender:
    """A whole command, start-up included. `summary` gets its standard output."""

    def run() -> bytes:
        return subprocess.run(list(map(str, words)), capture_output=True, check=True).stdout

    return Contender(lambda: run, summary)


def stage_call(
    name: str, load: Callable[[], Any], summary: Callable[[Any], Any] = len, **options: Any
) -> Contender:
    """`textbasket.NAME(load(), **options)`, with the loading untimed."""

    def prepare() -> Callable[[], Any]:
        import logging

        import textbasket

        logging.disable()
        return partial(getattr(textbasket, name), load(), **options)

    return Contender(prepare, summary)


def generated(name: str, write: Callable[[Path], object]) -> Path:
    """A made-up input, written once and kept among the temporary files."""
    path = SCRATCH / name
    if not path.exists():
        SCRATCH.mkdir(exist_ok=True)
        draft = path.with_name("draft-" + name)
        in_own_process(lambda: write(draft) and None)
        draft.rename(path)
    return path


def measure(contender: Contender) -> Timing:
    """The best of up to seven runs. The first of them may compile or fill caches."""
    return in_own_process(lambda: _measure(contender))


def _measure(contender: Contender) -> Timing:
    import resource

    run = contender.prepare()
    times: list[float] = []
    while len(times) < _MOST_RUNS and (len(times) < 2 or sum(times[1:]) < _ENOUGH_SECONDS):
        result = None
        seconds, peak, result = _run_once(run)
        times.append(seconds)
        if times[0] > _LONG_RUN_SECONDS:
            break
    if "polars" in sys.modules and len(times) > 1:
        # Its allocator can't be asked to free the last run's pages, which would hide the peak.
        result = None
        time.sleep(_POLARS_RELEASE_SECONDS)
        _, peak, result = _run_once(run)
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    # Any child's peak starts from its parent's size, so one that only counts cores is left out.
    if children.ru_utime + children.ru_stime > sum(times) / 10:
        peak = max(peak, children.ru_maxrss / 1024)
    return Timing(min(times), peak, contender.summary(result))


def _run_once(run: Callable[[], Any]) -> tuple[float, float, Any]:
    before = _reset_peak()
    started = time.perf_counter()
    result = run()
    return time.perf_counter() - started, _megabytes("VmHWM") - before, result


def _reset_peak() -> float:
    gc.collect()
    if "pyarrow" in sys.modules:
        sys.modules["pyarrow"].default_memory_pool().release_unused()
    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
        Path("/proc/self/clear_refs").write_text("5")
    return _megabytes("VmRSS")


def _megabytes(name: str) -> float:
    status = Path("/proc/self/status")
    found = re.search(rf"{name}:\s*(\d+)", status.read_text() if status.exists() else "")
    return int(found[1]) / 1024 if found else float("nan")


def in_own_process(work: Callable[[], Any]) -> Any:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    process = context.Process(target=lambda: sender.send(work()))
    process.start()
    sender.close()
    try:
        return receiver.recv()
    finally:
        process.join()
