"""How a fit outlives its workers."""

# mypy: allow-untyped-calls

import copy
import math
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from operator import itemgetter
from typing import Any

from distributed import Variable

from ._cluster import Cluster, Futures, Grid
from ._dask import detach

_ATTEMPTS = 4  # at one link


class Chain:
    """The shards, as one link of stages after another changes them.

    Dask rebuilds a lost result from its lineage, which would reach back to the start of training.
    So each link's shards are kept as plain data, which has no lineage, with a spare on another
    worker, and a link that loses a worker runs again from the copies that are left. Two workers
    keep no spares, since each would hold every vector. Links are deterministic, so if no copy of
    a shard is left, they are all run again.
    """

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = copy.copy(cluster)
        self.cluster.firm = True
        self._links: list[Callable[[Futures], Futures]] = []
        self._copies: Grid = []
        self._reached = 0

    def advance(self, link: Callable[[Futures], Futures]) -> None:
        """Replace the shards by `link(shards)`. The first link is given none."""
        self._links.append(link)
        self.shards()

    def shards(self) -> Futures:
        return list(self._retry(lambda shards: shards))

    def ask(self, name: str) -> list[Any]:
        """A small array from each shard."""
        loose = self.cluster.loosely()
        return list(self._retry(lambda at: loose.gather(loose.each(itemgetter(name), at))))

    def fetch(self, index: int) -> Any:
        return self._retry(lambda at: at[index].result())

    def _retry(self, use: Callable[[Futures], Any]) -> Any:
        failures = [0] * (len(self._links) + 1)
        while True:
            self.cluster.find_workers()
            try:
                shards = self._survivors()
                if self._reached == len(self._links):
                    return use(shards)
                self._copies = self._keep(self._links[self._reached](shards))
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
        known = [kept for pair in self._copies for kept in pair if not kept.cancelled()]
        holders = self.cluster.client.who_has(known) if known else {}
        left = [[kept for kept in pair if holders.get(kept.key)] for pair in self._copies]
        if all(left):
            return [pair[0] for pair in left]
        self._copies, self._reached = [], 0
        return []

    def _keep(self, shards: Futures) -> Grid:
        cluster = self.cluster
        cluster.wait(shards)
        holders = cluster.client.who_has(shards)
        names, tasks = [], []
        chosen = homes([holders[shard.key] for shard in shards], cluster.workers)
        for shard, workers in zip(shards, chosen, strict=True):
            for worker in workers:
                names.append(f"linevec-{uuid.uuid4().hex}")
                tasks.append(cluster.on(worker, detach, shard, names[-1]))
        variables = [Variable(name, cluster.client) for name in names]
        try:
            cluster.wait(tasks)
            copies = cluster.track([variable.get() for variable in variables])
        finally:
            for variable in variables:
                variable.delete()
        count = len(copies) // len(shards)
        return [copies[k : k + count] for k in range(0, len(copies), count)]


def homes(holders: list[Sequence[str]], workers: list[str]) -> list[list[str]]:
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
