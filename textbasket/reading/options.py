"""The options that say how to read any source."""

import codecs
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Literal

from textbasket.core.options import Option
from textbasket.core.run import RunOptions
from textbasket.core.values import Condition, condition

reading_option = partial(Option, section="Reading", describes_source=True)
column_option = partial(Option, metavar="COL", section="Columns", describes_source=True)
By = Annotated[
    str | None,
    Option(
        "Group by a column or, given dates, by hour, day, weekday, week, month, quarter, year or "
        "decade.",
        "KEY[,KEY]",
    ),
]


def _encoding(value: object) -> str:
    try:
        "".encode(str(value))
        return codecs.lookup(str(value)).name
    except (LookupError, ValueError):
        raise ValueError("the name of an encoding, such as cp1252 or utf-16") from None


def _delimiter(value: object) -> str:
    names = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " "}
    character = names.get(str(value), value)
    if not (isinstance(character, str) and len(character) == 1 and character.isascii()):
        raise ValueError("one ASCII character, or comma, semicolon, tab, bar or space")
    if character in '"\r\n':
        raise ValueError("a character other than a quote or a line end")
    return character


class TableOptions(RunOptions, total=False):
    where: Annotated[
        str | Sequence[str | Condition] | None,
        reading_option(
            "Keep the rows that match. Also !=; < > <= >= on numbers and dates (date>-7d is the "
            "last week); and ~ or !~ for holding a word, phrase or glob. Several = on one column "
            "mean either.",
            "COL=VALUE",
            parse=condition,
        ),
    ]
    time: Annotated[
        str | None,
        column_option("The date or time; or a date column and a time column.", metavar="COL[,COL]"),
    ]
    date_format: Annotated[
        str | None,
        reading_option(
            "Settles ambiguous dates: dmy, mdy, ymd, excel, unix, or a pattern like %d/%m/%Y.",
            "FORMAT",
        ),
    ]
    decimal: Annotated[
        Literal["point", "comma"] | None, reading_option("Settles ambiguous numbers like 1,250.")
    ]
    encoding: Annotated[
        str | None, reading_option("For files that are not UTF-8.", "NAME", parse=_encoding)
    ]
    delimiter: Annotated[
        str | None,
        reading_option("Between cells; recognised by default.", "CHAR", parse=_delimiter),
    ]
    no_header: Annotated[bool, reading_option("The first row is data. Columns are named 1, 2...")]
    sheet: Annotated[str | None, reading_option("The workbook's sheet, by name or from 1.", "NAME")]
    input_format: Annotated[
        str | None,
        reading_option("Read as if files had this extension; useful in a pipe.", "EXT"),
    ]


class ReaderOptions(TableOptions, total=False):
    """What a table's `Reader.read` gets."""

    headers: frozenset[str]
    """The keys of names that the table may have. They tell its header from a title."""
