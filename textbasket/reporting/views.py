"""Any stage's tables as blocks: a picture where one helps, and then the tables themselves."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.pictures import Bars, OnePicture, Picture
from textbasket.core.result import Result
from textbasket.core.sections import Chart, Findings
from textbasket.reporting.basket_views import (
    chance_warnings,
    leading_items,
    pair_heat_map,
    rules_view,
)
from textbasket.reporting.blocks import MOST_ROWS, Block, Browser, Quote, Quotes, Ranks, Tab, Table
from textbasket.reporting.page.shown_sections import blocks_of
from textbasket.reporting.privacy import anonymous, personal_columns
from textbasket.reporting.wording import percent
from textbasket.text.entities.kinds import label_kind
from textbasket.writing.display import shown
from textbasket.writing.frames import to_frame

_RULE_COLUMNS = {"antecedent", "consequent", "count", "support", "confidence", "lift"}
_KINDS_OF_NAME = {"person": "People", "place": "Places", "organisation": "Organisations"}
_MOST_TOPICS = 60


def stage_blocks(result: Result) -> list[Block]:
    stage = result.call.stage if result.call else None
    whose = stage.name if stage and stage.built_in else ""
    tables = {name: result.table(name) for name in result.names}
    result.personal = tuple(personal_columns(result, tables))
    tables = anonymous(tables, result.personal)
    most = MOST_ROWS if len(tables) <= 3 else MOST_ROWS // 2
    main, *others = (
        Table(name.replace("_", " ").capitalize(), table, whose, most=most, folded=place > 0)
        for place, (name, table) in enumerate(tables.items())
    )
    pictures = _each(stage.picture) if stage and stage.picture and len(main.table) else ()
    with result.guard():
        drawn = (_pictured(one, main, tables) for one in pictures)
        return [*chance_warnings(result.notes), *next(filter(None, drawn), [main]), *others]


def _each(picture: Picture) -> Sequence[OnePicture]:
    return [picture] if isinstance(picture, str | Bars) or callable(picture) else picture


def _pictured(picture: OnePicture, main: Table, tables: Mapping[str, pa.Table]) -> list[Block]:
    """The picture and the main table, or nothing if it does not fit.

    With --by, a table's first column is the group, and one picture would mix the groups up.
    """
    columns = main.table.column_names
    match picture:
        case Bars(label, value) if columns[0] == label and value in columns:
            return [ranks(f"The first rows, by {value}", main.table, label, value), main]
        case "rules" if _RULE_COLUMNS.issubset(columns):
            return [rules_view(main)]
        case "pairs" if columns[0] == "item_a":
            caption = (
                "Each number is a pair's adjusted lift. A blank is a pair that the table lacks."
            )
            items = leading_items(main.table)
            return [pair_heat_map(main.table, items, "Items of the first pairs", caption), main]
        case "topics":
            return [topic_browser(tables), main]
        case "names" if tables["counts"].column_names[0] == "text":
            return [*name_ranks(tables["counts"]), main]
        case _ if callable(picture):
            drawn = picture({name: to_frame(table) for name, table in tables.items()})
            found = Findings(charts=[drawn]) if isinstance(drawn, Chart) else drawn
            return [*blocks_of(found), main] if found else []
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


def topic_words(tables: Mapping[str, pa.Table]) -> dict[int, list[str]]:
    """Each topic's most telling words."""
    word = real_words(tables["distinctive"])
    return {n: [row[word] for row in rows] for n, rows in _by_topic(tables["distinctive"]).items()}


def topic_browser(tables: Mapping[str, pa.Table]) -> Browser:
    terms, typical = _by_topic(tables["terms"]), _by_topic(tables["typical"])
    groups = _by_topic(tables["groups"]) if "groups" in tables else {}
    word = real_words(tables["terms"])
    tabs = []
    for topic in tables["topics"].slice(0, _MOST_TOPICS).to_pylist():
        number = topic["topic"]
        weights = pa.Table.from_pylist(terms[number], tables["terms"].schema).select([word])
        weights = weights.append_column("share", [[row["weight"] for row in terms[number]]])
        quotes = [Quote(row["excerpt"], row["doc"]) for row in typical[number][:3]]
        blocks = [
            ranks("Its commonest words", weights, word, "share"),
            Quotes("Typical texts", quotes),
            _shares(groups[number]) if groups else None,
        ]
        label = f"{number}. {topic['name']}"
        tabs.append(Tab(label, percent(topic["word_share"]), [block for block in blocks if block]))
    return Browser("Topics", tabs)


def _shares(rows: list[dict[str, Any]]) -> Chart:
    keys, unit = list(takewhile("topic".__ne__, rows[0])), "% of the average document"
    rows = [row for row in rows if row["share"] is not None]
    share, low, high = (
        [round(100 * row[one], 1) for row in rows] for one in ("share", "low", "high")
    )
    groups = [", ".join(str(row[key]) for key in keys) for row in rows]
    title = f"Its share by {' and '.join(keys)}, with 95% intervals"
    return Chart("bar", title, groups, {unit: share}, y_label=unit, bounds={unit: (low, high)})


def _by_topic(table: pa.Table) -> dict[int, list[dict[str, Any]]]:
    rows = defaultdict(list)
    for row in table.filter(pc.less_equal(table["topic"], _MOST_TOPICS)).to_pylist():
        rows[row["topic"]].append(row)
    return rows
