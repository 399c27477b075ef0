"""Work on several threads, with results in the order of the tasks."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from typing import TYPE_CHECKING, TypeVar

from textbasket.core.run import current_run
from textbasket.execution.progress import progress

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")
R = TypeVar("R")


def map_threads(
    work: Callable[[T], R], tasks: Iterable[T], label: str, stop: "np.ndarray | None" = None
) -> Iterator[R]:
    """`work` of each task, in order. Tasks are taken as needed, so a stream stays a stream.

    The calling thread only waits, so it sees Ctrl-C at once. It then sets `stop[0]`, which a
    kernel that can run long must look at. Such tasks are uneven, so all are queued at once.
    """
    if stop is None and isinstance(tasks, Sized) and len(tasks) < 2:
        with progress(label):
            yield from map(work, tasks)
        return
    jobs = current_run().jobs
    waiting: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(jobs, "textbasket")
    try:
        with progress(label, len(tasks) if isinstance(tasks, Sized) else None) as step:
            for task in tasks:
                waiting.append(pool.submit(copy_context().run, work, task))
                if stop is None and len(waiting) > 2 * jobs:
                    yield waiting.popleft().result()
                    step.done += 1
            while waiting:
                yield waiting.popleft().result()
                step.done += 1
    except BaseException:
        if stop is not None:
            stop[0] = 1
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
