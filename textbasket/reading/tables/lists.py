"""Files with a list on each line and no header: a basket a line, FIMI and SPMF."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.decoding import utf8_chunks
from textbasket.reading.files import File
from textbasket.reading.table import LIST_COLUMN, Part, Rows, Table
from textbasket.reading.tables.blocks import SWALLOWED_ROWS, Block, part_blocks
from textbasket.reading.tables.csv_records import split_records

_LINE_BREAK = re.compile(r"[\r\n]+")
_SPMF_LINE = re.compile(rb" -1 +-2\s")


def list_table(file: File, encoding: str | None, delimiter: str | None, start: int = 0) -> Table:
    """With no delimiter, white space separates the members, and SPMF's marks are understood."""
    events = delimiter is None and (
        file.extension == "spmf" or bool(_SPMF_LINE.search(next(utf8_chunks(file, encoding), b"")))
    )

    def parts() -> Iterator[Part]:
        for block in part_blocks(file, encoding, delimiter, start):
            yield _ListPart(block, delimiter, events)

    return Table(file.name, [LIST_COLUMN], [], parts, list_columns=frozenset([LIST_COLUMN]))


def lines_of(text: bytes) -> pa.Array:
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    whole = pa.array([text.removesuffix(b"\n")], pa.binary()).view(pa.string())
    return pc.split_pattern(whole, "\n").flatten()


def _sequences(lines: pa.Array) -> pa.Array:
    """In SPMF's format, -1 ends an event, -2 a sequence, and <3> is an event's time."""
    lines = pc.ascii_trim_whitespace(lines)
    lines = lines.filter(pc.invert(pc.match_substring_regex(lines, "^[#%@]")))
    words = pc.ascii_split_whitespace(lines)
    members, line_starts = words.flatten(), words.offsets.to_numpy()
    is_end = pc.is_in(members, pa.array(["-1", "-2"])).to_numpy(zero_copy_only=False)
    is_item = ~is_end & ~pc.starts_with(members, "<").to_numpy(zero_copy_only=False)
    opens_event = np.concatenate([[True], is_end])
    opens_event[line_starts] = True
    event_starts = np.flatnonzero(opens_event)
    items_before = np.concatenate([[0], np.cumsum(is_item)]).astype(np.int32)
    events = pa.ListArray.from_arrays(items_before[event_starts], members.filter(is_item))
    return pa.ListArray.from_arrays(
        np.searchsorted(event_starts, line_starts).astype(np.int32), events
    )


@dataclass(frozen=True)
class _ListPart:
    block: Block
    delimiter: str | None
    events: bool

    def __call__(self, columns: Sequence[str]) -> Rows:
        text = self.block.text
        if self.block.last and text.rstrip().endswith(b"\n```"):
            text = text.rstrip().removesuffix(b"```")
        if self.events:
            lists = _sequences(lines_of(text))
        elif self.delimiter is None:
            lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines_of(text)))
        elif b'"' in text:
            lists = pa.array(self._rows(text.decode(), self.delimiter), pa.list_(pa.string()))
        else:
            lists = pc.split_pattern(lines_of(text), self.delimiter)
        return Rows({LIST_COLUMN: lists})

    def _rows(self, text: str, delimiter: str) -> Iterator[list[str]]:
        """An item's name may be wrapped once, but it does not hold other baskets."""
        start = 0
        for row, end in split_records(text, delimiter):
            if _LINE_BREAK.search(text[start:end].rstrip()):
                for item in row:
                    if len(_LINE_BREAK.findall(item)) > (delimiter not in item):
                        raise self.block.error_at(text[:start], SWALLOWED_ROWS)
            yield row
            start = end
