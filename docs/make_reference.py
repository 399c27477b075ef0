"""Write reference.md from the declarations: `make reference`."""

import inspect
from pathlib import Path

import click

from textbasket.cli.main import cli
from textbasket.core.registry import registry

REFERENCE = Path(__file__).with_name("reference.md")
SHARED_SECTIONS = ("Words", "Columns", "Reading", "Output", "Running")
COMPLETION = """## Shell completion

Add one line to your shell's start-up file:

```console
eval "$(_TEXTBASKET_COMPLETE=bash_source textbasket)"   # bash
eval "$(_TEXTBASKET_COMPLETE=zsh_source textbasket)"    # zsh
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
        else:
            lines += [paragraph, ""]
    return lines


def reference() -> str:
    context = click.Context(cli)
    built_in = registry().built_in["stages"]
    shared: dict[str, dict[str, None]] = {title: {} for title in SHARED_SECTIONS}
    lines = ["# Reference", "", "Generated from the declarations by `make reference`.", ""]
    lines += [
        "In Python and in recipes, `--min-count` is `min_count`, and `--with` is `with_`.",
        "",
    ]
    for name in [*built_in, *cli.commands]:
        command = cli.get_command(context, name)
        own, sections = [], {}
        for option in command.params:
            if isinstance(option, click.Option):
                section = getattr(option, "section", None)
                if section in shared:
                    shared[section][option_row(option, context)] = None
                    sections[f"[{section.lower()}](#{section.lower()}-options)"] = None
                else:
                    own.append(option_row(option, context))
        lines += [f"## {name}", "", *prose(inspect.cleandoc(command.help)), *table(own)]
        lines += [f"Shared options: {', '.join(sections)}.", ""] if sections else []
    for title, rows in shared.items():
        lines += [f"## {title} options", "", *table(list(rows))]
    return "\n".join([*lines, COMPLETION])


if __name__ == "__main__":
    REFERENCE.write_text(reference(), encoding="utf-8")
