"""A stage that forecasts each item's demand."""

from typing import Annotated, Any, Literal, Unpack

import textbasket
from textbasket import Option


@textbasket.stage(tables=["forecast", "accuracy", "history"])
def forecast(
    source: textbasket.Source,
    period: Annotated[Literal["day", "week", "month"], "Weeks begin on Monday."] = "week",
    horizon: Annotated[int, Option("Periods to forecast.", minimum=1, maximum=1000)] = 4,
    holdout: Annotated[
        int | None, Option("Last periods to test on; as --horizon by default.", minimum=1)
    ] = None,
    demand: Annotated[
        Literal["quantity", "amount", "baskets"] | None,
        "What to forecast; quantity where the source has it, else baskets.",
    ] = None,
    season: Annotated[
        int | None, Option("Periods in a cycle: 7, 52 or 12 by default; 1 for none.", minimum=1)
    ] = None,
    best: Annotated[int, Option("Forecast the N best sellers; 0 for all.", minimum=0)] = 20,
    only: Annotated[list[str] | None, Option("Forecast this item instead.", "ITEM")] = None,
    **options: Unpack[textbasket.BasketOptions],
) -> dict[str, Any]:
    """Forecast each item's demand, with trend and season.

    `forecast` is the demand expected in the period that begins on that date, net of returns, and
    `naive` repeats the last period. The table `accuracy` has the MAE, RMSE and MAPE of both on
    held-out periods. The table `history` has past demand, with its trend and season.

    Example:
      textbasket forecast shop.csv
      textbasket forecast shop.csv --period day --horizon 14 --best 5 --table accuracy
    """
    from textbasket_forecast.demand import chosen_items, demand_per_period
    from textbasket_forecast.smoothing import forecast_tables

    baskets = textbasket.read_baskets(source, **options)
    lines = baskets.to_frame(returns=True)
    names = [baskets.items[baskets.find(name, "--only")].as_py() for name in only or ()]
    demand = demand or ("quantity" if "quantity" in lines else "baskets")
    history = demand_per_period(lines, period, demand, chosen_items(lines, demand, names, best))
    cycle = season or {"day": 7, "week": 52, "month": 12}[period]
    return forecast_tables(history, horizon, holdout or horizon, cycle)
