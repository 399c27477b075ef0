"""Baskets dealt to the workers of a cluster, as in Parallel FP-growth (Li et al. 2008)."""

from collections.abc import Sequence

import numpy as np

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.ragged import Ragged
from textbasket.execution.kernels import lean_kernel

_Piece = tuple[np.ndarray, ...]
"""Some baskets' lengths and members, in the narrowest integers that hold them."""


def baskets_for_groups(
    frequent: np.ndarray, groups: int, whole: bool, baskets: Baskets
) -> dict[int, _Piece]:
    """A group of items gets the baskets that hold one of them. Unless they must be `whole`, those
    end with the group's rarest item, since it has no use for rarer ones."""
    group_of = np.full(len(baskets.items), -1, np.int16)
    group_of[frequent] = (len(frequent) - 1 - np.arange(len(frequent))) % groups
    contents = baskets.contents.keeping(group_of[baskets.contents.members] >= 0)
    owners = group_of[contents.members]
    lengths, members = np.empty(len(contents), np.int32), np.empty_like(contents.members)
    pieces = {}
    for group in range(groups):
        rows, size = _deal(
            contents.offsets, contents.members, owners, group, whole, lengths, members
        )
        own = lengths[:rows], members[:size]
        pieces[group] = tuple(one.astype(np.min_scalar_type(one.max(initial=0))) for one in own)
    return pieces


def joined(pieces: Sequence[_Piece]) -> Ragged:
    lengths, members = (np.concatenate(some, dtype=np.int32) for some in zip(*pieces, strict=True))
    return Ragged.of_lengths(lengths, members)


@lean_kernel
def _deal(
    offsets: np.ndarray,
    members: np.ndarray,
    owners: np.ndarray,
    group: int,
    whole: bool,
    lengths: np.ndarray,
    dealt: np.ndarray,
) -> tuple[int, int]:
    rows = size = 0
    for basket in range(len(offsets) - 1):
        start = end = offsets[basket]
        for place in range(start, offsets[basket + 1]):
            end = place + 1 if owners[np.uint64(place)] == group else end
        end = offsets[basket + 1] if whole and end > start else end
        if end - start > 1:  # Single items are counted already.
            for place in range(end - start):
                dealt[np.uint64(size + place)] = members[np.uint64(start + place)]
            lengths[rows] = end - start
            rows, size = rows + 1, size + end - start
    return rows, size
