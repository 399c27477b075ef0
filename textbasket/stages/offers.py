"""The stage that makes offers."""

from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from textbasket.baskets.offers.request import Request
from textbasket.baskets.options import MiningOptions, threshold_option
from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.notes import note_unused
from textbasket.core.options import Option, flag_of
from textbasket.core.pictures import Bars
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.values import as_given, inner_share, share
from textbasket.stages.baskets import MIN_CONFIDENCE, Items, MaxLength, MinLift, for_mining
from textbasket.stages.stage import Stage, stage


@stage(
    subject="Baskets",
    tables=["recommend", "metrics", "thresholds"],
    needs={"metrics": "--holdout"},
    rows_from={"recommend": "--for"},
    picture=[Bars("item", "score"), Bars("method", "hit_rate")],
    common=["--given", "--for", "--per", "--per-basket", "--holdout", "--output"],
)
def recommend(
    source: Source,
    *,
    given: Annotated[Items, Option("An item that is in the basket.", "ITEM")] = (),
    for_: Annotated[
        Any, Option("Recommend for every basket of this file.", "FILE", parse=as_given, reads=True)
    ] = None,
    for_customer: Annotated[
        str | int | None,
        Option("Use this customer's history too.", "ID", parse=str, personal=True),
    ] = None,
    per: Annotated[
        Literal["basket", "customer"] | None, Option("customer gives each one's next basket.")
    ] = None,
    per_basket: Annotated[
        int | None,
        Option("How many offers each basket gets: 5, or 100 with --given.", minimum=1),
    ] = None,
    offer_only: Annotated[
        Any,
        Option("Offer only the names or codes in this list.", "FILE", parse=as_given, reads=True),
    ] = None,
    method: Annotated[
        Literal["learned", "rules"] | None,
        Option("learned is the default. A threshold implies rules: each item's most confident."),
    ] = None,
    holdout: Annotated[
        float | str | None,
        Option(
            "Test the offers on this share of the baskets: the latest, if there are times.",
            "SHARE",
            parse=inner_share,
        ),
    ] = None,
    save: Annotated[Path | None, Option("Write the model to this file.", writes=True)] = None,
    save_customers: Annotated[
        bool, Option("Put the customers' ids and purchases in that file too.")
    ] = False,
    model: Annotated[Path | None, Option("Apply a saved model instead of fitting one.")] = None,
    min_confidence: Annotated[
        float | str | None,
        threshold_option("The least confidence of a rule; 20% by default.", "SHARE", parse=share),
    ] = None,
    min_lift: MinLift = None,
    max_length: MaxLength = None,
    **options: Unpack[MiningOptions],
) -> Result:
    """What to offer with given items, with each of many baskets, or to each customer.

    Offers are ranked by `score`, from the whole basket, what sells now and the customer's own
    history. Of the baskets with `because`, the share `confidence` also hold the item; `lift` is how
    many times the usual rate that is. `because` is empty where `reason` is not the basket.

    The table `metrics` says how often the offers would have been right, beside the best sellers.
    With --model, the source has the baskets to make offers for or, with --for, --for-customer or
    --per customer, the customers' histories.

    Example:
      textbasket recommend shop.csv --given pasta --given 'tomato sauce' --top 5
      textbasket recommend shop.csv --for shop.csv --per-basket 1
      textbasket recommend shop.csv --per customer
      textbasket recommend shop.csv --holdout 20%
    """
    customer = None if for_customer is None else str(for_customer).strip()
    held, each = float(holdout or 0), per == "customer"
    request = Request(list(given), customer, for_, each, per_basket, offer_only, held, options)
    thresholds = _given(
        min_support=options["min_support"],
        min_count=options["min_count"],
        min_confidence=min_confidence,
        min_lift=min_lift,
        max_length=max_length,
    )
    _check(request, save, save_customers, model)
    if method == "rules" or (thresholds and not method):
        from textbasket.baskets.offers.by_rules import offer_by_rules
        from textbasket.baskets.rules.search import RuleSearch

        if flags := _given(save=save, model=model, for_customer=customer, per=each or None):
            cause = "--method rules" if method else thresholds[0]
            raise UsageError(f"{flags[0]} is for learned offers, and {cause} asks for rules.")
        if given and per_basket and not holdout:
            note_unused("--per-basket", "it is for --for. With --given, use --top")
        confidence = float(MIN_CONFIDENCE if min_confidence is None else min_confidence)
        search = RuleSearch(confidence, min_lift, max_length=max_length)
        return offer_by_rules(for_mining(source, options, ["time"] * bool(held)), request, search)

    from textbasket.baskets.offers.learned import apply_model, fit_and_offer
    from textbasket.writing.destination import check_destination

    for flag in thresholds:
        note_unused(flag, "it is for --method rules")
    if model:
        return apply_model(source, request, model)
    if save:
        check_destination(save)
    return fit_and_offer(source, request, save, save_customers)


def _given(**values: object) -> list[str]:
    """The flags of those that have a value."""
    return [flag_of(name) for name, value in values.items() if value is not None]


def _check(request: Request, save: Path | None, save_customers: bool, model: Path | None) -> None:
    by = request.options["by"]
    if request.for_one + (request.others is not None) + request.per_customer > 1:
        raise UsageError(
            "Offers are for one basket (--given, --for-customer), for those of a file (--for) or "
            "for each customer (--per customer). Choose one."
        )
    if not (request.wants_offers or request.holdout or save or model):
        raise UsageError(
            "recommend needs --given ITEM, --for FILE, --per customer, --holdout SHARE or "
            "--save FILE."
        )
    if model and (flags := _given(save=save, holdout=request.holdout or None, by=by)):
        raise UsageError(f"--model applies a model as it is, and {flags[0]} needs to fit one.")
    if save and by:
        raise UsageError("--by fits a model for each group. To --save one, choose it with --where.")
    if save_customers and not save:
        raise UsageError("--save-customers needs --save FILE.")


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [recommend]
