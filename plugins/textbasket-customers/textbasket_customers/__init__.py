"""A stage and a report section on customers: their habits, their segments and what is due."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import textbasket
from textbasket import Option

if TYPE_CHECKING:
    import pandas as pd

_STRETCHES_OF_TIME = {"day", "week", "month", "quarter", "year", "decade"}


def _picture(tables: "Mapping[str, pd.DataFrame]") -> textbasket.Chart | None:
    from textbasket_customers.section import segment_chart

    return segment_chart(tables["segments"]) if "segments" in tables else None


@textbasket.stage(tables=["customers", "segments", "due"], picture=_picture)
def customers(
    source: textbasket.Source,
    by: textbasket.By = None,
    as_of: Annotated[
        str | None, Option("Look from this day, as 2025-06-30; the last sale's by default.", "DAY")
    ] = None,
    within: Annotated[
        int, Option("An item is due if it is expected within N days.", minimum=0, maximum=3650)
    ] = 7,
    save: Annotated[Path | None, Option("Save the scale of the scores.", writes=True)] = None,
    model: Annotated[Path | None, Option("Score on a scale that --save wrote.")] = None,
    **options: Unpack[textbasket.BasketOptions],
) -> textbasket.Result:
    """Describe each customer: visits, spend, how overdue they are, and a segment.

    A visit is a day with a purchase, and `spend` is net of refunds. `usual_gap` is the median of
    the days between visits, and `days_overdue` is how far `days_since` exceeds it. `recency`,
    `frequency` and `monetary` score each customer against the others, from 1 to 5. The table
    `segments` counts and explains the segments, and `due` has the items that each customer is
    due to buy again.

    Example:
      textbasket customers shop.csv
      textbasket customers shop.csv --by store --table segments
      textbasket customers shop.csv --table due --within 3
    """
    from textbasket_customers.history import History
    from textbasket_customers.scale import Scale
    from textbasket_customers.tables import customer_tables

    day = _day(as_of) if as_of else None
    saved = Scale.load(model) if model else None
    baskets = textbasket.read_baskets(source, **options)
    whole = History.of(baskets, day)
    whole.describe()
    scale = saved or Scale.fit(whole)

    def tables_of(group: "textbasket.Baskets") -> "dict[str, pd.DataFrame]":
        if by and by.lower() in _STRETCHES_OF_TIME:
            # Seen from the end of the data, all of January's customers would seem to have left.
            history = History.of(group).until(whole.as_of)
            return customer_tables(history, saved or Scale.fit(history), within)
        history = History.of(group, whole.as_of, whole.start) if by else whole
        return customer_tables(history, scale, within)

    tables = textbasket.per_group(baskets, by, tables_of)
    if save:
        scale.save(save)
        textbasket.note(f"Saved the scale in {save}. Score later data on it with --model.")
    return textbasket.Result(tables, personal=["customer"])


def _day(text: str) -> datetime.date:
    try:
        return datetime.date.fromisoformat(text)
    except ValueError:
        raise textbasket.UsageError(f"--as-of takes a day as 2025-06-30, not {text!r}.") from None


def _findings(baskets: "textbasket.Baskets") -> textbasket.Findings:
    from textbasket_customers.section import findings

    return findings(baskets)


SECTION = textbasket.Section("customers", "Customers", "baskets", _findings)


@textbasket.hookimpl
def textbasket_sections() -> list[textbasket.Section]:
    return [SECTION]
