"""Keeping workers within their memory limits.

Dask spills results to disk once they fill 60% of a worker's limit, and kills the worker at 95%.
It counts neither the interpreter nor what a running task allocates, and notices them too late.
So a fit declares both, as the offset of the worker's spill buffer, which then spills in time.
"""

# mypy: allow-untyped-calls

import asyncio
import contextlib
import functools
import math
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeVar

import pyarrow as pa
from dask.sizeof import sizeof
from distributed import Client, WorkerPlugin, get_worker
from distributed.spill import SpillBuffer

MAX_SHARDS = 256
_SMALLEST = 1000  # vertices in a shard whose negatives are a fair sample
_INTERPRETER = 250e6  # bytes that a worker uses before it holds anything
_PATIENCE = 60.0  # seconds for a paused worker to spill

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def despite_losses(broadcast: Callable[..., Any], *args: object) -> Any:
    """Dask does not retry a call to every worker, which fails if one is lost meanwhile."""
    for _ in range(3):
        with contextlib.suppress(OSError):
            if answers := broadcast(*args):
                return answers
        time.sleep(1)
    return broadcast(*args)


def count_shards(client: Client, wanted: int | None, ids: float, largest: float) -> int:
    """Two shards a worker, or as many more as keep its running tasks within half of its room.

    `largest` is the bytes that the largest task would hold if there were one shard.
    """
    workers = despite_losses(client.run, _capacity).values()
    room = min(max(limit - _INTERPRETER, limit / 4) if limit else math.inf for limit, _ in workers)
    at_once = max(count for _, count in workers)
    fewest = min(2 * len(workers), 2 * max(1, int(ids / 2 / _SMALLEST)), MAX_SHARDS)
    fitting = (
        n
        for n in range(fewest, MAX_SHARDS + 1, 2)
        if largest / n * min(at_once, -(-n // len(workers))) <= room / 2
    )
    auto = next(fitting, MAX_SHARDS)
    need, spare = largest / (wanted or auto), 0.7 * room  # the rest is for shards in transit
    if need > spare:
        raise MemoryError(
            f"with {wanted or auto} shards a task needs about {need / 2**30:.3g} GiB, and a "
            f"worker has {spare / 2**30:.3g} GiB to spare. Use larger workers"
            + f", or n_shards={auto}"
            * (largest / auto <= spare)
        )
    return wanted or auto


def _capacity(dask_worker: Any) -> tuple[int | None, int]:
    return dask_worker.memory_manager.memory_limit, dask_worker.state.nthreads


class StallWatch:
    """Dask pauses a worker at 80% of its limit, and for ever if spilling does not free enough."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._since: dict[str, float] = {}

    def check(self) -> None:
        now = time.monotonic()
        self._since = {w: self._since.get(w, now) for w in self._client.run_on_scheduler(_paused)}
        for worker, since in self._since.items():
            if now - since > _PATIENCE:
                raise MemoryError(
                    f"the worker {worker} has been paused for {_PATIENCE:g} s, and cannot spill "
                    "enough to go on. Use larger workers or smaller partitions, and check that it "
                    "has disk space to spill to"
                )


def _paused(dask_scheduler: Any) -> list[str]:
    workers = dask_scheduler.workers.values()
    return [w.address for w in workers if w.status.name == "paused" and not w.executing]


async def _reserve(worker: Any, n_bytes: int) -> None:
    """Runs on the worker's event loop, to which the buffer belongs."""
    data = worker.data
    if isinstance(data, SpillBuffer):
        data.offset += n_bytes
        while data.fast and data.fast.total_weight + data.offset > data.n and data.evict() >= 0:
            await asyncio.sleep(0)


class _Headroom(WorkerPlugin):
    async def setup(self, worker: Any) -> None:
        await _reserve(worker, int(_INTERPRETER))

    async def teardown(self, worker: Any) -> None:
        await _reserve(worker, -int(_INTERPRETER))


@contextlib.contextmanager
def headroom(client: Client) -> Iterator[None]:
    """Count the interpreter on every worker, those that join meanwhile included."""
    name = f"linevec-{uuid.uuid4().hex}"
    try:
        despite_losses(client.register_plugin, _Headroom(), name)
        yield
    finally:
        with contextlib.suppress(Exception):  # a cluster that is gone must not hide the cause
            client.unregister_worker_plugin(name)


@contextlib.contextmanager
def room_for(n_bytes: float) -> Iterator[None]:
    """In a task: spill until that many bytes are free, and keep them so."""
    worker: Any = get_worker()
    loop = worker.loop.asyncio_loop

    def reserve(change: int) -> None:
        asyncio.run_coroutine_threadsafe(_reserve(worker, change), loop).result()

    try:
        reserve(int(n_bytes))
        pa.default_memory_pool().release_unused()  # or it sits on what reading and ids have freed
        yield
    finally:
        reserve(-int(n_bytes))


def allocates(
    times: float,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """Marks a task that allocates up to so many times the size of its positional arguments."""

    def decorate(task: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(task)
        def run(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            with room_for(times * sum(map(sizeof, args))):
                return task(*args, **kwargs)

        return run

    return decorate
