"""How values are shown to people, the same on a terminal, in a workbook and in a page."""

import math
import re

import pyarrow as pa
import pyarrow.compute as pc

from textbasket.writing.cells import decoded, is_list, list_text, time_text

_PERCENTAGES = re.compile(r"(.*_)?(support|confidence|share)|hit_rate|coverage|answered")
_LEAST_PLAIN_P = 0.001
_MONEY = {"revenue", "margin", "mean_value", "median_value"}


def flat(column: pa.ChunkedArray) -> pa.Array:
    """The column with lists as text and labels written out."""
    array = column.combine_chunks()
    return list_text(array) if is_list(array.type) else decoded(array)


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind))


def read_as(table: pa.Table, name: str) -> str:
    """The name of the column whose format this one takes."""
    names = set(table.column_names)
    if name in ("low", "high") and "n" in names and names & {"share", "support"}:
        return "share"
    if name in ("rate", "difference") and "reference_share" in names:
        return "share"
    return "p_value" if name == "p_adjusted" else name


def number_format(name: str, array: pa.Array) -> str:
    """One format specification for a column of numbers, so that its decimal points line up."""
    if pa.types.is_integer(array.type):
        return "d" if name in ("year", "decade") else ",d"
    if name in _MONEY:
        return ",.2f"
    finite = pc.abs(array.filter(pc.is_finite(array)))
    positive = finite.filter(pc.greater(finite, 0))
    typical = pc.quantile(positive)[0].as_py() or 1
    if _PERCENTAGES.fullmatch(name):
        return f".{min(max(1, -1 - math.floor(math.log10(typical))), 4)}%"
    if name == "p_value" or typical < 1e-4:
        return ".1e"
    if pc.all(pc.equal(finite, pc.floor(finite))).as_py() and not name.endswith("lift"):
        return ",.0f"
    return f",.{max(1 if typical >= 100 else 2, 2 - math.floor(math.log10(typical)))}f"


def shown(name: str, column: pa.ChunkedArray) -> list[str]:
    """Each value as a person would want to read it."""
    array = flat(column)
    if not is_number(array.type):
        texts = time_text(array) if pa.types.is_timestamp(array.type) else array
        return ["" if value is None else str(value) for value in texts.to_pylist()]
    style = number_format(name, array)
    # A p-value is never really 0; it is only too small for a float.
    special = {math.inf: "∞", -math.inf: "-∞"} | ({0: "<1e-300"} if name == "p_value" else {})

    def text(value: float) -> str:
        is_plain = name == "p_value" and value >= _LEAST_PLAIN_P
        return special.get(value) or f"{value:{'#.2g' if is_plain else style}}"

    return ["" if value is None or value != value else text(value) for value in array.to_pylist()]
