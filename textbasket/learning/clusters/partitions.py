"""Points into clusters, and how well those fit."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from textbasket.algebra import in_blocks, nearest_centres
from textbasket.core.run import current_run
from textbasket.learning.fitting import map_alone
from textbasket.learning.rows import group_sums

_MOST_ROUNDS = 300
# k-means stops once no more than this share of the points move.
_SETTLED = 0.001
_SILHOUETTE_ROWS = 3000


def kmeans(points: np.ndarray, tried: Sequence[int]) -> list[np.ndarray]:
    """For each k, the best of several starts."""
    starts = 10 if len(points) <= 5000 else 4
    seeds = np.random.default_rng(current_run().seed).integers(1 << 31, size=starts).tolist()
    tasks = [(k, seed) for k in tried for seed in seeds]
    fits = map_alone(lambda task: _lloyd(points, *task), tasks, "Clustering")
    each_k = (fits[first : first + starts] for first in range(0, len(fits), starts))
    return [max(some, key=lambda fit: fit[1])[0] for some in each_k]


def _lloyd(points: np.ndarray, k: int, seed: int) -> tuple[np.ndarray, float]:
    """The clusters, and the sum of squares that their centres account for."""
    centres = _spread_out(points, k, seed)
    clusters = _nearest(points, centres)
    sums, sizes = group_sums(points, clusters, k), np.bincount(clusters, minlength=k)
    for _ in range(_MOST_ROUNDS):
        centres[sizes > 0] = sums[sizes > 0] / sizes[sizes > 0, None]
        before, clusters = clusters, _nearest(points, centres)
        moved = np.flatnonzero(before != clusters)
        moving = points[moved]
        sums += group_sums(moving, clusters[moved], k) - group_sums(moving, before[moved], k)
        sizes = np.bincount(clusters, minlength=k)
        if len(moved) <= _SETTLED * len(points):
            break
    return clusters, float((np.square(sums).sum(axis=1) / np.maximum(sizes, 1)).sum())


def _spread_out(points: np.ndarray, k: int, seed: int) -> np.ndarray:
    """Greedy k-means++: each centre is the best of a few that are drawn far from the others."""
    random, squares = np.random.default_rng(seed), np.einsum("ij,ij->i", points, points)
    gaps, chosen = np.full(len(points), np.inf, np.float32), []
    drawn = random.integers(len(points), size=1)
    for _ in range(k):
        after = np.clip(squares + squares[drawn, None] - 2 * points[drawn] @ points.T, 0, gaps)
        best = after.sum(axis=1).argmin()
        chosen.append(drawn[best])
        gaps = after[best]
        chances = np.cumsum(gaps, dtype=float)
        drawn = np.searchsorted(chances, random.random(2 + int(np.log(k))) * chances[-1])
    return points[chosen]


def _nearest(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return np.concatenate([nearest_centres(block, centres) for block in in_blocks(points)])


def ward(points: np.ndarray, tried: Sequence[int]) -> list[np.ndarray]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(points) == 1:
        return [np.zeros(1, int)]
    [tree] = map_alone(partial(linkage, method="ward"), [points], "Clustering")
    # Cut by the order of the merges: a cut by height can't part those of equal height.
    tree[:, 2] = np.arange(len(tree))
    return [fcluster(tree, k, "maxclust") for k in tried]


def by_size(clusters: np.ndarray) -> np.ndarray:
    _, first, inverse, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    return np.asarray(np.argsort(np.lexsort((first, -sizes)))[inverse])


def distances_from_centres(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    sizes = np.bincount(clusters)
    centres = (group_sums(points, clusters, len(sizes)) / sizes[:, None]).astype(points.dtype)
    return np.asarray(np.linalg.norm(points - centres[clusters], axis=1), float)


def measures_of(points: np.ndarray, partitions: list[np.ndarray]) -> list[dict[str, float | None]]:
    from sklearn.metrics import davies_bouldin_score, silhouette_score

    sample = np.random.default_rng(current_run().seed).permutation(len(points))[:_SILHOUETTE_ROWS]

    def measured(clusters: np.ndarray) -> dict[str, float | None]:
        clusters = by_size(clusters)
        defined = 1 < len(np.unique(clusters[sample])) < len(sample)
        return {
            "inertia": float(np.square(distances_from_centres(points, clusters)).sum()),
            "silhouette": silhouette_score(points[sample], clusters[sample]) if defined else None,
            "davies_bouldin": davies_bouldin_score(points, clusters) if defined else None,
        }

    return map_alone(measured, partitions, "Measuring")
