"""Baskets as a table with a row for each line, for work that no stage does."""

import numpy as np
import pyarrow as pa

from textbasket.baskets.lines import Lines


def line_table(lines: Lines, figures: list[str]) -> pa.Table:
    """With those of these figures that the lines have."""
    named = [role for role in ("basket", "item", "customer") if role in lines.roles]
    columns: dict[str, pa.Array] = {role: lines.roles[role].labels() for role in named}
    if "time" in lines.roles:
        columns["time"] = _times(lines)
    known = {name: lines.figures[name] for name in figures if name in lines.figures}
    return pa.table(columns | known)


def _times(lines: Lines) -> pa.Array:
    times = lines.parse_times("A table of purchases")
    seconds = times.per_row(local=True)
    if not times.dated:
        return pa.array(seconds, from_pandas=True)
    return (
        pa.array(np.round(seconds * 1e6), from_pandas=True)
        .cast(pa.int64(), safe=False)
        .cast(pa.timestamp("us"))
    )
