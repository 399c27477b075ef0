"""Notes on what usually fills a result with rules that mean nothing."""

import shlex
from collections.abc import Callable

import numpy as np
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.grouping import per_group
from textbasket.baskets.thresholds import note_narrowed
from textbasket.core.notes import counted, note, warn
from textbasket.reading.values.stacking import Tables

_SMALLEST_OUTSIZE = 50
NON_PRODUCTS = (
    r"(?i)^(none|null|n/?a|unknown|\?+|manual|misc(ellaneous)?|adjust(ment| bad debt)?|discount|"
    r"coupon|custom amount|tip|gratuity|tax|vat|rounding|samples|packing charge|bank charges|"
    r"(amazon|service|handling) (fee|charge)|carrier bag|(?-i:POST|DOT)|"
    r"(dotcom |standard |express |next day )?(postage|shipping|delivery|carriage|freight)"
    r"( (fee|charge|cost)s?)?)$"
)


def likely_non_products(baskets: Baskets) -> list[str]:
    """The commonest first. Those in under one basket in 500 do no harm."""
    common = np.flatnonzero(baskets.counts >= max(len(baskets) / 500, 2))
    names = baskets.items.take(common)
    return list(names.filter(pc.match_substring_regex(names, NON_PRODUCTS)).to_pylist())


def outsize_limit(baskets: Baskets) -> tuple[int, int, float] | None:
    """A size that few baskets pass, their number and their share of all pairs, if that is large."""
    of_size = baskets.sizes
    if len(of_size) <= _SMALLEST_OUTSIZE:
        return None
    sizes = np.arange(len(of_size))
    pairs = of_size * sizes * (sizes - 1.0)
    median = int(np.searchsorted(np.cumsum(of_size), len(baskets) / 2))
    limit = max(_SMALLEST_OUTSIZE, 10 * median)
    share = pairs[limit + 1 :].sum() / pairs.sum()
    return (limit, int(of_size[limit + 1 :].sum()), share) if share >= 0.25 else None


def note_single_items(baskets: Baskets) -> None:
    if len(baskets) == baskets.counts.sum() > 1:
        warn(
            "Every basket holds just one item. Is --basket right, or does a cell hold a list "
            "that needs --item-separator or --delimiter?",
            public=True,
        )


def mined_per_group(
    baskets: Baskets, by: str | None, tables_of: Callable[[Baskets], Tables]
) -> Tables:
    """`per_group`, which still tells of the groups' standing orders."""
    tables = per_group(baskets, by, tables_of)
    if by:
        note_narrowed(tables["thresholds"])
    return tables


def note_junk(baskets: Baskets) -> None:
    if names := likely_non_products(baskets)[:6]:
        flags = " ".join(f"--exclude {shlex.quote(name)}" for name in names)
        note(f"Some items may not be products. To leave them out: {flags}", public=True)
    if outsize := outsize_limit(baskets):
        limit, count, share = outsize
        note(
            f"{share:.0%} of all item pairs come from {counted(count, 'basket')} of more than "
            f"{limit:,} items. To leave those out: --max-basket-size {limit}",
            public=True,
        )
