"""A grouped report writes an order's id on its first line only."""

from dataclasses import replace

import numpy as np

from textbasket.baskets.lines import Lines
from textbasket.core.notes import counted, note
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column, concatenate

_FEWEST_BLANKS = 0.1
"""A smaller share of lines with no id is taken for ids that were lost."""


def with_ids_carried_down(shards: Shards[Lines]) -> Shards[Lines]:
    """If no id repeats, and the lines with none have no time either. Lines must be in order."""
    figures = shards.gather(_figures)
    lines, blanks, against = np.sum([counts for counts, _ in figures], axis=0)
    if against or not _FEWEST_BLANKS * lines <= blanks < lines:
        return shards
    note(f"Gave {counted(int(blanks), 'line')} with no basket the id above them.", public=True)
    above: list[Column | None] = [None]
    for _, last in figures[:-1]:
        above.append(last or above[-1])
    return shards.map(_carried_down, above)


def _figures(lines: Lines) -> tuple[list[int], Column | None]:
    """The lines, those with no id, and the signs of another cause; then the last id."""
    basket = lines["basket"]
    blank = basket.codes == BLANK
    if not blank.any():
        return [len(lines), 0, len(lines) - len(basket.values)], basket.take(
            slice(-1, None)
        ).compacted()
    stated = np.flatnonzero(~blank)
    blank &= lines["item"].codes != BLANK
    timed = np.count_nonzero(lines["time"].codes[blank] != BLANK) if "time" in lines.roles else 0
    counts = [len(lines), int(blank.sum()), len(stated) - len(basket.values) + int(timed)]
    return counts, basket.take(stated[-1:]).compacted()


def _carried_down(lines: Lines, above: Column | None) -> Lines:
    basket = concatenate([above, lines["basket"]]) if above else lines["basket"]
    stated = np.where(basket.codes != BLANK, np.arange(len(basket)), 0)
    codes = basket.codes[np.maximum.accumulate(stated)][len(basket) - len(lines) :]
    # A row with neither an id nor an item, such as a subtotal, belongs to no order.
    empty = (lines["basket"].codes == BLANK) & (lines["item"].codes == BLANK)
    return lines.with_roles(basket=replace(basket, codes=np.where(empty, BLANK, codes)))
