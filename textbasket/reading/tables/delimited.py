"""CSV and its relatives. pyarrow parses; a block that it would refuse is mended first."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from textbasket.core.errors import DataError
from textbasket.reading.decoding import count_lines, utf8_chunks
from textbasket.reading.files import File
from textbasket.reading.header import HEADER_WITHIN, count_titles, find_header, known_in
from textbasket.reading.names import distinct_names, numbered_names
from textbasket.reading.table import (
    SAMPLE_ROWS,
    SHORT_ROWS,
    TOTALS,
    Part,
    Rows,
    Table,
    filled,
    is_total,
)
from textbasket.reading.tables.arff import arff_table
from textbasket.reading.tables.blocks import (
    LONGEST_RECORD,
    Block,
    part_blocks,
    read_blocks,
    row_too_long,
)
from textbasket.reading.tables.csv_records import split_records
from textbasket.reading.tables.lists import list_table
from textbasket.reading.tables.spmf import is_spmf

DELIMITERS = ("\t", ";", ",", "|")
_MOST_SAMPLED_CELLS, _FEWEST_SAMPLED_ROWS = 200_000, 20
_SAMPLE_BYTES = 1 << 18
_RECOGNISED_BY = 1 << 22
_EVIDENCE_ROWS = 60
ONE_COLUMN = "\x1f"
"""A delimiter that no file has."""
_QUOTED_NUMBER = re.compile(r'"\d+"')
_SPACED_AS_BY_R = re.compile(r'"[^"\r\n]+"( "[^"\r\n]+")*\r?\n"\d+" ')
_FENCE = "```"
_ARFF = re.compile(r"(?i)(?>(?:\s*+%.*+)*)\s*+@relation\s")


def delimited_table(
    file: File,
    encoding: str | None,
    delimiter: str | None,
    expected: frozenset[str],
    headed: bool = True,
) -> Table:
    head, whole = _first_lines(file, encoding)
    # These often come as .txt, or through a pipe.
    if not delimiter and _ARFF.match(head):
        return arff_table(file, encoding)
    if not delimiter and headed and is_spmf(head):
        return list_table(file, encoding, None)
    # Excel's own hint, or the opening of a block copied from Markdown.
    opening = re.match(rf'(?:"?sep=(.)"?|{_FENCE}\w*)(?:\r\n?|\n)', head)
    start = opening.end() if opening else 0
    given = delimiter or (opening and opening[1])
    delimiter = given or _recognise(file, head[start:_RECOGNISED_BY], expected)
    first = _first_records(head[start:], delimiter, whole)
    records = [one for one in first if filled(one[0])]
    if not records:
        raise DataError(f"{file.name} is empty.")
    rows = [row for row, _ in records]
    if headed and _is_from_r(head[start:], records):
        rows[0].insert(0, "")
    if any(re.search(r"[\r\n]", "".join(row)) for row in rows):
        # A stray quote would spoil the sample. Reading a block reports it before that misleads.
        next(read_blocks(file, encoding, delimiter, len(head[:start].encode())), None)
    header = find_header((row for row, _ in first), expected) if headed else -1
    while len(rows) > header + 1 and is_total(rows[-1]):
        rows.pop()
    names = (
        distinct_names(rows[header]) if headed else numbered_names(max(map(len, rows), default=1))
    )
    first_byte = len(head[: start + records[header][1] * headed].encode())

    def parts() -> Iterator[Part]:
        for block in part_blocks(file, encoding, delimiter, first_byte, len(names)):
            yield _CsvPart(block, delimiter, names)

    def as_lists() -> Table:
        shown = given or any(len(row) > 1 for row in rows[:_EVIDENCE_ROWS])
        between = delimiter if shown else _late_delimiter(file, encoding, delimiter)
        return list_table(file, encoding, between, list_start)

    list_start = len(head[:start].encode())
    return Table(
        file.name,
        names,
        rows[header + 1 :],
        parts,
        decimal=None if delimiter == ";" else "point",
        preamble=rows[: max(header, 0)],
        titles=count_titles(row for row, _ in first),
        as_lists=as_lists,
    )


def _first_lines(file: File, encoding: str | None) -> tuple[str, bool]:
    """Enough of the file to recognise it by, and whether that is all of it."""
    chunks = []
    lines = unbroken = 0
    for chunk in utf8_chunks(file, encoding, _SAMPLE_BYTES):
        chunks.append(chunk)
        ends = count_lines(chunk)
        lines += ends
        unbroken = 0 if ends else unbroken + len(chunk)
        if unbroken > LONGEST_RECORD:
            raise row_too_long(file, lines + 1)
        enough = 40 if len(chunks) * _SAMPLE_BYTES < 4 * _RECOGNISED_BY else 2
        if len(chunks) > 1 and lines > enough:
            return b"".join(chunks).decode(), False
    return b"".join(chunks).decode(), True


def _first_records(head: str, delimiter: str, whole: bool) -> list[tuple[list[str], int]]:
    """Records, each with the offset of its end."""
    records, cells = [], 0
    for record in islice(split_records(head, delimiter), SAMPLE_ROWS + 1):
        records.append(record)
        cells += len(record[0])
        if cells > _MOST_SAMPLED_CELLS and len(records) >= _FEWEST_SAMPLED_ROWS:
            break
    return records if whole or len(records) < 3 else records[:-1]


def _is_from_r(head: str, records: list[tuple[list[str], int]]) -> bool:
    """write.table puts each row's number before it, in quotes, and gives that column no header."""
    numbers = {row[0] for row, _ in records[1:] if len(row) == len(records[0][0]) + 1}
    return 0 < len(numbers) == len(records) - 1 and all(
        _QUOTED_NUMBER.match(head, end) for _, end in records[:-1]
    )


def _recognise(file: File, head: str, expected: frozenset[str]) -> str:
    """The delimiter that shows known headers, or else that splits rows most evenly."""

    def evidence(delimiter: str) -> tuple[float, ...]:
        records = islice(split_records(head, delimiter), _EVIDENCE_ROWS if delimiter in head else 1)
        rows = [row for row, _ in records if filled(row)] or [[]]
        known = max(known_in(row, expected) for row in rows[:HEADER_WITHIN])
        widths = Counter(len(row) for row in rows if len(row) > 1)
        commonest = max(widths.values(), default=0)
        opens_table = len(rows[0]) > 1 or commonest > len(rows) / 2
        named = delimiter == ("\t" if file.extension in ("tsv", "tab") else ",")
        return known if known > 1 else 0, opens_table * commonest / len(rows), named

    if _SPACED_AS_BY_R.match(head):
        return " "
    best = max(DELIMITERS, key=evidence)
    first_line = re.split(r"[\r\n]", head.lstrip(), maxsplit=1)[0][:80].strip('"')
    # One column's cells may hold any punctuation. Above other headers, the name is a title.
    return ONE_COLUMN if known_in([first_line], expected) and not evidence(best)[0] else best


def _late_delimiter(file: File, encoding: str | None, otherwise: str) -> str:
    """For lists whose first rows have one member each, and so show no delimiter."""
    if otherwise == ONE_COLUMN:
        return otherwise
    counts = Counter({otherwise: 0})
    for chunk in utf8_chunks(file, encoding):
        counts.update({mark: chunk.count(mark.encode()) for mark in DELIMITERS})
    return counts.most_common(1)[0][0]


@dataclass(frozen=True)
class _CsvPart:
    block: Block
    delimiter: str
    names: list[str]

    def __call__(self, columns: Sequence[str]) -> Rows:
        remarks: Counter[str] = Counter()
        text = self.block.text
        if self.block.last:
            text = self._without_footer(text, remarks)
        try:
            table = None if self.block.untidy else self._parse(text, columns)
        except pa.ArrowInvalid:
            table = None
        if table is None:
            table = self._parse(self._mended(text, remarks), columns)
        arrays = {
            name: texts.chunk(0) if texts.num_chunks == 1 else texts.combine_chunks()
            for name, texts in zip(columns, table.columns, strict=False)
        }
        if b"'" in text:
            arrays = {name: _unguarded(array) for name, array in arrays.items()}
        return Rows(arrays, remarks)

    def _parse(self, text: bytes, columns: Sequence[str]) -> pa.Table:
        return arrow_csv.read_csv(
            pa.BufferReader(text or b"\n"),
            arrow_csv.ReadOptions(
                column_names=self.names, use_threads=False, block_size=len(text) + 2
            ),
            arrow_csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
            arrow_csv.ConvertOptions(
                include_columns=columns,
                column_types=dict.fromkeys(columns, pa.string()),
                check_utf8=False,
            ),
        )

    def _without_footer(self, text: bytes, remarks: Counter[str]) -> bytes:
        end = len(text)
        while end:
            start = max(text.rfind(b"\n", 0, end - 1), text.rfind(b"\r", 0, end - 1)) + 1
            line = text[start:end].decode()
            if line.count('"') % 2:
                break  # The end of a cell of several lines.
            row = next(split_records(line, self.delimiter))[0]
            if is_total(row):
                remarks[TOTALS] += 1
            elif filled(row) and line.strip() != _FENCE:
                break
            end = start
        return text[:end]

    def _mended(self, text: bytes, remarks: Counter[str]) -> bytes:
        """The same rows, all of the header's width and tidily quoted."""
        width = len(self.names)
        mended = io.StringIO()
        writer = csv.writer(mended, delimiter=self.delimiter)
        content = text.decode()
        start = 0
        for row, end in split_records(content, self.delimiter):
            if len(row) > width and filled(row[width:]):
                raise self.block.error_at(
                    content[:start],
                    f"the row has {len(row)} cells, and the header has {width}. Put quotes "
                    f"around a cell that holds {self.delimiter!r}, or set --delimiter.",
                )
            if len(row) < width and (other := self._other_delimiter(content[start:end])):
                raise self.block.error_at(
                    content[:start],
                    f"the row has {other!r} between its cells, and the header has "
                    f"{self.delimiter!r}. Save such rows as a file of their own, under a header.",
                )
            if len(row) == width or filled(row):
                remarks[SHORT_ROWS] += len(row) < width
                writer.writerow(row[:width] + [""] * (width - len(row)))
            start = end
        return mended.getvalue().encode()

    def _other_delimiter(self, record: str) -> str | None:
        """The one that would give a short row the header's width. Prose has spaces after its."""
        for other in DELIMITERS:
            if other != self.delimiter and record.count(other) > record.count(f"{other} "):
                row, _ = next(split_records(record, other))
                if len(row) == len(self.names) and filled(row) > 1:
                    return other
        return None


def _unguarded(texts: pa.Array) -> pa.Array:
    """Without the apostrophe that keeps a spreadsheet from running text as a formula."""
    if not pc.starts_with(texts, "'").true_count:
        return texts
    return pc.replace_substring_regex(texts, r"^'('*[=+\-@\t\r])", r"\1")
