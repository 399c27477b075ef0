"""Sequential patterns, from read histories to a DataFrame of Python lists.

rusket's PrefixSpan takes one item an event and has no gap, so it has no part in the shop cases.
"""

from functools import partial

from benchmarks.baskets import ours
from benchmarks.harness import Case, Contender, Goal, generated
from benchmarks.inputs import ONLINE_RETAIL, sequence_file
from benchmarks.peers.baskets import prefixspan_on

SETS = {"SIGN": 146, "BMS2": 78, "LEVIATHAN": 117, "MSNBC": 636}


def rusket(path, count):
    prepare = partial(prefixspan_on, path, count)
    return Contender(prepare, lambda frame: (len(frame), int(frame["support"].sum())))


def public_cases():
    for name, count in SETS.items():
        path = sequence_file(name)
        mine = ours("sequences", path, min_count=count)
        yield Case(f"{name}, count {count:,}", mine, {"rusket": rusket(path, count)})


def write_histories(path, customers=2500, baskets=60, size=10, items=5000):
    import numpy as np
    import pandas as pd

    random = np.random.default_rng(1)
    popularity = 1 / (np.arange(items) + 20.0)
    days = np.cumsum(random.integers(1, 12, (customers, baskets)), axis=1)
    columns = {
        "customer": np.repeat(np.arange(customers), baskets * size),
        "date": np.datetime64("2024-01-01") + np.repeat(days, size),
        "item": random.choice(items, days.size * size, p=popularity / popularity.sum()),
    }
    pd.DataFrame(columns).to_csv(path, index=False)


def shop_cases():
    sources = {
        "Online Retail": ONLINE_RETAIL,
        "2,500 customers, 60 baskets of 10": generated("histories.csv", write_histories),
    }
    for name, path in sources.items():
        for gap in (None, 3, "30d"):
            label = f"{name}, automatic support, " + (f"gap {gap}" if gap else "no gap")
            mine = ours("sequences", path, max_gap=gap)
            yield Case(label, mine, show=lambda summary: f"{summary[0]:,} patterns")


GOALS = [
    Goal("sequences", "2x rusket in the geometric mean, and slower on none", public_cases),
    Goal("sequences-shop", "reported", shop_cases),
]
