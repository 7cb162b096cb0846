"""How a fit outlives its workers."""

# mypy: allow-untyped-calls

import math
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any

from distributed import Variable, get_client

from ._cluster import Cluster, Futures, Grid, on

_ATTEMPTS = 4  # at one stage


class Chain:
    """The shards, as one stage after another changes them.

    Dask rebuilds a lost result from its lineage, which would reach back to the start of training.
    So each stage's shards are kept as plain data, which has no lineage, with a spare on another
    worker, and a stage that loses a worker runs again from the copies that are left. Two workers
    keep no spares, since each would hold every vector. Stages are deterministic, so if no copy of
    a shard is left, they are all run again.
    """

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self._stages: list[Callable[[Futures], Futures]] = []
        self._copies: Grid = []
        self._reached = 0

    def advance(self, stage: Callable[[Futures], Futures]) -> None:
        """Replace the shards by `stage(shards)`. The first stage is given none."""
        self._stages.append(stage)
        self.shards()

    def shards(self) -> Futures:
        return list(self._retry(lambda shards: shards))

    def ask(self, function: Callable[[Any], Any]) -> list[Any]:
        """A small answer from each shard."""
        return list(self._retry(lambda at: self.cluster.gather(self.cluster.each(function, at))))

    def fetch(self, index: int) -> Any:
        return self._retry(lambda at: self.cluster.gather([at[index]])[0])

    def _retry(self, use: Callable[[Futures], Any]) -> Any:
        failures = [0] * (len(self._stages) + 1)
        while True:
            self.cluster.muster()
            try:
                shards = self._survivors()
                if self._reached == len(self._stages):
                    return use(shards)
                self._copies = self._keep(self._stages[self._reached](shards))
                self._reached += 1
            except Exception as error:
                # Dask cancels whatever depends on data that is lost for good.
                if not (isinstance(error, CancelledError) or self.cluster.lost_a_worker()):
                    raise
                failures[self._reached] += 1
                if failures[self._reached] == _ATTEMPTS:
                    raise RuntimeError(
                        f"workers were lost {_ATTEMPTS} times at one stage of the fit. If they ran "
                        f"out of memory, use more shards than {self.cluster.n_shards}"
                    ) from error

    def _survivors(self) -> Futures:
        known = [copy for pair in self._copies for copy in pair if not copy.cancelled()]
        holders = self.cluster.client.who_has(known) if known else {}
        left = [[copy for copy in pair if holders.get(copy.key)] for pair in self._copies]
        if all(left):
            return [pair[0] for pair in left]
        self._copies, self._reached = [], 0
        return []

    def _keep(self, shards: Futures) -> Grid:
        cluster = self.cluster
        cluster.wait(shards)
        holders = cluster.client.who_has(shards)
        names, tasks = [], []
        chosen = keepers([holders[shard.key] for shard in shards], cluster.workers)
        for shard, workers in zip(shards, chosen, strict=True):
            for worker in workers:
                names.append(f"linevec-{uuid.uuid4().hex}")
                tasks.append(cluster.client.submit(_detach, shard, names[-1], **on(worker, True)))
        variables = [Variable(name, cluster.client) for name in names]
        try:
            cluster.wait(tasks)
            copies = [variable.get() for variable in variables]
        finally:
            for variable in variables:
                variable.delete()
        count = len(copies) // len(shards)
        return [copies[k : k + count] for k in range(0, len(copies), count)]


def keepers(holders: list[Sequence[str]], workers: list[str]) -> list[list[str]]:
    """For each shard, the worker that keeps it, which if possible has it, and that of its spare."""
    load, chosen = dict.fromkeys(workers, 0), []
    fair = 2 * math.ceil(len(holders) / 2 / len(workers))  # as when they sit at their tables

    def least_busy(among: list[str]) -> str:
        worker = min(among, key=load.__getitem__)
        load[worker] += 1
        return worker

    for have in holders:
        chosen.append([least_busy([w for w in have if load.get(w, fair) < fair] or workers)])
    if len(workers) > 2:
        for pair in chosen:
            pair.append(least_busy([w for w in workers if w != pair[0]]))
    return chosen


def _detach(value: Any, name: str) -> None:
    """Store a value on this worker under a new key, without a copy, and publish its future."""
    client = get_client()
    Variable(name, client).set(client.scatter([value], hash=False)[0])
