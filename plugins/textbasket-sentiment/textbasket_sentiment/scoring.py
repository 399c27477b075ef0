"""VADER (Hutto and Gilbert, 2014) over documents of any length."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import textbasket

VERDICTS = ("positive", "neutral", "negative")
PASSAGE_WORDS = 100
_SCORES = {"compound": "compound", "positive": "pos", "neutral": "neu", "negative": "neg"}
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]*$")
# VADER would score the handle @united as the word "united".
_NO_PROSE = re.compile(
    r"(?<!\S)[^\s@\w]*@\w+|(?<![\w.+-])[\w.+-]++@[\w-]+\.[\w.-]+|\b(?:https?://|www\.)\S+"
)


def prose(text: str) -> str:
    """Without markup, handles, addresses and links."""
    (shown,) = textbasket.without_markup(pa.array([text], pa.string())).to_pylist()
    return _NO_PROSE.sub("", shown)


def passages(text: str) -> Iterator[list[str]]:
    """VADER is made for short texts: on long ones its score sticks at ±1, and its time is
    quadratic. So a long text is cut, after a sentence where there is one."""
    words = text.split()
    start = 0
    while len(words) - start > PASSAGE_WORDS:
        ends = range(start + PASSAGE_WORDS, start, -1)
        end = next((end for end in ends if _SENTENCE_END.search(words[end - 1])), ends[0])
        yield words[start:end]
        start = end
    yield words[start:]


def _score(analyzer: SentimentIntensityAnalyzer, text: str) -> list[float]:
    scored = [(len(words), analyzer.polarity_scores(" ".join(words))) for words in passages(text)]
    total = sum(length for length, _ in scored) or 1
    return [
        round(sum(length * scores[key] for length, scores in scored) / total, 4)
        for key in _SCORES.values()
    ]


def score_table(corpus: "textbasket.Corpus", threshold: float) -> pd.DataFrame:
    analyzer = SentimentIntensityAnalyzer()
    rows = [_score(analyzer, prose(text)) for text in corpus.texts()]
    table = pd.DataFrame(rows, columns=list(_SCORES), dtype=float)
    score = table["compound"]
    verdicts = np.where(score > 0, "positive", "negative")
    table.insert(0, "doc", corpus.ids.to_pandas())
    table.insert(
        1, "sentiment", np.where((score.abs() < threshold) | (score == 0), "neutral", verdicts)
    )
    return table


def summary_table(scores: pd.DataFrame, groups: Any) -> pd.DataFrame:
    counts = pd.DataFrame({verdict: scores["sentiment"] == verdict for verdict in VERDICTS})
    grouped = counts.assign(compound=scores["compound"]).groupby(
        groups.labels().to_pandas() if groups else np.zeros(len(scores), int)
    )
    summary = grouped[list(VERDICTS)].sum()
    summary.insert(0, "documents", grouped.size())
    summary.insert(1, "compound", grouped["compound"].mean().round(4))
    if not groups:
        return summary
    return summary.rename_axis(groups.name + "_group" * (groups.name in summary)).reset_index()
