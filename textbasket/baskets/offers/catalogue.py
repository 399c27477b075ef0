"""The items that a model knows, and how other spellings of them are found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.baskets.advice import NON_PRODUCTS
from textbasket.baskets.baskets import Baskets
from textbasket.baskets.loading.naming import Spellings, name_items
from textbasket.baskets.options import BasketOptions
from textbasket.baskets.ragged import Ragged
from textbasket.core.errors import did_you_mean
from textbasket.core.notes import counted, listed, muted, warn
from textbasket.reading.values.spelling import spelling_keys

UNKNOWN = -1


@dataclass(frozen=True, eq=False)
class Catalogue:
    names: pa.Array
    codes: pa.Array | None
    case_sensitive: bool

    @classmethod
    def of(cls, baskets: Baskets) -> "Catalogue":
        """With the baskets' own item numbers."""
        about = baskets.lines.about
        return cls(baskets.items, about.item_codes, about.options.get("case_sensitive", False))

    def __len__(self) -> int:
        return len(self.names)

    def in_order(self, numbers: np.ndarray) -> np.ndarray:
        """Those items by code, or else by name."""
        labels = self.names if self.codes is None else self.codes
        return np.asarray(numbers[pc.sort_indices(labels.take(numbers)).to_numpy()])

    def take(self, numbers: np.ndarray) -> "Catalogue":
        codes = None if self.codes is None else self.codes.take(numbers)
        return Catalogue(self.names.take(numbers), codes, self.case_sensitive)

    @cached_property
    def products(self) -> np.ndarray:
        """False for postage, fees and the like."""
        names = self.names
        if self.codes is not None:
            # A name that several codes share is followed by the code.
            pairs = zip(self.names.to_pylist(), self.codes.to_pylist(), strict=True)
            bare = [name.removesuffix(f" ({code})") for name, code in pairs]
            names = pa.array(bare, pa.string())
        return ~np.asarray(pc.match_substring_regex(names, NON_PRODUCTS), bool)

    def excluded(self, options: BasketOptions) -> np.ndarray:
        """The items that --exclude matches, by name or by code."""
        marks, no_pairs = np.zeros(len(self), bool), np.empty(0, np.int64)
        only: BasketOptions = {"exclude": options["exclude"], "case_sensitive": self.case_sensitive}
        for labels in (self.names, self.codes) if options["exclude"] else ():
            if labels is not None:
                spellings = Spellings(labels, np.ones(len(self), int), None, no_pairs, no_pairs)
                with muted():
                    marks |= name_items(spellings, only, ())[1]
        return marks

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self._keys(self.names))}

    @cached_property
    def _by_code(self) -> dict[str, int]:
        keys = [] if self.codes is None else self._keys(self.codes)
        return {key: number for number, key in enumerate(keys)}

    def _keys(self, texts: pa.Array) -> list[str]:
        return list(spelling_keys(texts, self.case_sensitive).to_pylist())

    def find(self, texts: Sequence[str] | pa.Array) -> np.ndarray:
        """The number of each name or code, or UNKNOWN."""
        keys = self._keys(pa.array(texts, pa.string()))
        found = [self._by_code.get(key, self._by_name.get(key, UNKNOWN)) for key in keys]
        return np.array(found, np.int32)

    def numbers_of(self, other: "Catalogue") -> np.ndarray:
        """Our number for each of its items. Codes come first, since products get renamed."""
        if other.codes is None:
            return self.find(other.names)
        by_code = self.find(other.codes)
        if self.codes is not None:
            return by_code
        return np.where(by_code == UNKNOWN, self.find(other.names), by_code)

    def contents_of(self, baskets: Baskets) -> Ragged:
        """Their items that are known here, by our numbers."""
        return renumbered(baskets.contents, self.numbers_of(Catalogue.of(baskets)))

    def note_unknown(self, given: Sequence[str]) -> None:
        unknown = [one for one, found in zip(given, self.find(given), strict=True) if found < 0]
        if unknown:
            hint = did_you_mean(unknown[0], self.names[:20_000].to_pylist())
            warn(
                f"The offers take no account of {counted(len(unknown), 'item')} that no basket "
                f"held: {listed([repr(one) for one in unknown], 3)}.{hint}",
                public=True,
            )


def renumbered(contents: Ragged, numbers: np.ndarray) -> Ragged:
    """Rising, without the items whose new number is UNKNOWN."""
    members = numbers[contents.members].astype(np.int32)
    known = members != UNKNOWN
    if not known.any():
        return contents.keeping(known)
    return Ragged.of_pairs(contents.rows()[known], members[known], len(contents))
