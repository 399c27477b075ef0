"""Fits side by side, each on one thread, so that the last digits never depend on --jobs."""

import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

from textbasket.core.notes import muted
from textbasket.execution.threads import map_threads

T = TypeVar("T")
R = TypeVar("R")
_BLOCK_MEGABYTES = 64


def map_quietly(work: Callable[[T], R], tasks: Sequence[T], label: str) -> list[R]:
    """For work that starts no threads of its own."""

    def quiet(task: T) -> R:
        with muted():
            return work(task)

    return list(map_threads(quiet, tasks, label))


def map_alone(work: Callable[[T], R], tasks: Sequence[T], label: str) -> list[R]:
    """For work that calls BLAS or OpenMP."""
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()
    openmp = pools.select(user_api="openmp")

    def alone(task: T) -> R:
        # This setting belongs to a thread, while that of BLAS belongs to the process.
        with openmp.limit(limits=1):
            return work(task)

    with pools.limit(limits=1):
        return map_quietly(alone, tasks, label)


def map_fits(work: Callable[[T], R], tasks: Sequence[T], label: str) -> list[R]:
    """For scikit-learn, which takes longer to import than most runs that do without it."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    def in_blocks(task: T) -> R:
        with config_context(working_memory=_BLOCK_MEGABYTES):
            return work(task)

    with warnings.catch_warnings():
        # A fit that stopped early is still scored honestly, on rows it has not seen.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return map_alone(in_blocks, tasks, label)
