"""`classify`: how well a class can be told from the features."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, LimitError, did_you_mean
from textbasket.core.notes import counted, listed, note
from textbasket.learning.experiments.class_metrics import ClassMetrics, Stakes
from textbasket.learning.experiments.evaluation import Experiment, Tested
from textbasket.learning.experiments.intervals import metric_table
from textbasket.learning.experiments.outcomes import all_tables
from textbasket.learning.models.methods import METHODS
from textbasket.learning.rows import Rows, require_classes
from textbasket.learning.settings import Training
from textbasket.reading.values.column import Column
from textbasket.reading.values.numbers import are_numbers
from textbasket.reading.values.spelling import spelling_keys

MOST_CLASSES = 500


def classify_rows(
    rows: Rows,
    method: str | None,
    positive: str | None,
    stakes: Stakes | None,
    training: Training,
) -> dict[str, Any]:
    rows, label = rows.labelled()
    require_classes(rows, label)
    if len(label.values) > MOST_CLASSES:
        raise LimitError(
            f"The column {label.name} of {rows.source} has {len(label.values):,} classes, and the "
            f"limit is {MOST_CLASSES}. Choose a coarser --label.{_regress_hint(label)}"
        )
    method = method or ("svm" if rows.is_text else "logistic")
    target = _positive_class(label, positive) if positive else None
    experiment = Experiment(rows, label.codes, len(label.values), METHODS[method], training)
    return all_tables(experiment, label.values, partial(_scored, experiment, label, target, stakes))


def _regress_hint(label: Column) -> str:
    return " To predict a number, use regress." * are_numbers(label.values)


def _rarest(names: list[str], sizes: np.ndarray) -> int:
    rarest = int(np.flatnonzero(sizes == sizes[sizes > 0].min())[-1])
    note(
        f"The profit is that of finding {names[rarest]!r}; --positive names another class.",
        public="The profit is that of finding the rarest class.",
    )
    return rarest


def _positive_class(label: Column, name: str) -> int:
    names = label.values.to_pylist()
    place = int(pc.index(spelling_keys(label.values), spelling_keys(pa.array([name]))[0]).as_py())
    if place < 0:
        raise DataError(
            f"The column {label.name} has no class {name!r}, given as --positive."
            f"{did_you_mean(name, names)} Its classes: {listed(names, 20)}."
        )
    return place


def _note_small_classes(experiment: Experiment, label: Column) -> None:
    sizes, names, small = label.counts(), label.values.to_pylist(), experiment.too_small
    if not small.any():
        return
    which = listed([f"{names[place]!r} ({sizes[place]})" for place in np.flatnonzero(small)])
    needed = 2 if experiment.holdout else experiment.folds
    need = "the 2 that a hold-out needs" if experiment.holdout else f"the {needed} folds"
    tied = (sizes[small] >= needed).any()
    said = (
        f"The column {label.name} of {experiment.rows.source} has "
        f"{counted(int(small.sum()), 'class', 'classes')} with fewer {experiment.rows.noun}s than "
        f"{need}{', or with all in one fold' if tied else ''}"
    )
    problem = f"{said}: {which}."
    if np.count_nonzero(~small) < 2 or 2 * sizes[small].sum() > sizes.sum():
        fix = f"Use --folds {sizes.min()}" if sizes.min() > 1 else "Merge or drop them"
        fix = "Use --fold-by none" if tied else fix
        raise DataError(f"{problem} {fix}, or label more rows.{_regress_hint(label)}")
    left_out = "They are learned from, but left out of the test"
    note(f"{problem} {left_out}; --where can drop them.", public=f"{said}. {left_out}.")


def _scored(
    experiment: Experiment, label: Column, target: int | None, stakes: Stakes | None
) -> dict[str, Any]:
    _note_small_classes(experiment, label)
    names, sizes = label.values.to_pylist(), label.counts() * ~experiment.too_small
    if target is not None and not sizes[target]:
        raise DataError(
            f"The class {names[target]!r}, given as --positive, is too small to test. Lower "
            "--folds, or label more rows."
        )
    if stakes and target is None:
        target = _rarest(names, sizes)
    tested = experiment.tested
    metrics = ClassMetrics(tested, sizes, target, stakes)
    each = metrics.each_class()
    table = classification_metrics(
        metrics, names, experiment.units[tested.places], experiment.describe()
    )
    drawn = np.flatnonzero(metrics.averaged & ~np.isnan(each["auc"])).tolist() or [target or 0]
    per_class = {name: pa.array(values, from_pandas=True) for name, values in each.items()}

    def curve(place: int) -> pa.Table:
        ranking = metrics.ranking(place)
        return ranking.table(names[place], ranking.profits(*stakes) if stakes else None)

    return {
        "metrics": table,
        "confusion": partial(_confusion, tested, names, sizes > 0),
        "classes": pa.table({"class": label.values} | per_class).filter(sizes > 0),
        "curves": lambda: pa.concat_tables(map(curve, drawn)),
    }


def classification_metrics(
    metrics: ClassMetrics, names: list[str], units: np.ndarray, how: str
) -> pa.Table:
    """With the verdict in a note, which `how` begins."""
    table = metric_table(metrics.figures, units)
    accuracy, baseline = table.slice(0, 2).to_pylist()
    said = f"{how}: {accuracy['value']:.1%} right"
    if accuracy["low"] is not None and accuracy["low"] < accuracy["high"]:
        said += f" ({accuracy['low']:.1%} to {accuracy['high']:.1%})"
    said += f", against {baseline['value']:.1%} for always answering"
    note(f"{said} {names[metrics.sizes.argmax()]!r}.", public=f"{said} the largest class.")
    return table


def _confusion(tested: Tested, names: list[str], testable: np.ndarray) -> pa.Table:
    """A row for each actual class, and a column for each predicted one."""
    counts = np.zeros((len(names), len(names)), np.int64)
    np.add.at(counts, (tested.truth, tested.predicted), 1)
    heading = "actual"
    while heading in names:
        heading += "_class"
    columns = {names[one]: counts[:, one] for one in np.flatnonzero(testable | counts.any(axis=0))}
    return pa.table({heading: names} | columns).filter(testable)
