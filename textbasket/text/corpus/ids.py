"""A name for every document, and no name twice."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import counted, warn
from textbasket.reading.cells import trimmed
from textbasket.text.corpus.parts import Outline


def document_ids(outlines: Sequence[Outline]) -> pa.Array:
    """The id, or else the row number; then a colon and the piece's number, after --split."""
    parts = []
    rows_before = pieces_before = 0
    for outline in outlines:
        ids = pa.array(np.arange(1, outline.row_count + 1) + rows_before).cast(pa.string())
        if outline.ids is not None:
            given = trimmed(outline.ids)
            ids = pc.if_else(pc.not_equal(given, "").fill_null(False), given, ids)
        if outline.rows is not None:
            ids = ids.take(outline.rows)
        if outline.pieces is not None:
            pieces_before *= outline.continues
            pieces = pa.array(outline.pieces + pieces_before).cast(pa.string())
            ids = pc.binary_join_element_wise(ids, pieces, ":")
            pieces_before += outline.size
        rows_before += outline.row_count
        parts.append(ids)
    ids = pa.concat_arrays(parts)
    return _distinct(ids) if any(outline.ids is not None for outline in outlines) else ids


def _distinct(ids: pa.Array) -> pa.Array:
    repeats = len(ids) - len(pc.unique(ids))
    if not repeats:
        return ids
    names = ids.to_pylist()
    taken, seen = set(names), {}
    example = None
    for place, name in enumerate(names):
        if name not in seen:
            seen[name] = 1
            continue
        while names[place] in taken:
            seen[name] += 1
            names[place] = f"{name}#{seen[name]}"
        taken.add(names[place])
        example = example or names[place]
    said = f"An earlier document has the same id as {counted(repeats, 'later one')}"
    warn(
        f"{said}, so those got a number, as in {example!r}. --id names another column; --by groups "
        "by this one.",
        public=f"{said}, so those got a number.",
    )
    return pa.array(names, pa.string())
