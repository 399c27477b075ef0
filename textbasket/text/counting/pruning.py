"""--min-df and --max-df, and what to say when no word is left."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from textbasket.core.errors import UsageError
from textbasket.core.notes import counted, note
from textbasket.text.words.settings import Words


def prunes(options: Mapping[str, Any]) -> bool:
    return options.get("min_df") is not None or options.get("max_df") is not None


def within_limits(frequencies: np.ndarray, documents: int, limits: Mapping[str, Any]) -> np.ndarray:
    """Which terms to keep, by how many documents have each. An int counts; a Fraction shares."""
    low, high = limits.get("min_df"), limits.get("max_df")
    fewest = math.ceil(low * documents) if isinstance(low, Fraction) else low or 0
    most = math.floor(high * documents) if isinstance(high, Fraction) else high
    if low is not None and high is not None and type(low) is type(high) and low > high:
        raise UsageError("--min-df is above --max-df, so no term could stay.")
    rare = frequencies < fewest
    common = frequencies > (documents if most is None else most)
    if rare.any():
        dropped = counted(int(rare.sum()), "term")
        note(
            f"Dropped {dropped} in fewer than {counted(fewest, 'document')} (--min-df).",
            public=True,
        )
    if common.any():
        dropped = counted(int(common.sum()), "term")
        note(
            f"Dropped {dropped} in more than {counted(most or 0, 'document')} (--max-df).",
            public=True,
        )
    kept = ~(rare | common)
    if len(kept) and not kept.any():
        note("No term is left. Lower --min-df or raise --max-df.", public=True)
    return np.asarray(kept)


def note_no_words(words: Words, documents: int, phrase_length: int = 1) -> None:
    if not documents:
        return  # Reading has said why.
    loosen = ["--keep-numbers"] * (not words.keep_numbers) + ["--stopwords none"] * bool(words.stop)
    found = "No words" if phrase_length == 1 else f"No run of {phrase_length} words"
    note(f"{found} to count." + (f" Try {' or '.join(loosen)}." if loosen else ""), public=True)
