"""JSON and JSON Lines, a batch at a time."""

import json
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.execution.threads import map_threads
from textbasket.writing.cells import is_list, joined_bytes, map_labels, map_lists, time_text
from textbasket.writing.delimited import batches_of


def write_json_lines(table: pa.Table, sink: IO[bytes]) -> None:
    for text in map_threads(lambda batch: _objects(batch, "", "\n"), batches_of(table), "Writing"):
        sink.write(text)


def write_json(table: pa.Table, sink: IO[bytes]) -> None:
    sink.write(b"[")
    texts = map_threads(lambda batch: _objects(batch, ",\n", ""), batches_of(table), "Writing")
    for number, text in enumerate(texts):
        sink.write(text if number else text[1:])
    sink.write(b"\n]\n")


def _objects(batch: pa.RecordBatch, before: str, after: str) -> pa.Buffer:
    pieces: list[str | pa.Array] = []
    for name, column in zip(batch.column_names, batch.columns, strict=True):
        opening = "," if pieces else before + "{"
        pieces += [f"{opening}{json.dumps(name, ensure_ascii=False)}:", _values(column)]
    return joined_bytes(pc.binary_join_element_wise(*pieces, "}" + after, ""))


def _values(array: pa.Array) -> pa.Array:
    kind = array.type
    if is_list(kind):
        members = pc.binary_join(map_lists(array, _values), ",")
        texts = pc.binary_join_element_wise("[", members, "]", "")
    elif pa.types.is_floating(kind):
        texts = pc.if_else(pc.is_finite(array), array, None).cast(pa.string())
    elif pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        texts = array.cast(pa.string())
    else:
        texts = map_labels(time_text(array) if pa.types.is_timestamp(kind) else array, _strings)
    return texts.fill_null("null")


def _strings(texts: pa.Array) -> pa.Array:
    special = pc.match_substring_regex(texts, r'["\\\x00-\x1f]').fill_null(False)
    quoted = pc.binary_join_element_wise('"', texts, '"', "")
    if not special.true_count:
        return quoted
    escaped = [json.dumps(text, ensure_ascii=False) for text in texts.filter(special).to_pylist()]
    return pc.replace_with_mask(quoted, special, pa.array(escaped))
