"""--min-df and --max-df, and what to say when no word is left."""

import math
from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import numpy as np

from textbasket.core.errors import UsageError
from textbasket.core.notes import counted, note
from textbasket.text.options import WordOptions
from textbasket.text.words.settings import Words


@dataclass(frozen=True)
class Pruning:
    """The fewest and the most documents that a term may be in: a count, or a Fraction's share."""

    min_df: int | Fraction | None = None
    max_df: int | Fraction | None = None

    @classmethod
    def of(cls, options: WordOptions) -> "Pruning":
        """From checked options."""
        low, high = cast(
            list[int | Fraction | None], [options.get("min_df"), options.get("max_df")]
        )
        if low is not None and high is not None and type(low) is type(high) and low > high:
            raise UsageError("--min-df is above --max-df, so no term could stay.")
        return cls(low, high)

    def __bool__(self) -> bool:
        return self.min_df is not None or self.max_df is not None

    def kept(self, frequencies: np.ndarray, documents: int) -> np.ndarray:
        """Which terms stay, by how many documents have each. A note says what went."""
        low, high = self.min_df, self.max_df
        fewest = math.ceil(low * documents) if isinstance(low, Fraction) else low or 0
        most = math.floor(high * documents) if isinstance(high, Fraction) else high
        rare = frequencies < fewest
        common = frequencies > (documents if most is None else most)
        if rare.any():
            dropped, bar = counted(int(rare.sum()), "term"), counted(fewest, "document")
            note(f"Dropped {dropped} in fewer than {bar} (--min-df).", public=True)
        if common.any():
            dropped, bar = counted(int(common.sum()), "term"), counted(most or 0, "document")
            note(f"Dropped {dropped} in more than {bar} (--max-df).", public=True)
        kept = ~(rare | common)
        if len(kept) and not kept.any():
            note("No term is left. Lower --min-df or raise --max-df.", public=True)
        return np.asarray(kept)


def note_no_words(words: Words, documents: int, phrase_length: int = 1) -> None:
    if not documents:
        return  # Reading has said why.
    loosen = ["--keep-numbers"] * (not words.keep_numbers) + ["--stopwords none"] * bool(words.stop)
    loosen += ["--drop none"] * bool(words.drop)
    found = "No words" if phrase_length == 1 else f"No run of {phrase_length} words"
    note(f"{found} to count." + (f" Try {' or '.join(loosen)}." if loosen else ""), public=True)
