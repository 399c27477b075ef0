"""How far each metric could be off, by a bootstrap of the tested rows."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa

from textbasket.core.run import current_run
from textbasket.execution.threads import map_threads

Figures = Callable[[np.ndarray], Mapping[str, np.ndarray]]
"""Each metric, for each column of weights. A weight is how often a tested row was drawn."""

_MOST_RESAMPLES, _FEWEST_RESAMPLES, _DRAWS = 1000, 200, 5_000_000
_DRAWS_IN_A_BLOCK = 1 << 19


def metric_table(figures: Figures, units: np.ndarray) -> pa.Table:
    """Each value, within its 95% percentile interval. Rows of one unit are drawn together."""
    distinct, unit = np.unique(units, return_inverse=True)
    count, seed = len(distinct), current_run().seed
    resamples = min(max(_DRAWS // len(units), _FEWEST_RESAMPLES), _MOST_RESAMPLES)
    step = max(_DRAWS_IN_A_BLOCK // len(units), 1)

    def measured(weights: np.ndarray) -> Mapping[str, np.ndarray]:
        with np.errstate(invalid="ignore", divide="ignore"):
            return figures(weights)

    def block(first: int) -> Mapping[str, np.ndarray]:
        width = min(step, resamples - first)
        drawn = np.random.default_rng([seed, first]).integers(count, size=(count, width))
        # A resample's weights lie side by side in memory, since a large test has few in a block.
        times = np.array([np.bincount(one, minlength=count) for one in drawn.T], float)
        return measured(times.take(unit, axis=1).T)

    blocks = list(map_threads(block, range(0, resamples, step), "Resampling"))
    rows = []
    for name, [value] in measured(np.ones((len(units), 1))).items():
        found = np.concatenate([one[name] for one in blocks])
        found = found[np.isfinite(found)]
        low = high = np.nan
        if count > 1 and len(found):
            low, high = np.quantile(found, [0.025, 0.975])
        rows.append((name, value, np.minimum(low, value), np.maximum(high, value)))
    names, *columns = zip(*rows, strict=True)
    numbers = (pa.array(np.array(column), from_pandas=True) for column in columns)
    return pa.table([list(names), *numbers], ["metric", "value", "low", "high"])
