"""The default order of rules: strong evidence first, and many different items near the top."""

import numpy as np

from textbasket.baskets.ragged import Ragged
from textbasket.execution.kernels import lean_kernel

_VARIED_RULES = 1000
_Z = 1.96


def rule_scores(both: np.ndarray, antecedent: np.ndarray, baseline: np.ndarray) -> np.ndarray:
    """What a rule covers, times what it surely adds to the best simpler explanation."""
    spread = _Z * np.sqrt(both * (antecedent - both) / antecedent + _Z**2 / 4)
    wilson_lower_bound = (both + _Z**2 / 2 - spread) / (antecedent + _Z**2)
    return np.asarray(both * np.log(wilson_lower_bound / baseline))


def varied_order(scores: np.ndarray, itemset_of_rule: np.ndarray, itemsets: Ragged) -> np.ndarray:
    """Each itemset's best rule may lead. From the best thousand of those, the best is taken
    again and again, and each time the scores of rules that share its items are halved. The
    others follow by score."""
    by_score = _falling(scores)
    leaders = _leaders(by_score[: np.count_nonzero(scores > 0)], itemset_of_rule)
    lists = itemsets.take(itemset_of_rule[by_score[leaders]])
    holders = Ragged.of_pairs(lists.members, lists.rows(), int(lists.members.max(initial=0)) + 1)
    # As logarithms, so that a thousand halvings do not reach zero.
    merit, picks = np.log2(scores[by_score[leaders]]), np.empty(len(leaders), np.int64)
    _pick(lists.offsets, lists.members, holders.offsets, holders.members, merit, picks)
    return np.concatenate([by_score[leaders[picks]], np.delete(by_score, leaders)])


def short_first(scores: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """By score, halved for each item of the antecedent after its second."""
    return _falling(np.where(scores > 0, scores / 2.0 ** np.maximum(lengths - 2, 0), scores))


@lean_kernel
def _pick(
    offsets: np.ndarray,
    items: np.ndarray,
    holder_offsets: np.ndarray,
    holders: np.ndarray,
    merit: np.ndarray,
    picks: np.ndarray,
) -> None:
    for turn in range(len(picks)):
        pick, best = 0, -np.inf
        for rule in range(len(merit)):
            if merit[rule] > best:
                pick, best = rule, merit[rule]
        picks[turn], merit[pick] = pick, -np.inf
        for place in range(offsets[pick], offsets[pick + 1]):
            for index in range(holder_offsets[items[place]], holder_offsets[items[place] + 1]):
                merit[holders[index]] -= 1


def _falling(scores: np.ndarray) -> np.ndarray:
    """A stable order by falling score, at single precision: that leaves room for the row's
    number in one integer, and NumPy sorts those several times faster than it argsorts."""
    bits = (-scores).astype(np.float32).view(np.int32).astype(np.int64)
    keys = (bits ^ (bits >> 31 & 0x7FFFFFFF)) << 32 | np.arange(len(scores))
    keys.sort()
    return keys & 0xFFFFFFFF


def _leaders(by_score: np.ndarray, itemset_of_rule: np.ndarray) -> np.ndarray:
    """The places in `by_score` of the first rule of each of the first thousand itemsets."""
    size = 4 * _VARIED_RULES
    while True:
        _, firsts = np.unique(itemset_of_rule[by_score[:size]], return_index=True)
        if len(firsts) >= _VARIED_RULES or size >= len(by_score):
            return np.sort(firsts)[:_VARIED_RULES]
        size *= 8
