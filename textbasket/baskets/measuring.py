"""Registered measures as result columns."""

from collections.abc import Collection, Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.registry import provided
from textbasket.execution.threads import map_threads

BEYOND_COUNTS = ("adjusted_lift", "revenue", "margin")
_BLOCK = 1 << 15


def measure_name(name: str, flag: str, known: Collection[str]) -> str:
    """The one that the user means."""
    for spelling in (name, name.lower().replace("-", "_")):
        if spelling in known:
            return spelling
    raise UsageError(
        f"{flag} does not know {name!r}.{did_you_mean(name, known)} It takes {', '.join(known)}."
    )


def measure_columns(
    names: Iterable[str], both: np.ndarray, left: np.ndarray, right: np.ndarray, total: int
) -> dict[str, np.ndarray]:
    """Those that follow from the four counts. The caller adds the others."""
    measures = {name: provided("measures")[name] for name in names if name not in BEYOND_COUNTS}
    columns = {name: np.empty(len(both), int if name == "missed" else float) for name in measures}

    def fill(first: int) -> None:
        block = slice(first, first + _BLOCK)
        counts = [one[block].astype(np.float64) for one in (both, left, right)]
        with np.errstate(divide="ignore", invalid="ignore"):
            for name, measure in measures.items():
                columns[name][block] = measure.compute(*counts, np.full_like(counts[0], total))

    list(map_threads(fill, range(0, len(both), _BLOCK), "Measuring"))
    return columns


def best_first(table: pa.Table, column: str) -> pa.Table:
    return table.take(best_order(table, column))


def best_order(table: pa.Table, column: str) -> np.ndarray:
    """Ties keep their order."""
    measure = provided("measures").get(column)
    rising = measure is not None and measure.lower_is_better
    return np.asarray(pc.sort_indices(table, [(column, "ascending" if rising else "descending")]))
