"""`textbasket run`."""

from pathlib import Path

import click

from textbasket.cli.console import show_notes
from textbasket.cli.stages import print_result, running_options
from textbasket.core.notes import counted, note
from textbasket.core.run import running
from textbasket.writing.harmless import harmless


@click.command(params=running_options())
@click.argument("recipe", type=click.Path(path_type=Path, readable=False))
@click.argument("source", nargs=-1, type=click.Path(readable=False))
@click.option(
    "--set",
    "pairs",
    multiple=True,
    metavar="KEY=VALUE",
    help="Change an option in every step, or as STEP.KEY=VALUE in one. May be repeated.",
)
@click.option("--check", is_flag=True, help="Check the recipe, and run nothing.")
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Threads to use; all by default.")
def run(
    recipe: Path,
    source: tuple[str, ...],
    pairs: tuple[str, ...],
    check: bool,
    quiet: bool,
    jobs: int | None,
) -> None:
    """Run the stages of a TOML recipe, reading a source once.

    A step's keys are its stage's options. Paths are relative to the recipe. A step that has no
    output, and that no other step reads, is printed. A SOURCE takes the place of the recipe's.

    \b
      source = "shop.csv"
      [steps.rules]
      min_count = 20
      output = "results/rules.xlsx"

    \b
    Example:
      textbasket sample shop.csv shop.toml
      textbasket run shop.toml
      textbasket run shop.toml shop.csv --set 'where=time>-30d'
    """
    from textbasket.recipes.changes import settings_of
    from textbasket.recipes.checking import read_recipe
    from textbasket.recipes.running import run_steps

    show_notes(quiet)
    checked = read_recipe(recipe, source, settings_of(pairs))
    if check:
        note(f"{recipe} has {counted(len(checked.steps), 'step')}, and no fault was found.")
        return
    shown = [one.name for one in checked.steps if not (one.outputs or checked.feeds_another(one))]
    with running({"jobs": jobs}):
        for step, result in run_steps(checked):
            if shown == [step.name]:
                print_result(result, None)
            elif step.name in shown:
                click.echo("\n" * (step.name != shown[0]) + harmless(step.name))
                print_result(result, "table")
