"""--holdout: the baskets to mine, and those to check the rules on."""

from functools import partial

import numpy as np

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.shuffling import text_hashes
from textbasket.core.notes import counted, note
from textbasket.core.run import current_run


def hold_out(baskets: Baskets, share: float) -> tuple[Baskets, Baskets]:
    """The latest baskets are held out. Ties, and baskets with no times, are drawn by lot."""
    size = round(share * len(baskets))
    moments, lots = map(np.concatenate, zip(*baskets.shards.gather(_places), strict=True))
    last_mined = np.lexsort((lots, moments))[len(baskets) - size - 1] if size < len(lots) else None
    border = (-np.inf, 0) if last_mined is None else (moments[last_mined], lots[last_mined])
    which = "the latest" if "time" in baskets.lines.roles else "a random"
    note(
        f"Held out {which} {counted(size, 'basket')}, and mined the other {len(lots) - size:,}.",
        public=True,
    )
    mined, held = (baskets.derived(partial(_side, border, later)) for later in (False, True))
    return mined, held


def _places(baskets: Baskets) -> tuple[np.ndarray, np.ndarray]:
    """Each basket's time, and a lot that depends on its id but not on the order of the rows."""
    lines = baskets.lines
    moments = np.full(len(baskets), -np.inf)  # A basket with no time counts as early.
    if "time" in lines.roles:
        np.fmax.at(moments, lines.roles["basket"].codes, lines.parse_times("--holdout").per_row())
    return moments, text_hashes(baskets.ids, current_run().seed)


def _side(border: tuple[float, int], later: bool, baskets: Baskets) -> Baskets:
    moments, lots = _places(baskets)
    past = (moments > border[0]) | ((moments == border[0]) & (lots > border[1]))
    return baskets.of_lines((past == later)[baskets.lines.roles["basket"].codes])
