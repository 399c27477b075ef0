"""The text that a reader of an HTML or Markdown page would see."""

import re
from html import escape
from typing import Any

from selectolax.lexbor import LexborHTMLParser

from textbasket.core.errors import DataError
from textbasket.reading.decoding import read_text
from textbasket.reading.documents.nesting import check_nesting
from textbasket.reading.files import File

_UNSEEN_TAGS = ("script", "style", "template", "noscript", "svg", "iframe", "rt", "rp")
_STYLED_AWAY = re.compile(r"(?i)(^|;)\s*display\s*:\s*none")
_BLOCKS = (
    "address, article, aside, blockquote, button, caption, center, dd, details, div, dl, dt, "
    "fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li, "
    "main, nav, ol, option, p, pre, section, summary, table, td, textarea, th, title, tr, ul"
)
# Unicode's own separators survive the folding of white space.
_LINE, _PARAGRAPH = "\u2028", "\u2029"
# After one of these tags, all is lost or taken for text until the tag that closes it.
_GREEDY = "script|style|title|textarea|iframe|template|noscript"
_SELF_CLOSED = re.compile(rf"(?i)<(?:{_GREEDY})(?:\s[^<>]*)?/>")
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+) *\n(?:#.*\n|\n)*[\w-]+ *[:=](?s:.*?)\n\1 *(?:\n|\Z)")
_FOOTNOTE = re.compile(r"\[\^[\w-]+\]")


def html_text(file: File, encoding: str | None) -> str:
    source = page_source(file, encoding)
    if not (text := seen_text(source, file.name)) and source.strip():
        raise DataError(f"{file.name} shows no text. If scripts fill it, save it from a browser.")
    return text


def markdown_text(file: File, encoding: str | None) -> str:
    from markdown_it import MarkdownIt

    source = _FRONT_MATTER.sub("", re.sub(r"\r\n?", "\n", read_text(file, encoding)))
    parser = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    parser.add_render_rule("html_inline", _inline_tag)
    return seen_text(parser.render(_with_footnotes_as_text(source)), file.name)


def _inline_tag(renderer: Any, tokens: Any, at: int, *_: Any) -> str:
    """Prose may mention <script>, and that must not swallow the rest."""
    tag: str = tokens[at].content
    return escape(tag) if re.match(rf"(?i)</?(?:{_GREEDY})\b", tag) else tag


def _with_footnotes_as_text(source: str) -> str:
    """CommonMark has no footnotes, and would take a short one for a link's target."""
    definition = re.compile(rf"(?m)^({_FOOTNOTE.pattern}): *")
    defined = set(definition.findall(source))
    source = definition.sub("\n", source)
    return _FOOTNOTE.sub(lambda mark: "" if mark[0] in defined else mark[0], source)


def page_source(file: File, encoding: str | None) -> str:
    """HTML or XML, decoded as a browser would. One that declares no other charset is UTF-8."""
    from w3lib.encoding import html_body_declared_encoding, read_bom, to_unicode

    if not encoding:
        content = file.read_bytes()
        charset = read_bom(content)[0] or html_body_declared_encoding(content)
        if charset and charset != "utf-8":
            return to_unicode(content, charset).removeprefix("\ufeff")
    # A browser would hide bytes that are not UTF-8, and this refuses them.
    return read_text(file, encoding)


def _is_unseen(node: Any) -> bool:
    return node.tag in _UNSEEN_TAGS or "hidden" in node.attributes


def seen_text(html: str, name: str, without: str = "") -> str:
    """`without` is a CSS selector of more to leave out."""
    check_nesting(html, name)
    page = LexborHTMLParser(_SELF_CLOSED.sub("", html))
    for node in reversed(page.css(without) if without else []):
        node.decompose()
    for node in reversed(page.css(", ".join([*_UNSEEN_TAGS, "[hidden]", "[style]"]))):
        styled_away = _STYLED_AWAY.search(node.attributes.get("style") or "")
        # A whole page is hidden only until its script has run.
        if node.tag not in ("html", "body") and (styled_away or _is_unseen(node)):
            node.decompose()
    for node in reversed(page.css("pre")):
        node.replace_with(_PARAGRAPH + node.text().replace("\n", _LINE) + _PARAGRAPH)
    for node in page.css("img, input"):
        node.insert_after(" ")
    for node in page.css("br"):
        node.insert_after(_LINE)
    for node in page.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    text = re.sub(r"[ \t\r\n\f]+", " ", page.root.text() if page.root else "")
    paragraphs = (re.sub(f" ?{_LINE} ?", "\n", one).strip() for one in text.split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))
