"""A Dask cluster, for the length of one run.

Work travels as bytes that only the workers unpack. So the scheduler needs nothing of ours, and
Dask does not search our arguments for tasks of its own.
"""

import logging
import operator
import pickle
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import ExitStack, contextmanager
from contextvars import Context
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import cloudpickle

from textbasket.core.errors import DataError, LimitError, TextbasketError, UsageError
from textbasket.core.notes import counted, muted, note
from textbasket.core.registry import provided
from textbasket.core.run import current_run, running
from textbasket.execution.cleanup import cleaning_up
from textbasket.execution.progress import progress

try:
    import distributed
except ImportError as missing:
    raise UsageError(
        "--scheduler needs Dask. In textbasket's checkout, run: pip install '.[dask]'"
    ) from missing

_PATIENCE_SECONDS = 5


@dataclass
class _Held:
    """A result on a worker, with a size that tells Dask when to move it to disk."""

    value: Any

    def __sizeof__(self) -> int:
        buffers: list[pickle.PickleBuffer] = []
        rest = cloudpickle.dumps(self.value, 5, buffers.append)
        return len(rest) + sum(memoryview(buffer).nbytes for buffer in buffers)


def _packed(value: Any) -> bytes:
    return bytes(cloudpickle.dumps(value))


def _work(job: bytes, own: bytes, *held: _Held | None) -> _Held:
    """One task, on a worker's thread."""
    try:
        work, seed, stage = pickle.loads(job)
        before, after = pickle.loads(own)
    except ImportError as error:
        raise DataError(
            f"A worker lacks a package ({error}). Install it on every worker."
        ) from None

    def run() -> _Held:
        with running({"jobs": 1, "seed": seed}, stage=stage, on_worker=True), muted():
            return _Held(work(*before, *(one.value for one in held if one is not None), *after))

    return Context().run(run)


class Cluster:
    def __init__(self, client: Any, threads: Mapping[str, int]) -> None:
        self._client, self.threads = client, sum(threads.values())
        turns = range(max(threads.values()))
        self._homes = [one for turn in turns for one in sorted(threads) if turn < threads[one]]
        self._backwards = False

    def _job(self, work: Callable[..., Any]) -> Any:
        """As a task's result, so that it is sent once and survives the loss of a worker."""
        run = current_run()
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of its size.
            return self._client.submit(bytes, _packed((work, run.seed, run.stage)), pure=False)

    def _task(
        self,
        job: Any,
        held: Sequence[Any],
        before: Any = (),
        after: Any = (),
        shard: int | None = None,
    ) -> Any:
        """A shard has a home, or Dask would move it to any free worker for a small task.

        Workers that are short of memory keep shards on disk. So a shard goes through all the steps
        that wait for it at once, and each pass begins with those that the last one left in memory.
        """
        home = None if shard is None else [self._homes[shard % len(self._homes)]]
        priority = 0 if shard is None else shard if self._backwards else -shard
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return self._client.submit(
                _work, job, _packed((before, after)), *held,
                pure=False, workers=home, allow_other_workers=bool(home), priority=priority,
            )  # fmt: skip

    def submit(self, work: Callable[..., Any], held: Sequence[Any], *each: Any) -> list[Any]:
        job, rows = self._job(work), enumerate(zip(held, *each, strict=True))
        return [self._task(job, [one], after=own, shard=shard) for shard, (one, *own) in rows]

    def exchange(self, held: Sequence[Any], numbers: Sequence[list[int]], merge: Any) -> list[Any]:
        pick, join = self._job(operator.getitem), self._job(merge)
        pieces: dict[int, list[Any]] = {}
        for shard, (whole, own) in enumerate(zip(held, numbers, strict=True)):
            for number in own:
                piece = self._task(pick, [whole], after=[number], shard=shard)
                pieces.setdefault(number, []).append(piece)
        return [
            self._task(join, pieces[number], before=[number], shard=shard)
            for shard, number in enumerate(sorted(pieces))
        ]

    def results(self, futures: Sequence[Any], label: str) -> Iterator[Any]:
        self._backwards ^= len(futures) > 1
        with progress(label, len(futures)) as step:
            for future in futures:
                yield self._result(future)
                step.done += 1

    def stream(self, work: Callable[..., Any], parts: Iterable[Any], label: str) -> Iterator[Any]:
        """Only a few results wait at a time."""
        job = self._job(work)
        waiting: deque[Any] = deque()
        with progress(label, len(parts) if isinstance(parts, Sized) else None) as step:
            for part in parts:
                waiting.append(self._task(job, [], after=[part]))
                if len(waiting) > 4 * self.threads:
                    yield self._result(waiting.popleft())
                    step.done += 1
            while waiting:
                yield self._result(waiting.popleft())
                step.done += 1

    def _result(self, future: Any) -> Any:
        try:
            while True:
                try:
                    return future.result(2 * _PATIENCE_SECONDS).value
                except TimeoutError:
                    if future.done():
                        raise
                    _require_workers(self._client)
        except distributed.KilledWorker as error:
            raise LimitError(
                "A task ended every worker that ran it, most likely for lack of memory. Give "
                "the workers more, or raise the thresholds."
            ) from error
        except distributed.client.FutureCancelledError as error:
            raise TextbasketError("The connection to the Dask scheduler was lost.") from error


@contextmanager
def connected(scheduler: Any, tokenizer: object = None) -> Iterator[Cluster]:
    """`scheduler` is an address, "local", or a client, which is left open."""
    with ExitStack() as stack:
        client = scheduler
        if scheduler == "local":
            scheduler = _local_cluster()
            stack.enter_context(cleaning_up(scheduler.close))
        if not isinstance(client, distributed.Client):
            client = stack.enter_context(_client_of(scheduler))
        threads = _require_workers(client)
        _check_workers(client, tokenizer)
        note(f"Running on {counted(len(threads), 'Dask worker')}.")
        yield Cluster(client, threads)


def _local_cluster() -> Any:
    return distributed.LocalCluster(
        n_workers=current_run().jobs,
        threads_per_worker=1,
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=logging.CRITICAL,
    )


def _client_of(scheduler: Any) -> Any:
    try:
        return distributed.Client(scheduler, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise DataError(
            f"Can't reach a Dask scheduler at {scheduler} ({error}). Check the address, start one "
            "with `dask scheduler`, or use --scheduler local."
        ) from error


def _require_workers(client: Any) -> dict[str, int]:
    try:
        client.wait_for_workers(1, _PATIENCE_SECONDS)
    except TimeoutError:
        raise DataError(
            "The Dask scheduler has no workers. Start some with `dask worker ADDRESS`."
        ) from None
    return dict(client.nthreads())


def _equipment() -> tuple[str, list[str]]:
    return version("textbasket"), list(provided("tokenizers"))


def _check_workers(client: Any, tokenizer: object) -> None:
    own = version("textbasket")
    try:
        found = client.run(_equipment)
    except ImportError as error:
        raise DataError(f"A worker lacks textbasket ({error}). Install it on each.") from error
    for worker, (theirs, tokenizers) in found.items():
        if theirs != own:
            raise DataError(f"The worker {worker} has textbasket {theirs}, and this is {own}.")
        if tokenizer in provided("tokenizers") and tokenizer not in tokenizers:
            raise DataError(
                f"The worker {worker} lacks the plugin with the tokenizer {tokenizer!r}. Install "
                "it on every worker, as a package."
            )
