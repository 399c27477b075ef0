import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

from textbasket.baskets.offers.ranker import train_ranker
from textbasket.baskets.offers.signals import NO_ITEM, SIGNALS


@pytest.mark.parametrize(("evidence", "strength"), [(1, 1), (9, 0), (60, 1), (60, 20)])
def test_a_few_baskets_give_the_best_penalised_weights(evidence, strength):
    random, rows = np.random.default_rng(evidence), np.arange(8 * evidence)
    items = np.tile([*range(12), NO_ITEM], (len(rows), 1))
    signals = random.normal(1, 2, (*items.shape, SIGNALS)).astype(np.float32)
    real = signals[:, :-1].astype(float)
    answers = (random.gumbel(size=real.shape[:2]) - strength * real[:, :, 3]).argmax(axis=1)
    plain, spread = np.eye(SIGNALS)[0], real.std(axis=(0, 1))

    def loss(weights):
        merits = real @ weights
        penalty = 10 / evidence * np.square((weights - plain) * spread).sum()
        return np.mean(logsumexp(merits, axis=1) - merits[rows, answers]) + penalty

    ranker = train_ranker(items, signals, answers, evidence, random)
    assert not ranker.outer.any()
    assert loss(ranker.direct) == pytest.approx(minimize(loss, plain).fun, abs=2e-3)
