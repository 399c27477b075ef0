"""Shares of a group's documents. The pieces that --split makes of one are not independent."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from textbasket.reading.values.column import Column
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.counting.tally import Tally, summed
from textbasket.text.words.ranks import distinct_rows
from textbasket.uncertainty.shares import Shares


@dataclass(frozen=True)
class Units:
    """A unit is all that one whole document has in one group. They are in order of group."""

    of_documents: np.ndarray
    groups: np.ndarray
    """Of each unit."""
    group_count: int

    @classmethod
    def of(cls, wholes: np.ndarray, groups: np.ndarray, group_count: int) -> "Units":
        keys, units = np.unique(groups.astype(np.int64) << 32 | wholes, return_inverse=True)
        return cls(units.astype(np.int32), (keys >> 32).astype(np.int32), group_count)

    @classmethod
    def of_pieces(cls, corpus: Corpus, groups: Column) -> "Units | None":
        """None where every document is whole."""
        if not corpus.is_split or not len(corpus):
            return None
        return cls.of(corpus.wholes, groups.codes, len(groups.values))

    @cached_property
    def sizes(self) -> np.ndarray:
        """The documents in each unit."""
        return np.bincount(self.of_documents, minlength=len(self.groups))

    def sums(self, units: np.ndarray, hits: np.ndarray) -> dict[str, np.ndarray]:
        """What has to be added up, given how many documents of each of these units are hits."""
        hits = hits.astype(np.int64)
        by_size = hits * self.sizes[units]
        return {"documents": hits, "wholes": hits > 0, "squared": hits**2, "by_size": by_size}

    def grouped(self, tally: Tally) -> Tally:
        """A tally by units as one by groups, with `sums`."""
        keys, entries = distinct_rows(np.stack([self.groups[tally.groups], tally.places], axis=1))
        added = tally.sums | self.sums(tally.groups, tally.sums["documents"])
        sums = {name: summed(entries, values, len(keys)) for name, values in added.items()}
        sizes = summed(self.groups[: len(tally.sizes)], tally.sizes, self.group_count)
        return replace(tally, keys=keys, sums=sums, sizes=sizes)

    def shares(self, groups: np.ndarray, sums: Mapping[str, np.ndarray]) -> Shares:
        """`groups` has the group of each row of a table, and `sums` that row's totals."""
        cases, units, squared = (
            summed(self.groups, self.sizes**power, self.group_count)[groups] for power in (1, 0, 2)
        )
        return Shares(sums["documents"], cases, units, sums["squared"], sums["by_size"], squared)


def shares_of(tally: Tally, groups: Column, units: Units | None) -> Shares:
    """Of the documents that have each entry's phrase."""
    if units is None:
        return Shares.of_single_cases(tally.sums["documents"], groups.counts()[tally.groups])
    return units.shares(tally.groups, tally.sums)


def share_columns(shares: Shares) -> dict[str, object]:
    """n, share, low and high."""
    figures = dict(zip(("share", "low", "high"), (shares.share, *shares.interval()), strict=True))
    return {"n": shares.cases.astype(np.int64)} | _unless(shares.cases == 0, figures)


def of_the_others(shares: Shares, width: int) -> Shares:
    """For a table with `width` like rows for each group: the sums of all the other groups."""
    by_group = (one.reshape(-1, width) for one in astuple(shares))
    return Shares(*((one.sum(axis=0) - one).ravel() for one in by_group))


def by_whole(
    corpus: Corpus, groups: Column, rows: np.ndarray, weights: np.ndarray, lengths: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each whole document's group, and its weights: those of its pieces, by their lengths."""
    units = Units.of(corpus.wholes[rows], groups.codes[rows], len(groups.values))
    words = _sums(units.of_documents, lengths[:, None], len(units.groups))
    sums = _sums(units.of_documents, weights * lengths[:, None], len(units.groups))
    return units.groups, sums / np.maximum(words, 1)


def mean_shares(
    corpus: Corpus, groups: Column, rows: np.ndarray, weights: np.ndarray, lengths: np.ndarray
) -> dict[str, object]:
    """share, n, low, high and word_share, for each group and then each column of `weights`.

    `weights` and `lengths` have a row for each of the documents `rows`.
    """
    size, width = len(groups.values), weights.shape[1]
    codes, means = by_whole(corpus, groups, rows, weights, lengths)
    n = np.bincount(codes, minlength=size).repeat(width)
    sums, squares = (_sums(codes, one, size).ravel() for one in (means, means**2))
    shares = Shares(sums.clip(0, n), n, n, squares, sums, n)
    low, high = shares.interval(graded=True)
    words = _sums(groups.codes[rows], weights * lengths[:, None], size)
    by_words = words / np.maximum(_sums(groups.codes[rows], lengths[:, None], size), 1)
    figures = {"low": low, "high": high, "word_share": by_words.ravel()}
    return _unless(n == 0, {"share": shares.share}) | {"n": n} | _unless(n == 0, figures)


def _sums(places: np.ndarray, values: np.ndarray, size: int) -> np.ndarray:
    return np.stack([np.bincount(places, column, size) for column in values.T], axis=1)


def _unless(blank: np.ndarray, columns: dict[str, np.ndarray]) -> dict[str, object]:
    return {name: pa.array(values, mask=blank) for name, values in columns.items()}
