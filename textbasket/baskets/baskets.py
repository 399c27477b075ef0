"""Baskets as integer arrays."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.ragged import Ragged
from textbasket.core.errors import DataError, did_you_mean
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
    returns: Lines
    notes: tuple[str, ...] = ()
    """What was read, dropped and merged."""

    @classmethod
    def of(cls, lines: Lines, returns: Lines) -> "Baskets":
        basket = lines.roles["basket"].compacted()
        contents = Ragged.of_pairs(basket.codes, lines.roles["item"].codes, len(basket.values))
        return cls(contents, replace(lines, roles=lines.roles | {"basket": basket}), returns)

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
        columns = self.lines.outline()
        return Baskets(contents, columns, columns)

    def of_lines(self, chosen: np.ndarray) -> "Baskets":
        return Baskets.of(self.lines.take(chosen), self.returns)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many baskets there are of each size."""
        found = self.shards.gather(lambda shard: np.bincount(shard.contents.lengths, minlength=1))
        longest = max(map(len, found))
        return np.sum([np.pad(some, (0, longest - len(some))) for some in found], axis=0)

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
        found = self.shards.gather(lambda shard: shard.contents.occurrences(len(shard.items)))
        return np.sum(found, axis=0)

    @cached_property
    def alphabetical(self) -> np.ndarray:
        """Each item's place in code-point order."""
        return np.asarray(pc.rank(self.items).to_numpy().astype(np.int32) - 1)

    def find(self, name: str, flag: str) -> int:
        """The number of an item that the user named."""
        exact = self.lines.plan.options.get("case_sensitive", False)
        key = spelling_keys(pa.array([name]), exact)[0]
        number = int(pc.index(spelling_keys(self.items, exact), key).as_py())
        if number < 0:
            names = self.items.to_pylist()
            within = next((one for one in names if name.casefold() in one.casefold()), None)
            hint = f" Did you mean {within!r}?" if within else did_you_mean(name, names[:20_000])
            raise DataError(
                f"No basket of {self.lines.plan.name} holds {name!r}, given as {flag}.{hint} "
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

    def to_frame(self, returns: bool = False) -> "pd.DataFrame":
        """A row for each purchase: `basket`, `item` and, where the source has them, `customer`,
        `time` (as the local clock showed it), `quantity` and `amount`.

        With `returns`, those follow the purchases, with `returned` true and a negative quantity
        and amount, so that sums are net.
        """
        from textbasket.baskets.purchases import purchase_table
        from textbasket.writing.frames import to_frame

        return to_frame(purchase_table(self.lines, self.returns if returns else None))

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

    held: Any = None

    def __len__(self) -> int:
        return int(self.sizes.sum())

    @property
    def shards(self) -> Shards[Baskets]:
        return cast(Shards[Baskets], self.held)


def united(shards: Shards[Baskets]) -> Baskets:
    if not shards.spread:
        return shards.first(lambda only: only)
    columns = shards.first(lambda shard: shard.lines.outline())
    return _SpreadBaskets(cast(Ragged, None), columns, columns, held=shards)
