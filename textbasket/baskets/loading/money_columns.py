"""What each column of numbers means. A header suggests it, and all the lines must bear it out."""

import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.loading.distinct import PerValue
from textbasket.core.errors import DataError
from textbasket.core.notes import note
from textbasket.core.options import flag_of
from textbasket.execution.shards import Shards
from textbasket.reading.names import header_key
from textbasket.reading.values.column import BLANK

Meanings = dict[str, PerValue]
"""By role, with `order_refund` and `order_total` for those of a whole order, and `list_price`
for the price of a line that lacks a paid one."""
_NEARLY_ALL = 0.9
_ENOUGH_ORDERS = 3
"""Fewer may have equal lines by chance."""
_CENT = 0.0101


class MoneyColumns:
    """Moves each column of `found` to the role that the data gives it, or asks."""

    def __init__(self, shards: Shards[Lines], found: Meanings, sure: set[str]) -> None:
        self.found, self._shards, self._sure = dict(found), shards, set(sure)
        self._outline = shards.first(Lines.outline)
        self._source = self._outline.about.name
        for role, rule in (
            ("paid_price", self._price_that_was_paid),
            ("amount", self._amount_as_quantity),
            ("amount", self._total_of_line_or_order),
            ("amount", self._total_beside_price),
            ("amount", self._total_that_never_grows),
            ("price", self._price_that_grows),
            ("discount", self._discount_as_rate),
            ("discount", self._discount_of_line_or_order),
            ("refund", self._refund_of_line_or_order),
        ):
            # No option says whose a refund is, so naming its column does not settle that.
            if role in self.found and (role not in self._sure or role == "refund"):
                rule(self.found[role])
        self.found.pop("other_amount", None)

    def total_is_gross(self) -> bool:
        """Whether discounted lines have a total of just their price times their quantity."""
        count = self._count(_totals_of_discounted_lines)
        return 2 * count["undiminished"] > count["lines"]

    def _count(self, test: Callable[[Meanings, Lines], Mapping[str, np.ndarray]]) -> Counter[str]:
        """How many lines or orders pass each part of the test."""
        found = self.found
        counts = self._shards.gather(
            lambda lines: Counter({k: np.count_nonzero(v) for k, v in test(found, lines).items()})
        )
        return sum(counts, Counter())

    def _move(self, role: str, meaning: str) -> None:
        self.found[meaning] = self.found.pop(role)
        self._sure.add(meaning)

    def _texts(self, column: PerValue) -> pa.Array:
        return self._outline[column.key].values

    def _question(self, column: PerValue, **meanings: str) -> DataError:
        ways = (
            f"{flag_of(role)} {shlex.quote(column.name)} if it is {what}"
            for role, what in meanings.items()
        )
        return DataError(
            f"{self._source} does not show what its column {column.name} holds. "
            f"Add {', or '.join(ways)}.",
            public=True,
        )

    def _price_that_was_paid(self, _: PerValue) -> None:
        for role in ("discount", "discount_rate"):
            self.found.pop(role, None)
        if "price" in self.found:
            self._move("price", "list_price")
        self.found["price"] = self.found.pop("paid_price")
        self._sure.discard("price")

    def _as_quantity(self) -> None:
        self._move("amount", "quantity")
        if "other_amount" in self.found:
            self.found["amount"] = self.found.pop("other_amount")

    def _amount_as_quantity(self, amount: PerValue) -> None:
        if "quantity" in self.found or header_key(amount.name) != "amount":
            return
        if "quantity" in self._sure:
            return  # The user said that there is none.
        count = self._count(_amounts_beside_prices)
        most = count["lines"] / 2
        if pc.match_substring_regex(
            self._texts(amount), r"\d[.,]\d*[1-9]|[.,]00|\p{Sc}"
        ).true_count:
            if count["below price"] > most:
                raise self._question(amount, quantity="a quantity", amount="a line's total")
        elif not {"price", "other_amount"} & set(self.found):
            if count["ones"] >= max(0.4 * count["lines"], _ENOUGH_ORDERS):
                self._as_quantity()
        elif count["multiples"] < _NEARLY_ALL * count["lines"] and (
            count["cents"] or count["below price"] > most or count["ones"] >= 0.4 * count["lines"]
        ):
            self._as_quantity()

    def _total_of_line_or_order(self, amount: PerValue) -> None:
        count = self._count(partial(_sameness, "amount"))
        orders, same = count["orders"], count["same"]
        if not same or same < _NEARLY_ALL * orders:
            return
        if "price" in self.found:
            if count["of its own line"] < same / 2:
                self._move("amount", "order_total")
            return
        if len(self._texts(amount)) < 2:
            return  # Everything has one price.
        called_total = "total" in header_key(amount.name)
        if same == orders and (called_total or count["unlike the first"] >= _ENOUGH_ORDERS - 1):
            del self.found["amount"]
            note(
                f"There is no revenue: {amount.name} is the same on all lines of an order, so it "
                f"is no one item's. If it is, add --amount {shlex.quote(amount.name)}.",
                public=True,
            )
        elif same >= _ENOUGH_ORDERS:
            raise DataError(
                f"{self._source}: {amount.name} is the same on all lines of nearly every "
                f"order. Add --amount {shlex.quote(amount.name)} if it is a line's total, or "
                "--amount none if it is an order's.",
                public=True,
            )

    def _total_beside_price(self, amount: PerValue) -> None:
        if price := self.found.get("price"):
            count = self._count(_totals_beside_prices)
            if 2 * count["near"] < count["lines"]:
                raise DataError(
                    f"{self._source}: {amount.name} is far from {price.name} times the "
                    f"quantity. Add --amount {shlex.quote(amount.name)} if it is a line's total, "
                    f"or --price {shlex.quote(price.name)} if that is the price of one unit.",
                    public=True,
                )

    def _total_that_never_grows(self, amount: PerValue) -> None:
        if "quantity" in self.found and "price" not in self.found:
            count = self._count(partial(_growth, "amount"))
            if count["flat"] >= max(_NEARLY_ALL * count["lines"], _ENOUGH_ORDERS):
                self._move("amount", "price")
            elif count["flat"] >= max(count["lines"] / 2, _ENOUGH_ORDERS):
                raise self._question(amount, price="the price of one unit", amount="a line's total")

    def _price_that_grows(self, price: PerValue) -> None:
        if "quantity" not in self.found or "amount" in self.found:
            return
        count = self._count(partial(_growth, "price"))
        lines, grows, in_step = count["lines"], count["grows"], count["in step"]
        if in_step and 3 * in_step >= lines and 4 * grows >= 3 * lines:
            self._move("price", "amount")
        elif (grows > 2 and 2 * grows > lines) or (in_step > 1 and 4 * in_step >= lines):
            raise self._question(price, price="the price of one unit", amount="a line's total")

    def _discount_as_rate(self, discount: PerValue) -> None:
        if "discount_rate" in self.found:
            del self.found["discount"]  # The same discount, told twice.
            return
        named_money = re.search("amount|value|total", header_key(discount.name))
        if named_money or pc.match_substring_regex(self._texts(discount), r"\p{Sc}").true_count:
            return
        count = self._count(_discounts_beside_values)
        lines, fractions = count["lines"], count["fractions"] == count["lines"]
        # A discount of more than its line may be that of the whole order.
        too_large = count["too large"] and not self._count(partial(_sameness, "discount"))["same"]
        if fractions and 2 * count["trifling"] > lines:
            self._move("discount", "discount_rate")
        elif too_large or (fractions and 2 * count["modest"] > lines):
            raise self._question(discount, discount="money", discount_rate="a percentage")

    def _discount_of_line_or_order(self, discount: PerValue) -> None:
        count = self._count(partial(_sameness, "discount"))
        if not count["repeated"] == count["orders"] > 0:
            return
        proof = (
            self._count(_discounts_in_order_totals) if "order_total" in self.found else Counter()
        )
        if proof["once"] > proof["on each line"] or count["unlike the first"] >= _ENOUGH_ORDERS - 1:
            self._move("discount", "order_discount")
        elif not proof["on each line"]:
            raise self._question(discount, discount="each line's", order_discount="an order's")

    def _refund_of_line_or_order(self, _: PerValue) -> None:
        count = self._count(partial(_sameness, "refund"))
        if count["same"] == count["orders"]:
            self._move("refund", "order_refund")


def as_shares(rate: PerValue, texts: pa.Array) -> PerValue:
    """15, 15% and 0.15 are the same rate. The whole column shows which way it is written."""
    known = np.nan_to_num(np.abs(rate.table))
    signed = pc.match_substring(texts, "%").true_count
    percent = signed or known.max() > 1 or not (known % 1).any()
    return replace(rate, table=known / 100 if percent else known)


def _size(found: Meanings, role: str, lines: Lines) -> np.ndarray:
    return np.abs(found[role](lines)) if role in found else np.full(len(lines), np.nan)


def _list_value(found: Meanings, lines: Lines) -> np.ndarray:
    units = _size(found, "quantity", lines) if "quantity" in found else 1
    return np.asarray(_size(found, "price", lines) * units)


def _amounts_beside_prices(found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    amount = _size(found, "amount", lines)
    price = _size(found, "price" if "price" in found else "other_amount", lines)
    times = np.divide(amount, price, out=np.zeros(len(lines)), where=price > 0)
    return {
        "lines": amount > 0,
        "ones": amount == 1,
        "multiples": (times >= 1) & (np.abs(times - np.rint(times)) < 1e-6),
        "below price": (amount > 0) & (amount < price / 2),
        "cents": price % 1 > 0,
    }


def _totals_beside_prices(found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    """A total may be less by a discount, and more by a tax."""
    amount, listed = _size(found, "amount", lines), _list_value(found, lines)
    known = (amount > 0) & (listed > 0)
    if "quantity" not in found:
        return {"lines": known, "near": known & (amount >= listed / 2)}
    price = _size(found, "price", lines)  # It may itself be the line's total before a discount.
    return {
        "lines": known,
        "near": known & (amount >= np.fmin(listed, price) / 5) & (amount <= 1.5 * listed),
    }


def _discounts_beside_values(found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    discount = _size(found, "discount", lines)
    value = _list_value(found, lines) if "price" in found else _size(found, "amount", lines)
    given = (discount > 0) & (value > 0)
    return {
        "lines": given,
        "fractions": given & (discount < 1),
        "trifling": given & (discount < value / 100),
        "modest": given & (discount < value / 10),
        "too large": given & (discount > value + _CENT),
    }


def _totals_of_discounted_lines(found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    listed = _list_value(found, lines)
    off = np.fmax(_size(found, "discount", lines), _size(found, "discount_rate", lines))
    given = (off > 0) & (listed > 0)
    same = np.abs(_size(found, "amount", lines) - listed) < _CENT
    return {"lines": given, "undiminished": given & same}


def _discounts_in_order_totals(found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    """For each line of an order of several: how often its discount is in the order's total."""
    ids, discount = lines["basket"].codes + 1, _size(found, "discount", lines)
    sizes = np.bincount(ids)[ids]
    listed = np.bincount(ids, np.nan_to_num(_list_value(found, lines)))[ids]
    off = listed - _size(found, "order_total", lines)
    telling = (ids > 0) & (sizes > 1) & (discount > 0)
    return {
        "once": telling & (np.abs(off - discount) < _CENT),
        "on each line": telling & (np.abs(off - sizes * discount) < _CENT),
    }


def _sameness(role: str, found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    """For each order of several lines that states a value other than zero."""
    basket, values = lines["basket"], _size(found, role, lines)
    sold = (basket.codes != BLANK) & ~lines.figures["returned"]
    # An order's total may stand on its first line, above zeros. With no price, those are gifts.
    stated = sold & (values > 0 if role == "amount" and "price" in found else ~np.isnan(values))
    ids, size = basket.codes[stated], len(basket.values)
    low, high = np.full(size, np.inf), np.zeros(size)
    np.minimum.at(low, ids, values[stated])
    np.maximum.at(high, ids, values[stated])
    sizes = basket.take(sold).counts()
    orders = (sizes > 1) & (high > 0)
    same = orders & (low == high)
    agrees = np.abs(values - _list_value(found, lines))[stated] < _CENT
    return {
        "orders": orders,
        "same": same,
        "repeated": same & (np.bincount(ids, minlength=size) == sizes),
        "unlike the first": same & (high != high[same][:1].sum()),
        "of its own line": same & (np.bincount(ids, agrees, size) > 0),
    }


def _growth(role: str, found: Meanings, lines: Lines) -> dict[str, np.ndarray]:
    """Each line beside the first of those with the fewest units of its product."""
    product = lines.roles.get("product") or lines["item"]
    units, values = _size(found, "quantity", lines), _size(found, role, lines)
    known = (units > 0) & (values > 0) & (product.codes != BLANK)
    codes, units, values = product.codes[known], units[known], values[known]
    fewest, its_value = np.full((2, len(product.values)), np.inf)
    np.minimum.at(fewest, codes, units)
    more = units > fewest[codes]
    its_value[codes[~more][::-1]] = values[~more][::-1]
    codes = codes[more]
    power = np.log(values[more] / its_value[codes]) / np.log(units[more] / fewest[codes])
    return {
        "lines": more,
        "flat": np.abs(power) < 0.1,
        "grows": power > 0.5,
        "in step": (power > 0.8) & (power < 1.1),
    }
