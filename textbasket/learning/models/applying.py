"""New rows labelled by a model, just fitted or saved earlier."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.core.notes import warn
from textbasket.learning.fitting import map_fits, map_quietly
from textbasket.learning.models.model import Inputs, Model
from textbasket.learning.rows import Rows
from textbasket.text.tables import labels

R = TypeVar("R")
_ROWS_AT_A_TIME = 1 << 14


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
    parts = in_parts(model, new, lambda found, scores: pa.table(answers(found, scores, classes)))
    return pa.concat_tables(parts).combine_chunks().add_column(0, "id", new.ids)


def in_parts(model: Model, new: Rows, keep: Callable[[np.ndarray, np.ndarray], R]) -> list[R]:
    """`keep` of the predictions and scores of some rows at a time."""

    def label(first: int) -> R:
        some = np.arange(first, min(first + _ROWS_AT_A_TIME, len(new)))
        return keep(*model.apply(Inputs(new.counts, new.vectors)[some]))

    run = map_quietly if model.method.can_be_saved else map_fits
    return run(label, range(0, len(new), _ROWS_AT_A_TIME), "Predicting")
