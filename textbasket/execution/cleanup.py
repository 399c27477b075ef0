"""What must be undone when a signal ends the process in the middle of a library call."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_pending: list[Callable[[], object]] = []
_abandoned = threading.Event()


@contextmanager
def cleaning_up(undo: Callable[[], object]) -> Iterator[None]:
    """Call `undo` when the block ends, even if the command line abandons it."""
    _pending.append(undo)
    try:
        if _abandoned.is_set():
            raise InterruptedError("The work was abandoned.")
        yield
    finally:
        undo()
        _pending.remove(undo)


def abandon() -> None:
    """The work goes on until the process ends, but can start nothing more that needs undoing."""
    _abandoned.set()
    for undo in _pending[::-1]:
        with suppress(Exception):
            undo()
