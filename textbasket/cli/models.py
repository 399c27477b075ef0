"""`textbasket models`."""

import click

from textbasket.cli.console import say, show_notes


@click.group()
def models() -> None:
    """Fetch spaCy pipelines ahead of time.

    \b
    Example:
      textbasket models download en_core_web_sm
    """


@models.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def download(names: tuple[str, ...]) -> None:
    """Fetch a pipeline into the cache, unless it is here already.

    NAME is a pipeline, or a language code for that language's default.

    \b
    Example:
      textbasket models download en_core_web_sm
    """
    from textbasket.text.languages import NAMES
    from textbasket.text.spacy_pipelines import default_pipeline, locate_pipeline

    show_notes(quiet=False)
    for name in names:
        pipeline = default_pipeline(name) if name in NAMES else name
        place = locate_pipeline(pipeline)
        say(f"{pipeline} is ready" + (", as a package." if place == pipeline else f" in {place}."))
