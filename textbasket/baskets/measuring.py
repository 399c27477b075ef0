"""Registered measures as result columns."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.registry import provided
from textbasket.execution.threads import map_threads

_BLOCK = 1 << 15


def measure_name(name: str, flag: str, also: Iterable[str] = ()) -> str:
    """The registered measure, or the column among `also`, that the user means."""
    known = [*also, *provided("measures")]
    for spelling in (name, name.lower().replace("-", "_")):
        if spelling in known:
            return spelling
    raise UsageError(
        f"{flag} does not know {name!r}.{did_you_mean(name, known)} It takes {', '.join(known)}."
    )


def measure_columns(
    names: Iterable[str], both: np.ndarray, left: np.ndarray, right: np.ndarray, total: int
) -> dict[str, np.ndarray]:
    measures = {name: provided("measures")[name] for name in names}
    columns = {name: np.empty(len(both)) for name in measures}

    def fill(first: int) -> None:
        block = slice(first, first + _BLOCK)
        counts = [one[block].astype(np.float64) for one in (both, left, right)]
        with np.errstate(divide="ignore", invalid="ignore"):
            for name, measure in measures.items():
                columns[name][block] = measure.compute(*counts, np.full_like(counts[0], total))

    list(map_threads(fill, range(0, len(both), _BLOCK), "Measuring"))
    return columns


def best_first(table: pa.Table, column: str) -> pa.Table:
    """Ties keep their order."""
    measure = provided("measures").get(column)
    rising = measure is not None and measure.lower_is_better
    return table.sort_by([(column, "ascending" if rising else "descending")])
