"""What a report says about sentiment."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

import textbasket

_EXAMPLES = 5


def findings(corpus: Any, scores: pd.DataFrame) -> textbasket.Findings | None:
    if not scores["compound"].any():
        return None
    shares = scores["sentiment"].value_counts(normalize=True)
    counts, edges = np.histogram(scores["compound"], bins=11, range=(-1, 1))
    extremes = {
        "The most positive": scores[scores["sentiment"] == "positive"].nlargest(
            _EXAMPLES, "compound"
        ),
        "The most negative": scores[scores["sentiment"] == "negative"].nsmallest(
            _EXAMPLES, "compound"
        ),
    }
    shown = {row for table in extremes.values() for row in table.index}
    openings = {
        row: textwrap.shorten(text[:400], 160, placeholder="…")
        for row, text in enumerate(corpus.texts())
        if row in shown
    }
    return textbasket.Findings(
        sentences=[
            f"{shares.get('positive', 0):.0%} of the documents read as positive, and "
            f"{shares.get('negative', 0):.0%} as negative.",
            f"The mean score is {scores['compound'].mean():+.2f}, on a scale from -1 to 1.",
            "Scores come from VADER's list of English words, which misses irony and jargon.",
        ],
        tables={
            caption: table[["doc", "compound"]].assign(opening=table.index.map(openings))
            for caption, table in extremes.items()
            if len(table)
        },
        charts=[
            textbasket.Chart(
                "bar",
                "Documents by score",
                x=((edges[:-1] + edges[1:]) / 2).round(2).tolist(),
                series={"documents": counts.tolist()},
                x_label="score",
                y_label="documents",
            )
        ],
    )
