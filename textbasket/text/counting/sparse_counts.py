"""Counts of features in documents, as compressed rows. Every step is a counting sort."""

from typing import NamedTuple

import numpy as np

from textbasket.execution.kernels import lean_kernel


class Cells(NamedTuple):
    """Row r holds `columns[starts[r] : starts[r + 1]]`, each as often as `counts` says."""

    starts: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    def spread(self, per_row: np.ndarray) -> np.ndarray:
        """Something known of each row, for each cell."""
        return np.repeat(per_row, np.diff(self.starts))

    def packed(self) -> "Cells":
        """In the narrowest integers that hold them, to wait for the other parts."""
        return Cells(*(one.astype(np.min_scalar_type(one.max(initial=0))) for one in self))


def count_cells(features: np.ndarray, firsts: np.ndarray, width: int) -> Cells:
    """Row r counts `features[firsts[r] : firsts[r + 1]]`, but not the negative ones."""
    starts = np.zeros(len(firsts), np.int64)
    present, columns, counts = np.empty((3, len(features) + 1), np.int32)
    _count(features, firsts, np.full(width, -1, np.int64), present, starts, columns, counts)
    return Cells(starts, columns[: starts[-1]].copy(), counts[: starts[-1]].copy())


def sort_cells(cells: Cells, renamed: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Fill `columns` with the cells' new names, each row in order. Gives the counts to match."""
    cells = Cells(cells.starts.astype(np.int64), *(one.astype(np.int32) for one in cells[1:]))
    order = np.argsort(renamed)
    sizes = np.bincount(cells.columns, minlength=len(renamed))[order]
    places = np.empty(len(renamed), np.int64)
    places[order] = np.cumsum(sizes) - sizes
    by_column = np.empty((len(columns), 3), np.int32)
    _sort(*cells, renamed, places, by_column, cells.starts.copy(), columns)
    return cells.counts


@lean_kernel
def _count(
    features: np.ndarray,
    firsts: np.ndarray,
    last_cell: np.ndarray,
    present: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
) -> None:
    filled = 0
    for row in range(len(firsts) - 1):
        # Both loops avoid branches, which would be taken at random.
        size = 0
        for at in range(firsts[row], firsts[row + 1]):
            present[size] = features[at]
            size += features[at] >= 0
        for at in range(size):
            feature = present[at]
            is_new = last_cell[feature] < starts[row]
            cell = filled if is_new else last_cell[feature]
            columns[filled], counts[filled] = feature, 0
            counts[cell] += 1
            last_cell[feature] = cell
            filled += is_new
        starts[row + 1] = filled


@lean_kernel
def _sort(
    starts: np.ndarray,
    old_columns: np.ndarray,
    counts: np.ndarray,
    renamed: np.ndarray,
    places: np.ndarray,
    by_column: np.ndarray,
    next_in_row: np.ndarray,
    columns: np.ndarray,
) -> None:
    for row in range(len(starts) - 1):
        for cell in range(starts[row], starts[row + 1]):
            column = old_columns[cell]
            place = places[column]
            places[column] += 1
            by_column[place, 0], by_column[place, 1] = row, renamed[column]
            by_column[place, 2] = counts[cell]
    for place in range(len(by_column)):
        cell = next_in_row[by_column[place, 0]]
        next_in_row[by_column[place, 0]] += 1
        columns[cell], counts[cell] = by_column[place, 1], by_column[place, 2]
