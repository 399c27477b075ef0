"""`textbasket plugins`."""

import keyword
import re
from importlib.util import find_spec
from pathlib import Path

import click

import textbasket
from textbasket.cli.console import say
from textbasket.core.errors import UsageError
from textbasket.core.plugins import DISABLING, Plugin
from textbasket.core.registry import COMMANDS, registry
from textbasket.writing.harmless import harmless

_TEMPLATES = Path(__file__).with_name("scaffold")


@click.group(invoke_without_command=True)
@click.option("--debug", is_flag=True, help="Show the traceback of each error.")
@click.pass_context
def plugins(ctx: click.Context, debug: bool) -> None:
    """List the plugins, or start a new one.

    Each is shown with its version, its load time, what it adds and any error.
    TEXTBASKET_DISABLE_PLUGINS turns off the plugins that it names, or all.

    \b
    Example:
      textbasket plugins
      textbasket plugins new longest
    """
    import traceback

    if ctx.invoked_subcommand:
        return
    if not registry().plugins:
        say("No plugin is installed. `textbasket plugins new NAME` starts one.")
    for plugin in registry().plugins:
        click.echo(harmless("\n  ".join(_described(plugin))))
        for error in plugin.errors if debug else ():
            say("".join(traceback.format_exception(error.__cause__)))


def _described(plugin: Plugin) -> list[str]:
    package = plugin.distribution
    title = f"{plugin.name} ({f'{package.name} {package.version}' if package else plugin.file})"
    if plugin.disabled:
        return [f"{title}, disabled by {DISABLING}"]
    outcome = "failed after" if plugin.errors else "loaded in"
    adds = []
    for (kind, name), (_, one) in zip(plugin.adds, plugin.offers, strict=True):
        extensions = ", ".join(f".{e.lstrip('.')}" for e in getattr(one, "extensions", ()))
        adds.append(f"{kind[:-1]} {name}" + (f" ({extensions})" if extensions else ""))
    return [
        f"{title}, {outcome} {plugin.seconds * 1000:.0f} ms",
        *([f"adds: {', '.join(adds)}"] if adds else []),
        *(f"clash: {clash}" for clash in plugin.clashes),
        *(f"error: {error}" for error in plugin.errors),
    ]


@plugins.command()
@click.argument("name")
def new(name: str) -> None:
    """Write a package, ./textbasket-NAME, with a stage called NAME.

    \b
    Example:
      textbasket plugins new longest
    """
    name = name.lower().replace("_", "-").removeprefix("textbasket-")
    identifier = name.replace("-", "_")
    _check_name(name, identifier)
    folder = Path(f"textbasket-{name}")
    if folder.exists():
        raise UsageError(f"{folder} exists already. Choose another name, or move it.")
    for template in _TEMPLATES.rglob("*.template"):
        target = folder / str(template.relative_to(_TEMPLATES).with_suffix("")).replace(
            "NAME", identifier
        )
        text = template.read_text("utf-8").replace("{{name}}", name)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text.replace("{{identifier}}", identifier), "utf-8")
    say(
        f"Wrote {folder}. The stage is in {folder / f'textbasket_{identifier}.py'}. Next:\n"
        f"  pip install -e './{folder}[test]'\n"
        f"  pytest {folder}\n"
        f"  textbasket {name} --help"
    )


def _check_name(name: str, identifier: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name) or keyword.iskeyword(identifier):
        raise UsageError(
            f"{name!r} can't name a stage. Use letters, digits and hyphens, as in word-length, "
            "beginning with a letter; and no Python keyword."
        )
    # The template's function would hide a built-in that it calls.
    taken = {*COMMANDS, *registry().built_in["stages"], *textbasket.__all__}
    taken |= {"textbasket", "len", "sum", "zip", "int"}
    if {name, identifier} & taken or find_spec(f"textbasket.{identifier}"):
        raise UsageError(f"textbasket uses the name {name!r} itself. Choose another.")
