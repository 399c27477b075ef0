"""The lists of numbers that FIMI and SPMF use, with SPMF's comments, names, times and utilities."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from textbasket.writing.cells import map_lists

_COMMENT = r"^[#%@]"
_MEMBER = r"(?:-?\d++(?:\[\d+\]|\([\d.]+\))?|<\d+>)"
_TAIL = r"(?::-?[\d.]+:[-\d.: ]*|\| ?\d+|SUtility: ?\d+)"
"""A line's utilities, or its time."""
_LINE = re.compile(rf"{_MEMBER}(?>(?:\s++{_MEMBER})*)\s*+{_TAIL}?")
_NAME = re.compile(r"(?m)^@ITEM=(\d+)=(.*?)\s*$")


def is_spmf(head: str, *, surely_lists: bool = False) -> bool:
    """By a file's first lines. Unless its name says so, some line must have two members."""
    if head.startswith(("@CONVERTED_FROM", "@ITEM=")):
        return True
    lines = (line.strip() for line in re.split(r"[\r\n]+", head, maxsplit=200)[:200])
    data = [line for line in lines if line and not re.match(_COMMENT, line)]
    several = surely_lists or any(re.match(r"\S+ +-?\d", line) for line in data)
    return bool(data) and several and all(map(_LINE.fullmatch, data))


def item_names(head: str) -> dict[str, str]:
    return dict(_NAME.findall(head))


def without_remarks(lines: pa.Array, text: bytes) -> pa.Array:
    """Just the items, and the marks between them. `text` shows at little cost what there is."""
    if any(mark in text for mark in (b"#", b"%", b"@")):
        lines = lines.filter(pc.invert(pc.match_substring_regex(lines, _COMMENT)))
    if any(mark in text for mark in (b":", b"|", b"[", b"(")):
        lines = pc.replace_substring_regex(lines, rf"\[\d+\]|\([\d.]+\)|\s*{_TAIL}$", "")
    return lines


def sequences(words: pa.Array) -> pa.Array:
    """-1 ends an event, -2 a sequence, and <3> is an event's time."""
    members, line_starts = words.flatten(), words.offsets.to_numpy()
    is_end = pc.is_in(members, pa.array(["-1", "-2"])).to_numpy(zero_copy_only=False)
    is_item = ~is_end & ~pc.starts_with(members, "<").to_numpy(zero_copy_only=False)
    opens_event = np.concatenate([[True], is_end])
    opens_event[line_starts] = True
    event_starts = np.flatnonzero(opens_event)
    items_before = np.concatenate([[0], np.cumsum(is_item)]).astype(np.int32)
    events = pa.ListArray.from_arrays(items_before[event_starts], members.filter(is_item))
    return pa.ListArray.from_arrays(
        np.searchsorted(event_starts, line_starts).astype(np.int32), events
    )


def named(lists: pa.Array, names: dict[str, str]) -> pa.Array:
    if pa.types.is_list(lists.type):
        return map_lists(lists, lambda members: named(members, names))
    places = pc.index_in(lists, pa.array(list(names)))
    return pc.coalesce(pa.array(list(names.values())).take(places), lists)
