"""Where CSV records end, and whether their quotes can be trusted.

pyarrow's reader merges rows in silence after a stray quote, so the text is checked first.
"""

import numpy as np

from textbasket.execution.kernels import kernel

_QUOTE, _SPACE, _NEWLINE, _RETURN = b'" \n\r'


@kernel
def scan_quotes(text: np.ndarray, delimiter: int, final: bool) -> tuple[int, int, bool]:
    """The end of the last whole record, the offset of a quote that swallows rows (or -1), and
    whether some quoted cell has stray characters before or after it."""
    size = len(text)
    record_end = position = 0
    untidy = False
    while position < size:
        byte = text[position]
        position += 1
        if byte > _QUOTE:
            continue
        if byte == _NEWLINE or byte == _RETURN:  # noqa: SIM109
            record_end = position
        if byte != _QUOTE:
            continue
        opening = position - 1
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
            return record_end, opening, untidy
        untidy |= before < opening - 1 or position > closing or not ends_cell
    return (size if final else record_end), -1, untidy
