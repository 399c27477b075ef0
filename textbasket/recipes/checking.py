"""A TOML file as a `Recipe`. Every step's faults are found before any data is read."""

import os
import tomllib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from functools import reduce
from pathlib import Path
from typing import Any

from textbasket.core.errors import DataError, TextbasketError, UsageError, did_you_mean
from textbasket.core.options import Parameter
from textbasket.core.registry import provided
from textbasket.recipes.changes import Typed, by_step, dated, typed
from textbasket.recipes.files import FileLedger
from textbasket.recipes.steps import EarlierTable, Recipe, Step
from textbasket.reporting.stage import PageStage, default_page
from textbasket.stages.stage import Stage, find_stage
from textbasket.writing.formats import FORMATS, check_format, format_of

_RECIPE_KEYS = ("source", "report", "options", "steps")
_ALTERNATIVES = ({"min_support", "min_count"}, {"folds", "holdout"})
_STEP_KEYS = ("stage", "source", "output", "format")


def read_recipe(
    path: str | os.PathLike[str],
    source: object = None,
    settings: Mapping[str, object] | None = None,
) -> Recipe:
    """With another `source`, and `settings` that win over the recipe's own."""
    path = Path(path).expanduser()
    written = _parsed(path)
    faults = _Faults(path)
    for key in written:
        with faults.of("top level"):
            _check_key(key, _RECIPE_KEYS, "It takes source, report, [options] and [steps.NAME].")
    shared, tables = written.get("options", {}), written.get("steps")
    with faults.of("top level"):
        if not (tables and _is_table(tables) and all(map(_is_table, tables.values()))):
            raise UsageError("A recipe needs steps, each under a heading such as [steps.rules].")
        if not _is_table(shared):
            raise UsageError("Shared options go under the heading [options].")
    faults.stop_if_any()

    changes = by_step(settings or {})
    everywhere = _by_key(changes.pop(""))
    with faults.of("--set"):
        for name in changes:
            _check_key(name, tables, f"The steps are {', '.join(tables)}.")
        written |= {key: everywhere.pop(key) for key in ["report"] if key in everywhere}
        if other := typed(source) or everywhere.pop("source", None):
            _replace_source(written, other)
    faults.stop_if_any()

    ledger = FileLedger(path)
    stages: dict[str, Stage[...] | None] = {}
    steps: list[Step] = []
    for name, table in written["steps"].items():
        stage = None
        with faults.of(f"step {name}"):
            changed = _by_key(changes.get(name, {}))
            stage = find_stage(str(table.get("stage", name)))
            read = _source((written | table | changed).get("source"), stages, path.parent)
            layers = (
                _inherited(shared, stage, read),
                _by_key(table),
                _inherited(everywhere, stage, read),
            )
            options = _options(stage, reduce(_overridden, [*layers, changed]), ledger)
            outputs = _outputs(table | changed, path.parent)
            if isinstance(stage, PageStage) and not (outputs or "report" in written):
                files = read if isinstance(read, tuple) else ()
                outputs = {default_page(files, path.parent): "html"}
            step = Step(name, stage, read, options, outputs)
            ledger.enter(step)
            for format_name in outputs.values():
                check_format(format_name, stage.may_give_matrix, step.checked["top"])
            _check_registered(step)
            for earlier in steps:
                if isinstance(read, EarlierTable) and read.step == earlier.name:
                    earlier.stage.check_table(read.table, earlier.checked)
            steps.append(step)
        stages[name] = stage
    if all(stages.values()):
        taken = {key for stage in stages.values() if stage for key in _keys(stage)}
        for key in _by_key(shared) | everywhere:
            with faults.of("--set" if key in everywhere else "[options]"):
                if key not in taken and any(
                    key in _keys(one) for one in provided("stages").values()
                ):
                    raise UsageError(f"No step of this recipe takes {key}.")
                _check_key(key, taken, "No step takes it.")
    report = None
    if "report" in written:
        with faults.of("top level"):
            report = _page(written["report"], path.parent)
            ledger.enter_output(report, "report")
    faults.stop_if_any()
    return Recipe(path, steps, ledger.folders, report, changed=bool(source or settings))


def _replace_source(written: dict[str, Any], source: object) -> None:
    """That of the first line or, where each step names its own, the one that they all name."""
    steps = written["steps"].values()
    named = [one["source"] for one in steps if not str(one.get("source", "@")).startswith("@")]
    if "source" not in written and any(one != named[0] for one in named):
        raise UsageError("Its steps read several sources. Change one with --set STEP.source=FILE.")
    old = written.get("source") or next(iter(named), None)
    for table in (written, *steps):
        if table is written or (old and table.get("source") == old):
            table["source"] = source


def _keys(stage: Stage[...]) -> set[str]:
    return {one.key for one in stage.parameters.values()}


def _page(value: Any, folder: Path) -> Path:
    if not (isinstance(value, str) and value.lower().endswith((".html", ".htm"))):
        raise UsageError(f'report takes one path such as "results.html", not {value!r}.')
    return _output_paths(value, "report", folder)[0]


class _Faults:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._found: list[tuple[str, TextbasketError]] = []

    @contextmanager
    def of(self, place: str) -> Iterator[None]:
        try:
            yield
        except TextbasketError as error:
            self._found.append((place, error))

    def stop_if_any(self) -> None:
        if self._found:
            misused = any(isinstance(error, UsageError) for _, error in self._found)
            lines = "".join(f"\n  {place}: {error}" for place, error in self._found)
            raise (UsageError if misused else DataError)(f"Nothing in {self._path} was run.{lines}")


def _parsed(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except OSError as error:
        raise DataError(f"Can't read the recipe {path}: {str(error.strerror).lower()}.") from error
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The recipe {path} is not TOML in UTF-8: {error}.") from error


def _is_table(value: Any) -> bool:
    return isinstance(value, dict)


def _check_key(key: str, known: Collection[str], otherwise: str) -> None:
    if key not in known:
        raise UsageError(
            f"The key {key!r} is unknown.{did_you_mean(key, known) or ' ' + otherwise}"
        )


def _by_key(table: Mapping[str, object]) -> dict[str, object]:
    """The spellings of the command line and of Python work too."""
    return {key.replace("-", "_").rstrip("_"): value for key, value in table.items()}


def _paths(value: Any, key: str, folder: Path) -> tuple[Path, ...]:
    names = value if isinstance(value, list) else [value]
    if not all(name and isinstance(name, str) for name in names):
        raise UsageError(f"{key} takes a path in quotes, or a list of paths, not {value!r}.")
    return tuple(Path(name) if name == "-" else _from(folder, name) for name in names)


def _from(folder: Path, name: str) -> Path:
    return (Path() if isinstance(name, Typed) else folder) / os.path.expanduser(name)


def _output_paths(value: object, key: str, folder: Path) -> tuple[Path, ...]:
    return tuple(Path(dated(str(path), date.today())) for path in _paths(value, key, folder))


def _source(value: Any, earlier: Collection[str], folder: Path) -> tuple[Path, ...] | EarlierTable:
    if not value:
        raise UsageError('It has no source. Add source = "FILE" here or on the first line.')
    if not (isinstance(value, str) and value.startswith("@")):
        return _paths(value, "source", folder)
    name, _, table = (value[1:], "", "") if value[1:] in earlier else value[1:].partition(".")
    if name not in earlier:
        raise UsageError(f"No step before it is called {name!r}.{did_you_mean(name, earlier)}")
    return EarlierTable(name, table or None)


def _inherited(shared: Mapping[str, object], stage: Stage[...], source: Any) -> dict[str, object]:
    """Options that describe the files do not describe an earlier step's table."""
    of_files = not isinstance(source, EarlierTable)
    keys = {
        one.key for one in stage.parameters.values() if of_files or not one.option.describes_source
    }
    return {key: value for key, value in _by_key(shared).items() if key in keys}


def _overridden(inherited: Mapping[str, object], own: Mapping[str, object]) -> dict[str, object]:
    """The later value wins, even where it is the other way to say the same thing."""
    beaten = {key for pair in _ALTERNATIVES if own.keys() & pair for key in pair}
    return {key: value for key, value in inherited.items() if key not in beaten} | dict(own)


def _options(
    stage: Stage[...], given: Mapping[str, object], ledger: FileLedger
) -> dict[str, object]:
    parameters = {one.key: one for one in stage.parameters.values()}
    options = {}
    for key, value in given.items():
        _check_key(key, [*parameters, *_STEP_KEYS], f"See textbasket {stage.name} --help.")
        if key not in _STEP_KEYS:
            options[parameters[key].name] = _located(parameters[key], value, ledger)
    return options


def _located(parameter: Parameter, value: Any, ledger: FileLedger) -> Any:
    """With each file that the value names found from the recipe's folder."""
    if parameter.repeats and isinstance(value, list):
        return [_located(parameter, one, ledger) for one in value]
    if not (isinstance(value, str) and (parameter.option.reads or parameter.option.writes)):
        return value
    path = _from(ledger.recipe.parent, value)
    path = Path(dated(str(path), date.today())) if parameter.option.writes else path
    checked = parameter.check(value)
    checked = checked[0] if parameter.repeats else checked
    # Some options take a name or a file, as a model does, and some a word, such as "none".
    is_text = isinstance(checked, str)
    may_be_name = str in parameter.kinds and not parameter.option.writes
    if isinstance(checked, Path) or (is_text and (not may_be_name or ledger.will_exist(path))):
        return path if Path in parameter.kinds or str not in parameter.kinds else str(path)
    return value


def _check_registered(step: Step) -> None:
    """A built-in looks these names up only when it runs."""
    from textbasket.baskets.measuring import BEYOND_COUNTS  # Slow to import.

    for option in () if step.stage.plugin else ("measure", "tokenizer"):
        value = step.options.get(option, [])
        known = {*provided(f"{option}s"), *BEYOND_COUNTS * (option == "measure")}
        for name in ",".join(map(str, value if isinstance(value, list) else [value])).split(","):
            if name and not {name, name.lower().replace("-", "_")} & known:
                raise UsageError(f"There is no {option} {name!r}.{did_you_mean(name, known)}")


def _outputs(table: Mapping[str, object], folder: Path) -> dict[Path, str]:
    named = table.get("format")
    if named is not None and named not in FORMATS:
        raise UsageError(f"format takes one of {', '.join(FORMATS)}, not {named!r}.")
    paths = _output_paths(table.get("output", []), "output", folder)
    if Path("-") in paths or (named and not paths):
        raise UsageError('It needs output = "FILE". A step with no output or format is printed.')
    return {path: named or format_of(path) for path in paths}
