"""Files with a list on each line and no header: a basket a line, FIMI, SPMF and Orange."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, repeat

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.decoding import utf8_chunks
from textbasket.reading.files import File
from textbasket.reading.table import LIST_COLUMN, Part, Rows, Table
from textbasket.reading.tables import spmf
from textbasket.reading.tables.blocks import SWALLOWED_ROWS, Block, part_blocks
from textbasket.reading.tables.csv_records import split_records
from textbasket.writing.cells import map_lists

_LINE_BREAK = re.compile(r"[\r\n]+")
_EVENTS = re.compile(r" -1 +-2\s")
_DATA_LINE = re.compile(rb"(?m)^[^#%@\s].*\n")


def list_table(file: File, encoding: str | None, delimiter: str | None, start: int = 0) -> Table:
    """With no delimiter, white space separates the members, and SPMF's marks are understood."""
    form = _Form(delimiter)
    if delimiter is None:
        head = _head(file, encoding)
        events = bool(_EVENTS.search(head + "\n")) or (file.extension == "spmf" and " -1" in head)
        remarks = events or file.extension == "spmf" or spmf.is_spmf(head, surely_lists=True)
        form = _Form(None, events, remarks, spmf.item_names(head) if remarks else {})

    def parts() -> Iterator[Part]:
        for block in part_blocks(file, encoding, delimiter, start):
            yield _ListPart(block, form)

    return Table(file.name, [LIST_COLUMN], [], parts, list_columns=frozenset([LIST_COLUMN]))


def _head(file: File, encoding: str | None) -> str:
    """All the comments at the top, and some lines of data."""
    chunks = []
    for chunk in utf8_chunks(file, encoding):
        chunks.append(chunk)
        if _DATA_LINE.search(chunk):
            break
    return b"".join(chunks).decode()


def orange_table(file: File, encoding: str | None) -> Table:
    """Orange's baskets, in which tea=2 is two of tea."""
    lists = list_table(file, encoding, ",")
    return replace(lists, parts=lambda: map(_Uncounted, lists.parts()))


@dataclass(frozen=True)
class _Uncounted:
    part: Part

    def __call__(self, columns: Sequence[str]) -> Rows:
        def bare(members: pa.Array) -> pa.Array:
            return pc.replace_substring_regex(members, r"^.*= *0(\.0*)? *$| *= *[\d.]+ *$", "")

        return Rows({LIST_COLUMN: map_lists(self.part(columns).columns[LIST_COLUMN], bare)})


def below(titles: Sequence[Sequence[str]], lists: Table) -> Table:
    """Without the rows that head the lists."""
    if not titles:
        return lists
    return replace(
        lists,
        parts=lambda: map(_Filled, lists.parts(), chain([len(titles)], repeat(0))),
        preamble=list(map(list, titles)),
    )


@dataclass(frozen=True)
class _Filled:
    part: Part
    skipped: int = 0

    def __call__(self, columns: Sequence[str]) -> Rows:
        lists = self.part(columns).columns[LIST_COLUMN]
        filled = lists.filter(pc.not_equal(pc.binary_join(lists, ""), ""))
        return Rows({LIST_COLUMN: filled[self.skipped :]})


def keyed_lists(lists: Table, key: str) -> Table:
    """Each list's first member as a column of its own."""
    return replace(
        lists,
        columns=[key, LIST_COLUMN],
        parts=lambda: (_Keyed(_Filled(part), key) for part in lists.parts()),
    )


@dataclass(frozen=True)
class _Keyed:
    part: Part
    key: str

    def __call__(self, columns: Sequence[str]) -> Rows:
        lists = self.part([LIST_COLUMN]).columns[LIST_COLUMN]
        found = {self.key: pc.list_element(lists, 0), LIST_COLUMN: pc.list_slice(lists, 1)}
        return Rows({name: found[name] for name in columns})


def lines_of(text: bytes) -> pa.Array:
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    whole = pa.array([text.removesuffix(b"\n")], pa.binary()).view(pa.string())
    return pc.split_pattern(whole, "\n").flatten()


@dataclass(frozen=True)
class _Form:
    delimiter: str | None
    events: bool = False
    remarks: bool = False
    names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class _ListPart:
    block: Block
    form: _Form

    def __call__(self, columns: Sequence[str]) -> Rows:
        text = self.block.text
        if self.block.last and text.rstrip().endswith(b"\n```"):
            text = text.rstrip().removesuffix(b"```")
        form = self.form
        if form.delimiter is None:
            lines = pc.ascii_trim_whitespace(lines_of(text))
            lines = spmf.without_remarks(lines, text) if form.remarks else lines
            lists = pc.ascii_split_whitespace(lines)
            lists = spmf.sequences(lists) if form.events else lists
            lists = spmf.named(lists, form.names) if form.names else lists
        elif b'"' in text:
            lists = pa.array(self._rows(text.decode(), form.delimiter), pa.list_(pa.string()))
        else:
            lists = pc.split_pattern(lines_of(text), form.delimiter)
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
