"""After training: vectors for the vertices that it never moved, smoothing and whitening."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._graph.columns import packed
from .._model.model import Vectors
from .._model.settings import layout
from ._blocks import Blocks, Job, Shard, Stage, fresh
from ._chain import Chain
from ._cluster import Cluster, Futures, Grid
from ._memory import allocates
from ._training import untrained

_SURVEYED = 8192  # rows from which the centre and the whitening are taken
_LIMIT = 1e4  # of a value that has not diverged


class Tally(NamedTuple):
    """A shard's rows of one order, and the mean of the neighbours that each has met so far."""

    rows: Vectors
    factor: Vectors  # what each row counts for as a neighbour
    means: Vectors
    totals: NDArray[np.float64]


def finish(chain: Chain, grid: Grid, job: Job) -> None:
    """Give the chain's shards their embedding. `grid` is the graph without direction."""
    cluster, options = chain.cluster, job.options
    if options.samples:
        _fill_idle(chain, grid, job)
    if "whitening" not in layout(options, 1):
        chain.advance(lambda shards: cluster.each(_finish, shards, job=job, whitening=None))
        return

    def survey(shards: Futures, stage: Stage) -> Futures:
        samples = cluster.each(_sample, shards, range(job.n_shards), job=job)
        return cluster.each(_survey, [samples], job=job, stage=stage) * job.n_shards

    def smooth(index: int, passes: int, shards: Futures) -> Futures:
        tallies = cluster.each(_tally_embedding, shards, job=job, index=index)
        for _ in range(passes):
            tallies = cluster.each(_lean, _sweep(cluster, grid, job, tallies), job=job)
        return cluster.each(_adopt, shards, tallies, job=job, index=index)

    chain.advance(lambda at: cluster.each(_centre, at, survey(at, Stage.FIND_CENTRE), job=job))
    for index in job.orders():
        for done in range(0, options.smoothing[index], 4):
            chain.advance(partial(smooth, index, min(4, options.smoothing[index] - done)))
    chain.advance(lambda at: cluster.each(_finish, at, survey(at, Stage.FIND_WHITENING), job=job))


def _sweep(cluster: Cluster, grid: Grid, job: Job, tallies: Futures) -> Futures:
    """One round, in which every row meets all of its neighbours."""
    for step in range(len(cluster.steps)):
        tallies = cluster.meet(step, partial(_average, job), tallies, grid)
    return tallies


def _tally(rows: Vectors, factor: NDArray[np.generic]) -> Tally:
    means = np.zeros(rows.shape, np.float32)
    return Tally(packed(rows, np.float32), factor.astype(np.float32), means, np.zeros(len(rows)))


@allocates(0.5)
def _average(job: Job, given: dict[int, Tally], blocks: Blocks) -> dict[int, Tally]:
    tallies = {
        index: tally._replace(means=fresh(tally.means), totals=tally.totals.copy())
        for index, tally in given.items()
    }
    for (a, b), block in blocks.items():
        rows, factor = (packed(array, np.float32) for array in tallies[b][:2])
        arguments = job.options.kernel, rows.shape[1], rows, factor, *tallies[a][2:]
        job.call("average", block.c(), *arguments)
    return tallies


def _fill_idle(chain: Chain, grid: Grid, job: Job) -> None:
    """Work outwards from the trained rows, giving each idle one the mean of its neighbours."""
    cluster = chain.cluster

    def layer(index: int, shards: Futures) -> Futures:
        tallies = cluster.each(_tally_trained, shards, job=job, index=index)
        return cluster.each(
            _fill, shards, _sweep(cluster, grid, job, tallies), job=job, index=index
        )

    chain.advance(lambda shards: cluster.each(_mark_idle, shards, range(job.n_shards), job=job))
    left = np.sum(chain.ask(_count_idle), axis=0)
    for index in job.orders():
        before = 0
        while left[index] not in (0, before):
            before = left[index]
            chain.advance(partial(layer, index))
            left = np.sum(chain.ask(_count_idle), axis=0)


@allocates(1.5)
def _mark_idle(shard: Shard, index: int, job: Job) -> Shard:
    for values in shard.vertex, shard.context:
        if values is not None and not (most := max(values.max(), -values.min())) <= _LIMIT:
            raise ValueError(
                f"training diverged (a value reached {most:.3g}): lower the learning rate"
            )
    start, idle = untrained(job, index, shard.degree).vertex, np.zeros((2, job.size), bool)
    for order, columns in job.orders().items():
        rows, untouched = shard.vertex[:, columns], start[:, columns]
        # A lone self-loop is its own negative, which in the first order shrinks it to nothing.
        unmoved = (rows == untouched).all(axis=1) | (np.abs(rows).max(axis=1) < 1e-15)
        idle[order] = unmoved & (shard.degree > 0)
        np.copyto(untouched, rows, where=~unmoved[:, None])
    return shard._replace(vertex=start, idle=idle)


def _count_idle(shard: Shard) -> NDArray[np.int64]:
    assert shard.idle is not None
    return np.asarray(shard.idle.sum(axis=1))


@allocates(1)
def _tally_trained(shard: Shard, job: Job, index: int) -> Tally:
    assert shard.idle is not None
    return _tally(shard.vertex[:, job.orders()[index]], ~shard.idle[index])


@allocates(1)
def _fill(shard: Shard, tally: Tally, job: Job, index: int) -> Shard:
    assert shard.idle is not None
    vertex, idle = fresh(shard.vertex), shard.idle.copy()
    reached = idle[index] & (tally.totals > 0)
    vertex[reached, job.orders()[index]] = tally.means[reached]
    idle[index, reached] = False
    return shard._replace(vertex=vertex, idle=idle)


def _sample(shard: Shard, index: int, job: Job) -> Shard:
    rng = np.random.default_rng(job.seed(index))
    rows = rng.permutation(np.flatnonzero(shard.degree))[: _SURVEYED // job.n_shards]
    arrays = {name: getattr(shard, name) for name in ("vertex", "context", "degree", "embedding")}
    taken = {name: array[rows] for name, array in arrays.items() if array is not None}
    return shard._replace(idle=None, **taken)


def _survey(samples: list[Shard], job: Job, stage: Stage) -> Vectors:
    """The model's whitening, with the part that the stage finds."""
    first, dim = samples[0], job.options.dim
    names = [
        n for n in ("vertex", "context", "degree", "embedding") if getattr(first, n) is not None
    ]
    joined = {name: np.concatenate([getattr(part, name) for part in samples]) for name in names}
    known = np.zeros((dim + 1, dim), np.float32) if first.whitening is None else first.whitening
    whitening = fresh(known)
    job.call("stage", stage, job.model(first._replace(whitening=whitening, **joined)))
    return whitening


@allocates(1)
def _centre(shard: Shard, whitening: Vectors, job: Job) -> Shard:
    shard = shard._replace(embedding=np.empty_like(shard.vertex), whitening=whitening)
    job.call("stage", Stage.CENTRE, job.model(shard))
    return shard


@allocates(0.5)
def _tally_embedding(shard: Shard, job: Job, index: int) -> Tally:
    assert shard.embedding is not None
    return _tally(shard.embedding[:, job.orders()[index]], job.damped(shard.degree, False))


@allocates(1)
def _lean(tally: Tally, job: Job) -> Tally:
    rows = fresh(tally.means)
    job.call("lean", *rows.shape, rows, packed(tally.rows, np.float32))
    return _tally(rows, tally.factor)


@allocates(0.5)
def _adopt(shard: Shard, tally: Tally, job: Job, index: int) -> Shard:
    assert shard.embedding is not None
    embedding = fresh(shard.embedding)
    embedding[:, job.orders()[index]] = tally.rows
    return shard._replace(embedding=embedding)


@allocates(1)
def _finish(shard: Shard, whitening: Vectors | None, job: Job) -> Shard:
    embedding = fresh(shard.vertex if shard.embedding is None else shard.embedding)
    shard = shard._replace(embedding=embedding, whitening=whitening, idle=None)
    job.call("stage", Stage.FINISH, job.model(shard))
    return shard
