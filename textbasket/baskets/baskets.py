"""Baskets as integer arrays."""

import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import attrgetter
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.sources import Sources
from textbasket.core.errors import DataError, did_you_mean
from textbasket.core.notes import listed, warn
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.spelling import spelling_keys

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Baskets:
    """What `read_baskets` gives. Any stage over baskets takes it as its source."""

    contents: Ragged
    """Each basket's item numbers, rising. Common items have low numbers."""
    lines: Lines
    """The purchases. A line's basket code is its row in `contents`."""
    others: Lines
    """The lines that count towards revenue and are in no basket: mostly returns. Their items are
    `items`, followed by those that were never bought."""
    notes: tuple[str, ...] = ()
    """What was read, dropped and merged."""
    sources: Sources | None = None
    """To read them in another way. A part of the baskets has none."""

    @classmethod
    def of(cls, lines: Lines, others: Lines) -> "Baskets":
        basket = lines.roles["basket"].compacted()
        contents = Ragged.of_pairs(basket.codes, lines.roles["item"].codes, len(basket.values))
        return cls(contents, lines.with_roles(basket=basket), others)

    def __len__(self) -> int:
        return len(self.contents)

    @property
    def shards(self) -> "Shards[Baskets]":
        """Work that goes through these also runs when the baskets are spread over a cluster."""
        return Shards([self])

    def derived(self, change: "Callable[[Baskets], Baskets]") -> "Baskets":
        return united(self.shards.map(change))

    def holding(self, contents: Ragged) -> "Baskets":
        """Other contents, of the same items, with no lines behind them."""
        return Baskets(contents, self.lines.outline(), self.others.outline())

    def of_lines(self, chosen: np.ndarray) -> "Baskets":
        return Baskets.of(self.lines.take(chosen), self.others)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many baskets there are of each size."""
        return np.bincount(self.contents.lengths, minlength=1)

    def __repr__(self) -> str:
        return f"<Baskets: {len(self):,} baskets, {np.count_nonzero(self.counts):,} items>"

    @property
    def items(self) -> pa.Array:
        """The name of each item number."""
        return self.lines.roles["item"].values

    @property
    def ids(self) -> pa.Array:
        return self.lines.roles["basket"].values

    @cached_property
    def counts(self) -> np.ndarray:
        """How many baskets hold each item."""
        return self.contents.occurrences(len(self.items))

    @cached_property
    def alphabetical(self) -> np.ndarray:
        """Each item's place in code-point order."""
        return np.asarray(pc.rank(self.items).to_numpy().astype(np.int32) - 1)

    def find(self, name: str, flag: str) -> int:
        """The number of an item that the user named."""
        exact = self.lines.about.options.get("case_sensitive", False)
        key = spelling_keys(pa.array([name]), exact)[0]
        number = int(pc.index(spelling_keys(self.items, exact), key).as_py())
        if number < 0:
            names = self.items.to_pylist()
            within = next((one for one in names if name.casefold() in one.casefold()), None)
            hint = f" Did you mean {within!r}?" if within else did_you_mean(name, names[:20_000])
            raise DataError(
                f"No basket of {self.lines.about.name} holds {name!r}, given as {flag}.{hint} "
                "The items stage lists them all."
            )
        return number

    def labelled(self, numbers: np.ndarray) -> pa.DictionaryArray:
        """Item numbers as a result column."""
        return pa.DictionaryArray.from_arrays(numbers.astype(np.int32), self.items, safe=False)

    def per_basket(self, column: Column) -> Column:
        """A column of the lines, with each basket's first value that is not blank."""
        stated = np.flatnonzero(column.codes != BLANK)[::-1]
        codes = np.full(len(self), BLANK, np.int32)
        codes[self.lines.roles["basket"].codes[stated]] = column.codes[stated]
        return replace(column, codes=codes)

    def to_lists(self) -> list[list[str]]:
        """Each basket's items."""
        lists = pa.LargeListArray.from_arrays(
            self.contents.offsets, self.items.take(self.contents.members)
        )
        return list(lists.to_pylist())

    def money_doubt(self) -> DataError | None:
        """Why the lines' amounts can't be added up, if they can't."""
        about, currency = self.lines.about, self.lines.roles.get("currency")
        if currency is None or len(currency.values) < 2:
            return about.doubts.get("amount")
        uses = self.shards.gather(
            lambda shard: shard.lines["currency"].counts() + shard.others["currency"].counts()
        )
        names = sorted(currency.values.filter(np.any(uses, axis=0)).to_pylist())
        if len(names) < 2:
            return None
        column = about.roles.get("currency", [""])[0]
        apart = f"Add --by {shlex.quote(column)}, or" if column else "Convert them to one, or add"
        return DataError(
            f"{about.name} has several currencies ({listed(names)}), which can't be added up. "
            f"{apart} --price none to do without revenue.",
            public="The source has several currencies, which can't be added up.",
        )

    def to_frame(self, returns: bool = False) -> "pd.DataFrame":
        """A row for each purchase: `basket`, `item` and, where the source has them, `customer`,
        `time` (as the local clock showed it), `quantity`, `amount` (net of discounts) and,
        given a cost, `margin`.

        With `returns`, the lines that are in no basket follow, so that sums are net. Returns have
        `returned` true, and a negative quantity and amount.
        """
        from textbasket.baskets.purchases import line_table
        from textbasket.writing.frames import to_frame

        if doubt := self.money_doubt():
            warn(f"The lines have no amounts. {doubt}", public=doubt.public)
        figures = ["quantity", *["amount", "margin"] * (not doubt), *["returned"] * returns]
        sides = (self.lines, self.others) if returns else (self.lines,)
        return to_frame(pa.concat_tables(line_table(lines, figures) for lines in sides))

    def to_matrix(self) -> Any:
        """A SciPy matrix with a row for each of `ids` and a column for each of `items`."""
        from scipy.sparse import csr_matrix

        members, offsets = self.contents.members, self.contents.offsets
        shape = (len(self), len(self.items))
        return csr_matrix((np.ones(len(members), np.int32), members, offsets), shape, copy=True)

    def to_onehot(self, numbers: np.ndarray | None = None) -> "pd.DataFrame":
        """A sparse frame of booleans, as mlxtend's miners take it; of all items, or of these."""
        import pandas as pd

        matrix = self.to_matrix().astype(bool).tocsc()
        numbers = np.arange(len(self.items)) if numbers is None else numbers
        columns = {
            name: pd.arrays.SparseArray(matrix[:, [number]].toarray().ravel(), fill_value=False)
            for number, name in zip(numbers, self.items.take(numbers).to_pylist(), strict=True)
        }
        return pd.DataFrame(columns, index=self.ids.to_pandas() if len(self.ids) else None)


@dataclass(frozen=True, repr=False, eq=False)
class _SpreadBaskets(Baskets):
    """Baskets on a cluster. Here there are no contents, and `lines` has columns but no rows."""

    held: Shards[Baskets] | None = None

    def __len__(self) -> int:
        return int(self.sizes.sum())

    @property
    def shards(self) -> Shards[Baskets]:
        return cast(Shards[Baskets], self.held)

    @cached_property
    def sizes(self) -> np.ndarray:
        sizes = np.zeros(max(len(some) for some, _ in self._figures), np.int64)
        for some, _ in self._figures:
            sizes[: len(some)] += some
        return sizes

    @cached_property
    def counts(self) -> np.ndarray:
        return reduce(np.add, (counts for _, counts in self._figures))

    @cached_property
    def _figures(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return self.shards.gather(attrgetter("sizes", "counts"))


def united(shards: Shards[Baskets]) -> Baskets:
    if not shards.spread:
        return shards.first(lambda only: only)
    outlines = shards.first(lambda shard: (shard.lines.outline(), shard.others.outline()))
    return _SpreadBaskets(cast(Ragged, None), *outlines, held=shards)
