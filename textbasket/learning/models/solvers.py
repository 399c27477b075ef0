"""The default learners for documents. Unlike scikit-learn's, they start at once, and folds can
be fitted side by side."""

import numpy as np
from scipy.sparse import csr_array

from textbasket.algebra import kernel_arrays
from textbasket.execution.instructions import prefetch
from textbasket.execution.kernels import lean_helper, lean_kernel

_MOST_PASSES = 1000
# How far a margin may be off. Where a pass is cheap, the fit goes on for longer.
_TOLERANCES, _TOLERANCE_A_PRODUCT = (0.01, 0.2), 5e-9
_RESIDUAL_TOLERANCE = 1e-4
_CELLS_IN_A_CACHE_LINE = 16


def svm_weights(
    matrix: csr_array, truth: np.ndarray, classes: int, c: float, seed: int, jointly: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """A column of weights and a bias for each class.

    This is LIBLINEAR's problem and method: each class against the rest, with the squared hinge
    loss, by coordinate descent on the dual. But one pass over the rows serves all the classes. It
    is quick for rows of about length 1. With `jointly`, a row's class must instead lead each other
    class by the margin, as Weston and Watkins have it.
    """
    rows, features = matrix.shape
    # Of two classes, the second's column says it all.
    first = int(classes == 2)
    if jointly and first:
        jointly, c = False, 2 * c
    weights = np.zeros((features + 1, classes - first), np.float32)
    duals = np.zeros((rows, classes - first), np.float32)
    cells = kernel_arrays(matrix, np.float32)
    own, random = truth.astype(np.int64) - first, np.random.default_rng(seed)
    tolerance = np.clip(matrix.nnz * duals.shape[1] * _TOLERANCE_A_PRODUCT, *_TOLERANCES)
    for _ in range(_MOST_PASSES):
        order, margins = random.permutation(rows), weights[-1].copy()
        steepest = _descend(*cells, own, order, 0.5 / c, jointly, duals, weights, margins)
        if steepest < tolerance:
            break
    if first:
        weights = np.hstack([-weights, weights])
    return weights[:-1], weights[-1]


@lean_kernel
def _descend(
    starts: np.ndarray,
    features: np.ndarray,
    values: np.ndarray,
    own: np.ndarray,
    order: np.ndarray,
    softness: float,
    jointly: bool,
    duals: np.ndarray,
    weights: np.ndarray,
    margins: np.ndarray,
) -> float:
    """One pass. It gives the steepest slope that it met. The last row of `weights` is the bias."""
    steepest, bias, classes = 0.0, weights[-1], len(margins)
    last = len(order) - 1
    for turn, row in enumerate(order):
        # Rows come in a random order, so most of the time would go in waiting for memory.
        later = order[min(turn + 2, last)]
        prefetch(starts, order[min(turn + 4, last)])
        prefetch(own, later)
        _prefetch_row(duals, later)
        for cell in range(starts[later], starts[later + 1], _CELLS_IN_A_CACHE_LINE):
            prefetch(features, cell)
            prefetch(values, cell)
        columns, cells = (
            features[starts[row] : starts[row + 1]],
            values[starts[row] : starts[row + 1]],
        )
        for one in range(classes):
            margins[one] = bias[one]
        size = 1.0
        for cell in range(len(cells)):
            _prefetch_row(weights, columns[cell])
            size += cells[cell] * cells[cell]
        _add_products(margins, weights, columns, cells)
        mine, gained = own[row], 0.0
        curvature = (1 + jointly) * size + softness
        for one in range(classes):
            if jointly and one == mine:
                continue
            sign, dual = 1 if one == mine else -1, duals[row, one]
            lead = margins[mine] + gained * size if jointly else 0
            slope = lead + sign * margins[one] - 1 + softness * dual
            if dual == 0 and slope >= 0:
                continue
            steepest = max(steepest, abs(slope))
            duals[row, one] = max(dual - slope / curvature, 0)
            gained += duals[row, one] - dual
            _add(weights, one, columns, cells, sign * (duals[row, one] - dual))
        if jointly and gained:
            _add(weights, mine, columns, cells, gained)
    return steepest


@lean_helper
def _prefetch_row(matrix: np.ndarray, row: int) -> None:
    first = np.intp(row) * matrix.shape[1]
    prefetch(matrix, first)
    prefetch(matrix, first + matrix.shape[1] - 1)


@lean_helper
def _add_products(
    margins: np.ndarray, weights: np.ndarray, columns: np.ndarray, cells: np.ndarray
) -> None:
    """Four cells at a time, since each addition to a margin must wait for the one before."""
    even = len(cells) // 4 * 4
    for cell in range(0, even, 4):
        a, b = weights[columns[cell]], weights[columns[cell + 1]]
        c, d = weights[columns[cell + 2]], weights[columns[cell + 3]]
        p, q, r, s = cells[cell], cells[cell + 1], cells[cell + 2], cells[cell + 3]
        for one in range(len(margins)):
            margins[one] += (p * a[one] + q * b[one]) + (r * c[one] + s * d[one])
    for cell in range(even, len(cells)):
        a, p = weights[columns[cell]], cells[cell]
        for one in range(len(margins)):
            margins[one] += p * a[one]


@lean_helper
def _add(
    weights: np.ndarray, one: int, columns: np.ndarray, cells: np.ndarray, times: float
) -> None:
    step = np.float32(times)
    weights[-1, one] += step
    for cell in range(len(cells)):
        weights[columns[cell], one] += step * cells[cell]


def ridge_weights(matrix: csr_array, truth: np.ndarray, alpha: float) -> tuple[np.ndarray, float]:
    """The weights, and a bias that bears no penalty, by conjugate gradients."""
    cells = starts, columns, values = kernel_arrays(matrix, np.float64)
    weights, residual, sums, squares, bent = np.zeros((5, matrix.shape[1]))
    _column_sums(starts, columns, values, truth - truth.mean(), residual, sums, squares)
    # Common terms would slow it down. Half the usual correction for them takes the fewest rounds.
    scales = (squares + alpha) ** -0.5
    direction = scales * residual
    size, enough = _dot(residual, direction), _dot(residual, residual) * _RESIDUAL_TOLERANCE**2
    for _ in range(_MOST_PASSES):
        if _dot(residual, residual) <= enough:
            break
        np.multiply(direction, alpha, out=bent)
        _add_both_ways(*cells, direction, _dot(sums, direction) / len(truth), bent)
        step = size / _dot(direction, bent)
        weights += step * direction
        residual -= step * bent
        scaled = scales * residual
        before, size = size, _dot(residual, scaled)
        direction *= size / before
        direction += scaled
    return weights, float(truth.mean() - _dot(sums, weights) / len(truth))


@lean_kernel
def _column_sums(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    truth: np.ndarray,
    products: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
) -> None:
    for row in range(len(truth)):
        for cell in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            column, value = columns[cell], values[cell]
            products[column] += value * truth[row]
            sums[column] += value
            squares[column] += value * value


@lean_kernel
def _add_both_ways(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    direction: np.ndarray,
    mean: float,
    sums: np.ndarray,
) -> None:
    """Add X' (X direction - mean), reading each row once."""
    for row in range(len(starts) - 1):
        first, end, fitted = np.uint64(starts[row]), np.uint64(starts[row + 1]), -mean
        for cell in range(first, end):
            fitted += values[cell] * direction[columns[cell]]
        for cell in range(first, end):
            sums[columns[cell]] += values[cell] * fitted


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    # BLAS would add in an order that depends on its threads.
    return float(np.einsum("i,i", first, second))
