"""Baskets as a table with a row for each line, for work that no stage does."""

import numpy as np
import pyarrow as pa

from textbasket.baskets.lines import Lines


def purchase_table(bought: Lines, returns: Lines | None) -> pa.Table:
    if returns is None:
        return pa.table(_columns(bought))
    came_back = _columns(returns)
    refunded = came_back.get("quantity", 1) != 0
    for name in {"quantity", "amount"} & set(came_back):
        came_back[name] = 0 - np.abs(came_back[name]) * refunded
    return pa.concat_tables(
        pa.table(columns | {"returned": np.full(len(lines), lines is returns)})
        for lines, columns in ((bought, _columns(bought)), (returns, came_back))
    )


def _columns(lines: Lines) -> dict[str, pa.Array | np.ndarray]:
    named = [role for role in ("basket", "item", "customer") if role in lines.roles]
    columns: dict[str, pa.Array | np.ndarray] = {role: lines.roles[role].labels() for role in named}
    if "time" in lines.roles:
        columns["time"] = _times(lines)
    numbers = {"quantity": lines.numbers("quantity"), "amount": lines.amounts()}
    return columns | {name: values for name, values in numbers.items() if values is not None}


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
