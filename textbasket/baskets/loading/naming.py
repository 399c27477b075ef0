"""What each item is called: its spellings merged, its code named, its category looked up."""

import fnmatch
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.sources import Origin, side_tables_of
from textbasket.core.errors import DataError, UsageError, did_you_mean
from textbasket.core.notes import counted, listed, note, warn
from textbasket.reading.lookup import read_columns, values_by_key
from textbasket.reading.names import first_present
from textbasket.reading.roles import ROLES
from textbasket.reading.sources import name_of
from textbasket.reading.values.column import BLANK, Column, places_in
from textbasket.reading.values.spelling import merge_spellings, spelling_keys


@dataclass(frozen=True)
class Spellings:
    """The item column, summed up: all that naming needs to know of the lines."""

    values: pa.Array
    lines: np.ndarray
    """How many lines have each value."""
    names: pa.Array | None
    """With --item-name: that column's values, then each value << 32 | name and its lines."""
    pairs: np.ndarray
    pair_lines: np.ndarray

    @classmethod
    def of(cls, lines: Lines, counted_lines: np.ndarray) -> "Spellings":
        item, name = lines.roles["item"], lines.roles.get("item_name")
        pairs = np.empty(0, np.int64)
        if name is not None:
            named = counted_lines & (name.codes != BLANK)
            pairs = item.codes[named].astype(np.int64) << 32 | name.codes[named]
        counts = (item if counted_lines.all() else item.take(counted_lines)).counts()
        names = None if name is None else name.values
        return cls(item.values, counts, names, *np.unique(pairs, return_counts=True))

    def __add__(self, other: "Spellings") -> "Spellings":
        return replace(
            self,
            lines=self.lines + other.lines,
            pairs=np.concatenate([self.pairs, other.pairs]),
            pair_lines=np.concatenate([self.pair_lines, other.pair_lines]),
        )


def name_items(
    spellings: Spellings, options: BasketOptions, catalog: Origin
) -> tuple[Column, np.ndarray]:
    """For each spelling: its final name, and whether --exclude matches any of its names."""
    case_sensitive = options.get("case_sensitive", False)
    used = np.where(spellings.lines > 0, np.arange(len(spellings.values)), BLANK).astype(np.int32)
    spelt = Column("item", used, spellings.values).compacted()
    item = merge_spellings(spelt, case_sensitive, spellings.lines)
    if merged := len(spelt.values) - len(item.values):
        note(
            f"Merged {counted(merged, 'item spelling')} that differ only in spaces, case or form.",
            public=True,
        )
    _note_full_stops(item.values)
    names = [item.values]
    if spellings.names is not None:
        name = Column("name", (spellings.pairs & 0xFFFFFFFF).astype(np.int32), spellings.names)
        name = merge_spellings(name, weights=spellings.pair_lines)
        names.append(_commonest_names(item.take(spellings.pairs >> 32), name, spellings.pair_lines))
    if catalog:
        names.append(_categories(names, catalog, options))
    elif options.get("level"):
        raise UsageError("--level names a column of a catalog. Add --catalog FILE.")
    excluded = _excluded(names, options.get("exclude") or (), case_sensitive)
    return item.renamed(names[-1]), item.spread(excluded, False)


def commonest_spellings(item: Column, spellings: Spellings) -> pa.Array:
    """How the source most often writes each item. `item` has a row for each spelling."""
    order = np.lexsort((-np.arange(len(item)), spellings.lines))
    best = np.zeros(len(item.values) + 1, int)
    best[item.codes[order]] = order  # The last of each item wins.
    return spellings.values.take(best[:-1])


def _note_full_stops(names: pa.Array) -> None:
    bare = pc.utf8_rtrim(names.filter(pc.ends_with(names, ".")), ".")
    if twins := bare.filter(pc.is_in(bare, names)).to_pylist() if len(bare) else []:
        note(
            f"Kept apart items that differ only by a final full stop: {listed(twins, 3)}.",
            public=True,
        )


def _commonest_names(code: Column, name: Column, lines: np.ndarray) -> pa.Array:
    pairs, places = np.unique(code.codes.astype(np.int64) << 32 | name.codes, return_inverse=True)
    counts = np.bincount(places, lines)
    codes, names = pairs >> 32, pairs & 0xFFFFFFFF
    order = np.lexsort((-pc.rank(name.values).to_numpy().astype(int)[names], counts))
    best = np.full(len(code.values), BLANK, np.int32)
    best[codes[order]] = names[order]  # The last of each code wins.
    texts = pc.coalesce(replace(name, codes=best).labels().dictionary_decode(), code.values)
    # Two codes with one name are still two items.
    uses = Counter(labels := texts.to_pylist())
    return pa.array(
        [
            label if uses[label] == 1 else f"{label} ({own})"
            for label, own in zip(labels, code.values.to_pylist(), strict=True)
        ],
        pa.string(),
    )


def _categories(names: Sequence[pa.Array], catalog: Origin, options: BasketOptions) -> pa.Array:
    case_sensitive, level = options.get("case_sensitive", False), options.get("level")
    tables = side_tables_of(catalog, options, [level or "category", "item", "product"])
    first, source = tables[0], name_of(tables)
    if not level and len(first.columns) != 2:
        raise UsageError(f"Choose the category column of {source} with --level. {first.describe()}")
    level = first.column(level, "--level") if level else first.columns[1]
    key = next((name for name in first.columns if name != level), level)
    if not options.get("level"):
        _refuse_missing_header(source, key, level, names, case_sensitive)
    columns = read_columns(tables, [key, level])
    keys = columns[key]
    keys = keys.renamed(spelling_keys(keys.values, case_sensitive))
    category = values_by_key(keys, merge_spellings(columns[level], case_sensitive), source)
    labels = category.labels().dictionary_decode()
    places = (places_in(keys.values, spelling_keys(some, case_sensitive)) for some in names)
    found = pc.coalesce(*(labels.take(pa.array(some, mask=some == BLANK)) for some in places))
    note(f"Replaced items by their {level} in {source}.", public=True)
    if found.null_count:
        missing = names[-1].filter(found.is_null()).to_pylist()
        warn(
            f"{counted(len(missing), 'item')} with no category kept their own names: "
            f"{listed(sorted(missing), 3)}.",
            public=True,
        )
    if found.null_count == len(found) > 0:
        warn(
            f"{source} lists its items by {keys.name}. Is --item the column that holds those?",
            public=True,
        )
    return pc.coalesce(found, names[-1])


def _refuse_missing_header(
    source: str, key: str, level: str, names: Sequence[pa.Array], case_sensitive: bool
) -> None:
    """Its first item would lose its category."""
    heading = spelling_keys(pa.array([key]), case_sensitive)
    sold = any(pc.is_in(heading, spelling_keys(some, case_sensitive)).true_count for some in names)
    if sold and not first_present([key, level], [*ROLES["item"].usual, "name", "category"]):
        raise DataError(
            f"{source} has no header: its first row is {key!r}, {level!r}, and {key!r} is an "
            "item. Put a line above it that names the columns, such as item,category."
        )


def _excluded(
    names: Sequence[pa.Array], patterns: Sequence[str], case_sensitive: bool
) -> np.ndarray:
    excluded = np.zeros(len(names[0]), bool)
    if not patterns:
        return excluded
    keys = [spelling_keys(some, case_sensitive).to_pylist() for some in names]
    wanted = spelling_keys(pa.array(patterns), case_sensitive).to_pylist()
    for pattern, key in zip(patterns, wanted, strict=True):
        # An item that is really called "Tea [large]" or "?" is not a glob.
        exact = any(key in some for some in keys)
        matches = [
            [one == key if exact else fnmatch.fnmatchcase(one, key) for one in some]
            for some in keys
        ]
        if not np.any(matches):
            hint = did_you_mean(pattern, names[-1][:5000].to_pylist())
            warn(f"--exclude {pattern!r} matches no item.{hint}", public=True)
        excluded |= np.any(matches, axis=0).astype(bool)
    return excluded
