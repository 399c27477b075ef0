"""The stage that says what sets a group apart."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Unpack, cast

from textbasket.core.errors import UsageError
from textbasket.core.hooks import hookimpl
from textbasket.core.options import Option
from textbasket.core.result import Result
from textbasket.core.run import Source
from textbasket.core.sections import Chart
from textbasket.core.values import Condition, condition
from textbasket.kinds import EitherOptions
from textbasket.stages.learning import SUBJECT
from textbasket.stages.stage import Stage, stage
from textbasket.text.options import LONGEST_NGRAM, word_option

if TYPE_CHECKING:
    import pandas as pd

_SETS_IN_PICTURE = 12


def _shares(tables: Mapping[str, "pd.DataFrame"]) -> Chart | None:
    first = next(iter(tables.values())).head(_SETS_IN_PICTURE)
    if first.empty:
        return None
    sides = {side.title(): list(100 * first[f"{side}_share"]) for side in ("target", "reference")}
    names = [" + ".join(items) for items in first["items"]]
    return Chart("bar", "How common each set is on either side", names, sides, y_label="%")


@stage(
    subject=SUBJECT,
    tables=("contrast", "rises", "falls", "size_only"),
    picture=_shares,
    common=["--target", "--against", "--layout", "--table", "--top", "--output"],
)
def contrast(
    source: Source,
    target: Annotated[
        str | Sequence[str | Condition],
        Option("The group to describe, as --where would choose it.", "COL=VALUE", parse=condition),
    ] = (),
    against: Annotated[
        str | Sequence[str | Condition],
        Option("The group to compare it with; by default the rest.", "COL=VALUE", parse=condition),
    ] = (),
    max_length: Annotated[
        int | None,
        Option("The most items in a set: by default 3, or 2 terms.", minimum=1, maximum=10),
    ] = None,
    min_count: Annotated[
        int, Option("The least count of a set, on both sides together.", minimum=1)
    ] = 1,
    ngrams: Annotated[
        int | None,
        word_option("Take runs of 1 to N words as terms.", minimum=1, maximum=LONGEST_NGRAM),
    ] = None,
    **options: Unpack[EitherOptions],
) -> Result:
    """Find what sets a group of baskets, rows or documents apart.

    The sets of items or terms that are more or less common in the target than in the reference,
    strongest and most varied first. Each is significant after correction for the whole search, and
    each of its items adds something. ratio is of the two shares, and lies between low and high at
    95%. rate is the share of the set's rows that are in the target. In a table of attributes, the
    cut points of numbers are chosen to suit the target. The table size_only has the sets that may
    differ only because one side has larger baskets or longer texts.

    Example:
      textbasket contrast shop.csv --target month=2025-12 --against month=2025-06
      textbasket contrast news.jsonl --target label=health --top 15
    """
    if not target:
        raise UsageError("contrast needs --target COLUMN=VALUE, such as --target store=North.")
    from textbasket.learning.contrasts.loading import Question, load_sides
    from textbasket.learning.contrasts.tables import contrast_tables

    question = Question(cast(Sequence[Condition], target), cast(Sequence[Condition], against))
    sides = load_sides(source, options, question, ngrams)
    return Result(contrast_tables(sides, max_length, min_count))


@hookimpl
def textbasket_stages() -> list[Stage[...]]:
    return [contrast]
