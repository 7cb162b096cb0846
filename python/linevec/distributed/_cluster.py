"""Where shards meet, and how a fit outlives its workers.

A round is a tournament: in each step the shards sit in pairs at tables, and every pair meets
once. A table belongs to a worker, which keeps the edges between the pairs that meet there.
"""

# mypy: allow-untyped-calls
from __future__ import annotations

import asyncio
import contextlib
import uuid
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from operator import getitem
from typing import Any

from distributed import Client, Future, Variable, get_client, wait

from ._blocks import Block, Blocks

Futures = list["Future[Any]"]
Grid = list[Futures]

_ATTEMPTS = 4  # at one stage


def tournament(n_shards: int) -> list[list[tuple[int, ...]]]:
    """For each step, the shards at each table. One of a table's two stays for the next step."""
    last = n_shards - 1 + n_shards % 2  # with an odd number of shards, its partner sits alone
    steps, tables = [], [(-k % last, k) if k else (last, 0) for k in range((last + 1) // 2)]
    for step in range(1, last + 1):
        steps.append([tuple(s for s in pair if s < n_shards) for pair in tables])
        partner = {s: (2 * step - s) % last for s in range(last)}
        partner |= {step % last: last, last: step % last}
        seat = {s: (table, sum(pair) - s) for table, pair in enumerate(tables) for s in pair}
        # Whoever is drawn to a table leaves a neighbour, who stays and draws another in turn.
        for pair in tables.copy():
            stays = pair[0]
            while stays in seat:
                table, leaves = seat.pop(stays)
                del seat[leaves]
                tables[table] = stays, partner[stays]
                stays = seat.get(partner[stays], (0, -1))[1]
    return steps


class Cluster:
    """The client, and the worker of each table."""

    def __init__(self, client: Client, n_shards: int) -> None:
        self.client, self.n_shards, self.steps = client, n_shards, tournament(n_shards)
        self.workers: list[str] = []
        self.muster()

    def muster(self) -> None:
        """Give new workers the places of lost ones, so that the other tables stay put."""
        self.client.wait_for_workers(1, timeout=120)
        alive = self.client.nthreads()
        new = sorted(set(alive) - set(self.workers))
        kept = [w if w in alive else new.pop() if new else None for w in self.workers]
        self.workers = [*filter(None, kept), *new]

    def lost_a_worker(self) -> bool:
        return not set(self.workers) <= set(self.client.nthreads())

    def each(self, function: Callable[..., Any], *columns: Sequence[Any], **shared: Any) -> Futures:
        """`map`, wherever the arguments are."""
        return list(self.client.map(function, *columns, pure=False, **shared))

    def spread(self, function: Callable[..., Any], *columns: Any, shared: Any = ()) -> Futures:
        """`map` over the shards, with the workers taking equal parts."""
        homes = [self.workers[s * len(self.workers) // self.n_shards] for s in range(self.n_shards)]
        return [
            self.client.submit(function, *arguments, *shared, **_on(home, False))
            for home, *arguments in zip(homes, *columns, strict=True)
        ]

    def unpack(self, lists: Futures, length: int) -> Grid:
        """A future for each item, so that items travel alone: `[k][i]` is item k of list i."""
        items = self.each(getitem, lists * length, [k for k in range(length) for _ in lists])
        return [items[k * len(lists) :][: len(lists)] for k in range(length)]

    def _at(self, table: int, firmly: bool) -> dict[str, Any]:
        return _on(self.workers[table * len(self.workers) // len(self.steps[0])], firmly)

    def seat(self, block: Callable[[int, int], Future[Any]]) -> Grid:
        """For each step and table, its Blocks. Those within a shard join the first step."""

        def bundle(step: int, table: int, shards: tuple[int, ...]) -> Future[Any]:
            ends = [(a, b) for a in shards for b in shards if a != b or step == 0]
            blocks = [block(*pair) for pair in ends]
            return self.client.submit(_bundle, ends, blocks, **self._at(table, False))

        return [
            [bundle(step, *table) for table in enumerate(tables)]
            for step, tables in enumerate(self.steps)
        ]

    def meet(
        self, step: int, visit: Callable[..., Any], states: Futures, *grids: Grid | None
    ) -> Futures:
        """One step. At each table, `visit(states by shard, *Blocks)` returns their successors."""
        step, states = step % len(self.steps), states.copy()
        for table, shards in enumerate(self.steps[step]):
            blocks = [grid and grid[step][table] for grid in grids]
            given, where = {s: states[s] for s in shards}, self._at(table, True)
            visited = self.client.submit(visit, given, *blocks, **where)
            parted = self.client.map(getitem, [visited] * len(shards), shards, **where)
            for s, state in zip(shards, parted, strict=True):
                states[s] = state
        return states

    def wait(self, futures: Futures) -> None:
        """Wait, and raise the first failure. Stop waiting if a worker is lost."""
        while not self.lost_a_worker():
            with contextlib.suppress(asyncio.TimeoutError):
                wait(futures, timeout=0.5)
                for future in futures:
                    if future.status != "finished":
                        future.result()
                return
        raise ConnectionError("a worker was lost")

    def gather(self, futures: Futures) -> list[Any]:
        self.wait(futures)
        return list(self.client.gather(futures))


def _on(worker: str, firmly: bool) -> dict[str, Any]:
    """Only a Chain's tasks may insist on a worker, since it replaces them if that is lost."""
    return {"workers": [worker], "allow_other_workers": not firmly, "pure": False}


def _bundle(ends: list[tuple[int, int]], blocks: list[Block]) -> Blocks:
    return dict(zip(ends, blocks, strict=True))


class Chain:
    """The shards, as one stage after another changes them.

    Dask rebuilds a lost result from its lineage, which would reach back to the start of training.
    So each stage's shards are kept on two workers as plain data, which has no lineage, and a stage
    that loses a worker runs again from the copies that are left. Stages are deterministic, so if
    both copies of a shard are lost, they are all run again.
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
        cluster, workers = self.cluster, self.cluster.workers
        cluster.wait(shards)
        holders = cluster.client.who_has(shards)
        names, tasks = [], []
        for shard in shards:
            home = next((k for k, w in enumerate(workers) if w in holders[shard.key]), 0)
            for worker in (workers[home:] + workers[:home])[:2]:
                names.append(f"linevec-{uuid.uuid4().hex}")
                tasks.append(cluster.client.submit(_detach, shard, names[-1], **_on(worker, True)))
        variables = [Variable(name, cluster.client) for name in names]
        try:
            cluster.wait(tasks)
            copies = [variable.get() for variable in variables]
        finally:
            for variable in variables:
                variable.delete()
        count = len(copies) // len(shards)
        return [copies[k : k + count] for k in range(0, len(copies), count)]


def _detach(value: Any, name: str) -> None:
    """Store a value on this worker under a new key, without a copy, and publish its future."""
    client = get_client()
    Variable(name, client).set(client.scatter([value], hash=False)[0])
