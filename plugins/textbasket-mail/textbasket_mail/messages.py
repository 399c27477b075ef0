"""Messages as rows of text and metadata. Attachments are left out."""

import codecs
import email
import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.utils import getaddresses, parsedate_to_datetime
from typing import Any

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_body_declared_encoding, resolve_encoding, to_unicode

import textbasket

# Not every writer escapes a body line that begins with "From ", so a time is required too.
_SEPARATOR = re.compile(rb"From \S* .*\d:\d\d")
_ESCAPED_FROM = re.compile(rb">+From ")
_QUOTED = re.compile(r"^(?:>.*|On .{1,200}(?:\n.{0,200})?\swrote:[ \t]*)(?:\n|\Z)", re.MULTILINE)
_FORWARDED = re.compile(r"^-{2,} ?Original Message ?-{2,}", re.MULTILINE)
_BLOCKS = "p, div, br, li, tr, td, th, h1, h2, h3, h4, h5, h6, blockquote, pre"


def mbox_rows(file: Any, encoding: str | None) -> Iterator[dict[str, str]]:
    for number, raw in enumerate(_messages(file), 1):
        yield message_row(raw, f"{file.id}:{number}", encoding)


def _messages(file: Any) -> Iterator[bytes]:
    lines: list[bytes] | None = None
    for line in _lines(file):
        if _SEPARATOR.match(line):
            if lines is not None:
                yield b"\n".join(lines)
            lines = []
        elif lines is not None:
            lines.append(line[1:] if _ESCAPED_FROM.match(line) else line)
        elif line.strip():
            raise textbasket.DataError(
                f"{file.name} does not begin with a 'From ' line, so it is no mbox. If it is one "
                "message, add --input-format eml."
            )
    if lines is not None:
        yield b"\n".join(lines)


def _lines(file: Any) -> Iterator[bytes]:
    """A chunk at a time, so that a large mailbox's attachments are never all in memory."""
    unfinished: list[bytes] = []
    for chunk in file.chunks():
        *ended, rest = chunk.split(b"\n")
        if ended:
            yield b"".join([*unfinished, ended[0]])
            yield from ended[1:]
            unfinished = []
        unfinished.append(rest)
    yield b"".join(unfinished)


def message_row(raw: bytes, name: str, encoding: str | None) -> dict[str, str]:
    message = email.message_from_bytes(raw.removeprefix(codecs.BOM_UTF8))
    decoder = _Decoder(name, encoding)
    headers = {key.lower(): value for key, value in reversed(list(message.raw_items()))}
    text, own_text = _body(message, decoder)
    return {
        "id": name,
        "sender": _addresses(decoder.unfolded(headers.get("from", ""))),
        "to": _addresses(decoder.unfolded(headers.get("to", ""))),
        "date": _date(decoder.unfolded(headers.get("date", ""))),
        "subject": decoder.header(headers.get("subject", "")),
        "text": text,
        "own_text": own_text,
    }


class _Decoder:
    """By the declared charset, read as a browser reads its name; with none, by --encoding."""

    def __init__(self, name: str, encoding: str | None) -> None:
        self._name, self._encoding = name, encoding

    def text(self, raw: bytes, charset: str | None) -> str:
        declared = resolve_encoding(charset or "")
        encoding = declared or self._encoding or "utf-8"
        # One damaged message should not cost the user a whole mailbox.
        text = to_unicode(raw, declared) if declared else raw.decode(encoding, "replace")
        if "�" in text and "�".encode() not in raw:
            advice = "" if declared else " It declares no charset; name one with --encoding."
            textbasket.warn(f"{self._name} has bytes that are not {encoding}, shown as �.{advice}")
        return text

    def unfolded(self, header: str) -> str:
        return " ".join(self.text(header.encode("ascii", "surrogateescape"), None).split())

    def header(self, header: str) -> str:
        """With its =?charset?...?= words decoded."""
        words = r"=\?[\w*-]+\?[bq]\?[!->@-~ ]*\?="
        return re.sub(rf"(?i){words}(?: ?{words})*", self._words, self.unfolded(header))

    def _words(self, match: re.Match[str]) -> str:
        try:
            return "".join(self.text(raw, charset) for raw, charset in decode_header(match[0]))
        except HeaderParseError:
            return match[0]


def _addresses(header: str) -> str:
    """Without display names, which vary from message to message."""
    found = [address.lower() for _, address in getaddresses([header]) if "@" in address]
    return ", ".join(found) or header


def _date(header: str) -> str:
    try:
        return parsedate_to_datetime(header).isoformat()
    except (ValueError, OverflowError):
        return ""


def _body(part: Message, decoder: _Decoder) -> tuple[str, str]:
    """The text, and the same without what it quotes."""
    if part.get_content_disposition() == "attachment":
        return "", ""
    payload: Any = part.get_payload() if part.is_multipart() else part.get_payload(decode=True)
    if part.get_content_maintype() == "multipart" and part.is_multipart():
        bodies = [body for one in payload if (body := _body(one, decoder))[0]]
        if part.get_content_subtype() == "alternative":
            del bodies[1:]  # The plainest comes first.
        return "\n\n".join(body[0] for body in bodies), "\n\n".join(body[1] for body in bodies)
    # A multipart message that lacks its boundaries has one part, which is read as plain text.
    broken = part.get_content_maintype() == "multipart"
    if not broken and part.get_content_type() not in ("text/plain", "text/html"):
        return "", ""
    is_html, charset = part.get_content_type() == "text/html", part.get_content_charset()
    if is_html and not charset:
        charset = html_body_declared_encoding(payload or b"")
    text = own = decoder.text(payload or b"", charset).replace("\r\n", "\n")
    if is_html:
        text, own = _visible(text, []), _visible(text, ["blockquote"])
    return text.strip(), _QUOTED.sub("", _FORWARDED.split(own)[0]).strip()


def _visible(html: str, without: list[str]) -> str:
    page = LexborHTMLParser(" ".join(html.split()))
    page.strip_tags(["head", "script", "style", *without])
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("" if block.tag == "br" else "\n")
    return re.sub(r"\n\s*\n", "\n\n", re.sub(r"(?m)^ +| +$", "", page.text()))
