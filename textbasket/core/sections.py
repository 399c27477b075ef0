"""What a section adds to a report, as plain data. The report decides how it looks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Chart:
    """`series` maps each name to one value for each of `x`.

    `bounds` maps some of those names to the lows and the highs of their values' intervals.
    """

    kind: Literal["bar", "line"]
    title: str
    x: Sequence[str | float]
    series: Mapping[str, Sequence[float]]
    x_label: str = ""
    y_label: str = ""
    bounds: Mapping[str, tuple[Sequence[float], Sequence[float]]] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """Sentences are plain text. `tables` maps a caption to a DataFrame or an Arrow table."""

    sentences: Sequence[str] = ()
    tables: Mapping[str, Any] = field(default_factory=dict)
    charts: Sequence[Chart] = ()


@dataclass(frozen=True)
class Section:
    """A part of the report on one kind of source.

    `find(source)` is given what `read_corpus` or `read_baskets` returned. It gives None if it
    has nothing to say about that source. With `takes="study"` it is given a `Study` instead, which
    has that source and the report's options.
    """

    name: str
    title: str
    source: Literal["documents", "baskets"]
    find: Callable[[Any], Findings | None]
    takes: Literal["source", "study"] = "source"
