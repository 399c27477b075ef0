"""The growing word table, and the stems that are remembered in it."""

import string
from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import Stemmer
from hypothesis import given
from hypothesis import strategies as st

import textbasket
from textbasket.reading.tables import in_memory
from textbasket.samples import sample_path
from textbasket.text.corpus import parts
from textbasket.text.words import stemming
from textbasket.text.words.interning import Vocabulary
from textbasket.text.words.ranks import alphabetical

WORDS = st.text("ab\0é", max_size=3) | st.text("ab", min_size=6, max_size=20)


@given(st.lists(st.lists(WORDS, max_size=120), max_size=5))
def test_words_are_numbered_as_a_dict_would(batches):
    vocabulary, numbers, snapshots = Vocabulary(), {}, []
    for batch in batches:
        found = vocabulary.add(pa.array(batch, pa.string()))
        assert found.tolist() == [numbers.setdefault(word, len(numbers)) for word in batch]
        snapshots.append((vocabulary.words(), list(numbers)))
    assert all(words.to_pylist() == then for words, then in snapshots)


def test_a_vocabulary_outgrows_its_table_and_its_bytes():
    words = [*map(str, range(5000)), "x" * 100_000]
    vocabulary = Vocabulary()
    assert vocabulary.add(pa.array(words * 2)).tolist() == [*range(len(words))] * 2
    assert vocabulary.words().to_pylist() == words


@given(st.lists(WORDS, unique=True))
def test_alphabetical_order_is_pythons(words):
    ordered, places = alphabetical(pa.array(words, pa.string()))
    assert ordered.to_pylist() == sorted(words)
    assert [ordered[place].as_py() for place in places] == words


def stems_of(stems, words):
    return stems.of(pa.array(words, pa.string())).to_pylist()


def test_no_english_word_is_kept_from_a_suffix_that_snowball_would_take():
    endings = list(map("".join, product(string.ascii_lowercase + "'", repeat=3)))
    # These put the start of each longer suffix before every ending.
    bases = ["", "'", "'pre", "generational", "generation", "generatio", "generalis", "biolog"]
    bases += ["generaliz", "generaliza", "replace", "hope", "electr", "relat", "depend", "hopeful"]
    words = [base + ending for base in bases for ending in endings]
    expected = Stemmer.Stemmer("en", 0).stemWords(words)
    assert stems_of(stemming.Stems("en", False), words) == [
        stem or word for stem, word in zip(expected, words, strict=True)
    ]


def test_stems_are_the_same_after_the_memory_of_them_is_full(monkeypatch):
    monkeypatch.setattr(stemming, "_MOST_REMEMBERED", 2)
    stems = stemming.Stems("de", False)
    for words in (["häuser", "haus", "katzen"], ["katze", "häuser"], [], ["katzen"]):
        assert stems_of(stems, words) == Stemmer.Stemmer("de").stemWords(words)


@pytest.mark.parametrize(
    ("stage", "options"),
    [
        ("bow", {"ngrams": 2, "stem": True}),
        ("tfidf", {"by": "label"}),
        ("terms", {"by": "label", "stem": True}),
        ("stats", {"by": "label"}),
        ("tokens", {}),
        ("kwic", {"query": "rain"}),
        ("keyness", {"target": "label=food"}),
    ],
)
def test_a_part_that_is_scanned_in_runs_gives_the_same_table(monkeypatch, stage, options):
    news = pd.read_json(sample_path("news.jsonl"), lines=True)
    whole = getattr(textbasket, stage)(news, **options)
    monkeypatch.setattr(parts, "RUN_BYTES", 3000)
    monkeypatch.setattr(parts, "PARTS_IN_SHORT_RUNS", 2)
    monkeypatch.setattr(in_memory, "PART_ROWS", 30)
    for source in (news, textbasket.read_corpus(news)):
        pd.testing.assert_frame_equal(getattr(textbasket, stage)(source, **options), whole)


def test_counts_too_large_for_narrow_integers():
    texts = ["rain " * 70_000, " ".join(f"w{number}" for number in range(70_000)), ""]
    matrix = textbasket.bow_matrix(texts).sparse()
    assert matrix.sum(axis=1).tolist() == [70_000, 70_000, 0]
    assert np.diff(matrix.indptr).tolist() == [1, 70_000, 0]


def test_the_callers_arrow_allocator_is_put_back():
    before = pa.default_memory_pool().backend_name
    textbasket.bow(["rain"])
    with pytest.raises(textbasket.DataError):
        textbasket.terms(pd.DataFrame({"text": ["rain"]}), by="nothing")
    assert pa.default_memory_pool().backend_name == before


def test_weights_of_rows_longer_than_a_block():
    long = " ".join(f"w{number}" for number in range(140_000))
    matrix = textbasket.tfidf_matrix(["", long, "", "rain", long, ""]).sparse()
    assert (matrix * matrix).sum(axis=1) == pytest.approx([0, 1, 0, 1, 1, 0])
