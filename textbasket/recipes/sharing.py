"""One read of a source, for all the steps that would read it the same way."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from textbasket.baskets.options import BasketOptions
from textbasket.core.errors import DataError, TextbasketError
from textbasket.core.notes import muted
from textbasket.core.options import declare_group
from textbasket.core.run import RunOptions, Source
from textbasket.kinds import EitherOptions, settled_kind
from textbasket.recipes.steps import Step
from textbasket.stages.stage import Stage
from textbasket.text.options import CorpusOptions

_GROUPS: dict[str, type] = {"baskets": BasketOptions, "documents": CorpusOptions}
_AFTER_READING = ("where", "split")
"""A corpus in memory can apply these."""


def kinds_read(stage: Stage[...]) -> list[str]:
    """A stage reads baskets or documents if it takes all the options for doing so."""
    return [kind for kind in _GROUPS if {*reading_names(kind)} <= {*stage.parameters}]


def reading_names(kind: str) -> list[str]:
    return [name for name in declare_group(_GROUPS[kind]) if name not in declare_group(RunOptions)]


@dataclass(frozen=True)
class _Reading:
    source: Source
    kind: str
    options: dict[str, object]

    @property
    def whole(self) -> "_Reading":
        later = _AFTER_READING if self.kind == "documents" else ()
        kept = {name: value for name, value in self.options.items() if name not in later}
        return _Reading(self.source, self.kind, kept)


class SharedSources:
    def __init__(self, steps: Sequence[Step]) -> None:
        self._waiting = [(step, reading) for step in steps if (reading := _reading(step))]
        self._held: list[tuple[_Reading, Any]] = []

    def source_for(self, step: Step, unread: Source) -> Source:
        """What only this step needs stays unread, so that the stage can stream it."""
        reading = next((reading for one, reading in self._waiting if one is step), None)
        if reading is None:
            return unread
        sharers = [one for one, other in self._waiting if other.whole == reading.whole]
        source = unread
        if len(sharers) > 1 or self._find(reading.whole) is not None:
            source = self._read(reading, self._read(reading.whole, unread, sharers), sharers)
        self._waiting = [(one, other) for one, other in self._waiting if one is not step]
        needed = [one for _, other in self._waiting for one in (other, other.whole)]
        self._held = [(one, held) for one, held in self._held if one in needed]
        return source

    def _find(self, reading: _Reading) -> Any:
        return next((held for one, held in self._held if one == reading), None)

    def _read(self, reading: _Reading, source: Source, sharers: Sequence[Step]) -> Any:
        from textbasket.text.corpus.corpus import open_corpus

        if (held := self._find(reading)) is None:
            if reading.kind == "documents":
                held = open_corpus(source, cast(CorpusOptions, reading.options)).held()
            else:
                held = _shared_baskets(source, cast(BasketOptions, reading.options), sharers)
            self._held.append((reading, held))
        return held


def _shared_baskets(source: Source, options: BasketOptions, sharers: Sequence[Step]) -> Source:
    """With the columns that the steps group by, each of which would cost another parse later."""
    from textbasket.baskets.loading.loading import EVERY_ROLE, load_baskets

    groups = [str(one.options["by"]) for one in sharers if "by" in one.options]
    piped = isinstance(source, list) and Path("-") in source
    if groups and not piped:
        # A column that is missing should stop only the step that wants it.
        with suppress(DataError):
            return load_baskets(source, options, EVERY_ROLE, groups, held=True)
    return load_baskets(source, options, EVERY_ROLE, held=True)


def _kind(step: Step) -> str | None:
    kinds = kinds_read(step.stage)
    if len(kinds) < 2:
        return next(iter(kinds), None)
    # Looking at a pipe would use it up.
    if isinstance(step.source, tuple) and all(one.is_file() or one.is_dir() for one in step.source):
        # If the source leaves it open, the stage says so when its turn comes.
        with (
            suppress(TextbasketError),
            muted(),
            settled_kind(
                list(step.source),
                cast(EitherOptions, step.checked),
                label=cast(str | None, step.options.get("label")),
            ) as found,
        ):
            return found[0]
    return cast(EitherOptions, step.checked).get("as_")


def _reading(step: Step) -> _Reading | None:
    kind, checked = _kind(step), dict(step.checked)
    # A label changes how baskets are read: its column must not become items.
    if kind not in _GROUPS or (kind == "baskets" and "label" in step.options):
        return None
    given = {name: checked[name] for name in reading_names(kind) if checked[name] not in (None, ())}
    return _Reading(step.source, kind, given)
