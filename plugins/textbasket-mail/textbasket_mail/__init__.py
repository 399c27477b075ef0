"""Readers for mbox and eml files: a message is a document."""

from collections.abc import Iterator
from typing import Any

import textbasket


def _mbox(file: Any, options: Any) -> Iterator[dict[str, str]]:
    from textbasket_mail.messages import mbox_rows

    return mbox_rows(file, options["encoding"])


def _eml(file: Any, options: Any) -> list[dict[str, str]]:
    from textbasket_mail.messages import message_row

    return [message_row(file.read_bytes(), file.id, options["encoding"])]


@textbasket.hookimpl
def textbasket_readers() -> list[textbasket.Reader]:
    return [
        textbasket.Reader("mbox", ["mbox", "mbx"], _mbox),
        textbasket.Reader("eml", ["eml"], _eml),
    ]
