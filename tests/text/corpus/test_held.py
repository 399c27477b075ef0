"""What `read_corpus` gives is a value."""

import numpy as np
import pandas as pd
import pytest

import textbasket
from textbasket import UsageError, read_corpus, terms
from textbasket.text.corpus import parts

REVIEWS = """id,date,shop,title,text
a,2024-01-05,north,Tea,Hot tea. Cold jam.
b,2024-02-05,south,Jam,Sweet jam. Fresh rye.
a,2024-02-06,north,Rye,Dark rye.
"""


@pytest.mark.parametrize("reading", [{}, {"where": "shop=north"}, {"split": "sentence"}])
@pytest.mark.parametrize(
    "later",
    [
        {"by": "shop"},
        {"by": "month"},
        {"where": "date>2024-01-31"},
        {"split": "sentence", "language": "de", "by": "doc"},
        {"text": "title", "id": "shop", "by": "doc"},
    ],
)
def test_the_file_is_never_opened_again(save, reading, later):
    path = save("in.csv", REVIEWS)
    expected = terms(read_corpus(path, **reading), **later)
    corpus = read_corpus(path, **reading)
    path.write_text("text\nother words\n")
    assert len(expected) and terms(corpus, **later).equals(expected)
    path.unlink()
    assert len(corpus.metadata()) == len(list(corpus.tokens())) == len(corpus)


@pytest.mark.parametrize("option", [{"table": "nonsense"}, {"top": 1}, {"stem": True}])
def test_an_option_that_reading_cannot_honour_is_refused(option):
    with pytest.raises(UsageError, match=next(iter(option))):
        read_corpus(["tea"], **option)


@pytest.mark.parametrize("reading", [{}, {"where": "year>2020", "split": "sentence"}])
def test_a_subset_keeps_its_ids_and_metadata(reading, caplog):
    corpus = read_corpus(textbasket.sample_path("news.jsonl"), **reading)
    kept = np.random.default_rng(0).random(len(corpus)) < 0.3
    caplog.clear()
    caplog.set_level("INFO")
    subset = corpus.subset(kept)
    expected = corpus.metadata()[kept].astype(str).reset_index(drop=True)
    pd.testing.assert_frame_equal(subset.metadata().astype(str), expected)
    assert list(subset.texts()) == np.array(list(corpus.texts()))[kept].tolist()
    assert len(textbasket.stats(subset, **reading)) == kept.sum() and not caplog.text
    health = textbasket.stats(subset, where="label=health")
    assert list(health.doc) == list(expected.doc[expected.label == "health"])


def test_a_subset_spans_parts_and_may_be_empty(monkeypatch):
    monkeypatch.setattr(parts, "RUN_BYTES", 8)
    corpus = read_corpus([f"word{number}" for number in range(1, 21)])
    subset = corpus.subset(np.arange(20) % 9 == 8)
    assert subset.ids.to_pylist() == ["9", "18"] and list(subset.texts()) == ["word9", "word18"]
    assert terms(corpus.subset(np.zeros(20, bool))).empty
    with pytest.raises(UsageError, match="each of the 20"):
        corpus.subset([3, 4])


def test_strings_that_name_files_are_not_counted_as_texts(save):
    save("a.txt", "tea")
    with pytest.raises(UsageError, match=r"pathlib\.Path"):
        terms(["a.txt"])
    assert set(terms([{"text": "a.txt"}]).term) == {"txt"}
    assert list(textbasket.similar(["a txt file", "tea"], query="a.txt").neighbour) == ["1"]
