"""What a page can say of a source that was read before its stage ran."""

from collections.abc import Mapping

from textbasket.core.notes import Note, counted


def reading_notes(source: object) -> list[str]:
    """None for a source that is still unread."""
    from textbasket.baskets.baskets import Baskets
    from textbasket.text.corpus.corpus import Corpus

    if isinstance(source, Corpus):
        return [Note(f"Read {counted(len(source), 'document')} from {source.name}.", public=True)]
    return list(source.notes) if isinstance(source, Baskets) else []


def reading_options(source: object) -> Mapping[str, object]:
    from textbasket.baskets.baskets import Baskets
    from textbasket.text.corpus.corpus import Corpus

    if isinstance(source, Corpus):
        return source.options
    return source.lines.about.options if isinstance(source, Baskets) else {}
