"""Finding and loading plugins. Whatever goes wrong stays with the plugin that caused it."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import pluggy

from textbasket.core import hooks
from textbasket.core.blame import one_line
from textbasket.core.declaration import Declaration
from textbasket.core.errors import PluginError, did_you_mean
from textbasket.core.sections import Section

DISABLING = "TEXTBASKET_DISABLE_PLUGINS"
KINDS: dict[str, type] = {
    "stages": Declaration,
    "readers": hooks.Reader,
    "tokenizers": hooks.Tokenizer,
    "measures": hooks.Measure,
    "sections": Section,
}
_HOOKS = [f"textbasket_{kind}" for kind in KINDS]


@dataclass(eq=False)
class Plugin:
    name: str
    distribution: Any = None
    file: Path | None = None
    """A plugin has either a distribution or a file."""
    disabled: bool = False
    seconds: float = 0
    offers: list[tuple[str, Any]] = field(default_factory=list)
    """What its hooks gave, each with its kind."""
    adds: list[tuple[str, str]] = field(default_factory=list)
    """The kinds and names under which the registry holds those."""
    errors: list[PluginError] = field(default_factory=list)
    clashes: list[str] = field(default_factory=list)

    def load(self, importer: Callable[[], Any]) -> "Plugin":
        started = time.perf_counter()
        # Standard output may be somebody's CSV.
        with redirect_stdout(sys.stderr), self._surviving("to load"):
            module = importer()
            manager = hook_manager(module)
            for kind in KINDS:
                with self._surviving(f"in its hook textbasket_{kind}"):
                    self.offers += [(kind, one) for one in _checked(manager, kind)]
            if not manager.hook.textbasket_stages.get_hookimpls():
                self.offers += [("stages", one) for one in _own_stages(module)]
            _check_hook_names(module, manager)
            if not self.offers and not self.errors:
                raise LookupError("it has no @stage function, and no hook that gives anything")
        self.seconds = time.perf_counter() - started
        return self

    @contextmanager
    def _surviving(self, where: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as cause:
            error = PluginError(f"The plugin {self.name} failed {where}: {one_line(cause)}")
            error.__cause__ = cause
            self.errors.append(error)


def hook_manager(*modules: Any) -> pluggy.PluginManager:
    manager = pluggy.PluginManager("textbasket")
    manager.add_hookspecs(hooks)
    for module in modules:
        manager.register(module)
    return manager


def offered(manager: pluggy.PluginManager, kind: str) -> list[Any]:
    """What the hook gives, in order of registration."""
    answers = getattr(manager.hook, f"textbasket_{kind}")()
    return [one for answer in reversed(answers) for one in answer]


def _checked(manager: pluggy.PluginManager, kind: str) -> list[Any]:
    given = offered(manager, kind)
    for one in given:
        if not isinstance(one, KINDS[kind]):
            raise TypeError(f"it gave a {type(one).__name__}, not a {kind[:-1].title()}")
    return given


def _own_stages(module: Any) -> list[Declaration]:
    """A module's stages, without those that it imported from other packages."""
    if isinstance(module, Declaration):
        return [module]
    package = getattr(module, "__name__", "").partition(".")[0]
    found = dict.fromkeys(one for one in vars(module).values() if isinstance(one, Declaration))
    return [one for one in found if one.function.__module__.partition(".")[0] == package]


def _check_hook_names(module: Any, manager: pluggy.PluginManager) -> None:
    for name in dir(module):
        marked = manager.parse_hookimpl_opts(module, name)
        if marked is None and name in _HOOKS:
            raise TypeError(f"{name} needs the decorator @textbasket.hookimpl")
        if marked and not marked["optionalhook"] and (marked["specname"] or name) not in _HOOKS:
            raise LookupError(f"there is no hook {name}.{did_you_mean(name, _HOOKS)}")


def installed_plugins() -> Iterator[Plugin]:
    """Each entry point of the group `textbasket`, by name. It is loaded as it is reached."""
    from importlib.metadata import distributions

    # Python puts the working folder first on the path for `-m`, `-c` and scripts.
    unasked = not sys.flags.safe_path and sys.path[:1] in ([""], [os.getcwd()])
    points: dict[tuple[str, str], Any] = {}
    for distribution in distributions(path=sys.path[unasked:]):
        try:
            for point in distribution.entry_points.select(group="textbasket"):
                points.setdefault((point.name, point.value), point)
        except (TypeError, ValueError):
            continue  # Another package's damaged metadata must not stop every command.
    disabled = {_plain(name) for name in os.environ.get(DISABLING, "").replace(",", " ").split()}
    for _, point in sorted(points.items()):
        plugin = Plugin(point.name, point.dist)
        if disabled & {"all", "1", "*"} or (
            disabled and disabled & {_plain(point.name), _plain(point.dist.name)}
        ):
            plugin.disabled = True
        yield plugin if plugin.disabled else plugin.load(point.load)


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


def file_plugin(path: Path) -> Plugin:
    return Plugin(path.stem, file=path.resolve()).load(partial(_import_file, path))


def _import_file(path: Path) -> ModuleType:
    # The prefix keeps a file called json.py from replacing that module.
    module = ModuleType("_textbasket_plugin_" + path.stem.replace(".", "_"))
    module.__file__ = str(path.absolute())
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), module.__file__, "exec"), vars(module))
    return module
