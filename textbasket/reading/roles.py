"""The parts that a column can play, and what such columns are usually called.

Headers match in any letter case, with or without spaces and underscores. The likeliest is first.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from textbasket.reading.names import first_present, header_key, headers


@dataclass(frozen=True)
class Role:
    holds: Literal["key", "name", "time", "number", "mark"]
    """A key or a time may take several columns. Every column of marks counts, not just one."""
    headers: tuple[str, ...] = ()
    sure: tuple[str, ...] = ()
    """Headers that mean nothing else. The others are checked against the data."""
    of_money: bool = False
    """It is read only for a stage that needs the value of each line."""
    like: str = ""
    """A pattern for the words of any other header that may mean it, such as "Qty Shipped"."""

    @property
    def usual(self) -> tuple[str, ...]:
        return (*self.sure, *self.headers)


_PRODUCT_CODES = headers("""
    stock code, sku, lineitem sku, line items.sku, items.sku, product code, item code, product id,
    product key, item id, article id, product no, item no, item number, product number,
    artikelnummer, artikel nr, barcode, upc, ean, asin""")
_PRODUCT_NAMES = headers("""
    item name, product name, lineitem name, line items.name, line items.title, items.name,
    products.name, products.title, order items.name, lines.name, items.title, product title,
    item title, item description, product description, item, product, product detail, description,
    article name, article, menu item, pizza name, product/service, order lines/product, items,
    products, title, artikelname, artikelbezeichnung, artikel, produkt, produit, producto, prodotto,
    produto, bezeichnung, libellé, désignation, descripción, artículo, descrizione, omschrijving""")
GROSS_HEADERS = headers("gross sales, gross amount, gross price, gross total, gross revenue")
"""Totals of a line from which its discount has yet to be taken."""

# fmt: off
_LINE_TOTAL = Role("number", of_money=True, sure=headers("""
    line total, line amount, line value, line price, net sales, item total, item subtotal,
    line subtotal, line items.total, items.total, extended price, extended amount, ext price,
    positionssumme"""),
    headers=(*headers("""
    net amount, net total, net revenue, total price, sales value, sales amount, amount, revenue,
    sales, total amount, total sales, total, subtotal, gesamtpreis, betrag, umsatz, montant,
    importe"""), *GROSS_HEADERS))
# A column goes to the first role that claims it.
ROLES = {
    "basket": Role("key", headers("""
        basket id, order id, transaction id, invoice id, receipt id, invoice no, invoice number,
        order no, order number, transaction no, transaction number, receipt no, receipt number,
        basket no, bill no, bill number, bill id, ticket id, ticket no, ticket number, check id,
        sale id, sales id, cart id, amazon order id, sales order number, sales order id,
        order reference, order ref, order name, basket, order, transaction, invoice, receipt, bill,
        ticket, cart, txn id, trans id, tid, session id, session, visit id, bestellnummer,
        belegnummer, bonnummer, rechnungsnummer, bestellung, bon, commande, facture, pedido,
        factura, ordine, bon nr, beleg nr, bestell nr, rechnungs nr, n° ticket, n° commande,
        n° facture""")),
    "item": Role("name", (*_PRODUCT_NAMES, *_PRODUCT_CODES)),
    "item_name": Role("name"),
    "customer": Role("key", headers("""
        customer id, customer no, customer number, user id, client id, member id, member number,
        member no, household key, household id, buyer id, customer code, customer.id, customer,
        user, client, member, household, buyer, shopper, customer email, billing email, email,
        customer name, sequence id, kundennummer, kunde, cliente""")),
    "time": Role("time", headers("""
        invoice date, order date, transaction date, purchase date, sale date, sales date,
        created at, date time, timestamp, order purchase timestamp, date, order time,
        transaction time, purchase time, event time, invoice time, t dat, date created, created,
        ordered at, paid at, published, published at, publication date, posted, sent, datum,
        bestelldatum, belegdatum, fecha, time, event id, day, year""")),
    # Tills number their receipts afresh in each of these.
    "store": Role("mark", headers("""
        site, site id, site name, store, store id, store no, store number, store name, store code,
        store location, shop, shop id, shop no, shop name, branch, branch id, branch no,
        branch name, branch code, outlet, outlet id, outlet name, location, location id,
        location name, restaurant, restaurant id, restaurant name, till, till id, till no,
        till number, register, register id, register no, register number, terminal, terminal id,
        pos, pos id, filiale, filialnummer, filial nr, kasse, magasin, caisse, tienda, sucursal,
        negozio, loja, winkel, filiaal""")),
    "status": Role("mark", headers("""
        financial status, payment status, order status, transaction status, invoice status, status,
        line status, item status, order state, bestellstatus, zahlungsstatus, statut, estado"""),
        like=r"^(?!.*\b(customer|member|marital|product|stock|tax|account|user|loyalty))"
        r"(.* )?status$"),
    "cancelled": Role("mark", headers("""
        cancelled at, canceled at, cancelled, canceled, is cancelled, is canceled, cancel date,
        cancellation date, voided, voided?, void, void?, is void, is voided, voided at""")),
    # A yes marks a sale that was undone, or the line that undoes it.
    "undone": Role("mark", headers("""
        is refunded, is returned, refunded, returned, refunded?, returned?""")),
    # Says whether the line is a sale or a refund.
    "kind": Role("mark", headers("""
        transaction type, event type, line type, invoice type, document type, sale type, type"""),
        like=r"^(receipt|order|record|entry|row|doc|trans|txn|sales|voucher) (type|kind)$"),
    "quantity": Role("number", headers("""
        quantity, qty, lineitem quantity, line items.quantity, items.quantity, item quantity,
        quantity ordered, quantity purchased, quantity sold, qty ordered, qty sold, order quantity,
        order qty, transaction qty, units sold, units, menge, anzahl, quantité, cantidad,
        quantità, quantidade, aantal, qté, items.qty, products.quantity, order items.quantity,
        lines.quantity"""),
        like=r"^(?!.*\b(return|refund|stock|hand|avail|min|max|per|pack|reorder|price|cancel|void))"
        r".*\b(qty|quantity|pcs|pieces|units)\b"),
    "units_back": Role("number", of_money=True, sure=headers("""
        quantity returned, returned quantity, qty returned, returned qty, return quantity,
        return qty, units returned, quantity refunded, refunded quantity, qty refunded""")),
    "price": Role("number", of_money=True, sure=headers("""
        unit price, price each, price per unit, price per item, lineitem price, line items.price,
        einzelpreis, stückpreis, prix unitaire, precio unitario, prezzo unitario"""),
        headers=headers("""
        price, items.price, item price, product price, selling price, sale price, sales price,
        preis, prix, precio, prezzo, preço, prijs, products.price, order items.price,
        lines.price"""), like=r"\bunit price\b"),
    "amount": _LINE_TOTAL,
    # Beside an "amount" that may prove to be the quantity.
    "other_amount": _LINE_TOTAL,
    # Beside a list price.
    "paid_price": Role("number", of_money=True, headers=headers("""
        discounted price, price after discount, price paid, paid price, final price, net price,
        sale price, selling price, sales price""")),
    "discount_rate": Role("number", of_money=True, sure=headers("""
        discount %, discount percent, discount percentage, discount pct, discount rate,
        % discount, disc %, rabatt %, remise %"""),
        like=r"^(?=.*\bdisc(ount)?\b).*(%|\b(pct|percent|percentage|rate)\b)"),
    "order_discount": Role("number", of_money=True, sure=headers("""
        order discount, order discount amount, cart discount, cart discount amount,
        invoice discount, basket discount""")),
    "discount": Role("number", of_money=True, sure=headers("""
        line discount, line discount amount, lineitem discount, item discount,
        line items.total discount"""),
        headers=headers("""
        discount, discounts, discount amount, discount value, total discount, rabatt, remise,
        descuento, sconto, korting"""),
        like=r"^(?!.*\b(code|id|type|name|price|ship|tax|after|before|is|has)).*\bdisc(ounts?)?\b"),
    "refund": Role("number", of_money=True, headers=headers("""
        refunded amount, refund amount, order refund amount, amount refunded, total refunded,
        refund total, refunds, refund""")),
    "line_cost": Role("number", of_money=True),
    "unit_cost": Role("number", of_money=True),
    # What an order's lines came to after its discounts. Only a known export has one.
    "subtotal": Role("number", of_money=True),
    "currency": Role("name", of_money=True, headers=headers("""
        currency, currency code, order currency, währung, devise, moneda, valuta"""),
        like=r"\b(currency|ccy)( code)?$"),
    # What a price belongs to, even where the item is a category.
    "product": Role("name", (*_PRODUCT_CODES, *_PRODUCT_NAMES), of_money=True),
}
# A table of documents has these, and the time above.
DOCUMENT_ROLES = {
    "text": Role("name", headers("""
        text, full text, review text, body text, comment text, tweet text, message text,
        content, body, review body, review, message, comment, tweet, post, article, abstract,
        transcript, speech, feedback, response, answer, selftext, sentence, paragraph,
        document, description, comments, reviews, texts, contents, lyrics, sms, texte, texto,
        testo, tekst, inhalt, kommentar, summary, headline""")),
    "id": Role("key", headers("""
        id, doc id, document id, doc, text id, review id, tweet id, post id, comment id,
        message id, article id, response id, uuid, file name, file""")),
}
# fmt: on

_CLOCK_HEADERS = headers("time, order time, transaction time, invoice time, uhrzeit, heure, hora")
_DATE = re.compile(
    r"(?i)([a-z]{3},? )?(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.](\d\d?|[a-z]{3})[-/.](19|20)\d\d"
    r"|\d\d?/\d\d?/\d\d|\d\d? [a-z]{3,9} \d{4}|[a-z]{3,9} \d\d?,? \d{4})([t, ]+\d\d?:\d\d.{0,20})?"
)
_OF_SOMETHING_ELSE = re.compile(r"birth|born|dob|geburt|join|since|sign|regist|expir|due|cancel")

SampleOf = Callable[[str], Sequence[str]]
"""Some of the named column's values, none of them blank."""


def time_columns(columns: Sequence[str], sample_of: SampleOf, first: str = "") -> list[str]:
    """The column that says when, or a date column and a clock column, or none.

    It has a usual header, or else is the only column of dates. `first` is a header to prefer.
    """
    date = first_present(columns, [first, *ROLES["time"].headers])
    if date is None:
        own = [name for name in columns if not _OF_SOMETHING_ELSE.search(header_key(name))]
        dated = [name for name in own if are_dates(sample_of(name))]
        if len(dated) != 1:
            return []
        [date] = dated
    clock = first_present([name for name in columns if name != date], _CLOCK_HEADERS)
    has_clock = mostly(sample_of(date), r"[1-9]0?:\d|:0?[1-9]")
    if clock and not has_clock and mostly(sample_of(clock), r"^(1(899|900|970)\S{6}.)?\d\d?:\d\d"):
        return [date, clock]
    return [date]


def are_dates(cells: Sequence[str]) -> bool:
    return bool(cells) and all(map(_DATE.fullmatch, cells))


def mostly(cells: Sequence[str], pattern: str) -> bool:
    return bool(cells) and 2 * sum(1 for cell in cells if re.search(pattern, cell)) >= len(cells)
