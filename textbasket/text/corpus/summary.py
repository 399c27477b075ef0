"""What is said of a corpus once it has been read through."""

from collections import Counter
from collections.abc import Sequence

from textbasket.core.errors import DataError
from textbasket.core.notes import counted, note, warn
from textbasket.reading.table import note_remarks
from textbasket.text.corpus.parts import Outline
from textbasket.text.corpus.records import Records


def note_reading(records: Records, outlines: Sequence[Outline], *, filtered: bool) -> None:
    """What was read and what was left out. A source with no rows at all is refused."""
    unreadable = [*records.unreadable, *(line for one in outlines for line in one.unreadable)]
    if not any(outline.row_count for outline in outlines):
        raise DataError("\n".join([f"{records.name} holds no documents.", *unreadable[:5]]))
    size = sum(outline.size for outline in outlines)
    chosen = f": {records.chosen}" if records.chosen else ""
    note(f"Read {counted(size, 'document')} from {records.name}{chosen}.", public=True)
    if filtered and not size:
        note("No document is left. Loosen --where.", public=True)
    note_remarks(sum((outline.remarks for outline in outlines), Counter()))
    if unreadable:
        said = f"Left out {counted(len(unreadable), 'file')} that could not be read"
        warn("\n  ".join([f"{said}:", *unreadable]), public=f"{said}.")
    for outline in outlines:
        for warning in outline.warnings:
            warn(warning, public="Some pages of a PDF hold only a picture, and were not read.")
