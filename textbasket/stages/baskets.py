"""Stages over baskets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Unpack

from textbasket.baskets.options import BasketOptions, ItemOptions, MiningOptions, threshold_option
from textbasket.core.errors import UsageError
from textbasket.core.help import listing_options
from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.pictures import Bars
from textbasket.core.registry import provided
from textbasket.core.run import Source, check_reading, running
from textbasket.core.values import inner_share, share
from textbasket.stages.stage import Stage, stage
from textbasket.text.queries.binding import with_matcher

if TYPE_CHECKING:
    from textbasket.baskets.baskets import Baskets
    from textbasket.reading.values.stacking import Tables

_filter = partial(Option, section="Filters")


MIN_CONFIDENCE = 0.2
Items = str | Sequence[str]
MinConfidence = Annotated[
    float | str, threshold_option("The least confidence, as 0.2 or 20%.", "SHARE", parse=share)
]
MinLift = Annotated[float | None, threshold_option("The least lift.", minimum=0)]
MinLength = Annotated[int | None, threshold_option("The fewest items in all.", minimum=1)]
MaxLength = Annotated[int | None, threshold_option("The most items in all.", minimum=1)]
RULE_MEASURES = (
    "missed, jaccard, cosine, kulczynski, imbalance, zhang, odds_ratio, phi, certainty, "
    "all_confidence, laplace, or a plugin's."
)
_Measures = Annotated[Items, Option(f"Add a column: revenue, margin, {RULE_MEASURES}", "NAME")]
_SPARE = ("conviction", "leverage", "jaccard", "support", "p_value")
_WORTH = ("revenue", "margin")
Sort = Annotated[
    str | None, Option("Put the best by count, support or this measure first.", "NAME")
]


@listing_options(BasketOptions)
def read_baskets(source: Source, **options: Unpack[BasketOptions]) -> "Baskets":
    """Read a sales export once, for several stages or for your own code.

    The result holds a copy of the source, so later changes to the file don't reach it. Give it to
    any stage over baskets, or use its `to_frame()`, `to_lists()` and `to_matrix()`.
    """
    from textbasket.baskets.loading.loading import EVERY_ROLE, load_baskets

    checked = with_matcher(check_reading(BasketOptions, options, "read_baskets"))
    with running(checked):
        return load_baskets(source, checked, EVERY_ROLE, held=True)


def for_mining(source: Source, options: MiningOptions, roles: Sequence[str] = ()) -> "Baskets":
    from textbasket.baskets.advice import note_junk, note_single_items
    from textbasket.baskets.loading.loading import load_baskets
    from textbasket.baskets.thresholds import check_thresholds

    check_thresholds(options)
    baskets = load_baskets(source, options, roles, [options["by"]])
    note_single_items(baskets)
    note_junk(baskets)
    if baskets is not source and not roles and not options["by"]:
        # The lines take more memory than the contents, and mining has no use for them.
        bare = baskets.derived(lambda shard: shard.holding(shard.contents))
        return replace(bare, sources=baskets.sources)
    return baskets


def _for_measures(
    source: Source, options: MiningOptions, measures: list[str], roles: Sequence[str] = ()
) -> "Baskets":
    from textbasket.baskets.itemsets.worth import require_money
    from textbasket.baskets.loading.loading import MONEY

    if not set(_WORTH) & set(measures):
        return for_mining(source, options, roles)
    baskets = for_mining(source, options, [*roles, MONEY])
    require_money(baskets, measures)
    return baskets


def check_lengths(min_length: int | None, max_length: int | None) -> None:
    if min_length and max_length and min_length > max_length:
        raise UsageError(f"--min-length {min_length} is above --max-length {max_length}.")


def measures_and_sort(
    usual: list[str], added: Items, sort: str | None, own: Sequence[str], registered: bool = True
) -> tuple[list[str], str | None]:
    """The measure columns, and the column to sort by. The stage works out its `own` itself."""
    from textbasket.baskets.measuring import measure_name

    known = [*own, *(provided("measures") if registered else ())]
    names = [measure_name(name, "--measure", known) for some in added for name in some.split(",")]
    sort = sort and measure_name(sort, "--sort", ["count", "support", *known])
    names += [sort] if sort and sort not in ("count", "support") else []
    return list(dict.fromkeys([*usual, *names])), sort


def _with_adjusted_lift(
    usual: list[str], added: Items, sort: str | None
) -> tuple[list[str], str | None]:
    measures, sort = measures_and_sort(usual, added, sort, ["adjusted_lift", *_WORTH])
    return list(dict.fromkeys([*measures, "adjusted_lift"])), sort


def _sparing(tables: "Tables", name: str, asked: Sequence[str | None]) -> "Tables":
    """A narrow terminal leaves out the textbook's columns before those that were asked for."""
    import pyarrow as pa

    wanted = ",".join(filter(None, asked)).lower().split(",")
    spare = {one: {"spare": str(turn)} for turn, one in enumerate(_SPARE) if one not in wanted}
    fields = [one.with_metadata(spare.get(one.name, {})) for one in tables[name].schema]
    return {**tables, name: pa.table(tables[name].columns, pa.schema(fields))}


def item_numbers(baskets: "Baskets", names: Items, flag: str) -> tuple[int, ...]:
    return tuple(dict.fromkeys(baskets.find(name, flag) for name in names))


@stage(
    subject="Baskets",
    tables=["items", "summary"],
    picture=Bars("item", "count"),
    distributes=True,
    common=["--by", "--where", "--table", "--top", "--output"],
)
def items(source: Source, **options: Unpack[ItemOptions]) -> Any:
    """What sells: each item's baskets, quantity and revenue.

    `count` is the number of baskets that hold the item, and `support` their share. Quantity and
    revenue are net of returns and discounts. The table `summary` gives the size and value of
    a basket. With --by, `n` counts the group's baskets, and `low` and `high` are the 95% interval
    of the support.

    Example:
      textbasket items shop.csv
      textbasket items shop.csv --table summary --by month
    """
    from textbasket.baskets.grouping import per_group
    from textbasket.baskets.loading.loading import MONEY, load_baskets
    from textbasket.baskets.sales import sales_tables

    baskets = load_baskets(source, options, ["customer", MONEY], [options["by"]])
    tables_of = partial(sales_tables, intervals=bool(options["by"]))
    return per_group(baskets, options["by"], tables_of, whole_ledger=True)


@stage(
    subject="Baskets",
    tables=["cooccur", "thresholds"],
    picture="pairs",
    distributes=True,
    common=["--with", "--sort", "--min-support", "--top", "--output"],
)
def cooccur(
    source: Source,
    *,
    with_: Annotated[str | None, Option("Only the pairs that hold this item.", "ITEM")] = None,
    min_lift: MinLift = None,
    measure: _Measures = (),
    sort: Sort = "count",
    **options: Unpack[MiningOptions],
) -> Any:
    """Pairs of items that share baskets.

    `lift` is how many times more often a pair occurs than if its items were unrelated.
    `adjusted_lift` also allows for large baskets, which hold everything. A measure that has a
    direction, such as confidence, runs from the --with item, or else from item_a.

    Example:
      textbasket cooccur shop.csv --sort adjusted_lift
      textbasket cooccur shop.csv --with flour
    """
    from textbasket.baskets.advice import mined_per_group
    from textbasket.baskets.itemsets.tables import note_directions, pair_tables

    measures, sort = _with_adjusted_lift(["lift", "leverage", "jaccard"], measure, sort)
    baskets = _for_measures(source, options, measures)
    partner = None if with_ is None else baskets.find(with_, "--with")
    note_directions(baskets, partner, measures)
    tables = mined_per_group(
        baskets,
        options["by"],
        lambda group: pair_tables(group, options, partner, min_lift or 0, measures, str(sort)),
    )
    return _sparing(tables, "cooccur", [*measure, sort])


@stage(
    subject="Baskets",
    tables=["itemsets", "thresholds"],
    picture=Bars("items", "count"),
    distributes=True,
    common=["--min-support", "--min-length", "--maximal", "--top", "--output"],
)
def itemsets(
    source: Source,
    *,
    closed: Annotated[bool, "Only itemsets with no superset of the same count."] = False,
    maximal: Annotated[bool, "Only itemsets with no frequent superset."] = False,
    engine: Annotated[Literal["native", "mlxtend"], "Both give the same table."] = "native",
    measure: Annotated[Items, Option("Add a column: revenue or margin.", "NAME")] = (),
    sort: Sort = None,
    min_length: MinLength = None,
    max_length: MaxLength = None,
    **options: Unpack[MiningOptions],
) -> Any:
    """Sets of items that are often bought together.

    `count` is the number of baskets that hold all the items, and `support` their share.

    Example:
      textbasket itemsets shop.csv --min-length 3
      textbasket itemsets shop.csv --min-support 2% --maximal
      textbasket itemsets shop.csv --min-length 2 --sort revenue
    """
    from textbasket.baskets.advice import mined_per_group
    from textbasket.baskets.itemsets.tables import itemset_tables

    check_lengths(min_length, max_length)
    kind = "maximal" if maximal else "closed" if closed else "all"
    measures, sort = measures_and_sort([], measure, sort, _WORTH, registered=False)
    return mined_per_group(
        _for_measures(source, options, measures),
        options["by"],
        lambda group: itemset_tables(
            group, options, kind, (min_length, max_length), engine, measures, sort
        ),
    )


@stage(
    subject="Baskets",
    tables=["rules", "thresholds"],
    picture="rules",
    distributes=True,
    common=[
        "--significant",
        "--min-support",
        "--min-confidence",
        "--antecedent",
        "--consequent",
        "--sort",
        "--top",
        "--output",
    ],
)
def rules(
    source: Source,
    *,
    measure: _Measures = (),
    sort: Sort = None,
    holdout: Annotated[
        float | str | None,
        Option(
            "Check the rules on this share of the baskets: the latest, if there are times.",
            "SHARE",
            parse=inner_share,
        ),
    ] = None,
    min_confidence: MinConfidence = MIN_CONFIDENCE,
    min_lift: MinLift = None,
    min_leverage: Annotated[
        float | None, threshold_option("The least leverage.", minimum=-1, maximum=1)
    ] = None,
    min_length: MinLength = None,
    max_length: MaxLength = None,
    max_consequent: Annotated[
        int | None, threshold_option("The most items in a consequent.", minimum=1)
    ] = None,
    antecedent: Annotated[Items, _filter("The antecedent holds this item.", "ITEM")] = (),
    consequent: Annotated[Items, _filter("The consequent holds this item.", "ITEM")] = (),
    non_redundant: Annotated[
        bool, _filter("Drop a rule if part of its antecedent is at least as confident.")
    ] = False,
    significant: Annotated[
        bool, _filter("Keep only rules that chance and basket size can't explain.")
    ] = False,
    unlike: Annotated[bool, _filter("Keep only rules whose sides share no word.")] = False,
    **options: Unpack[MiningOptions],
) -> Any:
    """Association rules: baskets with these also hold those.

    Of the baskets with the antecedent, the share `confidence` also hold the consequent; `lift`
    is how many times the usual rate that is. `adjusted_lift` also allows for large baskets, which
    hold everything: near 1, the rule is no more than chance. Unless --sort is given, strong and
    varied rules come first.

    Example:
      textbasket rules shop.csv
      textbasket rules shop.csv --significant --non-redundant -o rules.xlsx
      textbasket rules shop.csv --significant --measure missed --sort revenue
      textbasket rules shop.csv --consequent parmesan --min-support 0.5%
    """
    from textbasket.baskets.advice import mined_per_group
    from textbasket.baskets.rules.rehearsal import rehearse
    from textbasket.baskets.rules.search import RuleSearch
    from textbasket.baskets.rules.tables import note_chance, rule_tables
    from textbasket.execution.kernels import compiling_ahead

    check_lengths(min_length, max_length)
    usual = ["confidence", "lift", "leverage", "conviction", "p_value"]
    measures, sort = _with_adjusted_lift(usual, measure, sort)
    baskets = _for_measures(source, options, measures, ["time"] if holdout else [])
    search = RuleSearch(
        float(min_confidence),
        min_lift,
        min_leverage,
        min_length,
        max_length,
        max_consequent,
        item_numbers(baskets, antecedent, "--antecedent"),
        item_numbers(baskets, consequent, "--consequent"),
        non_redundant,
        significant,
        unlike,
        ranked=sort is None,
    )
    if set(search.antecedent) & set(search.consequent):
        raise UsageError("No rule has one item in both --antecedent and --consequent.")

    def tables_of(group: "Baskets") -> "Tables":
        return rule_tables(group, search, options, measures, sort, float(holdout or 0))

    with compiling_ahead(rehearse):
        tables = dict(mined_per_group(baskets, options["by"], tables_of))
    note_chance(
        int(tables.pop("leading")["rules"].to_numpy().sum()), len(tables["rules"]), options["by"]
    )
    return _sparing(tables, "rules", [*measure, sort])


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [items, cooccur, itemsets, rules]
