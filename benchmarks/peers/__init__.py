"""For each stage, what a skilled user would write instead. Nothing here imports textbasket.

A peer is a function of a file and the stage's options. It gives a Polars DataFrame, or a list of
dicts where it has no need of Polars. It imports what it needs itself, so that as a command it
pays for no other peer's libraries.

Each is chosen for the large input. On a bundled sample, a command in plain Python would take less
time than importing Polars does, as the peer of `kwic` shows.
"""

from collections.abc import Callable
from typing import Any

from benchmarks.peers import baskets, documents, learning, models, words


def peer_of(stage: str) -> Callable[..., Any]:
    [module] = [one for one in (baskets, words, documents, models, learning) if hasattr(one, stage)]
    return getattr(module, stage)
