"""Documents of any length as pieces of bounded length, and pieces as tasks of even size."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

LONGEST = 10_000
MARGIN = 200
"""A piece is read with this much of its neighbours, so a cut costs no context and no name."""
_TASK_CHARACTERS = 24_000
# The best places to cut come first: a paragraph, a sentence, a line, a word.
_ENDS = tuple(
    re.compile(f"(?s:.*){end}")
    for end in (r"\n[^\S\n]*\n", r"(?:[.!?][\"'”’)]?\s|[。！？])", r"\n", r"\s")
)


class Piece(NamedTuple):
    document: int
    offset: int
    """Where `text`, which includes the margins, begins in the document."""
    text: str
    own: range
    """The entities that start at these offsets of the document belong to this piece."""


def pieces_of(document: int, text: str) -> Iterator[Piece]:
    start = 0
    while start < len(text):
        end = _cut(text, start)
        offset = max(start - MARGIN, 0)
        yield Piece(document, offset, text[offset : end + MARGIN], range(start, end))
        start = end


def tasks_of(texts: Iterable[str]) -> Iterator[list[Piece]]:
    """Small batches, whose arrays stay in the processor's cache. They depend on the text alone."""
    task: list[Piece] = []
    size = 0
    for document, text in enumerate(texts):
        for piece in pieces_of(document, text):
            if task and size + len(piece.text) > _TASK_CHARACTERS:
                yield task
                task, size = [], 0
            task.append(piece)
            size += len(piece.text)
    if task:
        yield task


def _cut(text: str, start: int) -> int:
    limit = start + LONGEST
    if len(text) <= limit:
        return len(text)
    found = (end.match(text, start + LONGEST // 2, limit) for end in _ENDS)
    return next((match.end() for match in found if match), limit)
