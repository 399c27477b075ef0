"""What a report says about sentiment."""

import textwrap

import numpy as np
import pandas as pd

import textbasket

_EXAMPLES = 5
_TERMS = 8


def findings(
    study: "textbasket.Study[textbasket.Corpus]", scores: pd.DataFrame
) -> textbasket.Findings | None:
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
        for row, text in enumerate(study.source.texts())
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
            caption: table[["compound"]].assign(opening=table.index.map(openings))
            for caption, table in extremes.items()
            if len(table)
        }
        | _commonest_terms(study, scores),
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


def _commonest_terms(
    study: "textbasket.Study[textbasket.Corpus]", scores: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The study adds the report's word options, so these terms match the rest of the page."""
    tables = {}
    for verdict in ("positive", "negative"):
        kept = (scores["sentiment"] == verdict).to_numpy()
        if kept.any():
            terms = study.tables(textbasket.terms, study.source.subset(kept))["terms"]
            caption = f"The commonest terms of the {verdict} documents"
            tables[caption] = terms[["term", "count", "documents"]].head(_TERMS)
    return tables
