"""Everything that the built-ins and the plugins provide, by name."""

import importlib
import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from textbasket.core.blame import Blamed
from textbasket.core.declaration import Declaration
from textbasket.core.errors import UsageError
from textbasket.core.notes import logger
from textbasket.core.plugins import (
    KINDS,
    Plugin,
    file_plugin,
    hook_manager,
    installed_plugins,
    offered,
)

BUILT_IN = (
    "stages.baskets", "stages.offers", "stages.sequences", "stages.words", "stages.coding",
    "stages.documents", "stages.topics", "stages.embed", "stages.entities", "stages.duplicates",
    "stages.learning", "stages.contrast", "reporting.declaration", "stages.readers",
    "stages.text_formats", "stages.measures",
)  # fmt: skip
"""Loaded on first use, through the hooks that plugins use. --help lists stages in this order."""

COMMANDS = ("models", "plugins", "run", "sample", "stopwords")
"""The commands that are not stages. No plugin can take their names."""

_FUNCTIONS = {"readers": "read", "tokenizers": "split", "measures": "compute", "sections": "find"}


class Registry:
    """The first to claim a name keeps it. A later one goes by PLUGIN:NAME."""

    def __init__(self) -> None:
        manager = hook_manager(*(importlib.import_module(f"textbasket.{one}") for one in BUILT_IN))
        self.built_in = {kind: {one.name: one for one in offered(manager, kind)} for kind in KINDS}
        self.provided = {kind: dict(named) for kind, named in self.built_in.items()}
        self.plugins: list[Plugin] = []
        self._owners: dict[tuple[str, str], Plugin | None] = {
            claim: None
            for kind, named in self.built_in.items()
            for one in named.values()
            for claim in _claims(kind, one)
        }
        self._owners |= {("stage", name): None for name in COMMANDS}

    def add(self, plugin: Plugin) -> None:
        self.plugins.append(plugin)
        for kind, one in plugin.offers:
            name = self._free_name(plugin, kind, one)
            self.provided[kind][name] = _adopted(plugin, kind, one, name)
            plugin.adds.append((kind, name))

    def remove(self, plugin: Plugin) -> None:
        self.plugins.remove(plugin)
        for kind, name in plugin.adds:
            self.provided[kind].pop(name, None)
        self._owners = {claim: one for claim, one in self._owners.items() if one is not plugin}

    def _free_name(self, plugin: Plugin, kind: str, one: Any) -> str:
        name: str = one.name
        for claim in _claims(kind, one):
            owner = self._owners.setdefault(claim, plugin)
            if owner is not plugin and name == one.name:
                name = f"{plugin.name.lower()}:{one.name}"
                winner = f"the plugin {owner.name}" if owner else "textbasket itself"
                own = (
                    plugin.file.name
                    if plugin.file and owner and owner.name == plugin.name
                    else plugin.name
                )
                plugin.clashes.append(
                    f"The {claim[0]} {claim[1]} of the plugin {own} clashes with that of "
                    f"{winner}, which keeps the name. Ask for the other as {name}."
                )
        return name


def _claims(kind: str, one: Any) -> list[tuple[str, str]]:
    extensions = getattr(one, "extensions", ())
    return [(kind[:-1], one.name), *(("extension", e.lower().lstrip(".")) for e in extensions)]


def _adopted(plugin: Plugin, kind: str, one: Any, name: str) -> Any:
    """The same thing, with failures that name the plugin."""
    if isinstance(one, Declaration):
        if not one.built_in:
            one.plugin = plugin.name
        return one
    function = getattr(one, _FUNCTIONS[kind])
    blamed = function and Blamed(function, plugin.name, f"{kind[:-1]} {one.name}")
    return replace(one, **{"name": name, _FUNCTIONS[kind]: blamed})


_registry: Registry | None = None
_loading = threading.RLock()


def registry() -> Registry:
    """Made on first use. A plugin that calls a stage as it loads sees those loaded before it."""
    global _registry
    with _loading:
        if _registry is None:
            _registry = Registry()
            for plugin in installed_plugins():
                _registry.add(plugin)
                _say([*plugin.errors, *plugin.clashes])
        return _registry


def _say(problems: list[Any]) -> None:
    for problem in problems:
        # Not a note: it is no fact about the data, and would make saved notes differ.
        logger.warning("%s", problem)


def provided(kind: str) -> dict[str, Any]:
    """What the hook `textbasket_<kind>` gives, by name: the built-ins, then the plugins'."""
    return registry().provided[kind]


def load_plugin(path: str | os.PathLike[str]) -> None:
    """Load one Python file as a plugin, as --plugin does. Loading it again replaces it."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise UsageError(f"There is no plugin file {path}. Give the path of a Python file.")
    known = registry()
    plugin = file_plugin(path)
    for earlier in known.plugins[:]:
        if earlier.file == plugin.file:
            known.remove(earlier)
    known.add(plugin)
    _say(plugin.clashes)
    if plugin.errors:
        raise plugin.errors[0]
