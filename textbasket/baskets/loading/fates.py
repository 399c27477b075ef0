"""Whether each line is a purchase, and if not, why. The first reason that applies is its fate."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.planning import known_exports as known
from textbasket.baskets.planning.roles import Roles
from textbasket.reading.names import header_key
from textbasket.reading.values.column import BLANK, Column
from textbasket.reading.values.numbers import signs_of


class Fate(IntEnum):
    """Higher ones come first. Up to RETURNED, a line counts towards revenue."""

    BOUGHT = 0
    NO_BASKET = 1
    NO_ITEM = 2
    RETURNED = 3
    FILTERED = 4
    """By the last --where. Each earlier one has the next number."""
    NO_LINE = 253
    """It has neither an item nor a basket, as a row of units or of totals has."""
    BOOKKEEPING = 254
    CANCELLED = 255


def in_ledger(lines: Lines) -> np.ndarray:
    return np.asarray(lines.figures["fate"] <= Fate.RETURNED)


def not_cancelled(lines: Lines) -> np.ndarray:
    return np.asarray(lines.figures["fate"] < Fate.NO_LINE)


def fated(lines: Lines, fate: int, chosen: np.ndarray) -> Lines:
    if not chosen.any():
        return lines
    return lines.with_figures(fate=np.maximum(lines.figures["fate"], chosen * np.uint8(fate)))


def sign_roles(roles: Roles) -> list[str]:
    """The roles whose sign shows a return. Beside a quantity, a negative price is a coupon."""
    wanted = ("quantity", "amount") if "quantity" in roles.columns else ("amount", "price")
    return [role for role in wanted if role in roles.columns]


def with_returns_marked(roles: Roles, lines: Lines) -> Lines:
    returned = np.zeros(len(lines), bool)
    for role in {"quantity", *sign_roles(roles)} & set(lines.roles):
        signs = signs_of(lines[role].values)
        if (back := signs <= 0 if role == "quantity" else signs < 0).any():
            returned |= lines[role].spread(back, False)
    for name in roles.columns.get("kind", []):
        returned |= _matching(lines.columns[name], known.REFUND_KINDS)
    return lines.with_figures(returned=returned)


def with_fates(roles: Roles, lines: Lines) -> Lines:
    """All but those of --where."""
    no_item, returned = lines["item"].codes == BLANK, lines.figures["returned"]
    no_basket = lines["basket"].codes == BLANK
    lines = lines.with_figures(fate=np.zeros(len(lines), np.uint8))
    for fate, chosen in (
        (Fate.NO_BASKET, no_basket),
        (Fate.NO_ITEM, no_item),
        (Fate.RETURNED, returned),
        (Fate.NO_LINE, no_item & no_basket),
        *((Fate.CANCELLED, chosen) for chosen in _cancellations(roles, lines)),
    ):
        lines = fated(lines, fate, chosen)
    for name in roles.columns.get("kind", []) if roles.export.sale_kinds else ():
        sales = _matching(lines.columns[name], f"{roles.export.sale_kinds}|{known.REFUND_KINDS}")
        lines = fated(lines, Fate.BOOKKEEPING, ~sales)
    return lines


def _cancellations(roles: Roles, lines: Lines) -> Sequence[np.ndarray]:
    found = []
    for status in (lines.columns[name] for name in roles.columns.get("status", [])):
        on_payment = header_key(status.name).startswith(("financial", "payment", "zahlung"))
        waiting = [known.WAITING] * (on_payment or roles.export.pending_is_unpaid)
        found.append(_matching(status, "|".join([known.CANCELLED, known.UNPAID, *waiting])))
        found.append(_with_their_refunds(lines, _matching(status, known.REFUNDED)))
    found += [_says_yes(lines.columns[name]) for name in roles.columns.get("cancelled", [])]
    for name in roles.columns.get("undone", []):
        found.append(_with_their_refunds(lines, _says_yes(lines.columns[name])))
    if roles.export.voided_items:
        found.append(_matching(lines["item"], roles.export.voided_items))
    return found


def _says_yes(flag: Column) -> np.ndarray:
    no = pc.is_in(pc.utf8_lower(flag.values), pa.array(known.NO))
    no = pc.or_(no, pc.match_substring_regex(flag.values, known.NOT_CANCELLED))
    return flag.spread(~no.to_numpy(zero_copy_only=False), False)


def _with_their_refunds(lines: Lines, refunded: np.ndarray) -> np.ndarray:
    """A sale that is marked as refunded goes, and so does the refund of its order. A refund that
    is marked so while its sale is not must stay, to be taken off."""
    basket, returned = lines["basket"], lines.figures["returned"]
    sales = refunded & ~returned
    return np.asarray(sales | (refunded & basket.spread(basket.take(sales).counts() > 0, False)))


def _matching(column: Column, pattern: str) -> np.ndarray:
    matches = pc.match_substring_regex(column.values, pattern)
    return column.spread(matches.to_numpy(zero_copy_only=False), False)
