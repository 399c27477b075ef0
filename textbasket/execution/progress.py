"""Long steps say how far they are. The command line decides whether to draw that."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field


@dataclass(eq=False)
class Progress:
    label: str
    total: float | None
    done: float = 0
    started: float = field(default_factory=time.monotonic)


steps_under_way: list[Progress] = []


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Progress]:
    """Show a long step's progress, if it runs on a terminal and takes a while.

    Example:
      with textbasket.progress("Scoring", len(texts)) as step:
          for text in texts:
              step.done += 1
    """
    step = Progress(label, total)
    steps_under_way.append(step)
    try:
        yield step
    finally:
        steps_under_way.remove(step)
