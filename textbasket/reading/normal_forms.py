"""Unicode's normal forms, in time that grows with the text."""

import re
import unicodedata
from functools import partial
from itertools import groupby
from typing import Literal

Form = Literal["NFC", "NFD", "NFKC"]

_LONG = 64
# No combining mark counts as a letter, but two half-width signs that become marks do.
_MAYBE_MARKS = re.compile(rf"(?:[^\w\x00-\x7f]|[\uff9e\uff9f]){{{_LONG},}}")


def normal_form(form: Form, text: str) -> str:
    """As `unicodedata.normalize`, which takes quadratic time to sort a run of combining marks."""
    if len(text) >= _LONG:
        text = _MAYBE_MARKS.sub(partial(_in_order, "NFKD" if form == "NFKC" else "NFD"), text)
    return unicodedata.normalize(form, text)


def _in_order(form: Literal["NFD", "NFKD"], run: re.Match[str]) -> str:
    apart = "".join(unicodedata.normalize(form, character) for character in run[0])
    stretches = groupby(apart, lambda character: unicodedata.combining(character) > 0)
    return "".join("".join(sorted(some, key=unicodedata.combining)) for _, some in stretches)
