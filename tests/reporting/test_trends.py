"""A report claims a rise, a fall or a typical word only if chance can't explain it."""

import re

import numpy as np
import pandas as pd
import pytest

import textbasket as tb
from textbasket.reporting.sections.subjects import _partial_trends
from textbasket.reporting.trends import Ends, changes

THEMES = ["bag luggage lost claim carousel", "late delay hours gate waiting"]
QUICK = {"k": 2, "skip": "entities,words,size"}


def complaints(days):
    """`days` has each day's number of texts on each theme."""
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {"date": f"2025-03-{day:02}", "text": " ".join(random.choice(theme.split(), 8))}
        for day, counts in enumerate(days, 13)
        for theme, count in zip(THEMES, counts, strict=True)
        for _ in range(count)
    )


def findings(frame, subject, **options):
    table = tb.report.tables(frame, **QUICK | options)["findings"]
    return list(table.finding[table.subject.str.startswith(subject)])


def test_a_day_of_three_texts_makes_no_trend():
    assert not findings(complaints([(3, 0), (100, 100), (100, 100)]), "Over time")


def test_a_trend_is_stated_by_document():
    rose, fell = findings(complaints([(0, 2), (20, 78), (50, 50), (60, 40)]), "Over time")
    assert "from 20% (2025-03-13 to 2025-03-14; 100 documents) to 60% (2025-03-16; 100" in rose
    assert "fell from 80%" in fell


def test_the_share_of_the_text_is_by_words():
    frame = complaints([(20, 60)])
    frame.loc[:19, "text"] = (frame.text[:20] + " ") * 9
    assert findings(frame, "Largest")[0].startswith("75% of the text")


def test_one_text_makes_no_word_typical():
    frame = complaints([(40, 40)]).assign(label=["a", "b"] * 40)
    frame.loc[0, "text"] += " awful" * 14
    frame.loc[2, "text"] += " awful" * 14
    assert not findings(frame, "By", skip="entities,topics")


@pytest.mark.parametrize(
    ("sizes", "early", "late"),
    [([5, 5], 1, 1), ([1, 1, 10, 12, 6, 6], 3, 4), ([90, 1, 1], 1, 1)],
)
def test_the_ends_hold_about_a_third_each(sizes, early, late):
    assert Ends.of(np.array(sizes)) == Ends(range(early), range(late, len(sizes)))


@pytest.mark.parametrize("sizes", [(4, 300), (30, 30), (300, 40)])
def test_skewed_weights_with_no_trend_seldom_show_one(sizes):
    random = np.random.default_rng(0)
    claims = [
        changes(*(random.dirichlet(np.full(15, 0.05), size) for size in sizes)).any()
        for _ in range(300)
    ]
    assert np.mean(claims) <= 0.02


def test_a_subject_that_fills_several_topics_ranks_and_rises_as_one():
    # The sample was made with five subjects, of which late delivery is the largest.
    def subject(k):
        found = tb.report(tb.sample_path("feedback.csv"), **QUICK | {"k": k})
        return [
            found[found.iloc[:, 1] == one].iloc[0, -1] for one in ("Largest topics", "Over time")
        ]

    (largest, rise), (alone, its_rise) = subject(9), subject(5)
    assert all("delivery" in one and "close in meaning" in one for one in (largest, rise))
    assert 25 <= int(re.match(r"(\d+)% of the text", largest)[1]) <= 33
    assert "close in meaning" not in alone + its_rise
    split, whole = (list(map(int, re.findall(r"(\d+)%", one))) for one in (rise, its_rise))
    assert len(whole) == 2 and split == pytest.approx(whole, abs=2)


def test_a_trend_of_one_topic_in_a_subject_says_so():
    [caveat] = _partial_trends([[1, 3], [2, 4]], [(3,), (2, 4)])
    assert "topics 1 and 3" in caveat and "a figure for one is not the subject" in caveat


def test_short_texts_go_by_meaning_unless_the_encoder_cannot_be_had(monkeypatch):
    frame = complaints([(20, 20)])
    assert "by meaning, since" in " ".join(tb.report.run(frame, **QUICK).notes)

    def offline(*arguments, **options):
        raise tb.DataError("No network.")

    monkeypatch.setattr("textbasket.text.embeddings.embedding.Embedder.of", offline)
    assert "2 topics by LDA" in " ".join(tb.report.run(frame, **QUICK).notes)
