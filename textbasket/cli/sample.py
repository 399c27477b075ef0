"""`textbasket sample`."""

from pathlib import Path

import click

from textbasket.cli.completion import completing
from textbasket.cli.console import say
from textbasket.core.errors import UsageError
from textbasket.samples import SAMPLES, sample_path


@click.command()
@click.argument("names", nargs=-1, metavar="[NAME]...", shell_complete=completing(lambda: SAMPLES))
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    default=".",
    help="The file or folder to copy to, or - for standard output.",
)
def sample(names: tuple[str, ...], output: Path) -> None:
    """List the bundled samples, or copy some out.

    \b
    Example:
      textbasket sample shop.csv
    """
    from textbasket.writing.destination import replacing

    if not names:
        width = max(map(len, SAMPLES))
        for name, description in SAMPLES.items():
            click.echo(f"{name:{width}}  {description}")
    for source in map(sample_path, names):
        content = source.read_bytes()
        if output == Path("-"):
            click.echo(content, nl=False)
            continue
        target = output / source.name if output.is_dir() else output
        if target.is_file() and target.read_bytes() != content:
            raise UsageError(f"{target} exists and is not this sample. Choose a path with -o.")
        with replacing(target) as sink:
            sink.write(content)
        say(f"Wrote {target}.")
