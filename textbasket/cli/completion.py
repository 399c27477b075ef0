"""The values that a shell offers, where an option's type does not list them."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from textbasket.core.registry import provided
from textbasket.stages.stage import Stage

_REGISTERED = {"measure": "measures", "tokenizer": "tokenizers", "skip": "sections"}


def completing(values: Callable[[], Iterable[str]]) -> Callable[[Any, Any, str], list[str]]:
    return lambda _, __, typed: [value for value in values() if value.startswith(typed)]


def completion_of(stage: Stage[...], option: str) -> Callable[[Any, Any, str], list[str]] | None:
    if option == "table":
        return completing(lambda: stage.table_names)
    if option in _REGISTERED and not stage.plugin:
        return completing(partial(provided, _REGISTERED[option]))
    return None
