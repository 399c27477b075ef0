"""The tables of `items`: what sold, how much of it came back, and the size of a basket."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.lines import Lines
from textbasket.core.notes import counted, note


def sales_tables(baskets: Baskets) -> dict[str, pa.Table]:
    bought, returns = baskets.lines, baskets.returns
    size = len(baskets.items)

    def per_item(lines: Lines, values: np.ndarray) -> np.ndarray:
        return np.bincount(lines.roles["item"].codes, np.nan_to_num(values), size).astype(float)

    totals: dict[str, np.ndarray] = {}
    quantities, amounts = bought.numbers("quantity"), bought.amounts()
    came_back, paid_back = returns.numbers("quantity"), returns.amounts()
    if quantities is not None and came_back is not None:
        returned = per_item(returns, np.abs(came_back))
        totals["quantity"] = _tidy(per_item(bought, quantities) - returned)
    if amounts is not None and paid_back is not None:
        refunds = np.abs(paid_back) * (1 if came_back is None else came_back != 0)
        totals["revenue"] = np.round(per_item(bought, amounts) - per_item(returns, refunds), 6) + 0
        if unknown := int(np.count_nonzero(np.isnan(amounts))):
            totals["revenue"][per_item(bought, ~np.isnan(amounts)) == 0] = np.nan
            note(f"Revenue leaves out {counted(unknown, 'line')} with no price or no quantity.")
    if "quantity" in totals:
        totals["returned"] = _tidy(returned)
    order = np.lexsort((baskets.alphabetical, -baskets.counts))[: np.count_nonzero(baskets.counts)]
    counts = baskets.counts[order]
    items = {"item": baskets.labelled(order), "count": counts, "support": counts / len(baskets)}
    items |= {name: pa.array(values[order], from_pandas=True) for name, values in totals.items()}
    return {"items": pa.table(items), "summary": _summary(baskets, items, amounts)}


def _tidy(quantities: np.ndarray) -> np.ndarray:
    return np.round(quantities, 9) + 0


def _summary(baskets: Baskets, items: dict[str, pa.Array], amounts: np.ndarray | None) -> pa.Table:
    def centre(name: str, values: np.ndarray) -> dict[str, float]:
        values = values if len(values) else np.array([np.nan])
        return {f"mean_{name}": float(values.mean()), f"median_{name}": float(np.median(values))}

    sizes = baskets.contents.lengths
    row = {"baskets": len(baskets), "items": len(items["count"]), "lines": len(baskets.lines)}
    figures = row | centre("size", sizes) | {"max_size": int(sizes.max(initial=0))}
    if "customer" in baskets.lines.roles:
        figures["customers"] = int(np.count_nonzero(baskets.lines.roles["customer"].counts()))
    if amounts is not None:
        values = np.bincount(baskets.lines.roles["basket"].codes, np.nan_to_num(amounts))
        figures["revenue"] = pc.sum(items["revenue"], min_count=0).as_py()
        figures |= centre("value", values)
    return pa.Table.from_pylist([{name: round(value, 6) for name, value in figures.items()}])
