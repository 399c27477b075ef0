"""Moving lines and baskets between the shards of a cluster. On one machine, nothing moves."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.baskets.lines import Key, Lines
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column, concatenate, places_in

# An exchange makes a task for each pair of an old and a new shard.
MOST_SHARDS = 128
_NO_VALUES = pa.array([], pa.string())
_Piece = tuple[dict[Key, Column], dict[str, np.ndarray]]
"""Some lines' columns and figures."""


def agreed(shards: Shards[Lines]) -> Shards[Lines]:
    """With one list of values for each column, so that a code means the same in every shard.
    Basket ids are too many for that, and are only ever compared within a shard."""
    if not shards.spread:
        return shards
    first, *others = shards.gather(Lines.outline, "Agreeing on ids")
    common = first.changed(lambda key, column: concatenate([column, *(one[key] for one in others)]))

    def recoded(key: Key, column: Column) -> Column:
        if key == "basket":
            return column
        values = common[key].values
        return Column(column.name, column.spread(places_in(values, column.values), BLANK), values)

    return shards.map(lambda lines: lines.changed(recoded))


def regrouped(shards: Shards[Lines], role: str) -> Shards[Lines]:
    """With all the lines of a basket, or of a customer, in one shard and in their first order."""
    if not shards.spread:
        return shards
    count = min(max(len(shards), shards.threads), MOST_SHARDS)
    columns = shards.first(Lines.outline)
    return shards.exchange(partial(_split, role, count), partial(_merge, columns), count)


def group_count(shards: Shards[Any]) -> int:
    """How many groups of items to mine apart. More groups mean smaller tasks, and more traffic."""
    return min(2 * max(len(shards), shards.threads), MOST_SHARDS)


def text_hashes(texts: pa.Array, seed: int = 0) -> np.ndarray:
    """The same on every machine and in every process."""
    from pandas.util import hash_array

    objects = texts.to_numpy(zero_copy_only=False)
    return np.asarray(hash_array(objects, hash_key=f"{seed:016d}", categorize=False))


def _split(role: str, count: int, lines: Lines) -> list[_Piece]:
    key = lines.roles[role]
    hashes = text_hashes(key.values) if role == "basket" else np.arange(len(key.values))
    shard = key.spread((hashes % count).astype(np.int16), 0)
    # Lines with no key need not meet, and may be many.
    unkeyed = np.flatnonzero(key.codes == BLANK)
    shard[unkeyed] = unkeyed % count
    ends = np.cumsum(np.bincount(shard, minlength=count))[:-1]
    keys: list[Key] = [*lines.roles, *((name,) for name in lines.columns)]
    pieces = map(lines.take, np.split(np.argsort(shard, kind="stable"), ends))
    return [({one: _to_send(one, piece[one]) for one in keys}, piece.figures) for piece in pieces]


def _to_send(key: Key, column: Column) -> Column:
    """Values that every shard has are not sent again."""
    return column.compacted() if key == "basket" else replace(column, values=_NO_VALUES)


def _merge(outline: Lines, _: int, *pieces: _Piece) -> Lines:
    def merged(key: Key, column: Column) -> Column:
        if key == "basket":
            return concatenate([columns[key] for columns, _ in pieces])
        return replace(column, codes=np.concatenate([columns[key].codes for columns, _ in pieces]))

    figures = {name: np.concatenate([own[name] for _, own in pieces]) for name in outline.figures}
    return outline.changed(merged).with_figures(**figures)
