"""A codebook from a table, TOML, a LIWC dictionary or a dict."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.core.errors import DataError, UsageError
from textbasket.core.run import check_reading
from textbasket.reading.decoding import only_utf8, read_text
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.lookup import read_columns
from textbasket.reading.names import first_present, headers
from textbasket.reading.options import TableOptions
from textbasket.reading.sources import as_table, open_table
from textbasket.reading.table import Table
from textbasket.reading.values.column import BLANK, Column, encode, places_in
from textbasket.reading.values.spelling import spelling_keys

_CODE = headers("code, category, theme, key, label, topic, codes")
_PATTERN = headers("pattern, word, term, keyword, phrase, query")
_PATTERNS = tuple(f"{header}s" for header in _PATTERN)
_DIC_SYNTAX = re.compile(r"^-|[()]")
_DIC_ENTRY = re.compile(r"(.+?)((?:[\s,]+\d+)+)[\s,]*")


_Entry = tuple[str, str]
"""A code and a pattern."""


@dataclass(frozen=True)
class Codebook:
    name: str
    codes: list[str]
    """Some may have no pattern yet."""
    patterns: pa.Array
    """With a minus sign, if they exclude."""
    code_of: np.ndarray
    """Each pattern's place in `codes`."""
    unusable: Sequence[str] | None = None
    """For a dictionary that was made for another program: the entries that only it can apply."""


def read_codebook(given: object) -> Codebook:
    if isinstance(given, Mapping):
        return _of_entries("the codebook", _nested("the codebook", given))
    if not is_paths(given):
        return _of_table(as_table("the codebook", given))
    file, *others = find_files(given)
    if others:
        raise UsageError(f"--codebook takes one file, and {given} has {len(others) + 1:,}.")
    with only_utf8(Path(file.name)):
        if file.extension == "dic":
            return _of_dictionary(file)
        if file.extension == "toml":
            return _of_toml(file)
        options = check_reading(TableOptions, {}, "--codebook")
        return _of_table(open_table(file, options, [*_CODE, *_PATTERN, *_PATTERNS]))


def _of_toml(file: File) -> Codebook:
    try:
        return _of_entries(file.name, _nested(file.name, tomllib.loads(read_text(file))))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{file.name} is not valid TOML: {error}.") from None


def _of_entries(name: str, entries: Iterable[_Entry]) -> Codebook:
    listed = list(entries)
    codes, patterns = (pa.array([one[at] for one in listed], pa.string()) for at in (0, 1))
    return _codebook(name, encode("code", codes), patterns)


def _codebook(name: str, codes: Column, patterns: pa.Array) -> Codebook:
    """Each row has a code and a pattern, which may be blank. A code is spelt as it first was."""
    keys = spelling_keys(codes.values)
    codes = codes.renamed(codes.values.take(places_in(keys, keys)))
    # Spreadsheets need an apostrophe before a minus sign, and may leave it in their CSV.
    own = encode("pattern", pc.replace_substring_regex(patterns, r"^\s*'?[-−–]\s*", "-"))
    rows = np.flatnonzero(own.codes != BLANK)
    if not len(rows):
        raise DataError(f"{name} has no patterns.")
    if len(loose := rows[codes.codes[rows] == BLANK]):
        pattern = patterns[loose[0]].as_py()
        raise DataError(f"{name}: the pattern {pattern!r} has no code. Fill in every row.")
    pairs = codes.codes[rows].astype(np.int64) << 32 | own.codes[rows]
    rows = rows[np.sort(np.unique(pairs, return_index=True)[1])]
    return Codebook(
        name, codes.values.to_pylist(), own.values.take(own.codes[rows]), codes.codes[rows]
    )


def _nested(name: str, codes: Mapping[str, object], above: str = "") -> Iterator[_Entry]:
    """A code within another is named as in `service.staff`."""
    for key, value in codes.items():
        code = f"{above}.{key}" if above else str(key)
        if isinstance(value, Mapping):
            is_wrapper = not above and len(codes) == 1 and key in ("codes", "codebook")
            yield from _nested(name, value, "" if is_wrapper else code)
            continue
        patterns = (
            [value] if isinstance(value, str) or not isinstance(value, Iterable) else [*value]
        )
        if not all(isinstance(one, str) for one in patterns):
            raise DataError(
                f'{name}: the code {code} needs a list of patterns, as in ["bag*", "lost luggage"].'
            )
        code = above if above and key in (*_PATTERN, *_PATTERNS) else code
        yield from ((code, str(pattern)) for pattern in patterns or [""])


def _of_table(table: Table) -> Codebook:
    code = first_present(table.columns, _CODE)
    pattern = first_present(table.columns, _PATTERN + _PATTERNS)
    if not code or not pattern:
        raise DataError(
            f"{table.name} needs a header with the columns code and pattern, and then a row for "
            f"each pattern.\n{table.describe()}"
        )
    # Under a plural header, a cell is a list. Elsewhere, a comma may be part of a phrase.
    between = r"[,;|\n]" if first_present([pattern], _PATTERNS) else r"[;|\n]"
    columns = read_columns([table], [code, pattern])
    if pc.index(columns[pattern].values, "#NAME?").as_py() >= 0:
        raise DataError(
            f"{table.name} has the pattern #NAME?, since a spreadsheet took a minus sign for a "
            "formula. Type it again after an apostrophe, as in '-bagel*."
        )
    cells = columns[pattern].labels().dictionary_decode().fill_null("")
    lists = pc.split_pattern_regex(cells, between)
    codes = columns[code].take(pc.list_parent_indices(lists).to_numpy())
    return _codebook(table.name, codes, lists.flatten())


def _of_dictionary(file: File) -> Codebook:
    """Between two lines of %, each category's number and name; then words with their numbers."""
    lines = [line.strip() for line in read_text(file).splitlines()]
    marks = [number for number, line in enumerate(lines) if line == "%"]
    if len(marks) < 2:
        raise DataError(
            f"{file.name} is not a LIWC dictionary, which starts with its categories between two "
            "lines that hold only %."
        )
    names = {}
    for number in range(marks[0] + 1, marks[1]):
        if category := re.fullmatch(r"(\d+)\s+([^\t]+).*", lines[number]):
            names[int(category[1])] = category[2].strip()
        elif lines[number]:
            raise DataError(f"{file.name}, line {number + 1:,}: a category is a number and a name.")
    entries, unusable = [(name, "") for name in names.values()], []
    for number, line in enumerate(lines[marks[1] + 1 :], marks[1] + 2):
        word, tab, rest = line.partition("\t")
        if not tab and (spaced := _DIC_ENTRY.fullmatch(line)):
            word, rest = spaced.groups()
        categories = rest.replace(",", " ").split()
        if not categories or not "".join(categories).isdecimal() or _DIC_SYNTAX.search(word):
            unusable += [word] * bool(word)
            continue
        for category_number in map(int, categories):
            if category_number not in names:
                raise DataError(
                    f"{file.name}, line {number:,}: there is no category {category_number}."
                )
            entries.append((names[category_number], word))
    return replace(_of_entries(file.name, entries), unusable=unusable)
