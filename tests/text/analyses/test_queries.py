import pytest

from textbasket import UsageError, kwic, ngrams, terms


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
