"""The basket report's section on what changed in the latest full period."""

from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.baskets import Baskets
from textbasket.core.notes import counted, muted
from textbasket.reading.names import first_present
from textbasket.reading.values.column import BLANK
from textbasket.reporting.blocks import Caveat, Layout, Sentence, Table, Text
from textbasket.reporting.sections.sales import only_products
from textbasket.reporting.sections.timing import Span, selling_span, spelt
from textbasket.reporting.study import NothingToShow, Study
from textbasket.reporting.wording import percent
from textbasket.stages.contrast import contrast

_MOST_ROWS = 500
_FEW_CUSTOMERS = 3


def changes(study: Study[Baskets]) -> Layout:
    span = study.once(selling_span)
    period, labels = _latest_two(span)
    before, after = map(spelt, labels)
    groups = span.of_baskets(period)
    places = [pc.index(groups.values, label).as_py() for label in labels]
    sides = [(groups.codes == place) & (place >= 0) for place in places]
    for name, side in zip((before, after), sides, strict=True):
        if not side.any():
            raise NothingToShow(f"{after} can't be compared with {before}: {name} has no baskets.")
    against, target = (f"{period}={label}" for label in labels)
    with muted():
        result = study.run(
            contrast, _by_dates(study.source, period), target=target, against=against, max_length=1
        )
    found = only_products(study, result.table("contrast"), "items")
    found = found.set_column(0, "product", found["items"].combine_chunks().flatten())
    lead = (
        f"The latest full {period}, {after} ({counted(int(sides[1].sum()), 'basket')}), against "
        f"{before} ({counted(int(sides[0].sum()), 'basket')})."
    )
    if not len(found):
        steady = "No product's share of the baskets moved more than chance and basket size explain."
        return Layout(blocks=[Text(f"{lead} {steady}")])
    ways = {"rose": found.filter(pc.field("difference") > 0)}
    ways["fell"] = found.filter(pc.field("difference") < 0)
    leading = [(verb, row) for verb, some in ways.items() for row in some[:2].to_pylist()]
    warnings = [said for _, row in leading if (said := _on_few_customers(study.source, row, sides))]
    headings = {"reference": f"baskets, {before}", "target": f"baskets, {after}"}
    headings |= {"reference_share": f"share, {before}", "target_share": f"share, {after}"}
    shown = ["product", *headings, "ratio", "low", "high"]
    lead += (
        " Neither chance nor basket size explains these changes in a product's share of the "
        "baskets. The season may, and so may a product's arrival or its running out."
    )
    tables = [
        Table(f"What {verb}", some.select(shown), "changes", headings, most=_MOST_ROWS)
        for verb, some in ways.items()
        if len(some)
    ]
    subject = f"{after} against {before}"
    return Layout(
        blocks=[Text(lead), *map(Caveat, warnings), *tables],
        headlines={subject: [_sentence(verb, row) for verb, row in leading]},
        caveats={subject: warnings},
    )


def _by_dates(baskets: Baskets, period: str) -> Baskets:
    """A column that is called Month or Week would be taken for the period."""
    about = baskets.lines.about
    others = [name for name in about.columns if not first_present([name], [period])]
    return replace(baskets, lines=replace(baskets.lines, about=replace(about, columns=others)))


def _latest_two(span: Span) -> tuple[str, list[str]]:
    """The longest period of which two lie wholly between the first purchase and the last."""
    months = span.steps("month")
    lacking = span.partial_ends("month")
    full = months["first" in lacking : len(months) - ("last" in lacking)]
    if len(full) >= 2:
        return "month", full[-2:]
    first, last = (date.fromisoformat(str(day)).toordinal() for day in (span.first, span.last))
    sunday = last // 7 * 7
    if sunday - 13 >= first:
        weeks = (date.fromordinal(day).isocalendar() for day in (sunday - 7, sunday))
        return "week", [f"{year}-W{week:02}" for year, week, _ in weeks]
    raise NothingToShow("This needs two full weeks of purchases, from Monday to Sunday.")


def _sentence(verb: str, row: dict[str, Any]) -> Sentence:
    return (
        "",
        row["product"],
        f" {verb} from {percent(row['reference_share'])} of baskets to "
        f"{percent(row['target_share'])} ({row['reference']:,} to {row['target']:,}).",
    )


def _on_few_customers(baskets: Baskets, row: dict[str, Any], sides: list[np.ndarray]) -> str:
    """The test takes the baskets to be independent, which one customer's are not."""
    if "customer" not in baskets.lines.roles:
        return ""
    item = pc.index(baskets.items, pa.scalar(row["product"], baskets.items.type)).as_py()
    holders = baskets.contents.rows()[baskets.contents.members == item]
    holders = holders[sides[row["difference"] > 0][holders]]
    buyers = baskets.per_basket(baskets.lines["customer"]).codes[holders]
    most = np.sort(np.bincount(buyers[buyers != BLANK]))[-_FEW_CUSTOMERS:]
    if 2 * most.sum() <= len(holders):
        return ""
    return (
        f"{counted(int(np.count_nonzero(most)), 'customer')} bought {most.sum():,} of the "
        f"{len(holders):,} baskets with {row['product']}, so that change may be theirs alone."
    )
