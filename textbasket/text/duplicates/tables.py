"""The groups of copies, the largest first."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import counted, note
from textbasket.text.duplicates.search import Copies
from textbasket.text.words.markup import without_markup

_SHOWN_CHARACTERS = 200


def note_copies(copies: Copies) -> None:
    extra = ~copies.is_kept
    if not extra.any():
        note(
            "No document is a copy of another. A lower --min-score finds looser ones.", public=True
        )
        return
    originals = counted(len(np.unique(copies.kept[extra])), "earlier document")
    note(
        f"Found {counted(int(extra.sum()), 'copy', 'copies')} of {originals}, "
        f"{np.mean(extra):.1%} of all. --distinct leaves copies out of any stage.",
        public=True,
    )


def copies_table(copies: Copies, ids: pa.Array) -> pa.Table:
    kept, sizes = _groups(copies)
    numbers = np.zeros(len(ids), np.int64)
    numbers[kept] = np.arange(1, len(kept) + 1)
    groups = numbers[copies.kept]
    rows = np.argsort(groups, kind="stable")[len(ids) - sizes.sum() :]
    return pa.table(
        {
            "doc": ids.take(rows),
            "group": groups[rows],
            "keep": copies.is_kept[rows],
            "score": copies.scores[rows],
        }
    )


def groups_table(copies: Copies, ids: pa.Array, parts: Iterable[pa.Array]) -> pa.Table:
    """`parts` has the `openings` of the texts that `have_copies`."""
    kept, sizes = _groups(copies)
    texts = pa.concat_arrays(list(parts)).take(np.searchsorted(np.sort(kept), kept))
    numbers = np.arange(1, len(kept) + 1)
    return pa.table({"group": numbers, "documents": sizes, "doc": ids.take(kept), "excerpt": texts})


def have_copies(copies: Copies) -> np.ndarray:
    return np.bincount(copies.kept, minlength=len(copies.kept)) > 1


def openings(texts: pa.Array) -> pa.Array:
    """The start of each, on one line."""
    starts = pc.utf8_slice_codeunits(
        pc.utf8_trim_whitespace(without_markup(texts)), 0, _SHOWN_CHARACTERS
    )
    return pc.binary_join(pc.utf8_split_whitespace(starts), " ")


def _groups(copies: Copies) -> tuple[np.ndarray, np.ndarray]:
    """Each group's kept document, and its size."""
    sizes = np.bincount(copies.kept)
    kept = np.flatnonzero(sizes > 1)
    kept = kept[np.argsort(-sizes[kept], kind="stable")]
    return kept, sizes[kept]
