"""A codebook's matches in the token stream. Within one code, a token is in one match at most."""

import numpy as np

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, listed, warn
from textbasket.execution.kernels import lean_kernel
from textbasket.text.coding.codebooks import Codebook, Entry
from textbasket.text.queries.matching import Matcher, Matches
from textbasket.text.queries.parsing import Query, as_queries
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens


class Coder:
    def __init__(self, book: Codebook, words: Words) -> None:
        self.codes = book.codes
        self.entries, queries = _usable(book, words)
        numbers = {code: number for number, code in enumerate(book.codes)}
        self.code_of = np.array([numbers[code] for code, _ in self.entries], np.int32)
        self.excludes = np.array([pattern[0] == "-" for _, pattern in self.entries])
        self._matcher = Matcher(queries, words)
        # Each code in turn: its exclusions, and then its patterns from the longest.
        places = np.where(self.excludes, 0, self._matcher.lengths.max() + 1 - self._matcher.lengths)
        ranks = np.unique(self.code_of.astype(np.int64) << 32 | places, return_inverse=True)[1]
        self._turns = ranks.astype(np.min_scalar_type(ranks.max()))

    def matches(self, tokens: Tokens) -> tuple[Matches, np.ndarray]:
        """The matches that count, whose `queries` are places in `entries`; and how often each
        entry matched, before any gave way to another."""
        found = self._matcher.matches(tokens)
        order = np.argsort(self._turns[found.queries], kind="stable")
        claims, kept = np.full(len(tokens.ids), -1, np.int32), np.zeros(len(order), bool)
        _claim(order, *found, self.code_of, self.excludes, claims, kept)
        return found.take(kept), np.bincount(found.queries, minlength=len(self.entries))


def _usable(book: Codebook, words: Words) -> tuple[list[Entry], list[Query]]:
    patterns = list(dict.fromkeys(pattern for _, pattern in book.entries))
    bare = [pattern.removeprefix("-") for pattern in patterns]
    queries = dict(zip(patterns, as_queries(bare, words), strict=True))
    faulty = {pattern: query.fault for pattern, query in queries.items() if query.fault}
    entries = [entry for entry in book.entries if entry.pattern not in faulty]
    if faulty and (book.unusable is None or not entries):
        code, pattern = next(entry for entry in book.entries if entry.pattern in faulty)
        raise DataError(f"{book.name}: the pattern {pattern!r} of {code} {faulty[pattern]}.")
    if skipped := [*(book.unusable or ()), *faulty]:
        said = f"Left out {counted(len(skipped), 'entry', 'entries')} of {book.name}"
        warn(
            f"{said} with a condition or with signs for words: {listed(list(map(repr, skipped)))}.",
            public=f"{said}.",
        )
    return entries, [queries[pattern] for _, pattern in entries]


@lean_kernel
def _claim(
    order: np.ndarray,
    firsts: np.ndarray,
    lasts: np.ndarray,
    entries: np.ndarray,
    code_of: np.ndarray,
    excludes: np.ndarray,
    claims: np.ndarray,
    kept: np.ndarray,
) -> None:
    """`claims` has the last code that took each token."""
    for match in order:
        code, is_free = code_of[entries[match]], True
        for token in range(firsts[match], lasts[match] + 1):
            is_free &= claims[token] != code
        if is_free or excludes[entries[match]]:
            for token in range(firsts[match], lasts[match] + 1):
                claims[token] = code
            kept[match] = not excludes[entries[match]]
