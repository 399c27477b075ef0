"""A crash in a plugin's code as an error that names the plugin."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from textbasket.core.errors import PluginError, TextbasketError


def one_line(error: BaseException) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ")


@contextmanager
def blaming(plugin: str | None, part: str) -> Iterator[None]:
    """Errors that were written for users pass as they are, and so do all of a built-in's."""
    try:
        yield
    except (TextbasketError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        if plugin is None:
            raise
        failed = f"The plugin {plugin} failed in its {part}"
        raise PluginError(
            f"{failed}: {one_line(error)}", public=f"{failed}: {type(error).__name__}."
        ) from error


@dataclass(frozen=True)
class Blamed:
    """A plugin's function. It is no closure, so that it can be sent to another process."""

    function: Callable[..., Any]
    plugin: str
    part: str

    def __call__(self, *arguments: Any) -> Any:
        with blaming(self.plugin, self.part):
            returned = self.function(*arguments)
            # A generator would fail later, outside this block.
            return list(returned) if isinstance(returned, Iterator) else returned
