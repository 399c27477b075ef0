"""Column names, as users type them and as exports spell them."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from textbasket.reading.normal_forms import normal_form


def headers(names: str) -> tuple[str, ...]:
    """Header names, written as one comma-separated text with the likeliest first."""
    return tuple(name.strip() for name in names.split(","))


@lru_cache(maxsize=1 << 16)
def header_key(name: str) -> str:
    """What `Order ID`, `order_id` and `OrderId` have in common."""
    folded = normal_form("NFKC", name).casefold()
    return re.sub(r"[\s_\-.:/()]+", "", folded).rstrip("#") + "no" * folded.strip().endswith("#")


@lru_cache(maxsize=1 << 16)
def header_words(name: str) -> str:
    """`unit price %`, for `UnitPrice_%`."""
    return " ".join(re.findall(r"[^\W_]+|%", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def first_present(columns: Sequence[str], wanted: Iterable[str]) -> str | None:
    """The column that has the earliest of the wanted headers."""
    keys = list(map(header_key, columns))
    known = set(keys)
    for header in wanted:
        if header_key(header) in known:
            return header if header in columns else columns[keys.index(header_key(header))]
    return None


def distinct_names(cells: Iterable[object]) -> list[str]:
    """A header row as names that are neither blank nor repeated."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = " ".join(str(cell).split()) or f"column {number}"
        while name in names:
            name = f"{name} {number}"
        names[name] = None
    return list(names)


def is_nameless(name: str) -> bool:
    """Whether the header's cell was blank."""
    return bool(re.fullmatch(r"column \d+", name))


def numbered_names(count: int) -> list[str]:
    """For a table with no header."""
    return [str(number) for number in range(1, count + 1)]
