"""A model of `classify` or `regress` in a model file. docs/learning.md gives the format."""

from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pyarrow as pa

from textbasket.learning.from_baskets import BasketReading
from textbasket.learning.from_documents import DocumentReading
from textbasket.learning.models.methods import METHODS
from textbasket.learning.models.model import Encoding, Model
from textbasket.learning.models.predictors import LEAF, Linear, Tree
from textbasket.learning.options import ModelOptions
from textbasket.learning.rows import Reading, Rows
from textbasket.learning.weighting import Weighting
from textbasket.writing.model_files import ModelFormat, SavedModel

VERSION = 1


@dataclass(frozen=True)
class Saved:
    model: Model
    reading: Reading
    shown: pa.Array
    label: str
    classes: pa.Array | None


def save_model(path: Path, model: Model, rows: Rows, classes: pa.Array | None) -> None:
    encoding, predictor, kept = model.encoding, model.predictor, model.encoding.weighting.kept
    assert rows.label is not None and isinstance(predictor, Linear | Tree)
    header = rows.others.fields() | {
        "label": rows.label.name,
        "classes": None if classes is None else classes.to_pylist(),
        "method": model.method.name,
        "setting": model.setting,
        "features": rows.features.take(kept).to_pylist(),
        "shown": None if rows.shown is rows.features else rows.shown.take(kept).to_pylist(),
        "tf": encoding.weighting.tf,
        "vector_length": encoding.length,
        "centre": model.centre,
        "spread": model.spread,
    }
    arrays = {"idf": encoding.weighting.idf}
    arrays |= {part.name: getattr(predictor, part.name) for part in fields(predictor)}
    if encoding.origin is not None:
        arrays["origin"] = encoding.origin
    ModelFormat("regress" if classes is None else "classify", VERSION).save(path, header, arrays)


def load_model(path: Path, stage: str, options: ModelOptions) -> Saved:
    """`options` say how to read the new rows."""
    with ModelFormat(stage, VERSION).open(path) as saved:
        features = pa.array(saved.texts("features"), pa.string())
        shown = (
            features
            if saved.fields["shown"] is None
            else pa.array(saved.texts("shown"), pa.string())
        )
        classes = pa.array(saved.texts("classes"), pa.string()) if stage == "classify" else None
        saved.require(len(features.unique()) == len(features) == len(shown))
        saved.require(classes is None or len(classes) > 1)
        model = _model(saved, len(features), 0 if classes is None else len(classes))
        kind = saved.field("rows", str)
        saved.require(kind in ("documents", "baskets", "customers"))
        embeds = kind == "documents" and saved.fields["embedding"] is not None
        saved.require(embeds == (model.encoding.origin is not None))
        opener = DocumentReading.saved if kind == "documents" else BasketReading.saved
        reading = opener(saved, features, options)
        return Saved(model, reading, shown, saved.field("label", str), classes)


def _model(saved: SavedModel, features: int, classes: int) -> Model:
    method, tf = METHODS[saved.field("method", str)], saved.fields["tf"]
    saved.require(method.can_be_saved and tf in (None, "count", "relative", "log", "binary"))
    weighting = Weighting(np.arange(features), tf, _floats(saved, "idf", features))
    saved.require((weighting.idf > 0).all())
    origin = _floats(saved, "origin", None) if "origin" in saved.arrays else None
    width, outputs = features + (0 if origin is None else len(origin)), max(classes, 1)
    predictor: Linear | Tree
    if "weights" in saved.arrays:
        weights, bias = _floats(saved, "weights", width, outputs), _floats(saved, "bias", outputs)
        predictor = Linear(weights, bias, float(saved.array("sharpness").item()))
        saved.require(0 <= predictor.sharpness <= 1)
    else:
        predictor = _tree(saved, width, outputs)
    length, centre, spread = (saved.field(n, float) for n in ("vector_length", "centre", "spread"))
    saved.require(np.isfinite([length, centre, spread]).all())
    encoding, setting = Encoding(weighting, origin, length), saved.field("setting", float)
    return Model(method, setting, encoding, predictor, classes, np.arange(classes), centre, spread)


def _tree(saved: SavedModel, width: int, outputs: int) -> Tree:
    nodes = len(saved.array("left", None))
    whole = [saved.array(name, nodes) for name in ("left", "right", "feature", "counts")]
    saved.require(all(one.dtype.kind == "i" for one in whole))
    left, right, feature, counts = whole
    forks = np.flatnonzero(left != LEAF)
    # Every node but the root has one parent, which comes before it, so every walk ends.
    saved.require(np.array_equal(np.sort([*left[forks], *right[forks]]), np.arange(1, nodes)))
    saved.require(nodes and (np.minimum(left, right)[forks] > forks).all())
    saved.require(((feature[forks] >= 0) & (feature[forks] < width)).all())
    threshold, values = _floats(saved, "threshold", nodes), _floats(saved, "values", nodes, outputs)
    return Tree(
        left, right, feature, threshold, values, counts, _floats(saved, "importances", width)
    )


def _floats(saved: SavedModel, name: str, *shape: int | None) -> np.ndarray:
    array = saved.array(name, *shape)
    saved.require(array.dtype in (np.float32, np.float64))
    return array
