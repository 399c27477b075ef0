"""Sections as one HTML file that needs nothing else."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from textbasket.core.result import Call
from textbasket.reporting.page.quotes import QuoteStore
from textbasket.reporting.page.shown_sections import ShownSection
from textbasket.reporting.page.tables import shorten
from textbasket.reporting.privacy import Discretion, command

MOST_BYTES = 10_000_000
_FOLDER = Path(__file__).parent
_SCRIPTS = ("state", "evidence", "tables", "plots", "charts", "network", "rules", "page")


class Remark(NamedTuple):
    text: str
    warns: bool = False
    """Then it stands above the results, and not in the list at the foot."""


@dataclass(frozen=True)
class Page:
    title: str
    subtitle: str
    asked: str
    sections: Sequence[ShownSection]
    notes: Sequence[Remark]
    calls: Sequence[Call]
    """What was run: one stage, or the steps of one recipe."""


def render(page: Page) -> bytes:
    discretion = Discretion(page.calls)
    sections = [
        discretion.data(vars(section)) | {"reason": discretion.message(section.reason)}
        for section in page.sections
    ]
    blocks = [block for section in sections for block in _within(section["blocks"])]
    _explain_once(blocks)
    passages = [
        one | {"section": number}
        for number, section in enumerate(sections, 1)
        for one in section["passages"]
    ]
    store = QuoteStore(discretion)
    for holder in (one for one in (*blocks, *passages) if "quotes" in one):
        holder["quotes"] = list(map(store.add, holder["quotes"]))
    notes, warnings = (
        [discretion.message(one.text) for one in page.notes if one.warns == warns]
        for warns in (False, True)
    )
    run = command(page.calls[0]) if page.calls else ""
    words = discretion.data(
        {"title": page.title, "subtitle": page.subtitle, "asked": page.asked, "run": run}
    )
    if discretion.hid_addresses:
        notes.append("E-mail addresses are shown as [e-mail].")
    script = "\n".join(_asset(f"script/{name}.js") for name in _SCRIPTS)
    fill = partial(
        _template().render,
        **words,
        sections=sections,
        passages=passages,
        texts=store.texts,
        notes=list(dict.fromkeys(notes)),
        warnings=list(dict.fromkeys(warnings)),
        version=metadata.version("textbasket"),
        style=_asset("style.css"),
        script=script,
        script_hash=_hash(script),
    )
    tables = [block for block in blocks if block["kind"] == "Table"]
    while True:
        html = fill(next_id=count(1).__next__).encode(errors="replace")
        if len(html) < MOST_BYTES or not shorten(tables):
            return html


def _within(blocks: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    for block in blocks:
        yield block
        for tab in block.get("tabs", ()):
            yield from _within(tab["blocks"])
        yield from block.get("tables", ())


def _explain_once(blocks: Sequence[dict[str, Any]]) -> None:
    """A line in a folded table may never be seen, and sliders need theirs beside them."""
    explained: set[str] = set()
    for block in blocks:
        if block["kind"] != "Rules":
            block["meanings"] = [m for m in block.get("meanings", ()) if m[1] not in explained]
        if not block.get("folded"):
            explained.update(text for _, text in block["meanings"])


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "allow_nan": False,
        "ensure_ascii": False,
    }
    return environment.get_template("page.html")


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text("utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
