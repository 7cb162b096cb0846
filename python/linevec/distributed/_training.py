"""Training: in each step, every table trains the blocks between its two shards."""

# mypy: allow-untyped-calls

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._model.fit import _allocate
from .._model.model import Vectors
from .._model.settings import layout
from .._native import progress_bar
from . import _walks
from ._blocks import Blocks, Job, Shard, Stage, fresh
from ._chain import Chain
from ._cluster import Futures, Grid, gather
from ._edges import Degrees, Edges
from ._memory import allocates, room_for

# Longer bursts on a pair of shards cost quality, and shorter ones cost traffic.
_BURST = 24  # samples a vertex in a step
_SHORTEST = 200_000  # samples in a step that repay scheduling it
_FEWEST_ROUNDS = 4
_MOST_STEPS = 96  # unless the fewest rounds take more
_MOST_STAGES = 8
_REUSE = 2  # the samples drawn from each step of a walk, unless that would hold too many steps
_START, _TRAIN, _WALK = range(3)  # keys of seeds


class Pace(NamedTuple):
    """How many samples a step draws for each unit of a block's weight."""

    density: float
    damped: bool  # blocks of walks are damped already


def count_rounds(job: Job, vertices: float, steps_in_round: int) -> int:
    steps = min(job.options.samples / max(vertices * _BURST, _SHORTEST), _MOST_STEPS)
    return max(_FEWEST_ROUNDS, math.ceil(steps / steps_in_round))


def train(chain: Chain, edges: Edges, job: Job, rounds: int, verbose: bool | str) -> None:
    """Start the chain, and train its shards."""
    cluster, options = chain.cluster, job.options
    vertices, _, weight, _ = edges.sums
    mean, steps = 2 * weight / vertices, rounds * len(cluster.steps)
    shards = range(job.n_shards)
    chain.advance(
        lambda _: cluster.spread(_start, edges.degrees, shards, shared=(job, mean, steps))
    )
    if not options.samples:
        return

    masses = np.sum(
        gather(cluster.client, cluster.each(_mass, edges.degrees, job=job, mean=mean)), 0
    )
    # The orders of an undirected graph have the same edges, and at one depth the same walks.
    kinds = {index: (index * edges.directed, options.depth[index]) for index in job.orders()}
    walked = {side for side, depth in kinds.values() if depth > 1}
    rows = {side: _walks.rows_of(cluster, edges.grids[side]) for side in walked}

    def stage(first: int, last: int, states: Futures) -> Futures:
        blocks: dict[tuple[int, int], tuple[Grid, Pace]] = {}
        for side, depth in sorted(set(kinds.values())):
            if depth == 1:
                blocks[side, 1] = (
                    edges.grids[side],
                    Pace(options.samples / rounds / masses[side], True),
                )
                continue
            samples = options.samples * (last - first) / rounds
            entries = max(samples / _REUSE, min(samples, 32 * vertices))
            entries = min(entries, _walks.WALKED * vertices)
            scale = entries / depth / masses[side]
            starts = cluster.each(_starts, edges.degrees, job=job, mean=mean, side=side, by=scale)
            key = _WALK, first, side, depth
            grid = _walks.walk(cluster, job, rows[side], starts, depth, side == 1, key)
            blocks[side, depth] = grid, Pace(options.samples / rounds / entries, False)
        paces = {index: blocks[kind][1] for index, kind in kinds.items()}
        grids = [blocks[kinds[index]][0] if index in kinds else None for index in (0, 1)]
        for step in range(first * len(cluster.steps), last * len(cluster.steps)):
            states = cluster.meet(step, partial(_visit, job, paces, step), states, *grids)
        return states

    stages, total = min(rounds, _MOST_STAGES, max(2, steps // 12)), options.samples * len(kinds)
    with progress_bar(verbose, "training", "samples") as show:
        for k in range(stages):
            first, last = k * rounds // stages, (k + 1) * rounds // stages
            chain.advance(partial(stage, first, last))
            show(total * last // rounds, total, float(loss_curve(chain)[-1:].sum()))


def loss_curve(chain: Chain) -> NDArray[np.float64]:
    """A sample's mean loss, at up to 100 even steps through the training so far."""
    losses = np.sum(chain.ask(_losses), axis=0)
    _, samples, loss = np.array([part.sum(axis=0) for part in np.array_split(losses, 100)]).T
    return np.asarray(loss[samples > 0] / samples[samples > 0])


def _losses(shard: Shard) -> NDArray[np.float64]:
    return shard.losses


def _degree(degrees: Degrees, mean: float) -> Vectors:
    return np.asarray(np.maximum(degrees.total / mean, 1e-37 * (degrees.total > 0)), np.float32)


def _starts(degrees: Degrees, job: Job, mean: float, side: int, by: float) -> NDArray[np.float64]:
    """How often each vertex starts a sample, in proportion."""
    return np.asarray(degrees.starts[side] * job.damped(_degree(degrees, mean), True) * by)


def _mass(degrees: Degrees, job: Job, mean: float) -> list[float]:
    return [float(_starts(degrees, job, mean, side, 1).sum()) for side in (0, 1)]


def _start(degrees: Degrees, index: int, job: Job, mean: float, steps: int) -> Shard:
    with room_for(8 * job.size * job.options.dim):
        return untrained(job, index, _degree(degrees, mean))._replace(losses=np.zeros((steps, 3)))


def untrained(job: Job, index: int, degree: Vectors) -> Shard:
    width = layout(job.options, 1).get("context", (1, 0))[1]
    context = _allocate((job.size, width)) if width else None
    shard = Shard(_allocate((job.size, job.options.dim)), context, degree, np.empty((0, 3)))
    job.call("stage", Stage.START, job.model(shard, job.seed(_START, index)))
    return shard


@allocates(1.2)
def _visit(
    job: Job, paces: dict[int, Pace], step: int, given: dict[int, Shard], *blocks: Blocks
) -> dict[int, Shard]:
    shards = {
        index: shard._replace(
            vertex=fresh(shard.vertex),
            context=None if shard.context is None else fresh(shard.context),
            losses=shard.losses.copy(),
        )
        for index, shard in given.items()
    }
    damped = {index: job.damped(shard.degree, True) for index, shard in shards.items()}
    for index, pace in paces.items():
        for (a, b), block in blocks[index].items():
            losses, report = shards[a].losses, np.zeros(2)
            density = pace.density * (damped[a] if pace.damped else np.ones(job.size))
            ends = job.model(shards[a], job.seed(_TRAIN, step, index, a, b)), job.model(shards[b])
            span = step / len(losses), 1 - (step + 1) / len(losses)
            job.call("train", block.c(), index + 1, *ends, density, *span, report)
            losses[step] += report[0] * np.array([1, report[1] > 0, report[1]])
    return shards
