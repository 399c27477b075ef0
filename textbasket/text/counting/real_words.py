"""The commonest real word for each stem."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.words.tokens import NONE, Tokens

_PARTS_BETWEEN_MERGES = 32


def stemmed_forms(tokens: Tokens) -> pa.Table:
    """How often one part has each form, with its stem. A stop word stands for no other."""
    counts = np.bincount(tokens.ids, minlength=len(tokens.forms)) * ~tokens.is_stop
    words = np.flatnonzero(tokens.term_of != NONE)
    stems = tokens.terms.take(tokens.term_of[words])
    return pa.table({"stem": stems, "form": tokens.forms.take(words), "count": counts[words]})


class CommonestForms:
    def __init__(self) -> None:
        self._parts: list[pa.Table] = []

    def add(self, part: pa.Table | None) -> None:
        if part is not None:
            self._parts.append(part)
        if len(self._parts) > _PARTS_BETWEEN_MERGES:
            self._parts = [_merged(self._parts)]

    def of(self, stems: pa.Array) -> pa.Array | None:
        """Nothing, if nothing was stemmed."""
        if not self._parts:
            return None
        forms = _merged(self._parts).sort_by([("count", "descending"), ("form", "ascending")])
        return (
            forms["form"].take(pc.index_in(stems, forms["stem"].combine_chunks())).combine_chunks()
        )


def _merged(parts: Sequence[pa.Table]) -> pa.Table:
    grouped = pa.concat_tables(parts).group_by(["stem", "form"], use_threads=False)
    return grouped.aggregate([("count", "sum")]).rename_columns(["stem", "form", "count"])
