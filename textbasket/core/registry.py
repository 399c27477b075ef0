"""Everything that the built-ins and the installed plugins provide, by name."""

import importlib
import pkgutil
from functools import cache
from typing import Any

import pluggy

from textbasket import stages
from textbasket.core import hooks


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("textbasket")
    manager.add_hookspecs(hooks)
    for module in pkgutil.iter_modules(stages.__path__, f"{stages.__name__}."):
        manager.register(importlib.import_module(module.name))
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
