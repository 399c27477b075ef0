"""The basket report's view of each product."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.thresholds import ABOVE_CHANCE, given_count, least_sensible_count
from textbasket.core.errors import LimitError
from textbasket.core.notes import counted, muted
from textbasket.reading.values.column import BLANK, places_in
from textbasket.reporting.blocks import Layout, Products, Table, Text, Trend
from textbasket.reporting.options import least_support
from textbasket.reporting.sections.following import later_purchases
from textbasket.reporting.sections.patterns import MOST_MINED, at_count, mined
from textbasket.reporting.sections.sales import only_products, products_sold, sales
from textbasket.reporting.sections.timing import PERIODS, selling_span, spelt
from textbasket.reporting.sections.variety import SIDES
from textbasket.reporting.study import NothingToShow, Study
from textbasket.stages.baskets import rules
from textbasket.stages.offers import recommend

_COMPANIONS, _LATER, _OFFERS = 6, 3, 3
_LOOSEST_CONFIDENCE = 0.05
_FIGURE_BYTES, _TABLE_BYTES, _TREND_CELLS = 1_400_000, 600_000, 250_000
_BYTES_PER_CELL = 9


def look_up(study: Study[Baskets]) -> Layout:
    sold = study.once(sales).items
    wanted = [
        name for name in ("item", "count", "quantity", "revenue") if name in sold.schema.names
    ]
    figures = _fitting(sold.select(wanted), _FIGURE_BYTES)
    products = figures["item"].combine_chunks().cast(pa.string())
    tables = [_next(study, products)]
    if study.source.contents.lengths.max() > 1:
        companions, offers = _from_pairs(study, products)
        tables = [companions, *tables, offers]
    headings = {"item": "product", "count": "baskets"}
    view = Products(Table("Products", figures, "items", headings), _trend(study, products), tables)
    cap = f"The page has room for the commonest {len(figures):,} of {len(sold):,} products."
    return Layout(blocks=[Text(cap, aside=True) if len(figures) < len(sold) else None, view])


def _fitting(table: pa.Table, room: int) -> pa.Table:
    """The first rows that take about so many bytes of the page, where a name is stored once."""
    sizes = np.full(len(table), _BYTES_PER_CELL * table.num_columns)
    for column in table.columns:
        if not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
            names = column.combine_chunks().cast(pa.string())
            is_new = pc.index_in(names, names).to_numpy() == np.arange(len(names))
            sizes += is_new * pc.binary_length(names).to_numpy()
    return table[: int(np.searchsorted(np.cumsum(sizes), room))]


def _best_of_each(
    rows: pa.Table, merits: np.ndarray, most: int, products: pa.Array
) -> tuple[pa.Table, str]:
    """Each product gets its first row before any gets a second. Also what to say of a cut."""
    places = places_in(products, rows[0].combine_chunks().cast(pa.string()))
    order = np.lexsort((-merits, places))
    order = order[places[order] >= 0]
    ranks = np.arange(len(order)) - np.searchsorted(places[order], places[order])
    order = order[ranks < most][np.argsort(ranks[ranks < most], kind="stable")]
    kept = order[: len(_fitting(rows.take(order), _TABLE_BYTES))]
    table = rows.take(kept[np.argsort(places[kept], kind="stable")])
    for place, field in enumerate(table.schema):
        if pa.types.is_floating(field.type):
            table = table.set_column(place, field.name, pc.round(table[place], 4))
    return table, " The rarer products have fewer, for lack of room." * (len(kept) < len(order))


def _from_pairs(study: Study[Baskets], products: pa.Array) -> tuple[Table, Table]:
    total = len(study.source)
    count = given_count(least_support(study.options), total)
    count = count or max(least_sensible_count(total), total // 1000)
    while True:
        demands = {"max_length": 2, "min_confidence": _LOOSEST_CONFIDENCE, "min_lift": ABOVE_CHANCE}
        said = f"at least {counted(count, 'basket')} and a confidence of {_LOOSEST_CONFIDENCE:.0%}"
        try:
            return (
                _companions(study, products, demands | at_count(count), said),
                _offers(study, products, demands | at_count(count), said),
            )
        except LimitError:
            count *= 2


def _companions(
    study: Study[Baskets], products: pa.Array, demands: dict[str, Any], said: str
) -> Table:
    found, _ = mined(study, rules, sort="count", significant=True, **demands)
    product, partner = (found[side].combine_chunks().flatten() for side in SIDES)
    measures = {name: found[name] for name in ("count", "confidence", "adjusted_lift")}
    surplus = found["count"].to_numpy() * (1 - 1 / found["adjusted_lift"].to_numpy())
    rows = pa.table({"product": product, "partner": partner} | measures)
    table, cut = _best_of_each(rows, surplus, _COMPANIONS, products)
    caption = (
        f"Up to {_COMPANIONS}, led by the one with the most shared baskets beyond chance. Each is "
        f"significant, with {said}.{cut}"
    )
    empty = f"None is significant, with {said}.{cut}"
    headings = {"partner": "bought with", "count": "baskets"}
    return Table("Companions", table, "rules", headings, caption, empty=empty)


def _offers(study: Study[Baskets], products: pa.Array, demands: dict[str, Any], said: str) -> Table:
    """By rules, since a learned model would take longer than all the rest of the report."""
    asked = products_sold(study)["item"].cast(pa.string()).combine_chunks()
    rows = pa.table({"product": asked[:0], "item": asked[:0], "confidence": np.zeros(0)})
    if len(asked):
        alone = {"for_": [[name] for name in asked.to_pylist()], "per_basket": 2 * _OFFERS}
        with muted():
            result = study.run(recommend, max_results=MOST_MINED, **alone, **demands)
        found = only_products(study, result.table("recommend"), "item")
        because = found["because"].combine_chunks().flatten()
        rows = found.select(["item", "confidence", "lift"]).add_column(0, "product", because)
    table, cut = _best_of_each(rows, rows["confidence"].to_numpy(), _OFFERS, products)
    caption = (
        f"What a basket with it is likeliest to hold too, by rules with {said}. Best sellers come "
        f"high, and these are not tested against chance.{cut}"
    )
    empty = f"No rule from it has {said}.{cut}"
    return Table("Offers", table, "recommend", {"item": "offer"}, caption, empty=empty)


def _next(study: Study[Baskets], products: pa.Array) -> Table:
    try:
        later = study.once(later_purchases)
    except NothingToShow as why:
        return Table("Bought next", pa.table({"product": products[:0]}), empty=str(why))
    rows = later.new.drop_columns(["support", "lift"])
    table, cut = _best_of_each(rows, rows["count"].to_numpy(), _LATER, products)
    caption = f"Other products, on a later visit. Each is significant, with {later.demands}.{cut}"
    empty = f"No other product follows it significantly, with {later.demands}.{cut}"
    return Table("Bought next", table, "sequences", later.headings, caption, empty=empty)


def _trend(study: Study[Baskets], products: pa.Array) -> Trend | None:
    """By the report's own period or, if the page has no room for that, a longer one."""
    try:
        span = study.once(selling_span)
    except NothingToShow:
        return None
    baskets, periods = study.source, list(PERIODS)
    for period in periods[periods.index(span.period) :]:
        steps = span.steps(period)
        if 1 < len(steps) <= _TREND_CELLS // max(len(products), 1):
            groups = span.of_baskets(period)
            own = groups.codes[baskets.contents.rows()]
            rows = places_in(products, baskets.items)[baskets.contents.members]
            known = (own != BLANK) & (rows >= 0)
            columns = places_in(pa.array(steps), groups.values)[own[known]]
            counts = np.zeros((len(products), len(steps)), int)
            np.add.at(counts, (rows[known], columns), 1)
            title = f"Baskets with it, by {period}{span.incomplete(period, ' ({})')}"
            return Trend(
                title, [spelt(one, short=True) for one in steps], counts.tolist(), "baskets"
            )
    return None
