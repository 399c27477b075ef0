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
class Caveat:
    """A warning about what stands next to it."""

    text: str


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
    corner: str = ""
    """What the rows and the columns are."""


@dataclass(frozen=True)
class Link:
    start: str
    end: str
    weight: float
    tip: str


@dataclass(frozen=True)
class Network:
    title: str
    caption: str
    links: Sequence[Link]
    """The best first. The page draws as many as it has room for."""
    directed: bool


@dataclass(frozen=True)
class Choice:
    """Which rows of a table to keep, if a page can't hold them all."""

    rows: Sequence[int]
    """All of them, the most wanted first."""
    how: str
    """With {} for the likes of '5,000 of 9,000 rows'."""


@dataclass(frozen=True)
class Table:
    title: str
    table: Any
    stage: str = ""
    """Whose table it is, which settles what its columns mean."""
    headings: Mapping[str, str] = field(default_factory=dict)
    caption: str = ""
    most: int = MOST_ROWS
    folded: bool = False
    empty: str = "No rows match."
    choice: Choice | None = None


@dataclass(frozen=True)
class Rules:
    """Sliders that filter a scatter, a network and a table together."""

    table: Table
    network: Network | None
    """Its links are the rules that the reader asks for."""
    lift: str
    """The column that says how far above chance a rule is."""
    subsets: Sequence[Table] = ()
    """More tables of rules, which follow the same controls."""
    of_baskets: bool = True
    """Then a rule's measures give its four counts."""


@dataclass(frozen=True)
class Trend:
    title: str
    periods: Sequence[str]
    """With none left out."""
    values: Sequence[Sequence[float]]
    """For each product, one for each period."""
    unit: str


@dataclass(frozen=True)
class Products:
    """A view of one product at a time. A product's name anywhere on the page leads to it."""

    figures: Table
    """A row for every product, with its name first. The first is shown at the start."""
    trend: Trend | None
    tables: Sequence[Table]
    """Each has the product in its first column."""


@dataclass(frozen=True)
class WordLists:
    title: str
    lists: Mapping[str, Sequence[str]]
    caption: str = ""


@dataclass(frozen=True)
class Quote:
    """The page shows the part around the first mark, and the rest on request."""

    text: str
    source: str
    marks: Sequence[tuple[int, int]] = ()
    """The start and end of each match, as for a slice of `text`."""


@dataclass(frozen=True)
class Quotes:
    title: str
    quotes: Sequence[Quote]


@dataclass(frozen=True)
class Passages:
    """What opens from `label`, wherever a section shows it. Equal texts are stored once."""

    label: str
    summary: str
    """How many passages there are, and how these were chosen."""
    quotes: Sequence[Quote]
    within: str = ""
    """The word list, tab or first cell of a row, if these are only for the label in that."""


@dataclass(frozen=True)
class TextMap:
    """A dot for each text, which opens its quote if there are any."""

    title: str
    caption: str
    x: Sequence[float]
    y: Sequence[float]
    groups: Sequence[str]
    quotes: Sequence[Quote] = ()
    names: Sequence[str] = ()
    """What to call each dot, where there are no quotes."""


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
    caveats: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Warnings that stand beside the headlines of the same subject."""
    passages: Sequence[Passages] = ()
    """A label opens those of its own section, or else the first on the page."""
