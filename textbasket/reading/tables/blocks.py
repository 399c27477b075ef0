"""A text file cut between records, so that threads can parse the pieces."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from textbasket.core.errors import DataError, LimitError
from textbasket.core.run import current_run
from textbasket.execution.shards import map_parts
from textbasket.reading.decoding import count_lines, line_at, read_range, utf8_chunks
from textbasket.reading.files import File
from textbasket.reading.tables.swallowed_rows import swallowing_quote

BLOCK_BYTES = 1 << 22
_SMALLEST_BLOCK = 1 << 19
_BYTES_A_COLUMN = 1 << 10
_USUAL_EXPANSION = 4
_MOST_SUSPECTS = 256
LONGEST_RECORD = 1 << 28
SWALLOWED_ROWS = (
    "a quote opens a cell that only closes rows later, so the rows between would be lost. Take "
    'the stray quotes out, or put their cells in quotes and double them (""). If this is one '
    "cell, save the table as a workbook or as JSON."
)


@dataclass(frozen=True)
class Block:
    file: File
    encoding: str | None
    offset: int
    """Where it starts in the file as UTF-8."""
    size: int
    held: bytes | None = field(repr=False)
    """None if whoever parses the block is to read it."""
    last: bool
    untidy: bool
    """Some quoted cell has stray characters around it."""

    @cached_property
    def text(self) -> bytes:
        if self.held is not None:
            return self.held
        return read_range(self.file, self.encoding, self.offset, self.size)

    def pieces(self, lines: int) -> Iterator["Block"]:
        """Of so many lines each."""
        newlines = np.flatnonzero(np.frombuffer(self.text[:-1], np.uint8) == ord("\n"))
        cuts = [0, *(newlines[lines - 1 :: lines] + 1).tolist(), self.size]
        for start, end in pairwise(cuts):
            held, last = self.held and self.held[start:end], self.last and end == self.size
            yield replace(self, offset=self.offset + start, size=end - start, held=held, last=last)

    def error_at(self, text_before: str, problem: str) -> DataError:
        return self.error(count_lines(text_before.encode()) + 1, problem)

    def error(self, line_in_block: int, problem: str) -> DataError:
        line = line_at(self.file, self.encoding, self.offset) + line_in_block - 1
        return DataError(f"{self.file.name}, line {line:,}: {problem}")


def part_blocks(
    file: File, encoding: str | None, delimiter: str | None = None, start: int = 0, width: int = 1
) -> Iterator[Block]:
    """As `read_blocks`. On a cluster a worker finds the cuts, and no text comes to the client."""
    if current_run().cluster is None or isinstance(file.content, bytes):
        return read_blocks(file, encoding, delimiter, start, width)
    [blocks] = map_parts(partial(_outline, encoding, delimiter, start, width), [file], "Cutting")
    return iter(blocks)


def _outline(
    encoding: str | None, delimiter: str | None, start: int, width: int, file: File
) -> list[Block]:
    blocks = read_blocks(file, encoding, delimiter, start, width)
    return [replace(block, held=None) for block in blocks]


def read_blocks(
    file: File, encoding: str | None, delimiter: str | None = None, start: int = 0, width: int = 1
) -> Iterator[Block]:
    """Blocks of whole lines from the offset `start`; given a delimiter, of whole CSV records.

    Each of `width` columns costs something in every block, so a wide table gets large ones.
    """
    chunks = utf8_chunks(file, encoding, _block_bytes(file, width))
    pending: list[bytes] = []
    offset, size, enough = start, -start, 0
    chunk = next(chunks, None)
    while chunk is not None:
        following = next(chunks, None)
        pending.append(chunk[max(0, -size) :])
        size += len(chunk)
        chunk = following
        last = following is None
        if size <= enough and not last:
            continue
        text = b"".join(filter(None, pending))
        pending.clear()
        end, untidy = _records_end(file, encoding, offset, text, delimiter, last)
        if end:
            yield Block(file, encoding, offset, end, text[:end], last, untidy)
        elif size > LONGEST_RECORD:
            raise row_too_long(file, line_at(file, encoding, offset))
        pending, offset, size = [text[end:]], offset + end, len(text) - end
        # Doubling keeps the scans of one very long record linear.
        enough = min(2 * size, LONGEST_RECORD)


def row_too_long(file: File, line: int) -> LimitError:
    return LimitError(
        f"{file.name}, line {line:,}: a row is longer than {LONGEST_RECORD >> 20} MB. Look there "
        "for missing line ends, or for a quote that is never closed."
    )


def _block_bytes(file: File, width: int) -> int:
    """A file of a few megabytes gets smaller blocks, so that every thread has some."""
    with file.open():  # For its errors, which name the cause.
        size = file.stored_size * (_USUAL_EXPANSION if file.is_packed else 1)
    return min(BLOCK_BYTES, max(_SMALLEST_BLOCK, size // 12, width * _BYTES_A_COLUMN))


def _records_end(
    file: File, encoding: str | None, offset: int, text: bytes, delimiter: str | None, last: bool
) -> tuple[int, bool]:
    if delimiter is None or b'"' not in text:
        newline = text.rfind(b"\n")
        end, untidy = len(text) if last else max(newline, text.rfind(b"\r", newline + 1)) + 1, False
    else:
        from textbasket.reading.tables.quotes import scan_quotes

        suspects = np.empty((_MOST_SUSPECTS, 3), np.int64)
        end, stray, untidy, long_cells, count = scan_quotes(
            np.frombuffer(text, np.uint8), ord(delimiter), last, suspects
        )
        if stray >= 0:
            raise DataError(
                f"{file.name}, line {line_at(file, encoding, offset + stray):,}: a quote opens a "
                "cell and is never closed, so the rows after it would be lost. Close the quote, "
                'or put the cell in quotes and double the ones inside it ("").'
            )
        whole = suspects[:count][suspects[:count, 2] <= end]
        if (stray := swallowing_quote(text, whole, long_cells, delimiter.encode())) >= 0:
            line = line_at(file, encoding, offset + stray)
            raise DataError(f"{file.name}, line {line:,}: {SWALLOWED_ROWS}")
    if not last and end == len(text) and text.endswith(b"\r"):
        end -= 1  # Its newline may be in the next chunk.
    return end, untidy
