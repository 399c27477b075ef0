"""Whether the ids of baskets would give customers away."""

from textbasket.baskets.baskets import Baskets
from textbasket.reading.names import first_present
from textbasket.reading.roles import ROLES

_IMPERSONAL = [
    *(header for role in ("basket", "store", "time") for header in ROLES[role].usual),
    *("id", "file"),
]


def ids_are_personal(baskets: Baskets) -> bool:
    """True unless they are plainly the numbers of orders or of rows."""
    about = baskets.lines.about
    columns = about.roles
    if about.options.get("window") or ("basket" not in columns and "customer" in columns):
        return True
    return not all(first_present([name], _IMPERSONAL) for name in columns.get("basket", ()))
