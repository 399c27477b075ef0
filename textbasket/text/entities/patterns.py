"""The user's own names: --aliases, and --patterns, which are looked up in spaCy's tokens."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note
from textbasket.core.options import check_options, declare_group
from textbasket.reading.decoding import only_utf8
from textbasket.reading.names import first_present, headers
from textbasket.reading.normal_forms import normal_form
from textbasket.reading.options import TableOptions
from textbasket.reading.sources import open_tables, select
from textbasket.reading.table import Table

DEFAULT_LABEL = "CUSTOM"
_NAMES = headers("pattern, text, name, phrase, term, entity, product, product name, item")
_LABELS = headers("label, type, entity type, category, kind, tag")
_SPELLINGS = headers("spelling, alias, variant, text, from")
_MEANT = headers("name, canonical, full name, to")


def read_patterns(path: Path) -> tuple[tuple[str, str], ...]:
    """Each name with its label."""
    with only_utf8(path):
        pairs = _pairs(path, _NAMES, _LABELS)
    if not pairs:
        raise DataError(f"{path} holds no names. Give it the columns pattern and label.")
    note(f"Read {counted(len(pairs), 'name')} from {path}.", public=True)
    return tuple((name, label or DEFAULT_LABEL) for name, label in pairs)


def read_aliases(path: Path) -> dict[str, str]:
    """The name that each spelling stands for."""
    with only_utf8(path):
        pairs = _pairs(path, _SPELLINGS, _MEANT)
    if not pairs or not all(name for _, name in pairs):
        raise DataError(
            f"{path} needs a spelling and a name on each row, as in Gordon,Gordon Brown."
        )
    return dict(pairs)


def _pairs(path: Path, firsts: Sequence[str], seconds: Sequence[str]) -> list[tuple[str, str]]:
    """Two columns of a table, by these headers; with neither, its first two."""
    options = check_options(declare_group(TableOptions), {}, str(path))
    tables = open_tables(path, options, (*firsts, *seconds))
    columns = tables[0].columns
    first, second = first_present(columns, firsts), first_present(columns, seconds)
    rows: list[tuple[str | None, ...]] = []
    if (first or second) and not (firsts is _NAMES and _starts_with_a_product(tables[0])):
        first = first or next((column for column in columns if column != second), second)
        chosen = [column for column in (first, second) if column]
    else:
        chosen = columns[:2]
        rows.append(tuple(chosen))
        header = f"{firsts[0]},{seconds[0]}"
        note(f"{path} has no header such as {header}, so its first row counts too.", public=True)
    for part in select(tables, chosen):
        read = part().columns
        rows += zip(*(read[column].to_pylist() for column in chosen), strict=True)
    cells = ([(cell or "").strip() for cell in (*row, "")] for row in rows)
    return [(row[0], row[1]) for row in cells if row[0]]


def _starts_with_a_product(table: Table) -> bool:
    """In `Widget,PRODUCT` the second cell is a label, though it could head a column of names."""
    if len(table.columns) != 2 or first_present(table.columns[:1], (*_NAMES, *_LABELS)):
        return False
    first, second = table.columns
    return second in table.sample_of(second) or (second.isupper() and not first.isupper())


class Matcher:
    """Finds whole tokens, in any letter case and across line breaks. The longest name wins."""

    def __init__(self, patterns: Iterable[tuple[str, str]], tokenizer: Any) -> None:
        self._entries: dict[tuple[str, ...], list[tuple[str, str]]] = {}
        self._beginnings: set[tuple[str, ...]] = set()
        for name, label in patterns:
            # Case and the kind of apostrophe can change where spaCy cuts a word.
            for spelling in dict.fromkeys([name, name.lower(), name.upper(), _folded(name)]):
                key = tuple(_folded(one.text) for one in tokenizer(spelling) if not one.is_space)
                self._entries.setdefault(key, []).append((name, label))
                self._beginnings.update(key[:length] for length in range(1, len(key) + 1))

    def find(self, doc: Any) -> Iterator[tuple[int, int, str]]:
        """The start, end and label of each match, in characters. No two overlap."""
        tokens = [token for token in doc if not token.is_space]
        keys = tuple(_folded(token.text) for token in tokens)
        first = 0
        while first < len(keys):
            best, last = None, first + 1
            while last <= len(keys) and keys[first:last] in self._beginnings:
                span = doc[tokens[first].i : tokens[last - 1].i + 1]
                if label := self._label(keys[first:last], span.text):
                    best = last, (span.start_char, span.end_char, label)
                last += 1
            first = best[0] if best else first + 1
            if best:
                yield best[1]

    def _label(self, key: tuple[str, ...], text: str) -> str | None:
        entries = self._entries.get(key, [])
        exact = (label for name, label in entries if name == text)
        # A single word keeps its capitals, or Apple would be found in every apple, and IT in it.
        loose = (
            label
            for name, label in entries
            if len(key) > 1 or name.islower() or text.isupper() or not _is_plain(text, name)
        )
        return next(exact, None) or next(loose, None)


def _is_plain(text: str, name: str) -> bool:
    """Whether the text could be an everyday word that only looks like the name."""
    return text.isalpha() and (text.islower() or (name.isupper() and len(name) <= 4))


def _folded(text: str) -> str:
    return normal_form("NFC", text.casefold()).replace("’", "'")
