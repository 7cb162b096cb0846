"""Go's stages, run on the cluster. golib/line/stages.go says what each kind of stage means."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._native import abi
from ._chain import Chain
from ._cluster import Cluster, Futures, Grid
from ._dask import room_for
from ._shards import Blocks, Job, Shard, only

_SWEEPS_AT_RISK = 4  # the most that a lost worker may cost


class Stage(NamedTuple):
    """A line.Stage, and its place in the plan."""

    place: int
    kind: str
    reads: list[str]
    writes: list[str]
    frees: list[str]
    sums: str
    undirected: bool
    loop: str

    @property
    def uses(self) -> list[str]:
        return self.reads + self.writes

    @property
    def done(self) -> Stage:
        """The stage with nothing left to do but its freeing."""
        return self._replace(kind="done", writes=[])


def _listed(plan: dict[str, Any]) -> list[Stage]:
    keys = "Kind", "Reads", "Writes", "Frees", "Sums", "Undirected", "While"
    return [Stage(place, *map(stage.get, keys)) for place, stage in enumerate(plan["Stages"])]


def run(
    cluster: Cluster, job: Job, grids: dict[bool, Grid], stages: Sequence[Stage], shards: list[Any]
) -> Futures:
    """The shards after some stages. `grids` has the blocks with and without direction.

    Adjacent stages that need no edges are one task. What a sweep or a reduction finds is laid over
    each shard by the task that follows.
    """
    found: list[Any] = [{}] * job.n_shards
    waiting: list[Stage] = []
    owned: set[str] = set()

    def to_copy(stages: Sequence[Stage]) -> set[str]:
        names = {name for stage in stages for name in stage.writes} - owned
        owned.update(names if cluster.firm else ())
        return names

    def catch_up() -> None:
        nonlocal shards, found, waiting
        if waiting:
            task = partial(_run_locally, job, waiting, to_copy(waiting))
            shards = cluster.each(task, range(job.n_shards), shards, found)
            found, waiting = [{}] * job.n_shards, []

    def sweep(stage: Stage, states: Futures, keep: list[str]) -> Futures:
        """The first step runs what is waiting. Unless `keep` is empty, the last drops the rest."""
        for step in range(len(cluster.steps)):
            first, last = waiting.copy(), step + 1 == len(cluster.steps)
            waiting.clear()
            visit = partial(_visit, job, first, stage, to_copy([*first, stage]), keep * last)
            states = cluster.meet(step, visit, states, grids[stage.undirected])
        return states

    for stage in stages:
        if stage.kind == "sweep":
            if cluster.firm or found[0]:
                catch_up()
            if cluster.firm:  # the shards have vectors, so only what the sweep uses travels
                found = sweep(
                    stage, cluster.each(partial(only, names=stage.uses), shards), stage.writes
                )
            else:
                shards = sweep(stage, shards, [])
        waiting.append(stage.done if stage.kind == "sweep" else stage)
        if stage.kind == "reduction":
            catch_up()
            parts = cluster.each(partial(only, names=[stage.sums]), shards)
            found = cluster.each(_total, [parts]) * job.n_shards
            waiting = [stage.done]
            owned.discard(stage.sums)  # the shards share it
    catch_up()
    return shards


def until_training(
    cluster: Cluster, job: Job, grids: dict[bool, Grid]
) -> tuple[Job, list[Stage], Futures]:
    """The job with its options resolved, its stages from training on, and the shards by then.

    With no vectors yet the shards are small, and Dask can rebuild them by itself.
    """
    job, plan = job.ask(abi.PLAN_CENSUS, {})
    shards = run(cluster, job, grids, _listed(plan), [{}] * job.n_shards)
    job, plan = job.ask(abi.PLAN_FIT, totals(cluster, shards))
    stages = _listed(plan)
    at = next(stage.place for stage in stages if stage.kind == "training")
    return job, stages[at:], run(cluster, job, grids, stages[:at], shards)


def totals(cluster: Cluster, shards: Futures) -> Shard:
    """The results of reductions that Go's plans depend on."""
    (found,) = cluster.gather(cluster.each(partial(only, names=("census", "mass")), shards[:1]))
    return dict(found)


def advance(chain: Chain, job: Job, grids: dict[bool, Grid], stages: Sequence[Stage]) -> None:
    """`run` on a chain, which can also go round loops."""
    for loop, group in itertools.groupby(stages, lambda stage: stage.loop):
        body = [stage._replace(frees=[]) if loop else stage for stage in group]
        for _ in _passes(chain, loop):
            for some in _links(body):
                chain.advance(partial(run, chain.cluster, job, grids, some))


def _passes(chain: Chain, loop: str) -> Iterator[None]:
    if not loop:
        yield
    while loop and chain.ask(loop)[0].min() > 0:
        yield


def _links(stages: list[Stage]) -> list[list[Stage]]:
    sweeps = [k for k, stage in enumerate(stages) if stage.kind == "sweep"]
    cuts = 0, *sweeps[_SWEEPS_AT_RISK::_SWEEPS_AT_RISK], len(stages)
    return [stages[first:last] for first, last in itertools.pairwise(cuts)]


def _run_locally(
    job: Job, stages: list[Stage], copies: set[str], index: int, shard: Shard, found: Shard
) -> Shard:
    shard, copies = shard | found, set(copies)
    for stage in stages:
        if stage.kind != "done":
            with room_for(job.size_of(stage.uses)):
                shard = job.prepared(shard, stage.uses, copies & {*stage.writes})
                job.call("run", job.c(index, shard), job.plan, stage.place, None, None)
            copies -= {*stage.writes}
        shard = only(shard, shard.keys() - stage.frees)
    return shard


def _visit(
    job: Job,
    first: list[Stage],
    stage: Stage,
    copies: set[str],
    keep: list[str],
    given: dict[int, Shard],
    blocks: Blocks,
) -> dict[int, Shard]:
    given = {k: _run_locally(job, first, copies, k, shard, {}) for k, shard in given.items()}
    with room_for(len(given) * job.size_of(stage.uses)):
        shards = {k: job.prepared(shard, stage.uses, copies) for k, shard in given.items()}
        for (a, b), block in blocks.items():
            ends = job.c(a, shards[a]), job.c(b, shards[b])
            job.call("run", ends[0], job.plan, stage.place, ends[1], block.c())
    return {index: only(shard, keep or shard) for index, shard in shards.items()}


def _total(parts: list[Shard]) -> Shard:
    return {name: np.asarray(sum(part[name] for part in parts)) for name in parts[0]}
