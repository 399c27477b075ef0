"""`informative`: how much the presence of each feature says about the label."""

from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.notes import counted, note
from textbasket.learning.rows import Rows, group_sums, require_classes
from textbasket.learning.weighting import Weighting
from textbasket.text.counting.pruning import Pruning
from textbasket.text.tables import labels


def information_gain(rows: Rows, pruning: Pruning) -> pa.Table:
    rows, label = rows.labelled()
    require_classes(rows, label)
    weighting = Weighting.fit(rows.counts, None, pruning)
    sizes, total, width = label.counts(), len(rows), len(weighting.kept)
    cells = group_sums(weighting(rows.counts), label.codes, len(sizes)).tocsc().tocoo()
    feature, both, size = cells.col, cells.data, sizes[cells.row]
    count = np.bincount(feature, both, width)
    # A class that lacks the feature adds nothing, so only the filled cells are summed.
    within = np.bincount(feature, _n_log_n(both) + _n_log_n(size - both) - _n_log_n(size), width)
    gain = (within + _n_log_n(total) - _n_log_n(count) - _n_log_n(total - count)) / total
    gain = np.abs(gain).round(12)
    by_excess = np.lexsort((count[feature] * size - both * total, feature))
    favoured = by_excess[np.searchsorted(feature, np.arange(width))]
    entropy = (_n_log_n(total) - _n_log_n(sizes).sum()) / total
    classes = counted(len(sizes), "class", "classes")
    note(
        f"{label.name} has {classes}. A feature that settled it would gain {entropy:.3f} bits.",
        public=True,
    )
    columns = {
        "feature": labels(weighting.kept, rows.features),
        "gain": gain,
        "count": count.astype(np.int64),
        "class": labels(cells.row[favoured], label.values),
        "class_share": both[favoured] / count,
    }
    if rows.shown is not rows.features:
        columns["word"] = labels(weighting.kept, rows.shown)
    return pa.table(columns).take(np.lexsort((-count, -gain)))


def _n_log_n(counts: Any) -> Any:
    return counts * np.log2(np.maximum(counts, 1))
