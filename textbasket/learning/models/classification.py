"""`classify`: how well a class can be told from the features."""

from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.metrics import cohen_kappa_score, confusion_matrix, precision_recall_fscore_support

from textbasket.core.errors import DataError, LimitError, did_you_mean
from textbasket.core.notes import counted, listed, note, warn
from textbasket.learning.models.curves import Ranking
from textbasket.learning.models.evaluation import Experiment, Tested
from textbasket.learning.models.outcomes import all_tables, metric_table
from textbasket.learning.rows import Rows, require_classes
from textbasket.learning.settings import Training
from textbasket.reading.values.column import Column
from textbasket.reading.values.numbers import are_numbers
from textbasket.reading.values.spelling import spelling_keys

MOST_CLASSES = 500
Stakes = tuple[float, float]
"""The benefit of a true positive, and the cost of a false one."""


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
    experiment = Experiment(rows, label.codes, len(label.values), method, training)
    target = _positive_class(label, positive) if positive or stakes else None
    return all_tables(experiment, label.values, partial(_scored, experiment, label, target, stakes))


def _regress_hint(label: Column) -> str:
    return " To predict a number, use regress." * are_numbers(label.values)


def _positive_class(label: Column, name: str | None) -> int:
    names = label.values.to_pylist()
    if name is None:
        rarest = len(names) - 1 - int(label.counts()[::-1].argmin())
        note(
            f"The profit is that of finding {names[rarest]!r}; --positive names another class.",
            public="The profit is that of finding the rarest class.",
        )
        return rarest
    place = int(pc.index(spelling_keys(label.values), spelling_keys(pa.array([name]))[0]).as_py())
    if place < 0:
        raise DataError(
            f"The column {label.name} has no class {name!r}, given as --positive."
            f"{did_you_mean(name, names)} Its classes: {listed(names, 20)}."
        )
    return place


def _check_class_sizes(experiment: Experiment, label: Column) -> None:
    sizes, names = label.counts(), label.values.to_pylist()
    needed = 2 if experiment.holdout else experiment.folds
    small = sizes < needed
    if not small.any():
        return
    which = listed([f"{names[place]!r} ({sizes[place]})" for place in np.flatnonzero(small)])
    need = "the 2 that a hold-out needs" if experiment.holdout else f"the {needed} folds"
    said = (
        f"The column {label.name} of {experiment.rows.source} has "
        f"{counted(int(small.sum()), 'class', 'classes')} with fewer {experiment.rows.noun}s than "
        f"{need}"
    )
    problem = f"{said}: {which}."
    if np.count_nonzero(~small) < 2 or 2 * sizes[small].sum() > sizes.sum():
        fix = f"Use --folds {sizes.min()}" if sizes.min() > 1 else "Merge or drop them"
        raise DataError(f"{problem} {fix}, or label more rows.{_regress_hint(label)}")
    warn(
        f"{problem} They are kept, but their own scores mean little; --where can drop them.",
        public=f"{said}. They are kept, but their own scores mean little.",
    )


def _scored(
    experiment: Experiment, label: Column, target: int | None, stakes: Stakes | None
) -> dict[str, Any]:
    _check_class_sizes(experiment, label)
    tested, names = experiment.tested, label.values.to_pylist()
    classes = np.arange(len(names))
    precision, recall, f1, counts = precision_recall_fscore_support(
        tested.truth, tested.predicted, labels=classes, average=None, zero_division=0
    )
    counts = counts.astype(np.int64)
    auc = np.array([_ranking(tested, place).auc for place in range(len(names))])
    each = {"precision": precision, "recall": recall, "f1": f1, "auc": auc}
    averaged = counts > 0 if target is None else classes == target
    metrics = {
        "accuracy": np.mean(tested.truth == tested.predicted),
        "baseline": label.counts().max() / len(label),
        "kappa": cohen_kappa_score(tested.truth, tested.predicted, labels=classes),
        **{name: values[averaged].mean() for name, values in each.items()},
    }
    said = (
        f"{experiment.describe()}: {metrics['accuracy']:.1%} right, against "
        f"{metrics['baseline']:.1%} for always answering"
    )
    note(f"{said} {names[label.counts().argmax()]!r}.", public=f"{said} the largest class.")
    profits = None
    if stakes and target is not None:
        ranking = _ranking(tested, target)
        profits = ranking.profits(*stakes)
        metrics |= {"best_profit": profits.max(), "best_share": ranking.targeted[profits.argmax()]}
    drawn = np.flatnonzero(averaged & ~np.isnan(auc)).tolist() or [target or 0]
    per_class = {name: pa.array(values, from_pandas=True) for name, values in each.items()}
    return {
        "metrics": metric_table(metrics),
        "confusion": partial(_confusion, tested, names),
        "classes": pa.table({"class": label.values, "count": counts} | per_class),
        "curves": lambda: pa.concat_tables(
            _ranking(tested, place).table(names[place], profits) for place in drawn
        ),
    }


def _ranking(tested: Tested, place: int) -> Ranking:
    return Ranking.of(tested.truth == place, tested.scores[:, place])


def _confusion(tested: Tested, names: list[str]) -> pa.Table:
    """A row for each actual class, and a column for each predicted one."""
    counts = confusion_matrix(tested.truth, tested.predicted, labels=np.arange(len(names)))
    heading = "actual"
    while heading in names:
        heading += "_class"
    return pa.table({heading: names} | dict(zip(names, counts.T, strict=True)))
