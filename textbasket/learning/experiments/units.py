"""Which rows are tested together, since a model that saw one would half know the others."""

import numpy as np

from textbasket.core.notes import note, warn
from textbasket.learning.rows import Rows, Ties, membership
from textbasket.reading.values.column import BLANK


def units_of(rows: Rows, strata: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each row, the place in `order` of its unit's first row."""
    every = [one for one in (rows.ties, rows.copies) if one is not None]
    every = [one for one in every if _size(_first_alike(one.codes, order)) < len(rows)]
    for first, ties in enumerate(every):
        codes = _first_alike(ties.codes, order)
        if later := every[first + 1 :]:
            codes = _first_alike(_joined_by_copies(codes, later[0]), order)
        sizes = np.bincount(strata[order[np.unique(codes)]])
        if ties.is_asked_for or 2 * sizes[sizes > 1].sum() > sizes.sum():
            tied = np.count_nonzero(np.bincount(codes)[codes] > 1)
            note(
                f"The {ties.said} are tested together, by a model that saw none of them. That "
                f"concerns {rows.several(tied)}.",
                public=True,
            )
            return codes
        # As with a file for each class and a text a line, where the pieces are the subject.
        warn(
            f"The {ties.said} are tested singly, since together most would be alone in their "
            "class. That can flatter the score: it holds for more of the same, not for new ones.",
            public=True,
        )
    return np.argsort(order)


def _size(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.bincount(codes)))


def _first_alike(codes: np.ndarray, order: np.ndarray) -> np.ndarray:
    own = np.where(codes == BLANK, -1 - np.arange(len(codes)), codes)
    distinct, firsts = np.unique(own[order], return_index=True)
    return np.asarray(firsts[np.searchsorted(distinct, own)])


def _joined_by_copies(groups: np.ndarray, copies: Ties) -> np.ndarray:
    """A group joins another if most of it is copied from there. Were one row enough, a closing
    "Thank you." would chain all documents into one."""
    from scipy.sparse.csgraph import connected_components

    count = len(groups)
    _, firsts, text = np.unique(copies.codes, return_index=True, return_inverse=True)
    shared = membership(groups, groups[firsts[text]], (count, count)).tocoo()
    most = 2 * shared.data > np.bincount(groups, minlength=count)[shared.row]
    links = membership(shared.row[most], shared.col[most], (count, count))
    return np.asarray(connected_components(links, directed=False)[1][groups])
