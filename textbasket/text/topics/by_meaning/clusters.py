"""k-means makes many small clusters, and Ward's rule merges them into any number of topics.

Both count a point by its copies, which scikit-learn's and SciPy's Ward can't.
"""

from functools import partial

import numpy as np
from scipy.sparse import csr_array

from textbasket.algebra import in_blocks, nearest_centres
from textbasket.execution.threads import map_threads

_ROUNDS = 15


class Tree:
    """Clusterings of the points, of every size up to `most`."""

    def __init__(self, points: np.ndarray, copies: np.ndarray, most: int, seed: int) -> None:
        self._points, self._copies = points, copies
        starts = _spread_out(points, copies, min(max(3 * most, 250), len(points)), seed)
        self._leaves = self._settled(_nearest(points, points[starts]), most)
        self.most = min(most, int(self._leaves.max()) + 1)
        self._merges = _ward(self._centres(self._leaves), np.bincount(self._leaves, copies))

    def cut(self, size: int) -> np.ndarray:
        """Each point's cluster, when that many are left."""
        return self._owners(size)[self._leaves]

    def modularities(self, graph: csr_array, sizes: list[int]) -> np.ndarray:
        """For each cut, the share of links that stay inside a cluster, less that due to chance.

        Chance counts for up to twice as much in a large corpus, which can bear finer topics.
        """
        resolution = np.clip(np.log10(len(self._leaves) / 100), 1, 2)
        of_leaves, found = _links(graph, self._leaves), []
        for size in sizes:
            links = _links(of_leaves, self._owners(size)).toarray().astype(float)
            links /= links.sum()
            found.append(np.trace(links) - resolution * np.square(links.sum(axis=1)).sum())
        return np.array(found)

    def _owners(self, size: int) -> np.ndarray:
        """Each leaf's cluster."""
        owners = np.arange(len(self._merges) + 1)
        for kept, gone in self._merges[: max(len(owners) - size, 0)]:
            owners[owners == gone] = kept
        return _renumbered(owners)

    def clusters(self, size: int) -> np.ndarray:
        """As `cut`, after points have moved to the nearest centre."""
        return self._settled(self.cut(size), size)

    def _settled(self, labels: np.ndarray, fewest: int) -> np.ndarray:
        for _ in range(_ROUNDS):
            moved = _nearest(self._points, self._centres(labels))
            if moved.max() + 1 < fewest or np.array_equal(moved, labels):
                break
            labels = moved
        return labels

    def _centres(self, labels: np.ndarray) -> np.ndarray:
        members = membership(labels, self._copies)
        return np.asarray(members @ self._points / members.sum(axis=1)[:, None])


def membership(labels: np.ndarray, copies: np.ndarray, size: int | None = None) -> csr_array:
    """Clusters x points."""
    shape = (size or labels.max() + 1, len(labels))
    return csr_array((copies.astype(np.float32), (labels, np.arange(len(labels)))), shape)


def _links(graph: csr_array, labels: np.ndarray) -> csr_array:
    """The graph, with each cluster as one point."""
    members = membership(labels, np.ones(len(labels)))
    return members @ graph @ members.T


def _spread_out(points: np.ndarray, copies: np.ndarray, size: int, seed: int) -> np.ndarray:
    """k-means++, for points of length 1."""
    if size == len(points):
        return np.arange(size)
    random, gaps = np.random.default_rng(seed), np.full(len(points), 2.0)
    chosen: list[int] = []
    while len(chosen) < size and (chances := np.cumsum(gaps * copies))[-1] > 0:
        chosen.append(int(np.searchsorted(chances, random.random() * chances[-1], "right")))
        gaps = np.clip(1 - points @ points[chosen[-1]], 0, gaps)
        gaps[chosen[-1]] = 0
    return np.array(chosen)


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    nearest = partial(nearest_centres, centres=centres)
    return _renumbered(np.concatenate(list(map_threads(nearest, in_blocks(points), "Topics"))))


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.asarray((np.cumsum(np.bincount(labels) > 0) - 1)[labels])


def _ward(centres: np.ndarray, sizes: np.ndarray) -> list[tuple[int, int]]:
    """The pairs to merge, in order: each time the one that adds least to the squared error."""
    centres, alive = centres.astype(float), np.ones(len(sizes), bool)
    squares = np.square(centres).sum(axis=1)
    partners, costs = np.zeros(len(sizes), int), np.zeros(len(sizes))

    def find_partner(one: int) -> None:
        gaps = squares + squares[one] - 2 * (centres @ centres[one])
        own = np.where(alive, gaps * sizes * sizes[one] / (sizes + sizes[one]), np.inf)
        own[one] = np.inf
        partners[one], costs[one] = own.argmin(), own.min()

    merges, stale = [], alive
    for _ in range(len(sizes) - 1):
        for one in np.flatnonzero(stale).tolist():
            find_partner(one)
        kept = int(costs.argmin())
        gone = int(partners[kept])
        merges.append((kept, gone))
        centres[kept] = np.average(centres[[kept, gone]], axis=0, weights=sizes[[kept, gone]])
        sizes[kept] += sizes[gone]
        squares[kept], alive[gone], costs[gone] = np.square(centres[kept]).sum(), False, np.inf
        # A merged cluster is no nearer to a third than the nearer of its parts was.
        stale = alive & ((partners == kept) | (partners == gone))
    return merges
