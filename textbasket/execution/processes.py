"""Worker processes, for work that holds the GIL.

multiprocessing would either fork a process that has threads, or run the user's script again in
each worker. These are fresh interpreters that import only what the function needs. This process
works too, and never waits for a worker to start.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textbasket.core.run import current_run
from textbasket.execution.cleanup import cleaning_up
from textbasket.execution.startup import start_arrow_without_pandas, tune_process

_GONE = (OSError, EOFError, ValueError, pickle.UnpicklingError)


class Workers:
    """Runs one function wherever there is a free process. Any thread may call `run`."""

    def __init__(self, function: Callable[[Any], Any], warm_up: Any = None, most: int = 0) -> None:
        self._function, self._warm_up, self._most = function, warm_up, most
        self._expected = 0.0
        self._started: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()
        self._closed = False
        # None stands for this process.
        self._free: queue.SimpleQueue[subprocess.Popen[bytes] | None] = queue.SimpleQueue()
        self._free.put(None)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy that is sent elsewhere runs the function there, and starts nothing."""
        return Workers, (self._function,)

    def expect(self, work: float) -> None:
        """Announce more work, in units that each pay for starting one worker."""
        with self._lock:
            self._expected += work
            while not self._closed and len(self._started) < min(int(self._expected), self._most):
                self._started.append(_start())
                threading.Thread(target=self._enlist, args=self._started[-1:], daemon=True).start()

    def run(self, task: Any) -> Any:
        # A failed worker is not used again. If the task is at fault, its error is raised here.
        while (worker := self._free.get()) is not None:
            with suppress(*_GONE):
                result = _ask(worker, task)
                self._free.put(worker)
                return result
        try:
            if self._closed:
                raise InterruptedError("The work was abandoned.")
            return self._function(task)
        finally:
            self._free.put(None)

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in self._started:
            worker.kill()
            with suppress(*_GONE), worker:
                pass  # Leaving the block closes its pipes and waits for it.

    def _enlist(self, worker: "subprocess.Popen[bytes]") -> None:
        with suppress(Exception):  # Such as a function that can't be sent. This process goes on.
            _ask(worker, (self._function, self._warm_up))
            self._free.put(worker)


@contextmanager
def working(function: Callable[[Any], Any], warm_up: Any) -> Iterator[Workers]:
    """Up to --jobs processes, this one included. A worker's first task is `warm_up`."""
    workers = Workers(function, warm_up, current_run().jobs - 1)
    with cleaning_up(workers.close):
        yield workers


def _start() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _ask(worker: Any, message: Any) -> Any:
    import cloudpickle

    cloudpickle.dump(message, worker.stdin)
    worker.stdin.flush()
    return pickle.load(worker.stdout)


def _serve() -> None:
    """Answer tasks until the pipe closes, as it does if the parent dies."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not get into the answers.
    tune_process()
    start_arrow_without_pandas()
    function, task = pickle.load(sys.stdin.buffer)
    while True:
        pickle.dump(function(task), answers)
        answers.flush()
        task = pickle.load(sys.stdin.buffer)


if __name__ == "__main__":
    _serve()
