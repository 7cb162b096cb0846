"""How many shards keep a fit's tasks within the workers' memory."""

import math

from .._native import abi
from ._dask import INTERPRETER

MAX_SHARDS = 256
_SMALLEST = 1000  # vertices in a shard that repay its tasks
_DEEP, _WALKED = 10, 128  # generous guesses at an "auto" depth, and at walks' steps a vertex


def largest_task(
    options: abi.Options, ids: float, id_bytes: int, rows: int, directed: bool
) -> float:
    """About the bytes that the largest task would hold if there were one shard."""
    depth = max(_DEEP if depth == abi.AUTO else depth for depth in options.depth)
    vectors = 32 * options.dim  # two shards, twice over
    walks = _WALKED * (32 + 2 * depth * directed) * (depth > 1)  # as they become blocks
    edges, names = 96 * rows, 5 * id_bytes  # as they are sorted, and merged
    return float(max(ids * vectors, ids * walks, edges, names))


def count_shards(
    workers: list[tuple[int | None, int]], wanted: int | None, ids: float, largest: float
) -> int:
    """Two shards a worker, or as many more as keep its running tasks within half of its room."""
    room = min(max(limit - INTERPRETER, limit / 4) if limit else math.inf for limit, _ in workers)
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
        advice = f", or n_shards={auto}" if largest / auto <= spare else ""
        raise MemoryError(
            f"with {wanted or auto} shards a task needs about {need / 2**30:.3g} GiB, and a "
            f"worker has {spare / 2**30:.3g} GiB to spare. Use larger workers{advice}"
        )
    return wanted or auto
