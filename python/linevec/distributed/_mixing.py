"""Several relations as the one graph that is trained, in which each has its share."""

from functools import partial
from typing import Any

import numpy as np

from .. import _native
from .._graph.ids import c_array
from .._native import abi
from . import _stages
from ._cluster import Cluster, Futures, Grid
from ._dask import allocates
from ._edges import Edges, Part
from ._shards import Block, Columns, Job, block_of, join, without_loops
from ._walks import followed


def mix(cluster: Cluster, edges: Edges, job: Job) -> tuple[Edges, Job, dict[bool, Grid]]:
    """The edges with each relation's share filled in, and the job and blocks of their sum."""
    balanced = [_balanced(cluster, part, job) for part in edges.parts]
    weights = [sum(cluster.gather(cluster.each(Block.weight, [*b.values()]))) for b in balanced]
    index = list(job.types).index
    relations = [
        abi.Relation(b"", index(r.source), index(r.target), r.directed, r.share)
        for r in edges.relations
    ]
    entries = np.array([part.entries for part in edges.parts], float)
    shares, scales = np.empty((2, len(relations)))
    whole = job._replace(n_shards=1, types=edges.sizes).c(0, {})
    given = len(relations), c_array(abi.Relation, relations), entries, np.array(weights, float)
    _native.call_quick("linevec_shard_scales", whole, *given, shares, scales)

    def summed(undirected: bool, a: int, b: int) -> Futures:
        back = [blocks[b, a] for blocks in balanced] if undirected else []
        forth = [blocks[a, b] for blocks in balanced]
        return cluster.each(partial(_sum, job, scales, a == b), [forth], [back])

    grid = cluster.seat(lambda a, b: summed(False, a, b)[0])
    both = cluster.seat(lambda a, b: summed(True, a, b)[0]) if job.directed else grid
    shared = [r._replace(share=s) for r, s in zip(edges.relations, shares.tolist(), strict=True)]
    job = job._replace(weighted=True, mixed=True)
    return edges._replace(relations=shared), job, {False: grid, True: both}


def _balanced(cluster: Cluster, part: Part, job: Job) -> dict[tuple[int, int], Any]:
    """A relation's blocks, with the weights that they would count for in a fit of it alone."""
    options = abi.Options.from_buffer_copy(job.options)
    options.order, options.smoothing[1] = abi.SECOND, 0  # so that it is balanced as it runs
    job = job._replace(options=options, directed=part.directed, weighted=part.weighted)
    shards: Futures = []
    if part.weighted:
        job, _, shards = _stages.until_training(cluster, job, part.grids)
    return followed(cluster, job, 1, part.grids[False], shards)


@allocates(8)
def _sum(job: Job, scales: Any, own: bool, forth: list[Block], back: list[Block]) -> Block:
    """The blocks from one shard to another, and the reverse of those that lead back."""
    pieces: list[Columns] = []
    for block, scale in zip(forth, scales, strict=True):
        source, target, weights = block.columns()
        pieces.append((source, target, weights * scale))
    for block, scale in zip(back, scales, strict=False):
        target, source, weights = without_loops(block.columns()) if own else block.columns()
        pieces.append((source, target, weights * scale))
    return block_of(job, join(pieces))
