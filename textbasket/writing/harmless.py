"""Users' text, made safe for a terminal."""

import re

# Control codes, and the marks that reorder the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    """The text with control codes spelt out, so that a terminal shows them and obeys none."""
    return _UNSAFE.sub(lambda code: f"\\u{ord(code[0]):04x}", text)
