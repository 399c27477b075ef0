"""A small network that weighs the signals of a basket's candidates."""

from typing import NamedTuple

import numpy as np

from textbasket.baskets.offers.signals import NO_ITEM, SIGNALS
from textbasket.execution.progress import progress

UNITS = 32
_BATCH = 64
_EPOCHS = 5
_LEAST_STEPS = 150
_RATE = 0.015
_PENALTY = 20.0
_EVIDENCE_FOR_UNITS = 64
"""With fewer baskets, the penalty leaves the hidden units nothing."""
_MOST_ROUNDS, _CLOSE_ENOUGH = 20, 0.01


class Ranker(NamedTuple):
    """An item's merit is signals @ direct + max(signals @ inner + bias, 0) @ outer."""

    direct: np.ndarray
    inner: np.ndarray
    bias: np.ndarray
    outer: np.ndarray

    @classmethod
    def untrained(cls) -> "Ranker":
        """It ranks by the first signal alone."""
        shapes = (SIGNALS, (SIGNALS, UNITS), UNITS, UNITS)
        ranker = cls(*(np.zeros(shape, np.float32) for shape in shapes))
        ranker.direct[0] = 1
        return ranker

    def chances(self, items: np.ndarray, signals: np.ndarray) -> np.ndarray:
        """They add up to 1 over each basket's candidates."""
        return self._forward(items, signals)[1]

    def _forward(self, items: np.ndarray, signals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        units = signals @ self.inner
        units += self.bias
        np.maximum(units, 0, out=units)
        return units, _shares(items, signals @ self.direct + units @ self.outer)

    def gradient(self, items: np.ndarray, signals: np.ndarray, answers: np.ndarray) -> "Ranker":
        """Of the mean of -log(the chance of the right column)."""
        units, errors = self._forward(items, signals)
        errors[np.arange(len(answers)), answers] -= 1
        errors = errors.ravel() / len(answers)
        signals, units = signals.reshape(-1, SIGNALS), units.reshape(len(errors), -1)
        blame = (units > 0) * errors[:, None]
        inner, bias = signals.T @ blame * self.outer, np.ones_like(errors) @ blame * self.outer
        return Ranker(errors @ signals, inner, bias, errors @ units)


def _shares(items: np.ndarray, merits: np.ndarray) -> np.ndarray:
    merits = np.where(items == NO_ITEM, -1e30, merits)
    odds = np.exp(merits - merits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def train_ranker(
    items: np.ndarray,
    signals: np.ndarray,
    answers: np.ndarray,
    evidence: int,
    random: np.random.Generator,
) -> Ranker:
    """The fewer baskets of `evidence`, the nearer it stays to the untrained ranker.

    `answers` has the right column of each row. `signals` is overwritten.
    """
    plain = Ranker.untrained()
    if not len(answers):
        return plain
    some = slice(None, None, len(answers) // 1000 + 1)
    sample = signals[some][items[some] != NO_ITEM].astype(np.float64)
    shares = np.full(len(sample), 1 / len(sample))
    centre = shares @ sample
    # A signal that hardly varied here must not be magnified when it does vary.
    spread = np.sqrt(np.maximum(shares @ (sample * sample) - centre**2, 0.3**2)).astype(np.float32)
    centre = centre.astype(np.float32)
    signals -= centre
    signals /= spread
    plain.direct[0] = spread[0]
    if evidence < _EVIDENCE_FOR_UNITS:
        ranker = plain._replace(direct=_by_newton(plain.direct, items, signals, answers, evidence))
    else:
        ranker = _by_adam(plain, items, signals, answers, evidence, random)
    inner = ranker.inner / spread[:, None]
    return Ranker(ranker.direct / spread, inner, ranker.bias - centre @ inner, ranker.outer)


def _by_newton(
    plain: np.ndarray, items: np.ndarray, signals: np.ndarray, answers: np.ndarray, evidence: int
) -> np.ndarray:
    """The direct weights alone."""
    weights, penalty = plain.copy(), _PENALTY / evidence
    flat, wanted = signals.reshape(-1, SIGNALS), signals[np.arange(len(answers)), answers]
    for _ in range(_MOST_ROUNDS):
        chances = _shares(items, (flat @ weights).reshape(items.shape))
        expected = (chances[:, None] @ signals)[:, 0]
        slope = (expected - wanted).mean(axis=0) + penalty * (weights - plain)
        weighted = flat * np.sqrt(chances).reshape(-1, 1)
        curvature = (weighted.T @ weighted - expected.T @ expected) / len(answers)
        step = np.linalg.solve(curvature + penalty * np.eye(SIGNALS), slope)
        size = np.sqrt(max(step @ slope, 0))
        weights -= step / max(size, 1)  # A long step could overshoot.
        if size**2 < _CLOSE_ENOUGH:
            break
    return weights


def _by_adam(
    plain: Ranker,
    items: np.ndarray,
    signals: np.ndarray,
    answers: np.ndarray,
    evidence: int,
    random: np.random.Generator,
) -> Ranker:
    ranker = Ranker(*(part.copy() for part in plain))
    ranker.inner[:] = random.normal(0, SIGNALS**-0.5, ranker.inner.shape)
    means, squares = ([np.zeros_like(part) for part in ranker] for _ in range(2))
    steps = max(_EPOCHS * len(answers) // _BATCH, _LEAST_STEPS)
    order = np.resize(random.permutation(len(answers)), (steps, _BATCH))
    with progress("Learning to rank"):
        for step, rows in enumerate(order, 1):
            rate = _RATE * min(step / 20, 1 - (step - 1) / steps)
            slopes = ranker.gradient(items[rows], signals[rows], answers[rows])
            for part, rest, slope, mean, square in zip(
                ranker, plain, slopes, means, squares, strict=True
            ):
                slope += _PENALTY / evidence * (part - rest)
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                part -= rate * mean / (np.sqrt(square / (1 - 0.99**step)) + 1e-6)
    return ranker
