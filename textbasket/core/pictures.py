"""What a stage declares to be drawn above its tables on a page."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from textbasket.core.sections import Chart, Findings

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Bars:
    """The first rows of the main table, if its first column is `label`, each as long as `value`.

    With --by, each group has its own.
    """

    label: str
    value: str


OnePicture: TypeAlias = (
    Bars
    | Literal[
        "rules", "pairs", "topics", "names", "codes", "classes", "learning", "vectors", "copies"
    ]
    | Callable[[Mapping[str, "pd.DataFrame"]], Chart | Findings | None]
)
"""Bars; the picture of `rules`, `cooccur`, `topics`, `entities`, `code --by`, `classify`,
`regress`, `embed` or `duplicates`, for tables shaped like theirs; or a function of the run's
tables, by name."""
Picture: TypeAlias = OnePicture | Sequence[OnePicture]
"""Of several, the first that fits the table that was asked for is drawn."""
