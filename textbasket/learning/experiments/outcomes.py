"""The tables and notes that `classify` and `regress` have in common."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.notes import note, warn
from textbasket.learning.experiments.evaluation import Experiment
from textbasket.learning.models.applying import answers, predictions
from textbasket.learning.models.explaining import feature_table, rule_table
from textbasket.learning.models.saving import save_model
from textbasket.learning.rows import Rows
from textbasket.text.tables import labels

_RULES_IN_NOTE = 20


def all_tables(
    experiment: Experiment,
    classes: pa.Array | None,
    score: Callable[[], dict[str, Any]],
) -> dict[str, Any]:
    """`score` tests the method and gives the stage's own tables. With --predict, the new rows'
    labels come first. With that or --save, rows too few for a test are still learned from."""
    rows, training, new = experiment.rows, experiment.training, None
    if training.predict is not None:
        new = rows.others(training.predict)
    tables: dict[str, Any] = {}
    try:
        tables = score()
    except DataError as error:
        if new is None and training.save is None:
            raise
        warn(f"The model is untested. {error}", public="The model is untested.")
    else:
        tables["folds"] = experiment.fold_table
        tables["predictions" if new is None else "tested"] = partial(_tested, experiment, classes)
        if training.learning_curve:
            tables["learning"] = experiment.learning_curve
        if training.tune:
            chosen = ", ".join(map(str, experiment.tested.settings))
            note(
                f"--tune chose, fold by fold, {experiment.learner.method.setting} = {chosen}.",
                public=True,
            )
    tables["features"] = lambda: feature_table(experiment.model, rows.shown, classes)
    if experiment.learner.method.name == "tree":
        tables["rules"] = rule_table(experiment.model, rows.shown, classes)
        _note_rules(tables["rules"], rows)
    if new is not None:
        tables = {"predictions": predictions(experiment.model, new, classes)} | tables
    if training.save:
        save_model(training.save, experiment.model, rows, classes)
        note(f"Saved the model to {training.save}.")
    return tables


def _tested(experiment: Experiment, classes: pa.Array | None) -> pa.Table:
    tested = experiment.tested
    columns = {
        "id": labels(tested.places, experiment.rows.ids),
        "actual": tested.truth if classes is None else labels(tested.truth, classes),
        **answers(tested.predicted, tested.scores, classes),
        "fold": tested.folds,
    }
    return pa.table(columns).take(np.argsort(tested.places))


def _note_rules(rules: pa.Table, rows: Rows) -> None:
    lines = [f"The tree of all {rows.several(len(rows))}, as rules (--table rules):"]
    for rule in rules.slice(0, _RULES_IN_NOTE).to_pylist():
        support = rows.several(rule["count"])
        if "confidence" in rule:
            outcome = f"{rule['predicted']} ({rule['confidence']:.0%} of {support})"
        else:
            outcome = f"{rule['predicted']:,.6g} (the mean of {support})"
        lines.append(f"{rule['rule']} → {outcome}")
    if len(rules) > _RULES_IN_NOTE:
        lines.append(f"and {len(rules) - _RULES_IN_NOTE:,} more")
    note("\n  ".join(lines))
