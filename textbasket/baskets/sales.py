"""The tables of `items`: what sold, how much of it came back, and the size of a basket."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.lines import Lines
from textbasket.core.notes import counted, note
from textbasket.execution.threads import map_threads
from textbasket.uncertainty.intervals import wilson

_PARTS = 1e6
_LINES_A_TASK = 1 << 17


@dataclass(frozen=True)
class _Sales:
    """One shard's figures."""

    sums: dict[str, np.ndarray]
    """The `exact_parts` of each item."""
    lines: int
    others: np.ndarray
    """How many of each item's lines are in no basket."""
    unpriced: np.ndarray
    priced: np.ndarray
    customers: np.ndarray | None
    values: tuple[np.ndarray, np.ndarray] | None
    """The distinct values of baskets, and how many have each."""


def sales_tables(baskets: Baskets, intervals: bool = False) -> dict[str, pa.Table]:
    if doubt := baskets.money_doubt():
        raise doubt
    shards = baskets.shards.gather(_sales)
    sums = {name: np.sum([one.sums[name] for one in shards], axis=0) for name in shards[0].sums}
    totals = {name: joined_parts(*pieces) for name, pieces in sums.items()}
    if unpriced := int(np.sum([one.unpriced for one in shards])):
        totals["revenue"][np.sum([one.priced for one in shards], axis=0) == 0] = np.nan
        lines = counted(unpriced, "line")
        note(f"Revenue leaves out {lines} with no price or no quantity.", public=True)
    if costless := int(np.sum(totals.get("uncosted", 0))):
        totals["margin"][totals["uncosted"] > 0] = np.nan
        lines = counted(costless, "line")
        note(f"There is no margin for the items of {lines} with no cost.", public=True)
    names = baskets.others.roles["item"].values
    counts = np.pad(baskets.counts, (0, len(names) - len(baskets.items)))
    shown = counts + np.sum([one.others for one in shards], axis=0)
    order = np.flatnonzero(shown).astype(np.int32)
    order = order[np.lexsort((pc.rank(names.take(order)).to_numpy(), -counts[order]))]
    items = {"item": pa.DictionaryArray.from_arrays(order, names), "count": counts[order]}
    items["support"] = counts[order] / max(len(baskets), 1)
    for name in ("quantity", "revenue", "returned", "margin"):
        if name in totals:
            items[name] = pa.array(totals[name][order], from_pandas=True)
    if intervals:
        items["n"] = np.full(len(order), len(baskets))
        items["low"], items["high"] = wilson(items["support"], items["n"])
    summary: dict[str, float] = {"baskets": len(baskets), "items": int(np.count_nonzero(counts))}
    summary["lines"] = sum(one.lines for one in shards)
    summary |= _centre("size", np.arange(len(baskets.sizes)), baskets.sizes)
    summary["max_size"] = len(baskets.sizes) - 1
    if customers := [one.customers for one in shards if one.customers is not None]:
        summary["customers"] = int(np.count_nonzero(np.any(customers, axis=0)))
    if values := [one.values for one in shards if one.values is not None]:
        summary["revenue"] = float(joined_parts(*sums["revenue"].sum(axis=1)))
        summary |= _centre("value", *map(np.concatenate, zip(*values, strict=True)))
    if "margin" in totals:
        summary["margin"] = round(float(totals["margin"].sum()), 6)
    figures = {name: pa.array(np.array([one]), from_pandas=True) for name, one in summary.items()}
    return {"items": pa.table(items), "summary": pa.table(figures)}


def exact_parts(values: np.ndarray) -> list[np.ndarray]:
    """Whole units and millionths, with a blank as 0. Both add up exactly, in any order."""
    fractions, wholes = np.modf(values if np.isfinite(values).all() else np.nan_to_num(values))
    return [wholes, np.rint(fractions * _PARTS)]


def joined_parts(wholes: np.ndarray, millionths: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(wholes + millionths / _PARTS, 6) + 0)


def _sales(baskets: Baskets) -> _Sales:
    bought, others = baskets.lines, baskets.others
    size = len(others.roles["item"].values)

    def per_item(lines: Lines, values: np.ndarray) -> np.ndarray:
        codes, step = lines.roles["item"].codes, max(_LINES_A_TASK, size)

        def summed(first: int) -> np.ndarray:
            own, pieces = codes[first : first + step], exact_parts(values[first : first + step])
            return np.array([np.bincount(own, piece, size) for piece in pieces], float)

        return reduce(np.add, map_threads(summed, range(0, len(codes) or 1, step), "Adding up"))

    def net(figure: str) -> np.ndarray:
        return np.add(*(per_item(lines, lines.figures[figure]) for lines in (bought, others)))

    def lines_with(blank_amount: bool) -> np.ndarray:
        chosen = (
            lines.roles["item"].codes[np.isnan(lines.figures["amount"]) == blank_amount]
            for lines in (bought, others)
        )
        return np.add(*(np.bincount(codes, minlength=size) for codes in chosen))

    sums, values, unpriced, priced = {}, None, np.zeros(size, int), np.zeros(size, int)
    if "quantity" in bought.figures:
        sums["quantity"] = net("quantity")
        sums["returned"] = per_item(
            others, -others.figures["quantity"] * others.figures["returned"]
        )
    if "units_back" in bought.figures:
        sums["returned"] += net("units_back")
    if "amount" in bought.figures:
        sums["revenue"], unpriced, priced = net("amount"), lines_with(True), lines_with(False)
        amounts = bought.figures["amount"]
        amounts = np.nan_to_num(amounts) if unpriced.any() else amounts
        per_basket = np.bincount(bought.roles["basket"].codes, amounts)
        values = np.unique(np.round(per_basket, 6), return_counts=True)
    if "margin" in bought.figures:
        sums["margin"] = net("margin")
        sums["uncosted"] = np.add(*(per_item(lines, uncosted(lines)) for lines in (bought, others)))
    customers = bought.roles["customer"].counts() > 0 if "customer" in bought.roles else None
    outside = others.roles["item"].counts()
    return _Sales(sums, len(bought), outside, unpriced, priced, customers, values)


def uncosted(lines: Lines) -> np.ndarray:
    return (np.isnan(lines.figures["margin"]) & ~np.isnan(lines.figures["amount"])).astype(float)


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
