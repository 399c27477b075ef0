"""The settings that every stage takes, and that the code below a stage can ask for."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from typing import Annotated, Any, TypeAlias, TypedDict, TypeVar, cast

from textbasket.core.options import Option, Parameter, check_options, declare_group
from textbasket.core.values import Condition

Source: TypeAlias = Any
"""A path, a glob, '-', several of those, a DataFrame, a list, or what a reader returned."""

Group = TypeVar("Group")
Read = TypeVar("Read")

_output = partial(Option, section="Output")
_running = partial(Option, section="Running")


def _scheduler(value: Any) -> Any:
    if (isinstance(value, str) and value) or hasattr(value, "submit"):
        return value
    raise ValueError("an address such as tcp://127.0.0.1:8786, 'local', or a Dask client")


class RunOptions(TypedDict, total=False):
    table: Annotated[str | None, _output("Give this table instead of the main one.", "NAME")]
    top: Annotated[int | None, _output("Keep the first N rows.", "N", minimum=0)]
    per_group: Annotated[
        int | None, _output("With --by, keep each group's first N rows.", "N", minimum=1)
    ]
    keep: Annotated[
        str | Sequence[str] | None,
        _output(
            "Add these columns of the source where a row is a document or a basket.", "COL[,COL]"
        ),
    ]
    jobs: Annotated[int | None, _running("Threads to use; all by default.", "N", minimum=1)]
    seed: Annotated[
        int | None,
        _running("Seed for random choices; 0 by default.", "N", minimum=0, maximum=2**32 - 1),
    ]
    scheduler: Annotated[
        Any,
        _running(
            "Run on this Dask cluster; 'local' starts one for the run.", "ADDRESS", parse=_scheduler
        ),
    ]


OF_RESULTS = ("table", "top", "per_group", "keep")
"""They apply to what a stage gives back, so its function does not see them."""
_OF_STAGES_ALONE = (*OF_RESULTS, "scheduler")


def reading_parameters(group: type) -> dict[str, Parameter]:
    """A function that reads has no tables to choose from, and runs on no cluster."""
    return {n: one for n, one in declare_group(group).items() if n not in _OF_STAGES_ALONE}


def check_reading(group: type[Group], given: Mapping[str, object], owner: str) -> Group:
    """The checked options of a function that reads, with every key of the group."""
    checked = check_options(reading_parameters(group), given, owner)
    return cast(Group, dict.fromkeys(_OF_STAGES_ALONE) | checked)


def typed_options(
    parameters: Mapping[str, Parameter], options: Mapping[str, object]
) -> Iterator[list[str]]:
    """Each that differs from its default, as it would be typed. A table in memory can't be."""
    for name, parameter in parameters.items():
        value = options.get(name)
        for one in value if isinstance(value, list | tuple) else [value]:
            if isinstance(one, str | Real | os.PathLike | Condition) and one != parameter.default:
                is_switch = parameter.is_switch
                yield [parameter.switch_for(bool(one))] if is_switch else [parameter.flag, str(one)]


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Run:
    jobs: int = _cores()
    seed: int = 0
    stage: str = "STAGE"
    """The name of the running stage, for messages that show a command."""
    options: Mapping[str, object] = field(default_factory=dict)
    """That stage's, checked."""
    cluster: Any = None
    """On the client of a run on Dask: the connection."""
    on_worker: bool = False
    read: list[object] | None = None
    """For --keep: each corpus or set of baskets that the stage has read."""


_current: ContextVar[Run] = ContextVar("run")


def current_run() -> Run:
    return _current.get(Run())


def was_read(source: Read) -> Read:
    """Tell the running stage of a corpus or of baskets, if it asked."""
    if (read := current_run().read) is not None:
        read.append(source)
    return source


@contextmanager
def running(
    options: RunOptions,
    *,
    stage: str | None = None,
    cluster: object = None,
    on_worker: bool = False,
    read: list[object] | None = None,
) -> Iterator[None]:
    """Apply the run settings that are given. The others stay as an outer stage set them."""
    outer, seed = current_run(), options.get("seed")
    token = _current.set(
        Run(
            jobs=options.get("jobs") or outer.jobs,
            seed=outer.seed if seed is None else seed,
            stage=stage or outer.stage,
            options=options if stage else outer.options,
            cluster=cluster or outer.cluster,
            on_worker=on_worker or outer.on_worker,
            read=outer.read if read is None else read,
        )
    )
    try:
        yield
    finally:
        _current.reset(token)
