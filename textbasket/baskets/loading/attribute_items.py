"""From a table's columns to column=value items. Everything is decided on all the rows, so that
every part of a source, and every worker, gives the same items."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.attributes.attribute import Attribute
from textbasket.baskets.loading.attribute_columns import (
    holds_numbers,
    is_code,
    numbers_of,
    tells_rows_apart,
)
from textbasket.baskets.planning.part_lines import PartLines
from textbasket.baskets.planning.plan import Plan
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, note
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK, Column, concatenate, places_in
from textbasket.reading.values.conditions import NO_GROUP
from textbasket.reading.values.spelling import spelling_keys

_BINS, _FEW_VALUES = 4, 10


@dataclass(frozen=True)
class _Coding:
    attribute: Attribute
    values: pa.Array
    items: Column
    """A row for each of the values, and then one for a blank. `cells` has the same."""
    cells: np.ndarray


def with_attribute_items(
    plan: Plan, read: Shards[PartLines], kept: Collection[str]
) -> tuple[Shards[PartLines], tuple[Attribute, ...]]:
    """`read` has a line for each row. The result has one for each item, with the `kept` columns."""
    names = plan.item_columns
    bins, missing = (_by_column(plan, option) for option in ("bins", "missing"))
    tallies = read.gather(lambda part: [_tally(part.columns[name]) for name in names])
    found = {
        name: _coding(plan, name, *_merged(shares), bins, missing)
        for name, shares in zip(names, zip(*tallies, strict=True), strict=True)
    }
    codings = [coding for coding in found.values() if coding]
    if ignored := [name for name, coding in found.items() if not coding]:
        said = f"Left out {listed(ignored)}, as ids or free text. --ignore none keeps them."
        note(said, public=True)
    if not codings:
        raise DataError(f"{plan.name} has only ids and free text. Add --ignore none to keep them.")
    attributes = tuple(coding.attribute for coding in codings)
    if binned := [one.name for one in attributes if one.bins]:
        note(f"Put the numbers of {listed(binned)} into bins (--bins).", public=True)
    read = read.map(partial(_as_items, codings, set(kept)))
    if empty := sum(read.gather(_empty_rows)):
        note(f"Dropped {counted(empty, 'row')} with no item.", public=True)
    return read, attributes


def _by_column(plan: Plan, option: str) -> dict[str | None, str]:
    """What an option says of each column, and under None of all the others."""
    found: dict[str | None, str] = {}
    for given in cast(Sequence[str], plan.options.get(option) or ()):
        whole = [name for name in plan.view.columns if given.startswith(f"{name}=")]
        name = max(whole, key=len, default=given.partition("=")[0] if "=" in given else "")
        column = plan.view.column(name.strip(), f"--{option}") if name else None
        found[column] = given[len(name) + bool(name) :].strip()
    return found


def _tally(column: Column) -> tuple[pa.Array, np.ndarray]:
    return column.values, np.bincount(column.codes + 1, minlength=len(column.values) + 1)[1:]


def _merged(shares: Sequence[tuple[pa.Array, np.ndarray]]) -> tuple[pa.Array, np.ndarray]:
    column = concatenate(
        [Column("", np.arange(len(own), dtype=np.int32), own) for own, _ in shares]
    )
    return column.values, column.counts(np.concatenate([counts for _, counts in shares]))


def _coding(
    plan: Plan,
    name: str,
    values: pa.Array,
    counts: np.ndarray,
    bins: Mapping[str | None, str],
    missing: Mapping[str | None, str],
) -> _Coding | None:
    """None for a column to leave out."""
    cuts = name in bins and bins[name] != "none"
    numeric = cuts or (holds_numbers(values) and not is_code(name, values))
    keeps_all = "none" in ",".join(plan.options.get("ignore") or ()).split(",")
    if not (keeps_all or name in bins or name in missing) and tells_rows_apart(
        name, values, counts, numeric=numeric, first=name == plan.view.columns[0]
    ):
        return None
    attribute = Attribute(name, numeric, missing.get(None, "skip"))
    if cuts:
        attribute = replace(attribute, edges=tuple(sorted(set(map(float, bins[name].split(","))))))
    elif numeric and (wanted := bins.get(name, bins.get(None, str(_BINS)))) != "none":
        many = len(values) > max(_FEW_VALUES, int(wanted))
        attribute = replace(attribute, bins=int(wanted) if many else None)
    # A blank is one more value, of no weight.
    texts = pa.concat_arrays([values, pa.array([missing.get(name) or None], pa.string())])
    attribute, cells = _cells(plan, attribute, texts)
    if missing.get(name):
        cells[np.isnan(cells)] = cells[-1]
        attribute = replace(attribute, missing="skip", fill_text=missing[name])
    attribute = attribute.learned(cells, np.append(counts, 0))
    if not np.isnan(attribute.fill):
        text = pc.min(texts.filter(cells == attribute.fill)).as_py()
        attribute = replace(attribute, fill_text=text)
    return _Coding(attribute, values, _items(attribute, texts, cells), cells)


def _cells(plan: Plan, attribute: Attribute, texts: pa.Array) -> tuple[Attribute, np.ndarray]:
    """Of `texts`, which may end in a null."""
    name, known = attribute.name, texts.drop_null()
    cells = np.full(len(texts), np.nan)
    if attribute.bins or attribute.edges:
        cells[: len(known)] = numbers_of(name, known, plan.options, plan.name)
        if np.isinf(cells).any() and not np.isfinite(cells).any():
            raise DataError(f"--bins: the column {name} of {plan.name} holds no numbers.")
        return attribute, cells
    if attribute.numeric:
        with suppress(DataError):  # Numbers that are only items need no decimal mark.
            cells[: len(known)] = numbers_of(name, known, plan.options, plan.name)
            return attribute, cells
    keys = spelling_keys(known, plan.options.get("case_sensitive", False))
    cells[: len(known)] = pc.rank(keys, tiebreaker="dense").to_numpy()
    return replace(attribute, numeric=False), cells


def _items(attribute: Attribute, texts: pa.Array, cells: np.ndarray) -> Column:
    blank = attribute.fill_text or (NO_GROUP if attribute.missing == "mark" else None)
    texts = pc.if_else(np.isnan(cells), pa.scalar(blank, pa.string()), texts)
    names = pc.binary_join_element_wise(f"{attribute.name}=", texts, "")
    if attribute.edges is not None:
        bins = attribute.binned(attribute.filled(cells))
        binned = np.isfinite(bins)
        ranges = pa.array(attribute.bin_names()).take(np.where(binned, bins, 0).astype(np.int32))
        names = pc.if_else(binned, ranges, names)
    encoded = names.dictionary_encode()
    return Column("item", encoded.indices.fill_null(BLANK).to_numpy(), encoded.dictionary)


def _as_items(codings: Sequence[_Coding], kept: Collection[str], part: PartLines) -> PartLines:
    items, cells = [], np.empty((part.rows, len(codings)))
    for place, coding in enumerate(codings):
        column = part.columns[coding.attribute.name]
        values = column.spread(places_in(coding.values, column.values), BLANK)
        items.append(coding.items.take(values))
        cells[:, place] = coding.cells[values]
    item = concatenate(items)
    codes = item.codes.reshape(len(codings), part.rows).T.ravel()
    lines = np.flatnonzero(codes != BLANK)
    row = (lines // len(codings)).astype(np.int32)
    attribute = (lines - row * np.int64(len(codings))).astype(np.int32)
    return replace(
        part,
        columns={name: one.take(row) for name, one in part.columns.items() if name in kept},
        item=replace(item, codes=codes[lines]),
        row=row,
        figures={"attribute": attribute, "cell": cells.ravel()[lines]},
    )


def _empty_rows(part: PartLines) -> int:
    return part.rows - int(np.count_nonzero(np.diff(cast(np.ndarray, part.row), prepend=-1)))
