"""Any stage's tables as blocks: a picture where one helps, and then the tables themselves."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.result import Result
from textbasket.core.sections import Chart
from textbasket.reporting.basket_views import leading_items, pair_heat_map, rules_view
from textbasket.reporting.blocks import MOST_ROWS, Block, Browser, Quotes, Ranks, Tab, Table
from textbasket.reporting.wording import percent
from textbasket.writing.display import shown

_RANKED = {
    "items": ("item", "count"),
    "itemsets": ("items", "count"),
    "sequences": ("pattern", "count"),
    "recommend": ("item", "confidence"),
    "terms": ("term", "count"),
    "ngrams": ("ngram", "count"),
    "collocations": ("phrase", "g2"),
    "keyness": ("term", "g2"),
    "informative": ("feature", "gain"),
    "cluster": ("cluster", "size"),
}
"""The columns to draw as bars. With --by, the first of them is not the table's first."""
_KINDS_OF_NAME = {
    "PERSON": "People", "PER": "People", "GPE": "Places", "LOC": "Places", "FAC": "Places",
    "ORG": "Organisations",
}  # fmt: skip
_MOST_TOPICS = 60


def stage_blocks(stage: str, result: Result) -> list[Block]:
    tables = {name: result.table(name) for name in result.names}
    most = MOST_ROWS if len(tables) <= 3 else MOST_ROWS // 2
    blocks = [
        Table(name.replace("_", " ").capitalize(), table, stage, most=most, folded=place > 0)
        for place, (name, table) in enumerate(tables.items())
    ]
    main = tables[result.main]
    if result.main == "rules" and stage in ("rules", "sequences"):
        return [rules_view(blocks[0]), *blocks[1:]]
    return [*(_pictures(stage, main, tables) if len(main) else []), *blocks]


def _pictures(stage: str, main: pa.Table, tables: Mapping[str, pa.Table]) -> list[Block]:
    first = main.column_names[0]
    if stage in _RANKED and first == _RANKED[stage][0] and _RANKED[stage][1] in main.column_names:
        return [ranks(f"The first rows, by {_RANKED[stage][1]}", main, *_RANKED[stage])]
    if stage == "cooccur" and first == "item_a":
        caption = "Each number is a pair's lift. A blank is a pair that the table lacks."
        return [pair_heat_map(main, leading_items(main), "Items of the first pairs", caption)]
    if stage == "topics":
        return [topic_browser(tables)]
    if stage == "entities" and tables["counts"].column_names[0] == "text":
        return list(name_ranks(tables["counts"]))
    return []


def ranks(
    title: str, table: pa.Table, label: str, value: str, caption: str = "", size: int = 12
) -> Ranks | None:
    """The table's first rows as bars."""
    head = table.slice(0, size).select([label, value]).drop_null()
    if not len(head):
        return None
    is_list = pa.types.is_nested(head[label].type)
    labels = shown(label, head[label]) if is_list else list(map(str, head[label].to_pylist()))
    return Ranks(title, labels, head[value].to_pylist(), shown(value, head[value]), caption)


def real_words(table: pa.Table) -> str:
    """The column to show: with --stem, whole words read better than stems."""
    return "word" if "word" in table.column_names else "term"


def name_ranks(counts: pa.Table) -> list[Ranks]:
    """Each name once, with all its mentions, under its likeliest kind. No name has a symbol."""
    kinds: dict[str, Counter[str]] = defaultdict(Counter)
    for row in counts.slice(0, MOST_ROWS).to_pylist():
        if not any(unicodedata.category(mark).startswith("S") for mark in row["text"]):
            kinds[row["text"]][_KINDS_OF_NAME.get(row["label"], "")] += row["count"]
    totals: dict[str, Counter[str]] = {kind: Counter() for kind in _KINDS_OF_NAME.values()}
    for name, given in kinds.items():
        # Pipelines often take a town for a person or a team, and seldom the reverse.
        kind = "Places" if 5 * given["Places"] >= given.total() else given.most_common(1)[0][0]
        totals.get(kind, Counter())[name] = given.total()
    leading = {kind: dict(some.most_common(10)) for kind, some in totals.items() if some}
    return [
        Ranks(kind, [*some], [*some.values()], [f"{n:,}" for n in some.values()], narrow=True)
        for kind, some in leading.items()
    ]


def histogram(title: str, sizes: np.ndarray, unit: str, counted_things: str) -> Chart:
    """Of whole numbers. The last bar takes the few that would squeeze all the others together."""
    low, reach = int(sizes.min()), int(np.percentile(sizes, 98))
    steps = (step * 10**power for power in range(12) for step in (1, 2, 5))
    step = next(step for step in steps if 24 * step >= reach - low)
    first, last = low // step, reach // step + 1
    counts = np.bincount(np.minimum(sizes // step, last) - first)
    labels = [
        f"{max(bar * step, low):,}"
        + ("+" if bar == last else f"–{(bar + 1) * step - 1:,}" if step > 1 else "")
        for bar in range(first, first + len(counts))
    ]
    return Chart("bar", title, labels, {counted_things: counts.tolist()}, unit, counted_things)


def topic_words(tables: Mapping[str, pa.Table]) -> dict[int, list[str]]:
    """Each topic's most telling words."""
    word = real_words(tables["distinctive"])
    return {n: [row[word] for row in rows] for n, rows in _by_topic(tables["distinctive"]).items()}


def topic_browser(tables: Mapping[str, pa.Table]) -> Browser:
    terms, typical = _by_topic(tables["terms"]), _by_topic(tables["typical"])
    groups = _by_topic(tables["groups"]) if "groups" in tables else {}
    telling, word = topic_words(tables), real_words(tables["terms"])
    tabs = []
    for topic in tables["topics"].slice(0, _MOST_TOPICS).to_pylist():
        number = topic["topic"]
        weights = pa.Table.from_pylist(terms[number], tables["terms"].schema).select([word])
        weights = weights.append_column("share", [[row["weight"] for row in terms[number]]])
        quotes = [(row["excerpt"], row["doc"]) for row in typical[number][:3]]
        blocks = [
            ranks("Its commonest words", weights, word, "share"),
            Quotes("Typical texts", quotes),
            _shares(groups[number]) if groups else None,
        ]
        label = f"{number}. {', '.join(telling.get(number, [])[:3])}"
        tabs.append(Tab(label, percent(topic["share"]), [block for block in blocks if block]))
    return Browser("Topics", tabs)


def _shares(rows: list[dict[str, Any]]) -> Chart:
    by = next(iter(rows[0]))
    rows = [row for row in rows if row["share"] is not None]
    shares = {"% of the text": [round(100 * row["share"], 1) for row in rows]}
    groups = [str(row[by]) for row in rows]
    return Chart("bar", f"Its share by {by}", groups, shares, y_label="% of the text")


def _by_topic(table: pa.Table) -> dict[int, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for row in table.filter(pc.less_equal(table["topic"], _MOST_TOPICS)).to_pylist():
        rows[row["topic"]].append(row)
    return rows
