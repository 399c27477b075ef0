"""What each item is called: its spellings merged, its code named, its category looked up."""

import fnmatch
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import UsageError, did_you_mean
from textbasket.core.notes import counted, listed, note, warn
from textbasket.reading.column import BLANK, Column
from textbasket.reading.lookup import places_in, read_columns, values_by_key
from textbasket.reading.sources import name_of, open_tables
from textbasket.reading.spelling import merge_spellings, spelling_keys


def name_items(lines: Lines) -> tuple[Column, np.ndarray]:
    """Each line's item under its final name, and whether --exclude matches any of its names."""
    options = lines.plan.options
    case_sensitive = options.get("case_sensitive", False)
    spelt = lines.roles["item"].compacted()
    item = merge_spellings(spelt, case_sensitive)
    if merged := len(spelt.values) - len(item.values):
        note(f"Merged {counted(merged, 'item spelling')} that differ only in spaces, case or form.")
    _note_full_stops(item.values)
    names = [item.values]
    if "item_name" in lines.roles:
        names.append(_commonest_names(item, merge_spellings(lines.roles["item_name"])))
    if options.get("catalog") is not None:
        names.append(_categories(names, options))
    elif options.get("level"):
        raise UsageError("--level names a column of a catalog. Add --catalog FILE.")
    excluded = _excluded(names, options.get("exclude") or (), case_sensitive)
    return item.renamed(names[-1]), item.spread(excluded, False)


def _note_full_stops(names: pa.Array) -> None:
    bare = pc.utf8_rtrim(names.filter(pc.ends_with(names, ".")), ".")
    if twins := bare.filter(pc.is_in(bare, names)).to_pylist() if len(bare) else []:
        note(f"Kept apart items that differ only by a final full stop: {listed(twins, 3)}.")


def _commonest_names(code: Column, name: Column) -> pa.Array:
    named = (name.codes != BLANK) & (code.codes != BLANK)
    pairs = code.codes[named].astype(np.int64) << 32 | name.codes[named]
    pairs, counts = np.unique(pairs, return_counts=True)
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


def _categories(names: Sequence[pa.Array], options: BasketOptions) -> pa.Array:
    case_sensitive, level = options.get("case_sensitive", False), options.get("level")
    side_options: Any = {**options, "sheet": None, "delimiter": None, "input_format": None}
    tables = open_tables(options["catalog"], side_options, [level or "category", "item", "product"])
    first, source = tables[0], name_of(tables)
    if not level and len(first.columns) != 2:
        raise UsageError(f"Choose the category column of {source} with --level. {first.describe()}")
    level = first.column(level, "--level") if level else first.columns[1]
    columns = read_columns(tables, [first.columns[0], level])
    keys = columns[first.columns[0]]
    keys = keys.renamed(spelling_keys(keys.values, case_sensitive))
    category = values_by_key(keys, merge_spellings(columns[level], case_sensitive), source)
    labels = category.labels().dictionary_decode()
    places = (places_in(keys.values, spelling_keys(some, case_sensitive)) for some in names)
    found = pc.coalesce(*(labels.take(pa.array(some, mask=some == BLANK)) for some in places))
    note(f"Replaced items by their {level} in {source}.")
    if found.null_count:
        missing = names[-1].filter(found.is_null()).to_pylist()
        warn(
            f"{counted(len(missing), 'item')} with no category kept their own names: "
            f"{listed(sorted(missing), 3)}."
        )
    return pc.coalesce(found, names[-1])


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
            warn(f"--exclude {pattern!r} matches no item.{hint}")
        excluded |= np.any(matches, axis=0).astype(bool)
    return excluded
