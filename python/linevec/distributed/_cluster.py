"""Where shards meet.

A round is a tournament: in each step the shards sit in pairs at tables, and every pair meets
once. A table belongs to a worker, which keeps the edges between the pairs that meet there.
"""

# mypy: allow-untyped-calls

import asyncio
import contextlib
import copy
from collections.abc import Callable, Sequence
from operator import getitem
from typing import Any

from distributed import Client, Future, wait

from ._blocks import Block, Blocks
from ._memory import StallWatch

Futures = list["Future[Any]"]
Grid = list[Futures]

# A result is taken apart before it is spilled, and where it is: Dask steals no task of this name.
_AT_ONCE: dict[str, Any] = {"key": "split-shuffle", "priority": 1}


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
        alive = await_workers(self.client)
        new = sorted(alive - set(self.workers))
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
            self.client.submit(function, *arguments, *shared, **on(home, False))
            for home, *arguments in zip(homes, *columns, strict=True)
        ]

    def unpack(self, lists: Futures, length: int) -> Grid:
        """A future for each item, so that items travel alone: `[k][i]` is item k of list i."""
        wholes = [whole for whole in lists for _ in range(length)]
        items = self.each(getitem, wholes, [*range(length)] * len(lists), **_AT_ONCE)
        return [items[k::length] for k in range(length)]

    def _at(self, table: int, firmly: bool) -> dict[str, Any]:
        return on(self.workers[table * len(self.workers) // len(self.steps[0])], firmly)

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
            parted = self.client.map(getitem, [visited] * len(shards), shards, **where, **_AT_ONCE)
            for s, state in zip(shards, parted, strict=True):
                states[s] = state
        return states

    def wait(self, futures: Futures) -> None:
        """Wait, and raise the first failure. Stop waiting if a worker is lost."""
        _wait(self.client, futures, self.lost_a_worker)

    def gather(self, futures: Futures) -> list[Any]:
        self.wait(futures)
        return list(self.client.gather(futures))


def await_workers(client: Client) -> set[str]:
    """The workers, paused or not, once there is one."""
    while not (alive := set(client.nthreads())):
        client.wait_for_workers(1, timeout=120)
    return alive


def gather(client: Client, futures: Futures) -> list[Any]:
    """For results that Dask can rebuild by itself if a worker is lost."""
    _wait(client, futures, lambda: False)
    return list(client.gather(futures))


def _wait(client: Client, futures: Futures, lost_a_worker: Callable[[], bool]) -> None:
    watch = StallWatch(client)
    while not lost_a_worker():
        with contextlib.suppress(asyncio.TimeoutError):
            wait(futures, timeout=0.5)
            for future in futures:
                if future.status == "error":
                    # The future keeps its own error, whose traceback would keep every shard.
                    raise copy.copy(future.exception()).with_traceback(future.traceback())
                if future.status != "finished":
                    future.result()
            return
        watch.check()
    raise ConnectionError("a worker was lost")


def on(worker: str, firmly: bool) -> dict[str, Any]:
    """Only a Chain's tasks may insist on a worker, since it replaces them if that is lost."""
    return {"workers": [worker], "allow_other_workers": not firmly, "pure": False}


def _bundle(ends: list[tuple[int, int]], blocks: list[Block]) -> Blocks:
    return dict(zip(ends, blocks, strict=True))
