"""Where tasks run, and waiting for them.

A round is a tournament: in each step the shards sit in pairs at tables, and every pair meets
once. A table belongs to a worker, which keeps the edges between the pairs that meet there.
"""

# mypy: allow-untyped-calls

import contextlib
import copy
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from operator import getitem
from typing import Any

from distributed import Client, Future, wait

from . import _dask
from ._shards import Block, Blocks

type Futures = list[Future[Any]]
type Grid = list[Futures]

_PATIENCE = 60.0  # seconds for a paused worker to spill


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
    """The client, and the worker of each table.

    Tasks only prefer their workers, so that Dask can rebuild their results anywhere. A Chain's
    cluster is `firm`: its tasks insist, and may write to their arguments, because the chain
    discards them all if it loses a worker.
    """

    def __init__(self, client: Client) -> None:
        self.client, self.firm = client, False
        self.workers: list[str] = []
        self._submitted: weakref.WeakSet[Future[Any]] = weakref.WeakSet()
        self.cut(1)
        self.find_workers()

    def cut(self, n_shards: int) -> None:
        self.n_shards, self.steps = n_shards, tournament(n_shards)

    def loosely(self) -> Cluster:
        loose = copy.copy(self)
        loose.firm = False
        return loose

    def find_workers(self) -> None:
        """Wait for a worker. New ones take the places of lost ones, so other tables stay put."""
        while not (alive := _dask.roll(self.client).processes):
            self.client.wait_for_workers(1, timeout=120)
        new = sorted(alive.keys() - self.workers)
        kept = [w if w in alive else new.pop() if new else None for w in self.workers]
        self.workers, self._processes = [*filter(None, kept), *new], alive

    def lost_a_worker(self, roll: _dask.Roll | None = None) -> bool:
        return not self._processes.items() <= (roll or _dask.roll(self.client)).processes.items()

    def track(self, futures: Futures) -> Futures:
        self._submitted.update(futures)
        return list(futures)

    @contextlib.contextmanager
    def cancelling(self) -> Iterator[None]:
        """After a failure or Ctrl-C, give up every task. The traceback would keep them wanted."""
        try:
            yield
        except BaseException:
            with contextlib.suppress(Exception):  # a cluster that is gone must not hide the cause
                self.client.cancel(list(self._submitted))
            raise

    def each(self, function: Callable[..., Any], *columns: Any, **how: Any) -> Futures:
        """`map`, wherever the arguments are."""
        where: dict[str, Any] = {"workers": self.workers} if self.firm else {}
        return self.track(self.client.map(function, *columns, pure=False, **where | how))

    def on(self, worker: str, function: Callable[..., Any], *args: Any) -> Future[Any]:
        where = {"workers": [worker], "allow_other_workers": not self.firm}
        return self.track([self.client.submit(function, *args, pure=False, **where)])[0]

    def spread(self, function: Callable[..., Any], *columns: Any) -> Futures:
        """`map` over the shards, with the workers taking equal parts."""
        homes = [self.workers[s * len(self.workers) // self.n_shards] for s in range(self.n_shards)]
        return [self.on(home, function, *args) for home, *args in zip(homes, *columns, strict=True)]

    def unpack(self, lists: Futures, length: int) -> Grid:
        """A future for each item, so that items travel alone: `[k][i]` is item k of list i."""
        wholes = [whole for whole in lists for _ in range(length)]
        items = self.each(getitem, wholes, [*range(length)] * len(lists), **_dask.AT_ONCE)
        return [items[k::length] for k in range(length)]

    def _host(self, table: int) -> str:
        return self.workers[table * len(self.workers) // len(self.steps[0])]

    def seat(self, block: Callable[[int, int], Future[Any]]) -> Grid:
        """For each step and table, its Blocks. Those within a shard join the first step."""

        def bundle(step: int, table: int, shards: tuple[int, ...]) -> Future[Any]:
            ends = [(a, b) for a in shards for b in shards if a != b or step == 0]
            return self.on(self._host(table), _bundle, ends, [block(*pair) for pair in ends])

        return [
            [bundle(step, *table) for table in enumerate(tables)]
            for step, tables in enumerate(self.steps)
        ]

    def bundles(self, grid: Grid) -> dict[tuple[int, int], Future[Any]]:
        """The Blocks that hold each block."""
        return {
            (a, b): bundle
            for tables, bundles in zip(self.steps[::-1], grid[::-1], strict=True)
            for shards, bundle in zip(tables, bundles, strict=True)
            for a in shards
            for b in shards
        }

    def meet(self, step: int, visit: Callable[..., Any], states: Futures, *grids: Grid) -> Futures:
        """One step. At each table, `visit(states by shard, *Blocks)` returns their successors."""
        step %= len(self.steps)
        visits: dict[int, Future[Any]] = {}
        for table, shards in enumerate(self.steps[step]):
            given, blocks = {s: states[s] for s in shards}, [grid[step][table] for grid in grids]
            visits |= dict.fromkeys(shards, self.on(self._host(table), visit, given, *blocks))
        seats = range(self.n_shards)
        return self.each(getitem, [visits[s] for s in seats], seats, **_dask.AT_ONCE)

    def wait(self, futures: Futures) -> None:
        """Wait, and raise the first failure.

        It never blocks on one future: a result that is lost with the worker that its task insists
        on would not come back.
        """
        stalled: dict[str, float] = {}
        while True:
            with contextlib.suppress(TimeoutError):
                wait(futures, timeout=0.5)
            roll, now = _dask.roll(self.client), time.monotonic()
            if self.firm and self.lost_a_worker(roll):
                raise ConnectionError("a worker was lost")
            for future in futures:
                if future.cancelled():
                    raise CancelledError(future.key)
                if future.status == "error" and (error := future.exception(timeout=5)):
                    # The future keeps its own error, whose traceback would keep every shard.
                    raise copy.copy(error).with_traceback(future.traceback())
            if all(future.status == "finished" for future in futures):
                return
            # Dask pauses a worker at 80% of its limit, and for ever if spilling frees too little.
            stalled = {worker: stalled.get(worker, now) for worker in roll.stalled}
            for worker, since in stalled.items():
                if now - since > _PATIENCE:
                    raise MemoryError(
                        f"the worker {worker} has been paused for {_PATIENCE:g} s, and cannot "
                        "spill enough to go on. Use larger workers or smaller partitions, and "
                        "check that it has disk space to spill to"
                    )

    def gather(self, futures: Futures) -> list[Any]:
        """The results of tasks that do not insist on a worker."""
        self.wait(futures)
        return list(self.client.gather(futures))


def _bundle(ends: list[tuple[int, int]], blocks: list[Block]) -> Blocks:
    return dict(zip(ends, blocks, strict=True))
