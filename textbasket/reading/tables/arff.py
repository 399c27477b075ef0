"""Weka's ARFF, dense or sparse."""

import re

import arff
import pyarrow as pa

from textbasket.core.errors import DataError
from textbasket.reading.cells import texts_of
from textbasket.reading.decoding import read_text
from textbasket.reading.files import File
from textbasket.reading.table import Table
from textbasket.reading.tables.in_memory import arrow_table

# Weka allows a comment after an attribute, as its own supermarket has, and the library does not.
_END_REMARK = re.compile(r"(?im)^(@attribute.*(?:\}|numeric|real|integer|string))[ \t]+%.*")


def arff_table(file: File, encoding: str | None) -> Table:
    text = read_text(file, encoding)
    try:
        found = arff.loads(_END_REMARK.sub(r"\1", text))
    except (arff.ArffException, ValueError, IndexError) as error:
        raise DataError(
            f"{file.name} is not ARFF that can be read: {str(error)[:200]} Date and relational "
            "attributes are not read; Weka can save such a file as CSV."
        ) from error
    columns = [texts_of(column) for column in zip(*found["data"], strict=True)]
    names = [name for name, _ in found["attributes"]]
    return arrow_table(file.name, pa.table(columns, names=names if columns else []))
