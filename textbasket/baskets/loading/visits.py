"""A basket is one id, in one store, on one visit. Tills use their receipt numbers again."""

import shlex
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.planning.roles import FILE
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.spelling import merge_spellings
from textbasket.reading.values.times import DAY, parse_times

LONGEST_PAUSE = 12 * 3600
_EARLIEST_UNIX_TIME = 1e8


@dataclass(frozen=True)
class _Visits:
    lines: Lines
    reused_ids: int = 0
    their_baskets: int = 0


def as_visits(shards: Shards[Lines], stores: list[str], chosen: bool) -> Shards[Lines]:
    """Each line gets the time of its visit's first line, and each visit is a basket unless the
    user has `chosen` what a basket is. An id's lines are all in one shard."""
    found = shards.map(partial(_visits, [] if chosen else stores, chosen))
    shards = found.map(attrgetter("lines"))
    figures = found.gather(attrgetter("reused_ids", "their_baskets"))
    reused, baskets = map(sum, zip(*figures, strict=True))
    outline = shards.first(Lines.outline)
    key = outline["basket"].name
    if reused:
        note(
            f"Split {counted(reused, 'value')} of {key} into {baskets:,} baskets, since they come "
            f"back in another store or over 12 hours later. --basket {shlex.quote(key)} would "
            "keep each whole.",
            public=True,
        )
    if not chosen and FILE in outline.columns:
        shared, held = np.sum(shards.gather(_ids_by_file), axis=0)
        if (2 * shared > held).any():
            file = outline.columns[FILE].values[int((2 * shared > held).argmax())].as_py()
            raise DataError(
                f"Most values of {key} in {file} come back in another file. If each file numbers "
                f"its baskets afresh, add --basket {shlex.quote(f'file,{key}')}; if a basket's "
                f"lines are spread over the files, --basket {shlex.quote(key)}. If the files "
                "overlap, take out the repeated lines."
            )
    return shards


def _sold(lines: Lines) -> np.ndarray:
    """A refund may carry the id of a sale from long before, and makes no basket."""
    return np.asarray((lines["basket"].codes != BLANK) & ~lines.figures["returned"])


def _varies(basket: Column, column: Column, chosen: np.ndarray) -> np.ndarray:
    """For each basket, whether its chosen lines have several values."""
    varies = np.zeros(len(basket.values), bool)
    if len(column.values) > 1:
        stated = chosen & (column.codes != BLANK)
        ids, codes = basket.codes[stated], column.codes[stated]
        last = np.empty(len(varies), np.int32)
        last[ids] = codes
        varies[ids[codes != last[ids]]] = True
    return varies


def _visits(store_names: list[str], chosen: bool, lines: Lines) -> _Visits:
    basket, time, sold = lines["basket"], lines.roles.get("time"), _sold(lines)
    stores = [merge_spellings(lines.columns[name]) for name in store_names]
    varied = [_varies(basket, one, sold) for one in ([*stores, time] if time else stores)]
    if not np.any(varied):
        return _Visits(lines)
    rows = np.flatnonzero(basket.spread(np.logical_or.reduce(varied), False) & sold)
    rows = rows[np.argsort(basket.codes[rows], kind="stable")]
    ids = basket.codes[rows]
    stores = [_carried(store.take(rows), ids) for store in stores]
    when = time and _carried(time.take(rows), ids)
    try:
        readings = _seconds(lines, when) if when and varied[-1].any() else [np.zeros(len(rows))]
    except DataError as error:
        if chosen:
            return _Visits(lines)  # A stage that needs the times will say so.
        raise DataError(
            f"{error} The times show whether the values of {basket.name} are used again. "
            f"To do without, add --basket {shlex.quote(basket.name)}."
        ) from error
    places = [ids, *(store.codes for store in stores)]
    # Of two ways to read the dates, the right one does not cut a visit at midnight.
    order, opens = min((_openings(places, one) for one in readings), key=lambda way: way[1].sum())
    rows, visit, firsts = rows[order], np.cumsum(opens) - 1, order[opens]
    if time and when:
        codes = time.codes.copy()
        codes[rows] = when.codes[firsts][visit]
        lines = lines.with_roles(time=replace(time, codes=codes))
    reused = np.bincount(ids[firsts], minlength=len(basket.values)) > 1
    if chosen or not reused.any():
        return _Visits(lines)
    new = reused[ids[firsts]]
    telling = [replace(basket, codes=ids), *stores, *([when] if when else [])]
    labels = [one.take(firsts[new]).labels().dictionary_decode() for one in telling]
    names = pc.binary_join_element_wise(*labels, " ", null_handling="skip")
    codes = basket.codes.copy()
    codes[rows] = np.where(new, len(reused) + np.cumsum(new) - 1, ids[firsts])[visit]
    split = _in_order(Column(basket.name, codes, pa.concat_arrays([basket.values, names])))
    return _Visits(lines.with_roles(basket=split), int(reused.sum()), int(new.sum()))


def _carried(column: Column, ids: np.ndarray) -> Column:
    """A blank has the value above it, or else the first below it, among the lines of its id."""
    codes = column.codes
    for _ in range(2) if (codes == BLANK).any() else ():
        own = (codes != BLANK) | (np.diff(ids, prepend=BLANK) != 0)
        above = np.maximum.accumulate(np.where(own, np.arange(len(codes)), 0))
        codes, ids = codes[above][::-1], ids[::-1]
    return replace(column, codes=codes)


def _seconds(lines: Lines, column: Column) -> list[np.ndarray]:
    """Each row's moment, in each way that the dates can be read."""
    about = lines.about
    try:
        readings = [parse_times(column, about.date_format, about.name)]
    except DataError:
        parse_times(column, about.date_format, about.name, any_order=True)
        readings = [parse_times(column, order, about.name) for order in ("dmy", "mdy")]
    moments = [np.nan_to_num(times.per_row()) for times in readings]
    if readings[0].dated:
        return moments
    largest = moments[0].max()
    if largest > _EARLIEST_UNIX_TIME:
        return [moments[0] / 1000 ** int(np.log10(largest / _EARLIEST_UNIX_TIME) // 3)]
    if any(word in column.name.lower() for word in ("day", "dat")):
        return [moments[0] * DAY]
    # Other numbers, and a clock with no date, give an order but show no pause.
    return [moments[0] / (np.ptp(moments[0]) + 1)]


def _openings(places: list[np.ndarray], seconds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows in order of id, store and time, and whether each of those opens a visit."""
    order = np.arange(len(seconds))
    same_id = np.diff(places[0]) == 0
    if any((same_id & (np.diff(key) < 0)).any() for key in (*places[1:], seconds)):
        order = np.lexsort([seconds, *places[::-1]])
    opens = np.diff(seconds[order]) > LONGEST_PAUSE
    for key in places:
        opens |= np.diff(key[order]) != 0
    return order, np.append(True, opens)


def _in_order(column: Column) -> Column:
    """Numbered by first appearance, as the reader numbers them."""
    found = pa.array(column.codes, mask=column.codes == BLANK).dictionary_encode()
    codes = found.indices.fill_null(BLANK).to_numpy()
    return Column(column.name, codes, column.values.take(found.dictionary))


def _ids_by_file(lines: Lines) -> np.ndarray:
    """For each file: how many of its baskets are in another too, and how many it has."""
    basket, file, sold = lines["basket"], lines.columns[FILE], _sold(lines)
    shared, files = _varies(basket, file, sold), len(file.values)
    pairs = pc.unique(basket.codes[sold].astype(np.int64) * files + file.codes[sold]).to_numpy()
    return np.array(
        [
            np.bincount(some % files, minlength=files)
            for some in (pairs[shared[pairs // files]], pairs)
        ]
    )
