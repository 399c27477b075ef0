"""What sales exports write in their cells, and where well-known ones would mislead.

This file is data. The headers that any export may use are in `reading/roles.py`.
"""

from dataclasses import dataclass, field

from textbasket.reading.names import headers

# A line with one of these statuses is no purchase.
CANCELLED = (
    r"(?i)^(wc-|order[ _]|fully[ _])?"
    r"(cancell?ed|cancel|void|voided|deleted|storno|storniert|annulée?|cancelad[oa]|annullato)"
    r"( by .*)?\.?$"
)
UNPAID = (
    r"(?i)^(wc-(pending|on-hold)|(wc-|payment[ _]|checkout[ _-]|auto-)?"
    r"(failed|draft|expired|declined|rejected|abandoned|trash)|unpaid|not[ _]paid"
    r"|(pending|awaiting)[ _-]?payment|payment[ _-]?(pending|due)|fehlgeschlagen|unbezahlt)\.?$"
)
REFUNDED = (
    r"(?i)^(wc-|order[ _]|fully[ _]|shipped - )?"
    r"(refunded|returned|erstattet|remboursée?)( to se[a-z]+)?\.?$"
)
WAITING = r"(?i)^(pending|on[ _-]hold)$"
"""Unpaid in a column about payment. Elsewhere it may be the parcel that waits."""
NOT_CANCELLED = r"(?i)^(not .*|[0\W]+)$"
"""Other ways to say no in a column such as Voided: "Not voided", 0.00, or 0000-00-00."""
REFUND_KINDS = (
    r"(?i)^(refund|return|credit[ _]?(note|memo)|chargeback refund|a-to-z guarantee claim"
    r"|gutschrift|retoure|erstattung|avoir|remboursement)s?$"
)
NOBODY = (
    r"(?i)^((guest|walk[ -]?in|anonymous|unknown|cash|no|counter)( (customer|checkout|sale|user))?"
    r"|n/?a|nan|null|none|-+|gast|laufkunde|laufkundschaft|barverkauf)$"
)
"""What a till writes for a customer that it does not know."""

YES = ("1", "true", "t", "yes", "y", "x", "1.0", "✓", "wahr", "vrai", "ja", "oui")
NO = headers("0, false, f, no, n, ?, -, 0.0, na, n/a, nan, null, none, falsch, faux, nein, non")


@dataclass(frozen=True)
class Export:
    name: str = ""
    signature: tuple[str, ...] = ()
    columns: dict[str, str | None] = field(default_factory=dict)
    """By role. None says that the export has no such column, whatever its headers suggest."""
    gross: bool = False
    """Its line totals are before discounts."""
    pending_is_unpaid: bool = False
    sale_kinds: str | None = None
    """Lines of any other kind, but for refunds, are the vendor's bookkeeping."""
    line_prefix: str | None = None
    """Columns without it are filled only on an order's first line."""
    counted_items: str | None = None
    """The item cell is a list, and this pattern is the quantity before each item."""
    voided_items: str | None = None
    """The pattern that marks an item's name on a voided line."""


# fmt: off
EXPORTS = (
    Export(
        "Shopify", headers("Name, Lineitem name"),
        {"basket": "Name", "item": "Lineitem name", "customer": "Email", "amount": None,
         "order_discount": "Discount Amount", "subtotal": "Subtotal"},
        line_prefix="lineitem",
    ),
    Export(
        "Square", headers("Gross Sales, Price Point Name"),
        {"amount": "Net Sales", "price": None, "discount": "Discounts"},
        voided_items=r" \(Voided\)$",
    ),
    Export(
        "Toast", headers("Menu Item, Net Price"),
        {"item": "Menu Item", "amount": "Net Price", "price": None},
    ),
    Export(
        "seller's Amazon", headers("purchase-date, item-price, item-tax, product-name, sku"),
        {"amount": "item-price", "price": None, "discount": "item-promotion-discount"},
        gross=True, pending_is_unpaid=True,
    ),
    Export(
        "seller's Amazon payments", headers("product sales, type, order id, sku"),
        {"amount": "product sales", "price": None, "discount": "promotional rebates"},
        gross=True, sale_kinds="(?i)^(order|liquidations)$",
    ),
    Export(
        "seller's Etsy", headers("Item Total, Listing ID"),
        {"amount": "Item Total", "order_discount": "Discount Amount"},
        gross=True,
    ),
    Export(
        "WooCommerce", headers("Item Cost, Quantity (- Refund)"),
        # Item Cost is what was paid, after any coupon, and this quantity is after any refund.
        {"price": "Item Cost", "quantity": "Quantity (- Refund)", "customer": "Email (Billing)",
         "amount": None, "discount": None, "order_discount": None, "refund": None},
        pending_is_unpaid=True,
    ),
    Export(
        "WooCommerce", headers("Item Cost, Email (Billing)"),
        {"price": "Item Cost", "customer": "Email (Billing)", "amount": None, "discount": None,
         "order_discount": None},
        pending_is_unpaid=True,
    ),
    Export(
        "WooCommerce", headers("Product(s)"),
        {"item": "Product(s)", "quantity": None, "price": None, "amount": None},
        pending_is_unpaid=True, counted_items=r"(-?\d+(?:\.\d+)?)× *",
    ),
    Export(
        "Instacart", headers("order_id, user_id, order_number, order_dow"),
        {"basket": "order_id", "time": "order_number"},
    ),
)
# fmt: on
