"""Which of a table's columns holds the text, and whether a file is a table at all."""

import re
from collections.abc import Sequence

from textbasket.core.errors import UnclearColumns
from textbasket.reading.names import first_present, is_nameless
from textbasket.reading.roles import DOCUMENT_ROLES, ROLES, are_dates, mostly
from textbasket.reading.table import Table
from textbasket.reading.tables.csv_records import split_records
from textbasket.reading.tables.delimited import DELIMITERS

TEXT_HEADERS, ID_HEADERS = DOCUMENT_ROLES["text"].usual, DOCUMENT_ROLES["id"].usual
USUAL_HEADERS = (*TEXT_HEADERS, *ID_HEADERS, *ROLES["time"].usual, "label", "title", "author")
# Chinese, Japanese and Thai have no spaces, and about two characters to a word.
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|(?<!\S)[^\W\d_]\S*")
_NAME_OF_TEXTS = re.compile(r"(?i)\b(text|review|comment|feedback|response|message|tweet)s?$")
_PROMPT = re.compile(r"(?i)\byour?\b.*\?\W*$|^(please|q\d+)\b.*\byour?\b|:$|^q\d+\b")
# No column is called so, and many short texts begin so.
_REPLY = re.compile(
    r"(?i)(good|great|excellent|perfect|amazing|awesome|brilliant|fantastic|lovely|nice|fine|ok(ay)?"
    r"|bad|poor|terrible|awful|horrible|yes|no|nope|none|nothing|n/?a|thanks?|hi|hello|very|too)"
    r"( |$)"
)
_IDENTIFIER = re.compile(r"0|[a-zA-Z]+\d+|\w+([_.]\w+)+|\w*[a-z][A-Z]\w*")


def starts_as_table(start: str) -> bool:
    """By a header that names a text column, or by two lines with no space after their commas."""
    lines = [*start.splitlines(), "", ""]
    header, row = (re.split(r"[,;\t|]", line) for line in lines[:2])
    spaced = any(cell.startswith(" ") for cell in header)
    has_prose = any(map(is_prose, header))
    if first_present([cell.strip('" ') for cell in header], TEXT_HEADERS):
        return not (spaced and has_prose)
    named = all(_has_letters([cell]) for cell in header)
    return named and not spaced and not has_prose and 1 < len(header) <= len(row)


def is_one_column(table: Table) -> bool:
    """Whether any delimiters are only the punctuation of texts: uneven, and before a space."""
    rows = [*table.preamble, *table.sample]
    cut = sum(len(row) > 1 for row in rows)
    tight = sum(any(cell and not cell.startswith(" ") for cell in row[1:]) for row in rows)
    if len(table.columns) > 1 and (
        cut >= 0.9 * len(rows) or first_present(table.columns, USUAL_HEADERS)
    ):
        return False
    return 2 * tight < max(len(rows), 1)


def hidden_delimiter(table: Table) -> str | None:
    """One that cuts every text of a lone column alike, with no space after it as prose has."""
    cells = table.sample_of(table.columns[0]) if len(table.columns) == 1 else []
    for mark in DELIMITERS if len(cells) > 2 else ():
        widths = {len(next(split_records(cell, mark))[0]) for cell in cells}
        tight = re.compile(rf"[{mark}](?! |\d{{3}}\b)")
        is_even = len(widths) == 1 and widths != {1}
        if is_even and all(map(tight.search, cells)) and _are_prose(cells):
            return mark
    return None


def lacks_header(table: Table) -> bool:
    """Whether what was taken for the header is a row like those below it."""
    if _is_surely_headed(table):
        return False
    names = [name for name in table.columns if table.sample_of(name)] or table.columns
    if len(names) == 1:
        words = len(_WORD.findall(name := names[0]))
        is_name = words <= 3 and _NAME_OF_TEXTS.search(name)
        is_text = name[-1] in ".!?。" or _REPLY.match(name)
        return bool(is_text) or (words > 1 + _is_unspaced(name) and not is_name)
    prose = prose_columns(table)
    alike = [name for name in names if _is_like(name, table.sample_of(name))]
    if prose and table.columns not in table.sample and set(names) <= {*prose, *alike}:
        return not set(names) <= set(prose)
    texts = [name for name in prose if len(_WORD.findall(name)) > 2]
    most_are_data = bool(texts and alike) and 2 * len({*texts, *alike}) > len(names)
    return most_are_data or (len(names) == 2 and any(map(_REPLY.fullmatch, prose)))


def _is_surely_headed(table: Table) -> bool:
    """By a usual name, a question, or the numbers that pandas gives to columns."""
    names = table.columns
    numbered = names == list(map(str, range(len(names))))
    return bool(numbered or first_present(names, USUAL_HEADERS) or any(map(_PROMPT.search, names)))


def header_in_doubt(table: Table) -> str | None:
    """The cell of the header that might as well be the first text, if nothing shows which."""
    names = [name for name in table.columns if table.sample_of(name)]
    if _is_surely_headed(table) or any(map(_NAME_OF_TEXTS.search, names)):
        return None
    if len(names) == 1:
        return None if _IDENTIFIER.fullmatch(names[0]) else names[0]
    if any(_has_letters([name]) and not _has_letters(table.sample_of(name)) for name in names):
        return None
    return next(filter(is_prose, prose_columns(table)), None)


def _is_unspaced(text: str) -> bool:
    return bool(re.match(f"[{_UNSPACED}]", text))


def _is_like(cell: str, others: Sequence[str]) -> bool:
    """One of them, or the same but for its digits, as `r1` is beside `r2`."""
    pattern = re.sub(r"\d+", r"\\d+", re.escape(cell))
    return cell in others or mostly(others, f"^{pattern}$") or are_dates([cell, *others])


def prose_columns(table: Table) -> list[str]:
    """Those of sentences. A few stray cells beside a full column don't count."""
    counts = {
        name: len(cells) for name in table.columns if _are_prose(cells := table.sample_of(name))
    }
    return [name for name, count in counts.items() if 10 * count > max(counts.values())]


def _are_prose(cells: Sequence[str]) -> bool:
    """Names, addresses and a survey's choices have several words too, but capitals or repeats."""
    words = [word for cell in cells for word in _WORD.findall(cell[:300])]
    if not cells or len(words) < 3 * len(cells) or are_dates(cells):
        return False
    small = sum(not word[0].isupper() for word in words)
    varied = 2 * len(set(cells)) > len(cells)
    return len(words) >= 8 * len(cells) or (varied and 2 * small > len(words))


def columns_chosen(texts: Sequence[str], id_column: str | None) -> str:
    text = " + ".join(f"column {name}" if name.isdigit() else name for name in texts)
    return f"text = {text}, id = {id_column or 'the row number'}"


def find_text_columns(table: Table, wanted: str | None) -> list[str]:
    """The one with a usual header, or else the only one of prose."""
    if wanted:
        return table.several_columns(wanted, "--text")
    if len(table.columns) == 1:
        return table.columns
    prose = prose_columns(table)
    found = _usual_text_column(table, prose)
    nameless = [name for name in prose if is_nameless(name)]
    if found and nameless:
        raise UnclearColumns(
            f"{table.name} has texts under {found!r}, and also in {nameless[0]}, which has no "
            f"header. Choose with --text, or join them with --text '{found},{nameless[0]}'.\n"
            f"{table.describe()}"
        )
    if found or len(prose) == 1:
        return [found] if found else prose
    unsaid = f"{table.name} does not say which column holds the text"
    if prose:
        longest = max(prose, key=lambda name: sum(map(len, table.sample_of(name))))
        advice = f"{unsaid}. Name it, as in --text {longest!r}."
    else:
        advice = (
            f"{unsaid}, and none holds sentences. If it is a sales export, use items or rules. "
            "Otherwise name the column with --text."
        )
    raise UnclearColumns(f"{advice}\n{table.describe()}")


def _usual_text_column(table: Table, prose: Sequence[str]) -> str | None:
    # `response` may hold a rating or a yes, and `comments` nothing, beside the real answers.
    worded = [name for name in table.columns if _has_letters(table.sample_of(name))]
    phrased = [name for name in worded if any(map(is_prose, table.sample_of(name)))]
    fitting = [*prose, *phrased] if prose else worded if phrased else table.columns
    return first_present(table.columns, ["text"]) or first_present(fitting, TEXT_HEADERS)


def _has_letters(cells: Sequence[str]) -> bool:
    return any(map(str.isalpha, "".join(cells)))


def is_prose(text: str) -> bool:
    return len(text.split(maxsplit=2)) > 2
