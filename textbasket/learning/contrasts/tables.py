"""The tables and notes of `contrast`."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.ranking import varied_order
from textbasket.core.notes import counted, listed, note
from textbasket.learning.contrasts.counting import NO_ITEM
from textbasket.learning.contrasts.search import Counted, Search
from textbasket.learning.contrasts.sides import Sides
from textbasket.learning.contrasts.sizes import explained_by_size
from textbasket.uncertainty.intervals import Z


def contrast_tables(sides: Sides, max_length: int | None, min_count: int) -> dict[str, Any]:
    target, reference = (counted(int(total), sides.noun) for total in sides.totals)
    note(f"The target is {target}, and the reference {reference}.", public=True)
    if sides.numbers:
        note(f"Searched for cut points in {listed(list(sides.numbers))}.", public=True)
    search = Search(sides, max_length or (2 if sides.noun == "document" else 3), min_count)
    found = search.run()
    by_size = explained_by_size(search, found) if sides.columns is None else None
    if by_size is None:
        by_size = np.zeros(len(found), bool)
    else:
        _note_sizes(sides, int(by_size.sum()))
    table = _table(search, found[~by_size])
    rises = pc.greater(table["difference"], 0)
    if len(table):
        more = pc.sum(rises).as_py()
        said = f"{more:,} more common in the target, and {len(table) - more:,} less common"
        note(f"Found {counted(len(table), 'set')} that chance can't explain: {said}.", public=True)
    else:
        cause = "chance and size explain" if by_size.any() else "chance explains"
        large = f" of {min_count:,} {sides.noun}s or more" * (min_count > 1)
        note(f"No {sides.item_noun} or set{large} differs by more than {cause}.", public=True)
    return {
        "contrast": table,
        "rises": table.filter(rises),
        "falls": table.filter(pc.invert(rises)),
        "size_only": lambda: _table(search, found[by_size]),
    }


def _note_sizes(sides: Sides, explained: int) -> None:
    sizes = sides.contents.lengths
    target, reference = sizes[sides.in_target].mean(), sizes[~sides.in_target].mean()
    what, unit = ("length", "distinct terms") if sides.noun == "document" else ("size", "items")
    said = (
        f"The {sides.noun}s differ in {what}: on average {target:,.2f} {unit} in the target, and "
        f"{reference:,.2f} in the reference."
    )
    if explained:
        said += f" Left out {counted(explained, 'set')} which that may explain (--table size_only)."
    note(said, public=True)


def _table(search: Search, found: Counted) -> pa.Table:
    sides, filled = search.sides, found.sets != NO_ITEM
    used, members = np.unique(found.sets[filled], return_inverse=True)
    plain = search.items[used[used < search.ranges.first]]
    ranges = used[len(plain) :]
    names = pa.array(
        [*sides.items.take(plain).to_pylist(), *map(search.ranges.name, ranges)], pa.string()
    )
    alphabetical = pc.sort_indices(names).to_numpy().astype(np.int64)
    spelt = np.full(filled.shape, len(used))
    spelt[filled] = np.argsort(alphabetical)[members]
    spelt.sort(axis=1)
    lists = Ragged.of_lengths(filled.sum(axis=1), spelt[spelt < len(used)].astype(np.int32))
    # Two values of one column tell much the same story.
    subjects = plain if sides.columns is None else sides.columns[plain]
    subjects = np.append(subjects, -1 - search.ranges.parts(ranges)[0])[alphabetical]
    subjects = np.unique(subjects, return_inverse=True)[1].astype(np.int32)
    differences = sides.differences(found.counts)
    order = np.lexsort((*spelt.T[::-1], lists.lengths, differences < 0))
    # A fall makes no rise old news, so that both come early.
    told = 2 * subjects[lists.members] + (differences < 0)[lists.rows()]
    about = Ragged(lists.offsets, told.astype(np.int32)).take(order)
    order = order[varied_order(np.abs(differences[order]), np.arange(len(order)), about)]
    counts = found.counts[order]
    shares = counts / sides.totals
    ratio, low, high = _ratios(counts, sides.totals)
    return pa.table(
        {
            "items": lists.labelled(names.take(alphabetical), order),
            "target": counts[:, 0],
            "reference": counts[:, 1],
            "target_share": shares[:, 0],
            "reference_share": shares[:, 1],
            "ratio": ratio,
            "low": low,
            "high": high,
            "rate": counts[:, 0] / counts.sum(axis=1),
            "p_value": np.exp(search.log_p(counts, sides.totals)),
            "difference": differences[order],
        }
    )


def _ratios(counts: np.ndarray, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """With Katz's interval. A count of 0 is taken for a half there, and leaves one end open."""
    some = np.maximum(counts, 0.5)
    centre = some[:, 0] * totals[1] / (some[:, 1] * totals[0])
    spread = np.exp(Z * np.sqrt((1 / some - 1 / totals).sum(axis=1)))
    gone, new = (counts == 0).T
    return (
        np.select([gone, new], [0, np.inf], centre),
        np.where(gone, 0, centre / spread),
        np.where(new, np.inf, centre * spread),
    )
