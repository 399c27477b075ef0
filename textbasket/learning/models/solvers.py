"""The default learners for documents. Unlike scikit-learn's, they start at once, and folds can
be fitted side by side."""

import numpy as np
from scipy.sparse import csr_array

from textbasket.execution.kernels import kernel

_MOST_PASSES = 1000
_MARGIN_TOLERANCE = 0.1
_RESIDUAL_TOLERANCE = 1e-4


def svm_weights(
    matrix: csr_array, truth: np.ndarray, classes: int, c: float, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """A column of weights and a bias for each class against the rest.

    This is LIBLINEAR's problem and method: the squared hinge loss, by coordinate descent on the
    dual. But one pass over the rows serves all the classes. It is quick for rows of about length 1.
    """
    rows, features = matrix.shape
    # Of two classes, the second's column says it all.
    first = int(classes == 2)
    weights = np.zeros((features + 1, classes - first), np.float32)
    duals = np.zeros((rows, classes - first), np.float32)
    cells = (
        matrix.indptr.astype(np.int64),
        matrix.indices.astype(np.uint32),
        matrix.data.astype(np.float32),
    )
    own, random = truth.astype(np.int64) - first, np.random.default_rng(seed)
    for _ in range(_MOST_PASSES):
        order, margins = random.permutation(rows), weights[-1].copy()
        if _descend(*cells, own, order, 0.5 / c, duals, weights, margins) < _MARGIN_TOLERANCE:
            break
    if first:
        weights = np.hstack([-weights, weights])
    return weights[:-1], weights[-1]


@kernel
def _descend(
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    own: np.ndarray,
    order: np.ndarray,
    softness: float,
    duals: np.ndarray,
    weights: np.ndarray,
    margins: np.ndarray,
) -> float:
    """One pass. It gives the steepest slope that it met. The last row of `weights` is the bias."""
    steepest, bias, classes = 0.0, weights[-1], len(margins)
    for row in order:
        columns, cells = (
            features[starts[row] : starts[row + 1]],
            values[starts[row] : starts[row + 1]],
        )
        for one in range(classes):
            margins[one] = bias[one]
        curvature = 1 + softness
        for cell in range(len(cells)):
            column, value = columns[cell], cells[cell]
            curvature += value * value
            for one in range(classes):
                margins[one] += value * weights[column, one]
        for one in range(classes):
            sign, dual = 1 if one == own[row] else -1, duals[row, one]
            slope = sign * margins[one] - 1 + softness * dual
            if dual == 0 and slope >= 0:
                continue
            steepest = max(steepest, abs(slope))
            duals[row, one] = max(dual - slope / curvature, 0)
            step = np.float32(sign * (duals[row, one] - dual))
            bias[one] += step
            for cell in range(len(cells)):
                weights[columns[cell], one] += step * cells[cell]
    return steepest


def ridge_weights(matrix: csr_array, truth: np.ndarray, alpha: float) -> tuple[np.ndarray, float]:
    """The weights, and a bias that bears no penalty, by conjugate gradients."""
    weights, across = np.zeros(matrix.shape[1]), matrix.T
    direction = residual = across @ (truth - truth.mean())
    size = _dot(residual, residual)
    enough = size * _RESIDUAL_TOLERANCE**2
    for _ in range(_MOST_PASSES):
        if size <= enough:
            break
        fitted = matrix @ direction
        bent = across @ (fitted - fitted.mean()) + alpha * direction
        step = size / _dot(direction, bent)
        weights += step * direction
        residual = residual - step * bent
        before, size = size, _dot(residual, residual)
        direction = residual + size / before * direction
    return weights, float(np.mean(truth - matrix @ weights))


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    # BLAS would add in an order that depends on its threads.
    return float(np.einsum("i,i", first, second))
