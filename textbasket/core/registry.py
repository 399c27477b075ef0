"""Everything that the built-ins and the installed plugins provide, by name."""

import importlib
from functools import cache
from typing import Any

import pluggy

from textbasket.core import hooks

BUILT_INS = (
    "textbasket.stages.readers",
    "textbasket.stages.baskets",
    "textbasket.stages.measures",
    "textbasket.stages.text_formats",
    "textbasket.stages.documents",
)


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("textbasket")
    manager.add_hookspecs(hooks)
    for module in BUILT_INS:
        manager.register(importlib.import_module(module))
    manager.load_setuptools_entrypoints("textbasket")
    return manager


@cache
def provided(kind: str) -> dict[str, Any]:
    """What the hook `textbasket_<kind>` gives, in order of registration."""
    found: dict[str, Any] = {}
    for offered in reversed(getattr(_manager().hook, f"textbasket_{kind}")()):
        for one in offered:
            found.setdefault(one.name, one)
    return found
