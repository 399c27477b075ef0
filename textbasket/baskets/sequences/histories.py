"""Each customer's events in order of time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from textbasket.baskets.baskets import Baskets
from textbasket.baskets.lines import Lines
from textbasket.baskets.orders import windows
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.sequences.limits import Distance
from textbasket.core.errors import DataError, UsageError
from textbasket.core.notes import counted, note
from textbasket.reading.column import BLANK
from textbasket.reading.table import Table
from textbasket.reading.times import Times, parse_times


@dataclass(frozen=True)
class Histories:
    """Events are numbered through all customers, so a customer is a run of event numbers."""

    events: Ragged
    """Each event's item numbers, rising."""
    items: pa.Array
    """The name of each item number, in alphabetical order."""
    customers: np.ndarray
    """By event, from 0."""
    moments: np.ndarray
    """By event: its place in `instants`."""
    instants: np.ndarray
    times: Times | None
    """None where the source has an order but no times."""

    def __len__(self) -> int:
        return int(self.customers[-1]) + 1 if len(self.customers) else 0

    @cached_property
    def counts(self) -> np.ndarray:
        """How many customers bought each item."""
        bought = Ragged.of_pairs(self.customers[self.rows], self.events.members, len(self))
        return np.bincount(bought.members, minlength=len(self.items))

    @cached_property
    def rows(self) -> np.ndarray:
        """The event of each purchase."""
        if len(self.events) == len(self.events.members):
            return np.arange(len(self.events), dtype=np.int32)
        return self.events.rows()

    @cached_property
    def finals(self) -> np.ndarray:
        """By event: its customer's last event."""
        lasts = np.flatnonzero(np.append(self.customers[1:] != self.customers[:-1], True))
        return lasts.astype(np.int32).take(self.customers)

    def reach(self, limit: Distance | None, flag: str) -> np.ndarray:
        """By event: the same customer's last event that is no farther than the limit."""
        if limit is None or not len(self):
            return self.finals
        if limit.unit == "events":
            farthest = np.arange(len(self.events)) + int(min(limit.amount, len(self.events)))
            return np.asarray(np.minimum(farthest, self.finals), np.int32)
        self._check_unit(limit, flag)
        # 0.8 is within 0.1 of 0.7, though not in floating point.
        slack = 2 * np.spacing(np.abs(self.instants) + limit.amount)
        latest = np.searchsorted(self.instants, self.instants + limit.amount + slack, "right") - 1
        own = self.customers.astype(np.int64) * len(self.instants)
        ends = np.searchsorted(own + self.moments, own + latest[self.moments], "right")
        return np.asarray(ends - 1, np.int32)

    def _check_unit(self, limit: Distance, flag: str) -> None:
        if self.times is None:
            raise DataError(
                f"These sequences have an order but no times. Give {flag} as a number of "
                f"events, as in {flag} 2."
            )
        if limit.unit == "seconds" and not self.times.dated:
            raise DataError(
                f"{flag} in days or hours needs dates, and the column {self.times.column.name} "
                f"holds none. {flag} 5t is a difference of 5 in that column. If its numbers "
                "stand for dates, add --date-format excel or --date-format unix."
            )
        if limit.unit == "numbers" and self.times.dated:
            raise UsageError(f"The times are dates, so {flag} takes a unit such as 12h or 30d.")


def require_histories(lines: Lines) -> None:
    """Refuse a source that does not say who bought each item and when."""
    plan = lines.plan
    if plan.layout == "rows" and "time" not in lines.roles:
        if plan.options.get("layout") or isinstance(plan.origin[0], Table):
            return
        raise DataError(
            f"{plan.name} has a basket on each line, with no customers or times. Sequences "
            "need a table of customer, time and item, or an .spmf file. If each line is one "
            "customer's items in order, add --layout rows."
        )
    for role in ("customer", "time"):
        column = lines.require(role, "A sequence")
        if len(column) and column.codes.max() == BLANK:
            raise DataError(
                f"{plan.name} has no {role} on any purchase: the column {column.name} is blank. "
                f"Name another with --{role}."
            )


def histories_of(baskets: Baskets) -> Histories:
    lines = baskets.lines
    customer, moment, instants, times = _who_and_when(lines)
    item = baskets.alphabetical.take(lines.roles["item"].codes)
    if min(customer.min(initial=0), moment.min(initial=0)) == BLANK:
        kept = _placed_lines(customer, moment)
        customer, moment, item = customer[kept], moment[kept], item[kept]
    bits = len(instants).bit_length()
    keys = customer.astype(np.int64) << bits | moment
    if (keys[1:] > keys[:-1]).all():
        events = Ragged(np.arange(len(item) + 1), item)
    else:
        encoded = pa.array(keys).dictionary_encode()
        distinct = encoded.dictionary.to_numpy()
        keys = np.sort(distinct)
        event = np.searchsorted(keys, distinct)[encoded.indices.to_numpy()]
        events = Ragged.of_pairs(event, item, len(keys))
        customer, moment = keys >> bits, keys & ((1 << bits) - 1)
    customers = np.zeros(len(events), np.int32)
    np.cumsum(customer[1:] != customer[:-1], out=customers[1:])
    histories = Histories(events, baskets.items.sort(), customers, moment, instants, times)
    note(f"Followed {counted(len(histories), 'customer')} through {counted(len(events), 'event')}.")
    if len(histories) and len(histories) == len(events):
        note("No customer has a second event. Check --customer and --time.")
    return histories


def _who_and_when(lines: Lines) -> tuple[np.ndarray, np.ndarray, np.ndarray, Times | None]:
    """Each line's customer and its place among the distinct instants, then those instants."""
    plan = lines.plan
    if plan.layout == "rows" and "time" not in lines.roles:
        order = np.arange(len(lines))
        return lines.roles["basket"].codes, order, order.astype(float), None
    customer = lines.roles["customer"].codes
    if plan.layout == "rows" and not plan.options.get("window"):
        steps = lines.roles["time"]
        return customer, steps.codes, np.arange(len(steps.values), dtype=float), None
    times = lines.parse_times("A sequence")
    if window := plan.options.get("window"):
        times = parse_times(windows(times, str(window)), None, plan.name)
    instants, places = np.unique(times.instant, return_inverse=True)
    moment = times.column.spread(np.where(np.isnan(times.instant), BLANK, places), BLANK)
    return customer, moment, instants[~np.isnan(instants)], None if plan.layout == "rows" else times


def _placed_lines(customer: np.ndarray, moment: np.ndarray) -> np.ndarray:
    nobody = customer == BLANK
    never = (moment == BLANK) & ~nobody
    reasons = "; ".join(
        f"{counted(int(lost.sum()), 'line')} with no {what}"
        for what, lost in (("customer", nobody), ("time", never))
        if lost.any()
    )
    note(f"Left out of the sequences: {reasons}.")
    return np.asarray(~(nobody | never))
