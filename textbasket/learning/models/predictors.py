"""What a learner leaves behind. `Linear` and `Tree` are plain arrays, which can be saved.

`outputs` gives a column for each class, or one for a number. A row's outputs never depend on
the other rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from textbasket.algebra import softmax

LEAF = -1


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    """A row for each feature."""
    bias: np.ndarray
    sharpness: float = 0
    """Above 0, the outputs are probabilities: the softmax of this times the sums."""

    def outputs(self, matrix: Any) -> np.ndarray:
        sums = np.asarray(matrix.astype(self.weights.dtype) @ self.weights + self.bias, float)
        return softmax(self.sharpness * sums) if self.sharpness else sums


@dataclass(frozen=True)
class Tree:
    """Each array but the last has an entry for each node. The root is first."""

    left: np.ndarray
    right: np.ndarray
    """Where a row goes if its feature is above the threshold."""
    feature: np.ndarray
    threshold: np.ndarray
    values: np.ndarray
    counts: np.ndarray
    importances: np.ndarray

    @classmethod
    def of(cls, estimator: Any) -> "Tree":
        tree = estimator.tree_
        nodes = tree.children_left, tree.children_right, tree.feature, tree.threshold
        return cls(*nodes, tree.value[:, 0], tree.n_node_samples, estimator.feature_importances_)

    def outputs(self, matrix: Any) -> np.ndarray:
        nodes = np.zeros(matrix.shape[0], np.int64)
        while len(moving := np.flatnonzero(self.left[nodes] != LEAF)):
            at = nodes[moving]
            above = matrix[moving, self.feature[at]].astype(np.float32) > self.threshold[at]
            nodes[moving] = np.where(above, self.right[at], self.left[at])
        return np.asarray(self.values[nodes])


@dataclass(frozen=True)
class Estimator:
    """One of scikit-learn's, as it is."""

    fitted: Any
    importances: Callable[[], np.ndarray] | None = None

    def outputs(self, matrix: Any) -> np.ndarray:
        if hasattr(self.fitted, "predict_proba"):
            return np.asarray(self.fitted.predict_proba(matrix))
        return np.asarray(self.fitted.predict(matrix)[:, None])


Predictor = Linear | Tree | Estimator
