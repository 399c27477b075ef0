"""The text of an XML document of any schema, such as TEI, DocBook or JATS."""

import re
from html.entities import entitydefs
from xml.etree import ElementTree

from textbasket.core.errors import DataError
from textbasket.reading.documents.markup import page_source
from textbasket.reading.files import File

# These may start inside a word; the next hold a word or a sentence of running text.
_STYLES = {"b", "bold", "em", "emphasis", "hi", "i", "italic", "span", "strong", "sub", "sup", "u"}
_TOKENS = {"c", "pc", "s", "tok", "token", "w", "word"}
# XML can't hold these two characters.
_WORD_END, _PARAGRAPH = "\x01", "\x02"
_UNWORDED = f" \t\r\n{_WORD_END}{_PARAGRAPH}"


def xml_text(file: File, encoding: str | None) -> str:
    """An element ends a word. Outside running text, it is a paragraph too."""
    root = _parsed(file, encoding)
    for element in root.iter():
        tags = [child.tag.rpartition("}")[2] for child in element]
        between = [element.text, *(child.tail for child in element)]
        worded = any(text and text.strip(_UNWORDED) for text in between)
        running = worded or (_STYLES | _TOKENS) & {*tags}
        for child, tag in zip(element, tags, strict=True):
            gap = "" if tag in _STYLES else _WORD_END if running and tag != "p" else _PARAGRAPH
            child.text, child.tail = gap + (child.text or ""), gap + (child.tail or "")
    text = re.sub(rf"(?<=[\w.,;:!?]){_WORD_END}+(?=\w)", " ", "".join(root.itertext()))
    paragraphs = (" ".join(one.split()) for one in text.replace(_WORD_END, "").split(_PARAGRAPH))
    return "\n\n".join(filter(None, paragraphs))


def _parsed(file: File, encoding: str | None) -> ElementTree.Element:
    parser = ElementTree.XMLParser()
    parser.entity.update(entitydefs)  # An outside DTD is never read, and mostly declares these.
    try:
        return ElementTree.fromstring(page_source(file, encoding), parser)
    except ElementTree.ParseError as error:
        raise DataError(
            f"{file.name} is not well-formed XML ({error}). Mend it, or add --input-format html."
        ) from error
