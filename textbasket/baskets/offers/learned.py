"""The tables of `recommend --method learned`, from a new model or a saved one."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from textbasket.baskets.advice import note_single_items
from textbasket.baskets.baskets import Baskets
from textbasket.baskets.grouping import per_group
from textbasket.baskets.loading.loading import load_baskets, load_like
from textbasket.baskets.offers import metrics
from textbasket.baskets.offers.catalogue import UNKNOWN, Catalogue, renumbered
from textbasket.baskets.offers.recommender import Recommender
from textbasket.baskets.offers.request import FOR_EACH, FOR_ONE, Request
from textbasket.baskets.offers.saving import save_model
from textbasket.baskets.offers.stock import listed_items
from textbasket.baskets.offers.timeline import NOBODY, customer_ids, customers_of
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.personal import ids_are_personal
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.rules.holdout import hold_out
from textbasket.core.errors import DataError, LimitError
from textbasket.core.notes import counted, listed, note, warn
from textbasket.core.result import Result
from textbasket.core.run import Source

_ROLES = ("customer", "time")


def fit_and_offer(source: Source, request: Request, save: Path | None, private: bool) -> Result:
    """With `private`, the saved model holds the customers too."""
    by = request.options["by"]
    baskets = load_baskets(source, request.options, _ROLES, [by])
    baskets = _with_sure_times(baskets, any([request.holdout, save, by, _is_personal(request)]))
    _require_customers(baskets, request, private)
    note_single_items(baskets)
    others = None if request.others is None else _others_like(request.others, baskets)
    every = Catalogue.of(baskets)
    allowed = _allowed(every, request)
    _note_strangers(every, customer_ids(baskets), request, others)

    def tables_of(group: Baskets) -> dict[str, pa.Table]:
        tables = {}
        if request.holdout:
            earlier, later = hold_out(group, request.holdout)
            ask = metrics.next_baskets if request.per_customer else metrics.hidden_items
            test = (earlier, ask(earlier, later, allowed), allowed, request.most or FOR_EACH)
            method = partial(_answers, allowed)
            tables["metrics"] = metrics.metrics_table("learned", method, *test)
        if not (request.wants_offers or save):
            return tables
        recommender = Recommender.fit(group)
        if save:
            _save(recommender, save, private)
        recommender = recommender.within(allowed[every.numbers_of(recommender.model.items)])
        offers = {"recommend": _offers_table(recommender, request, others)}
        return offers | tables if request.wants_offers else tables | offers

    return Result(per_group(baskets, by, tables_of), personal=_personal_columns(request, others))


def apply_model(source: Source, request: Request, path: Path) -> Result:
    """The source has the baskets to make offers for or, if others are named, the histories."""
    recommender, others = Recommender.load(path), None
    items = recommender.model.items
    if not request.wants_offers:
        others = load_baskets(source, request.options, ["customer"])
    elif request.others is not None or _is_personal(request):
        baskets = load_baskets(source, request.options, _ROLES)
        if not len(recommender.model.customers):
            _require_customers(baskets, request, False)
        if "customer" in baskets.lines.roles:
            _note_unknown_items(items, baskets)
            recommender = recommender.remembering(_with_sure_times(baskets, True))
        if request.others is not None:
            others = _others_like(request.others, baskets)
    recommender = recommender.within(_allowed(items, request) & ~items.excluded(request.options))
    _note_strangers(items, recommender.model.customers, request, others)
    table = _offers_table(recommender, request, others)
    return Result({"recommend": table}, personal=_personal_columns(request, others))


def _answers(
    allowed: np.ndarray, earlier: Baskets, questions: metrics.Questions, most: int
) -> metrics.Offered:
    every = Catalogue.of(earlier)
    recommender = Recommender.fit(earlier)
    items = recommender.model.items
    theirs = every.numbers_of(items)
    shown = renumbered(questions.shown, items.numbers_of(every))
    offers = recommender.within(allowed[theirs]).offers(shown, questions.customers, most)
    return offers.basket, theirs[offers.item]


def _others_like(source: Source, baskets: Baskets) -> Baskets:
    """Open baskets may have no time or customer yet, though the source's columns were named."""
    try:
        return load_like(source, baskets, ["customer"])
    except DataError:
        about = baskets.lines.about
        if not (about.options.get("time") or about.options.get("customer")):
            raise
        lesser: list[BasketOptions] = [{"time": None}, {"time": None, "customer": None}]
        for options in (about.options | unset for unset in lesser):
            lines = replace(baskets.lines, about=replace(about, options=options))
            with suppress(DataError):
                return load_like(source, replace(baskets, lines=lines), ["customer"])
        raise


def _is_personal(request: Request) -> bool:
    return request.per_customer or request.customer is not None


def _require_customers(baskets: Baskets, request: Request, private: bool) -> None:
    flags = {
        "--per customer": request.per_customer,
        "--for-customer": request.customer is not None,
        "--save-customers": private,
    }
    for flag in filter(flags.get, flags):
        baskets.lines.require("customer", flag)


def _with_sure_times(baskets: Baskets, needed: bool) -> Baskets:
    """Dates that can be read in two ways are never guessed at: they stop the run, or go unused."""
    lines = baskets.lines
    if "time" not in lines.roles:
        return baskets
    try:
        lines.parse_times("recommend")
    except DataError as doubt:
        if needed or lines.about.options.get("time") or lines.about.options.get("date_format"):
            raise
        lack = "The offers take no account of what sells now."
        warn(f"{lack} {doubt}", public=f"{lack} {doubt.public}".strip())
        roles = {role: column for role, column in lines.roles.items() if role != "time"}
        return replace(baskets, lines=replace(lines, roles=roles))
    return baskets


def _allowed(items: Catalogue, request: Request) -> np.ndarray:
    allowed = np.ones(len(items), bool)
    if request.offer_only is not None:
        allowed = listed_items(request.offer_only, items, request.options["encoding"])
    if others := items.names.filter(allowed & ~items.products).to_pylist():
        note(f"Never offered, as they may not be products: {listed(others)}.", public=True)
    return np.asarray(allowed & items.products)


def _note_strangers(
    items: Catalogue, customers: pa.Array, request: Request, others: Baskets | None
) -> None:
    items.note_unknown(request.given)
    if request.customer is not None and request.customer not in customers.to_pylist():
        warn("No basket is known of that --for-customer, so no history is used.", public=True)
    if others is None:
        return
    _note_unknown_items(items, others)
    if len(customers):
        known = np.count_nonzero(customers_of(others, customers) != NOBODY)
        note(f"{known:,} of {counted(len(others), 'basket')} have a known customer.", public=True)
    elif "customer" in others.lines.roles:
        note("The model knows no customers, so their histories play no part.", public=True)


def _note_unknown_items(items: Catalogue, baskets: Baskets) -> None:
    unknown = (items.numbers_of(Catalogue.of(baskets)) == UNKNOWN) & (baskets.counts > 0)
    count, name = int(unknown.sum()), baskets.lines.about.name
    said = (
        f"The offers take no account of {counted(count, 'item')} of {name} that the model never "
        f"saw: {listed(baskets.items.filter(unknown).to_pylist(), 3)}."
    )
    if 2 * baskets.counts[unknown].sum() > baskets.counts.sum() and len(items):
        example = items.names[0].as_py()
        warn(f"{said} Is --item right? The model has items such as {example}.", public=True)
    elif count:
        note(said, public=True)


def _offers_table(recommender: Recommender, request: Request, others: Baskets | None) -> pa.Table:
    model = recommender.model
    if others is not None:
        heading, ids = "basket", others.ids
        asked = (model.items.contents_of(others), customers_of(others, model.customers))
    elif request.per_customer:
        heading, ids = "customer", model.customers
        nothing = Ragged(np.zeros(len(ids) + 1, np.int64), np.empty(0, np.int32))
        asked = (nothing, np.arange(len(ids), dtype=np.int32))
    else:
        most = request.most or (FOR_ONE if request.for_one else FOR_EACH)
        asked = recommender.question(request.given, request.customer)
        return recommender.table(recommender.offers(*asked, most))
    most, limit = request.most or FOR_EACH, request.options["max_results"]
    if len(ids) * min(most, int(recommender.allowed.sum())) > limit:
        raise LimitError(
            f"{counted(most, 'offer')} for each of {counted(len(ids), heading)} are more than "
            f"{limit:,}. Lower --per-basket, or raise --max-results."
        )
    offers = recommender.offers(*asked, most)
    if lacking := len(ids) - len(np.unique(offers.basket)):
        note(f"Nothing was left to offer to {counted(lacking, heading)}.", public=True)
    labels = pa.DictionaryArray.from_arrays(offers.basket.astype(np.int32), ids)
    return recommender.table(offers).add_column(0, heading, labels)


def _save(recommender: Recommender, path: Path, private: bool) -> None:
    model = recommender.model if private else recommender.model.without_customers()
    save_model(model, path)
    holding = f"the ids and purchases of {counted(len(model.customers), 'customer')}"
    note(f"Saved the model to {path}. It holds {holding if private else 'no customers'}.")


def _personal_columns(request: Request, others: Baskets | None) -> list[str]:
    personal = others is not None and ids_are_personal(others)
    return ["basket"] * personal + ["customer"] * request.per_customer
