"""The basket report's view of each product."""

from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.thresholds import ABOVE_CHANCE, given_count, least_sensible_count
from textbasket.core.notes import counted
from textbasket.reading.values.column import BLANK, places_in
from textbasket.reading.values.keys import places_in_group
from textbasket.reporting.blocks import Layout, Products, Table, Text, Trend
from textbasket.reporting.options import least_support
from textbasket.reporting.sections.following import later_purchases
from textbasket.reporting.sections.patterns import at_count, common_pairs, mined, within_limit
from textbasket.reporting.sections.sales import sales
from textbasket.reporting.sections.timing import PERIODS, selling_span, spelt
from textbasket.reporting.study import NothingToShow, Study
from textbasket.stages.baskets import rules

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
    ranks = places_in_group(places[order])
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
    if (pairs := study.once(common_pairs)).crowded:  # Pairs are refused much sooner than rules.
        count = max(count, pairs.least_count)

    def both(count: int) -> tuple[Table, Table]:
        demands = {"max_length": 2, "min_confidence": _LOOSEST_CONFIDENCE, "min_lift": ABOVE_CHANCE}
        mine = partial(mined, study, rules, sort="count", **demands, **at_count(count))
        said = f"at least {counted(count, 'basket')} and a confidence of {_LOOSEST_CONFIDENCE:.0%}"
        offers = _offers(_flat(_contenders(mine()[0])), products, said)
        return _companions(_flat(mine(significant=True)[0]), products, said), offers

    return within_limit(both, count)[0]


def _contenders(found: pa.Table) -> pa.Table:
    """Of rules in order of count, each product's first few and their ties. Most rules are not."""
    sides = found[0].combine_chunks().flatten()
    products = pc.dictionary_encode(sides).indices.to_numpy()
    order, sizes = np.argsort(products, kind="stable"), np.bincount(products)
    lasts = np.cumsum(sizes) - np.maximum(sizes - _OFFERS, 0) - 1
    counts = found["count"].to_numpy()
    return found.filter(counts >= counts[order[lasts]][products])


def _flat(found: pa.Table) -> pa.Table:
    for place, name in enumerate(("product", "partner")):
        names = found[place].combine_chunks().flatten()
        found = found.set_column(place, name, names.cast(pa.string()))
    return found


def _companions(found: pa.Table, products: pa.Array, said: str) -> Table:
    surplus = found["count"].to_numpy() * (1 - 1 / found["adjusted_lift"].to_numpy())
    rows = found.select(["product", "partner", "count", "confidence", "adjusted_lift"])
    table, cut = _best_of_each(rows, surplus, _COMPANIONS, products)
    caption = (
        f"Up to {_COMPANIONS}, led by the one with the most shared baskets beyond chance. Each is "
        f"significant, with {said}.{cut}"
    )
    empty = f"None is significant, with {said}.{cut}"
    headings = {"partner": "bought with", "count": "baskets"}
    return Table("Companions", table, "rules", headings, caption, empty=empty)


def _offers(found: pa.Table, products: pa.Array, said: str) -> Table:
    """Those of `recommend --method rules`. A learned model takes longer than the whole report."""
    rows = found.select(["product", "partner", "count", "confidence", "lift"])
    rows = rows.sort_by([("lift", "descending"), ("partner", "ascending")])
    table, cut = _best_of_each(rows, rows["confidence"].to_numpy(), _OFFERS, products)
    caption = (
        f"What a basket with it is likeliest to hold too, by rules with {said}. Best sellers come "
        f"high, and these are not tested against chance.{cut}"
    )
    empty = f"No rule from it has {said}.{cut}"
    return Table(
        "Offers", table, "rules", {"partner": "offer", "count": "baskets"}, caption, empty=empty
    )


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
