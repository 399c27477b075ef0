"""`cluster`: k-means or Ward's method, and what sets each cluster apart."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import csr_array
from sklearn.cluster import KMeans
from sklearn.metrics import davies_bouldin_score, silhouette_score
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from textbasket.core.errors import DataError, LimitError
from textbasket.core.notes import counted, note
from textbasket.core.run import current_run
from textbasket.learning.clusters.tastes import Tastes
from textbasket.learning.fitting import map_fits
from textbasket.learning.rows import Rows, group_sums, presence
from textbasket.learning.settings import WORDS_SHARE, Features
from textbasket.learning.weighting import Weighting
from textbasket.text.tables import labels, largest_first

MOST_HIERARCHICAL_ROWS = 10_000
TRIED = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20)
_DIMENSIONS = 100
_SILHOUETTE_ROWS = 3000
_FEATURES_IN_SUMMARY, _FEATURES_IN_TABLE, _TYPICAL = 8, 20, 3


def cluster_rows(rows: Rows, k: int | str, method: str, wanted: Features) -> dict[str, Any]:
    if method == "hierarchical" and len(rows) > MOST_HIERARCHICAL_ROWS:
        raise LimitError(
            f"{rows.source} has {rows.several(len(rows))}, and --method hierarchical takes at most "
            f"{MOST_HIERARCHICAL_ROWS:,}, since it holds every distance. Use --method kmeans."
        )
    weighting = Weighting.fit(rows.counts, wanted.tf if rows.is_text else None, wanted.pruning)
    matrix = weighting(rows.counts)
    order = rows.content_order()
    filled = np.diff(matrix.indptr) > 0 if rows.vectors is None else rows.vectors.any(axis=1)
    order = order[filled[order]]
    matrix, vectors = matrix[order], None if rows.vectors is None else rows.vectors[order]
    if empty := len(rows) - len(order):
        note(f"No cluster for {rows.several(empty)} with no {rows.feature_noun}.", public=True)
    tried = _sizes_to_try(rows, matrix if vectors is None else vectors, k)
    tastes = None if rows.is_text else Tastes.of(matrix)
    if tastes is None:
        [points] = map_fits(partial(_points, vectors, wanted), [matrix], "Reducing")
    else:
        [points] = map_fits(Tastes.points, [tastes], "Reducing")
    partitions = (_ward if method == "hierarchical" else _kmeans)(points, tried)
    measures = partial(map_fits, partial(_measures, points), partitions, "Measuring")
    best = 0
    if len(tried) > 1:
        measured = measures()
        best = int(np.argmax([one["silhouette"] or -1 for one in measured]))
        _note_choice(tried, measured, best)
        measures = partial(list, measured)
    clusters = _by_size(partitions[best])
    if clusters.max() + 1 < tried[best]:
        found = counted(clusters.max() + 1, "cluster")
        note(f"The {rows.noun}s are too alike for more than {found}.", public=True)
    features = _distinguishing(matrix, clusters, rows.shown.take(weighting.kept), tastes)
    summary, members = _summary_and_members(rows, order, clusters, points, features)

    def choices() -> pa.Table:
        found = zip(tried, measures(), strict=True)
        return pa.Table.from_pylist(
            [{"k": n, **one, "chosen": n == tried[best]} for n, one in found]
        )

    return {"clusters": summary, "members": members, "features": features, "choices": choices}


def _sizes_to_try(rows: Rows, matrix: Any, k: int | str) -> list[int]:
    distinct = len(np.unique((matrix @ np.random.default_rng(0).random(matrix.shape[1])).round(12)))
    if distinct < (2 if isinstance(k, str) else k):
        if distinct > 1:
            fix = f"Give -k {distinct} or less"
        elif not rows.is_text or not len(rows):
            fix = "Check --where"
        elif len(rows) == 1:
            fix = "--split line or --split paragraph makes one document several"
        else:
            fix = "Check --text, and loosen --min-df, --max-df or --stopwords"
        raise DataError(
            f"{rows.source} has {counted(distinct, f'distinct {rows.noun}')} with "
            f"{rows.feature_noun}s, too few for -k {k}. {fix}."
        )
    if isinstance(k, int):
        return [k]
    return [size for size in TRIED if size <= max(2, min(distinct, matrix.shape[0] // 2))]


def _points(vectors: np.ndarray | None, wanted: Features, matrix: csr_array) -> np.ndarray:
    if vectors is None:
        return _reduced(matrix)
    meanings = normalize(vectors - vectors.mean(axis=0))
    if not wanted.has_words:
        return np.asarray(meanings)
    return np.hstack([meanings * (1 - WORDS_SHARE) ** 0.5, _reduced(matrix) * WORDS_SHARE**0.5])


def _reduced(matrix: csr_array) -> np.ndarray:
    """Latent semantic analysis: rows that share few features are then still near or far."""
    matrix = matrix.astype(np.float32)
    if matrix.shape[1] <= _DIMENSIONS:
        return np.asarray(matrix.toarray())
    left, values, _ = randomized_svd(matrix, _DIMENSIONS, n_iter=4, random_state=current_run().seed)
    return np.ascontiguousarray(normalize(left * values))


def _kmeans(points: np.ndarray, tried: Sequence[int]) -> list[np.ndarray]:
    starts = 10 if len(points) <= 5000 else 4
    seeds = np.random.default_rng(current_run().seed).integers(1 << 31, size=starts).tolist()

    unfitted = [KMeans(k, n_init=1, random_state=seed) for k in tried for seed in seeds]
    fits = map_fits(lambda one: one.fit(points), unfitted, "Clustering")
    each_k = (fits[first : first + starts] for first in range(0, len(fits), starts))
    return [min(some, key=lambda one: one.inertia_).labels_ for some in each_k]


def _ward(points: np.ndarray, tried: Sequence[int]) -> list[np.ndarray]:
    if len(points) == 1:
        return [np.zeros(1, int)]
    [tree] = map_fits(partial(linkage, method="ward"), [points], "Clustering")
    # Cut by the order of the merges: a cut by height can't part those of equal height.
    tree[:, 2] = np.arange(len(tree))
    return [fcluster(tree, k, "maxclust") for k in tried]


def _by_size(clusters: np.ndarray) -> np.ndarray:
    _, first, inverse, sizes = np.unique(
        clusters, return_index=True, return_inverse=True, return_counts=True
    )
    return np.asarray(np.argsort(np.lexsort((first, -sizes)))[inverse])


def _distances(points: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    """From each point to the centre of its cluster."""
    sizes = np.bincount(clusters)
    centres = (group_sums(points, clusters, len(sizes)) / sizes[:, None]).astype(points.dtype)
    return np.asarray(np.linalg.norm(points - centres[clusters], axis=1), float)


def _measures(points: np.ndarray, clusters: np.ndarray) -> dict[str, float | None]:
    clusters = _by_size(clusters)
    sample = np.random.default_rng(current_run().seed).permutation(len(points))[:_SILHOUETTE_ROWS]
    defined = 1 < len(np.unique(clusters[sample])) < len(sample)
    return {
        "inertia": float(np.square(_distances(points, clusters)).sum()),
        "silhouette": silhouette_score(points[sample], clusters[sample]) if defined else None,
        "davies_bouldin": davies_bouldin_score(points, clusters) if defined else None,
    }


def _note_choice(
    tried: Sequence[int], measured: Sequence[Mapping[str, float | None]], best: int
) -> None:
    lines = [f"Chose -k {tried[best]}, which has the highest silhouette (--table choices):"]
    lines.append("   k     inertia  silhouette  Davies-Bouldin")
    for k, one in zip(tried, measured, strict=True):
        inertia, silhouette, bouldin = (np.nan if x is None else x for x in one.values())
        lines.append(f"{k:4}{inertia:12,.1f}{silhouette:12.3f}{bouldin:16.3f}")
    if tried[best] == TRIED[-1]:
        lines.append("That is the largest k tried, so a larger one may fit better still.")
    note("\n".join(lines), public=True)


def _distinguishing(
    matrix: csr_array, clusters: np.ndarray, names: pa.Array, tastes: Tastes | None
) -> pa.Table:
    """The features that a cluster has more often than the other rows, by how much more they weigh
    there. An item must also be commoner than the size of the cluster's rows explains."""
    sizes = np.bincount(clusters)
    sums = group_sums(matrix, clusters, len(sizes)).sorted_indices().tocoo()
    holders = group_sums(presence(matrix), clusters, len(sizes)).sorted_indices().data
    inside, outside = sizes[sums.row], np.maximum(len(clusters) - sizes[sums.row], 1)
    share = holders / inside
    others_share = (np.bincount(sums.col, holders)[sums.col] - holders) / outside
    usual = (sums.sum(axis=0)[sums.col] - sums.data) / outside
    if tastes is not None and len(sizes) > 1:
        usual = np.maximum(usual, tastes.expected_shares(clusters)[sums.row, sums.col])
    weight = np.where(share > others_share, sums.data / inside - usual, 0).round(12)
    best = largest_first(sums.row, weight, _FEATURES_IN_TABLE)
    best = best[weight[best] > 0]
    return pa.table(
        {
            "cluster": sums.row[best].astype(np.int64) + 1,
            "feature": names.take(sums.col[best]),
            "weight": weight[best],
            "share": share[best],
            "others_share": others_share[best],
        }
    )


def _summary_and_members(
    rows: Rows, order: np.ndarray, clusters: np.ndarray, points: np.ndarray, features: pa.Table
) -> tuple[pa.Table, pa.Table]:
    sizes, distances = np.bincount(clusters), _distances(points, clusters).round(5)
    central = np.lexsort((order, distances, clusters))
    summary = {
        "cluster": np.arange(1, len(sizes) + 1),
        "size": sizes,
        "features": _first_of_each(
            features["cluster"].to_numpy() - 1,
            features["feature"].combine_chunks(),
            len(sizes),
            _FEATURES_IN_SUMMARY,
        ),
        "typical": _first_of_each(
            clusters[central], rows.ids.take(order[central]), len(sizes), _TYPICAL
        ),
        "share": sizes / len(clusters),
    }
    places = np.full(len(rows), -1)
    places[order] = np.arange(len(order))
    placed = pa.array(places, mask=places < 0)
    members = {
        "id": labels(np.arange(len(rows)), rows.ids),
        "cluster": pa.array(clusters + 1).take(placed),
        "distance": pa.array(distances).take(placed),
    }
    return pa.table(summary), pa.table(members)


def _first_of_each(groups: np.ndarray, values: pa.Array, count: int, most: int) -> pa.Array:
    """A list for each group. The groups must be in order."""
    early = np.arange(len(groups)) - np.searchsorted(groups, groups) < most
    starts = np.searchsorted(groups[early], np.arange(count + 1))
    return pa.ListArray.from_arrays(starts.astype(np.int32), values.filter(early))
