"""VADER (Hutto and Gilbert, 2014) over documents of any length."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.special import stdtrit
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


def summary_table(scores: pd.DataFrame, corpus: "textbasket.Corpus") -> pd.DataFrame:
    """One row for these documents. `scores` has them and perhaps others, by id."""
    own = scores.loc[corpus.ids.to_pylist()]
    mean, verdicts = own["compound"].mean(), own["sentiment"].value_counts()
    # The pieces of one text are not independent, so their errors are added before squaring.
    errors = (own["compound"] - mean).groupby(corpus.wholes).sum()
    n, reach = len(errors), np.nan
    if n > 1:
        reach = stdtrit(n - 1, 0.975) * np.sqrt((errors**2).sum() * n / (n - 1)) / len(own)
    low, high = np.clip([mean - reach, mean + reach], -1, 1).round(4)
    row = {"documents": len(own), "compound": np.round(mean, 4)}
    row |= {verdict: verdicts.get(verdict, 0) for verdict in VERDICTS}
    return pd.DataFrame([row | {"n": n, "low": low, "high": high}])[: len(own)]
