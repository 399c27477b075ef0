"""What the built-in sections of one report share: the source, read once, and the options."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from textbasket.core.errors import TextbasketError
from textbasket.core.result import Result
from textbasket.core.stage import Stage

T = TypeVar("T")


class NothingToShow(TextbasketError):
    """A section does not apply to this source. The message is for the page's reader."""


class Study:
    def __init__(self, read: Any, options: Any) -> None:
        self.read, self.options = read, options
        self._shared: dict[Callable[[Study], Any], Any] = {}

    def run(self, stage: Stage[...], source: Any = None, **own: Any) -> Result:
        """With the report's word options and thresholds. Those for reading are applied already."""
        handed_on = {
            name: self.options[name]
            for name, parameter in stage.parameters.items()
            if parameter.option.section in ("Words", "Thresholds") and name in self.options
        }
        return stage.run(self.read if source is None else source, **handed_on | own)

    def once(self, work: "Callable[[Study], T]") -> T:
        """`work(study)`, for the first section that asks and for all the later ones."""
        if work not in self._shared:
            self._shared[work] = work(self)
        shared: T = self._shared[work]
        return shared


_current: ContextVar[Study] = ContextVar("study")
current_study = _current.get


@contextmanager
def studying(study: Study) -> Iterator[None]:
    token = _current.set(study)
    try:
        yield
    finally:
        _current.reset(token)
