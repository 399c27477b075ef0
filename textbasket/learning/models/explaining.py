"""What a fitted model learned: its weightiest features, and a tree's rules."""

from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.core.notes import note
from textbasket.learning.models.model import Model
from textbasket.learning.rows import Rows

_FEATURES_EACH = 25
_LEAF = -1


def feature_table(model: Model, rows: Rows, classes: pa.Array | None) -> pa.Table:
    """A linear model's weights for each class, or else importances for all classes at once."""
    weights, owners = _weights(model)
    strength = np.abs(weights) if classes is None else weights
    most = _FEATURES_EACH * (1 if len(weights) > 1 else 2)
    best = np.argsort(-strength, axis=1, kind="stable")[:, :most]
    owner, place = np.nonzero(np.take_along_axis(strength, best, 1) > 0)
    feature = best[owner, place]
    table = {
        "feature": rows.shown.take(model.weighting.kept[feature]),
        "weight": weights[owner, feature],
    }
    if classes is None:
        return pa.table(table)
    named = pa.nulls(len(owner), pa.string()) if owners is None else classes.take(owners[owner])
    return pa.table({"class": named} | table)


def _weights(model: Model) -> tuple[np.ndarray, np.ndarray | None]:
    estimator = model.estimator
    if hasattr(estimator, "steps"):
        return estimator[0].inverse_transform(estimator[1].feature_importances_[None]), None
    if hasattr(estimator, "feature_importances_"):
        return estimator.feature_importances_[None], None
    if hasattr(estimator, "feature_log_prob_"):
        logs = estimator.feature_log_prob_
        return logs - (logs.sum(axis=0) - logs) / (len(logs) - 1), estimator.classes_
    if not hasattr(estimator, "coef_"):
        note("This model weighs no features. Try --method svm or tree.", public=True)
        return np.empty((0, 0)), None
    weights = np.atleast_2d(estimator.coef_)
    if not model.classes:
        return weights * model.spread, None
    return np.vstack([-weights, weights]) if len(weights) == 1 else weights, estimator.classes_


def rule_table(model: Model, rows: Rows, classes: pa.Array | None) -> pa.Table:
    """A rule for each leaf of a tree; exactly one fits any row."""
    tree = getattr(model.estimator, "tree_", None)
    if tree is None:
        return pa.table({"rule": pa.array([], pa.string())})
    names = rows.shown.take(model.weighting.kept)
    rules: list[dict[str, Any]] = []
    pending: list[tuple[int, list[str], list[str]]] = [(0, [], [])]
    while pending:
        node, has, lacks = pending.pop()
        if tree.children_left[node] != _LEAF and not _is_unanimous(tree, node, classes):
            name = names[tree.feature[node]].as_py()
            pending.append((tree.children_left[node], has, [*lacks, name]))
            pending.append((tree.children_right[node], [*has, name], lacks))
            continue
        value, count = tree.value[node, 0], int(tree.n_node_samples[node])
        rule: dict[str, Any] = {"rule": _worded(has, lacks)}
        if classes is None:
            rule |= {"predicted": value[0] * model.spread + model.centre, "count": count}
        else:
            predicted = classes[model.estimator.classes_[value.argmax()]].as_py()
            rule |= {"predicted": predicted, "count": count, "confidence": value.max()}
        rules.append(rule)
    return pa.Table.from_pylist(rules)


def _is_unanimous(tree: Any, node: int, classes: pa.Array | None) -> bool:
    """Whether all the leaves below give one class, so that one shorter rule says the same."""
    pending, answers = [node], set()
    while pending and classes is not None:
        node = pending.pop()
        if tree.children_left[node] == _LEAF:
            answers.add(tree.value[node, 0].argmax())
        else:
            pending += [tree.children_left[node], tree.children_right[node]]
    return len(answers) == 1


def _worded(has: list[str], lacks: list[str]) -> str:
    present = [f"has {' and '.join(has)}"] if has else []
    absent = [f"{'none of' if len(lacks) > 1 else 'no'} {', '.join(lacks)}"] if lacks else []
    return "; ".join(present + absent) or "always"
