"""`informative --test anova`: how far a number differs between rows with and without a feature."""

import numpy as np
import pyarrow as pa
from scipy.special import fdtrc

from textbasket.core.notes import counted, note
from textbasket.learning.rows import Rows
from textbasket.learning.weighting import Weighting
from textbasket.text.counting.pruning import Pruning
from textbasket.text.tables import labels

_LEVEL = 0.05
_ROUNDING = 1e-12


def analysis_of_variance(rows: Rows, numbers: np.ndarray, pruning: Pruning) -> pa.Table:
    """`numbers` has each row's label, and they are not all alike."""
    # The last digits of a sum depend on its order.
    order = np.argsort(numbers, kind="stable")
    weighting = Weighting.fit(rows.counts, None, pruning)
    has, numbers = weighting(rows.counts)[order].T, numbers[order]
    total, deviations = len(numbers), numbers - numbers.mean()
    count, excess = np.asarray(has.sum(axis=1), np.int64), has @ deviations
    squares = np.square(deviations).sum()
    without = np.where(count < total, total - count, np.nan)
    between = excess**2 * total / (count * without)
    within = np.where(squares - between > _ROUNDING * squares, squares - between, 0)
    with np.errstate(divide="ignore", invalid="ignore"):
        f = between * (total - 2) / within
    p_values = fdtrc(1, total - 2, f)
    if len(f):
        sure = np.count_nonzero(p_values <= _LEVEL / len(f))
        note(
            f"Of {counted(len(f), rows.feature_noun)}, {sure:,} would pass at {_LEVEL} after "
            f"correction for so many tests: those with a p_value up to {_LEVEL / len(f):.2g}.",
            public=True,
        )
    sums = has @ numbers
    columns = {
        "feature": labels(weighting.kept, rows.features),
        "count": count,
        "mean_with": sums / count,
        "mean_without": pa.array((numbers.sum() - sums) / without, from_pandas=True),
        "f": pa.array(f, from_pandas=True),
        "p_value": pa.array(p_values, from_pandas=True),
    }
    if rows.shown is not rows.features:
        columns["word"] = labels(weighting.kept, rows.shown)
    return pa.table(columns).take(np.lexsort((-count, -f.astype(np.float32))))
