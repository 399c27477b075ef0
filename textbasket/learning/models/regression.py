"""`regress`: how well a number can be told from the features."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from textbasket.core.errors import DataError
from textbasket.core.notes import note
from textbasket.learning.models.evaluation import Experiment
from textbasket.learning.models.outcomes import all_tables, metric_table
from textbasket.learning.rows import Rows
from textbasket.learning.settings import Training
from textbasket.reading.values.column import BLANK
from textbasket.reading.values.numbers import are_numbers
from textbasket.text.corpus.shapes import numbers_by_shape


def regress_rows(
    rows: Rows, method: str, training: Training, decimal: Literal["point", "comma"] | None
) -> dict[str, Any]:
    rows, label = rows.labelled()
    if not any(
        are_numbers(label.values[place : place + 1]) for place in (0, len(label.values) - 1)
    ):
        raise DataError(
            f"The column {label.name} of {rows.source} holds {label.values[0].as_py()[:40]!r}, "
            "and regress needs numbers. To predict a class, use classify."
        )
    truth = numbers_by_shape(label, rows.shapes, {"decimal": decimal}, rows.source)
    if (missing := np.isnan(truth)).any():  # Cells such as NA.
        label = replace(label, codes=np.where(missing, BLANK, label.codes))
        rows, truth = replace(rows, label=label).labelled()[0], truth[~missing]
    if truth.min() == truth.max():
        raise DataError(
            f"The column {label.name} of {rows.source} is always {truth[0]:g}, so there is nothing "
            "to predict. Check --label and --where."
        )
    experiment = Experiment(rows, truth, 0, method, training)
    return all_tables(experiment, None, partial(_scored, experiment))


def _scored(experiment: Experiment) -> dict[str, Any]:
    tested = experiment.tested
    varies = tested.truth.min() < tested.truth.max()
    metrics = {
        "mae": mean_absolute_error(tested.truth, tested.predicted),
        "rmse": root_mean_squared_error(tested.truth, tested.predicted),
        "r2": r2_score(tested.truth, tested.predicted) if varies else np.nan,
        "baseline": mean_absolute_error(tested.truth, tested.training_means),
        "baseline_rmse": root_mean_squared_error(tested.truth, tested.training_means),
        "mean": np.sort(experiment.truth).mean(),
    }
    note(
        f"{experiment.describe()}: off by {metrics['mae']:,.4g} on average, against "
        f"{metrics['baseline']:,.4g} for always answering the mean.",
        public=True,
    )
    return {"metrics": metric_table(metrics)}
