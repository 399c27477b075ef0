"""Recency, frequency and monetary scores from 1 to 5, on a scale that can be saved."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

import textbasket
from textbasket_customers.history import History

_FORMAT = textbasket.ModelFormat("customers", version=1)
_FIFTHS = [0.2, 0.4, 0.6, 0.8]
_MEASURED = {"recency": "days_since", "frequency": "times", "monetary": "spend"}
_LEAST_COVER = 0.9
"""Of a scale's days. It lets February be scored on the scale of January."""


@dataclass(frozen=True)
class Scale:
    days: int
    """Visits and spend grow with time, so the cuts hold for a history of this length."""
    cuts: dict[str, np.ndarray]
    """For each score, the four values that part the customers into fifths."""

    @classmethod
    def fit(cls, history: History) -> "Scale":
        visitors = history.customers().query("times > 0")
        cuts = {
            score: np.quantile(visitors[column] if len(visitors) else [0], _FIFTHS)
            for score, column in _MEASURED.items()
            if column in visitors
        }
        return cls(history.days, cuts)

    @classmethod
    def load(cls, path: Path) -> "Scale":
        with _FORMAT.open(path) as saved:
            scores = ["recency", "frequency", *{"monetary"} & set(saved.arrays)]
            scale = cls(saved.field("days", int), {one: saved.array(one, 4) for one in scores})
            saved.require(scale.days > 0)
            saved.require(all((np.diff(cuts) >= 0).all() for cuts in scale.cuts.values()))
            return scale

    def save(self, path: Path) -> None:
        _FORMAT.save(path, fields={"days": self.days}, arrays=self.cuts)

    def scores(self, history: History, customers: pd.DataFrame) -> pd.DataFrame:
        """For those of the history's customers who visited. Equal values get equal scores."""
        values = customers.query("times > 0")
        self._check_fits(history)
        if history.days > self.days:
            recent = history.latest(self.days).customers().reindex(values.index, fill_value=0)
            values = recent.assign(days_since=values["days_since"])
        scores = pd.DataFrame(index=values.index)
        for score, cuts in self.cuts.items():
            passed = np.searchsorted(cuts, values[_MEASURED[score]])
            scores[score] = 5 - passed if score == "recency" else 1 + passed
        return scores

    def _check_fits(self, history: History) -> None:
        if history.days < _LEAST_COVER * self.days:
            raise textbasket.DataError(
                f"The saved scale is for {self.days:,} days of sales, and these cover "
                f"{history.days:,}, so every customer would score too low. Give the earlier files "
                "too, or leave out --model."
            )
        if "monetary" in self.cuts and "amount" not in history.lines:
            raise textbasket.DataError(
                "The saved scale scores spend, and these sales have no prices. Name their column "
                "with --price or --amount, or leave out --model."
            )
