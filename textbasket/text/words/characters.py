"""What each character is to the word scanner. A code point is looked up when first seen."""

import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from textbasket.core.errors import LimitError
from textbasket.execution.kernels import lean_kernel
from textbasket.text.words.forms import APOSTROPHES

# The order matters: kinds up to DIGIT start a word, and those up to MARK continue one.
# The kernels of scanning.py hold these numbers in their cached code.
LETTER, DIGIT, MARK, JOINER, SPACE, NEWLINE, FULL_STOP, TERMINATOR, CLOSER, OTHER = range(10)
_UNSEEN = 255
PADDING = 16
MOST_BYTES = (1 << 31) - 1

_SPECIAL = {
    # Apostrophes, hyphens, Catalan's middle dot and Hebrew's geresh join the letters around them.
    **dict.fromkeys(APOSTROPHES + "-‐‑_·׳״", JOINER),
    # Tibetan and Ethiopic write a mark where others write a space.
    **dict.fromkeys("\u200b་༌፡", SPACE),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", NEWLINE),
    **dict.fromkeys("!?…‼。！？．｡।॥؟۔։።፧။។།", TERMINATOR),
    **dict.fromkeys("ºª", MARK),  # Ordinal signs, as in 1.º, are no words.
    "ℹ": OTHER,  # An emoji, which Unicode calls a letter.
    ".": FULL_STOP,
    '"': CLOSER,
}
_CATEGORIES = {"L": LETTER, "N": DIGIT, "M": MARK, "Cf": MARK, "Pe": CLOSER, "Pf": CLOSER}


def _kind(character: str) -> int:
    if character in _SPECIAL:
        return _SPECIAL[character]
    category = unicodedata.category(character)
    other = SPACE if character.isspace() else OTHER
    return _CATEGORIES.get(category, _CATEGORIES.get(category[0], other))


KINDS = np.full(0x110000, _UNSEEN, np.uint8)
KINDS[:128] = [_kind(chr(code)) for code in range(128)]


@dataclass(frozen=True)
class Utf8:
    """Texts end to end, as kernels read them."""

    bytes: np.ndarray
    """With PADDING zeros at the end, so that a kernel may look a little ahead."""
    bounds: np.ndarray
    """Text i is `bytes[bounds[i] : bounds[i + 1]]`."""

    @classmethod
    def of(cls, texts: pa.Array) -> "Utf8":
        """Ready for scanning: KINDS knows every character in them."""
        text = cls.unscanned(texts)
        if text.bytes.max() >= 128:
            _learn(text.bytes)
        return text

    @classmethod
    def unscanned(cls, texts: pa.Array) -> "Utf8":
        texts = texts.cast(pa.string())
        _, offsets, data = texts.buffers()
        bounds = np.frombuffer(offsets, np.int32)[texts.offset : texts.offset + len(texts) + 1]
        content = np.frombuffer(data or b"", np.uint8)[bounds[0] : bounds[-1]]
        return cls(np.concatenate([content, np.zeros(PADDING, np.uint8)]), bounds - bounds[0])

    @property
    def eights(self) -> np.ndarray:
        """The eight bytes from each offset, as one number."""
        return np.ndarray(len(self.bytes) - 7, "<u8", self.bytes, strides=1)

    def offsets_of(self, first: int, *others: int) -> np.ndarray:
        """Where any of these bytes stands."""
        found = self.bytes == first
        for byte in others:
            found |= self.bytes == byte
        return np.flatnonzero(found)

    def cut_at(self, bounds: np.ndarray) -> pa.Array:
        """The stretches between these offsets, with no copy."""
        return _strings(self.bytes, bounds)

    def stretches(self, starts: np.ndarray, ends: np.ndarray) -> pa.Array:
        """`bytes[start:end]` for each pair. They may overlap, and be in any order."""
        bounds = np.append(0, np.cumsum(ends - starts, dtype=np.int64))
        if bounds[-1] > MOST_BYTES:
            raise LimitError(
                "The lines of one document come to more than 2 GB. Lower --width, or add --split."
            )
        content = np.empty(bounds[-1], np.uint8)
        _gather(self.bytes, np.ascontiguousarray(starts, np.int32), bounds, content)
        return _strings(content, bounds)


def _strings(content: np.ndarray, bounds: np.ndarray) -> pa.Array:
    offsets = pa.py_buffer(np.ascontiguousarray(bounds, np.int32))
    return pa.StringArray.from_buffers(len(bounds) - 1, offsets, pa.py_buffer(content))


@lean_kernel
def _gather(text: np.ndarray, starts: np.ndarray, bounds: np.ndarray, content: np.ndarray) -> None:
    for stretch in range(len(starts)):
        shift = starts[stretch] - bounds[stretch]
        for at in range(bounds[stretch], bounds[stretch + 1]):
            content[np.uint64(at)] = text[np.uint64(at + shift)]


def _learn(text: np.ndarray) -> None:
    codes = np.flatnonzero(text >= 0xC0)
    _decode(text, codes)
    unseen = np.unique(codes[KINDS[codes] == _UNSEEN])
    KINDS[unseen] = [_kind(chr(code)) for code in unseen.tolist()]


@lean_kernel
def _decode(text: np.ndarray, places: np.ndarray) -> None:
    """Replace the offsets of characters beyond ASCII by their code points."""
    for number in range(len(places)):
        at = places[number]
        code = np.int64(text[at])
        width = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
        code &= 0xFF >> (width + 1)
        for following in range(at + 1, at + width):
            code = code << 6 | text[np.uint64(following)] & 0x3F
        places[number] = code
