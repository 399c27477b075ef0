"""Write reference.md from the declarations: `make reference`."""

import inspect
import textwrap
from collections.abc import Container, Iterator
from itertools import chain, product
from pathlib import Path

import click

from textbasket.cli.main import cli
from textbasket.core.help import under_headings
from textbasket.core.registry import registry

REFERENCE = Path(__file__).with_name("reference.md")
SHARED_SECTIONS = ("Words", "Columns", "Reading", "Output", "Running")
COMPLETION = """## Shell completion

Add one line to your shell's start-up file:

```console
eval "$(_TEXTBASKET_COMPLETE=bash_source textbasket)"   # bash
eval "$(_TEXTBASKET_COMPLETE=zsh_source textbasket)"    # zsh, after compinit
_TEXTBASKET_COMPLETE=fish_source textbasket | source    # fish
```
"""


def option_row(option: click.Option, context: click.Context) -> str:
    flags, text = (part.replace("|", "\\|") for part in option.get_help_record(context))
    return f"| `{flags}` | {' '.join(text.split())} |"


def table(rows: list[str]) -> list[str]:
    return ["| Option | Meaning |", "|---|---|", *rows, ""] if rows else []


def prose(text: str) -> list[str]:
    lines = []
    for paragraph in text.replace("\b\n", "").split("\n\n"):
        first, _, rest = paragraph.partition("\n")
        if first.startswith("Example"):
            lines += ["```console", *(line[2:] for line in rest.splitlines()), "```", ""]
        elif first.startswith("  "):
            lines += ["```toml", textwrap.dedent(paragraph), "```", ""]
        else:
            lines += [paragraph, ""]
    return lines


def commands(context: click.Context) -> Iterator[tuple[str, click.Command]]:
    for name in [*registry().built_in["stages"], *cli.commands]:
        command = cli.get_command(context, name)
        yield name, command
        for inner, subcommand in getattr(command, "commands", {}).items():
            yield f"{name} {inner}", subcommand


def options_in(command: click.Command, sections: Container[str | None]) -> list[click.Option]:
    options = (one for one in command.params if isinstance(one, click.Option))
    return [one for one in options if getattr(one, "section", None) in sections]


def share_of(title: str, taken: list[str], offered: list[str]) -> str:
    """A link to a shared section, with the options of it that a command takes or lacks."""
    link = f"[{title.lower()}](#{title.lower()}-options)"
    lacking = [flag for flag in offered if flag not in taken]
    word, flags = ("except", lacking) if len(lacking) < len(taken) else ("only", taken)
    return f"{link} ({word} `{'`, `'.join(flags)}`)" if flags else link


def reference() -> str:
    context = click.Context(cli)
    shared: dict[str, dict[str, str]] = {title: {} for title in SHARED_SECTIONS}
    for (_, command), title in product(commands(context), SHARED_SECTIONS):
        for option in options_in(command, [title]):
            shared[title].setdefault(option.opts[0], option_row(option, context))
    lines = ["# Reference", "", "Generated from the declarations by `make reference`.", ""]
    lines += [
        "In Python and in recipes, `--min-count` is `min_count`. Keywords take an underscore:",
        "`with_`, `for_` and `as_`; so does `open_`.",
        "",
    ]
    lines += ["`--scheduler` works with the stages that [Large data](scale.md) names.", ""]
    first_with: dict[str, str] = {}
    for name, command in commands(context):
        sections = {getattr(one, "section", None) for one in command.params} - shared.keys()
        entries = [(one.opts[0], "", one) for one in options_in(command, sections)]
        ordered = under_headings(entries, getattr(command, "common", ())).values()
        own = [option_row(option, context) for option in chain(*ordered)]
        lines += [f"## {name}", "", *prose(inspect.cleandoc(command.help)), *table(own)]
        links = [
            share_of(title, taken, list(rows))
            for title, rows in shared.items()
            if (taken := [option.opts[0] for option in options_in(command, [title])])
        ]
        if listed := "; ".join(links):
            first = first_with.setdefault(listed, name)
            listed = listed if first == name else f"as for [{first}](#{first})"
            lines += [f"Shared options: {listed}.", ""]
    for title, rows in shared.items():
        lines += [f"## {title} options", "", *table(list(rows.values()))]
    return "\n".join([*lines, COMPLETION])


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
