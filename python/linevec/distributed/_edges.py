"""The graph, cut into blocks on the workers."""

# mypy: allow-untyped-calls

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import delayed

from .._graph.data import Relation
from .._native import abi
from . import _dask, _ids, _sizing
from ._cluster import Cluster, Futures, Grid
from ._shards import Block, Columns, Job, block_of, join, split, without_loops

_MAX_VERTICES = 2**31 - 1


class Part(NamedTuple):
    """The blocks of one relation."""

    grids: dict[bool, Grid]  # as given, and under True without direction
    directed: bool
    weighted: bool
    entries: int


class Edges(NamedTuple):
    """A sharded graph. Dask can rebuild each future here from the input, in a few steps."""

    relations: list[Relation]  # a plain or bipartite graph has one, with no name
    parts: list[Part]
    members: Futures  # for each shard, its Members by type
    sizes: dict[str, int]  # each type's vertices
    text: bool  # whether the ids of any type are strings

    @property
    def types(self) -> tuple[str, ...]:
        """None for a plain graph."""
        return tuple(self.sizes) if self.relations[0].name or len(self.sizes) > 1 else ()


def shard(
    cluster: Cluster,
    frames: dict[Relation, Any],
    wanted: int | None,
    options: abi.Options,
    n_jobs: int | None,
) -> tuple[Edges, Job]:
    """Shard frames whose columns are source, target and perhaps weight."""
    read, tasks, spans = delayed(_ids.read, pure=False), list[Any](), {}
    for r, frame in frames.items():
        spans[r] = slice(len(tasks), len(tasks) + frame.npartitions)
        for k, piece in enumerate(frame.to_delayed()):
            name = f"partition {k}" + (f" of the relation {r.key}" if r.name else "")
            tasks.append(read(piece, len(tasks), name, r, n_jobs))
    parts = cluster.track(cluster.client.compute(tasks))
    counts = cluster.gather(cluster.each(_ids.census, parts))
    _, rows, digests, id_bytes, *_ = zip(*counts, strict=True)
    for r, span in spans.items():
        if not sum(rows[span]):
            raise ValueError(f"{_called(r)} has no edges: the data frame is empty")
    surveys = {side: _ids.survey(counts, side) for r in frames for side in (r.source, r.target)}
    ids, directed = sum(count for _, count in surveys.values()), any(r.directed for r in frames)
    largest = _sizing.largest_task(options, ids, sum(id_bytes), sum(rows), directed)
    n = _sizing.count_shards(_dask.capacities(cluster.client), wanted, ids, largest)
    cluster.cut(n)

    dealt = cluster.each(partial(_ids.deal, n), parts, digests)
    merged = cluster.spread(_ids.merge, cluster.unpack(dealt, n))
    *ranks, members = cluster.unpack(merged, len(parts) + 1)
    del dealt, merged  # a future that is held keeps its data
    found = cluster.gather(cluster.each(_count, members))
    types = {side: max(size[side] for size in found) for side in surveys}
    job = Job(options, n, types, directed, len(frames) == 1 < len(types), False, n_jobs)
    if n * job.rows > _MAX_VERTICES:
        raise ValueError(f"a graph has at most {_MAX_VERTICES:,} vertices, got about {ids:,.0f}")

    routed = cluster.each(partial(_ids.route, job), parts, digests, ranks)
    pieces = {r: cluster.unpack(routed[span], n) for r, span in spans.items()}
    del parts, ranks, routed
    built = [_part(cluster, job._replace(directed=r.directed), r, pieces.pop(r)) for r in frames]
    sizes = {side: sum(size[side] for size in found) for side in types}
    text = any(kind == "strings" for kind, _ in surveys.values())
    return Edges([*frames], built, members, sizes, text), job._replace(weighted=built[0].weighted)


def _called(relation: Relation) -> str:
    return f"the relation {relation.key}" if relation.name else "the graph"


def _part(cluster: Cluster, job: Job, relation: Relation, pieces: Grid) -> Part:
    n = job.n_shards
    built = cluster.spread(partial(_build, job), range(n), pieces)
    *blocks, sums = cluster.unpack(built, n * (1 + job.directed) + 1)
    both = cluster.seat(lambda a, b: blocks[b][a])
    given = cluster.seat(lambda a, b: blocks[n + b][a]) if job.directed else both
    for held in pieces, built, blocks:
        held.clear()
    entries, weight, weighted = np.sum(cluster.gather(sums), axis=0)
    if not entries:
        raise ValueError(f"{_called(relation)} has no edges, or none with a weight above zero")
    if weight / entries < 1e-30:
        raise ValueError(
            f"the weights are too small to store: their mean is {weight / entries:.2g}. Multiply "
            "all weights by a constant, since only their ratios matter"
        )
    return Part({True: both, False: given}, job.directed, bool(weighted), int(entries))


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
        return [block_of(job, parts.pop(0)) for _ in range(job.n_shards)]

    leaving, arriving = map(list, zip(*filter(None, pieces), strict=True))
    blocks = cut(leaving + [without_loops(edges) for edges in arriving])
    given = cut(leaving) if job.directed else blocks
    blocks = blocks + given if job.directed else blocks
    entries = sum(len(block.targets) for block in given)
    weight = sum(block.weight() for block in given)
    return [*blocks, (entries, weight, any(block.weights is not None for block in blocks))]
