"""What a recipe's steps read and write, so that none is refused halfway or overwrites another."""

import os
from pathlib import Path

from textbasket.core.errors import DataError, UsageError
from textbasket.reading.files import paths_read
from textbasket.recipes.steps import EarlierTable, Step
from textbasket.writing.destination import check_destination
from textbasket.writing.formats import label_paths


class FileLedger:
    def __init__(self, recipe: Path) -> None:
        self.recipe = recipe
        self._sources = {recipe}
        self._inputs = [recipe]
        self._writers: dict[Path, str] = {}

    @property
    def folders(self) -> set[Path]:
        return {path.parent for path in self._writers}

    def will_exist(self, path: Path) -> bool:
        return os.path.exists(path) or path.resolve() in self._writers

    def enter(self, step: Step) -> None:
        """Steps are entered in order, so one may read what an earlier one writes."""
        reads, writes = step.stage.files(step.checked)
        sources = () if isinstance(step.source, EarlierTable) else step.source
        for path in (*sources, *reads):
            if path not in self._sources and path.resolve() not in self._writers:
                self._enter_input(path)
        for path, format_name in step.outputs.items():
            writes += [path, *label_paths(path, format_name)]
        for path in writes:
            self.enter_output(path, step.name)

    def enter_output(self, path: Path, writer: str) -> None:
        self._check_output(path)
        self._writers[path.resolve()] = writer

    def _enter_input(self, source: Path) -> None:
        self._inputs += paths_read([source])
        self._sources.add(source)
        for path in self._writers:
            self._check_destination(path)

    def _check_output(self, path: Path) -> None:
        if writer := self._writers.get(path.resolve()):
            raise UsageError(f"The step {writer} writes {path} already. Choose another path.")
        self._check_destination(path)

    def _check_destination(self, path: Path) -> None:
        for source in self._sources:
            _check_outside(path, source)
        existing = next(folder for folder in path.resolve().parents if folder.exists())
        if existing == path.resolve().parent and existing.is_dir():
            check_destination(path.resolve() if not path.parent.is_dir() else path, self._inputs)
        elif not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise DataError(f"Can't write {path}: {existing} is not a folder that may be changed.")


def _check_outside(output: Path, source: Path) -> None:
    if source.is_dir() and output.resolve().is_relative_to(source.resolve()):
        raise UsageError(
            f"{output} is inside the source {source}, so the next run would read it. "
            "Write it elsewhere."
        )
