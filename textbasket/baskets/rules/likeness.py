"""Whether the two sides of a rule share a word, as ten colours of one product do."""

import re

import numpy as np
import pyarrow as pa

from textbasket.baskets.ragged import Ragged


def words_of(names: pa.Array) -> Ragged:
    numbers: dict[str, int] = {}
    lists = [
        [numbers.setdefault(word, len(numbers)) for word in _words(name)]
        for name in names.to_pylist()
    ]
    members = np.array([number for words in lists for number in words], np.int32)
    return Ragged.of_lengths(np.array([len(words) for words in lists], np.int64), members)


def _words(name: str) -> list[str]:
    pieces = re.split(r"[\s!-&(-/:-@\[-`{-~–—]+", name.casefold())
    return [piece for piece in pieces if any(map(str.isalpha, piece))]


def share_a_word(words: Ragged, left: Ragged, right: Ragged) -> np.ndarray:
    """For each pair of lists of items."""

    def keys(side: Ragged) -> np.ndarray:
        spelt = words.take(side.members)
        return side.rows()[spelt.rows()].astype(np.int64) << 32 | spelt.members

    left_keys = keys(left)
    shared = np.zeros(len(left), bool)
    shared[left_keys[np.isin(left_keys, keys(right))] >> 32] = True
    return shared
