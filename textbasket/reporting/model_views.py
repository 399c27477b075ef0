"""The tables of the stages that learn or embed, as pictures."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.notes import Note, counted
from textbasket.core.sections import Chart
from textbasket.reporting.blocks import Block, Cell, HeatMap, Text, TextMap
from textbasket.reporting.wording import percent

_MOST_CLASSES, _MOST_CURVES, _MOST_DOTS = 25, 6, 2000
_SHARE_STEPS = (0.25, 0.5, 0.75)
_LEGEND = {
    -2: "wrong, for 10% of the class or more", -1: "wrong", 1: "right, for under 25%",
    2: "25% to 50%", 3: "50% to 75%", 4: "75% or more",
}  # fmt: skip
_PERCENTS = np.arange(101)


def verdicts(notes: Sequence[str]) -> list[Block]:
    """The sentence on how well a model did, which is what its reader wants first."""
    public = (one.public for one in notes if isinstance(one, Note))
    return [Text(one) for one in public if one.startswith("Tested ")]


def class_views(tables: Mapping[str, pa.Table]) -> list[Block]:
    """The confusion matrix, and the ROC and lift curves of the largest classes."""
    confusion, curves = tables["confusion"], tables["curves"]
    predicted = confusion.column_names[1:]
    counts = {
        str(actual): dict(zip(predicted, row, strict=True))
        for actual, *row in (one.values() for one in confusion.to_pylist())
    }
    largest = sorted(counts, key=lambda name: -sum(counts[name].values()))
    curves = curves.drop_null()
    with_curve = set(curves["class"].to_pylist())
    drawn = [name for name in largest if name in with_curve][:_MOST_CURVES]
    matrix = _confusion(counts, set(largest[:_MOST_CLASSES]))
    if not drawn:
        return [matrix]

    def lines(x: str, y: str, steps: np.ndarray, scale: int) -> dict[str, list[float]]:
        own = {name: curves.filter(pc.equal(curves["class"], name)) for name in drawn}
        return {
            name: np.round(scale * np.interp(steps / 100, one[x], one[y]), 2).tolist()
            for name, one in own.items()
        }

    found = lines("false_positive_rate", "true_positive_rate", _PERCENTS, 100)
    lifts = lines("targeted_share", "lift", _PERCENTS[1:], 1)
    steps, guess = _PERCENTS.tolist(), "(guessing)"
    remark = (
        "Each curve ranks the rows by their score for one class. The further it lies above the "
        "line for guessing, the better."
    )
    if len(with_curve) > len(drawn):
        remark += f" These are the {len(drawn)} largest of {len(with_curve):,} classes."
    return [
        matrix,
        Text(remark, aside=True),
        Chart(
            "line", "ROC curve", steps, found | {guess: steps},
            "% of the other rows taken for it", "% of the class found",
        ),
        Chart(
            "line", "Lift curve", steps[1:], lifts | {guess: [1] * 100},
            "% of all rows, the highest scores first", "times the usual rate",
        ),
    ]  # fmt: skip


def _confusion(counts: Mapping[str, Mapping[str, int]], kept: set[str]) -> HeatMap:
    def cell(actual: str, guess: str) -> Cell:
        count = counts[actual][guess]
        share = count / max(sum(counts[actual].values()), 1)
        shade = 1 + bisect_right(_SHARE_STEPS, share) if actual == guess else -1 - (share >= 0.1)
        tip = f"Really {actual}, predicted {guess}: {counted(count, 'row')}, {percent(share)}"
        return Cell(f"{count:,}", tip, shade if count else 0)

    rows = [name for name in counts if name in kept]
    columns = [name for name in counts[rows[0]] if name in kept or name not in counts]
    caption = "Each row is a true class, and each column what the model predicted."
    if len(rows) < len(counts):
        caption += f" These are the {len(rows)} largest of {len(counts):,} classes."
    cells = [[cell(row, column) for column in columns] for row in rows]
    corner = "predicted →\nactual ↓"
    return HeatMap("Confusion matrix", caption, rows, columns, cells, _LEGEND, corner=corner)


def learning_curve(tables: Mapping[str, pa.Table]) -> Chart | None:
    if "learning" not in tables:
        return None
    rows, unseen, seen = (column.to_pylist() for column in tables["learning"].columns[:3])
    series = {"on unseen rows": unseen, "on the training rows": seen}
    measure = tables["learning"].column_names[1].replace("_", " ")
    measure = "mean error; lower is better" if measure == "mae" else measure
    return Chart("line", "Learning curve", rows, series, "training rows", measure)


def vector_map(table: pa.Table) -> TextMap | None:
    """The two directions in which the vectors differ most. The first column names the rows."""
    some = table.take(np.unique(np.linspace(0, len(table) - 1, _MOST_DOTS).astype(int)))
    columns = [one for one in some.columns[1:] if pa.types.is_floating(one.type)]
    if min(len(some) - 1, len(columns)) < 2:
        return None
    vectors = np.column_stack(columns)
    places, sizes, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    x, y = (places[:, :2] * sizes[:2]).T.tolist()
    kept = float((sizes[:2] ** 2).sum() / ((sizes**2).sum() or 1))
    part = f"{len(some):,} of " * (len(some) < len(table))
    caption = (
        f"{part}{counted(len(table), 'text')}, with alike ones near each other. A flat "
        f"picture keeps {percent(kept)} of how they differ, so near dots need not be alike."
    )
    names = list(map(str, some[0].to_pylist()))
    return TextMap("A map of the texts", caption, x, y, [""] * len(some), names=names)
