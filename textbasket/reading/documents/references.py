"""RIS, Web of Science and BibTeX: a document is a work's title and abstract."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from textbasket.core.errors import DataError
from textbasket.reading.documents.records import documents_table, read_export
from textbasket.reading.files import File
from textbasket.reading.table import Table

# The fields that each column is from: in RIS, in Web of Science and in BibTeX. The first counts.
_FIELDS = {
    "title": ("TI T1 CT BT", "TI", "title"),
    "abstract": ("AB N2", "AB", "abstract"),
    "year": ("PY Y1 DA", "PY EA", "year date"),
    "source": ("JF T2 JO JA J2 BT PB", "SO", "journal journaltitle booktitle school publisher"),
    "authors": ("AU A1", "AU", "author"),
    "keywords": ("KW", "DE ID", "author_keywords keywords"),
    "doi": ("DO", "DI", "doi"),
}
_RIS, _WOS, _BIBTEX = (
    {column: names[place].split() for column, names in _FIELDS.items()} for place in range(3)
)
_LISTS = ("authors", "keywords")
# Databases append the publisher's notice, which would make "Elsevier" a leading term.
_PUBLISHERS_NOTICE = re.compile(
    r"(?i)(?:(?<=[.?!)\"”])\s*|\s+(?=©))(?:(?:crown )?copyright:? ?)?"
    r"(?:©|\(c\) ?(?=(?:19|20)\d\d\b)|copyright (?=(?:19|20)\d\d\b)"
    r"|(?:19|20)\d\d (?=.*(?:published by|all rights reserved))|published by elsevier).{0,400}\Z"
    r"|\A\[no abstract available\]\Z"
)
_TITLE_ONLY = "Found no abstract in {rows}, so the title is the whole text there."
_LATEX_WORD = re.compile(r"(?:\\[a-zA-Z]+ |\S)+")

_Record = Mapping[str, list[str]]


def ris_table(file: File, encoding: str | None) -> Table:
    from rispy import RisParser

    source = read_export(file, encoding)
    # A web page or a word processor may have changed the two spaces and the hyphen after a tag.
    spaces = " " if re.search(r"(?m)^TY [-–] ", source) else "  "
    source = re.sub(rf"(?m)^([A-Z][A-Z\d]){spaces}[-–](?= |$)", r"\1  -", source)
    return _table(file, "RIS", _tagged(source, RisParser, "TY  -", _RIS), _RIS)


def wos_table(file: File, encoding: str | None) -> Table:
    """Either of its text exports: tagged lines, or a record a line with tabs and no quoting."""
    from rispy import WokParser

    source = read_export(file, encoding)
    if not source.startswith("PT\t"):
        return _table(file, "Web of Science", _tagged(source, WokParser, "PT ", _WOS), _WOS)
    header, *rows = (line.split("\t") for line in source.split("\n") if line.strip())
    records = [
        {tag: [cell] for tag, cell in zip(header, row, strict=False)}
        for row in rows
        if row != header
    ]
    return _table(file, "Web of Science", records, _WOS)


def _tagged(source: str, parser: Any, opening: str, fields: _Record) -> list[_Record]:
    # rispy keeps every line only of a tag that is a list, and no record that lacks its end.
    tags = [opening[:2], *(tag for names in fields.values() for tag in names)]
    ended = source.replace(f"\n{opening}", f"\nER  - \n{opening}") + "\nER  - "
    reader = parser(
        mapping={tag: tag for tag in tags},
        list_tags=tags[1:],
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    return list(reader.parse(ended))


def bibtex_table(file: File, encoding: str | None) -> Table:
    return _table(file, "BibTeX", _entries(file, read_export(file, encoding)), _BIBTEX)


def _entries(file: File, source: str) -> Iterator[_Record]:
    from bibtexparser import Library, parse_string
    from bibtexparser.middlewares import default_parse_stack
    from bibtexparser.model import Entry, ParsingFailedBlock, String

    blocks: dict[object, Entry | String] = {}
    for number, block in enumerate(parse_string(source, parse_stack=[]).blocks):
        # Exports often repeat a key or a field, and such an entry is whole.
        whole: object = block
        while isinstance(whole, ParsingFailedBlock):
            whole = whole.ignore_error_block
        if whole is None:
            raise DataError(
                f"{file.name}, line {(block.start_line or 0) + 1:,}: this BibTeX entry can't be "
                "read. Look for a missing brace, quote or comma."
            )
        if isinstance(whole, Entry):
            blocks[number] = Entry(whole.entry_type, str(number), whole.fields)
        elif isinstance(whole, String):
            blocks[whole.key] = whole
    library = Library(list(blocks.values()))
    for step in default_parse_stack():
        library = step.transform(library)
    wanted = {name for names in _BIBTEX.values() for name in names}
    for entry in library.entries:
        values = {field.key.lower(): str(field.value) for field in entry.fields}
        record = {key: [_from_latex(values[key])] for key in wanted.intersection(values)}
        yield record | {"author": "".join(record.get("author", ())).split(" and ")}


def _from_latex(value: str) -> str:
    value = " ".join(value.split())
    if "\\" in value:
        # The converter is slow, so it gets only the words that need it.
        value = _LATEX_WORD.sub(lambda word: _converted(word[0]), value)
    return re.sub(r"[{}]", "", value).replace("~", " ").replace("--", "–")


def _converted(word: str) -> str:
    return _latex_word(word) if "\\" in word else word


@lru_cache(maxsize=4096)
def _latex_word(word: str) -> str:
    from pylatexenc.latex2text import LatexNodes2Text

    # In a bibliography a bare % is a percentage, and starts no comment.
    word = re.sub(r"(?<!\\)([%&#])", r"\\\1", word)
    unclosed = word.count("{") - word.count("}")
    balanced = "{" * -unclosed + word + "}" * unclosed
    return str(LatexNodes2Text().latex_to_text(balanced))


def _table(file: File, kind: str, records: Iterable[_Record], fields: _Record) -> Table:
    columns: dict[str, list[str]] = {column: [] for column in fields}
    for record in records:
        for column, names in fields.items():
            lines = next((record[name] for name in names if any(record.get(name, ()))), [])
            # Web of Science wraps its keywords, which have their own semicolons.
            is_list = column in _LISTS and (fields, column) != (_WOS, "keywords")
            columns[column].append(("; " if is_list else " ").join(filter(None, lines)))
    if not columns["title"]:
        raise DataError(
            f"{file.name} holds no {kind} record. Add --input-format txt to read it as text."
        )
    columns["year"] = ["".join(re.findall(r"\d{4}", date)[:1]) for date in columns["year"]]
    columns["abstract"] = [_without_notice(abstract) for abstract in columns["abstract"]]
    pairs = zip(columns["title"], columns["abstract"], strict=True)
    texts = ["\n\n".join(filter(None, pair)) for pair in pairs]
    remarks = Counter({_TITLE_ONLY: columns["abstract"].count("")})
    return documents_table(file, {"text": texts, **columns}, remarks)


def _without_notice(abstract: str) -> str:
    notice = _PUBLISHERS_NOTICE.search(abstract, max(len(abstract) - 450, 0))
    return abstract[: notice.start()] if notice else abstract
