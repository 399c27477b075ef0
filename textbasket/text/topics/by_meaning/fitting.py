"""From vectors to a fit: cluster a sample, learn its boundaries, and count each topic's words."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pyarrow as pa
from threadpoolctl import threadpool_limits

from textbasket.algebra import in_blocks, unit_rows
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note
from textbasket.core.run import current_run
from textbasket.execution.progress import progress
from textbasket.text.counting.matrix import TermMatrix
from textbasket.text.counting.weights import inverse_frequencies, weighted
from textbasket.text.topics.by_meaning.boundaries import learn_boundaries
from textbasket.text.topics.by_meaning.clusters import Tree, membership
from textbasket.text.topics.by_meaning.neighbours import neighbour_graph, smoothed
from textbasket.text.topics.choosing import coherence_and_diversity, scores_table
from textbasket.text.topics.methods import check_cells, take_documents
from textbasket.text.topics.model import Fit, Found

MOST_CLUSTERED = 20_000
# Neighbours by this many main axes give as good topics as those by the whole vectors.
_DIMENSIONS_FOR_NEIGHBOURS, _DIMENSIONS = 128, 96
_SIZES = (*range(2, 11), 12, 14, 16, 18, *range(20, 50, 5), *range(50, 101, 10), 120, 150, 200)
_TEXTS_PER_TOPIC = 4


def fit_by_meaning(
    vectors: np.ndarray, rows: np.ndarray, counts: TermMatrix, k: int | Literal["auto"], exact: bool
) -> Found:
    """`counts` has only those rows of the vectors. Unless `exact`, there may be fewer than k."""
    places, copies = _sample(vectors, rows)
    if k != "auto" and exact and k > len(places):
        raise DataError(
            f"embedding can't find {k:,} topics in {counted(len(places), 'distinct text')}. Give "
            f"-k {len(places)} or less, or make more documents with --split sentence.",
            public=True,
        )
    most = min(_SIZES[-1] if k == "auto" else k, len(places))
    if k == "auto":
        most = min(most, max(len(places) // _TEXTS_PER_TOPIC, 5))
    else:
        check_cells(counts, most)
    words, scores = take_documents(counts, places), None
    # More BLAS threads could change the last digits.
    with threadpool_limits(1), progress("Topics"):
        points, centre = _centred(vectors, rows[places])
        reduced = _main_axes(points)
        tf_idf = weighted(words, "log", inverse_frequencies(counts)).sparse()
        graph = neighbour_graph(unit_rows(reduced), tf_idf, copies)
        reduced = np.ascontiguousarray(reduced[:, -_DIMENSIONS:])
        tree = Tree(smoothed(reduced, graph), copies, most, current_run().seed)
        if k == "auto":
            sizes = [size for size in _SIZES if size <= tree.most] or [1]
            modularities = tree.modularities(graph, sizes)
            most, scores = _choose(sizes, modularities, tree, words, counts)
            check_cells(counts, most)
        rule = learn_boundaries(points, centre, words.sparse(), copies, tree.clusters(most), graph)
    del points, reduced
    weights = rule.weights(vectors, rows, counts.sparse())
    used = np.bincount(weights.argmax(axis=1), minlength=weights.shape[1]) > 0
    if not (exact or used.all()):
        rule = rule.keeping(used)
        weights = rule.weights(vectors, rows, counts.sparse())
    topic_word = _words_of(weights.argmax(axis=1), counts, weights.shape[1])
    return Found(Fit("embedding", topic_word, boundaries=rule), weights, scores)


def _sample(vectors: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Places among the rows, one for each distinct vector, and how many it stands for."""
    places = np.arange(len(rows))
    if len(rows) > MOST_CLUSTERED:
        random = np.random.default_rng(current_run().seed)
        places = np.sort(random.choice(len(rows), MOST_CLUSTERED, replace=False))
        note(
            f"The topics come from a random {MOST_CLUSTERED:,} of the documents, and all "
            f"{len(rows):,} are then weighed.",
            public=True,
        )
    # Sorted by a hash of their bytes, so the order of the documents plays no part.
    salts = np.random.default_rng(0).integers(1 << 63, size=vectors.shape[1], dtype=np.uint64)
    hashes = [vectors[some].view(np.uint32) @ salts for some in in_blocks(rows[places])]
    _, firsts, copies = np.unique(np.concatenate(hashes), return_index=True, return_counts=True)
    return places[firsts], copies


def _centred(vectors: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those rows less their mean, at length 1; and that mean. Only one copy is ever made."""
    points = vectors[rows]
    centre = points.mean(axis=0, dtype=float).astype(np.float32)
    for block in in_blocks(points):
        block[:] = unit_rows(block - centre)
    return points, centre


def _main_axes(points: np.ndarray) -> np.ndarray:
    """The strongest is last."""
    axes = np.linalg.eigh(points.T @ points)[1][:, -_DIMENSIONS_FOR_NEIGHBOURS:]
    return np.asarray(points @ axes)


def _choose(
    sizes: list[int], modularities: np.ndarray, tree: Tree, words: TermMatrix, counts: TermMatrix
) -> tuple[int, Callable[[], pa.Table]]:
    best = int(np.argmax(modularities.round(9)))
    edge = " It is the most that was tried; a larger -k may do better." * (sizes[best] == sizes[-1])
    note(
        f"Tried {sizes[0]} to {sizes[-1]} topics, and chose -k {sizes[best]}, which best keeps "
        f"like texts together (modularity). --table scores has them all.{edge}",
        public=True,
    )

    def table() -> pa.Table:
        fits = (Fit("embedding", _words_of(tree.cut(size), words, size)) for size in sizes)
        measures = np.array([coherence_and_diversity(fit, counts) for fit in fits])
        return scores_table(sizes, measures, modularities, best)

    return sizes[best], table


def _words_of(labels: np.ndarray, counts: TermMatrix, topics: int) -> np.ndarray:
    members = membership(labels, np.ones(len(labels)), topics).astype(np.int32)
    return np.asarray((members @ counts.sparse()).toarray(), np.int32)
