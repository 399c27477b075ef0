"""What `recommend` was asked for, whichever its method."""

from dataclasses import dataclass

from textbasket.baskets.options import MiningOptions
from textbasket.core.run import Source

FOR_ONE, FOR_EACH = 100, 5


@dataclass(frozen=True)
class Request:
    given: list[str]
    customer: str | None
    others: Source | None
    per_customer: bool
    most: int | None
    offer_only: Source | None
    holdout: float
    options: MiningOptions

    @property
    def for_one(self) -> bool:
        return bool(self.given) or self.customer is not None

    @property
    def wants_offers(self) -> bool:
        return self.for_one or self.others is not None or self.per_customer
