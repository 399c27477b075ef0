"""`similar`: the neighbours of every row, of some, or of a query."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from textbasket.baskets.options import MOST_RESULTS
from textbasket.core.errors import DataError, LimitError, did_you_mean
from textbasket.core.notes import note
from textbasket.learning.from_documents import DocumentReading
from textbasket.learning.neighbours.search import Points, nearest
from textbasket.learning.rows import Rows
from textbasket.learning.settings import WORDS_SHARE, Features
from textbasket.learning.weighting import Weighting
from textbasket.reading.values.spelling import spelling_keys
from textbasket.text.tables import labels

MOST_ROWS_AGAINST_ALL, MOST_VECTORS_AGAINST_ALL = 300_000, 100_000


def similar_rows(
    rows: Rows,
    metric: str,
    most: int,
    bar: float,
    to: Sequence[str],
    query: str | None,
    features: Features,
) -> pa.Table:
    tf = features.tf if rows.is_text and metric != "jaccard" else None
    weighting = Weighting.fit(rows.counts, tf, features.pruning)

    def points(counts: csr_array, vectors: np.ndarray | None) -> Points:
        if vectors is None:
            return Points(weighting(counts), np.zeros((counts.shape[0], 0)))
        share = WORDS_SHARE * features.has_words
        words = weighting(counts) * share**0.5 if share else csr_array((len(vectors), 1))
        return Points(words, vectors.astype(float) * (1 - share) ** 0.5)

    queries = matrix = points(rows.counts, rows.vectors)
    if query is not None:
        ids, own, queries = pa.array([query]), np.array([-1]), points(*_query(rows, query))
    else:
        own = _places(rows, to) if to else _every_row(rows)
        ids = rows.ids.take(own)
        if to:
            queries = Points(matrix.sparse[own], matrix.dense[own])
    blocks, size = [(own[:0], own[:0], np.empty(0))], 0
    for block in nearest(queries, own, matrix, metric, max(1, min(most, len(rows))), bar):
        blocks.append(block)
        size += len(block[0])
        if size > MOST_RESULTS:
            raise LimitError(f"That is more than {MOST_RESULTS:,} pairs. Lower --neighbours.")
    asked, found, scores = map(np.concatenate, zip(*blocks, strict=True))
    if query is not None and not queries.sparse.nnz and not queries.dense.any():
        note(f"No {rows.noun} has any {rows.feature_noun} of the query. Try others.", public=True)
    elif lonely := len(own) - np.count_nonzero(np.bincount(asked)):
        subject = "the query" if query is not None else rows.several(lonely)
        cause = "nothing in common with another"
        if 0 < bar < np.inf or (bar == 0 and metric in ("euclidean", "manhattan")):
            cause = "none is that close; loosen --min-score or --max-distance for more"
        note(f"No neighbour for {subject}: {cause}.", public=True)
    if len(rows) == 1 and rows.is_text:
        note(
            "The source is one document. --split line or --split paragraph makes it several.",
            public=True,
        )
    return pa.table(
        {"id": labels(asked, ids), "neighbour": labels(found, rows.ids), "score": scores}
    )


def _every_row(rows: Rows) -> np.ndarray:
    most = MOST_ROWS_AGAINST_ALL if rows.vectors is None else MOST_VECTORS_AGAINST_ALL
    if len(rows) > most:
        raise LimitError(
            f"{rows.source} has {rows.several(len(rows))}, and at most {most:,} "
            "are all compared with each other. Name some with --to, or keep fewer with --where."
        )
    return np.arange(len(rows))


def _places(rows: Rows, ids: Sequence[str]) -> np.ndarray:
    wanted = list(dict.fromkeys(one.strip() for one in ids))
    places = pc.index_in(pa.array(wanted), rows.ids).to_pylist()
    if None in places:
        unknown, known = wanted[places.index(None)], rows.ids[:5000].to_pylist()
        example = f" Its ids look like {known[0]!r}." if known else ""
        raise DataError(
            f"{rows.source} has no {rows.noun} {unknown!r}, given as --to."
            f"{did_you_mean(unknown, known) or example}"
        )
    return np.array(places, np.int64)


def _query(rows: Rows, query: str) -> tuple[csr_array, np.ndarray | None]:
    """A text; or items with commas between them, where a name may itself hold commas."""
    if isinstance(rows.others, DocumentReading):
        return rows.others.query(query)
    pieces = query.split(",")
    keys = spelling_keys(rows.features)
    wanted = np.zeros(len(keys), bool)
    while pieces:
        runs = [",".join(pieces[:end]) for end in range(1, len(pieces) + 1)]
        run_keys = spelling_keys(pa.array(runs))
        known = np.flatnonzero(pc.is_in(run_keys, keys).to_numpy(zero_copy_only=False))
        if len(known):
            wanted |= pc.equal(keys, run_keys[known[-1]]).to_numpy(zero_copy_only=False)
        elif name := pieces[0].strip():
            hint = did_you_mean(name, rows.features[:20_000].to_pylist())
            raise DataError(f"No {rows.noun} of {rows.source} holds {name!r}, in --query.{hint}")
        pieces = pieces[known.max(initial=0) + 1 :]
    return csr_array(wanted[None].astype(np.int32)), None
