"""All the customers' histories, in shards that each hold whole customers."""

from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.sequences.histories import Histories, histories_of
from textbasket.baskets.sequences.limits import Limits
from textbasket.baskets.sequences.patterns import Patterns
from textbasket.baskets.shuffling import regrouped
from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note
from textbasket.execution.shards import Shards
from textbasket.reading.values.column import BLANK
from textbasket.reading.values.times import Times


@dataclass(frozen=True)
class Population:
    shards: Shards[Histories]
    size: int
    counts: np.ndarray
    """How many customers bought each item."""
    items: pa.Array
    """In alphabetical order."""
    times: Times | None
    searched: dict[tuple[Limits, int], Patterns] = field(default_factory=dict)
    """What trials have found, by their limits and least count."""

    def __len__(self) -> int:
        return self.size


def population_of(baskets: Baskets) -> Population:
    lines = baskets.shards.map(attrgetter("lines"))
    if not baskets.lines.about.bare_rows:
        lines = regrouped(lines, "customer")
    shards = lines.map(histories_of)
    figures = shards.gather(lambda one: (len(one), len(one.events), *one.lost))
    customers, events, *lost = map(sum, zip(*figures, strict=True))
    reasons = zip(lost, ("customer", "time"), strict=True)
    if losses := "; ".join(f"{counted(n, 'line')} with no {what}" for n, what in reasons if n):
        note(f"Left out of the sequences: {losses}.", public=True)
    note(
        f"Followed {counted(customers, 'customer')} through {counted(events, 'event')}.",
        public=True,
    )
    if customers == events > 0:
        note("No customer has a second event. Check --customer and --time.", public=True)
    counts = np.sum(shards.gather(attrgetter("counts")), axis=0)
    return Population(shards, customers, counts, *shards.first(attrgetter("items", "times")))


def require_histories(baskets: Baskets) -> None:
    """Refuse a source that does not say who bought each item and when."""
    lines, about = baskets.lines, baskets.lines.about
    if about.bare_rows and "time" not in lines.roles:
        if about.options.get("layout") or about.in_memory:
            return
        raise DataError(
            f"{about.name} has a basket on each line, with no customers or times. Sequences "
            "need a table of customer, time and item, or an .spmf file. If each line is one "
            "customer's items in order, add --layout rows."
        )
    for role in ("customer", "time"):
        column = lines.require(role, "A sequence")
        if len(baskets) and not any(baskets.shards.gather(partial(_states, role))):
            raise DataError(
                f"{about.name} has no {role} on any purchase: the column {column.name} is blank. "
                f"Name another with --{role}."
            )


def _states(role: str, baskets: Baskets) -> bool:
    return bool(baskets.lines.roles[role].codes.max(initial=BLANK) != BLANK)
