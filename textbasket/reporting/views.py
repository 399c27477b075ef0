"""Tables as bars, charts and tabs. Reports and single stages' pages share them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.sections import Chart
from textbasket.reporting.axes import on_true_axis
from textbasket.reporting.blocks import MOST_ROWS, Browser, Quote, Quotes, Ranks, Tab
from textbasket.reporting.wording import percent
from textbasket.text.entities.kinds import label_kind
from textbasket.writing.display import shown

_KINDS_OF_NAME = {"person": "People", "place": "Places", "organisation": "Organisations"}
_MOST_TOPICS = 60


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
    rows = counts.slice(0, MOST_ROWS).to_pylist()
    # Where the texts give names a capital, a word with none, such as "max", is seldom one.
    capitals = 2 * sum(row["text"].islower() for row in rows) < len(rows)
    for row in rows:
        symbols = any(unicodedata.category(mark).startswith("S") for mark in row["text"])
        if not (symbols or (capitals and row["text"].islower())):
            kinds[row["text"]][_KINDS_OF_NAME.get(label_kind(row["label"]), "")] += row["count"]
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


def topic_label(topic: Mapping[str, Any]) -> str:
    """For a row of the table `topics`."""
    return f"{topic['topic']}. {topic['name']}"


def topic_browser(
    tables: Mapping[str, pa.Table], quotes: Mapping[int, Sequence[Quote]] | None = None
) -> Browser:
    """`quotes` takes the place of each topic's typical texts. A topic of no text is left out."""
    terms, typical = _by_topic(tables["terms"]), _by_topic(tables["typical"])
    groups = _by_topic(tables["groups"]) if "groups" in tables else {}
    keys = list(takewhile("topic".__ne__, tables["groups"].column_names)) if groups else []
    word = real_words(tables["terms"])
    tabs = []
    for topic in tables["topics"].slice(0, _MOST_TOPICS).to_pylist():
        number = topic["topic"]
        if not (topic["name"] and typical[number]):
            continue
        words, shares = ([row[name] for row in terms[number]] for name in (word, "weight"))
        own = [_marked(row["excerpt"], row["doc"], words) for row in typical[number][:3]]
        texts = own if quotes is None else quotes.get(number, ())
        blocks = [
            ranks("Its commonest words", pa.table({word: words, "share": shares}), word, "share"),
            Quotes("Typical texts", texts) if texts else None,
            shares_chart(groups[number], keys, "% of the average document") if groups else None,
        ]
        figure = percent(topic["word_share"])
        tabs.append(Tab(topic_label(topic), figure, [block for block in blocks if block]))
    return Browser("Topics", tabs)


def _marked(text: str, source: str, words: Sequence[str]) -> Quote:
    matches = re.finditer(rf"\b(?:{'|'.join(map(re.escape, words))})\b", text, re.IGNORECASE)
    return Quote(text, source, [match.span() for match in matches if match[0]])


def shares_chart(rows: Sequence[Mapping[str, Any]], keys: Sequence[str], unit: str) -> Chart:
    """Each row has a group's `keys`, and its share between a low and a high."""
    rows = [row for row in rows if row["share"] is not None]
    share, low, high = (
        [round(100 * row[one], 1) for row in rows] for one in ("share", "low", "high")
    )
    groups = [", ".join(str(row[key]) for key in keys) for row in rows]
    by = " and ".join(keys)
    title = f"Its share by {by}, with 95% intervals"
    chart = Chart("bar", title, groups, {unit: share}, y_label=unit, bounds={unit: (low, high)})
    return on_true_axis(chart, by)


def _by_topic(table: pa.Table) -> dict[int, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for row in table.filter(pc.less_equal(table["topic"], _MOST_TOPICS)).to_pylist():
        rows[row["topic"]].append(row)
    return rows
