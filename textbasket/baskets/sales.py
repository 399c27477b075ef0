"""The tables of `items`: what sold, how much of it came back, and the size of a basket."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.lines import Lines
from textbasket.core.notes import counted, note

_PARTS = 1e6


@dataclass(frozen=True)
class _Sales:
    """One shard's figures."""

    sums: dict[str, np.ndarray]
    """Whole units and millionths, for each item. Both add up exactly, in any order."""
    lines: int
    unpriced: int
    customers: np.ndarray | None
    values: tuple[np.ndarray, np.ndarray] | None
    """The distinct values of baskets, and how many have each."""


def sales_tables(baskets: Baskets) -> dict[str, pa.Table]:
    shards = baskets.shards.gather(_sales)
    sums = {name: np.sum([one.sums[name] for one in shards], axis=0) for name in shards[0].sums}
    totals = {
        name: np.round(whole + parts / _PARTS, 6) + 0 for name, (whole, parts) in sums.items()
    }
    if unpriced := sum(one.unpriced for one in shards):
        totals["revenue"][totals["priced"] == 0] = np.nan
        note(
            f"Revenue leaves out {counted(unpriced, 'line')} with no price or no quantity.",
            public=True,
        )
    order = np.lexsort((baskets.alphabetical, -baskets.counts))[: np.count_nonzero(baskets.counts)]
    counts = baskets.counts[order]
    items = {"item": baskets.labelled(order), "count": counts, "support": counts / len(baskets)}
    for name in ("quantity", "revenue", "returned"):
        if name in totals:
            items[name] = pa.array(totals[name][order], from_pandas=True)
    summary: dict[str, float] = {"baskets": len(baskets), "items": len(order)}
    summary["lines"] = sum(one.lines for one in shards)
    summary |= _centre("size", np.arange(len(baskets.sizes)), baskets.sizes)
    summary["max_size"] = len(baskets.sizes) - 1
    if customers := [one.customers for one in shards if one.customers is not None]:
        summary["customers"] = int(np.count_nonzero(np.any(customers, axis=0)))
    if values := [one.values for one in shards if one.values is not None]:
        summary["revenue"] = round(float(np.nansum(totals["revenue"][order])), 6)
        summary |= _centre("value", *map(np.concatenate, zip(*values, strict=True)))
    figures = {name: pa.array(np.array([one]), from_pandas=True) for name, one in summary.items()}
    return {"items": pa.table(items), "summary": pa.table(figures)}


def _sales(baskets: Baskets) -> _Sales:
    bought, returns = baskets.lines, baskets.returns

    def per_item(lines: Lines, values: np.ndarray) -> np.ndarray:
        fractions, wholes = np.modf(np.nan_to_num(values.astype(float, copy=False)))
        codes, size = lines.roles["item"].codes, len(baskets.items)
        pieces = (wholes, np.rint(fractions * _PARTS))
        return np.array([np.bincount(codes, piece, size) for piece in pieces], float)

    sums, unpriced, values = {}, 0, None
    quantities, amounts = bought.numbers("quantity"), bought.amounts()
    came_back, paid_back = returns.numbers("quantity"), returns.amounts()
    if quantities is not None and came_back is not None:
        sums["returned"] = per_item(returns, np.abs(came_back))
        sums["quantity"] = per_item(bought, quantities) - sums["returned"]
    if amounts is not None and paid_back is not None:
        refunds = np.abs(paid_back) * (1 if came_back is None else came_back != 0)
        sums["revenue"] = per_item(bought, amounts) - per_item(returns, refunds)
        sums["priced"] = per_item(bought, ~np.isnan(amounts))
        unpriced = int(np.count_nonzero(np.isnan(amounts)))
        per_basket = np.bincount(bought.roles["basket"].codes, np.nan_to_num(amounts))
        values = np.unique(np.round(per_basket, 6), return_counts=True)
    customers = bought.roles["customer"].counts() > 0 if "customer" in bought.roles else None
    return _Sales(sums, len(bought), unpriced, customers, values)


def _centre(name: str, values: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    """The mean and the median of values that each occur so many times."""
    mean = median = np.nan
    if total := counts.sum():
        values, places = np.unique(values, return_inverse=True)
        counts = np.bincount(places, counts)
        mean = (values * counts).sum() / total
        middles = np.searchsorted(np.cumsum(counts), [(total - 1) // 2, total // 2], "right")
        median = values[middles].mean()
    return {f"mean_{name}": round(float(mean), 6), f"median_{name}": round(float(median), 6)}
