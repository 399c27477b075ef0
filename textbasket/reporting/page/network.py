"""A network drawn on a staggered grid, where no two names can overlap."""

import math
import random
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from textbasket.reporting.blocks import Link, Network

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


def drawing(network: Network) -> dict[str, Any]:
    names = list(dict.fromkeys(end for link in network.links for end in (link.start, link.end)))
    pairs = [(names.index(link.start), names.index(link.end)) for link in network.links]
    points = _placed(len(names), pairs)
    left, top = min(x for x, _ in points) - _WIDTH / 2, min(y for _, y in points) - 30
    points = [(x - left, y - top) for x, y in points]
    heaviest = max(link.weight for link in network.links)
    return {
        "width": max(x for x, _ in points) + _WIDTH / 2,
        "height": max(y for _, y in points) + 30,
        "box": (_BOX_WIDTH, _BOX_HEIGHT),
        "nodes": [
            {"x": x, "y": y, "name": name, "lines": _lines(name)}
            for name, (x, y) in zip(names, points, strict=True)
        ],
        "links": [
            {
                "path": _arc(points[start], points[end]),
                "width": round(1 + 3.5 * math.sqrt(link.weight / heaviest), 1),
                "tip": link.tip,
                "row": link.row,
            }
            for link, (start, end) in zip(network.links, pairs, strict=True)
        ],
    }


def _lines(name: str) -> list[str]:
    return textwrap.wrap(name, 17 if name.isupper() else 20, max_lines=2, placeholder="…")


def _placed(size: int, pairs: Sequence[tuple[int, int]]) -> list[tuple[float, float]]:
    """Simulated annealing: nodes swap cells to make the links short."""
    columns = min(_COLUMNS, size)
    cells = [
        (_WIDTH * (column + row % 2 / 2), float(_HEIGHT * row))
        for row in range(math.ceil(1.25 * size / columns))
        for column in range(columns)
    ]
    neighbours: list[list[int]] = [[] for _ in cells]
    for start, end in pairs:
        neighbours[start].append(end)
        neighbours[end].append(start)

    def cost(one: int, other: int) -> float:
        links = ((cells[a], cells[b]) for a in (one, other) for b in neighbours[a])
        # Within a row there is little room for a line, and a long one hides behind the boxes.
        return sum((math.dist(a, b) / _WIDTH) ** 2 * (1 + (a[1] == b[1])) for a, b in links)

    chance = random.Random(0)
    for step in range(_STEPS):
        one, other = int(chance.random() * size), int(chance.random() * len(cells))
        allowed = cost(one, other) + 2 * (1 - step / _STEPS) ** 2 * chance.expovariate(1)
        cells[one], cells[other] = cells[other], cells[one]
        if cost(one, other) > allowed:
            cells[one], cells[other] = cells[other], cells[one]
    return cells[:size]


def _arc(start: tuple[float, float], end: tuple[float, float]) -> str:
    """A slight curve, so that a long link passes by the nodes in line with it."""
    first, last = complex(*start), complex(*end)
    bend = (first + last) / 2 + (last - first) * (-0.12j if last.real >= first.real else 0.12j)
    first, last = _on_box(first, bend), _on_box(last, bend)
    bend = (bend + (first + last) / 2) / 2
    return "M{} Q{} {}".format(*(f"{at.real:.0f} {at.imag:.0f}" for at in (first, bend, last)))


def _on_box(centre: complex, towards: complex) -> complex:
    way = towards - centre
    return centre + way / max(
        abs(way.real) / (_BOX_WIDTH / 2 + 2), abs(way.imag) / (_BOX_HEIGHT / 2 + 2)
    )
