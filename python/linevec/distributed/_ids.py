"""From a data frame's partitions to numbered vertices. A hash of its id picks a vertex's shard.

Ids are Arrow arrays of integers or of strings, whose size Dask can tell, as it cannot that of
Python's strings. They are kept sorted, because a partition that Dask computes again may come back
with its rows in another order.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from .._graph.columns import id_column, weight_column
from .._graph.convert import number_ends
from .._graph.data import Relation
from .._graph.id_list import IdList
from ._dask import allocates, threads
from ._shards import Columns, Job, split

_SKETCH = 1024  # least hashes kept, to estimate the number of ids
_FLOAT32 = np.finfo(np.float32)


class Members(NamedTuple):
    """Distinct ids of one type. Their places sort those of all shards by first appearance."""

    ids: pa.ChunkedArray
    places: NDArray[np.int64]


class Partition(NamedTuple):
    """A partition's edges, as positions in its own distinct ids of each type."""

    name: str
    types: tuple[str, str]  # of the two ends
    ends: Columns  # sources, targets, and weights if there are any
    members: dict[str, Members]
    hashes: dict[str, NDArray[np.uint64]]
    digest: int  # of the edges, in any order


class Census(NamedTuple):
    name: str
    rows: int
    digest: int
    id_bytes: int  # of its distinct ids, with their places
    kinds: dict[str, str]  # of each type's ids
    least_hashes: dict[str, NDArray[np.uint64]]


@allocates(5)
def read(frame: Any, index: int, name: str, relation: Relation, n_jobs: int | None) -> Partition:
    """Check and number a partition, whose columns are source, target and perhaps weight."""
    types, weights = (relation.source, relation.target), []
    if not len(frame):
        return Partition(name, types, (), {}, {}, 0)
    try:
        if len(frame.columns) > 2:
            weights.append(_weights(frame))
        labels = map(str, frame.columns[:2])
        columns = {end: id_column(frame.iloc[:, k], end, text=True) for k, end in enumerate(labels)}
        ends, lists = number_ends(columns, types[0] != types[1], threads(n_jobs))
        found = dict(zip(types, map(_to_arrow, lists), strict=False))
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"{name}: {error}") from None
    members, hashes, ranks = {}, {}, {}
    for side, ids in found.items():
        order, ranks[side] = _sort(ids)
        members[side] = Members(pa.chunked_array([ids.take(order)]), order + (index << 32))
        hashes[side] = _hash(members[side].ids.chunk(0))
    source, target = (ranks[side][end] for side, end in zip(types, ends, strict=True))
    rows = pd.util.hash_array(hashes[types[0]])[source] + hashes[types[1]][target]
    rows += weights[0].view(np.uint32) if weights else np.uint64(0)
    digest = int(pd.util.hash_array(rows).sum())
    return Partition(name, types, (source, target, *weights), members, hashes, digest)


def _sort(ids: pa.Array) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """The order that sorts distinct ids, and each one's rank in it."""
    order, rank = pc.sort_indices(ids).to_numpy().view(np.int64), np.empty(len(ids), np.int32)
    rank[order] = np.arange(len(ids))
    return order, rank


def chained(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The ids end to end."""
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)


def _hash(ids: pa.Array) -> NDArray[np.uint64]:
    starts = range(0, len(ids), 2**14)  # so that few are Python's strings at once
    slices = (ids.slice(start, starts.step).to_numpy(zero_copy_only=False) for start in starts)
    return np.concatenate([pd.util.hash_array(some, categorize=False) for some in slices])


def _weights(frame: Any) -> NDArray[np.float32]:
    weights = weight_column(frame.iloc[:, 2], str(frame.columns[2]))
    usable = (weights >= 0) & (weights <= _FLOAT32.max)
    if not usable.all():
        row = int(usable.argmin())
        a, b = (frame.iloc[row : row + 1, end].tolist()[0] for end in (0, 1))
        raise ValueError(
            f"edge ({a!r:.200}, {b!r:.200}): a weight must be finite, not negative and at most "
            f"{_FLOAT32.max:.2g}, got {weights[row]}"
        )
    # As on one machine, an edge too faint for float32 stays.
    return np.maximum(weights, 2 * _FLOAT32.tiny * (weights > 0)).astype(np.float32)


def _to_arrow(ids: IdList) -> pa.Array:
    if (column := ids.to_column()).is_text:
        return column.values
    if ids.values.dtype != object:
        return pa.array(ids.values)
    if set(map(type, ids.values)) == {str}:
        return pa.array(ids.values, pa.large_string())
    others = [id_ for id_ in ids.values if type(id_) is not str]
    odd = next((id_ for id_ in others if type(id_) is not int or abs(id_) >= 2**63), others[0])
    raise TypeError(
        f"ids must be all signed 64-bit integers or all strings, got {odd!r:.200}: "
        "convert the columns with astype(str)"
    )


def census(part: Partition) -> Census:
    kinds, least = {}, {}
    for side, hashes in part.hashes.items():
        kinds[side] = "integers" if part.members[side].ids.type == pa.int64() else "strings"
        least[side] = np.partition(hashes, min(_SKETCH, len(hashes) - 1))[:_SKETCH].copy()
    id_bytes = sum(ids.nbytes + places.nbytes for ids, places in part.members.values())
    rows = len(part.ends[0]) if part.ends else 0
    return Census(part.name, rows, part.digest, id_bytes, kinds, least)


def survey(counts: Sequence[Census], side: str) -> tuple[str, float]:
    """The kind of a type's ids in all the partitions, and an estimate of their number."""
    counts = [count for count in counts if side in count.kinds]
    seen = {count.kinds[side]: count.name for count in counts}
    if len(seen) > 1:
        found = ", and ".join(f"{name} has {kind}" for kind, name in seen.items())
        raise TypeError(f"the {side} ids must be all integers or all strings, but {found}")
    least = np.unique(np.concatenate([count.least_hashes[side] for count in counts]))
    ids = len(least) if len(least) < _SKETCH else _SKETCH * 2.0**64 / float(least[_SKETCH - 1])
    return next(iter(seen)), ids


def _shards_of(part: Partition, digest: int, n_shards: int) -> dict[str, NDArray[np.uint64]]:
    """Each id's shard, provided that the partition is what it was when first read."""
    if part.digest != digest:
        raise ValueError(
            f"{part.name} had other edges when Dask computed it again. The input must give the "
            "same rows each time, in any order: write it to Parquet first, and leave that unchanged"
        )
    return {side: hashes % np.uint64(n_shards) for side, hashes in part.hashes.items()}


@allocates(2)
def deal(n_shards: int, part: Partition, digest: int) -> list[dict[str, Members]]:
    """For each shard, its ids in this partition."""
    shards = _shards_of(part, digest, n_shards)
    dealt = {side: split(shards[side], 1, n_shards, *part.members[side]) for side in shards}
    return [{side: Members(*dealt[side][s]) for side in dealt} for s in range(n_shards)]


@allocates(4)
def merge(pieces: list[dict[str, Members]]) -> list[dict[str, Any]]:
    """For each partition, the rank in the shard of each id that it dealt; and last, the Members."""
    merged: list[dict[str, Any]] = [{} for _ in range(len(pieces) + 1)]
    for side in {side for piece in pieces for side in piece}:
        given = {k: piece[side] for k, piece in enumerate(pieces) if side in piece}
        coded = chained([part.ids for part in given.values()]).combine_chunks().dictionary_encode()
        order, rank = _sort(coded.dictionary)
        ranks, places = rank[coded.indices.to_numpy()], np.full(len(rank), np.iinfo(np.int64).max)
        np.minimum.at(places, ranks, np.concatenate([part.places for part in given.values()]))
        merged[-1][side] = Members(pa.chunked_array([coded.dictionary.take(order)]), places)
        cuts = np.cumsum([len(part.ids) for part in given.values()])
        for k, some in zip(given, np.split(ranks, cuts[:-1]), strict=True):
            merged[k][side] = some.copy()
    return merged


@allocates(3)
def route(
    job: Job, part: Partition, digest: int, ranks: list[dict[str, NDArray[np.int32]]]
) -> list[tuple[Columns, ...]]:
    """For each shard, the edges that leave it and those that reach it, each with its end first.

    Row r of shard s is the vertex `s * job.rows + r`.
    """
    n, vertices = job.n_shards, {}
    for side, shards in _shards_of(part, digest, n).items():
        vertices[side] = np.empty(len(shards), np.int32)
        for s, (own,) in enumerate(split(shards, 1, n, np.arange(len(shards)))):
            vertices[side][own] = ranks[s][side] + np.int32(s * job.rows + job.first_row(side))
    if not part.ends:
        return [()] * n
    source, target = (vertices[side][end] for side, end in zip(part.types, part.ends, strict=False))
    leaving = split(source, job.rows, n, source, target, *part.ends[2:])
    arriving = split(target, job.rows, n, target, source, *part.ends[2:])
    return list(zip(leaving, arriving, strict=True))
