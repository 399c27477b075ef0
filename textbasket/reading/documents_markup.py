"""The text that a reader of an HTML or Markdown page would see."""

import codecs
import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser

from textbasket.reading.decoding import read_text
from textbasket.reading.files import File

_UNSEEN = "script, style, template, noscript, svg, iframe, [hidden]"
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, dd, details, div, dl, dt, fieldset, "
    "figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, main, nav, "
    "ol, option, p, pre, section, summary, table, td, textarea, th, title, tr, ul"
)
# Unicode's own separators survive the folding of white space.
_LINE, _PARAGRAPH = "\u2028", "\u2029"
_CHARSET = re.compile(rb"<meta[^>]+charset\s*=\s*[\"']?([\w-]+)", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"\A---\r?\n[\w-]+:.*?\n---\r?\n", re.DOTALL)


def html_text(file: File, encoding: str | None) -> str:
    return _seen_text(read_text(file, encoding or _declared_encoding(file)))


def markdown_text(file: File, encoding: str | None) -> str:
    from markdown_it import MarkdownIt

    source = _FRONT_MATTER.sub("", read_text(file, encoding))
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    return _seen_text(parser.render(source))


def _declared_encoding(file: File) -> str | None:
    start = file.start(2048)
    if (declared := _CHARSET.search(start)) and not start.startswith(codecs.BOM_UTF8):
        with suppress(LookupError):
            "".encode(declared[1].decode())
            name = codecs.lookup(declared[1].decode()).name
            # As browsers read these labels.
            return {"iso8859-1": "cp1252", "ascii": "cp1252", "utf-16": "utf-8"}.get(name, name)
    return None


def _seen_text(html: str) -> str:
    page = LexborHTMLParser(html)
    for node in reversed(page.css(_UNSEEN)):
        node.decompose()
    for node in reversed(page.css("pre")):
        node.replace_with(_PARAGRAPH + node.text().replace("\n", _LINE) + _PARAGRAPH)
    for node in page.css("br"):
        node.insert_after(_LINE)
    for node in page.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    text = re.sub(r"[ \t\r\n\f]+", " ", page.root.text() if page.root else "")
    paragraphs = (re.sub(f" ?{_LINE} ?", "\n", one).strip() for one in text.split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))
