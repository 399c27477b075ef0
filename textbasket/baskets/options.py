"""The options that stages over baskets share."""

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from textbasket.core.options import Option
from textbasket.core.values import as_given, positive_share, seconds
from textbasket.reading.options import By, TableOptions, column_option, reading_option

MOST_RESULTS = 10_000_000
threshold_option = partial(Option, section="Thresholds")


def _window(value: Any) -> str:
    text = str(value).strip().lower()
    if text in ("month", "year") or seconds(text) or seconds(text + "s"):
        return text
    raise ValueError("a period such as 1h, 1d, 7d or month, or a number where times are numbers")


def _bins(value: Any) -> str:
    name, _, wanted = (part.strip() for part in str(value).rpartition("="))
    if wanted == "none" or (not name and wanted.isdecimal() and 2 <= int(wanted) <= 1000):
        return f"{name}={wanted}" if name else wanted
    with suppress(ValueError):
        if name and all(math.isfinite(float(edge)) for edge in wanted.split(",")):
            return f"{name}={wanted}"
    raise ValueError("a number of bins from 2 to 1000, a column's edges as in age=18,65, or none")


def _missing(value: Any) -> str:
    if (text := str(value).strip()) in ("skip", "mark", "fill") or "=" in text[1:-1]:
        return text
    raise ValueError("skip, mark, fill, or a column's own fill as in age=30")


class BasketOptions(TableOptions, total=False):
    basket: Annotated[
        str | None,
        column_option(
            "The order, receipt or invoice, taken as it is. It may name file.", metavar="COL[,COL]"
        ),
    ]
    item: Annotated[str | None, column_option("The product.")]
    item_name: Annotated[
        str | None, column_option("Show each --item code by its commonest name in this column.")
    ]
    customer: Annotated[
        str | None, column_option("Who bought it. 'none' ignores it.", metavar="COL[,COL]")
    ]
    quantity: Annotated[
        str | None, column_option("Units bought; zero or less is a return. 'none' ignores it.")
    ]
    price: Annotated[str | None, column_option("The price of one unit. 'none' ignores it.")]
    amount: Annotated[str | None, column_option("The total of one line. 'none' ignores it.")]
    discount: Annotated[
        str | None, column_option("The money off one line. 'none' takes off no discounts.")
    ]
    discount_rate: Annotated[str | None, column_option("The share off one line, as 15 or 0.15.")]
    order_discount: Annotated[str | None, column_option("The money off a whole order.")]
    refund: Annotated[
        str | None, column_option("The money paid back on a line or an order. 'none' ignores it.")
    ]
    line_cost: Annotated[str | None, column_option("What one line cost you, for margins.")]
    unit_cost: Annotated[str | None, column_option("What one unit cost you, for margins.")]
    layout: Annotated[
        Literal["long", "rows", "onehot", "attributes"] | None,
        reading_option(
            "long: a line a purchase. rows: a basket a line, no header. onehot: a column an "
            "item. attributes: column=value items. The first three are recognised.",
            "NAME",
        ),
    ]
    bins: Annotated[
        int | str | Sequence[int | str] | None,
        reading_option(
            "For attributes: how many bins numbers fall into (4), none, or edges as in age=18,65.",
            "N|COL=EDGES",
            parse=_bins,
        ),
    ]
    missing: Annotated[
        str | Sequence[str] | None,
        reading_option(
            "For attributes: a blank is no item (skip, the default), COL=(blank) (mark), the "
            "median or commonest value (fill), or as COL=VALUE says.",
            "HOW",
            parse=_missing,
        ),
    ]
    ignore: Annotated[
        str | Sequence[str] | None,
        column_option(
            "Leave these columns out. Ids and free text are no attributes, unless it names none.",
            metavar="COL[,COL]",
        ),
    ]
    item_separator: Annotated[
        str | None, reading_option("The item column holds lists, split by this.", "TEXT")
    ]
    join: Annotated[
        Sequence[Any] | Any,
        reading_option(
            "Add another table's columns by their shared key.", "FILE", parse=as_given, reads=True
        ),
    ]
    window: Annotated[
        str | int | None,
        reading_option(
            "A basket is one customer's purchases in a period: 1h, 1d, 7d, month.",
            "PERIOD",
            parse=_window,
        ),
    ]
    catalog: Annotated[
        Any,
        reading_option(
            "Replace items by categories; its first column holds the items.",
            "FILE",
            parse=as_given,
            reads=True,
        ),
    ]
    level: Annotated[str | None, reading_option("The catalog's category column.", "COL")]
    exclude: Annotated[
        str | Sequence[str] | None, reading_option("Drop this item, or a glob of items.", "ITEM")
    ]
    max_basket_size: Annotated[
        int | None, reading_option("Drop baskets with more items than this.", "N", minimum=1)
    ]
    case_sensitive: Annotated[bool, reading_option("Keep items apart that differ in letter case.")]


class Thresholds(TypedDict, total=False):
    min_support: Annotated[
        float | str | Fraction | None,
        threshold_option(
            "The least share, as 0.01 or 1%. By default, one that gives a readable result.",
            "SHARE",
            parse=positive_share,
        ),
    ]
    min_count: Annotated[
        int | None, threshold_option("The least count; --min-support as a number.", minimum=1)
    ]
    max_results: Annotated[
        int, threshold_option("Refuse a larger result.", minimum=1, default=MOST_RESULTS)
    ]


class ItemOptions(BasketOptions, total=False):
    by: By


class MiningOptions(ItemOptions, Thresholds, total=False):
    pass
