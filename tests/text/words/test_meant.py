"""Words as the writer meant them: markup, signs, --drop and globs."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import textbasket
from textbasket.core.errors import UsageError
from textbasket.text.words.markup import offsets_as_written, without_markup
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import tokens_of


def words_of(text, words=None):
    return " ".join(tokens_of(pa.array([text]), words or Words()).as_lists()[0])


def counted(text, **options):
    return " ".join(next(textbasket.read_corpus([text]).tokens(**options)))


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Fish &amp; chips.<br /><br />Good", "Fish & chips.\n\nGood"),
        ("It&#39;s caf&eacute;<BR>&#x41;&nbsp;b", "It's café\nA\xa0b"),
        ('un<b>real</b> <a href="http://x.org/?a=1&b=2" download>link</a>', "unreal link"),
        ("<p>one<p>two</p>", "\n\none\n\ntwo\n\n"),
        ("a &amp;amp; b&lt;br /&gt;&lt;A HREF=x&gt;c&lt;/A&gt;", "a & b\nc"),
        ("a<style>p {color: red}</style>b<!-- a > b -->c", "a bc"),
        ("\x1b[1;31merror\x1b[0m: \x1b]8;;http://x.org\x07here\x1b(B", "error: here"),
        ("<img src=a.png/>x<td class='a b'>y", " x y"),
    ],
)
def test_markup_is_shown_as_a_browser_or_terminal_would(written, shown):
    assert without_markup(pa.array(["é", written, ""])).to_pylist() == ["é", shown, ""]


@pytest.mark.parametrize(
    "text",
    [
        "vector<int> and <jane@example.org>",
        "if a <b and c> d",
        "How to centre a <div> in a <table>",
        "R&D; AT&T, x.org/?a=1&copy=2&notes;",
        "<Media omitted> <3 <!-- unclosed",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    assert without_markup(pa.array([text])).to_pylist() == [text]


PIECES = ["<b>", "</b>", "<br/>", "&amp;", "&eacute;", "\x1b[0m", "é", "ab", " ", "<", "&"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=12))
def test_each_character_maps_back_to_what_was_written_for_it(pieces):
    written = "".join(pieces)
    shown = without_markup(pa.array([written]))[0].as_py()
    starts, ends = offsets_as_written(written, np.arange(len(shown)), np.arange(len(shown)) + 1)
    meant = {"<br/>": "\n", "&amp;": "&", "&eacute;": "é"}
    found = [written[start:end] for start, end in zip(starts, ends, strict=True)]
    assert "".join(meant.get(one, one) for one in found) == shown


def test_kwic_shows_the_text_without_its_markup():
    found = textbasket.kwic(["Fish &amp; <i>chips</i>.<br />It&#39;s hot"], query="chips")
    assert found[["left", "match", "right"]].values.tolist() == [["Fish &", "chips", ". It's hot"]]


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("en", "C++, C# or F#? C/C++ g++ C", "c++ c# or f# c c++ g++ c"),
        ("en", "C++11 C#4 C#.NET C++'s C#-like c#", "c++ c# c# net c++ c#-like c#"),
        ("en", "a+b a++b x+++ item#3 A#1 page#top", "a b a b x item a page top"),
        ("en", "#one#two#three good#a#b #C++ #end#", "#one #two #three good #a #b #c++ #end"),
        ("en", "Lehrer:innen Schüler*innen EU:s", "lehrer:innen schüler*innen eu:s"),
        ("en", "Status:in note:this a*b out/in 10:s", "status in note this a b out in s"),
        ("de", "Lehrer:in Kund/-innen Leser(innen)", "lehrer:in kund/-innen leser(innen)"),
        ("de", "Bürger:innenrat Achtung:neu von: innen", "bürger:innenrat achtung neu von innen"),
        ("sv", "USA:s tv:n 3:e obs:viktigt", "usa:s tv:n 3:e obs viktigt"),
        ("fi", "EU:ssa EU:n USA:han huom:tärkeä", "eu:ssa eu:n usa:han huom tärkeä"),
    ],
)
def test_signs_in_words(language, text, expected):
    assert words_of(text, Words(language)) == expected


def test_a_sign_reaches_into_no_other_document():
    texts = ["C", "++", "Lehrer:", "innen", "#a", "#b", "C+", "+", "a(innen", ")"]
    found = tokens_of(pa.array(texts), Words()).as_lists()
    assert found == [["c"], [], ["lehrer"], ["innen"], ["#a"], ["#b"], ["c"], [], ["a(innen"], []]


def test_the_first_edition_counts_as_its_release_did():
    text = "C++ &amp; Lehrer:innen<br />#a#b"
    assert words_of(text, replace(Words(), edition=1)) == "c amp lehrer innen br #a b"


def test_an_inclusive_article_is_a_stop_word():
    assert counted("ein:e Lehrer:in, jede*r Kunde", language="de") == "lehrer:in kunde"


TWEET = "@sam lost #bag https://x.org/@a www.x.org sam@x.org"


@pytest.mark.parametrize(
    ("drop", "expected"),
    [
        ("mentions,urls", "lost #bag sam@x.org"),
        (["emails", "hashtag"], "@sam lost https://x.org/@a www.x.org"),
        ("none", TWEET),
    ],
)
def test_drop(drop, expected):
    assert counted(TWEET, drop=drop) == expected


def test_drop_names_its_kinds():
    with pytest.raises(UsageError, match="mentions,urls,emails,hashtags"):
        counted(TWEET, drop="handles")


def test_a_stage_sets_defaults_that_the_user_overrules():
    text = "@sam it isn't the same, not good"
    defaults = {"drop": ["mentions"], "keep": "negations"}
    assert words_of(text, Words.of({}, **defaults)) == "isn't not good"
    assert (
        words_of(text, Words.of({"drop": (), "stopwords": "built-in"}, **defaults)) == "@sam good"
    )
    assert words_of("it is", Words.of({"extra_stopwords": ["it"]}, keep="stopwords")) == "is"


def test_stop_words_may_be_globs_but_punctuation_is_none():
    text = "Skyline sky husky gray grey @sam x fun c++ cxx"
    stop = ["SKY*", "gr?y", "@*", "*", "?", "f***", "c+*"]
    assert counted(text, stopwords=stop) == "husky x fun cxx"
    assert counted(text, stopwords=stop, keep_case=True) == "husky x fun cxx"
