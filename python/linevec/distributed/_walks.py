"""Depth across shards. Walks move between shards, and their steps become blocks to train on."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.columns import packed
from ._cluster import Cluster, Futures, Grid
from ._dask import allocates, room_for
from ._shards import Block, Blocks, Job, Shard, c_blocks

type Joined = tuple[Block, NDArray[np.int32] | None]  # a shard's edges, and tables to draw them by
type Parcel = NDArray[np.int32]  # a row for each walk that has reached one shard


def prepare(
    cluster: Cluster, job: Job, order: dict[str, Any], grid: Grid, shards: Futures
) -> Callable[[Cluster, int], Grid]:
    """A function that draws a leg's walks: blocks with an entry from each start to each step."""
    n, index = job.n_shards, order["Index"]
    blocks = followed(cluster, job, index, grid, shards)
    edges = cluster.spread(
        partial(_join, job), [[blocks[a, b] for b in range(n)] for a in range(n)]
    )

    def walk(cluster: Cluster, leg: int) -> Grid:
        arrivals: Grid = [[] for _ in range(n)]
        visitors = arrivals
        for hop in range(order["Depth"]):
            move = partial(_move, job, index, leg, hop)
            arrivals = cluster.unpack(cluster.spread(move, range(n), shards, edges, arrivals), n)
            visitors = [some + more for some, more in zip(visitors, arrivals, strict=True)]
        reaching = cluster.unpack(cluster.spread(partial(_collect, job), range(n), visitors), n)
        return cluster.seat(lambda a, b: reaching[a][b])

    return walk


def followed(
    cluster: Cluster, job: Job, order: int, grid: Grid, shards: Futures
) -> dict[tuple[int, int], Any]:
    """Each block by itself, with the weights that an order's samples follow."""
    bundles = cluster.bundles(grid)
    needed = [(shards[a], shards[b]) if job.weighted else () for a, b in bundles]
    blocks = cluster.each(partial(_reweigh, job, order), [*bundles.values()], [*bundles], needed)
    return dict(zip(bundles, blocks, strict=True))


def _reweigh(
    job: Job, order: int, blocks: Blocks, ends: tuple[int, int], shards: tuple[Shard, ...]
) -> Block:
    block = blocks[ends]
    if not shards:
        return block
    with room_for(2 * block.targets.nbytes):
        weights, (a, b) = (
            np.empty(len(block.targets), np.float32),
            map(job.c, ends, shards, strict=True),
        )
        job.call("reweigh", a, order, b, block.c(), weights)
    return block._replace(weights=weights)


@allocates(1)
def _join(job: Job, blocks: list[Block]) -> Joined:
    entries = sum(len(block.targets) for block in blocks)
    tables = np.empty(entries, np.int32) if job.weighted else None
    edges = Block(np.empty(job.rows + 1, np.int64), np.empty(entries, np.int32), None)
    job.call("join", job.c(0, {}), c_blocks(blocks), edges.offsets, edges.targets, tables)
    return edges, tables


def _move(
    job: Job,
    order: int,
    leg: int,
    hop: int,
    index: int,
    shard: Shard,
    joined: Joined,
    parcels: list[Parcel],
) -> list[Parcel]:
    edges, tables = joined[0].c(), None if joined[1] is None else packed(joined[1], np.int32)
    call = partial(job.call, "walk", job.c(index, shard), order, leg, hop, edges, tables)
    shape, bounds = np.array([sum(map(len, parcels)), 0]), np.empty(job.n_shards + 1, np.int64)
    call(None, shape, None, None)
    with room_for(12 * int(shape.prod())):
        moved = np.empty(shape.tolist(), np.int32)
        call(np.concatenate(parcels) if parcels else None, shape, moved, bounds)
        return [parcel.copy() for parcel in np.split(moved, bounds[1:-1])]  # to be spilled alone


@allocates(2)
def _collect(job: Job, index: int, parcels: list[Parcel]) -> list[Block]:
    """From the walks that passed through a shard, the block that reaches it from each other."""
    pairs = np.concatenate([parcel[:, :2] for parcel in parcels])
    offsets = np.empty(job.n_shards * job.rows + 1, np.int64)
    targets = np.empty(len(pairs), np.int32)
    job.call("collect", job.c(index, {}), len(pairs), pairs, offsets, targets)
    spans = (offsets[shard * job.rows :][: job.rows + 1] for shard in range(job.n_shards))
    return [Block(span - span[0], targets[span[0] : span[-1]].copy(), None) for span in spans]
