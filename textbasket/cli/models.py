"""`textbasket models`."""

from pathlib import Path

import click

from textbasket.cli.console import say, show_notes


@click.group()
def models() -> None:
    """Fetch spaCy pipelines and sentence encoders ahead of time.

    \b
    Example:
      textbasket models download en_core_web_sm
    """


@models.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def download(names: tuple[str, ...]) -> None:
    """Fetch a model into the cache, unless it is here already.

    NAME is a spaCy pipeline, or a language code for that language's default; or a sentence
    encoder on the Hugging Face hub, or `embedding` for the default one.

    \b
    Example:
      textbasket models download en_core_web_sm embedding
    """
    from textbasket.text.embeddings.files import DEFAULT, locate_encoder
    from textbasket.text.languages import NAMES
    from textbasket.text.spacy_pipelines import default_pipeline, locate_pipeline

    show_notes(quiet=False)
    for name in names:
        if name == "embedding" or ("/" in name and not Path(name, "config.cfg").is_file()):
            encoder = DEFAULT if name == "embedding" else name
            say(f"{encoder} is ready in {locate_encoder(encoder)}.")
            continue
        pipeline = default_pipeline(name) if name in NAMES else name
        place = locate_pipeline(pipeline)
        say(f"{pipeline} is ready" + (", as a package." if place == pipeline else f" in {place}."))
