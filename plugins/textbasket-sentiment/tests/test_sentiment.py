import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from textbasket_sentiment import SECTION
from textbasket_sentiment.scoring import PASSAGE_WORDS, passages
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import textbasket
from textbasket.testing import check_section, check_stage

NEWS = textbasket.sample_path("news.jsonl")
TEXTS = ["The food was GREAT! We loved it :)", "Not good at all.", "It is a table.", ""]


def test_short_texts_get_exactly_vaders_scores():
    table = textbasket.sentiment(TEXTS)
    expected = pd.DataFrame(map(SentimentIntensityAnalyzer().polarity_scores, TEXTS))
    ours = table[["compound", "positive", "neutral", "negative"]].to_numpy()
    assert ours == pytest.approx(expected[["compound", "pos", "neu", "neg"]].to_numpy())
    assert table["sentiment"].tolist() == ["positive", "negative", "neutral", "neutral"]


@pytest.mark.parametrize("piece", ["One two three. ", "word "])
def test_passages_are_short_and_lose_no_word(piece):
    cut = list(passages(piece * 500))
    assert [word for passage in cut for word in passage] == (piece * 500).split()
    assert max(map(len, cut)) <= PASSAGE_WORDS
    assert {passage[-1] for passage in cut} == {piece.split()[-1]}


def test_length_alone_does_not_raise_the_score():
    passage = (
        "A good day. " + "The bus left the station at ten. " * 13 + "So it went on from there. "
    )
    short, long = textbasket.sentiment([passage, passage * 50])["compound"]
    assert 0 < short == long < 0.5


def test_only_the_prose_is_scored():
    texts = [
        "lost my bag",
        "@united lost my bag",
        ".@United lost<br>my bag https://x.org/win joy@x.org",
    ]
    scores = textbasket.sentiment(texts)
    assert set(scores["sentiment"]) == {"negative"} and scores["compound"].nunique() == 1


def test_groups_are_summarised():
    frame = pd.DataFrame({"text": TEXTS, "shop": ["b", "a", "a", "b"]})
    summary = textbasket.sentiment(frame, by="shop")
    assert summary.drop(columns=["compound", "low", "high"]).to_numpy().tolist() == [
        ["a", 2, 0, 1, 1, 2],
        ["b", 2, 1, 1, 0, 2],
    ]


def test_the_mean_of_each_group_has_students_interval():
    row = textbasket.sentiment(NEWS, by="label,decade").iloc[0]
    scores = textbasket.sentiment(NEWS, where=f"label={row['label']}")["compound"]
    expected = tuple(ttest_1samp(scores, 0).confidence_interval())
    assert (row["low"], row["high"]) == pytest.approx(expected, abs=1e-4)


def test_no_documents_give_no_rows():
    assert textbasket.sentiment(NEWS, where="label=none").empty


@pytest.mark.parametrize("options", [{}, {"by": "year"}])
def test_the_contract_of_a_stage(options):
    check_stage(textbasket.sentiment, NEWS, **options)


def test_the_section():
    findings = check_section(SECTION, TEXTS)
    assert findings.sentences[0] == "25% of the documents read as positive, and 25% as negative."
    assert findings.tables["The most negative"]["opening"].tolist() == ["Not good at all."]
    assert sum(findings.charts[0].series["documents"]) == 4
    assert check_section(SECTION, ["It is a table."]) is None


def test_the_section_counts_terms_by_the_reports_word_options():
    texts = ["Lovely cakes, lovely cake and tea.", "Awful queues."]
    tables = check_section(SECTION, texts, stem=True, extra_stopwords="tea").tables
    terms = tables["The commonest terms of the positive documents"]
    assert dict(zip(terms["term"], terms["count"], strict=True)) == {"cake": 2, "love": 2}
