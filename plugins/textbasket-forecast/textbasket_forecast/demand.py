"""Purchases and returns as demand: a row for each period, and a column for each item."""

import pandas as pd

import textbasket

MOST_PERIODS = 10_000
_FREQUENCIES = {"day": "D", "week": "W-SUN", "month": "M"}


def _total(lines: pd.DataFrame, keys: list[str], demand: str) -> pd.Series:
    if demand == "baskets":
        return lines[~lines["returned"]].groupby(keys)["basket"].nunique()
    if demand not in lines:
        flags = "--quantity" if demand == "quantity" else "--price or --amount"
        raise textbasket.DataError(f"--demand {demand} needs a column. Name it with {flags}.")
    return lines.groupby(keys)[demand].sum()


def chosen_items(lines: pd.DataFrame, demand: str, named: list[str], best: int) -> list[str]:
    if named:
        return list(dict.fromkeys(named))
    ranked = _total(lines, ["item"], demand).sort_values(ascending=False, kind="stable")
    if 0 < best < len(ranked):
        textbasket.note(
            f"Took the best-selling {best:,} of {len(ranked):,} items; --best 0 takes all.",
            public=True,
        )
    return list(ranked.index[: best or None])


def demand_per_period(
    lines: pd.DataFrame, period: str, demand: str, items: list[str]
) -> pd.DataFrame:
    if "time" not in lines or lines["time"].dtype.kind != "M":
        raise textbasket.DataError(
            "A forecast needs dates. Name their column with --time; if they are numbers, add "
            "--date-format excel or unix."
        )
    if undated := lines["time"].isna().sum():
        textbasket.note(f"Lines left out for having no date: {undated:,}.", public=True)
    sold = lines.loc[~lines["returned"], "time"].dropna()
    if sold.empty:
        raise textbasket.DataError("No dated purchase is left. Loosen --where or --exclude.")
    periods = _whole_periods(sold, period)
    lines = lines[lines["item"].isin(items)]
    lines = lines.assign(period=lines["time"].dt.to_period(periods.freq))
    totals = _total(lines, ["period", "item"], demand).unstack(fill_value=0)
    textbasket.note(
        f"Demand is {demand} a {period}. Whole {period}s: {len(periods):,}.", public=True
    )
    return totals.reindex(index=periods, columns=items, fill_value=0).astype(float)


def _whole_periods(times: pd.Series, period: str) -> pd.PeriodIndex:
    """A period that the data covers only in part would look like a fall in demand."""
    first, last = times.min().normalize(), times.max().normalize()
    periods = pd.period_range(first, last, freq=_FREQUENCIES[period])
    if len(periods) > MOST_PERIODS:
        raise textbasket.LimitError(
            f"The dates run from {first.date()} to {last.date()}, more than {MOST_PERIODS:,} "
            f"{period}s. Drop stray dates with --where, or use a longer --period."
        )
    days = times.dt.normalize().drop_duplicates()
    if period != "day" and days.dt.to_period(periods.freq).is_unique:
        return periods  # One date a period: the source holds totals.
    # A shop that never opens on Sunday has a whole week by Saturday.
    open_days = set(days.dt.day_of_week)
    unseen = [
        *pd.date_range(periods[0].start_time, first)[:-1],
        *pd.date_range(last, periods[-1].end_time)[0 if _ends_early(times) else 1 :],
    ]
    partial = {day.to_period(periods.freq) for day in unseen if day.day_of_week in open_days}
    if partial:
        starts = " and ".join(str(one.start_time.date()) for one in sorted(partial))
        textbasket.note(
            f"Left out the {period} of {starts}, which the data covers only in part.", public=True
        )
    return periods.drop(list(partial))


def _ends_early(times: pd.Series) -> bool:
    """Was the export made during its last day? Then sales stop sooner than on any such weekday."""
    alike = times[times.dt.day_of_week == times.max().day_of_week]
    ends = alike.groupby(alike.dt.normalize()).max()
    *earlier, last = ends - ends.index
    return len(earlier) >= 3 and last < min(earlier) - pd.Timedelta(hours=1)
