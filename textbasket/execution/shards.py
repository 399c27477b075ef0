"""Data that stays where it is while work is sent to it.

On one machine there is a single shard, and these are plain calls. On a cluster the shards live
on the workers, and only what `gather` returns reaches the client.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Generic, TypeVar

from textbasket.core.run import current_run
from textbasket.execution.threads import map_threads

T = TypeVar("T")
U = TypeVar("U")
R = TypeVar("R")

_PARTS_A_SHARD, _SHARDS_A_THREAD = 16, 2


class Shards(Generic[T]):
    def __init__(self, held: Sequence[Any], cluster: Any = None) -> None:
        self._held, self._cluster = held, cluster

    def __len__(self) -> int:
        return len(self._held)

    @property
    def spread(self) -> bool:
        return self._cluster is not None

    @property
    def threads(self) -> int:
        """Of the cluster."""
        return int(self._cluster.threads)

    def map(self, work: Callable[..., U], *each: Sequence[Any]) -> "Shards[U]":
        """`work(shard)`, or with that shard's own member of each further sequence."""
        if not self.spread:
            return Shards(list(map(work, self._held, *each)))
        return Shards(self._cluster.submit(work, self._held, *each), self._cluster)

    def gather(self, work: Callable[[T], R], label: str = "Waiting for the cluster") -> list[R]:
        results = self.map(work)._held
        return list(self._cluster.results(results, label) if self.spread else results)

    def first(self, work: Callable[[T], R]) -> R:
        return Shards(self._held[:1], self._cluster).gather(work)[0]

    def exchange(
        self, split: Callable[..., Mapping[int, Any]], merge: Callable[..., U], *each: Sequence[Any]
    ) -> "Shards[U]":
        """`split` is called as in `map`, and gives pieces by number. For each number that is used,
        a new shard is `merge(number, *pieces)`."""
        wholes = self.map(split, *each)
        merged = self._cluster.exchange(wholes._held, wholes.gather(list), merge)
        return Shards(merged, self._cluster)


def shards_of(work: Callable[[Iterable[T]], U], parts: Iterable[T]) -> Shards[U]:
    """`work` of all the parts; on a cluster, of each run of a few."""
    cluster = current_run().cluster
    if cluster is None:
        return Shards([work(parts)])
    parts = list(parts)
    count = max(math.ceil(len(parts) / _PARTS_A_SHARD), _SHARDS_A_THREAD * cluster.threads)
    cuts = sorted({len(parts) * number // count for number in range(count + 1)})
    runs = [parts[first:end] for first, end in pairwise(cuts)] or [[]]
    return Shards(cluster.submit(work, [None] * len(runs), runs), cluster)


def map_parts(work: Callable[[T], R], parts: Iterable[T], label: str) -> Iterator[R]:
    """`work` of each part, in order: on threads, or on the cluster."""
    cluster = current_run().cluster
    return (
        map_threads(work, parts, label) if cluster is None else cluster.stream(work, parts, label)
    )
