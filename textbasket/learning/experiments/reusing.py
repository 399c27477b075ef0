"""--model: a saved model labels new rows, and is scored on those that have a label."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import listed, muted, note, warn
from textbasket.core.options import flag_of
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.learning.experiments.class_metrics import ClassMetrics
from textbasket.learning.experiments.classification import classification_metrics
from textbasket.learning.experiments.evaluation import Tested
from textbasket.learning.experiments.regression import label_numbers, regression_metrics
from textbasket.learning.from_baskets import BasketReading
from textbasket.learning.from_documents import DocumentReading
from textbasket.learning.models.applying import in_parts, predictions
from textbasket.learning.models.explaining import feature_table, rule_table
from textbasket.learning.models.saving import Saved, load_model
from textbasket.learning.options import ModelOptions, is_given
from textbasket.learning.rows import Rows
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK, places_in
from textbasket.reading.values.spelling import spelling_keys
from textbasket.text.options import word_option_names
from textbasket.text.words.settings import Words

_FOR_FITTING = ("save", "predict", "tune", "folds", "fold_by", "holdout", "learning_curve")


def apply_saved(
    path: Path, stage: str, source: Source, options: ModelOptions, own: Mapping[str, object]
) -> Result:
    """`own` has the stage's own parameters, as they were given."""
    given = {name: value for name, value in {**options, **own}.items() if is_given(value)}
    for name in (*_FOR_FITTING, "positive", "benefit", "cost"):
        if name in given:
            raise UsageError(
                f"--model labels the source with a model as it is, so it takes no {flag_of(name)}."
            )
    saved = load_model(path, stage, options)
    same_label = first_present([saved.label], [str(own["label"])])
    settled = _settled(saved, options) | {"label": own["label"] if same_label else None}
    for name, value in settled.items():
        if name in given and given[name] != value:
            raise UsageError(
                f"{path} holds its own label, method and features, so {flag_of(name)} can't "
                f"change them. Leave out {flag_of(name)}, or fit a new model without --model."
            )
    model, classes, rows = saved.model, saved.classes, saved.reading(source, saved.label)
    origin = model.encoding.origin
    if origin is not None and rows.vectors is not None and rows.vectors.shape[1] != len(origin):
        raise DataError(
            f"The model was fitted to vectors of {len(origin):,} numbers, and --vectors has "
            f"{rows.vectors.shape[1]:,}. Make them with the same encoder."
        )
    tables: dict[str, object] = {
        "predictions": predictions(model, rows, classes),
        "features": partial(feature_table, model, saved.shown, classes),
    }
    if model.method.name == "tree":
        tables["rules"] = partial(rule_table, model, saved.shown, classes)
    note(f"Predicted {saved.label} for {rows.several(len(rows))} by {model.method.title}.")
    if rows.label is not None and (rows.label.codes != BLANK).any():
        try:
            tables["metrics"] = _metrics(saved, rows, options)
        except DataError as error:
            warn(
                f"The predictions are not scored. {error}", public="The predictions are not scored."
            )
    return Result(tables, personal=rows.personal)


def _settled(saved: Saved, options: ModelOptions) -> dict[str, object]:
    """The one value that each option may have. None allows none."""
    reading, encoding = saved.reading, saved.model.encoding
    for_words = word_option_names()
    settled: dict[str, object] = dict.fromkeys([*sorted(for_words), "ngrams", "per"])
    kind = "words" if encoding.origin is None else "both" if len(saved.shown) else "embedding"
    settled |= {"method": saved.model.method.name, "features": kind, "tf": encoding.weighting.tf}
    if isinstance(reading, BasketReading):
        return settled | {"as_": "baskets", "per": "customer" if reading.per_customer else "basket"}
    assert isinstance(reading, DocumentReading)
    words = reading.words
    settled |= {name: value for name, value in vars(words).items() if name in for_words}
    settled |= {"lemma": bool(words.lemma), "lemma_model": words.lemma}
    with muted():
        if Words.of(options | {"language": words.language}, keep=words.keep).stop == words.stop:
            del settled["stopwords"], settled["extra_stopwords"]
    return settled | {"as_": "documents", "ngrams": reading.ngrams}


def _metrics(saved: Saved, rows: Rows, options: ModelOptions) -> pa.Table:
    """How well the model did on the rows that have a label."""
    assert rows.label is not None
    has_label = rows.label.codes != BLANK
    rows = rows if has_label.all() else rows.take(np.flatnonzero(has_label))
    if saved.classes is None:
        rows, truth = label_numbers(rows, options.get("decimal"), "regress", "Check that column.")
    else:
        truth, names = _classes_of(rows, saved.classes)
    parts = zip(*in_parts(saved.model, rows, lambda *found: found), strict=True)
    predicted, scores = map(np.concatenate, parts)
    places, means = np.arange(len(rows)), np.full(len(rows), saved.model.centre)
    how = f"Compared with the {saved.label} of {rows.several(len(rows))} (--table metrics)"
    if saved.classes is None:
        tested = Tested(places, np.ones_like(places), truth, predicted, scores, means, [])
        return regression_metrics(tested, float(truth.mean()), places, how)
    # No row is any likelier than another to be of a class that the model never met.
    scores = np.pad(scores, [(0, 0), (0, len(names) - len(saved.classes))])
    tested = Tested(places, np.ones_like(places), truth, predicted, scores, means, [])
    metrics = ClassMetrics(tested, np.bincount(truth, minlength=len(names)), None, None)
    return classification_metrics(metrics, names, places, how)


def _classes_of(rows: Rows, classes: pa.Array) -> tuple[np.ndarray, list[str]]:
    """Each row's class, among the model's and then any others."""
    rows, label = rows.labelled()
    places = places_in(spelling_keys(classes), spelling_keys(label.values))
    is_new = places == BLANK
    new = label.values.filter(is_new).to_pylist()
    if is_new.all():
        raise DataError(
            f"The column {label.name} of {rows.source} holds {listed(new)}, and the model's "
            f"classes are {listed(classes.to_pylist())}."
        )
    if new:
        said = (
            f"The model never met the class of {rows.several(is_new[label.codes].sum())}, which "
            "the metrics count as wrong"
        )
        warn(f"{said}: {listed(new)}.", public=f"{said}.")
    places = np.where(is_new, len(classes) + np.cumsum(is_new) - 1, places)
    return places[label.codes], classes.to_pylist() + new
