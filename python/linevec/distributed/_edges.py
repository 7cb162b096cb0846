"""The graph, cut into blocks on the workers."""

# mypy: allow-untyped-calls

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import delayed

from .. import _native
from .._graph.columns import packed
from .._graph.data import Relation
from .._native import abi
from . import _dask, _ids, _sizing
from ._cluster import Cluster, Futures, Grid
from ._shards import Block, Columns, Job, join, split

_MAX_VERTICES = 2**31 - 1


class Edges(NamedTuple):
    """A sharded graph. Dask can rebuild each future here from the input, in a few steps."""

    relation: Relation
    kinds: dict[str, str]  # of each type's ids
    members: Futures  # for each shard, its Members by type
    grids: dict[bool, Grid]  # as given, and under True without direction
    entries: int


def shard(
    cluster: Cluster,
    frame: Any,
    relation: Relation,
    wanted: int | None,
    options: abi.Options,
    n_jobs: int | None,
) -> tuple[Edges, Job]:
    """Shard a frame whose columns are source, target and perhaps weight."""
    read, directed = delayed(_ids.read, pure=False), relation.directed
    pieces = enumerate(frame.to_delayed())
    tasks = [read(piece, k, f"partition {k}", relation, n_jobs) for k, piece in pieces]
    parts = cluster.track(cluster.client.compute(tasks))
    counts = cluster.gather(cluster.each(_ids.census, parts))
    _, rows, digests, id_bytes, *_ = zip(*counts, strict=True)
    if not sum(rows):
        raise ValueError("the graph has no edges: the data frame is empty")
    surveys = {side: _ids.survey(counts, side) for side in (relation.source, relation.target)}
    ids = sum(count for _, count in surveys.values())
    largest = _sizing.largest_task(options, ids, sum(id_bytes), sum(rows), directed)
    n = _sizing.count_shards(_dask.capacities(cluster.client), wanted, ids, largest)
    cluster.cut(n)

    dealt = cluster.each(partial(_ids.deal, n), parts, digests)
    merged = cluster.spread(_ids.merge, cluster.unpack(dealt, n))
    *ranks, members = cluster.unpack(merged, len(parts) + 1)
    del dealt, merged  # a future that is held keeps its data
    sizes = cluster.gather(cluster.each(_count, members))
    types = {side: max(size[side] for size in sizes) for side in surveys}
    job = Job(options, n, types, directed, len(types) > 1, False, n_jobs)
    if n * job.rows > _MAX_VERTICES:
        raise ValueError(f"a graph has at most {_MAX_VERTICES:,} vertices, got about {ids:,.0f}")

    routed = cluster.each(partial(_ids.route, job), parts, digests, ranks)
    built = cluster.spread(partial(_build, job), range(n), cluster.unpack(routed, n))
    *blocks, sums = cluster.unpack(built, n * (1 + directed) + 1)
    both = cluster.seat(lambda a, b: blocks[b][a])
    given = cluster.seat(lambda a, b: blocks[n + b][a]) if directed else both
    del parts, ranks, routed, built
    blocks.clear()
    entries, weight, weighted = np.sum(cluster.gather(sums), axis=0)
    if not entries:
        raise ValueError("the graph has no edges, or none with a weight above zero")
    if weight / entries < 1e-30:
        raise ValueError(
            f"the weights are too small to store: their mean is {weight / entries:.2g}. Multiply "
            "all weights by a constant, since only their ratios matter"
        )
    kinds = {side: kind for side, (kind, _) in surveys.items()}
    edges = Edges(relation, kinds, members, {True: both, False: given}, int(entries))
    return edges, job._replace(weighted=bool(weighted))


def _count(members: dict[str, _ids.Members]) -> dict[str, int]:
    return {side: len(part.ids) for side, part in members.items()}


@_dask.allocates(3)
def _build(job: Job, index: int, pieces: list[tuple[Columns, ...]]) -> list[Any]:
    """A shard's blocks without direction; then if directed, those as given; and some sums."""

    def cut(edges: list[Columns]) -> list[Block]:
        own, other, *weights = join(edges)
        own -= index * job.rows
        parts = split(other, job.rows, job.n_shards, own, other % job.rows, *weights)
        del own, other, weights
        return [_block(job, parts.pop(0)) for _ in range(job.n_shards)]

    leaving, arriving = map(list, zip(*filter(None, pieces), strict=True))
    blocks = cut(leaving + [_without_loops(edges) for edges in arriving])
    given = cut(leaving) if job.directed else blocks
    blocks = blocks + given if job.directed else blocks
    entries = sum(len(block.targets) for block in given)
    weight = sum(len(b.targets) if b.weights is None else b.weights.sum(dtype=float) for b in given)
    return [*blocks, (entries, weight, any(block.weights is not None for block in blocks))]


def _without_loops(edges: Columns) -> Columns:
    apart = edges[0] != edges[1]
    return edges if apart.all() else tuple(column[apart] for column in edges)


def _block(job: Job, edges: Columns) -> Block:
    weights = packed(edges[2], np.float64) if len(edges) > 2 else None
    arguments = len(edges[0]), *edges[:2], weights, job.rows, True, 0, np.empty(2, np.int64)
    try:
        threads = _dask.threads(job.n_jobs)
        parts = _native.produce("linevec_graph_from_edges", *arguments, n_jobs=threads)
    except ValueError as error:
        raise ValueError(f"the repeats of an edge: {error}") from None
    return Block(
        parts["offsets"], parts["targets"], parts["weights"] if parts["weights"].size else None
    )
