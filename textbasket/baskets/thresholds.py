"""The least count, given or chosen, and the limit on results. Every miner shares these."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import pyarrow as pa

from textbasket.baskets.options import Thresholds
from textbasket.core.errors import LimitError, UsageError
from textbasket.core.notes import counted, note

READABLE_PATTERNS = 2000
READABLE_RULES = 10_000
ABOVE_CHANCE = math.nextafter(1, 2)
TRIAL_LIMIT = 20 * READABLE_PATTERNS
NOT_SIGNIFICANT = "is significant: chance and basket size could explain each."
SET_ASIDE = (
    "They count in every figure, but patterns were sought in the other baskets. With --min-support "
    "or --min-count, all are searched."
)


class TooManyResults(Exception):
    """A search passed its limit. `refusing_excess` words that for the user."""


@contextmanager
def refusing_excess(what: str, limit: int, min_count: int) -> Iterator[None]:
    try:
        yield
    except TooManyResults:
        raise LimitError(
            f"There are more than {limit:,} {what} at a count of {min_count:,}. Raise "
            "--min-support or --min-count, set --max-length, or raise --max-results."
        ) from None


def check_thresholds(options: Thresholds) -> None:
    if options.get("min_support") is not None and options.get("min_count") is not None:
        raise UsageError("Give --min-support or --min-count, not both.")


def given_count(options: Thresholds, total: int) -> int | None:
    """The least count that the options ask for, or None if the stage is to choose."""
    if (support := options.get("min_support")) is None:
        return options.get("min_count")
    # The least count whose support, computed as the results show it, meets the threshold.
    share = float(support)
    count = max(1, math.floor(share * total))
    return count if count / max(total, 1) >= share else count + 1


def least_sensible_count(total: int, *, about_one_item: bool = False) -> int:
    """Below this, patterns are mostly chance. `total` counts baskets, or the one item's."""
    return max(2, min(10, math.ceil(total / (10 if about_one_item else 100))))


def readable_count(
    trial: Callable[[int], np.ndarray],
    floor: int,
    ceiling: int,
    first_guess: int | None = None,
) -> int:
    """The count of the 2,000th commonest pattern, but no less than `floor`.

    `trial(min_count)` gives the counts of the patterns of two or more items, or raises
    TooManyResults past TRIAL_LIMIT. No pattern is commoner than `ceiling`.
    """
    low, high = floor, max(ceiling, floor)
    guess = math.isqrt(low * high) if first_guess is None else max(low, first_guess)
    while low < high:
        try:
            counts = trial(guess)
        except TooManyResults:
            low = guess + 1
            guess = math.isqrt(low * high)
            continue
        if len(counts) >= READABLE_PATTERNS:
            return int(np.sort(counts)[-READABLE_PATTERNS])
        high = guess
        # Patterns multiply at least as fast as the count falls, so this guess should overshoot.
        guess = max(low, high // 3, high * len(counts) // (READABLE_PATTERNS + 500))
    return high


def lift_above_chance() -> float:
    """The least lift that goes with an automatic support."""
    note("Keeping only rules with a lift above 1; --min-lift changes that.", public=True)
    return ABOVE_CHANCE


def note_threshold(min_count: int, total: int, chosen: bool, unit: str = "basket") -> None:
    if chosen and total:
        note(
            f"Chose a minimum support of {support_text(min_count, total)} "
            f"({counted(min_count, unit)}); --min-support or --min-count sets another.",
            public=True,
        )


def note_shortened(max_length: int) -> None:
    note(
        f"Chose a maximum length of {max_length} where one large order comes so often that its "
        "longer patterns are countless; --min-support or --min-count lifts that.",
        public=True,
    )


def note_nothing_found(what: str, min_count: int, total: int, *also: str) -> None:
    """`also` names the other options that limited the result."""
    if not total:
        return  # Reading has said why.
    if min_count > total:
        note(
            f"No {what}: a count of {min_count:,} is more than all {total:,}. Lower --min-count.",
            public=True,
        )
        return
    others = f", or loosen {', '.join(also)}" if also else ""
    note(
        f"No {what} at a support of {support_text(min_count, total)} (a count of {min_count:,}). "
        f"Lower --min-support or --min-count{others}.",
        public=True,
    )


def thresholds_table(
    total: int, min_count: int, results: int, unit: str = "baskets", **narrowed: int
) -> pa.Table:
    """One row that says what a result was mined with. Where a standing order `narrowed` the
    search, it has the baskets `set_aside` or the chosen `max_length`."""
    row = {unit: total, "min_count": min_count, "min_support": min_count / max(total, 1)}
    return pa.Table.from_pylist([row | {"results": results} | narrowed])


def note_narrowed(thresholds: pa.Table) -> None:
    """For groups and reports, which keep the miners' own notes quiet."""
    if "set_aside" in thresholds.column_names:
        repeats = counted(thresholds["set_aside"].drop_null().to_numpy().sum(), "basket")
        note(f"{repeats} repeat a large order. {SET_ASIDE}", public=True)
    if "max_length" in thresholds.column_names:
        note_shortened(thresholds["max_length"].drop_null().to_numpy().min())


def support_text(count: int, total: int) -> str:
    return np.format_float_positional(100 * count / max(total, count), 3, False, False, "-") + "%"
