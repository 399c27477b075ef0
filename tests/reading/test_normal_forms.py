import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from textbasket.reading.normal_forms import normal_form

MARKS = "\u0301\u0316\u0327\u0344\u0f73\u0f71\u0f72\uff9e\u034f\u0bbe€"
RUNS = st.builds(
    lambda base, marks, times: base + marks * times,
    st.sampled_from(["", "a", "ǖ", "ｶ", "\u0bc6", "한"]),
    st.text(MARKS, max_size=8),
    st.integers(0, 70),
)


@pytest.mark.parametrize("form", ["NFC", "NFD", "NFKC"])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(RUNS, max_size=3).map("".join))
def test_agrees_with_the_standard_library(form, text):
    assert normal_form(form, text) == unicodedata.normalize(form, text)
