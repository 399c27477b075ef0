"""`textbasket stopwords`."""

import click

from textbasket.cli.console import show_notes
from textbasket.cli.stages import declared_option
from textbasket.core.options import check_options, declare_group
from textbasket.text.options import TokenOptions
from textbasket.writing.harmless import harmless

_PARAMETERS = {
    name: declare_group(TokenOptions)[name] for name in ("language", "stopwords", "extra_stopwords")
}


@click.command(params=[declared_option(parameter) for parameter in _PARAMETERS.values()])
def stopwords(**options: object) -> None:
    """Print the stop list that these options give.

    A word a line: edit it, and give it back with --stopwords FILE.

    \b
    Example:
      textbasket stopwords --language de
      textbasket stopwords --extra-stopwords said,mr
    """
    from textbasket.text.words.settings import Words

    show_notes(quiet=False)
    checked = check_options(_PARAMETERS, options, "stopwords")
    words = sorted(Words.of(checked).stop)
    click.echo("".join(f"{harmless(word)}\n" for word in words).encode(), nl=False)
