"""The built-in document formats and tokenizers."""

from typing import TYPE_CHECKING

from textbasket.core.hooks import Reader, Tokenizer, hookimpl
from textbasket.reading.options import TableOptions

if TYPE_CHECKING:
    from textbasket.reading.files import File
    from textbasket.reading.table import Table


def _plain(file: "File", options: TableOptions) -> str:
    from textbasket.reading.decoding import read_text

    return read_text(file, options.get("encoding"))


def _markdown(file: "File", options: TableOptions) -> str:
    from textbasket.reading.documents.markup import markdown_text

    return markdown_text(file, options.get("encoding"))


def _html(file: "File", options: TableOptions) -> str:
    from textbasket.reading.documents.markup import html_text

    return html_text(file, options.get("encoding"))


def _pdf(file: "File", options: TableOptions) -> str:
    from textbasket.reading.documents.pdf import pdf_text

    return pdf_text(file)


def _word(file: "File", options: TableOptions) -> str:
    from textbasket.reading.documents.docx import word_text

    return word_text(file)


def _epub(file: "File", options: TableOptions) -> str:
    from textbasket.reading.documents.epub import epub_text

    return epub_text(file)


def _webvtt(file: "File", options: TableOptions) -> "Table":
    from textbasket.reading.documents.captions import captions_table

    return captions_table(file, options.get("encoding"), "vtt")


def _srt(file: "File", options: TableOptions) -> "Table":
    from textbasket.reading.documents.captions import captions_table

    return captions_table(file, options.get("encoding"), "srt")


def _whatsapp(file: "File", options: TableOptions) -> "Table":
    from textbasket.reading.documents.chats import chat_table

    return chat_table(file, options.get("encoding"))


def _ris(file: "File", options: TableOptions) -> "Table":
    from textbasket.reading.documents.references import ris_table

    return ris_table(file, options.get("encoding"))


def _wos(file: "File", options: TableOptions) -> "Table":
    from textbasket.reading.documents.references import wos_table

    return wos_table(file, options.get("encoding"))


def _bibtex(file: "File", options: TableOptions) -> "Table":
    from textbasket.reading.documents.references import bibtex_table

    return bibtex_table(file, options.get("encoding"))


def _spacy_tokens(chunk: str, language: str) -> list[str]:
    from textbasket.text.spacy_pipelines import spacy_tokenizer

    return [token.text for token in spacy_tokenizer(language)(chunk)]


@hookimpl
def textbasket_readers() -> list[Reader]:
    return [
        Reader("text", ["txt", "text"], _plain, "document"),
        Reader("markdown", ["md", "markdown"], _markdown, "document"),
        Reader("html", ["html", "htm", "xhtml"], _html, "document"),
        Reader("pdf", ["pdf"], _pdf, "document"),
        Reader("word", ["docx"], _word, "document"),
        Reader("epub", ["epub"], _epub, "document"),
        Reader("webvtt", ["vtt"], _webvtt),
        Reader("srt", ["srt"], _srt),
        Reader("whatsapp", [], _whatsapp),
        Reader("ris", ["ris"], _ris),
        Reader("wos", ["ciw", "isi"], _wos),
        Reader("bibtex", ["bib", "bibtex"], _bibtex),
    ]


@hookimpl
def textbasket_tokenizers() -> list[Tokenizer]:
    return [
        Tokenizer("words", None, within="word"),
        Tokenizer("spacy", _spacy_tokens, within="chunk"),
        Tokenizer("whitespace", None, within="chunk"),
    ]
