"""Keywords in context."""

import re
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import UsageError
from textbasket.core.notes import counted, note
from textbasket.execution.kernels import lean_kernel
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.corpus.parts import Batch
from textbasket.text.queries.matching import Matcher
from textbasket.text.queries.parsing import note_no_match, parse_queries
from textbasket.text.tables import labels
from textbasket.text.words.characters import Utf8
from textbasket.text.words.settings import Words
from textbasket.text.words.tokens import Tokens

_BLANK = ord(" ")
# A context is cut at a space, unless that would cost more bytes than a long word has.
_LONGEST_WORD = 20
# How a terminal shows the columns.
_HINTS = {
    "doc": {"style": "dim", "crop": "end"},
    "left": {"justify": "right", "crop": "start"},
    "match": {"justify": "center", "style": "bold cyan"},
    "right": {"crop": "end"},
}

Lines = tuple[np.ndarray, pa.Table]
"""Each document's number of matches, and a row for each."""


def concordance(
    corpus: Corpus, words: Words, queries: Sequence[str], regex: bool, width: int, sort: str | None
) -> pa.Table:
    if regex:
        work: Callable[..., Lines] = partial(_by_pattern, _pattern(queries, words), width)
        parts = list(corpus.map(work, "Searching"))
    else:
        work = partial(_by_words, Matcher(parse_queries(queries, words), words), width)
        parts = list(corpus.map_tokens(work, words, "Searching"))
    found = np.concatenate([counts for counts, _ in parts])
    table = pa.concat_tables([lines for _, lines in parts])
    table = table.add_column(0, "doc", labels(np.repeat(np.arange(len(found)), found), corpus.ids))
    if len(table):
        within = counted(int((found > 0).sum()), "document")
        note(f"Found {counted(len(table), 'match', 'matches')} in {within}.", public=True)
    else:
        note_no_match(queries)
    if sort:
        table = table.take(pc.sort_indices(_sort_keys(table[sort].combine_chunks(), sort)))
    return aligned(table)


def aligned(table: pa.Table) -> pa.Table:
    """So that a terminal shows the matches one under another."""
    fields = [one.with_metadata(_HINTS.get(one.name, {})) for one in table.schema]
    return table.cast(pa.schema(fields))


def _pattern(queries: Sequence[str], words: Words) -> re.Pattern[str]:
    either = queries[0] if len(queries) == 1 else "|".join(f"(?:{query})" for query in queries)
    try:
        return re.compile(either, 0 if words.keep_case else re.IGNORECASE)
    except re.error as error:
        raise UsageError(f"--query {either!r} is not a regular expression: {error}.") from None


def _by_words(matcher: Matcher, width: int, tokens: Tokens) -> Lines:
    return in_context(tokens, *matcher.spans(tokens), width)


def in_context(tokens: Tokens, firsts: np.ndarray, lasts: np.ndarray, width: int) -> Lines:
    """The stretches from each of these tokens to each of those."""
    starts, ends = tokens.spans.starts[firsts], tokens.spans.ends[lasts]
    return _lines(tokens.text, tokens.documents_of(firsts), starts, ends, width)


def _by_pattern(pattern: re.Pattern[str], width: int, batch: Batch) -> Lines:
    found = []
    for document, content in enumerate(batch.texts.to_pylist()):
        at = offset = 0
        for match in pattern.finditer(content):
            if match[0]:
                start = offset + len(content[at : match.start()].encode())
                at, offset = match.end(), start + len(match[0].encode())
                found.append((document, start, offset))
    documents, starts, ends = np.array(found, np.int32).reshape(-1, 3).T
    text = Utf8.of(batch.texts)
    origins = text.bounds[documents]
    return _lines(text, documents, origins + starts, origins + ends, width)


def _lines(
    text: Utf8, documents: np.ndarray, starts: np.ndarray, ends: np.ndarray, width: int
) -> Lines:
    lefts, rights = text.bounds[documents], text.bounds[documents + 1]
    _narrow(text.bytes, starts, -1, width, lefts)
    _narrow(text.bytes, ends, 1, width, rights)
    stretches = {"left": (lefts, starts), "match": (starts, ends), "right": (ends, rights)}
    columns = {name: _on_one_line(text.stretches(*pair)) for name, pair in stretches.items()}
    return np.bincount(documents, minlength=len(text.bounds) - 1), pa.table(columns)


def _on_one_line(texts: pa.Array) -> pa.Array:
    return pc.binary_join(pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts)), " ")


@lean_kernel
def _narrow(
    text: np.ndarray, origins: np.ndarray, step: int, width: int, limits: np.ndarray
) -> None:
    """Bring each limit to within `width` characters of its origin. A run of spaces is one."""
    behind = 1 if step < 0 else 0
    for match in range(len(origins)):
        at = whole_words = np.int64(origins[match])
        characters, in_space = 0, True
        while at != limits[match]:
            byte = text[at - behind]
            if byte <= _BLANK:
                whole_words = at
            if characters >= width and text[at] & 0xC0 != 0x80:
                near = abs(at - whole_words) < _LONGEST_WORD and whole_words != origins[match]
                limits[match] = whole_words if near else at
                break
            characters += byte & 0xC0 != 0x80 and not (in_space and byte <= _BLANK)
            in_space = byte <= _BLANK
            at += step


def _sort_keys(contexts: pa.Array, side: str) -> pa.Array:
    """The context's words, from the nearest."""
    plain = pc.replace_substring_regex(pc.utf8_lower(contexts), r"[^\pL\pN\pM' ]+", " ")
    lists = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(plain))
    if side == "left":
        offsets = lists.offsets.to_numpy()
        mirrors = np.repeat(offsets[:-1] + offsets[1:] - 1, np.diff(offsets))
        lists = pa.ListArray.from_arrays(
            offsets, lists.values.take(mirrors - np.arange(offsets[-1]))
        )
    return pc.binary_join(lists, " ")
