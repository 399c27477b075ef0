"""A Project Gutenberg book without the header and the licence that are wrapped around it."""

import re

_START = re.compile(
    r"(?i)(?<![^\r\n])[ \t]*(?:\*{3} ?START OF TH(?:E|IS) PROJECT GUTENBERG[^*]{0,300}\*{3}"
    r"|\*END\* ?THE SMALL PRINT![^\r\n]*)"
)
_END = re.compile(
    r"(?i)(?<![^\r\n])[ \t]*(?:\*{3} ?)?END OF "
    r"(?:TH(?:E|IS) )?PROJECT GUTENBERG(?:['’]S|,? E-?(?:BOOK|TEXT))"
)
_CREDITS = re.compile(
    r"\s*(?:Produced by|E-?text prepared by|This e-?(?:book|text) was (?:produced|prepared) by)"
    r"(?:[^\r\n]*\S[ \t]*(?:\r\n?|\n)){1,6}(?=[ \t]*[\r\n])"
)
_NAMED_WITHIN = 1000


def names_gutenberg(text: str) -> bool:
    """Whether it begins as such a book does."""
    return "project gutenberg" in text[:_NAMED_WITHIN].lower()


def without_licence(text: str) -> str:
    """The book, or each of several that were joined. Its lines keep their numbers."""
    starts = list(_START.finditer(text)) if names_gutenberg(text) else []
    if not starts:
        return text
    pieces, done = [], 0
    for start, limit in zip(starts, [*(one.start() for one in starts[1:]), len(text)], strict=True):
        first = (_CREDITS.match(text, start.end(), limit) or start).end()
        end = _END.search(text, first, limit)
        last = end.start() if end else limit
        pieces += [re.sub(r"[^\r\n\f]+", "", text[done:first]), text[first:last]]
        done = last
    return "".join(pieces)
