"""What the columns of sales exports are usually called. This file is data."""

from dataclasses import dataclass, field

from textbasket.reading.names import TIME_HEADERS, headers

# Headers match in any letter case, with or without spaces and underscores.
USUAL_HEADERS = {
    "basket": headers("""
        basket id, order id, transaction id, invoice id, receipt id, invoice no, invoice number,
        order no, order number, transaction no, transaction number, receipt no, receipt number,
        basket no, bill no, bill number, bill id, ticket id, ticket no, ticket number, check id,
        sale id, sales id, cart id, amazon order id, sales order number, sales order id,
        order reference, order ref, basket, order, transaction, invoice, receipt, bill, ticket,
        cart, txn id, trans id, tid, session id, session, visit id, bestellnummer, belegnummer,
        bonnummer, rechnungsnummer, bestellung, bon, commande, facture, pedido, factura, ordine,
        bon nr, beleg nr, bestell nr, rechnungs nr, n° ticket, n° commande, n° facture"""),
    "item": headers("""
        item name, product name, lineitem name, line items.name, line items.title, items.name,
        products.name, products.title, order items.name, lines.name, items.title,
        product title, item title, item description, product description, item, product,
        product detail, description, article name, article, menu item, items, products, title,
        artikelname, artikelbezeichnung, artikel, produkt, produit, producto, prodotto, produto,
        bezeichnung, libellé, désignation, descripción, artículo, descrizione, omschrijving,
        stock code, sku, lineitem sku, line items.sku, items.sku, product code, item code,
        product id, item id, article id, product no, item no, item number, product number,
        artikelnummer, artikel nr, barcode, upc, ean, asin"""),
    "customer": headers("""
        customer id, customer no, customer number, user id, client id, member id, member number,
        member no, household key, household id, buyer id, customer code, customer.id, customer,
        user, client, member, household, buyer, shopper, customer email, billing email, email,
        customer name, sequence id, kundennummer, kunde, cliente"""),
    "time": TIME_HEADERS,
    "quantity": headers("""
        quantity, qty, lineitem quantity, line items.quantity, items.quantity, item quantity,
        quantity ordered, quantity purchased, quantity sold, qty ordered, qty sold, order quantity,
        order qty, transaction qty, units sold, units, menge, anzahl, quantité, cantidad,
        quantità, quantidade, aantal, qté, items.qty, products.quantity, order items.quantity,
        lines.quantity"""),
    "price": headers("""
        unit price, price, lineitem price, line items.price, items.price, item price, price each,
        price per unit, product price, selling price, sale price, einzelpreis, preis,
        prix unitaire, prix, precio, prezzo, preço, prijs, products.price, order items.price,
        lines.price"""),
    "amount": headers("""
        line total, line amount, item total, total price, gross sales, net sales, sales value,
        sales amount, amount, revenue, sales, total amount, total, gesamtpreis, betrag, umsatz,
        montant, importe"""),
}

# A line with one of these values in one of these columns is no purchase.
STATUS_HEADERS = headers("""
    financial status, order status, payment status, transaction status, status, line status,
    item status, order state, bestellstatus""")
DEAD_STATUSES = (
    r"(?i)^(wc-|order |fully[ _])?"
    r"(cancell?ed|cancel|void|voided|refunded|storniert|annulée?|cancelad[oa]|annullato)\.?$"
)
# So is a line with anything but a "no" in one of these.
CANCELLED_HEADERS = headers("""
    cancelled at, canceled at, cancelled, canceled, is cancelled, is canceled, cancel date,
    cancellation date, voided, void, is void, is voided, voided at, is refunded""")
NOT_CANCELLED = r"(?i)^(not .*|[0\W]+)$"
"""Other ways to say no there: "Not voided", 0.00, or a database's 0000-00-00."""

# Tills number their receipts afresh in each of these.
OUTLET_HEADERS = headers("""
    store, store id, store no, shop, branch, outlet, location, till, till id, register, terminal,
    filiale, kasse, magasin, caisse""")

YES = ("1", "true", "t", "yes", "y", "x", "1.0", "✓", "wahr", "vrai", "ja", "oui")
NO = headers("0, false, f, no, n, ?, -, 0.0, na, n/a, nan, null, none, falsch, faux, nein, non")

NON_PRODUCTS = (
    r"(?i)^(none|null|n/?a|unknown|\?+|manual|misc(ellaneous)?|adjust(ment| bad debt)?|discount|"
    r"coupon|custom amount|tip|gratuity|tax|vat|rounding|samples|packing charge|bank charges|"
    r"(amazon|service|handling) (fee|charge)|carrier bag|"
    r"(dotcom |standard |express |next day )?(postage|shipping|delivery|carriage|freight)"
    r"( (fee|charge|cost)s?)?)$"
)


@dataclass(frozen=True)
class Export:
    """A well-known export whose headers would mislead."""

    name: str
    signature: tuple[str, ...]
    columns: dict[str, str | None] = field(default_factory=dict)
    """By role. None says that the export has no such column, whatever its headers suggest."""
    line_prefix: str | None = None
    """Columns without it are filled only on an order's first line."""
    counted_items: str | None = None
    """The item cell is a list, and this pattern is the quantity before each item."""
    voided_items: str | None = None
    """The pattern that marks an item's name on a voided line."""


EXPORTS = (
    Export(
        "Shopify",
        headers("Name, Lineitem name"),
        {"basket": "Name", "item": "Lineitem name", "customer": "Email", "amount": None},
        line_prefix="lineitem",
    ),
    Export(
        "Square",
        headers("Gross Sales, Price Point Name"),
        {"amount": "Gross Sales", "price": None},
        voided_items=r" \(Voided\)$",
    ),
    Export(
        "seller's Amazon",
        headers("purchase-date, item-price, item-tax, product-name, sku"),
        {"amount": "item-price", "price": None},
    ),
    Export(
        "WooCommerce",
        headers("Item Cost, Email (Billing)"),
        {"price": "Item Cost", "customer": "Email (Billing)"},
    ),
    Export(
        "WooCommerce",
        headers("Product(s)"),
        {"item": "Product(s)", "quantity": None, "price": None, "amount": None},
        counted_items=r"(-?\d+(?:\.\d+)?)× *",
    ),
    Export(
        "Instacart",
        headers("order_id, user_id, order_number, order_dow"),
        {"basket": "order_id", "time": "order_number"},
    ),
)

KNOWN_HEADERS = (
    *(header for usual in USUAL_HEADERS.values() for header in usual),
    *STATUS_HEADERS,
)
