"""What a fitted model learned: its weightiest features, and a tree's rules."""

from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.notes import note
from textbasket.learning.models.model import Model
from textbasket.learning.models.predictors import LEAF, Linear, Tree

_FEATURES_EACH = 25


def feature_table(model: Model, shown: pa.Array, classes: pa.Array | None) -> pa.Table:
    """A linear model's weights for each class, or else importances for all classes at once."""
    weights, owners = _weights(model)
    strength = np.abs(weights) if classes is None else weights
    most = _FEATURES_EACH * (1 if len(weights) > 1 else 2)
    best = np.argsort(-strength, axis=1, kind="stable")[:, :most]
    owner, place = np.nonzero(np.take_along_axis(strength, best, 1) > 0)
    feature = best[owner, place]
    table = {
        "feature": shown.take(model.encoding.weighting.kept[feature]),
        "weight": weights[owner, feature],
    }
    if classes is None:
        return pa.table(table)
    named = pa.nulls(len(owner), pa.string()) if owners is None else classes.take(owners[owner])
    return pa.table({"class": named} | table)


def _weights(model: Model) -> tuple[np.ndarray, np.ndarray | None]:
    """A row for each of the classes that are given too, or else one row."""
    predictor, words = model.predictor, len(model.encoding.weighting.kept)
    if model.encoding.origin is not None:
        note("The embedding's numbers have no names, so features lists words alone.", public=True)
    if isinstance(predictor, Linear):
        weights = predictor.weights[:words].T.astype(float)
        return weights * model.spread, model.known if model.classes else None
    if isinstance(predictor, Tree):
        return predictor.importances[None, :words], None
    if predictor.importances is None:
        note("This model weighs no features. Try --method svm or tree.", public=True)
        return np.empty((0, 0)), None
    return predictor.importances()[None, :words], None


def rule_table(model: Model, shown: pa.Array, classes: pa.Array | None) -> pa.Table:
    """A rule for each leaf of a tree; exactly one fits any row."""
    tree = model.predictor
    if not isinstance(tree, Tree):
        return pa.table({"rule": pa.array([], pa.string())})
    names = shown.take(model.encoding.weighting.kept)
    rules: list[dict[str, Any]] = []
    pending: list[tuple[int, list[str], list[str]]] = [(0, [], [])]
    while pending:
        node, has, lacks = pending.pop()
        if tree.left[node] != LEAF and not _is_unanimous(tree, node, classes):
            if (feature := tree.feature[node]) < len(names):
                name = names[feature].as_py()
            else:
                name = f"embedding[{feature - len(names) + 1}] > {tree.threshold[node]:.3g}"
            pending.append((tree.left[node], has, [*lacks, name]))
            pending.append((tree.right[node], [*has, name], lacks))
            continue
        value, count = tree.values[node], int(tree.counts[node])
        rule: dict[str, Any] = {"rule": _worded(has, lacks)}
        if classes is None:
            rule |= {"predicted": value[0] * model.spread + model.centre, "count": count}
        else:
            predicted = classes[model.known[value.argmax()]].as_py()
            rule |= {"predicted": predicted, "count": count, "confidence": value.max()}
        rules.append(rule)
    return pa.Table.from_pylist(rules)


def _is_unanimous(tree: Tree, node: int, classes: pa.Array | None) -> bool:
    """Whether all the leaves below give one class, so that one shorter rule says the same."""
    pending, answers = [node], set()
    while pending and classes is not None:
        node = pending.pop()
        if tree.left[node] == LEAF:
            answers.add(tree.values[node].argmax())
        else:
            pending += [tree.left[node], tree.right[node]]
    return len(answers) == 1


def _worded(has: list[str], lacks: list[str]) -> str:
    present = [f"has {' and '.join(has)}"] if has else []
    absent = [f"{'none of' if len(lacks) > 1 else 'no'} {', '.join(lacks)}"] if lacks else []
    return "; ".join(present + absent) or "always"
