"""Several stages in one process, from a TOML file."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def run_recipe(
    path: str | os.PathLike[str], source: object = None, set: Mapping[str, object] | None = None
) -> "dict[str, pd.DataFrame]":
    """Run a recipe and write its outputs. Gives each step's main table, by the step's name.

    A recipe is a TOML file with a `source` and a heading [steps.NAME] for each stage, whose keys
    are that stage's options. Its paths are relative to it. All of it is checked before any is run.

    `source` is a path, or a list of paths, to read in place of the recipe's. `set` changes options,
    as in {"min_count": 20, "rules.top": 5}.
    """
    from textbasket.recipes.checking import read_recipe
    from textbasket.recipes.running import run_steps
    from textbasket.writing.frames import to_frame

    steps = run_steps(read_recipe(path, source, set))
    return {step.name: to_frame(result.table()) for step, result in steps}
