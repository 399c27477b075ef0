"""A codebook's matches in the token stream. Within one code, a token is in one match at most."""

import numpy as np
import pyarrow.compute as pc

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, warn
from textbasket.execution.kernels import lean_kernel
from textbasket.text.coding.codebooks import Codebook
from textbasket.text.queries.matching import Matcher, Matches
from textbasket.text.queries.parsing import Queries, as_queries
from textbasket.text.words.forms import flags
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens


class Coder:
    def __init__(self, book: Codebook, words: Words) -> None:
        book, queries = _usable(book, words)
        self.codes, self.patterns, self.code_of = book.codes, book.patterns, book.code_of
        self.excludes = flags(pc.starts_with(self.patterns, "-"))
        self._matcher = Matcher(queries, words)
        # Each code in turn: its exclusions, and then its patterns from the longest.
        places = np.where(self.excludes, 0, self._matcher.lengths.max() + 1 - self._matcher.lengths)
        ranks = np.unique(self.code_of.astype(np.int64) << 32 | places, return_inverse=True)[1]
        self._turns = ranks.astype(np.min_scalar_type(ranks.max()))

    def matches(self, tokens: Tokens) -> tuple[Matches, np.ndarray]:
        """The matches that count, whose `queries` are places in `patterns`; and how often each
        pattern matched, before any gave way to another."""
        found = self._matcher.matches(tokens)
        order = np.argsort(self._turns.take(found.queries), kind="stable")
        claims, kept = np.full(len(tokens.ids), -1, np.int32), np.zeros(len(order), bool)
        _claim(order, *found, self.code_of, self.excludes, claims, kept)
        matched = np.bincount(found.queries, minlength=len(self.patterns))
        return found.take(np.flatnonzero(kept)), matched


def _usable(book: Codebook, words: Words) -> tuple[Codebook, Queries]:
    queries = as_queries(pc.replace_substring_regex(book.patterns, "^-", ""), words)
    faulty = list(queries.faults)
    if faulty and (book.unusable is None or len(faulty) == len(book.patterns)):
        pattern, code = book.patterns[faulty[0]].as_py(), book.codes[book.code_of[faulty[0]]]
        fault = queries.faults[faulty[0]]
        raise DataError(f"{book.name}: the pattern {pattern!r} of {code} {fault}.")
    named = book.patterns.take(np.array(faulty, int)).unique().to_pylist()
    if skipped := [*(book.unusable or ()), *named]:
        said = f"Left out {counted(len(skipped), 'entry', 'entries')} of {book.name}"
        warn(
            f"{said} with a condition or with signs for words: {listed(list(map(repr, skipped)))}.",
            public=f"{said}.",
        )
    if not faulty:
        return book, queries
    kept = np.delete(np.arange(len(book.patterns)), faulty)
    sound = Codebook(book.name, book.codes, book.patterns.take(kept), book.code_of[kept])
    return _usable(sound, words)


@lean_kernel
def _claim(
    order: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    patterns: np.ndarray,
    code_of: np.ndarray,
    excludes: np.ndarray,
    claims: np.ndarray,
    kept: np.ndarray,
) -> None:
    """`claims` has the last code that took each token."""
    for match in order:
        code, is_free = code_of[patterns[match]], True
        for token in range(firsts[match], lasts[match] + 1):
            is_free &= claims[token] != code
        if is_free or excludes[patterns[match]]:
            for token in range(firsts[match], lasts[match] + 1):
                claims[token] = code
            kept[match] = not excludes[patterns[match]]
