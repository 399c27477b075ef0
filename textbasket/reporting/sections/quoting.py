"""What the corpus report's sections share when they quote the texts."""

import numpy as np
import pyarrow as pa

from textbasket.reading.names import first_present
from textbasket.reading.roles import ROLES
from textbasket.reporting.excerpts import Excerpts
from textbasket.reporting.study import Study
from textbasket.text.corpus.corpus import Corpus
from textbasket.text.words.settings import Words

FOR_EACH, FOR_EACH_ROW = 8, 3
"""Passages for what a chart or a list shows, and for what is only in a table."""


def excerpts(study: Study[Corpus]) -> Excerpts:
    return excerpts_of(study, study.source, sources(study, study.source), "document")


def excerpts_of(study: Study[Corpus], corpus: Corpus, names: pa.Array, unit: str) -> Excerpts:
    words = Words.of(study.options, keep="negations")  # They can be among a group's words.
    return Excerpts(corpus, corpus.settled(words), names, unit)


def sources(study: Study[Corpus], corpus: Corpus) -> pa.Array:
    """The documents' ids; or #1, #2... if those are customers'."""
    column = study.options["id"]
    if column and first_present([column], ROLES["customer"].headers):
        return pa.array(np.char.add("#", (corpus.source_rows + 1).astype(str)))
    return corpus.ids
