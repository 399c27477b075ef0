"""What itemsets are worth: the revenue and margin of their items, in the baskets that hold all."""

from collections.abc import Collection
from functools import partial

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.itemsets.search import Itemsets
from textbasket.baskets.ragged import offsets_of
from textbasket.baskets.sales import exact_parts, joined_parts, uncosted
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note
from textbasket.execution.instructions import popcount
from textbasket.execution.kernels import lean_kernel
from textbasket.execution.threads import map_threads

_BLOCK_WORDS = 64
_BLOCK = 64 * _BLOCK_WORDS


def require_money(baskets: Baskets, measures: Collection[str]) -> None:
    """Refuse before mining, if these measures need figures that the source lacks."""
    lines = baskets.lines
    if "amount" not in lines.figures:
        raise baskets.money_doubt() or DataError(
            f"Revenue and margin need prices, and {lines.about.name} shows none. Name their "
            "column with --price (of one unit) or --amount (of a line).",
            public=True,
        )
    if "margin" in measures and "margin" not in lines.figures:
        raise baskets.money_doubt() or DataError(
            "A margin needs costs. Name their column with --line-cost or --unit-cost.", public=True
        )


def worth_columns(
    baskets: Baskets, itemsets: Itemsets, measures: Collection[str]
) -> dict[str, pa.Array]:
    """Those of `revenue` and `margin` that are among the measures."""
    names = [name for name in ("revenue", "margin") if name in measures]
    if not names:
        return {}
    if doubt := baskets.money_doubt():
        raise doubt
    sums, unpriced = zip(*baskets.shards.gather(partial(_sums, itemsets, names)), strict=True)
    if sum(unpriced):
        lines = counted(sum(unpriced), "line")
        note(f"Revenue leaves out {lines} with no price or no quantity.", public=True)
    priced, *figures = np.sum(sums, axis=0).T
    columns = {}
    for place, name in enumerate(names):
        wholes, millionths, unknown = figures[3 * place : 3 * place + 3]
        if unknown.any():
            note("There is no margin where one of the lines has no cost.", public=True)
        columns[name] = pa.array(
            joined_parts(wholes, millionths), mask=(unknown > 0) | (priced == 0)
        )
    return columns


def _sums(itemsets: Itemsets, names: list[str], baskets: Baskets) -> tuple[np.ndarray, int]:
    """For each itemset: its lines with a price; then, for each name, the whole units, the
    millionths and the lines that make it unknown. Also the number of lines with no price."""
    lines, size = baskets.lines, len(itemsets.items)
    places = np.full(len(baskets.items), -1, np.int64)
    places[itemsets.items] = np.arange(size)
    place = places[lines.roles["item"].codes]
    used = np.flatnonzero(place >= 0)
    block, bit = np.divmod(lines.roles["basket"].codes[used].astype(np.int64), _BLOCK)
    # A cell is one item in one basket, however many lines that took.
    cells, cell = np.unique((block * size + place[used]) * _BLOCK + bit, return_inverse=True)
    priced = ~np.isnan(lines.figures["amount"][used])
    figures = [priced]
    for name in names:
        figures += exact_parts(lines.figures["amount" if name == "revenue" else name][used])
        figures.append(uncosted(lines)[used] if name == "margin" else np.zeros(len(used)))
    values = np.column_stack([np.bincount(cell, one, len(cells)) for one in figures]).astype(float)

    def sum_block(block: int) -> np.ndarray:
        first, end = np.searchsorted(cells, np.array([block, block + 1]) * size * _BLOCK)
        own = (cells[first:end] - block * size * _BLOCK).astype(np.uint64)
        bits = np.zeros(size * _BLOCK_WORDS, np.uint64)
        np.bitwise_or.at(bits, own >> 6, np.uint64(1) << (own & 63))
        starts = offsets_of(np.bitwise_count(bits)) + first
        sums = np.zeros((len(itemsets), len(figures)))
        shared = np.empty(_BLOCK_WORDS, np.uint64)
        _add_up(itemsets.lists.offsets, itemsets.lists.members, bits, starts, values, shared, sums)
        return sums

    totals = np.zeros((len(itemsets), len(figures)))
    for sums in map_threads(sum_block, range(-(-len(baskets) // _BLOCK)), "Adding up"):
        totals += sums
    return totals, int(np.count_nonzero(~priced))


@lean_kernel
def _add_up(
    offsets: np.ndarray,
    members: np.ndarray,
    bits: np.ndarray,
    starts: np.ndarray,
    values: np.ndarray,
    shared: np.ndarray,
    sums: np.ndarray,
) -> None:
    """`bits` marks each item's baskets. A word's first cell is at its `starts` in `values`."""
    words, one = len(shared), np.uint64(1)
    for row in range(len(sums)):
        for word in range(words):
            shared[word] = ~np.uint64(0)
        for place in range(offsets[row], offsets[row + 1]):
            for word in range(words):
                shared[word] &= bits[members[place] * words + word]
        for word in range(words):
            left = shared[word]
            while left:
                below = ~left & (left - one)
                left &= left - one
                for place in range(offsets[row], offsets[row + 1]):
                    own = members[place] * words + word
                    cell = starts[own] + np.int64(popcount(bits[own] & below))
                    for figure in range(values.shape[1]):
                        sums[row, figure] += values[cell, figure]
