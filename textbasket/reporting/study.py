"""What the sections of one report share: the source, read once, and the options."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from textbasket.core.errors import TextbasketError
from textbasket.core.options import declare_group
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.reporting.options import ReportOptions, ReportThresholds
from textbasket.stages.stage import Stage
from textbasket.text.options import word_option_names

if TYPE_CHECKING:
    import pandas as pd

Read = TypeVar("Read")
T = TypeVar("T")


class NothingToShow(TextbasketError):
    """A section does not apply to this source. The message goes on the page, as it is."""


class Study(Generic[Read]):
    """What a section with `takes="study"` is given.

    `source` is the baskets or the corpus, and `options` has every option of the report, checked.
    """

    def __init__(self, source: Read, options: ReportOptions) -> None:
        self.source, self.options = source, options
        words = word_option_names()
        wanted = words | declare_group(ReportThresholds).keys()
        self._handed_on = {name: value for name, value in options.items() if name in wanted}
        self._shared: dict[Callable[[Study[Read]], Any], Any] = {}

    def run(self, stage: Stage[...], source: Source = None, **own: object) -> Result:
        """Run a stage, with those of the report's word options and thresholds that it takes.

        The source is the report's unless another is given, and `own` options win.
        """
        return stage.run(self.source if source is None else source, **self._for(stage) | own)

    def tables(
        self, stage: Stage[...], source: Source = None, **own: object
    ) -> "dict[str, pd.DataFrame]":
        """As `run`, with every table as a DataFrame."""
        return stage.tables(self.source if source is None else source, **self._for(stage) | own)

    def once(self, work: "Callable[[Study[Read]], T]") -> T:
        """`work(study)`, for the first section that asks and for all the later ones."""
        if work not in self._shared:
            self._shared[work] = work(self)
        shared: T = self._shared[work]
        return shared

    def _for(self, stage: Stage[...]) -> dict[str, object]:
        return {name: value for name, value in self._handed_on.items() if name in stage.parameters}
