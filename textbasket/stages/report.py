"""The report is declared in `reporting`."""

from textbasket.reporting.declaration import report, textbasket_sections, textbasket_stages

__all__ = ["report", "textbasket_sections", "textbasket_stages"]
