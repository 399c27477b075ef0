"""What the labels of spaCy's pipelines mean. Each language's training data had its own."""

from typing import Literal

Kind = Literal["person", "place", "organisation", "number", "other"]
_LABELS: dict[Kind, str] = {
    "person": "PERSON PER PRS PS persName DERIV_PER",
    "place": "GPE LOC FAC GPE_LOC FACILITY LC placeName geogName",
    "organisation": "ORG GPE_ORG ORGANIZATION OG orgName",
    "number": "CARDINAL DATE MONEY ORDINAL PERCENT QUANTITY TIME DATETIME NUMERIC_VALUE PERIOD "
    "PHONE TME MSR DT TI QT date time",
}
_KINDS = {label: kind for kind, labels in _LABELS.items() for label in labels.split()}


def label_kind(label: str) -> Kind:
    return _KINDS.get(label, "other")
