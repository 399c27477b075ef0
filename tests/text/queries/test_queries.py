from fnmatch import fnmatchcase

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from textbasket import UsageError, kwic, ngrams, terms
from textbasket.text.queries.tries import glob_trie, matching_globs


def test_a_sign_inside_a_query_must_be_in_the_text():
    texts = ["at t, AT&T and at, t", "é AT & T, at+t", "nothing"]
    assert list(kwic(texts, query="AT&T").match) == ["AT&T", "AT & T"]
    assert kwic(texts, query="R&D").empty


@pytest.mark.parametrize("query", ["50%", "$50", "50 €"])
def test_a_sign_that_would_be_ignored_is_refused(query):
    with pytest.raises(UsageError, match="--regex"):
        kwic(["50 people, 50%"], query=query)


@pytest.mark.parametrize("stage", [terms, ngrams])
def test_counts_do_not_pass_off_other_words_for_a_query_with_a_sign(stage):
    with pytest.raises(UsageError, match="kwic finds it"):
        stage(["q a, Q&A"], query="Q&A", stopwords="none")


WORDS = st.text("abé語", min_size=1, max_size=4)


@given(st.lists(st.text("abé語*?", min_size=1, max_size=5), min_size=1), st.lists(WORDS))
def test_globs_agree_with_fnmatch(globs, texts):
    found = matching_globs(glob_trie(pa.array(globs)), pa.array(texts, pa.string()))
    assert sorted(zip(*found.tolist(), strict=True)) == [
        (t, g)
        for t, text in enumerate(texts)
        for g, glob in enumerate(globs)
        if fnmatchcase(text, glob)
    ]


def test_a_word_matches_by_its_stem_and_a_glob_by_its_spelling():
    texts = ["The nurse's nurses were nursing, running late"]
    assert list(kwic(texts, query="nurses", stem=True).match) == ["nurse's", "nurses", "nursing"]
    assert list(kwic(texts, query=["nurse's", "*ing late"], stem=True).match) == [
        "nurse's",
        "running late",
    ]
