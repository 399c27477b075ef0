"""A checked recipe's steps, in order."""

from collections.abc import Iterator
from typing import Any

from textbasket.core.errors import TextbasketError
from textbasket.core.notes import note
from textbasket.core.result import Call, Result
from textbasket.core.run import running
from textbasket.recipes.sharing import SharedSources
from textbasket.recipes.steps import EarlierTable, Recipe, Step
from textbasket.reporting.pages import RecipePage, result_page
from textbasket.reporting.provenance import reading_notes
from textbasket.text.embeddings.embedding import keeping_vectors
from textbasket.writing.formats import save


def run_steps(recipe: Recipe) -> Iterator[tuple[Step, Result]]:
    """Each step with its result, which has all its tables and notes, once its files are written."""
    for folder in recipe.folders:
        folder.mkdir(parents=True, exist_ok=True)
    with keeping_vectors():
        yield from _results(recipe)


def _results(recipe: Recipe) -> Iterator[tuple[Step, Result]]:
    shared = SharedSources(recipe.steps)
    results: dict[str, Result] = {}
    page = recipe.report and RecipePage(recipe.report)
    for number, step in enumerate(recipe.steps, 1):
        note(f"Step {number} of {len(recipe.steps)}: {step.name}")
        try:
            with running(step.checked, stage=step.stage.name):
                source = shared.source_for(step, _unread(step, results))
                result = step.stage.run(source, **step.options)
                repeats_it = None if recipe.changed else recipe.path
                result.call = Call(step.stage, step.source, step.options, repeats_it)
                result.notes[:0] = reading_notes(source)
                result.table()  # A table that is made on demand fails here, in its own step.
                for path, format_name in step.outputs.items():
                    save(result, path, format_name, result_page)
                if page:
                    page.add(step.name, result)
        except TextbasketError as error:
            error.args = (f"{recipe.path}, step {step.name}: {error}",)
            raise
        if recipe.feeds_another(step):
            results[step.name] = result
        yield step, result
    if page:
        page.save()


def _unread(step: Step, results: dict[str, Result]) -> Any:
    from textbasket.reading.tables.in_memory import arrow_table
    from textbasket.writing.frames import to_frame

    if not isinstance(step.source, EarlierTable):
        return list(step.source)
    table = results[step.source.step].table(step.source.table)
    # The built-in readers take Arrow as it is. A plugin may expect what Python users give it.
    if step.stage.plugin:
        return to_frame(table)
    return arrow_table(f"the table of the step {step.source.step}", table)
