import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, fisher_exact

from textbasket.uncertainty.fisher import fisher, holm
from textbasket.uncertainty.intervals import wilson
from textbasket.uncertainty.shares import Shares

CELL = st.integers(0, 300)


@given(CELL, CELL, CELL, CELL)
def test_fisher_is_scipys(a, b, c, d):
    [p] = fisher(np.array([a]), a + b, np.array([c]), c + d)
    assert p == pytest.approx(fisher_exact([[a, b], [c, d]]).pvalue, rel=1e-8)


@given(CELL, st.integers(1, 300))
def test_wilson_is_scipys(hits, misses):
    n = hits + misses
    expected = binomtest(hits, n).proportion_ci(method="wilson")
    assert np.ravel(wilson(np.array([hits / n]), np.array([n]))) == pytest.approx(tuple(expected))


def test_holm():
    assert holm(np.array([0.01, 0.04, 0.03, 0.005])) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def clustered(random, units, trials=2000):
    """Texts of uneven length, each with a rate of its own around 20%."""
    cases = random.integers(1, 60, (trials, units))
    hits = random.binomial(cases, random.beta(1, 4, cases.shape))
    sums = (hits, cases, cases > 0, hits**2, hits * cases, cases**2)
    return Shares(*(one.sum(axis=1) for one in sums))


@pytest.mark.parametrize("units", [2, 5, 40])
def test_pieces_of_one_text_are_not_independent(units):
    random = np.random.default_rng(0)
    shares = clustered(random, units)
    low, high = shares.interval()
    assert np.mean((low <= 0.2) & (high >= 0.2)) > 0.93
    assert np.mean(shares.p_against(clustered(random, 40)) < 0.05) < 0.06
