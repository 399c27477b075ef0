"""JSON and JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json

from textbasket.core.errors import DataError
from textbasket.reading.cells import as_text
from textbasket.reading.decoding import read_text
from textbasket.reading.files import File
from textbasket.reading.table import Part, Rows, Table
from textbasket.reading.tables.blocks import Block, part_blocks, read_blocks
from textbasket.reading.tables.in_memory import records_table, sampled_table
from textbasket.reading.tables.nested import record_columns

_RECORDS_FOR_COLUMNS = 1000
_PLAIN_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_decode = json.JSONDecoder(strict=False).decode


def json_table(file: File, encoding: str | None) -> Table:
    text = read_text(file, encoding)
    if not text.strip():
        raise DataError(f"{file.name} is empty.")
    try:
        content = _decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return json_lines_table(file, encoding)
        raise DataError(f"{file.name}, line {error.lineno:,}: {_not_json(error)}") from error
    return records_table(file.name, _records_within(content))


def _records_within(content: Any) -> list[Any]:
    """Exports wrap their records, as in {"orders": [...]}, and pandas writes them by column."""
    if not isinstance(content, dict):
        return content if isinstance(content, list) else [content]
    values = list(content.values())
    lists = [value for value in values if isinstance(value, list)]
    if {"columns", "data"} <= content.keys() <= {"columns", "data", "index"}:
        return [dict(zip(content["columns"], row, strict=False)) for row in content["data"]]
    if len(lists) == len(values) > 1 and len(set(map(len, lists))) == 1:
        return [dict(zip(content, row, strict=True)) for row in zip(*lists, strict=True)]
    if len(lists) == 1 and (len(values) == 1 or all(isinstance(one, dict) for one in lists[0])):
        return lists[0]
    if values and all(isinstance(one, dict) and one.keys() == values[0].keys() for one in values):
        if all(key.isdigit() for key in values[0]):
            return [{name: content[name][row] for name in content} for row in values[0]]
        return [{"id": key} | record for key, record in content.items()]
    return [content]


def _not_json(error: json.JSONDecodeError) -> str:
    return f"this is not valid JSON ({error.msg.lower()}, column {error.colno}). Mend that line."


def json_lines_table(file: File, encoding: str | None) -> Table:
    records = (record for block in read_blocks(file, encoding) for record in _records(block))
    first = list(islice(records, _RECORDS_FOR_COLUMNS))
    if not first:
        raise DataError(f"{file.name} is empty.")
    head = pa.table(record_columns(first))
    types = _plain_types(first)

    def parts() -> Iterator[Part]:
        for block in part_blocks(file, encoding):
            yield _JsonPart(block, types)

    return sampled_table(file.name, head, parts)


def _plain_types(records: list[Any]) -> dict[str, pa.DataType]:
    """The Arrow type of each top-level key that has always held one kind of scalar."""
    seen: dict[str, set[type]] = {}
    for record in records:
        for key, value in record.items() if isinstance(record, dict) else ():
            seen.setdefault(key, set()).add(type(value))
    types = {}
    for key, kinds in seen.items():
        kinds.discard(type(None))
        if kinds == {int, float}:
            kinds = {float}
        if len(kinds) == 1 and (kind := kinds.pop()) in _PLAIN_TYPES:
            types[key] = _PLAIN_TYPES[kind]
    return types


def _records(block: Block) -> Iterator[Any]:
    for number, line in enumerate(block.text.splitlines(), 1):
        try:
            if line.strip():
                yield _decode(line.decode())
        except json.JSONDecodeError as error:
            raise block.error(number, _not_json(error)) from error


@dataclass(frozen=True)
class _JsonPart:
    block: Block
    types: dict[str, pa.DataType]

    def __call__(self, columns: Sequence[str]) -> Rows:
        if all(name in self.types for name in columns):
            try:
                return self._plain(columns)
            except (pa.ArrowException, OverflowError):
                pass  # Mixed types, or a fault whose line only Python's parser can give.
        return Rows(record_columns(_records(self.block), columns))

    def _plain(self, columns: Sequence[str]) -> Rows:
        table = arrow_json.read_json(
            pa.BufferReader(self.block.text),
            arrow_json.ReadOptions(use_threads=False, block_size=len(self.block.text) + 1),
            arrow_json.ParseOptions(
                explicit_schema=pa.schema({name: self.types[name] for name in columns}),
                unexpected_field_behavior="ignore",
            ),
        )
        table.validate(full=True)
        for column in table.columns:
            if column.type == pa.float64() and (pc.max(pc.abs(column)).as_py() or 0) >= 2**53:
                raise OverflowError("A float would round this whole number.")
        return Rows({name: as_text(table[name]) for name in columns})
