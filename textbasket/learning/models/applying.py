"""New rows labelled by a model, just fitted or saved earlier."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import muted, note, warn
from textbasket.core.options import declare_group, flag_of
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.learning.fitting import map_fits, map_quietly
from textbasket.learning.from_baskets import BasketReading
from textbasket.learning.from_documents import DocumentReading
from textbasket.learning.models.explaining import feature_table, rule_table
from textbasket.learning.models.model import Inputs, Model
from textbasket.learning.models.saving import Saved, load_model
from textbasket.learning.options import ModelOptions, is_given
from textbasket.learning.rows import Rows
from textbasket.reading.names import first_present
from textbasket.text.options import CorpusOptions, WordOptions
from textbasket.text.tables import labels
from textbasket.text.words.settings import Words

_ROWS_AT_A_TIME = 1 << 14
_FOR_FITTING = ("save", "predict", "tune", "folds", "fold_by", "holdout", "learning_curve")


def answers(predicted: np.ndarray, scores: np.ndarray, classes: pa.Array | None) -> dict[str, Any]:
    if classes is None:
        return {"predicted": predicted}
    own_scores = scores[np.arange(len(scores)), predicted]
    return {"predicted": labels(predicted, classes), "score": own_scores}


def predictions(model: Model, new: Rows, classes: pa.Array | None) -> pa.Table:
    if not len(new):
        raise DataError(f"{new.source} has no {new.noun}s to label.")
    blank = np.diff(new.counts[:, model.encoding.weighting.kept].indptr) == 0
    if new.vectors is not None:
        blank &= ~new.vectors.any(axis=1)
    if blank.any():
        warn(
            f"The prediction is a mere guess for {new.several(blank.sum())} of {new.source} with "
            f"no {new.feature_noun} that the model knows.",
            public=True,
        )

    def label(first: int) -> pa.Table:
        some = np.arange(first, min(first + _ROWS_AT_A_TIME, len(new)))
        return pa.table(answers(*model.apply(Inputs(new.counts, new.vectors)[some]), classes))

    run = map_quietly if model.method.can_be_saved else map_fits
    parts = run(label, range(0, len(new), _ROWS_AT_A_TIME), "Predicting")
    return pa.concat_tables(parts).combine_chunks().add_column(0, "id", new.ids)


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
    model, classes, rows = saved.model, saved.classes, saved.reading(source)
    origin = model.encoding.origin
    if origin is not None and rows.vectors is not None and rows.vectors.shape[1] != len(origin):
        raise DataError(
            f"The model was fitted to vectors of {len(origin):,} numbers, and --vectors has "
            f"{rows.vectors.shape[1]:,}. Make them with the same encoder."
        )
    tables = {
        "predictions": predictions(model, rows, classes),
        "features": partial(feature_table, model, saved.shown, classes),
    }
    if model.method.name == "tree":
        tables["rules"] = partial(rule_table, model, saved.shown, classes)
    note(f"Predicted {saved.label} for {rows.several(len(rows))} by {model.method.title}.")
    return Result(tables, personal=rows.personal)


def _settled(saved: Saved, options: ModelOptions) -> dict[str, object]:
    """The one value that each option may have. None allows none."""
    reading, encoding = saved.reading, saved.model.encoding
    for_words = declare_group(WordOptions).keys() - declare_group(CorpusOptions).keys()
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
