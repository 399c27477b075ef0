"""`regress`: how well a number can be told from the features."""

from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.notes import note
from textbasket.learning.experiments.evaluation import Experiment, Tested
from textbasket.learning.experiments.intervals import Figures, metric_table
from textbasket.learning.experiments.outcomes import all_tables
from textbasket.learning.models.methods import METHODS
from textbasket.learning.rows import Rows
from textbasket.learning.settings import Training
from textbasket.reading.values.column import BLANK
from textbasket.reading.values.numbers import are_numbers
from textbasket.text.corpus.shapes import numbers_by_shape


def regress_rows(
    rows: Rows, method: str, training: Training, decimal: Literal["point", "comma"] | None
) -> dict[str, Any]:
    rows, truth = numeric_labels(rows, decimal, "regress", "To predict a class, use classify.")
    experiment = Experiment(rows, truth, 0, METHODS[method], training)
    return all_tables(experiment, None, partial(_scored, experiment))


def numeric_labels(
    rows: Rows, decimal: Literal["point", "comma"] | None, user: str, otherwise: str
) -> tuple[Rows, np.ndarray]:
    """As `label_numbers`, to learn from, so they must vary."""
    rows, truth = label_numbers(rows, decimal, user, otherwise)
    assert rows.label is not None
    if truth.min() == truth.max():
        raise DataError(
            f"The column {rows.label.name} of {rows.source} is always {truth[0]:g}, so there is "
            "nothing to predict. Check --label and --where."
        )
    return rows, truth


def label_numbers(
    rows: Rows, decimal: Literal["point", "comma"] | None, user: str, otherwise: str
) -> tuple[Rows, np.ndarray]:
    """The rows whose label is a number, and those numbers."""
    rows, label = rows.labelled()
    if not any(
        are_numbers(label.values[place : place + 1]) for place in (0, len(label.values) - 1)
    ):
        raise DataError(
            f"The column {label.name} of {rows.source} holds {label.values[0].as_py()[:40]!r}, "
            f"and {user} needs numbers. {otherwise}"
        )
    truth = numbers_by_shape(label, rows.shapes, {"decimal": decimal}, rows.source)
    if (missing := np.isnan(truth)).any():  # Cells such as NA.
        label = replace(label, codes=np.where(missing, BLANK, label.codes))
        rows, truth = replace(rows, label=label).labelled()[0], truth[~missing]
    return rows, truth


def _scored(experiment: Experiment) -> dict[str, Any]:
    tested = experiment.tested
    mean, units = np.sort(experiment.truth).mean(), experiment.units[tested.places]
    return {"metrics": regression_metrics(tested, mean, units, experiment.describe())}


def regression_metrics(tested: Tested, mean: float, units: np.ndarray, how: str) -> pa.Table:
    """With the verdict in a note, which `how` begins."""
    table = metric_table(_figures(tested, mean), units)
    mae, _, _, baseline, *_ = table.to_pylist()
    span = "" if mae["low"] is None else f" ({mae['low']:,.4g} to {mae['high']:,.4g})"
    note(
        f"{how}: off by {mae['value']:,.4g} on average{span}, against "
        f"{baseline['value']:,.4g} for always answering the mean.",
        public=True,
    )
    return table


def _figures(tested: Tested, overall: float) -> Figures:
    truth = tested.truth
    errors, plain = truth - tested.predicted, truth - tested.training_means
    centred = truth - truth.mean()
    parts = np.array([abs(errors), errors**2, abs(plain), plain**2, centred, centred**2])
    least = 1e-12 * np.mean(centred**2) if truth.min() < truth.max() else np.inf

    def figures(weights: np.ndarray) -> dict[str, np.ndarray]:
        means = np.einsum("pi,ij->pj", parts, weights) / weights.sum(axis=0)
        mae, squared, baseline, baseline_squared, drift, spread = means
        variance = spread - drift**2
        return {
            "mae": mae,
            "rmse": np.sqrt(squared),
            "r2": np.where(variance > least, 1 - squared / variance, np.nan),
            "baseline": baseline,
            "baseline_rmse": np.sqrt(baseline_squared),
            # The drift of the rows as they are is 0, but for rounding.
            "mean": overall + drift * (weights != 1).any(axis=0),
        }

    return figures
