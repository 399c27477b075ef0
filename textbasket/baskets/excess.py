"""Refusing a search that is far past its limit, without finding that many results first.

A random walk from the root of the search's tree estimates the number of its results, on average
never too high (Knuth 1975). A stake is bet on each estimate being above the limit. If the results
are within it, the chance that the stake ever grows `_ODDS` times is at most 1 in `_ODDS` (Ville
1939).
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import numpy as np

from textbasket.baskets.thresholds import TooManyResults

_ODDS = 1e9
_BET = 0.05
_FEWEST_WALKS, _WALKS_TO_SETTLE = 12, 400
_MOST_WALKS = 5000
_PATIENCE_SECONDS = 0.25

Walk = Callable[[np.random.Generator], float]


@contextmanager
def watching_for_excess(walk: Walk, limit: int, stop: np.ndarray) -> Iterator[None]:
    """Walk beside a search that takes a while. If that shows an excess, set `stop[0]` to end the
    search, and raise TooManyResults."""
    ended = Event()

    def shows_excess() -> bool:
        random, stake, total = np.random.default_rng(0), 1.0, 0.0
        ended.wait(_PATIENCE_SECONDS)
        for walks in range(_MOST_WALKS):
            # The mean of a few walks is usually too low, so little is asked of it at first.
            hopeless = walks >= _FEWEST_WALKS and total / walks < min(1, walks / _WALKS_TO_SETTLE)
            if ended.is_set() or hopeless:
                break
            ratio = walk(random) / max(limit, 1)
            stake, total = stake * (1 - _BET + _BET * ratio), total + ratio
            if stake >= _ODDS:
                stop[0] = 1
                return True
        return False

    with ThreadPoolExecutor(1, "textbasket") as pool:
        verdict = pool.submit(shows_excess)
        try:
            yield
        finally:
            ended.set()
    if verdict.result():
        raise TooManyResults
