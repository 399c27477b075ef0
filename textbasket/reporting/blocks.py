"""What a page is made of. Every string is plain text; the template decides how it looks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from textbasket.core.sections import Findings

Block = Any
"""A `Chart`, or one of the classes below."""
Sentence = tuple[str, ...]
"""Pieces of text. Every second one is a name, and stands out."""

MOST_ROWS = 5000


@dataclass(frozen=True)
class Text:
    text: str
    aside: bool = False


@dataclass(frozen=True)
class Figures:
    values: Mapping[str, str]
    """By label."""


@dataclass(frozen=True)
class Ranks:
    """Names, each with a bar."""

    title: str
    labels: Sequence[str]
    values: Sequence[float]
    shown: Sequence[str]
    caption: str = ""
    narrow: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    tip: str
    shade: int
    """From -2, well below the usual, to 4, far above it."""


@dataclass(frozen=True)
class HeatMap:
    title: str
    caption: str
    rows: Sequence[str]
    columns: Sequence[str]
    cells: Sequence[Sequence[Cell | None]]
    legend: Mapping[int, str]
    measures: Sequence[str] = ()


@dataclass(frozen=True)
class Link:
    start: str
    end: str
    weight: float
    tip: str
    row: int | None = None
    """The row of the section's rules that it stands for."""


@dataclass(frozen=True)
class Network:
    title: str
    caption: str
    links: Sequence[Link]
    directed: bool


@dataclass(frozen=True)
class Table:
    title: str
    table: Any
    stage: str = ""
    """Whose table it is, which settles what its columns mean."""
    headings: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""
    most: int = MOST_ROWS
    pick: str = ""
    """A prompt. The reader then picks a value of the first column, and sees only its rows."""
    folded: bool = False


@dataclass(frozen=True)
class Rules:
    """Sliders that filter a scatter, a network and a table together."""

    table: Table
    network: Network | None
    lift: str
    """The column that says how far above chance a rule is."""


@dataclass(frozen=True)
class WordLists:
    title: str
    lists: Mapping[str, Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Quotes:
    title: str
    quotes: Sequence[tuple[str, str]]
    """Each text, and where it is from."""


@dataclass(frozen=True)
class Tab:
    label: str
    figure: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Browser:
    title: str
    tabs: Sequence[Tab]


@dataclass(frozen=True)
class Layout(Findings):
    """Findings with more kinds of block, and with sentences for the top of the report."""

    blocks: Sequence[Block] = ()
    headlines: Mapping[str, Sequence[Sentence | str]] = field(default_factory=dict)
