"""Where CSV records end, and whether their quotes can be trusted.

pyarrow's reader merges rows in silence after a stray quote, so the text is checked first.
"""

import numpy as np

from textbasket.execution.kernels import lean_helper, lean_kernel

_QUOTE, _SPACE, _NEWLINE, _RETURN = b'" \n\r'
_RUN = 64


@lean_helper
def _next_quote(text: np.ndarray, position: int) -> int:
    """Or the end. Quotes are rare in most files, so a run of bytes is tested at once."""
    while position + _RUN <= len(text) and text[position] != _QUOTE:
        found = False
        for step in range(_RUN):
            found |= text[np.uint64(position + step)] == _QUOTE
        if found:
            break
        position += _RUN
    while position < len(text) and text[position] != _QUOTE:
        position += 1
    return position


@lean_helper
def _last_line_end(text: np.ndarray, first: int, end: int, otherwise: int) -> int:
    for position in range(end, first, -1):
        if (text[position - 1] == _NEWLINE) | (text[position - 1] == _RETURN):
            return position
    return otherwise


@lean_helper
def _is_divided(text: np.ndarray, first: int, end: int, delimiter: int, spaced: bool) -> bool:
    """Whether a cell has a delimiter for most of its lines. In prose, a space follows a comma."""
    marks = lines = 0
    for position in range(first, end - 1):
        byte, following = text[np.uint64(position)], text[np.uint64(position + 1)]
        marks += (byte == delimiter) & (spaced | (following != _SPACE))
        lines += ((byte == _NEWLINE) | (byte == _RETURN)) & (following > _RETURN)
    return marks > 0 and 2 * marks >= lines


@lean_kernel
def scan_quotes(
    text: np.ndarray, delimiter: int, final: bool, suspects: np.ndarray
) -> tuple[int, int, bool, int, int]:
    """The end of the last whole record; the offset of a quote that is never closed (or -1);
    whether some quoted cell has stray characters before or after it; how many cells have several
    lines; and how many of those went into `suspects`, for holding delimiters as rows would.

    A suspect is the offsets of its record, of its opening quote and of its end.
    """
    size = len(text)
    record_end = position = long_cells = suspected = 0
    untidy = False
    while position < size:
        opening = _next_quote(text, position)
        record_end = _last_line_end(text, position, opening, record_end)
        position = opening + 1
        if opening == size:
            break
        before = opening - 1
        while before >= 0 and text[before] == _SPACE and delimiter != _SPACE:
            before -= 1
        if before >= record_end and text[before] != delimiter:
            continue  # An inch mark, not an opening quote.
        spans_lines = closed = False
        while position < size and not closed:
            byte = text[position]
            position += 1
            if byte == _QUOTE:
                closed = position == size or text[position] != _QUOTE
                position += not closed
            else:
                spans_lines |= (byte == _NEWLINE) | (byte == _RETURN)
        closing = position
        while position < size and text[position] == _SPACE and delimiter != _SPACE:
            position += 1
        if position == size and not final:
            break
        byte = text[position] if position < size else _NEWLINE
        ends_cell = (byte == delimiter) | (byte == _NEWLINE) | (byte == _RETURN)
        if not closed or (spans_lines and not ends_cell):
            return record_end, opening, untidy, long_cells, suspected
        if spans_lines:
            long_cells += 1
            spaced = before < opening - 1 or (position + 1 < size and text[position + 1] == _SPACE)
            if suspected < len(suspects) and _is_divided(text, opening, closing, delimiter, spaced):
                suspects[suspected, 0] = record_end
                suspects[suspected, 1] = opening
                suspects[suspected, 2] = closing
                suspected += 1
        untidy |= before < opening - 1 or position > closing or not ends_cell
    return (size if final else record_end), -1, untidy, long_cells, suspected
