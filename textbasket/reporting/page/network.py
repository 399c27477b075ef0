"""A network drawn on a staggered grid, where no two names can overlap."""

from collections.abc import Iterable

from textbasket.reporting.blocks import Link

_MOST_NODES, _MOST_LINKS, _MOST_LINKS_OF_NODE = 28, 34, 5
_COLUMNS, _WIDTH, _HEIGHT = 6, 168, 96
_BOX_WIDTH, _BOX_HEIGHT = 132, 36
_STEPS = 10_000


def legible(links: Iterable[Link]) -> list[Link]:
    """The first links, as many as a picture can hold, and one for each pair."""
    kept: list[Link] = []
    neighbours: dict[str, set[str]] = {}
    for link in links:
        ends = {link.start, link.end}
        crowded = any(len(neighbours.get(end, ())) >= _MOST_LINKS_OF_NODE for end in ends)
        known = link.end in neighbours.get(link.start, ())
        if len(ends) == 2 and not (crowded or known) and len(ends | {*neighbours}) <= _MOST_NODES:
            neighbours.setdefault(link.start, set()).add(link.end)
            neighbours.setdefault(link.end, set()).add(link.start)
            kept.append(link)
        if len(kept) == _MOST_LINKS:
            break
    return kept
