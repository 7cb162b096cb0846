"""Training: in each step, every table trains the blocks between its two shards."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from .._native import abi, progress_bar
from . import _stages, _walks
from ._chain import Chain
from ._cluster import Futures, Grid
from ._dask import room_for
from ._shards import Blocks, Job, Shard

_CURVE_POINTS = len(abi.Model().loss)


def train(
    chain: Chain,
    job: Job,
    grids: dict[bool, Grid],
    stage: _stages.Stage,
    weighed: Futures,
    verbose: bool | str,
) -> tuple[int, NDArray[np.float64]]:
    """Start the chain from shards that have no vectors, and train them.

    Returns the number of rounds and the loss curve.
    """
    cluster, loose = chain.cluster, chain.cluster.loosely()
    plan = job.ask(abi.PLAN_TRAINING, _stages.totals(loose, weighed))[1]
    legs, orders = plan["Schedule"]["Legs"], plan["Orders"]
    start = [stage._replace(frees=[])]
    walkers = {
        order["Index"]: _walks.prepare(loose, job, order, grids[order["Undirected"]], weighed)
        for order in orders
        if order["Depth"] > 1 and order["WalksOf"] == order["Index"] and job.options.samples
    }

    def leg(number: int, shards: Futures) -> Futures:
        shards = shards or _stages.run(cluster, job, grids, start, weighed)
        walked = {index: walk(cluster, number) for index, walk in walkers.items()}
        blocks = [walked.get(order["WalksOf"]) or grids[order["Undirected"]] for order in orders]
        indexes = [order["Index"] for order in orders]
        for step in range(legs[number], legs[number + 1]) if job.options.samples else ():
            copies = stage.writes if number and step == legs[number] else []
            visit = partial(_visit, job, stage, copies, indexes, step, legs[-1])
            shards = cluster.meet(step, visit, shards, *blocks)
        return shards

    total, curve = job.options.samples * len(orders), np.empty(0)
    with progress_bar(verbose, "training", "samples") as show:
        for number, last in enumerate(legs[1:]):
            chain.advance(partial(leg, number))
            if total:
                curve = _loss_curve(np.sum(chain.ask("losses"), axis=0))
                show(total * last // legs[-1], total, float(curve[-1:].sum()))
    return plan["Schedule"]["Rounds"], curve


def _loss_curve(losses: NDArray[np.float64]) -> NDArray[np.float64]:
    """A sample's mean loss, at even steps through the training so far."""
    parts = np.array_split(losses, _CURVE_POINTS)
    _, samples, loss = np.array([part.sum(axis=0) for part in parts]).T
    return np.asarray(loss[samples > 0] / samples[samples > 0])


def _visit(
    job: Job,
    stage: _stages.Stage,
    copies: list[str],
    orders: list[int],
    step: int,
    steps: int,
    given: dict[int, Shard],
    *grids: Blocks,
) -> dict[int, Shard]:
    with room_for(1.2 * len(given) * job.size_of(stage.uses)):
        shards = {k: job.prepared(shard, stage.uses, copies) for k, shard in given.items()}
        for shard in shards.values():
            shard["losses"] = np.array(shard.get("losses", np.zeros((steps, 3))))
        for order, blocks in zip(orders, grids, strict=True):
            for (a, b), block in blocks.items():
                ends, losses = (job.c(a, shards[a]), job.c(b, shards[b])), shards[a]["losses"]
                job.call("train", ends[0], order, step, ends[1], block.c(), losses[step])
    return shards
