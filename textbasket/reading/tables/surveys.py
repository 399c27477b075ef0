"""Qualtrics writes each question's wording, and then its own ids, under the header."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from textbasket.reading.names import first_present, header_key
from textbasket.reading.table import Part, Rows, Table

_QUESTION_ROWS = "Dropped {rows} under the header with the survey's questions or their ids."


def without_question_rows(table: Table) -> Table:
    if not (column := first_present(table.columns, ["ResponseId"])):
        return table
    count = sum(
        header_key(cell) == "responseid" or cell.startswith('{"ImportId"')
        for cell in table.sample_of(column)[:2]
    )
    if not count:
        return table

    def parts() -> Iterator[Part]:
        for number, part in enumerate(table.parts()):
            yield part if number else partial(_past_rows, count, part)

    return replace(table, sample=table.sample[count:], parts=parts)


def _past_rows(count: int, part: Part, columns: Sequence[str]) -> Rows:
    rows = part(columns)
    rows.remarks[_QUESTION_ROWS] += count
    return Rows({name: array[count:] for name, array in rows.columns.items()}, rows.remarks)
