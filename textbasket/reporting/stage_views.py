"""Any stage's tables as blocks: a picture where one helps, and then the tables themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.pictures import Bars, OnePicture, Picture
from textbasket.core.result import Result
from textbasket.core.sections import Chart, Findings
from textbasket.reading.values.keys import group_columns
from textbasket.reporting.basket_views import (
    chance_warnings,
    leading_items,
    pair_heat_map,
    rules_view,
)
from textbasket.reporting.blocks import MOST_ROWS, Block, Browser, Choice, Tab, Table, Text
from textbasket.reporting.model_views import class_views, learning_curve, vector_map, verdicts
from textbasket.reporting.page.shown_sections import blocks_of
from textbasket.reporting.privacy import anonymous, personal_columns
from textbasket.reporting.views import name_ranks, ranks, shares_chart, topic_browser
from textbasket.reporting.wording import percent
from textbasket.writing.cells import is_list
from textbasket.writing.display import flat

_RULE_COLUMNS = {"antecedent", "consequent", "count", "support", "confidence", "lift"}
_OWN_GROUPS = ("topic", "class", "code", "cluster")
_MOST_TABS, _MOST_GROUPS = 40, 500
_TITLES = {"keyness": ("Used more than in the reference, by G²", "Used less, by G²")}
_ARROWS = "An arrow leads to what came later, and a comma joins what came together."


def stage_blocks(result: Result) -> list[Block]:
    stage = result.call.stage if result.call else None
    whose = stage.name if stage and stage.built_in else ""
    by = str(result.call.options.get("by") or "") if result.call else ""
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
        drawn = (_pictured(one, main, tables, by) for one in pictures)
        blocks = [*next(filter(None, drawn), [main]), *others]
    chosen = (_fairly_cut(one, by) if isinstance(one, Table) else one for one in blocks)
    return [*verdicts(result.notes), *chance_warnings(result.notes), *chosen]


def _each(picture: Picture) -> Sequence[OnePicture]:
    return [picture] if isinstance(picture, str | Bars) or callable(picture) else picture


def _group_numbers(table: pa.Table, keys: Sequence[str]) -> np.ndarray:
    """In the order in which the groups first appear."""
    if not keys:
        return np.zeros(len(table), int)
    columns = (flat(table[key]).cast(pa.string()).fill_null("") for key in keys)
    return np.asarray(pc.dictionary_encode(pc.binary_join_element_wise(*columns, "\0")).indices)


def _fairly_cut(block: Table, by: str) -> Table:
    """A page that can't hold every row takes from each group in turn, and from both ends."""
    table = block.table
    if not isinstance(table, pa.Table) or not len(table):
        return block
    keys = group_columns(table, by) or [
        name for name in table.column_names[:1] if name in _OWN_GROUPS
    ]
    two_ended = "g2" in table.column_names and (pc.min(table["g2"]).as_py() or 0) < 0
    if not (keys or two_ended):
        return block
    groups = _group_numbers(table, keys)
    sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
    depth = np.empty(len(table), int)
    depth[order] = np.arange(len(table)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    if two_ended:
        depth = np.minimum(depth, sizes[groups] - 1 - depth)
    how = (
        "{}: the first"
        + " and the last" * two_ended
        + f" of each {' and '.join(keys)}" * bool(keys)
    )
    rows = np.argsort(depth, kind="stable")[: block.most].tolist()
    return replace(block, choice=Choice(rows, how))


def _pictured(
    picture: OnePicture, main: Table, tables: Mapping[str, pa.Table], by: str
) -> list[Block]:
    """The picture and the main table, or nothing if it does not fit."""
    columns, keys = main.table.column_names, group_columns(main.table, by)
    match picture:
        case Bars(label, value) if label in columns[len(keys) :][:1] and value in columns:
            return _with_bars(picture, main, keys)
        case "rules" if _RULE_COLUMNS.issubset(columns):
            return [rules_view(_fairly_cut(main, by))]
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
        case "codes" if keys and {"code", "share", "low", "high"}.issubset(columns):
            return [_code_browser(main.table, keys), main]
        case "classes" if "confusion" in tables:
            return [main, *class_views(tables), learning_curve(tables)]
        case "learning":
            return [main, learning_curve(tables)]
        case "copies" if "groups" in tables:
            return [
                ranks("The texts with most copies", tables["groups"], "text", "documents"),
                main,
            ]
        case "vectors":
            return [vector_map(main.table), replace(main, most=MOST_ROWS // 50, folded=True)]
        case _ if callable(picture):
            from textbasket.writing.frames import to_frame  # pandas is slow to import.

            drawn = picture({name: to_frame(table) for name, table in tables.items()})
            found = Findings(charts=[drawn]) if isinstance(drawn, Chart) else drawn
            return [*blocks_of(found), main] if found else []
    return []


def _with_bars(bars: Bars, main: Table, keys: Sequence[str]) -> list[Block]:
    """With --by, each group has its own bars."""
    first, *rest = _singles_last(main, bars.label)
    if not keys:
        return [*_ends(bars, first), first, *rest]
    groups = _group_numbers(first.table, keys)
    count = int(groups.max()) + 1
    parts = (first.table.filter(groups == group) for group in range(count * (count <= _MOST_TABS)))
    tabs = [
        Tab(
            ", ".join(str(part[key][0]) for key in keys),
            "",
            _ends(bars, replace(first, table=part)),
        )
        for part in parts
    ]
    return [Browser(" and ".join(keys), tabs) if tabs else None, first, *rest]


def _singles_last(block: Table, label: str) -> list[Table]:
    """Single items are the commonest sets and patterns, and say the least."""
    column = block.table[label].combine_chunks()
    if not is_list(column.type):
        return [block]
    ends = column.offsets.to_numpy()
    if is_list(column.type.value_type):
        ends = column.values.offsets.to_numpy()[ends]
    several = np.diff(ends) > 1
    if several.all() or not several.any():
        return [block]
    return [
        replace(
            block, title=f"{block.title} of two or more items", table=block.table.filter(several)
        ),
        replace(block, title="Single items", table=block.table.filter(~several), folded=True),
    ]


def _ends(bars: Bars, block: Table) -> list[Block]:
    """The first rows and, where the values fall below zero, the last ones too."""
    label, value, table = bars.label, bars.value, block.table
    measure = value.replace("_", " ")
    usual = f"The first rows, by {measure}", f"The other end: the lowest {measure}"
    high, low = _TITLES.get(block.stage, usual)
    caption = _ARROWS * (block.stage == "sequences")
    below = pc.less(table[value], 0)
    falling = table.filter(below).sort_by(value)
    first = table.filter(pc.invert(below))
    found = [
        ranks(high, first, label, value, caption),
        ranks(low, falling, label, value),
    ]
    return list(filter(None, found))


def _code_browser(table: pa.Table, keys: Sequence[str]) -> Block:
    codes = _group_numbers(table, ["code"])
    if np.bincount(codes).max() > _MOST_GROUPS:
        return Text(f"A chart can't show more than {_MOST_GROUPS} groups.", aside=True)
    tabs = []
    for code in range(min(codes.max() + 1, _MOST_TABS)):
        rows = table.filter(codes == code).to_pylist()
        share = sum(row["documents"] for row in rows) / sum(row["n"] for row in rows)
        chart = shares_chart(rows, keys, "% of the documents")
        tabs.append(Tab(rows[0]["code"], percent(share), [chart]))
    return Browser("Codes", tabs)
