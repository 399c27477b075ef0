"""What a run tells the user besides its tables: what was read, dropped and chosen."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Self

logger = logging.getLogger("textbasket")
_recorders: ContextVar[tuple[list[str], ...]] = ContextVar("recorders", default=())
_muted: ContextVar[bool] = ContextVar("muted", default=False)


class Note(str):
    """A note as it was said. Pages get sent on, so they show only its `public` wording."""

    public: str
    level: int

    def __new__(cls, message: str, level: int = logging.INFO, public: bool | str = False) -> Self:
        said = super().__new__(cls, message)
        said.public, said.level = public_wording(message, public), level
        return said


def public_wording(message: str, public: bool | str) -> str:
    """The message if `public` is True, nothing if it is False, and otherwise `public` itself."""
    return message if public is True else public or ""


def note(message: str, level: int = logging.INFO, *, public: bool | str = False) -> None:
    """Tell the user something: on standard error in the shell, through logging in Python.

    A note may quote a cell, so it stays off pages. `public=True` puts it there, and is for a note
    that holds only counts, items, terms and the names of files, columns and options.
    `public="..."` gives pages another wording.
    """
    if _muted.get():
        return
    for recorder in _recorders.get():
        recorder.append(Note(message, level, public))
    logger.log(level, "%s", message)


def warn(message: str, *, public: bool | str = False) -> None:
    """A note that Python users see even when they have not set logging up."""
    note(message, logging.WARNING, public=public)


def note_unused(flag: str, why: str) -> None:
    """Of an option that was given, and that changes nothing."""
    warn(f"{flag} plays no part: {why}.", public=True)


@contextmanager
def recording() -> Iterator[list[str]]:
    """Keep a copy of the notes made inside the block."""
    notes: list[str] = []
    token = _recorders.set((*_recorders.get(), notes))
    try:
        yield notes
    finally:
        _recorders.reset(token)


@contextmanager
def muted() -> Iterator[None]:
    """Drop the notes of work that repeats what the user has been told already."""
    token = _muted.set(True)
    try:
        yield
    finally:
        _muted.reset(token)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """'1 basket', '9,835 baskets'."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
