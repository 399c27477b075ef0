"""`cluster`: k-means or Ward's method, and what sets each cluster apart."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from textbasket.algebra import unit_rows
from textbasket.core.errors import DataError, LimitError
from textbasket.core.notes import counted, note
from textbasket.learning.clusters.partitions import (
    by_size,
    distances_from_centres,
    kmeans,
    measures_of,
    ward,
)
from textbasket.learning.clusters.reducing import reduced
from textbasket.learning.clusters.tastes import Tastes
from textbasket.learning.rows import Rows, group_sums, presence
from textbasket.learning.settings import WORDS_SHARE, Features
from textbasket.learning.weighting import Weighting
from textbasket.reading.values.keys import places_in_group
from textbasket.text.tables import labels, largest_first

MOST_HIERARCHICAL_ROWS = 10_000
TRIED = (2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20)
_DIMENSIONS = 100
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
    order = order[np.asarray(filled)[order]]
    matrix, vectors = matrix[order], None if rows.vectors is None else rows.vectors[order]
    if empty := len(rows) - len(order):
        note(f"No cluster for {rows.several(empty)} with no {rows.feature_noun}.", public=True)
    tried = _sizes_to_try(rows, matrix if vectors is None else vectors, k)
    tastes = None if rows.is_text else Tastes.of(matrix)
    points = _points(matrix, vectors, wanted) if tastes is None else tastes.points()
    partitions = (ward if method == "hierarchical" else kmeans)(points, tried)
    measures = partial(measures_of, points, partitions)
    best = 0
    if len(tried) > 1:
        measured = measures()
        best = int(np.argmax([one["silhouette"] or -1 for one in measured]))
        _note_choice(tried, measured, best)
        measures = partial(list, measured)
    clusters = by_size(partitions[best])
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


def _points(matrix: csr_array, vectors: np.ndarray | None, wanted: Features) -> np.ndarray:
    if vectors is None:
        return _semantic(matrix)
    meanings = unit_rows(vectors - vectors.mean(axis=0))
    if not wanted.has_words:
        return meanings
    return np.hstack([meanings * (1 - WORDS_SHARE) ** 0.5, _semantic(matrix) * WORDS_SHARE**0.5])


def _semantic(matrix: csr_array) -> np.ndarray:
    """Latent semantic analysis: rows that share few features are then still near or far."""
    matrix = matrix.astype(np.float32)
    if matrix.shape[1] <= _DIMENSIONS:
        return np.asarray(matrix.toarray())
    return unit_rows(reduced(matrix, _DIMENSIONS).places)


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
    sizes, distances = np.bincount(clusters), distances_from_centres(points, clusters).round(5)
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
    early = places_in_group(groups) < most
    starts = np.searchsorted(groups[early], np.arange(count + 1))
    return pa.ListArray.from_arrays(starts.astype(np.int32), values.filter(early))
