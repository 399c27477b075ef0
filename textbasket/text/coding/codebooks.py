"""A codebook from a table, TOML, a LIWC dictionary or a dict."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from textbasket.core.errors import DataError, UsageError
from textbasket.core.run import check_reading
from textbasket.reading.decoding import only_utf8, read_text
from textbasket.reading.files import File, find_files, is_paths
from textbasket.reading.lookup import read_columns
from textbasket.reading.names import first_present, headers
from textbasket.reading.options import TableOptions
from textbasket.reading.sources import as_table, open_table
from textbasket.reading.table import Table

_CODE = headers("code, category, theme, key, label, topic, codes")
_PATTERN = headers("pattern, word, term, keyword, phrase, query")
_PATTERNS = tuple(f"{header}s" for header in _PATTERN)
_DIC_ENTRY = re.compile(r"(.+?)((?:[\s,]+\d+)+)[\s,]*")


class Entry(NamedTuple):
    code: str
    pattern: str
    """With its minus sign, if it excludes."""


@dataclass(frozen=True)
class Codebook:
    name: str
    codes: list[str]
    entries: list[Entry]
    unusable: Sequence[str] | None = None
    """For a dictionary that was made for another program: the entries that only it can apply."""


def read_codebook(given: object) -> Codebook:
    if isinstance(given, Mapping):
        return _codebook("the codebook", _nested("the codebook", given))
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
        return _codebook(file.name, _nested(file.name, tomllib.loads(read_text(file))))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{file.name} is not valid TOML: {error}.") from None


def _codebook(name: str, entries: Iterable[Entry]) -> Codebook:
    """A code's name is spelt as it first was. A code may have no pattern yet."""
    codes: dict[str, str] = {}
    distinct = {}
    for code, pattern in entries:
        code = codes.setdefault(code.strip().casefold(), code.strip())
        # Spreadsheets need an apostrophe before a minus sign, and may leave it in their CSV.
        if pattern := re.sub(r"^'?[-−–]\s*", "-", pattern.strip()):
            distinct[Entry(code, pattern)] = None
    if not distinct:
        raise DataError(f"{name} has no patterns.")
    return Codebook(name, list(codes.values()), list(distinct))


def _nested(name: str, codes: Mapping[object, object], above: str = "") -> Iterator[Entry]:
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
        yield from (Entry(code, str(pattern)) for pattern in patterns or [""])


def _of_table(table: Table) -> Codebook:
    code = first_present(table.columns, _CODE)
    pattern = first_present(table.columns, _PATTERN + _PATTERNS)
    if not code or not pattern:
        raise DataError(
            f"{table.name} needs a header with the columns code and pattern, and then a row for "
            f"each pattern.\n{table.describe()}"
        )
    # Under a plural header, a cell is a list. Elsewhere, a comma may be part of a phrase.
    between = re.compile(r"[,;|\n]" if first_present([pattern], _PATTERNS) else r"[;|\n]")
    columns = read_columns([table], [code, pattern])
    entries = []
    for own, cell in zip(
        *(columns[one].labels().to_pylist() for one in (code, pattern)), strict=True
    ):
        if cell and not own:
            raise DataError(f"{table.name}: the pattern {cell!r} has no code. Fill in every row.")
        if cell == "#NAME?":
            raise DataError(
                f"{table.name}: a pattern of {own} is #NAME?, since a spreadsheet took its minus "
                "sign for a formula. Type it again after an apostrophe, as in '-bagel*."
            )
        if own:
            entries += [Entry(own, one) for one in between.split(cell or "")]
    return _codebook(table.name, entries)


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
    entries, unusable = [], []
    for number, line in enumerate(lines[marks[1] + 1 :], marks[1] + 2):
        word, tab, rest = line.partition("\t")
        if not tab and (spaced := _DIC_ENTRY.fullmatch(line)):
            word, rest = spaced.groups()
        categories = rest.replace(",", " ").split()
        if not categories or not "".join(categories).isdecimal() or re.search(r"^-|[()]", word):
            unusable += [word] * bool(word)
            continue
        for category_number in map(int, categories):
            if category_number not in names:
                raise DataError(
                    f"{file.name}, line {number:,}: there is no category {category_number}."
                )
            entries.append(Entry(names[category_number], word.strip()))
    if not entries:
        raise DataError(f"{file.name} has no patterns.")
    codes = list(dict.fromkeys(names.values()))
    return Codebook(file.name, codes, list(dict.fromkeys(entries)), unusable)
