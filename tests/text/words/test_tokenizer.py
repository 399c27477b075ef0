import gzip
import json
import pickle
import re
import unicodedata

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import textbasket
from textbasket.core.registry import provided
from textbasket.text.languages import NAMES
from textbasket.text.words.characters import Utf8
from textbasket.text.words.scanning import find_spans
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import tokens_of


def words(text, **options):
    return next(textbasket.read_corpus([text]).tokens(**{"stopwords": "none"} | options))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A well-known e-mail -- co‑op-", "a well-known e-mail co-op"),
        ("Can’t 'quote' the dog's dogs' it's O'Neil", "can't quote the dog dogs it's o'neil"),
        ("See https://example.org/a?b=1&c. (www.example.org)", None),
        ("Ask jane.doe+shop@example.co.uk, not me@home", None),
        ("#MeToo @sam_k a#b 🙂 ❤️ good👍day", "#metoo @sam_k a b good day"),
        ("The U.S.A. and e.g. plan B. Next", "the u.s.a. and e.g. plan b next"),
        ("The U.S.'s U.S.-based it‘s itʼs", "the u.s. u.s.-based it's it's"),
        ("𝐁𝐨𝐥𝐝 ℹ️ کتاب\u200c", "bold کتاب"),
        ("3.14 1,000 covid-19 mp3 2nd", "covid-19 mp3 2nd"),
        ("Cafe\u0301 ﬁne hy\u00adphen ＡＢＣ ΟΔΟΣ Straße", "café fine hyphen abc οδος straße"),
        ("किताबें पुस्तकालय। كِتَاب", "किताबें पुस्तकालय كِتَاب"),
        ("我们喜欢北京and東京タワー", "我们 喜欢 北京 and 東京タワー"),
        ("ฉันรักภาษาไทย", "ฉัน รัก ภาษา ไทย"),
    ],
)
def test_what_a_word_is(text, expected):
    links = {
        "See": "see https://example.org/a?b=1&c www.example.org",
        "Ask": "ask jane.doe+shop@example.co.uk not me home",
    }
    assert words(text) == (expected or links[text[:3]]).split()


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("fr", "L’école qu'il aime aujourd'hui, dit-il", "l' école qu' il aime aujourd'hui dit il"),
        ("fr", "un rendez-vous peut-être", "un rendez-vous peut-être"),
        ("it", "Dell'arte un po' sant'Anna", "dell' arte un po sant' anna"),
        ("pt", "disse-lhe na segunda-feira", "disse lhe na segunda-feira"),
        ("tr", "ISPARTA İzmir", "ısparta izmir"),
        ("German", "Peter's", "peter's"),
    ],
)
def test_rules_of_a_language(language, text, expected):
    assert words(text, language=language) == expected.split()


def test_elided_words_are_stop_words():
    assert words("L'home d'or", language="ca", stopwords=None) == ["home", "or"]
    assert len(words("l'" * 5000 + "eau", language="fr")) == 4


def test_word_options():
    assert words("The Cats 3.5 THE", stopwords=None, keep_case=True) == ["Cats"]
    assert words("3.5 or 1,000, 2", keep_numbers=True) == ["3.5", "or", "1,000", "2"]
    assert words("Running PONIES", stem=True, keep_case=True) == ["Run", "PONI"]
    assert words("the cat said Mr", stopwords=None, extra_stopwords="Said, mr") == ["cat"]
    assert words("the cat sat", stopwords=["Cat"]) == ["the", "sat"]
    assert words("Cats, (dogs) -- 12", tokenizer="whitespace") == ["cats,", "(dogs)"]
    assert words("Don't well-known!", tokenizer="spacy") == ["do", "n't", "well", "known"]


def test_lemmas_depend_on_the_sentence():
    text = "Café mice were meeting at the meeting. The children's feet don't hurt."
    expected = "café mouse be meet at the meeting the child foot don't hurt"
    assert words(text, lemma=True) == expected.split()
    assert list(textbasket.kwic([text], query="mouse", lemma=True)["match"]) == ["mice"]


@pytest.mark.parametrize("within", ["text", "chunk"])
def test_a_registered_tokenizer_keeps_offsets(monkeypatch, within):
    def camel(text, language):
        return re.findall(r"[A-ZÉ]?[a-zé]+|\W", text)

    monkeypatch.setitem(
        provided("tokenizers"), "camel", textbasket.Tokenizer("camel", camel, within)
    )
    texts = ["", "éclairMakerShop, openNow"]
    found = textbasket.ngrams(texts, tokenizer="camel", stopwords="none")
    assert list(found["ngram"]) == ["maker shop", "open now", "éclair maker"]
    line = textbasket.kwic(texts, query="maker", tokenizer="camel").iloc[0]
    assert list(line) == ["2", "éclair", "Maker", "Shop, openNow"]


@given(st.lists(st.text("abzAZéж \n,;[`{", max_size=60)))
def test_plain_text_as_a_regular_expression_has_it(texts):
    found = tokens_of(pa.array(texts, pa.string()), Words()).as_lists()
    assert found == [re.findall(r"\w+", text.lower()) for text in texts]


@given(st.lists(st.text(st.sampled_from("aw.@:/'-#1, 北ก\u0301") | st.characters(codec="utf-8"))))
def test_no_letter_is_lost_and_no_token_crosses_documents(texts):
    tokens = tokens_of(pa.array(texts, pa.string()), Words(language="fr"))
    spelt = tokens.text.stretches(tokens.spans.starts, tokens.spans.ends).to_pylist()
    assert spelt == tokens.spellings.take(tokens.ids).to_pylist()
    for text, first, last in zip(texts, tokens.firsts, tokens.firsts[1:], strict=False):
        letters = "".join(filter(str.isalpha, "".join(spelt[first:last])))
        assert letters == "".join(filter(str.isalpha, text))


def test_more_spellings_than_the_first_table_holds():
    spellings = [f"w{number}" * (1 + number % 5) for number in range(5000)]
    assert words(" ".join(spellings)) == spellings


def test_stretches_are_sound_in_any_order_and_never_overflow():
    text = Utf8.of(pa.array(["skipped", "café au lait"])[1:])
    found = text.stretches(np.array([9, 0, 0, 3]), np.array([13, 5, 0, 8]))
    found.validate(full=True)
    assert found.to_pylist() == ["lait", "café", "", "é au"]
    long = Utf8.of(pa.array(["a" * 2**20]))
    with pytest.raises(textbasket.LimitError, match="--width"):
        long.stretches(np.zeros(2048, np.int32), np.full(2048, 2**20, np.int32))


def test_a_link_does_not_look_into_the_next_document():
    assert tokens_of(pa.array(["a:/", "/b"]), Words()).as_lists() == [["a"], ["b"]]


def test_words_survive_pickling_after_use():
    used = Words(stop=frozenset({"the"}), stem=True)
    tokens_of(pa.array(["the cats"]), used)
    assert tokens_of(pa.array(["the dogs"]), pickle.loads(pickle.dumps(used))).as_lists() == [
        ["dog"]
    ]


def rows_of(path):
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def test_every_translation_of_the_declaration(data):
    texts = [row["text"] for row in rows_of(data / "text" / "udhr.jsonl.gz")]
    found = list(textbasket.read_corpus(texts).tokens(stopwords="none"))
    assert len(found) == 388
    for text, tokens in zip(texts, found, strict=True):
        assert len(tokens) >= len(text) // 25
        assert all(unicodedata.is_normalized("NFC", token) for token in tokens)
        assert not any(unicodedata.category(token[0]).startswith("M") for token in tokens)


def test_chinese_word_boundaries(data):
    def spans(text, tokens):
        at, found = 0, set()
        for token in tokens:
            at = text.index(token, at) + len(token)
            if any(map(str.isalnum, token)):
                found.add((at - len(token), at))
        return found

    rows = rows_of(data / "text" / "zh_pud.jsonl.gz")
    right = total = 0
    for row in rows:
        tokens = tokens_of(pa.array([row["text"]]), Words("zh"))
        ours = spans(row["text"], tokens.spellings.take(tokens.ids).to_pylist())
        gold = spans(row["text"], row["tokens"])
        right, total = right + len(ours & gold), total + len(ours) + len(gold)
    assert 2 * right / total == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Der Hund ist nicht mit uns in den Park gegangen, weil er sich zu müde fühlte."),
        ("nl", "De hond is niet met ons naar het park gegaan, omdat hij zich te moe voelde."),
        ("ru", "Собака не пошла с нами в парк."),
        ("ja", "犬は疲れていたので公園に行きませんでした。"),
    ],
)
def test_a_wrong_language_is_named(caplog, language, text):
    textbasket.terms([text], language=language)
    textbasket.terms([text])
    textbasket.terms([text], language="en", stopwords="none")
    assert not caplog.text
    textbasket.terms([text], language="en")
    assert "--language" in caplog.text
    assert NAMES[language] in caplog.text


def test_the_stop_list_is_printed(shell, save):
    printed = shell("stopwords", "--language", "de", "--extra-stopwords", "Foo").stdout
    assert {"und", "foo"} <= set(printed.split())
    assert "zeit" not in printed.split()
    assert words("Zeit und foo", stopwords=save("list.txt", "# Mine\n" + printed)) == ["zeit"]


@pytest.mark.parametrize(
    ("options", "status", "says"),
    [
        (["--stem", "--lemma"], 2, "Choose one"),
        (["--stem", "--language", "zh"], 2, "no stemmer"),
        (["--tokenizer", "word"], 2, "'words'"),
        (["--language", "klingon"], 2, "language code"),
        (["--stopwords", "gone.txt"], 1, "gone.txt"),
        (["--extra-stopwords", "gone.txt"], 1, "gone.txt"),
        (["--min-df", "1.5"], 2, "50%"),
        (["--language", "sw"], 0, "no stop list"),
    ],
)
def test_faulty_options(shell, save, options, status, says):
    done = shell("terms", save("a.txt", "cats"), *options)
    assert (done.exit_code, says in done.stderr) == (status, True)


_PIECES = ["a", "U", "www", "word" * 6, "://", "é", "1", *".,:/@#'-+(\""]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=5).map("".join), max_size=40))
def test_chunks_are_cut_in_a_row_as_each_is_alone(chunks):
    def spelt(texts):
        text = Utf8.of(pa.array(texts, pa.string()))
        return text.stretches(*find_spans(text)[:2]).to_pylist()

    assert spelt([" ".join(chunks)]) == spelt(chunks)
