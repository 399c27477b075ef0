"""Holt-Winters exponential smoothing, tested against the naive forecast."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.tsa.holtwinters import ExponentialSmoothing

import textbasket

FEWEST_PERIODS = 6
"""To fit on. With fewer, AICc can't weigh even the simplest model."""


def forecast_tables(
    demand: pd.DataFrame, horizon: int, holdout: int, cycle: int
) -> dict[str, pd.DataFrame]:
    if len(demand) < holdout + FEWEST_PERIODS:
        raise textbasket.DataError(
            f"A forecast needs {FEWEST_PERIODS} whole periods, and {holdout} more to test on. The "
            f"data has {len(demand)}. Use a shorter --period, or a smaller --holdout."
        )
    # The model that is tested must have the same choices as the one that forecasts.
    if cycle > 1 and len(demand) - holdout < 2 * cycle:
        textbasket.note(
            f"No season: that takes {2 * cycle} periods before the held-out ones.", public=True
        )
        cycle = 1
    past = demand.index.start_time.date
    future = pd.period_range(demand.index[-1] + 1, periods=horizon).start_time.date
    forecasts, accuracy, history = [], [], []
    with textbasket.progress("Forecasting", len(demand.columns)) as step:
        for item, column in demand.items():
            values = column.to_numpy()
            model, fit = _best_fit(values, cycle)
            ahead = {"forecast": _ahead(fit, horizon), "naive": max(values[-1], 0)}
            forecasts.append(pd.DataFrame({"item": item, "period": future} | ahead))
            parts = {"trend": fit.level.round(4), "season": fit.season.round(4) + 0}
            history.append(pd.DataFrame({"item": item, "period": past, "demand": values} | parts))
            accuracy.append({"item": item, "model": model} | _tested(values, holdout, cycle))
            step.done += 1
    wins = sum(row["mae"] < row["naive_mae"] for row in accuracy)
    textbasket.note(
        f"Tested on the last {holdout} of the periods, the forecast had a lower MAE than the naive "
        f"one for {wins:,} of the items, out of {len(accuracy):,}. See --table accuracy.",
        public=True,
    )
    return {
        "forecast": pd.concat(forecasts, ignore_index=True),
        "accuracy": pd.DataFrame(accuracy),
        "history": pd.concat(history, ignore_index=True),
    }


def _best_fit(values: np.ndarray, cycle: int) -> tuple[str, Any]:
    """Trend and season are each kept only if they earn their parameters, by AICc."""
    trend = {"trend": "add", "damped_trend": True}
    season = {"seasonal": "add", "seasonal_periods": cycle}
    models: dict[str, dict[str, Any]] = {"level": {}}
    if np.ptp(values):
        models["trend"] = trend
        models |= {"season": season, "trend+season": trend | season} if cycle > 1 else {}
    with warnings.catch_warnings(action="ignore"):  # A poor fit just loses.
        fits = {name: ExponentialSmoothing(values, **one).fit() for name, one in models.items()}
    return min(fits.items(), key=lambda one: np.nan_to_num(one[1].aicc, nan=np.inf))


def _ahead(fit: Any, periods: int) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # A perfect fit takes the log of 0.
        return np.asarray(fit.forecast(periods).clip(0).round(4) + 0)


def _tested(values: np.ndarray, holdout: int, cycle: int) -> dict[str, float]:
    """The model is chosen again without the held-out periods, so it has seen none of them."""
    known, actual = values[:-holdout], values[-holdout:]
    ours = errors(actual, _ahead(_best_fit(known, cycle)[1], holdout))
    naive = errors(actual, np.full(holdout, max(known[-1], 0)))
    return ours | {f"naive_{name}": value for name, value in naive.items()}


def errors(actual: np.ndarray, expected: np.ndarray) -> dict[str, float]:
    """MAPE is a percentage, over the periods that had demand."""
    missed, some = np.abs(actual - expected), actual > 0
    mape = 100 * np.mean(missed[some] / actual[some]) if some.any() else np.nan
    figures = {"mae": missed.mean(), "rmse": np.sqrt(np.mean(missed**2)), "mape": mape}
    return {name: round(float(value), 4) for name, value in figures.items()}
