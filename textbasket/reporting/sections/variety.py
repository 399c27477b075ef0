"""Choosing rules for sentences, so that ten colours of one product do not fill the findings."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa

from textbasket.baskets.rules.likeness import words_of

SIDES = ("antecedent", "consequent")
MEASURES = ("count", "support", "confidence", "lift", "adjusted_lift")
_WORTH_A_SENTENCE = 1.2
"""An adjusted lift."""


def are_alike(rule: dict[str, Any]) -> bool:
    left, right = _word_sets(" ".join(rule[side]) for side in SIDES)
    return bool(left & right)


def _word_sets(texts: Iterable[str]) -> list[set[int]]:
    words = words_of(pa.array(list(texts), pa.string()))
    return [set(some.tolist()) for some in np.split(words.members, words.offsets[1:-1])]


def varied(ranked: Iterable[dict[str, Any]], most: int) -> list[dict[str, Any]]:
    """The first rules whose left sides are unlike any product named before."""
    chosen: list[dict[str, Any]] = []
    named: list[str] = []
    for rule in ranked:
        own, earlier = _word_sets([" ".join(rule["antecedent"]), " ".join(named)])
        is_new = not (own & earlier or set(rule["antecedent"]) & set(named))
        if is_new and rule["adjusted_lift"] >= _WORTH_A_SENTENCE:
            chosen.append(rule)
            named += [*rule["antecedent"], *rule["consequent"]]
        if len(chosen) == most:
            break
    return chosen
