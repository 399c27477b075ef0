"""Scraps of HTML and terminal colour codes, which exports leave in their texts."""

import html
import re
import string
from collections.abc import Iterator
from functools import cache
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.text.words.characters import Utf8
from textbasket.text.words.forms import changed_where, flags

# What a tag stands for. Any other name is no tag, as in vector<int> and <jane@example.org>.
_TAGS = {
    **dict.fromkeys(["br"], "\n"),
    **dict.fromkeys(["td", "th", "img", "input", "iframe", "button", "meta", "link"], " "),
    **dict.fromkeys(
        """p div hr li ul ol dl dt dd h1 h2 h3 h4 h5 h6 blockquote pre center table thead tbody
        tfoot tr caption section article header footer figure figcaption html head title
        body""".split(),  # noqa: SIM905
        "\n\n",
    ),
    **dict.fromkeys(
        """a b i u s em strong span font small big sub sup code tt kbd abbr cite mark del ins
        strike wbr o:p""".split(),  # noqa: SIM905
        "",
    ),
}
# People also write of "a <div>". So a bare tag must be closed later, unless it need never be.
_NEVER_CLOSED = ("br", "hr", "p", "li", "wbr")
_NAMES = "|".join(_TAGS)
_CODE = r"(?<=\x1b)(?:\[[0-?]{0,64}[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|\(B)"
_ATTRIBUTE = r"""[\w:-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+?(?=[\s>]|&gt;))"""
# What a text must have to be worth a closer look.
_START = (
    r"^(?:\x1b|&#[\dxX]|&(?:[A-Za-z]{1,2}[a-z][A-Za-z\d]*|[a-z]{2}|AMP|[GL]T|QUOT);|<!--|<(?i:"
    rf"/(?:{_NAMES}|script|style)\s*>|(?:{_NAMES})(?:\s*/>|\s+[\w:-]*\s*(?:=|$))|"
    rf"(?:{'|'.join(_NEVER_CLOSED)})\s*>))"
)
_START_BYTES = 34
_LESS, _AMPERSAND, _ESCAPE = b"<&\x1b"
_SIGNS = np.zeros((256, 256), bool)
_SIGNS[_LESS, list(b"/!" + string.ascii_letters.encode())] = True
_SIGNS[_AMPERSAND, list(b"#" + string.ascii_letters.encode())] = _SIGNS[_ESCAPE] = True


def without_markup(texts: pa.Array) -> pa.Array:
    """The texts as a browser or a terminal would show them. Most have nothing to change."""
    texts = texts.cast(pa.string())
    text = Utf8.unscanned(texts)
    starts = text.offsets_of(_LESS, _AMPERSAND, _ESCAPE)
    starts = starts[_SIGNS[text.bytes[starts], text.bytes[starts + 1]]]
    if not len(starts):
        return texts
    # As bytes, since a stretch may end inside a character.
    openings = text.stretches(starts, np.minimum(starts + _START_BYTES, text.bounds[-1]))
    starts = starts[flags(pc.match_substring_regex(openings.view(pa.binary()), _START))]
    chosen = np.zeros(len(texts), bool)
    chosen[np.searchsorted(text.bounds, starts, "right") - 1] = True
    return changed_where(texts, pa.array(chosen), lambda some: list(map(_shown, some.to_pylist())))


def offsets_as_written(
    written: str, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Spans of characters in the text without its markup, as spans of the text as written."""
    found = [(start, end, len(shown)) for start, end, shown in _markup(written)]
    old_starts, old_ends, lengths = np.array([(0, 0, 0), *found]).T
    shifts = np.cumsum(old_ends - old_starts - lengths)
    new_ends = old_ends - shifts
    # A span takes in no tag at its edges.
    before_start = np.searchsorted(new_ends, starts, "right") - 1
    before_end = np.maximum(np.searchsorted(new_ends - lengths, ends, "left") - 1, 0)
    return starts + shifts[before_start], ends + shifts[before_end]


def _shown(written: str) -> str:
    pieces: list[str] = []
    at = 0
    for start, end, shown in _markup(written):
        pieces += (written[at:start], shown)
        at = end
    return "".join([*pieces, written[at:]])


def _markup(written: str) -> Iterator[tuple[int, int, str]]:
    """Where each piece of markup is, and what it stands for."""
    closed: set[str] | None = None
    for found in _pattern().finditer(written):
        shown = ""
        if reference := found["reference"]:
            if reference[0] != "#" and reference not in html5:
                continue
            shown = html.unescape(f"&{reference}")
        elif name := (found["name"] or "").lower():
            if not (found["closes"] or found["rest"] or name in _NEVER_CLOSED):
                if closed is None:
                    closed = set(re.findall(r"(?:<|&lt;)/([\w:]+)", written.lower()))
                if name not in closed:
                    continue
            shown = _TAGS[name]
        elif found["hidden"]:
            shown = " "
        yield *found.span(), shown


@cache
def _pattern() -> re.Pattern[str]:
    """Feeds escape their HTML once more, so &lt;br&gt; is a tag and &amp;amp; an ampersand."""
    tag = (
        rf"(?:(?<=<)|(?<=&)lt;)(?P<closes>/?)(?P<name>{_NAMES})"
        rf"(?P<rest>(?>(?:\s+{_ATTRIBUTE}(?>(?:\s+[\w-]+(?=[\s>])(?!\s*=))*)){{0,40}})(?:\s*/)?)"
        r"\s*(?:>|&gt;)"
    )
    # Atomic groups, since Python before 3.11.5 gets a possessive repeat of a group wrong.
    content = r"(?>(?:[^<]++|<(?!/?(?P=hidden)))*)"
    hidden = rf"(?<=<)(?P<hidden>script|style)\b[^<>]*>{content}</(?P=hidden)>"
    comment = r"(?<=<)!--(?>(?:[^<-]++|-(?!->)|<(?!!--))*)-->"
    reference = r"(?<=&)(?:amp;)*(?P<reference>#\d{1,7};|#x[\da-f]{1,6};|[a-z][a-z\d]{1,31};)"
    either = "|".join([tag, hidden, comment, reference, _CODE])
    # A pattern that begins with a set of signs is searched for several times as fast.
    return re.compile(rf"[<&\x1b](?:{either})", re.IGNORECASE | re.ASCII)
