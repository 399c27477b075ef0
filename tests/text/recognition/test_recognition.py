"""Each document's language, and what follows from it."""

import unicodedata

import pandas as pd
import pytest

import textbasket
from textbasket.text.corpus import parts
from textbasket.text.languages import NAMES
from textbasket.text.recognition.evidence import known_languages

ENGLISH = "The book is about the war, and all of those who were left at home &amp; waited."
GERMAN = "Die Lieferung war spät,<br />und der Karton ist mit einem Loch zu uns gekommen."
FRENCH = "L'école est fermée pour les vacances et je ne sais pas quand elle ouvrira."
TEXTS = {
    "en": ENGLISH,
    "de": GERMAN,
    "fr": FRENCH,
    "es": "El paquete llegó muy tarde y no hay nadie que conteste en la tienda.",
    "pt": "A encomenda não chegou e ninguém na loja sabe o que fazer com o meu pedido.",
    "it": "Il pacco non è arrivato e nessuno del negozio ha risposto alla mia lettera.",
    "nl": "Het pakket is niet aangekomen en ik heb geen antwoord van de winkel.",
    "sv": "Paketet har inte kommit och jag får inget svar från butiken.",
    "ru": "Посылка не пришла, и в магазине мне никто не отвечает.",
    "uk": "Посилка не прийшла, і в магазині мені ніхто не відповідає, що дуже прикро.",
    "el": "Το δέμα δεν έφτασε.",
    "zh": "我们的包裹还没有到。",
    "ja": "荷物がまだ届いていません。",
}


def languages(texts):
    return textbasket.read_corpus(texts).languages.labels().to_pylist()


def tokens(texts, **options):
    return list(textbasket.read_corpus(texts).tokens(**options))


def test_every_known_language_has_a_name():
    assert set(known_languages()) - set(NAMES) == {"und"}


def test_each_language_is_recognised_alone_and_among_the_others():
    assert [languages([text])[0] for text in TEXTS.values()] == list(TEXTS)
    assert languages(list(TEXTS.values())) == list(TEXTS)
    assert languages([" ".join([text] * 40) for text in TEXTS.values()]) == list(TEXTS)


@pytest.mark.parametrize("language", ["en", "de"])
def test_short_texts_follow_the_corpus(language):
    short = ["Die war", "", "ok", "Los Angeles", "la la la la la", "x.de/la/que/el/en", "12 😀"]
    assert set(languages([TEXTS[language]] * 3 + short)) == {language}


def test_accents_may_be_typed_apart():
    text = "Hàng đã đến và tôi rất thích, với giá này thì được."
    assert languages([unicodedata.normalize("NFD", text)]) == ["vi"]


def test_a_short_text_needs_less_where_its_language_is_common():
    assert languages([ENGLISH] * 9 + ["sehr gut"])[-1] == "en"
    assert languages([ENGLISH] * 9 + [GERMAN, "sehr gut"])[-1] == "de"


def test_short_texts_together_show_a_language():
    assert set(languages(["sehr gut", "nicht schlecht", "leider kaputt", "Top"])) == {"de"}


def test_exports_in_different_languages_may_follow_one_another(monkeypatch):
    monkeypatch.setattr(parts, "RUN_BYTES", 2000)
    found = languages([ENGLISH, "Top"] * 100 + [GERMAN, "Top"] * 100)
    assert (set(found[:150]), set(found[250:])) == ({"en"}, {"de"})


@pytest.mark.parametrize("options", [{}, {"stem": True}, {"extra_stopwords": "kart*,book"}])
def test_each_document_is_read_as_if_its_language_were_named(options):
    order = ["de", "en", "fr", "en", "de", "ru", "en"]
    named = [tokens([TEXTS[code]], language=code, **options)[0] for code in order]
    assert tokens([TEXTS[code] for code in order], **options) == named


def test_contexts_and_phrases_in_a_mixed_corpus():
    found = textbasket.kwic([GERMAN, ENGLISH, FRENCH], query=["karton", "waited", "école"], width=9)
    assert found[["left", "match"]].values.tolist() == [
        ["und der", "Karton"], ["at home &", "waited"], ["L'", "école"]
    ]  # fmt: skip
    phrases = textbasket.ngrams([GERMAN, ENGLISH], n=3, min_count=1).iloc[:, 0]
    assert "lieferung war spät" in set(phrases)


def test_language_is_a_column_unless_the_source_has_one(caplog):
    texts = [ENGLISH, GERMAN, ENGLISH]
    caplog.set_level("INFO")
    found = textbasket.terms(texts, by="language", query="war")
    assert found[["language", "count"]].values.tolist()[-1] == ["en", 2]
    assert "English (2)" in caplog.text
    assert list(textbasket.stats(texts, where="language=de", language="de")["doc"]) == ["2"]
    own = pd.DataFrame({"text": texts, "Language": ["Go", "C", "C"]})
    assert list(textbasket.stats(own, by="language")["Language"]) == ["C", "Go"]


def test_a_long_text_in_no_known_language_is_said_to_be_so(caplog):
    strange = " ".join(f"{first}w{second}dd" for first in "bcfghlmn" for second in "aeiouy")
    assert languages([ENGLISH, strange]) == ["en", "und"]
    assert tokens([ENGLISH, f"the {strange}"])[1] == strange.split()
    assert "No language was recognised in 1 document" in caplog.text


def test_a_named_language_holds_for_all():
    assert "und" in tokens([ENGLISH, GERMAN], language="en")[1]


def test_what_a_recognised_language_lacks_is_said(caplog):
    assert tokens([ENGLISH, TEXTS["zh"]], stem=True)[1] == tokens([TEXTS["zh"]], language="zh")[0]
    assert "no stemmer for Chinese" in caplog.text


def test_sentences_are_cut_by_the_recognised_language():
    assert len(textbasket.stats([f"Am 3. Mai war es so. {GERMAN}"], split="sentence")) == 2
