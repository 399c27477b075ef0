"""Files of many documents, by their first lines. People often save them as .txt."""

import re

from textbasket.reading.decoding import first_lines
from textbasket.reading.documents.chats import starts_as_chat
from textbasket.reading.files import File

RECORD_FORMATS = {
    "webvtt": "each turn of a WebVTT transcript",
    "srt": "each turn of an SRT transcript",
    "whatsapp": "each message of a WhatsApp chat",
    "ris": "the title and abstract of each RIS record",
    "wos": "the title and abstract of each Web of Science record",
    "bibtex": "the title and abstract of each BibTeX entry",
}
"""The names of their readers, each with what a document is."""
TRANSCRIPTS = ("webvtt", "srt")
"""Their times are places in a recording, and say nothing of when it was made."""

# Publishers put a few lines such as "Provider: JSTOR" above RIS, and Scopus its name above BibTeX.
_STARTS = re.compile(
    r"\s*+(?:(?P<webvtt>WEBVTT(?:\s|\Z))"
    r"|(?P<srt>\d++\s++\d+:\d\d?:\d\d?[,.]\d+ *--> *\d)"
    r"|(?P<wos>FN .*+\s++VR 1|PT [A-Z]\s*\n(?:AU|TI|AF|BE|CA|GP) |PT\tAU\t)"
    r"|(?P<ris>(?:(?:[\w -]{1,20}:.*+|\d+\.|Record #.*+)\s++){0,8}TY  ?[-–] \w)"
    r"|(?P<bibtex>(?>(?:(?:%|Scopus|EXPORT DATE).*+\s++)*)"
    r"@(?i:(?:string|comment|preamble) *\{|[a-z]+ *\{[^,\n]*,\s*[\w-]+\s*=)))"
)


def record_format(file: File, encoding: str | None) -> str | None:
    """The name of the file's reader, if it is one of these."""
    head = first_lines(file, encoding)
    if known := _STARTS.match(head):
        return known.lastgroup
    return "whatsapp" if starts_as_chat(head, file.id) else None
