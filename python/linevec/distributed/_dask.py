"""Everything that relies on Dask's internals, or on habits that it does not document.

Dask spills results to disk once they fill 60% of a worker's limit, and kills the worker at 95%.
It counts neither the interpreter nor what a running task allocates, and notices them too late.
So a fit declares both, as the offset of the worker's spill buffer, which then spills in time.
"""

# mypy: allow-untyped-calls

import asyncio
import contextlib
import functools
import time
import uuid
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import pyarrow as pa
from dask.delayed import Delayed
from dask.sizeof import sizeof
from dask.task_spec import Task, TaskRef
from distributed import Client, Future, Variable, WorkerPlugin, get_client, get_worker
from distributed.spill import SpillBuffer

INTERPRETER = 250_000_000  # bytes that a worker uses before it holds anything

# A result is taken apart before it is spilled, and where it is: Dask steals no task of this name.
AT_ONCE: dict[str, Any] = {"key": "split-shuffle", "priority": 1}


class Roll(NamedTuple):
    """The workers that the scheduler knows, by address."""

    processes: dict[str, str]  # an id that changes if a worker restarts at the same address
    stalled: list[str]  # paused for want of memory, and with nothing running


def roll(client: Client) -> Roll:
    return Roll(*client.run_on_scheduler(_roll))


def _roll(dask_scheduler: Any) -> tuple[dict[str, str], list[str]]:
    workers = dask_scheduler.workers.values()
    stalled = [w.address for w in workers if w.status.name == "paused" and not w.executing]
    return {w.address: w.server_id for w in workers}, stalled


def despite_losses(broadcast: Callable[..., Any], *args: object) -> Any:
    """Dask does not retry a call to every worker, which fails if one is lost meanwhile."""
    for _ in range(3):
        with contextlib.suppress(OSError):
            if answers := broadcast(*args):
                return answers
        time.sleep(1)
    return broadcast(*args)


def capacities(client: Client) -> list[tuple[int | None, int]]:
    """Each worker's memory limit and threads."""
    return list(despite_losses(client.run, _capacity).values())


def _capacity(dask_worker: Any) -> tuple[int | None, int]:
    return dask_worker.memory_manager.memory_limit, dask_worker.state.nthreads


def threads(n_jobs: int | None) -> int:
    """By default a task uses all of its worker's threads, since a worker has few tasks at once."""
    return int(get_worker().state.nthreads) if n_jobs is None else n_jobs


def stop_if_unwanted() -> None:
    """In a task: Dask marks one that nobody waits for any more, but lets it run on."""
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    if task is None or task.state == "cancelled":
        raise CancelledError


def detach(value: Any, name: str) -> None:
    """In a task: store a value under a new key, without a copy, and publish that as a Variable."""
    client = get_client()
    Variable(name, client).set(client.scatter([value], hash=False)[0])


class _Held(TaskRef):
    """Keeps a future alive in the client's graphs, but reaches the scheduler as its key alone."""

    def __init__(self, future: Future[Any]) -> None:
        super().__init__(future.key)
        self.future = future


def delayed_on(function: Callable[..., Any], *futures: Future[Any]) -> Delayed:
    """`delayed(function)(*futures)`, whose futures a scheduler in this process would keep in its
    logs, and so on the workers, after the result was dropped. Such a scheduler shares a frame's
    expression with the client, so it still does that for a frame that is computed as one.
    """
    key = f"linevec-{uuid.uuid4().hex}"
    return Delayed(key, {key: Task(key, function, *map(_Held, futures))})


async def _reserve(worker: Any, n_bytes: int) -> None:
    """Runs on the worker's event loop, to which the buffer belongs."""
    data = worker.data
    if isinstance(data, SpillBuffer):
        data.offset += n_bytes
        while data.fast and data.fast.total_weight + data.offset > data.n and data.evict() >= 0:
            await asyncio.sleep(0)


class _Headroom(WorkerPlugin):
    async def setup(self, worker: Any) -> None:
        await _reserve(worker, INTERPRETER)

    async def teardown(self, worker: Any) -> None:
        await _reserve(worker, -INTERPRETER)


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


def allocates[**P, R](times: float) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Marks a task that allocates up to so many times the size of its positional arguments."""

    def decorate(task: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(task)
        def run(*args: P.args, **kwargs: P.kwargs) -> R:
            with room_for(times * sum(map(sizeof, args))):
                return task(*args, **kwargs)

        return run

    return decorate
