import time
from contextlib import contextmanager

import numpy as np
import pytest

import textbasket
from textbasket.baskets import excess
from textbasket.baskets.itemsets import search as itemset_search
from textbasket.baskets.sequences import search as sequence_search
from textbasket.baskets.thresholds import TooManyResults

RANDOM = np.random.default_rng(0)
BASKETS = [sorted(set(RANDOM.choice(list("abcdefghi"), 7).tolist())) for _ in range(30)] * 2
HISTORIES = [
    [sorted(set(RANDOM.choice(list("abcd"), 2).tolist())) for _ in range(4)] for _ in range(8)
]


@pytest.mark.parametrize(
    ("stage", "source", "options"),
    [
        ("itemsets", BASKETS, {}),
        ("itemsets", BASKETS, {"min_length": 3, "max_length": 4}),
        ("sequences", HISTORIES, {}),
        ("sequences", HISTORIES, {"max_gap": 1, "min_length": 3}),
    ],
)
def test_walks_average_the_number_of_results(monkeypatch, stage, source, options):
    estimates = []

    @contextmanager
    def walking(walk, limit, stop):
        random = np.random.default_rng(1)
        estimates.extend(walk(random) for _ in range(1500))
        yield

    for module in (itemset_search, sequence_search):
        monkeypatch.setattr(module, "watching_for_excess", walking)
    found = getattr(textbasket, stage)(source, closed=True, min_count=3, **options)
    error = np.std(estimates) / len(estimates) ** 0.5
    assert error < len(found) / 5
    assert np.mean(estimates) == pytest.approx(len(found), abs=4 * error)


def test_high_estimates_stop_the_search(monkeypatch):
    monkeypatch.setattr(excess, "_PATIENCE_SECONDS", 0)
    stop, deadline = np.zeros(1, int), time.monotonic() + 30
    with pytest.raises(TooManyResults), excess.watching_for_excess(lambda _: 5000, 1000, stop):
        while not stop[0] and time.monotonic() < deadline:
            time.sleep(0.001)


def test_lucky_walks_do_not_refuse_a_result_at_the_limit(monkeypatch):
    monkeypatch.setattr(excess, "_PATIENCE_SECONDS", 0)
    stop = np.zeros(1, int)
    with excess.watching_for_excess(lambda random: 4000 * (random.random() < 0.25), 1000, stop):
        time.sleep(0.1)
    assert not stop[0]
