"""Each customer's events in order of time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.lines import Lines
from textbasket.baskets.loading.windows import windows
from textbasket.baskets.ragged import Ragged
from textbasket.baskets.sequences.limits import Distance
from textbasket.core.errors import DataError, UsageError
from textbasket.reading.values.column import BLANK
from textbasket.reading.values.times import Times, parse_times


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
    lost: tuple[int, int] = (0, 0)
    """The lines with no customer, and those with no time."""

    @classmethod
    def joined(cls, pieces: Sequence["Histories"]) -> "Histories":
        """Of different customers."""
        before = np.cumsum([0, *map(len, pieces)])
        customers = [piece.customers + size for piece, size in zip(pieces, before, strict=False)]
        instants, moments = np.unique(
            np.concatenate([piece.instants[piece.moments] for piece in pieces]), return_inverse=True
        )
        return replace(
            pieces[0],
            events=Ragged.joined([piece.events for piece in pieces]),
            customers=np.concatenate(customers).astype(np.int32),
            moments=moments,
            instants=instants,
        )

    def with_any(self, items: np.ndarray) -> "Histories":
        """Only the customers who bought one of the items that are marked true."""
        chosen = np.zeros(len(self), bool)
        chosen[self.customers[self.rows[items[self.events.members]]]] = True
        events = np.flatnonzero(chosen[self.customers])
        customers = (np.cumsum(chosen, dtype=np.int32) - 1)[self.customers[events]]
        return replace(
            self, events=self.events.take(events), customers=customers, moments=self.moments[events]
        )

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

    @cached_property
    def firsts(self) -> np.ndarray:
        """By event: its customer's first event."""
        return np.searchsorted(self.finals, self.finals)

    @cached_property
    def holders(self) -> Ragged:
        """Each item's events."""
        return Ragged.of_pairs(self.events.members, self.rows, len(self.items))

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


def histories_of(lines: Lines) -> Histories:
    customer, moment, instants, times = _who_and_when(lines)
    names = lines.roles["item"].values
    items, places = lines.once("alphabet", names, partial(_alphabetical, names))
    item = places.take(lines.roles["item"].codes)
    lost = (0, 0)
    if min(customer.min(initial=0), moment.min(initial=0)) == BLANK:
        kept = (customer != BLANK) & (moment != BLANK)
        nobody = int(np.count_nonzero(customer == BLANK))
        lost = (nobody, len(kept) - nobody - int(np.count_nonzero(kept)))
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
    # Only what kind of times they are matters from here on.
    times = times and replace(times, column=times.column.take(np.empty(0, int)))
    return Histories(events, items, customers, moment, instants, times, lost)


def _alphabetical(names: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The names in order, and each one's place there."""
    return names.sort(), pc.rank(names).to_numpy().astype(np.int32) - 1


def _who_and_when(lines: Lines) -> tuple[np.ndarray, np.ndarray, np.ndarray, Times | None]:
    """Each line's customer and its place among the distinct instants, then those instants."""
    about = lines.about
    if about.bare_rows and "time" not in lines.roles:
        order = np.arange(len(lines))
        return lines.roles["basket"].codes, order, order.astype(float), None
    customer = lines.roles["customer"].codes
    if about.layout == "rows" and not about.options.get("window"):
        steps = lines.roles["time"]
        return customer, steps.codes, np.arange(len(steps.values), dtype=float), None
    times = lines.parse_times("A sequence")
    if window := about.options.get("window"):
        times = parse_times(windows(times, str(window)), None, about.name)
    instants, places = lines.once(
        "instants", times.column.values, lambda: np.unique(times.instant, return_inverse=True)
    )
    moment = times.column.spread(np.where(np.isnan(times.instant), BLANK, places), BLANK)
    return (
        customer,
        moment,
        instants[~np.isnan(instants)],
        None if about.layout == "rows" else times,
    )
