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
    contents = baskets.contents.keeping(group_of.take(baskets.contents.members) >= 0)
    given = contents.offsets, contents.members, group_of, whole
    # The first round only counts, and the second writes from where each group starts.
    ends, nothing = np.zeros((groups, 2), np.int64), np.empty(0, np.int32)
    _deal(*given, np.full(groups, -1), ends, nothing, nothing)
    bounds = np.vstack([[0, 0], ends.cumsum(axis=0)])
    dealt = [np.empty(size, np.int32) for size in bounds[-1]]
    _deal(*given, np.full(groups, -1), bounds[:-1].copy(), *dealt)
    lengths, members = (
        np.split(one, cuts[1:-1]) for one, cuts in zip(dealt, bounds.T, strict=True)
    )
    return {
        group: tuple(one.astype(np.min_scalar_type(one.max(initial=0))) for one in own)
        for group, own in enumerate(zip(lengths, members, strict=True))
    }


def joined(pieces: Sequence[_Piece]) -> Ragged:
    lengths, members = (np.concatenate(some, dtype=np.int32) for some in zip(*pieces, strict=True))
    return Ragged.of_lengths(lengths, members)


@lean_kernel
def _deal(
    offsets: np.ndarray,
    members: np.ndarray,
    group_of: np.ndarray,
    whole: bool,
    last_basket: np.ndarray,
    ends: np.ndarray,
    lengths: np.ndarray,
    dealt: np.ndarray,
) -> None:
    """`ends` has each group's place in `lengths` and in `dealt`. Those may be empty."""
    for basket in range(len(offsets) - 1):
        start, end = offsets[basket], offsets[basket + 1]
        for last in range(end - 1, start - 1, -1):
            group = np.uint64(group_of[np.uint32(members[np.uint64(last)])])
            length = end - start if whole else last + 1 - start
            if last_basket[group] == basket or length < 2:  # Single items are counted already.
                continue
            last_basket[group] = basket
            row, size = ends[group, 0], ends[group, 1]
            ends[group, 0], ends[group, 1] = row + 1, size + length
            if len(lengths):
                lengths[row] = length
                for place in range(length):
                    dealt[np.uint64(size + place)] = members[np.uint64(start + place)]
