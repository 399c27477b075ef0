"""Which lines of a JSON Lines block show a key, or a kind of value, that none before them did.

Parsing just those gives the columns of the whole block. The scan judges nothing: a line that is
not JSON is left to the parser.
"""

import numpy as np

from textbasket.execution.kernels import lean_helper, lean_kernel

_QUOTE, _BACKSLASH, _COLON, _NEWLINE, _RETURN = b'"\\:\n\r'
_OPEN_OBJECT, _CLOSE_OBJECT, _OPEN_LIST, _CLOSE_LIST, _COMMA, _SPACE = b"{}[], "
_NULL, _TRUE, _FALSE, _POINT, _ZERO = b"ntf.0"
_PRIME = np.uint64(0x9E3779B97F4A7C15)
_SLOTS = 1 << 16
_DEEPEST = 64
_RUN = 128  # A shorter loop would be unrolled, and not made of vector instructions.


def telling_lines(text: bytes) -> np.ndarray:
    """The start and the end of each such line."""
    lines = np.empty((len(text) // 2 + 1, 2), np.int32)  # Only the rows in use take memory.
    paths, in_list = np.zeros(_DEEPEST + 1, np.uint64), np.zeros(_DEEPEST + 1, np.bool_)
    seen = np.zeros(_SLOTS, np.uint64)
    return lines[: _scan(np.frombuffer(text, np.uint8), seen, paths, in_list, lines)]


@lean_helper
def _mixed(digest: np.uint64, byte: int) -> np.uint64:
    digest = (digest ^ np.uint64(byte)) * _PRIME
    return digest ^ (digest >> np.uint64(29))


@lean_helper
def _is_new(seen: np.ndarray, digest: np.uint64) -> bool:
    """A digest may be forgotten, which only makes one more line look new."""
    slot = digest % np.uint64(_SLOTS)
    if seen[slot] != digest and seen[slot] != 0:
        slot ^= np.uint64(1)
    new = seen[slot] != digest
    seen[slot] = digest
    return bool(new)


@lean_helper
def _string_end(text: np.ndarray, position: int) -> int:
    """The closing quote of a string whose content starts here, or else the line's end."""
    first = position
    while position < len(text):
        byte = text[np.uint64(position)]
        if byte == _NEWLINE or (byte == _QUOTE and not _is_escaped(text, position)):
            return position
        position += 1
        while (position - first) % _RUN == 0 and _is_plain_run(text, position):
            position += _RUN
    return position


@lean_helper
def _is_plain_run(text: np.ndarray, position: int) -> bool:
    """A document is mostly one long string, so a run of bytes is tested at once."""
    if position + _RUN > len(text):
        return False
    found = False
    for step in range(_RUN):
        byte = text[np.uint64(position + step)]
        found |= (byte == _QUOTE) | (byte == _NEWLINE)
    return not found


@lean_helper
def _is_escaped(text: np.ndarray, quote: int) -> bool:
    before = quote - 1
    while text[before] == _BACKSLASH:
        before -= 1
    return (quote - before) % 2 == 0


@lean_kernel
def _scan(
    text: np.ndarray, seen: np.ndarray, paths: np.ndarray, in_list: np.ndarray, lines: np.ndarray
) -> int:
    """`paths` holds a digest of the keys that lead to each open object or list."""
    size = len(text)
    count = position = 0
    while position < size:
        start, depth, tells, is_key = position, 0, False, False
        path = paths[0]
        while position < size and text[position] != _NEWLINE and text[position] != _RETURN:
            byte = text[position]
            position += 1
            if byte == _QUOTE:
                end = _string_end(text, position)
                if is_key:
                    path = paths[min(depth, _DEEPEST)]
                    for at in range(position, end):
                        path = _mixed(path, text[at])
                else:
                    tells |= _is_new(seen, _mixed(path, byte))
                position = end + (end < size and text[end] == _QUOTE)
            elif byte == _COLON:
                is_key = False
            elif byte == _COMMA:
                path, is_key = paths[min(depth, _DEEPEST)], not in_list[min(depth, _DEEPEST)]
            elif (byte == _OPEN_OBJECT) | (byte == _OPEN_LIST):
                path, is_key = _mixed(path, byte), byte == _OPEN_OBJECT
                depth += 1
                tells |= _is_new(seen, path) | (depth >= _DEEPEST)
                paths[min(depth, _DEEPEST)], in_list[min(depth, _DEEPEST)] = path, not is_key
            elif (byte == _CLOSE_OBJECT) | (byte == _CLOSE_LIST):
                # An order with no lines keeps their key as a column.
                tells |= _is_new(seen, _mixed(path, byte))
                depth = max(depth - 1, 0)
            elif byte > _SPACE:
                kind = byte if (byte == _NULL) | (byte == _TRUE) | (byte == _FALSE) else _ZERO
                while position < size and not _ends_value(text[position]):
                    kind = _POINT if text[position] == _POINT else kind
                    position += 1
                tells |= _is_new(seen, _mixed(path, kind))
        if tells:
            lines[count, 0], lines[count, 1] = start, position
            count += 1
        position += 1
    return count


@lean_helper
def _ends_value(byte: int) -> bool:
    return (byte <= _SPACE) | (byte == _COMMA) | (byte == _CLOSE_OBJECT) | (byte == _CLOSE_LIST)
