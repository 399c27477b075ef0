"""From a spelling in the text to the word that is counted."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.normal_forms import normal_form
from textbasket.reading.values.spelling import normalized

APOSTROPHES = "'’‘´"
_PLAIN = {
    **dict.fromkeys(map(ord, APOSTROPHES + "ʼ"), "'"),
    **dict.fromkeys(map(ord, "‐‑"), "-"),
    # Soft hyphens, direction marks and the like can't be seen, so they make no new word.
    **dict.fromkeys([0xAD, 0x61C, 0x200E, 0x200F, 0xFEFF, *range(0x202A, 0x202F)]),
    **dict.fromkeys([*range(0x2060, 0x206A), *range(0xFE00, 0xFE10)]),
    # Ligatures, as PDFs have them; full-width letters and digits; and the fancy ones of tweets.
    **{
        code: normal_form("NFKC", chr(code))
        for code in (*range(0xFB00, 0xFB07), *range(0xFF10, 0xFF5B), *range(0x1D400, 0x1D800))
    },
}
# It shapes Persian letters inside a word, and does nothing at the end of one.
_NON_JOINER = "\u200c"
DOTLESS_I = ("tr", "az")
# Letters that are composed already, and whose lower case does not depend on their neighbours:
# Latin without İ, Greek without Σ, Cyrillic, Armenian, Hebrew, Arabic, kana, Han and Hangul.
_SIMPLE = r"^[ -~À-įı-ſΆΈ-ΊΌΎ-ΡΤ-ώЀ-ҁҊ-ԯԱ-Ֆա-ևא-תء-يぁ-ゖァ-ヺ一-鿿가-힣]*$"


def plain_form(spelling: str, language: str, keep_case: bool = False) -> str:
    """In composed Unicode form, with one kind of apostrophe and hyphen, in lower case."""
    form = normal_form("NFC", spelling.translate(_PLAIN).rstrip(_NON_JOINER))
    if keep_case:
        return form
    if language in DOTLESS_I:
        form = form.replace("I", "ı")
    return normal_form("NFC", form.replace("İ", "i").lower())


def plain_forms(spellings: pa.Array, language: str, keep_case: bool = False) -> pa.Array:
    """`plain_form` of each. Only spellings that need more than lower case go through Python."""
    if language in DOTLESS_I and not keep_case:
        spellings = pc.replace_substring(normalized(spellings, "NFC"), "I", "ı")

    def beyond_ascii(some: pa.Array) -> pa.Array:
        simple = pc.match_substring_regex(some, _SIMPLE)
        return changed_where(
            some if keep_case else pc.if_else(simple, pc.utf8_lower(some), some),
            pc.invert(simple),
            lambda others: [plain_form(one, language, keep_case) for one in others.to_pylist()],
        )

    return changed_where(
        spellings if keep_case else pc.ascii_lower(spellings),
        pa.array(are_beyond_ascii(spellings)),
        beyond_ascii,
    )


def changed_where(
    texts: pa.Array, chosen: pa.Array, change: Callable[[pa.Array], pa.Array | list[str]]
) -> pa.Array:
    if not chosen.true_count:
        return texts
    changed = change(texts.filter(chosen))
    changed = pa.array(changed, pa.string()) if isinstance(changed, list) else changed
    return pc.replace_with_mask(texts, chosen, changed)


def have_letters(spellings: pa.Array) -> np.ndarray:
    found = flags(pc.not_equal(pc.ascii_lower(spellings), pc.ascii_upper(spellings)))
    unsure = np.flatnonzero(~found & are_beyond_ascii(spellings))
    found[unsure] = flags(pc.utf8_is_alpha(spellings.take(unsure)))
    unsure = unsure[~found[unsure]]
    found[unsure] = [any(map(str.isalpha, one)) for one in spellings.take(unsure).to_pylist()]
    return found


def are_beyond_ascii(spellings: pa.Array) -> np.ndarray:
    """Arrow's own test goes byte by byte, which is slower where few are."""
    spellings = spellings.cast(pa.string())
    _, offsets, data = spellings.buffers()
    bounds = np.frombuffer(offsets, np.int32)[spellings.offset :][: len(spellings) + 1]
    high = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]] >= 0xC0
    if np.count_nonzero(high) > len(spellings) // 4:
        return ~flags(pc.string_is_ascii(spellings))
    found = np.zeros(len(spellings), bool)
    found[np.searchsorted(bounds, np.flatnonzero(high) + bounds[0], "right") - 1] = True
    return found


def flags(booleans: pa.Array) -> np.ndarray:
    return np.asarray(booleans.to_numpy(zero_copy_only=False, writable=True))
