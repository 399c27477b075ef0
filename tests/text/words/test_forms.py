import unicodedata

import pyarrow as pa
import pytest

import textbasket
from textbasket.text.words.forms import have_letters, plain_form, plain_forms


@pytest.mark.parametrize("language", ["en", "tr"])
@pytest.mark.parametrize("keep_case", [False, True])
def test_the_shortcuts_agree_with_python_on_letters_marks_and_digits(language, keep_case):
    codes = (*range(0x3100), 0x4E00, 0x9FFF, 0xAC00, 0xD7A3)
    characters = [one for one in map(chr, codes) if unicodedata.category(one)[0] in "LMN"]
    spellings = [*characters, *(f"Ae{one}" for one in characters)]
    forms = plain_forms(pa.array(spellings), language, keep_case).to_pylist()
    assert forms == [plain_form(one, language, keep_case) for one in spellings]


def test_which_spellings_have_letters():
    spellings = ["да", "1ος", "٣", "½", "€5", "x2", "中"]
    assert list(have_letters(pa.array(spellings))) == [True, True, False, False, False, True, True]


@pytest.mark.parametrize("option", ["stopwords", "extra_stopwords"])
def test_half_a_character_is_refused_as_a_stop_word(option):
    with pytest.raises(textbasket.UsageError, match="valid Unicode"):
        textbasket.terms(["tea"], **{option: ["a\ud800"]})
