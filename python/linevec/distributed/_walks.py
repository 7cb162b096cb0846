"""Depth across shards. Walks move between shards, and their steps become blocks to train on."""

from operator import getitem
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.columns import packed
from ._blocks import Block, Columns, Job, group, join, split
from ._cluster import Cluster, Futures, Grid
from ._memory import allocates, room_for

WALKED = 128  # the most steps of walks a vertex that are held at once


def rows_of(cluster: Cluster, grid: Grid) -> Futures:
    """For each shard, all of its out-edges as one block, whose targets are vertices."""
    bundles: dict[tuple[int, int], Any] = {}
    for step, tables in enumerate(cluster.steps):
        for table, pair in enumerate(tables):
            for ends in ((a, b) for a in pair for b in pair):
                bundles.setdefault(ends, grid[step][table])
    shards = range(cluster.n_shards)
    rows = [[(a, b) for b in shards] for a in shards]
    blocks = [cluster.each(getitem, [bundles[ends] for ends in row], row) for row in rows]
    return cluster.spread(_side_by_side, blocks)


@allocates(2)
def _side_by_side(blocks: list[Block]) -> Block:
    size = len(blocks[0].offsets) - 1
    offsets = sum(block.offsets for block in blocks[1:]) + blocks[0].offsets
    weighted = any(block.weights is not None for block in blocks)
    targets = np.empty(offsets[-1], np.int32)
    weights = np.empty(offsets[-1], np.float32) if weighted else None
    filled = offsets[:-1].copy()
    for shard, block in enumerate(blocks):
        counts = np.diff(block.offsets)
        places = np.repeat(filled - block.offsets[:-1], counts) + np.arange(len(block.targets))
        targets[places] = block.targets + shard * size
        if weights is not None:
            weights[places] = 1 if block.weights is None else block.weights
        filled += counts
    return Block(offsets, targets, weights)


def walk(
    cluster: Cluster,
    job: Job,
    rows: Futures,
    starts: Futures,
    depth: int,
    dead_ends: bool,
    key: tuple[int, ...],
) -> Grid:
    """Blocks with an entry from each walk's start to each of its steps.

    `starts` is the expected number of walks from each vertex.
    """
    n, shards = job.n_shards, range(job.n_shards)
    shared = job, depth if dead_ends else 1, key
    moved = cluster.spread(_set_out, rows, starts, shards, shared=shared)
    arrivals = cluster.unpack(moved, n)
    visitors = [list(parcels) for parcels in arrivals]
    for hop in range(1, depth):
        moved = cluster.spread(_move, rows, arrivals, shards, shared=(job, (*key, hop)))
        arrivals = cluster.unpack(moved, n)
        for parcels, more in zip(visitors, arrivals, strict=True):
            parcels += more
    blocks = cluster.unpack(cluster.spread(_collect, visitors, shared=(job,)), n)
    return cluster.seat(lambda a, b: blocks[a][b])


# A parcel of walks has the columns: start, present vertex, and then spares. A walk at a dead end
# goes on from its start, which is in another shard by then. So where there are dead ends, it sets
# out with a spare first step for each hop.


def _set_out(
    rows: Block, starts: NDArray[np.float64], shard: int, job: Job, draws: int, key: tuple[int, ...]
) -> list[Columns]:
    # Systematic sampling gives every vertex its expected number, rounded up or down.
    offset = np.random.default_rng(job.seed(*key, 0, shard)).random()
    counts = np.diff((starts.cumsum() + offset).astype(np.int64), prepend=0)
    with room_for(counts.sum() * (20 + 8 * draws) + rows.targets.nbytes):
        homes = np.repeat(np.arange(job.size, dtype=np.int32), counts)
        steps = [_step(job, rows, homes, homes, (*key, 0, shard, k)) for k in range(draws)]
        return split(steps[0], job.size, job.n_shards, homes + np.int32(shard * job.size), *steps)


@allocates(3)
def _move(
    rows: Block, parcels: list[Columns], shard: int, job: Job, key: tuple[int, ...]
) -> list[Columns]:
    homes, at, *spares = join(parcels)
    at -= shard * job.size
    to = _step(job, rows, at, spares.pop() if spares else at, (*key, shard))
    return split(to, job.size, job.n_shards, homes, to, *spares)


def _step(
    job: Job, rows: Block, at: NDArray[Any], spare: NDArray[Any], key: tuple[int, ...]
) -> NDArray[Any]:
    to = spare.copy()
    job.call("step", rows.c(), job.seed(*key), len(at), packed(at, np.int32), to)
    return to


@allocates(3)
def _collect(parcels: list[Columns], job: Job) -> list[Block]:
    """From the walks that passed through a shard, the block that reaches it from each other."""
    homes, at = join([parcel[:2] for parcel in parcels])
    order, bounds = group(homes, 1, job.n_shards * job.size)
    at %= job.size
    spans = (bounds[shard * job.size :][: job.size + 1] for shard in range(job.n_shards))
    return [Block(span - span[0], at.take(order[span[0] : span[-1]]), None) for span in spans]
