"""The running text of a page: each text once, however many labels lead to it."""

from textbasket.reporting.blocks import Quote
from textbasket.reporting.privacy import Discretion


class QuoteStore:
    def __init__(self, discretion: Discretion) -> None:
        self.texts: list[list[str]] = []
        """Each text and its source, fit to show."""
        self._discretion = discretion
        self._numbers: dict[tuple[str, str], int] = {}

    def add(self, quote: Quote) -> tuple[int, list[list[int]]]:
        """The number of its text, and its marks in the text as it is shown."""
        number = self._numbers.setdefault((quote.text, quote.source), len(self.texts))
        if number == len(self.texts):
            self.texts.append(self._discretion.data([quote.text, str(quote.source)]))
        shown = self.texts[number][0]
        marks = [[int(start), int(end)] for start, end in sorted(quote.marks)]
        if shown == quote.text:
            return number, marks
        # An address was hidden, which moves the marks after it and drops those within it.
        moved = []
        for start, end in marks:
            before = self._discretion.data(quote.text[:start])
            if shown.startswith(before + quote.text[start:end]):
                moved.append([len(before), len(before) + end - start])
        return number, moved
