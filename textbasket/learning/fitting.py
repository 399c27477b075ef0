"""Fits side by side, each on one thread, so that the last digits never depend on --jobs."""

import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

from sklearn import config_context
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from textbasket.core.notes import muted
from textbasket.execution.threads import map_threads

T = TypeVar("T")
R = TypeVar("R")
_BLOCK_MEGABYTES = 64


def map_fits(work: Callable[[T], R], tasks: Sequence[T], label: str) -> list[R]:
    pools = ThreadpoolController()
    openmp = pools.select(user_api="openmp")

    def alone(task: T) -> R:
        # These settings belong to a thread, while that of BLAS belongs to the process.
        with openmp.limit(limits=1), config_context(working_memory=_BLOCK_MEGABYTES), muted():
            return work(task)

    with pools.limit(limits=1), warnings.catch_warnings():
        # A fit that stopped early is still scored honestly, on rows it has not seen.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return list(map_threads(alone, tasks, label))
