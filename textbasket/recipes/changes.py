"""What one run changes in a recipe: another source, --set, and the date in its outputs."""

import os
import re
from collections.abc import Iterable, Mapping
from datetime import date

from textbasket.core.errors import UsageError

_DATE = re.compile(r"\{date(?::([^{}]+))?\}")


class Typed(str):
    """Text from the caller. If it is a path, it leads from the working folder, not the recipe."""


def typed(value: object) -> object:
    if isinstance(value, list | tuple):
        return [typed(one) for one in value]
    return Typed(os.fspath(value)) if isinstance(value, str | os.PathLike) else value


def settings_of(pairs: Iterable[str]) -> dict[str, object]:
    """KEY=VALUE as the shell gives it. A key that comes again makes a list."""
    found: dict[str, list[object]] = {}
    for pair in pairs:
        key, sign, text = pair.partition("=")
        if not (sign and key.strip()):
            raise UsageError(f"--set takes KEY=VALUE or STEP.KEY=VALUE, not {pair!r}.")
        found.setdefault(key.strip(), []).append({"true": True, "false": False}.get(text, text))
    return {key: values[0] if len(values) == 1 else values for key, values in found.items()}


def by_step(settings: Mapping[str, object]) -> dict[str, dict[str, object]]:
    """Under the name of their step, or under "" for those of every step."""
    steps: dict[str, dict[str, object]] = {"": {}}
    for name, value in settings.items():
        step, _, key = name.rpartition(".")
        steps.setdefault(step, {})[key] = typed(value)
    return steps


def dated(path: str, today: date) -> str:
    """{date} is 2025-03-31, and {date:%G-W%V} takes any strftime pattern."""
    return _DATE.sub(lambda match: today.strftime(match[1] or "%Y-%m-%d"), path)
