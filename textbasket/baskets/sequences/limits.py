"""What a pattern must meet, besides its count."""

import re
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal

from textbasket.core.options import flag_of
from textbasket.core.values import seconds


@dataclass(frozen=True)
class Distance:
    amount: float
    unit: Literal["events", "seconds", "numbers"]


def distance(value: Any) -> Distance:
    if isinstance(value, Distance):
        return value
    if isinstance(value, timedelta) and value >= timedelta(0):
        return Distance(value.total_seconds(), "seconds")
    text = str(value).strip().lower()
    if re.fullmatch(r"[0-9]+", text):
        return Distance(float(text), "events")
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?t", text):
        return Distance(float(text[:-1]), "numbers")
    if (length := seconds(text)) is not None:
        return Distance(length, "seconds")
    raise ValueError(
        "a number of events, a time such as 90min, 12h, 30d or 2w, or 5t where times are numbers"
    )


@dataclass(frozen=True)
class Limits:
    max_gap: Distance | None = None
    max_span: Distance | None = None
    min_length: int | None = None
    max_length: int | None = None
    closed: bool = False
    new_items: bool = False

    @property
    def flags(self) -> list[str]:
        """The options that are in force."""
        return [flag_of(name) for name, value in vars(self).items() if value]
