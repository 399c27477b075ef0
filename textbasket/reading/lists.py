"""Files with a list on each line and no header: a basket a line, FIMI and SPMF."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.blocks import Block, read_blocks
from textbasket.reading.files import File
from textbasket.reading.records import split_records
from textbasket.reading.table import LIST_COLUMN, Part, Rows, Table


def list_table(file: File, encoding: str | None, delimiter: str | None, start: int = 0) -> Table:
    """With no delimiter, white space separates the members."""

    def parts() -> Iterator[Part]:
        for block in read_blocks(file, encoding, delimiter, start):
            yield _ListPart(block, delimiter)

    return Table(file.name, [LIST_COLUMN], [], parts, list_columns=frozenset([LIST_COLUMN]))


def lines_of(text: bytes) -> pa.Array:
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    whole = pa.array([text.removesuffix(b"\n")], pa.binary()).view(pa.string())
    return pc.split_pattern(whole, "\n").flatten()


@dataclass(frozen=True)
class _ListPart:
    block: Block
    delimiter: str | None

    def __call__(self, columns: Sequence[str]) -> Rows:
        text = self.block.text
        if self.block.last and text.rstrip().endswith(b"\n```"):
            text = text.rstrip().removesuffix(b"```")
        if self.delimiter is None:
            lists = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines_of(text)))
        elif b'"' in text:
            rows = [row for row, _ in split_records(text.decode(), self.delimiter)]
            lists = pa.array(rows, pa.list_(pa.string()))
        else:
            lists = pc.split_pattern(lines_of(text), self.delimiter)
        return Rows({LIST_COLUMN: lists})
