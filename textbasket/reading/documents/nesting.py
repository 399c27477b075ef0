"""A limit on how deep a page's elements go. An HTML parser looks through all the open ones at
almost every tag, and can't be stopped, so their depth is estimated first."""

import re
from collections import Counter

from textbasket.core.errors import LimitError

DEEPEST_ELEMENT = 10_000
_TAG = re.compile(
    r"(?s)<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+(?<!/)>"
)
_EMPTY = re.compile("area|base|br|col|embed|frame|hr|img|input|link|meta|param|source|track|wbr")
_ENDED_BY_THE_NEXT = re.compile(r"a|body|d[dt]|h\d|html|li|option|p|r[pt]|t[dhr]")
_CONTAINERS = ("dl", "ol", "table", "tbody", "tr", "ul")


def check_nesting(html: str, name: str) -> None:
    if html.count("<") <= DEEPEST_ELEMENT:
        return
    inside: list[str] = []
    depths = Counter[str]()
    for _, closes, tag in _TAG.findall(html.lower()):
        if not tag or _EMPTY.fullmatch(tag):
            continue
        if depths[tag] and (closes or _ends_its_like(tag, inside[-1])):
            while (inner := inside.pop()) != tag:
                depths[inner] -= 1
            depths[tag] -= 1
        if not closes:
            inside.append(tag)
            depths[tag] += 1
        if len(inside) > DEEPEST_ELEMENT:
            raise LimitError(
                f"{name} has elements more than {DEEPEST_ELEMENT:,} levels inside each other. "
                f"Look for <{depths.most_common(1)[0][0][:20]}> tags that are never closed."
            )


def _ends_its_like(tag: str, parent: str) -> bool:
    return bool(_ENDED_BY_THE_NEXT.fullmatch(tag)) and (parent == tag or parent not in _CONTAINERS)
