"""Texts that differ only in spaces, Unicode form or letter case."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.normal_forms import normal_form
from textbasket.reading.values.column import Column


def normalized(texts: pa.Array, form: Literal["NFC", "NFKC"]) -> pa.Array:
    """Arrow's `utf8_normalize` composes nothing before pyarrow 26."""
    beyond_ascii = pc.invert(pc.string_is_ascii(texts)).fill_null(False)
    if not beyond_ascii.true_count:
        return texts
    changed = [normal_form(form, one) for one in texts.filter(beyond_ascii).to_pylist()]
    return pc.replace_with_mask(texts, beyond_ascii, pa.array(changed, texts.type))


def tidied(texts: pa.Array) -> pa.Array:
    """With single spaces, in composed Unicode form."""
    untidy = pc.match_substring_regex(texts, r"[^ -~]|  |^ | $").fill_null(False)
    if not untidy.true_count:
        return texts
    mended = [
        normal_form("NFC", " ".join(text.split())) for text in texts.filter(untidy).to_pylist()
    ]
    return pc.replace_with_mask(texts, untidy, pa.array(mended, pa.string()))


def spelling_keys(texts: pa.Array, case_sensitive: bool = False) -> pa.Array:
    """Equal for the spellings of one thing."""
    keys = tidied(texts)
    beyond_ascii = pc.invert(pc.string_is_ascii(keys)).fill_null(False)
    unusual = keys.filter(beyond_ascii).to_pylist()
    if not case_sensitive:
        keys = pc.ascii_lower(keys)
    if not unusual:
        return keys
    # Full-width letters are a form of the plain ones, but m² is not m2: so not all of NFKC.
    narrow = {code: normal_form("NFKC", chr(code)) for code in range(0xFF01, 0xFFA0)}
    folded = (text if case_sensitive else text.casefold() for text in unusual)
    plain = [normal_form("NFC", text.translate(narrow)) for text in folded]
    return pc.replace_with_mask(keys, beyond_ascii, pa.array(plain, pa.string()))


def merge_spellings(
    column: Column, case_sensitive: bool = False, weights: np.ndarray | int = 1
) -> Column:
    """Each value under its commonest spelling; on a tie, the first in code-point order."""
    column = column.renamed(tidied(column.values))
    keys = spelling_keys(column.values, case_sensitive).dictionary_encode()
    if len(keys.dictionary) == len(column.values):
        return column
    groups = keys.indices.to_numpy()
    alphabetical = pc.rank(column.values).to_numpy()
    order = np.lexsort((alphabetical, -column.counts(weights), groups))
    commonest = order[np.flatnonzero(np.diff(groups[order], prepend=-1))]
    return column.renamed(column.values.take(commonest[groups]))
