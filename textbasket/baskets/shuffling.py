"""Moving lines and baskets between the shards of a cluster. On one machine, nothing moves."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Key, Lines
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column, concatenate, places_in

# An exchange can make a task for each pair of an old and a new shard.
MOST_SHARDS = 128
_PURCHASES_A_GROUP = 4_000_000
_NO_VALUES = pa.array([], pa.string())
_Range = tuple[int, str, str]
"""A length of ids, and the first and the last of that length."""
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
    ranges = shards.gather(partial(_ranges, role))
    homes = [number % count for number in range(len(shards))]
    split = partial(_split, role, count, _overlaps(ranges))
    return shards.exchange(split, partial(_merge, columns), ranges, homes)


def group_count(shards: Shards[Any], purchases: int) -> int:
    """How many groups of items to mine apart. More groups mean smaller tasks, and more traffic."""
    each = max(2, -(-purchases // (_PURCHASES_A_GROUP * shards.threads)))
    return min(each * shards.threads, MOST_SHARDS)


def text_hashes(texts: pa.Array, seed: int = 0) -> np.ndarray:
    """The same on every machine and in every process."""
    from pandas.util import hash_array

    objects = texts.to_numpy(zero_copy_only=False)
    return np.asarray(hash_array(objects, hash_key=f"{seed:016d}", categorize=False))


def _ranges(role: str, lines: Lines) -> list[_Range]:
    ids = lines.roles[role].compacted().values
    lengths = pc.binary_length(ids).to_numpy()
    ends = {n: pc.min_max(ids.filter(lengths == n)).as_py() for n in np.unique(lengths).tolist()}
    return [(length, one["min"], one["max"]) for length, one in ends.items()]


def _overlaps(ranges: list[list[_Range]]) -> list[_Range]:
    """Only ids in these ranges can be in two shards. Most exports count up, so they are few."""
    shared: list[_Range] = []
    reached = (0, "")
    for length, first, last in sorted(one for some in ranges for one in some):
        if (length, first) <= reached:
            end = min(last, reached[1])
            if shared and (length, first) <= shared[-1][::2]:
                _, first, earlier_end = shared.pop()
                end = max(end, earlier_end)
            shared.append((length, first, end))
        reached = max(reached, (length, last))
    return shared


def _split(
    role: str, count: int, shared: list[_Range], lines: Lines, ranges: list[_Range], home: int
) -> dict[int, _Piece]:
    key = lines.roles[role]
    lengths, moving = pc.binary_length(key.values).to_numpy(), np.zeros(len(key.values), bool)
    own = {length: (first, last) for length, first, last in ranges}
    for length, first, last in shared:
        if length in own and first <= own[length][1] and last >= own[length][0]:
            inside = pc.and_(pc.greater_equal(key.values, first), pc.less_equal(key.values, last))
            moving |= (lengths == length) & inside.to_numpy(zero_copy_only=False)
    places, numbers = np.full(len(key.values), home, np.int16), np.flatnonzero(moving)
    places[moving] = (
        text_hashes(key.values.take(numbers)) if role == "basket" else numbers
    ) % count
    shard = key.spread(places, home)
    leaving = np.flatnonzero(shard != home)
    leaving = leaving[np.argsort(shard[leaving], kind="stable")]
    others, firsts = np.unique(shard[leaving], return_index=True)
    rows = dict(zip(others.tolist(), np.split(leaving, firsts[1:]), strict=False))
    keys: list[Key] = [*lines.roles, *((name,) for name in lines.columns)]
    pieces = {number: lines.take(own) for number, own in rows.items()}
    pieces[home] = lines.take(shard == home) if len(leaving) else lines
    return {
        number: ({one: _to_send(one, piece[one]) for one in keys}, piece.figures)
        for number, piece in pieces.items()
    }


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
