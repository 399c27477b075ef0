"""Which of a table's columns holds the text, and whether a file is a table at all."""

import re
from collections.abc import Sequence

from textbasket.core.errors import UnclearColumns
from textbasket.reading.names import first_present, headers
from textbasket.reading.table import Table

TEXT_HEADERS = headers("""
    text, full text, review text, body text, comment text, tweet text, message text, content, body,
    review body, review, message, comment, tweet, post, article, abstract, transcript, speech,
    feedback, response, answer, selftext, sentence, paragraph, document, description, comments,
    reviews, texts, contents, lyrics, sms, texte, texto, testo, tekst, inhalt, kommentar, summary,
    headline""")
ID_HEADERS = headers("""
    id, doc id, document id, doc, text id, review id, tweet id, post id, comment id, message id,
    article id, response id, uuid, file name, file""")


def starts_as_table(start: str) -> bool:
    """By a header that names a text column, or by two lines with no space after their commas."""
    lines = [*start.lstrip("\ufeff").splitlines(), "", ""]
    header, row = (re.split(r"[,;\t|]", line) for line in lines[:2])
    spaced = any(cell.startswith(" ") for cell in header)
    has_prose = any(map(is_prose, header))
    if first_present([cell.strip('" ') for cell in header], TEXT_HEADERS):
        return not (spaced and has_prose)
    named = all(_has_letters([cell]) for cell in header)
    return named and not spaced and not has_prose and 1 < len(header) <= len(row)


def columns_chosen(texts: Sequence[str], id_column: str | None) -> str:
    return f"text = {' + '.join(texts)}, id = {id_column or 'the row number'}"


def find_text_columns(table: Table, wanted: str | None) -> list[str]:
    if wanted:
        return table.several_columns(wanted, "--text")
    if len(table.columns) == 1:
        return table.columns
    # `response` may hold a rating, and `comments` nothing, beside a column of real answers.
    worded = [name for name in table.columns if _has_letters(table.sample_of(name))]
    has_prose = any(is_prose(cell) for name in worded for cell in table.sample_of(name))
    fitting = worded if has_prose else table.columns
    if found := first_present(table.columns, ["text"]) or first_present(fitting, TEXT_HEADERS):
        return [found]
    longest = max(worded or table.columns, key=lambda name: sum(map(len, table.sample_of(name))))
    sales = "" if has_prose else " If it is a sales export, use items or rules."
    raise UnclearColumns(
        f"{table.name} does not say which column holds the text. Name it, as in "
        f"--text {longest!r}.{sales}\n{table.describe()}"
    )


def _has_letters(cells: Sequence[str]) -> bool:
    return any(map(str.isalpha, "".join(cells)))


def is_prose(text: str) -> bool:
    return len(text.split(maxsplit=2)) > 2
