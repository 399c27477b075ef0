"""What customers bought up to a given day, and the rhythm of it."""

import datetime
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

import textbasket

DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class History:
    lines: pd.DataFrame
    """Purchases and refunds, each with its `day`. Some may have no customer, or no day."""
    start: pd.Timestamp
    as_of: pd.Timestamp

    @classmethod
    def of(
        cls,
        baskets: "textbasket.Baskets",
        as_of: datetime.date | None = None,
        start: pd.Timestamp | None = None,
    ) -> "History":
        """By default, from the day of the first line to that of the last."""
        lines = baskets.to_frame(returns=True)
        if "customer" not in lines:
            raise textbasket.DataError(
                "This needs to know who bought. Name that column with --customer.", public=True
            )
        if "time" not in lines or lines["time"].dtype.kind != "M":
            raise textbasket.DataError(
                "This needs dates. Name their column with --time; if they are numbers, add "
                "--date-format excel or unix.",
                public=True,
            )
        lines["day"] = lines["time"].dt.normalize()
        history = cls(lines, start or lines["day"].min(), lines["day"].max())
        if as_of is None:
            return history
        return replace(history, as_of=pd.Timestamp(as_of)).until(pd.Timestamp(as_of))

    def until(self, day: pd.Timestamp) -> "History":
        """As it was known at the end of that day."""
        return History(self.lines[~(self.lines["day"] > day)], self.start, min(self.as_of, day))

    @property
    def days(self) -> int:
        """How many days it covers."""
        return (self.as_of - self.start).days + 1 if self.start <= self.as_of else 0

    @property
    def purchases(self) -> pd.DataFrame:
        """Those with a customer and a day."""
        return self.lines[~self.lines["returned"]].dropna(subset=["customer", "day"])

    def habits(self, *keys: str) -> pd.DataFrame:
        """For each value of the keys: on how many days it was bought, when last, and how often."""
        days = self.purchases[[*keys, "day"]].drop_duplicates().sort_values("day")
        days["gap"] = days.groupby(list(keys))["day"].diff() / DAY
        habits = days.groupby(list(keys)).agg(
            last=("day", "max"), times=("day", "size"), usual_gap=("gap", "median")
        )
        return habits.assign(days_since=(self.as_of - habits["last"]) / DAY)

    def customers(self) -> pd.DataFrame:
        """`habits` and `spend`, also for those who only had refunds, so that spend adds up."""
        grouped = self.lines.groupby("customer")
        table = self.habits("customer").reindex(grouped.size().index)
        table["times"] = table["times"].fillna(0).astype(int)
        if "amount" in self.lines:
            # Rounded, or a sum's last bit could put equal spends on two sides of a cut.
            table["spend"] = np.round(grouped["amount"].sum(), 6) + 0
        return table

    def latest(self, days: int) -> "History":
        """Only its last days."""
        start = self.as_of - pd.Timedelta(days=days - 1)
        return History(self.lines[~(self.lines["day"] < start)], start, self.as_of)

    def describe(self) -> None:
        """Say what the figures rest on, and refuse if that is nothing."""
        if self.purchases.empty:
            raise textbasket.DataError(
                "No purchase with a customer and a date is left. Check --customer, --time, "
                "--where and --as-of.",
                public=True,
            )
        textbasket.note(
            f"Customers are as of {self.as_of.date()}, from lines dated {self.start.date()} to "
            f"{self.lines['day'].max().date()}. A visit is a day with a purchase.",
            public=True,
        )
        named = self.lines["customer"].notna()
        if not named.all():
            others = self.lines[~named]
            worth = f", worth {others['amount'].sum():,.2f} net" if "amount" in others else ""
            textbasket.note(
                f"Lines left out for having no customer: {len(others):,}{worth}.", public=True
            )
        if undated := self.lines.loc[named, "day"].isna().sum():
            textbasket.note(
                f"Lines with no date, which count as spend but as no visit: {undated:,}.",
                public=True,
            )
