"""JSON and JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.json as arrow_json

from textbasket.core.errors import DataError
from textbasket.execution.shards import map_parts
from textbasket.reading.cells import as_text, too_deep
from textbasket.reading.decoding import count_lines, read_text
from textbasket.reading.files import File
from textbasket.reading.table import SAMPLE_ROWS, Part, Rows, Table
from textbasket.reading.tables.blocks import Block, part_blocks, read_blocks
from textbasket.reading.tables.in_memory import keyed_table, records_table
from textbasket.reading.tables.nested import SPARSE_PART_RECORDS, Keys

_PLAIN_TYPES = {str: pa.string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
_DECODER = json.JSONDecoder(strict=False)


def _decode(text: str, file: File) -> object:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise too_deep(file.name) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise DataError(f"{file.name} has a number of thousands of digits. Quote it.") from None


def json_table(file: File, encoding: str | None) -> Table:
    text = read_text(file, encoding)
    if not text.strip():
        raise DataError(f"{file.name} is empty.")
    try:
        content = _decode(text, file)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data":
            return json_lines_table(file, encoding)
        raise DataError(f"{file.name}, line {error.lineno:,}: {_not_json(error)}") from error
    return records_table(file.name, _records_within(content))


def _records_within(content: object) -> list[Any]:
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
    """Its columns are the keys of all its records, so a long file is scanned for them first."""
    records = (record for block in read_blocks(file, encoding) for record in _records(block))
    telling = list(islice(records, SAMPLE_ROWS + 1))
    if not telling:
        raise DataError(f"{file.name} is empty.")
    keys = Keys(file.name)
    for record in telling:
        keys.learn(record)
    if len(telling) > SAMPLE_ROWS:
        scans = map_parts(_telling_records, part_blocks(file, encoding), "Finding keys")
        for record in chain.from_iterable(scans):
            known = len(keys.kinds)
            keys.learn(record)
            if len(keys.kinds) > known and len(telling) < 2 * SAMPLE_ROWS:
                telling.append(record)
    types = _plain_types(keys)

    def parts() -> Iterator[Part]:
        for block in part_blocks(file, encoding):
            for piece in block.pieces(SPARSE_PART_RECORDS) if keys.are_sparse else [block]:
                yield _JsonPart(piece, keys, types)

    return keyed_table(keys, chain.from_iterable(map(keys.rows, telling)), parts)


def _telling_records(block: Block) -> list[object]:
    """Enough of a block's records to show all its keys, and every type that each holds."""
    from textbasket.reading.tables.json_keys import telling_lines

    text = block.text
    records = []
    for start, end in telling_lines(text).tolist():
        try:
            records.append(_decode(text[start:end].decode(), block.file))
        except json.JSONDecodeError as error:
            raise block.error(count_lines(text[:start]) + 1, _not_json(error)) from error
    return records


def _plain_types(keys: Keys) -> dict[str, pa.DataType]:
    """The Arrow type of each column that Arrow's own parser gives as `Keys` would."""
    if keys.has_lines or keys.has_bare_values:
        return {}
    types = {}
    for name, seen in keys.kinds.items():
        kinds = seen - {type(None)}
        kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
        if kind in _PLAIN_TYPES and name not in keys.made_up:
            types[name] = _PLAIN_TYPES[kind]
    return types


def _records(block: Block) -> Iterator[object]:
    for number, line in enumerate(block.text.splitlines(), 1):
        try:
            if line.strip():
                yield _decode(line.decode(), block.file)
        except json.JSONDecodeError as error:
            raise block.error(number, _not_json(error)) from error


@dataclass(frozen=True)
class _JsonPart:
    block: Block
    keys: Keys
    types: dict[str, pa.DataType]

    def __call__(self, columns: Sequence[str]) -> Rows:
        # Arrow would fill a column for each key that these records lack.
        mostly_blank = self.keys.are_sparse and len(columns) > self.keys.most_in_a_row
        if not mostly_blank and all(name in self.types for name in columns):
            try:
                return self._plain(columns)
            except (pa.ArrowException, OverflowError):
                pass  # Mixed types, or a fault whose line only Python's parser can give.
        rows = [row for record in _records(self.block) for row in self.keys.rows(record)]
        return Rows(self.keys.columns(rows, columns))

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
