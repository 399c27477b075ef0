"""Option values with a syntax of their own: shares, durations and conditions."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa

_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "w": 604800}


def share(value: Any) -> Fraction:
    """0.28 or '28%' as the exact fraction that was written, so that thresholds never round."""
    text = str(value).strip()
    try:
        exact = Fraction(text[:-1]) / 100 if text.endswith("%") else Fraction(text)
    except (ValueError, ZeroDivisionError):
        exact = Fraction(-1)
    if not 0 <= exact <= 1:
        raise ValueError("a share from 0 to 1, such as 0.25 or 25%")
    return exact


def positive_share(value: Any) -> Fraction:
    if exact := share(value):
        return exact
    raise ValueError("a share above 0, such as 0.01 or 1%")


def seconds(text: str) -> float | None:
    """The length of a duration such as '90min' or '7d'; None for anything else."""
    match = re.fullmatch(rf"(\d+(?:\.\d+)?) ?({'|'.join(_SECONDS)})", text.strip().lower())
    return float(match[1]) * _SECONDS[match[2]] if match else None


@dataclass(frozen=True)
class Condition:
    """COLUMN=VALUE, or the same with != < > <= >= ~ !~."""

    column: str
    operator: str
    value: str
    alternatives: tuple[str, ...] = ()
    """With =, other values that will do."""
    is_final: bool = field(default=False, compare=False)
    """It gains no more alternatives, so a later = on its column narrows it."""
    matcher: "Callable[[str, pa.Array], np.ndarray] | None" = field(default=None, compare=False)
    """For ~: which texts hold a query. It is handed down from a layer that knows words."""

    def __str__(self) -> str:
        values = (self.value, *self.alternatives)
        return " or ".join(f"{self.column}{self.operator}{value}" for value in values)


def condition(value: Any) -> Condition:
    if isinstance(value, Condition):
        return value
    match = re.fullmatch(r"\s*(.+?)\s*(!=|!~|<=|>=|==|[=<>~])\s*(.*?)\s*", str(value), re.DOTALL)
    if not match:
        raise ValueError("COLUMN=VALUE, or the same with != < > <= >= ~ !~ (in quotes, in a shell)")
    return Condition(match[1], match[2].replace("==", "="), match[3])


def as_given(value: Any) -> Any:
    """For an option that takes any source."""
    return value


def inner_share(value: Any) -> Fraction:
    if 0 < (exact := share(value)) < 1:
        return exact
    raise ValueError("a share between 0 and 1, such as 0.3")
