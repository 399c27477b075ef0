"""Some of a `Ragged`'s lists, copied on threads. Apart, so that reading needs no numba."""

import numpy as np

from textbasket.execution.instructions import prefetch
from textbasket.execution.kernels import lean_kernel
from textbasket.execution.threads import map_threads

_BLOCK_ROWS = 1 << 16
_AHEAD = 8


def gathered(
    offsets: np.ndarray, members: np.ndarray, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    starts = offsets.take(rows)
    bounds = np.zeros(len(rows) + 1, np.int64)
    np.cumsum(offsets[1:].take(rows) - starts, out=bounds[1:])
    members, copied = np.require(members, np.int32, ["C", "W"]), np.empty(bounds[-1], np.int32)

    def copy(first: int) -> None:
        _copy(members, starts[first : first + _BLOCK_ROWS], bounds[first:], copied)

    list(map_threads(copy, range(0, len(rows), _BLOCK_ROWS), "Listing"))
    return bounds, copied


@lean_kernel
def _copy(members: np.ndarray, starts: np.ndarray, bounds: np.ndarray, copied: np.ndarray) -> None:
    for row in range(len(starts)):
        prefetch(members, starts[min(row + _AHEAD, len(starts) - 1)])
        distance = starts[row] - bounds[row]
        for place in range(bounds[row], bounds[row + 1]):
            copied[np.uint64(place)] = members[np.uint64(place + distance)]
