"""The UTC offsets of times whose zone is written as a name."""

import datetime
import zoneinfo
from collections.abc import Collection
from functools import cache

import numpy as np

_HOURS_AHEAD = {
    "z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1,
    "cet": 1, "met": 1, "mez": 1, "cest": 2, "mest": 2, "mesz": 2, "eet": 2, "eest": 3, "msk": 3,
    "wat": 1, "cat": 2, "sast": 2, "eat": 3, "pkt": 5, "wib": 7, "hkt": 8, "sgt": 8, "jst": 9,
    "kst": 9, "awst": 8, "acst": 9.5, "acdt": 10.5, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
    "brt": -3, "nst": -3.5, "ndt": -2.5, "adt": -3, "est": -5, "edt": -4, "cdt": -5, "mst": -7,
    "mdt": -6, "pst": -8, "pdt": -7, "akst": -9, "akdt": -8, "hst": -10,
}  # fmt: skip
_NORTH_AMERICAN = {"adt", "est", "edt", "cdt", "mst", "mdt", "pst", "pdt", "akst", "akdt", "hst"}
# These also name zones in Asia, so count only beside their neighbours.
_AMONG_NEIGHBOURS = {
    "cst": (-6, _NORTH_AMERICAN),
    "ast": (-4, _NORTH_AMERICAN),
    "bst": (1, {"gmt"}),
}
_REGIONS = {
    "et": "America/New_York",
    "ct": "America/Chicago",
    "mt": "America/Denver",
    "pt": "America/Los_Angeles",
}
_EPOCH = datetime.datetime(1970, 1, 1)


def zone_offsets(name: str, clock: np.ndarray, beside: Collection[str]) -> np.ndarray | None:
    """Seconds ahead of UTC at these local times, or None if the name does not settle that.

    Names are in lower case, and `beside` has the column's others.
    """
    if name in _HOURS_AHEAD:
        return np.full(len(clock), 3600.0 * _HOURS_AHEAD[name])
    if name in _AMONG_NEIGHBOURS:
        hours, neighbours = _AMONG_NEIGHBOURS[name]
        others = set(beside) - _AMONG_NEIGHBOURS.keys()
        return np.full(len(clock), 3600.0 * hours) if others and others <= neighbours else None
    if not (region := _REGIONS.get(name) or ("/" in name and _regions().get(name))):
        return None
    zone = zoneinfo.ZoneInfo(region)
    # Clocks change on a quarter of an hour.
    quarters, places = np.unique(clock // 900 * 900, return_inverse=True)
    moments = (_EPOCH + datetime.timedelta(seconds=one) for one in quarters)
    offsets = [(zone.utcoffset(one) or datetime.timedelta()).total_seconds() for one in moments]
    return np.asarray(np.array(offsets)[places])


@cache
def _regions() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}
