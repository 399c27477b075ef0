"""Running headers, footers and page numbers: lines that nearby pages repeat in the same place."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import median

# As shares of a page's height. Between the two, a line must also stand apart from the body.
_SURELY_MARGIN, _MAYBE_MARGIN = 0.07, 0.2
_MOST_LINES = 4
_NEARBY_PAGES = 4
_SAME_PLACE = 3  # Points.
# Type that is so much larger than the body's is a heading: near the edge, and further in.
_TITLE_SIZE, _HEADING_SIZE = 1.3, 1.15
_NUMBER = re.compile(r"(\d{1,9})")
_ROMAN = re.compile(r"(?i)\W*(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})\W*")


@dataclass(frozen=True)
class Line:
    """Heights are in points from the foot of the page."""

    text: str
    bottom: float
    top: float
    last_bottom: float
    """That of its last character, since a word that a hyphen parts joins two lines."""

    @cached_property
    def pieces(self) -> list[str]:
        """Wording and numbers by turns."""
        return _NUMBER.split("i" if _ROMAN.fullmatch(self.text) else " ".join(self.text.split()))


@dataclass(frozen=True)
class Page:
    lines: list[Line]
    height: float


def without_margins(pages: Sequence[Page]) -> list[list[Line]]:
    """Each page's own lines. Pages that have nothing else, such as labels, keep them all."""
    sizes = [line.top - line.bottom for page in pages for line in page.lines]
    usual_size = median(sizes) if sizes else 0
    running: set[int] = set()
    tops, feet = ([_edge(page, at_top, usual_size) for page in pages] for at_top in (True, False))
    both = [top + foot for top, foot in zip(tops, feet, strict=True)]
    for at_top, edges in ((True, tops), (False, feet)):
        for number, page in enumerate(pages):
            repeated = []
            for line in edges[number]:
                if not (_is_repeated(line, number, edges, at_top) or _is_folio(line, number, both)):
                    break
                repeated.append(line)
            while repeated and not _stands_apart(repeated, page, at_top):
                repeated.pop()
            running.update(map(id, repeated))
    own = [[line for line in page.lines if id(line) not in running] for page in pages]
    return own if any(own) else [page.lines for page in pages]


def _depth(line: Line, page: Page, at_top: bool) -> float:
    """How far it lies from that edge."""
    return page.height - line.top if at_top else line.bottom


def _edge(page: Page, at_top: bool, usual_size: float) -> list[Line]:
    """The lines that might be margin, from the edge inwards."""
    edge = []
    for line in sorted(page.lines, key=lambda line: _depth(line, page, at_top))[:_MOST_LINES]:
        share = _depth(line, page, at_top) / page.height
        largest = usual_size * (_TITLE_SIZE if share < _SURELY_MARGIN else _HEADING_SIZE)
        if share < _MAYBE_MARGIN and line.top - line.bottom <= largest:
            edge.append(line)
    return edge


def _nearby(number: int, edges: Sequence[list[Line]]) -> list[tuple[int, list[Line]]]:
    """Other pages' lines, each with how many pages on they are."""
    steps = range(max(-_NEARBY_PAGES, -number), min(_NEARBY_PAGES + 1, len(edges) - number))
    return [(step, edges[number + step]) for step in steps if step]


def _is_repeated(line: Line, number: int, edges: Sequence[list[Line]], at_top: bool) -> bool:
    same = numbered = 0
    for step, lines in _nearby(number, edges):
        beside = [one for one in lines if abs(one.bottom - line.bottom) <= _SAME_PLACE]
        same += any(_says_the_same(line, one, step) for one in beside)
        numbered += any(_counts_on(line, one, step) for one in beside)
    # A header may change with the chapter. At the foot, such a line could be a footnote.
    return same >= (1 if len(edges) <= _NEARBY_PAGES else 2) or (at_top and numbered > 2)


def _is_folio(line: Line, number: int, edges: Sequence[list[Line]]) -> bool:
    """A page's number alone, in any place, as on the first page of a chapter."""
    return line.pieces[::2] == ["", ""] and any(
        _counts_on(line, one, step) for step, lines in _nearby(number, edges) for one in lines
    )


def _says_the_same(line: Line, other: Line, pages_on: int) -> bool:
    """But for a number that goes up with the pages."""
    numbers = zip(line.pieces[1::2], other.pieces[1::2], strict=False)
    return line.pieces[::2] == other.pieces[::2] and all(
        int(theirs) - int(own) in (0, pages_on) for own, theirs in numbers
    )


def _counts_on(line: Line, other: Line, pages_on: int) -> bool:
    """Whether each begins or ends with its page's number."""
    return any(own + pages_on in _end_numbers(other) for own in _end_numbers(line))


def _end_numbers(line: Line) -> list[int]:
    words = line.text.split()
    return [int(word) for word in (words[0], words[-1]) if _NUMBER.fullmatch(word)]


def _stands_apart(margin: list[Line], page: Page, at_top: bool) -> bool:
    innermost = margin[-1]
    depth = _depth(innermost, page, at_top)
    if depth < _SURELY_MARGIN * page.height or _NUMBER.fullmatch(innermost.text.strip()):
        return True
    depths = (_depth(line, page, at_top) for line in page.lines if line not in margin)
    body = min((one for one in depths if one > depth), default=page.height)
    return body - depth > 1.6 * (innermost.top - innermost.bottom)
