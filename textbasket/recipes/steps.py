"""A recipe once it has been checked."""

from dataclasses import dataclass
from pathlib import Path

from textbasket.core.run import RunOptions
from textbasket.stages.stage import Stage


@dataclass(frozen=True)
class EarlierTable:
    """The source "@step", or "@step.table"."""

    step: str
    table: str | None


@dataclass(frozen=True)
class Step:
    name: str
    stage: Stage[...]
    source: tuple[Path, ...] | EarlierTable
    options: dict[str, object]
    """As given, under their Python names. Paths already lead from the working folder."""
    outputs: dict[Path, str]
    """Each file's format."""

    @property
    def checked(self) -> RunOptions:
        return self.stage.check(self.options)


@dataclass(frozen=True)
class Recipe:
    path: Path
    steps: list[Step]
    folders: set[Path]
    """Where the steps write."""
    report: Path | None
    """The page that gathers all the steps."""
    changed: bool = False
    """This run has another source or settings, so the file alone would not repeat it."""

    def feeds_another(self, step: Step) -> bool:
        sources = (other.source for other in self.steps)
        return any(isinstance(one, EarlierTable) and one.step == step.name for one in sources)
