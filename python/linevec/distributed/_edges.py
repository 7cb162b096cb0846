"""The graph, cut into blocks on the workers."""

# mypy: allow-untyped-calls

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from dask.delayed import delayed
from distributed import Client
from numpy.typing import NDArray

from .._graph.columns import packed
from .._model.settings import Settings
from .._native import calling as _native
from . import _ids
from ._blocks import Block, Columns, join, split, threads
from ._cluster import Cluster, Futures, Grid, gather
from ._memory import allocates, count_shards
from ._walks import WALKED

_MAX_VERTICES = 2**31 - 1


class Degrees(NamedTuple):
    """The weights of a shard's vertices."""

    starts: Columns  # for each order, of the edges along which a sample can leave
    total: NDArray[np.float64]  # in-weight plus out-weight
    sums: NDArray[np.float64]  # vertices with an edge, entries, weight, and weight times fan-out


@dataclass
class Edges:
    """A sharded graph. Dask can rebuild each future here from the input, in a few steps."""

    cluster: Cluster
    size: int
    directed: bool
    kinds: tuple[str, ...]  # of each side's ids
    members: Futures
    degrees: Futures
    grids: tuple[Grid, Grid]  # for each order: without direction, and as given
    sums: list[float]  # of Degrees.sums


def shard(
    client: Client, frame: Any, directed: bool, bipartite: bool, wanted: int | None, how: Settings
) -> Edges:
    """Shard a frame whose columns are source, target and perhaps weight."""
    read = delayed(_ids.read, pure=False)
    pieces = enumerate(frame.to_delayed())
    parts = client.compute([read(piece, k, bipartite, how.n_jobs) for k, piece in pieces])
    census, ids = _ids.total(gather(client, client.map(_ids.census, parts, pure=False)))
    n = count_shards(client, wanted, ids, _largest_task(census, ids, directed, how))
    cluster = Cluster(client, n)

    dealt = cluster.each(_ids.deal, parts, range(len(parts)), n_shards=n)
    merged = cluster.spread(_ids.merge, cluster.unpack(dealt, n))
    *numbers, members = cluster.unpack(merged, len(parts) + 1)
    del dealt, merged  # a future that is held keeps its data
    size = max(gather(client, cluster.each(_count, members)))
    if n * size > _MAX_VERTICES:
        raise ValueError(f"a graph has at most {_MAX_VERTICES:,} vertices, got about {n * size:,}")

    routed = cluster.each(_ids.route, parts, numbers, size=size)
    shared = n, size, directed, how.n_jobs
    built = cluster.spread(_build, cluster.unpack(routed, n), range(n), shared=shared)
    *blocks, degrees = cluster.unpack(built, n * (1 + directed) + 1)
    both = cluster.seat(lambda a, b: blocks[b][a])
    given = cluster.seat(lambda a, b: blocks[n + b][a]) if directed else both
    del parts, numbers, routed, built
    blocks.clear()
    sums = np.sum(gather(client, cluster.each(_sums, degrees)), axis=0).tolist()
    if not sums[1]:
        raise ValueError("the graph has no edges, or none with a weight above zero")
    if sums[2] / sums[1] < 1e-30:
        raise ValueError(
            f"the weights are too small to store: their mean is {sums[2] / sums[1]:.2g}. Multiply "
            "all weights by a constant, since only their ratios matter"
        )
    return Edges(cluster, size, directed, census.kinds, members, degrees, (both, given), sums)


def _count(members: _ids.Members) -> int:
    return len(members.ids)


def _sums(degrees: Degrees) -> NDArray[np.float64]:
    return degrees.sums


def _largest_task(census: _ids.Census, ids: float, directed: bool, how: Settings) -> float:
    """In bytes, times the number of shards."""
    depth = max(how.options().depth) or 10  # which "auto" does not exceed
    vectors = 32 * int(how.n_components)  # two shards, twice over
    walks = WALKED * (32 + 2 * depth * directed) * (depth > 1)  # as they become blocks
    edges, names = 96 * census.rows, 5 * census.id_bytes  # as they are sorted, and merged
    return max(ids * vectors, ids * walks, edges, names)


@allocates(3)
def _build(
    pieces: list[tuple[Columns, Columns]],
    index: int,
    n_shards: int,
    size: int,
    directed: bool,
    n_jobs: int | None,
) -> list[Any]:
    """A shard's blocks without direction; then if directed, those as given; and its Degrees."""

    def cut(edges: list[Columns]) -> list[Block]:
        own, other, *weights = join(edges)
        own -= index * size
        parts = split(other, size, n_shards, own, other % size, *weights)
        del own, other, weights
        return [_block(parts.pop(0), size, n_jobs) for _ in range(n_shards)]

    leaving, arriving = map(list, zip(*pieces, strict=True))
    both = cut(leaving + [_without_loops(edges) for edges in arriving])
    given = cut(leaving) if directed else both
    weight, entries = _row_sums(given)
    if directed:
        arrivals, more = _row_sums(cut(arriving))
        starts, neighbours = (_row_sums(both)[0], weight), entries + more
    else:
        starts, arrivals, neighbours = (weight, weight), weight, entries
    sums = np.count_nonzero(neighbours), entries.sum(), weight.sum(), (arrivals * neighbours).sum()
    return [*both, *given * directed, Degrees(starts, weight + arrivals, np.array(sums, float))]


def _without_loops(edges: Columns) -> Columns:
    apart = edges[0] != edges[1]
    return edges if apart.all() else tuple(column[apart] for column in edges)


def _block(edges: Columns, size: int, n_jobs: int | None) -> Block:
    weights = packed(edges[2], np.float64) if len(edges) > 2 else None
    fault = np.full(2, -1, np.int64)
    arguments = len(edges[0]), *edges[:2], weights, size, True, 0, fault
    try:
        parts = _native.produce("linevec_graph_from_edges", *arguments, n_jobs=threads(n_jobs))
    except ValueError as error:
        raise ValueError(f"the repeats of an edge: {error}") from None
    return Block(
        parts["offsets"], parts["targets"], parts["weights"] if parts["weights"].size else None
    )


def _row_sums(blocks: list[Block]) -> Columns:
    """Each row's weight and entries."""
    weight, entries = np.zeros((2, len(blocks[0].offsets) - 1))
    for block in blocks:
        counts = np.diff(block.offsets)
        entries += counts
        if block.weights is None:
            weight += counts
        else:
            rows = np.flatnonzero(counts)
            weight[rows] += np.add.reduceat(block.weights, block.offsets[rows], dtype=float)
    return weight.copy(), entries
