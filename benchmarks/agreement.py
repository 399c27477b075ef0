"""Ways to tell that a stage's table agrees with its peer's.

Each check makes a small summary of a Polars DataFrame in the contender's process, and compares two
summaries in the main one. That process must stay small: a command's peak memory starts from it.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rows:
    hashes: np.ndarray = field(repr=False)
    measures: np.ndarray = field(repr=False)

    def __repr__(self) -> str:
        return f"{len(self.hashes):,} rows"


@dataclass(frozen=True)
class SameRows:
    """At least `share` of each table's rows are in the other, in any order and letter case."""

    equal: str
    close: str = ""
    share: float = 1
    tolerance: float = 1e-9
    """For the `close` columns, relative to a value or, below 0.01, to that."""
    view: Callable[[Any], Any] = lambda table: table
    """Derives the columns to compare, where the two sides' own can't be."""

    def summary(self, table: Any) -> Rows:
        import polars as pl

        table, equal = self.view(table), self.equal.split()
        keys = table.select(_as_text(name, table.schema[name]) for name in equal)
        keys = keys.with_columns(repeat=pl.row_index().over(equal))
        measures = [table[name].cast(float).to_numpy() for name in self.close.split()]
        return Rows(keys.hash_rows().to_numpy(), np.reshape(measures, (len(measures), len(keys))))

    def agree(self, ours: Rows, theirs: Rows) -> bool:
        _, left, right = np.intersect1d(ours.hashes, theirs.hashes, return_indices=True)
        pair = ours.measures[:, left], theirs.measures[:, right]
        same = np.isclose(*pair, self.tolerance, self.tolerance / 100).all(axis=0).sum()
        return same >= self.share * max(len(ours.hashes), len(theirs.hashes), 1)


def _as_text(name: str, kind: Any) -> Any:
    import polars as pl

    if kind == pl.List:
        return (
            pl.col(name).list.eval(pl.element().cast(str).str.to_lowercase().sort()).list.join("|")
        )
    return pl.col(name).cast(str).str.to_lowercase()


@dataclass(frozen=True)
class SameTopics:
    """Paired one to one, topics have at least `share` of their top terms in common."""

    share: float

    def summary(self, table: Any) -> list[set[str]]:
        return list(map(set, table["terms"].to_list()))

    def agree(self, ours: list[set[str]], theirs: list[set[str]]) -> bool:
        common = np.array([[len(one & other) for other in theirs] for one in ours])
        paired = 0
        while common.any():
            row, column = np.unravel_index(common.argmax(), common.shape)
            paired += common[row, column]
            common[row] = common[:, column] = 0
        return len(ours) == len(theirs) and paired >= self.share * sum(map(len, ours))


@dataclass(frozen=True)
class SameClusters:
    """The two partitions have at least this normalised mutual information."""

    nmi: float

    def summary(self, table: Any) -> np.ndarray:
        return table.cast({"id": str}).sort("id")["cluster"].to_numpy()

    def agree(self, ours: np.ndarray, theirs: np.ndarray) -> bool:
        apart = _entropy(ours) + _entropy(theirs)
        return 2 * (apart - _entropy(ours, theirs)) >= self.nmi * apart


def _entropy(*labels: np.ndarray) -> float:
    shares = np.unique(labels, axis=1, return_counts=True)[1] / len(labels[0])
    return -shares @ np.log(shares)


@dataclass(frozen=True)
class SameMetrics:
    """These metrics are within a relative tolerance, since each side draws its own folds."""

    names: str
    tolerance: float

    def summary(self, table: Any) -> list[float]:
        values = dict(table.select("metric", "value").rows())
        return [values[name] for name in self.names.split()]

    def agree(self, ours: list[float], theirs: list[float]) -> bool:
        return np.allclose(ours, theirs, self.tolerance, 0)


@dataclass(frozen=True)
class SameVectors:
    """Row by row, their mean cosine is at least this."""

    cosine: float

    def summary(self, table: Any) -> np.ndarray:
        return table.select(sorted(set(table.columns) - {"doc"})).head(1000).to_numpy()

    def agree(self, ours: np.ndarray, theirs: np.ndarray) -> bool:
        return (ours * theirs).sum(axis=1).mean() >= self.cosine


Check = SameVectors | SameRows | SameTopics | SameClusters | SameMetrics
