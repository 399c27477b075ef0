"""The basket report's sections on what sold."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.advice import likely_non_products
from textbasket.baskets.baskets import Baskets
from textbasket.core.errors import DataError
from textbasket.core.notes import listed, note, warn
from textbasket.reporting.blocks import Caveat, Figures, Layout, Sentence, Table, Text
from textbasket.reporting.study import Study
from textbasket.reporting.views import histogram, ranks
from textbasket.reporting.wording import leaders, money, names, percent
from textbasket.stages import baskets as stages


def non_products(study: Study[Baskets]) -> list[str]:
    if others := likely_non_products(study.source):
        note(
            f"Counted in the totals, but left out of the charts and patterns: {listed(others, 8)}.",
            public=True,
        )
    return others


def only_products(study: Study[Baskets], table: pa.Table, *columns: str) -> pa.Table:
    """Without the rows that name postage and the like. The other rows' numbers do not change."""
    others = pa.array(study.once(non_products), pa.string())
    kept = np.ones(len(table), bool)
    for name in columns if len(others) and len(table) else ():
        column = table[name].combine_chunks()
        rows = np.arange(len(table))
        while pa.types.is_nested(column.type):
            rows, column = rows[pc.list_parent_indices(column).to_numpy()], column.flatten()
        kept[rows[pc.is_in(column, others).to_numpy(zero_copy_only=False)]] = False
    return table.filter(kept)


@dataclass(frozen=True)
class Sales:
    """The tables of `items`."""

    items: pa.Table
    summary: pa.Table
    unclear_money: str = ""
    """Why they have counts only."""


def sales(study: Study[Baskets]) -> Sales:
    try:
        result = study.run(stages.items)
        return Sales(result.table("items"), result.table("summary"))
    except DataError as error:
        warn(f"The report has no revenue. {error}", public="The report has no revenue.")
        why = error.public or "The source's amounts are unclear; the items command says how."
        return _counts_only(study.source, f"No revenue is shown. {why}")


def _counts_only(baskets: Baskets, why: str) -> Sales:
    counts = baskets.counts
    order = np.lexsort((baskets.alphabetical, -counts))[: np.count_nonzero(counts)]
    items = {"item": baskets.labelled(order), "count": counts[order]}
    items["support"] = counts[order] / len(baskets)
    summary: dict[str, object] = {"baskets": len(baskets), "items": len(order)}
    summary["median_size"] = np.median(baskets.contents.lengths)
    if "customer" in baskets.lines.roles:
        summary["customers"] = np.count_nonzero(baskets.lines.roles["customer"].counts())
    return Sales(pa.table(items), pa.Table.from_pylist([summary]), why)


def figures(study: Study[Baskets]) -> Layout:
    sold = study.once(sales)
    (summary,) = sold.summary.to_pylist()
    values = {"baskets": f"{summary['baskets']:,}", "different items": f"{summary['items']:,}"}
    values["items in a typical basket"] = f"{summary['median_size']:,g}"
    if summary.get("customers"):
        values["known customers"] = f"{summary['customers']:,}"
    if summary.get("revenue") or summary.get("median_value"):
        values["revenue, less refunds"] = money(summary["revenue"])
        values["value of a typical basket"] = money(summary["median_value"])
    remark = "A basket is one receipt or order. Typical means the median: half are above it."
    unclear = Caveat(sold.unclear_money) if sold.unclear_money else None
    return Layout(blocks=[Figures(values), Text(remark, aside=True), unclear])


def products_sold(study: Study[Baskets]) -> pa.Table:
    """The commonest first. An item that was only returned is not among them."""
    return only_products(study, study.once(sales).items.filter(pc.field("count") > 0), "item")


def best_sellers(study: Study[Baskets]) -> Layout:
    items, products = study.once(sales).items, products_sold(study)
    blocks = [ranks("In the most baskets", products, "item", "count")]
    sentences = []
    if len(products):
        share = f"{percent(products['support'][0].as_py())} of them"
        sentences.append(_lead(products, "count", ("is in", "the most baskets"), share))
    if "revenue" in items.column_names and (most := pc.max(products["revenue"]).as_py()):
        earners = products.sort_by([("revenue", "descending")])
        blocks.append(ranks("With the most revenue", earners, "item", "revenue"))
        sentences.append(_lead(products, "revenue", ("brings", "the most revenue"), money(most)))
    table = Table("All items", items, "items", {"count": "baskets"}, folded=True)
    lengths = study.source.contents.lengths
    sizes = histogram("Basket sizes", lengths, "different items in the basket", "baskets")
    return Layout(
        blocks=[*blocks, sizes, table],
        headlines={"Best sellers": sentences},
        caveats={"Best sellers": list(filter(None, [study.once(sales).unclear_money]))},
    )


def _lead(products: pa.Table, measure: str, claim: tuple[str, str], figure: str) -> Sentence:
    best, (verb, title) = leaders(products, "item", measure), claim
    if len(best) == 1:
        return ("", best[0], f" {verb} {title}: {figure}.")
    ending = f" tie for {title}: {figure} each."
    return ("", *names(best), ending) if len(best) <= 3 else (f"{len(best):,} products{ending}",)
