"""A section's findings as plain data for the template."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from textbasket.core.errors import PluginError
from textbasket.core.sections import Chart, Findings
from textbasket.reporting import blocks
from textbasket.reporting.blocks import Sentence
from textbasket.reporting.page.glossary import heading, meaning
from textbasket.reporting.page.tables import table_data


@dataclass
class ShownSection:
    name: str
    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    headlines: dict[str, Sequence[Sentence]] = field(default_factory=dict)
    reason: str = ""
    """Why it has nothing to show."""
    caveats: dict[str, list[str]] = field(default_factory=dict)
    passages: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, title: str, findings: Findings) -> "ShownSection":
        layout = findings if isinstance(findings, blocks.Layout) else blocks.Layout()
        return cls(
            name,
            title,
            [_plain(block) for block in blocks_of(findings) if block],
            {topic: _in_pieces(some) for topic, some in layout.headlines.items() if some},
            caveats={topic: list(some) for topic, some in layout.caveats.items()},
            passages=list(map(vars, layout.passages)),
        )


def blocks_of(findings: Findings) -> list[blocks.Block]:
    if isinstance(findings.sentences, str):
        raise PluginError("The sentences must be a list of strings.", public=True)
    return [
        *(blocks.Text(str(sentence)) for sentence in findings.sentences),
        *(findings.blocks if isinstance(findings, blocks.Layout) else ()),
        *findings.charts,
        *(blocks.Table(str(caption), table) for caption, table in findings.tables.items()),
    ]


def _in_pieces(sentences: Sequence[Sentence | str]) -> Sequence[Sentence]:
    some = [sentences] if isinstance(sentences, str) else sentences
    return [(one,) if isinstance(one, str) else tuple(map(str, one)) for one in some]


def _plain(block: blocks.Block) -> dict[str, Any]:
    data: dict[str, Any]
    match block:
        case blocks.Table():
            data = _table(block)
        case blocks.Rules():
            tables = list(map(_table, (block.table, *block.subsets)))
            data = {"tables": tables, "meanings": tables[0].pop("meanings"), "lift": block.lift}
            data |= {"network": block.network and _plain(block.network)}
            data |= {"of_baskets": block.of_baskets}
        case blocks.Products():
            names, *figures = table_data(block.figures, entire=True)["columns"]
            data = {
                "names": [names["labels"][code] for code in names["codes"]],
                "figures": [
                    {key: one[key] for key in ("heading", "labels", "codes")} for one in figures
                ],
                "caption": block.figures.caption,
                "trend": block.trend and vars(block.trend) | {"values": _grid(block.trend.values)},
                "tables": [_table(table, of_products=True) for table in block.tables],
            }
        case blocks.Quotes():
            data = vars(block)
        case blocks.TextMap():
            x, y = np.round(np.array([block.x, block.y], float), 4).tolist()
            data = vars(block) | {"x": x, "y": y, "groups": list(map(str, block.groups))}
        case blocks.Browser():
            tabs = [vars(tab) | {"blocks": list(map(_plain, tab.blocks))} for tab in block.tabs]
            data = {"title": block.title, "tabs": tabs}
        case blocks.HeatMap():
            named = {name: name.replace("_", " ") for name in block.measures}
            data = asdict(block) | {"meanings": _meanings(named, "")}
        case blocks.Ranks():  # A plugin may give the columns of a DataFrame.
            data = vars(block) | {"values": list(map(float, block.values))}
            data |= {"labels": list(map(str, block.labels)), "shown": list(map(str, block.shown))}
        case Chart():
            data = vars(block) | _points(block) | {"shape": block.kind}
        case _:
            data = asdict(block)
    return data | {"kind": type(block).__name__}


def _table(block: blocks.Table, of_products: bool = False) -> dict[str, Any]:
    data = {key: getattr(block, key) for key in ("title", "caption", "folded", "empty")}
    data |= table_data(block, entire=of_products)
    if of_products:
        data["columns"][0]["hidden"] = True
    return data | {"kind": "Table", "meanings": _meanings(_measures(data["columns"]), block.stage)}


def _grid(rows: Sequence[Sequence[float]]) -> list[list[float]]:
    """In few digits."""
    values = np.round(np.nan_to_num(np.asarray(rows, float)), 2).tolist()
    return [[int(one) if one.is_integer() else one for one in row] for row in values]


def _measures(columns: list[dict[str, Any]]) -> dict[str, str]:
    """Each by the name that the reader sees. A table of scores has them in its rows."""
    named = {column["name"]: column["heading"] for column in columns if "values" in column}
    scores = [name for one in columns if one["name"] == "metric" for name in one["labels"]]
    return named | {name: name for name in scores}


def _meanings(measures: dict[str, str], stage: str) -> list[tuple[str, str]]:
    return [
        (heading(shown), text) for name, shown in measures.items() if (text := meaning(name, stage))
    ]


def _points(chart: Chart) -> dict[str, Any]:
    def number(value: Any) -> float | None:
        return float(value) if value is not None and math.isfinite(value) else None

    series = {str(name): list(map(number, values)) for name, values in chart.series.items()}
    bounds = {
        str(name): [list(map(number, side)) for side in both] for name, both in chart.bounds.items()
    }
    if any(len(values) != len(chart.x) for values in chain(series.values(), *bounds.values())):
        raise PluginError(
            f"Each series of the chart {chart.title!r} needs one value for each x.", public=True
        )
    x = [one if isinstance(one, str) else number(one) for one in chart.x]
    return {"x": x, "series": list(series.items()), "bounds": [bounds.get(one) for one in series]}
