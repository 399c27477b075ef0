"""pandas and R fill short rows up with nan or NA, which are then no items."""

from functools import partial

import numpy as np
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.planning.contents import PADDING
from textbasket.core.notes import note
from textbasket.execution.shards import Shards


def without_padding(shards: Shards[Lines]) -> Shards[Lines]:
    """A word is padding if no other item ever follows it, and it is nan or comes twice running.
    The lines of each row must still be in order."""
    outline = shards.first(Lines.outline)
    names = outline["item"].values
    suspects = np.flatnonzero(pc.match_substring_regex(names, PADDING).to_numpy(False))
    for code in suspects.tolist() if "basket" in outline.roles else ():
        followed, doubled = np.any(shards.gather(partial(_places, code)), axis=0)
        name = names[code].as_py()
        if not followed and (doubled or name.lower() == "nan"):
            note(
                f"Took {name!r} at the ends of rows for padding, and not for an item.", public=True
            )
            shards = shards.map(partial(_without, code))
    return shards


def _places(code: int, lines: Lines) -> tuple[bool, bool]:
    items, baskets = lines["item"].codes, lines["basket"].codes
    after = items[1:][(items[:-1] == code) & (baskets[1:] == baskets[:-1])]
    return bool((after != code).any()), bool((after == code).any())


def _without(code: int, lines: Lines) -> Lines:
    return lines.take(lines["item"].codes != code)
