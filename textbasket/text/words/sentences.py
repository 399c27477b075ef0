"""Sentence ends, and documents cut into lines, paragraphs, pages or sentences."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.reading.cells import trimmed
from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import flags
from textbasket.text.words.interning import intern
from textbasket.text.words.markup import without_markup
from textbasket.text.words.scanning import (
    AFTER_FULL_STOP,
    NEW_PARAGRAPH,
    NEW_SENTENCE,
    find_gaps,
    find_spans,
)

# Abbreviations after which a sentence nearly always goes on.
_ABBREVIATIONS = (
    "Mr|Mrs|Ms|Messrs|Dr|Prof|Rev|Hon|Gen|Gov|Sen|Rep|Capt|Col|Lt|Sgt|St|Mt|Fig|Vol|Nr|Mme|Mlle|"
    "MM|Sr|Sra|Srta|Dra|Sig|Dott|Hr|Dhr|Mevr|mr|mrs|dr|prof|vs|cf|pp|approx|ca|bzw|vgl|ggf|bijv"
)
# These may end one, but not before a small letter or a digit.
_CLOSING_ABBREVIATIONS = (
    "etc|al|Inc|Ltd|Co|Corp|Bros|Jr|No|Nos|Art|Ave|Dept|p|usw|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|"
    "Oct|Nov|Dec"
)
_LONGEST_WRAPPED_LINE = 160
_SENTENCE_END = r"[.!?…。！？؟।][\"'”’»«“)」]*$"


def sentence_starts(
    gaps: np.ndarray, ids: np.ndarray, spellings: pa.Array, language: str
) -> np.ndarray:
    """Which tokens begin a sentence."""
    starts = gaps >= NEW_SENTENCE
    unsure = np.flatnonzero(gaps == AFTER_FULL_STOP)
    before = spellings.take(ids[unsure - 1])
    # German writes its ordinals with a dot, and every language the numbers of a list.
    ordinal = flags(pc.match_substring_regex(before, r"^\d\d?\.?$"))
    ordinal &= (gaps[unsure - 1] == NEW_PARAGRAPH) | (language == "de")
    short = pc.match_substring_regex(before, rf"^({_ABBREVIATIONS}|[A-HJ-Z]|\pL(\.\pL)+)\.?$")
    may_close = flags(pc.match_substring_regex(before, rf"^({_CLOSING_ABBREVIATIONS})\.?$"))
    after = spellings.take(ids[unsure[may_close]])
    may_close[may_close] = flags(pc.match_substring_regex(after, r"^[\p{Ll}\d]"))
    starts[unsure] = ~(flags(short) | ordinal | may_close)
    return starts


def split_texts(
    texts: pa.Array, unit: str, language: str = "en"
) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """The pieces that are not blank, the text that each is from, and its number there from 1.

    Blank lines and pages have their numbers, so that they are those that an editor shows.
    """
    counts_blanks = unit in ("line", "page")
    if not counts_blanks:
        texts = without_markup(texts)  # <br><br> and </p> end a paragraph.
    if unit == "sentence":
        pieces, owners = _sentences(texts, language)
    else:
        texts = pc.replace_substring(pc.replace_substring(texts, "\r\n", "\n"), "\r", "\n")
        if unit == "paragraph":
            lists = pc.split_pattern_regex(_with_blank_lines(texts), r"\n[\s\pZ]*\n")
        else:
            lists = pc.split_pattern(texts, "\n" if unit == "line" else "\f")
        pieces, owners = lists.flatten(), pc.list_parent_indices(lists).to_numpy()
    pieces = trimmed(pieces)
    filled = flags(pc.not_equal(pieces, ""))
    numbers = _numbered(owners)[filled] if counts_blanks else _numbered(owners[filled])
    return pieces.filter(filled), owners[filled], numbers


def _with_blank_lines(texts: pa.Array) -> pa.Array:
    """With one after each line of a text that has a paragraph to a line."""
    lists = pc.split_pattern(trimmed(texts), "\n")
    lines, owners = trimmed(lists.flatten()), pc.list_parent_indices(lists).to_numpy()
    lengths = pc.utf8_length(lines).to_numpy()
    long = lengths > _LONGEST_WRAPPED_LINE
    ends = flags(pc.match_substring_regex(pc.utf8_slice_codeunits(lines, -3), _SENTENCE_END))
    after_text = (owners[:-1] == owners[1:]) & (lengths[:-1] > 0)
    bare = after_text & (lengths[1:] > 0)

    def count(breaks: np.ndarray) -> np.ndarray:
        return np.bincount(owners[:-1][breaks], minlength=len(texts))

    blank_lines = count(after_text & ~bare)
    closing = 2 * count(bare & (ends[:-1] | long[:-1] | long[1:])) > count(bare)
    # Blank lines may part its chapters, but then they are fewer than its long lines.
    by_line = closing & ((blank_lines == 0) | (count(bare & long[:-1]) > blank_lines))
    return pc.if_else(by_line, pc.replace_substring(texts, "\n", "\n\n"), texts)


def _numbered(owners: np.ndarray) -> np.ndarray:
    return np.arange(1, len(owners) + 1) - np.searchsorted(owners, owners)


def _sentences(texts: pa.Array, language: str) -> tuple[pa.Array, np.ndarray]:
    text = Utf8.of(texts)
    spans = find_spans(text)
    gaps, cuts = find_gaps(text, spans)
    starts = sentence_starts(gaps, *intern(text, spans), language)
    # A text's first sentence begins where the text does.
    starts[spans.firsts[spans.firsts < len(starts)]] = False
    bounds = np.union1d(cuts[starts], text.bounds)
    return text.cut_at(bounds), np.searchsorted(text.bounds, bounds[:-1], "right") - 1
