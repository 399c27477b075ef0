"""What must be undone when Ctrl-C ends the process in the middle of a library call."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_pending: list[Callable[[], object]] = []


@contextmanager
def cleaning_up(undo: Callable[[], object]) -> Iterator[None]:
    """Call `undo` when the block ends, even if the command line abandons it."""
    _pending.append(undo)
    try:
        yield
    finally:
        undo()
        _pending.remove(undo)


def abandon() -> None:
    for undo in _pending[::-1]:
        with suppress(Exception):
            undo()
