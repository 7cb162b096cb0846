"""From a data frame's partitions to numbered vertices. A hash of its id picks a vertex's shard.

Ids are Arrow arrays of integers or of strings, whose size Dask can tell, as it cannot that of
Python's strings. If one side has strings, the other's integers are spelt out.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from .._graph.columns import id_column, weight_column
from .._graph.convert import number_ends
from .._graph.id_list import IdList
from ._blocks import Columns, group, split, threads
from ._memory import allocates

TARGET_SIDE = 1 << 62  # marks the place of an id on a bipartite graph's target side
_SKETCH = 1024  # least hashes kept, to estimate the number of ids
_FLOAT32 = np.finfo(np.float32)


class Partition(NamedTuple):
    """A partition's edges, as positions in its own distinct ids."""

    ends: Columns  # sources, targets, and weights if there are any
    ids: pa.ChunkedArray
    hashes: NDArray[np.uint64]
    left: int  # on a bipartite graph, the ids from here on are targets
    kinds: tuple[str, ...]  # of each side's ids


class Members(NamedTuple):
    """The ids of a shard's rows. Their places sort all shards' ids by first appearance."""

    ids: pa.ChunkedArray
    places: NDArray[np.int64]


class Census(NamedTuple):
    rows: int
    id_bytes: int  # of its distinct ids, with their places
    kinds: tuple[str, ...]
    least_hashes: NDArray[np.uint64]


@allocates(5)
def read(frame: Any, index: int, bipartite: bool, n_jobs: int | None) -> Partition:
    """Check and number a partition, whose columns are source, target and perhaps weight."""
    names = [str(name) for name in frame.columns]
    weights = []
    try:
        if len(names) > 2:
            weights.append(_weights(frame) if len(frame) else np.empty(0, np.float32))
        if not len(frame):
            ends = np.empty(0, np.int32)
            return Partition((ends, ends, *weights), chained([]), np.empty(0, np.uint64), 0, ())
        given = {name: frame.iloc[:, k] for k, name in enumerate(names[:2])}
        columns = {name: id_column(end, name, text=True) for name, end in given.items()}
        (source, target), lists = number_ends(columns, bipartite, threads(n_jobs))
        values = list(map(_to_arrow, lists))
    except (TypeError, ValueError) as error:
        kind = TypeError if isinstance(error, TypeError) else ValueError
        raise kind(f"partition {index}: {error}") from None
    kinds = tuple("integers" if side.type == pa.int64() else "strings" for side in values)
    left = len(values[0])
    hashes = np.concatenate([_hash(side) for side in values])
    hashes[left:] = ~hashes[left:]
    target = target + np.int32(left * bipartite)
    if "strings" in kinds:
        values = [side.cast(pa.large_string()) for side in values]
    return Partition((source, target, *weights), pa.chunked_array(values), hashes, left, kinds)


def chained(parts: Sequence[pa.ChunkedArray]) -> pa.ChunkedArray:
    """The ids end to end. An empty part may have either type."""
    chunks = [chunk for part in parts for chunk in part.chunks if len(chunk)]
    return pa.chunked_array(chunks, chunks[0].type if chunks else pa.int64())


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
    least = np.partition(part.hashes, _SKETCH) if len(part.hashes) > _SKETCH else part.hashes
    id_bytes = part.ids.nbytes + 8 * len(part.ids)
    return Census(len(part.ends[0]), id_bytes, part.kinds, least[:_SKETCH].copy())


def total(counts: Sequence[Census]) -> tuple[Census, float]:
    """The census of all the partitions, and an estimate of the number of ids."""
    seen = {count.kinds: index for index, count in enumerate(counts) if count.rows}
    if not seen:
        raise ValueError("the graph has no edges: the data frame is empty")
    if len(seen) > 1:
        found = [f"partition {index} has {' and '.join(kinds)}" for kinds, index in seen.items()]
        raise TypeError(f"ids must be all integers or all strings, but {', and '.join(found)}")
    least = np.unique(np.concatenate([count.least_hashes for count in counts]))
    ids = len(least) if len(least) < _SKETCH else _SKETCH * 2.0**64 / float(least[_SKETCH - 1])
    rows, id_bytes = sum(c.rows for c in counts), sum(c.id_bytes for c in counts)
    return Census(rows, id_bytes, next(iter(seen)), least[:_SKETCH]), ids


def _shard_of(part: Partition, n_shards: int) -> NDArray[np.int32]:
    return (part.hashes % np.uint64(n_shards)).astype(np.int32)


@allocates(2)
def deal(part: Partition, index: int, n_shards: int) -> list[Columns]:
    """For each shard, its ids in this partition and their places."""
    places = np.arange(len(part.ids), dtype=np.int64) + (index << 32)
    places[part.left :] += TARGET_SIDE
    return split(_shard_of(part, n_shards), 1, n_shards, part.ids, places)


@allocates(4)
def merge(pieces: list[tuple[Any, ...]]) -> list[Any]:
    """For each partition, the shard's row of each id that it dealt; and last, the Members."""
    ids = chained([piece[0] for piece in pieces]).combine_chunks()
    places = np.concatenate([piece[1] for piece in pieces])
    rows = np.empty(len(ids), np.int32)
    firsts: list[NDArray[np.int64]] = []
    for side in np.flatnonzero(places < TARGET_SIDE), np.flatnonzero(places >= TARGET_SIDE):
        codes = ids.take(side).dictionary_encode().indices.to_numpy()
        rows[side] = codes + sum(map(len, firsts))
        firsts.append(side[np.diff(np.maximum.accumulate(codes), prepend=-1) > 0])
    first, cuts = np.concatenate(firsts), np.cumsum([len(piece[0]) for piece in pieces])
    return [
        *map(np.copy, np.split(rows, cuts[:-1])),
        Members(pa.chunked_array([ids.take(first)]), places[first]),
    ]


@allocates(3)
def route(part: Partition, rows: list[NDArray[np.int32]], size: int) -> list[tuple[Columns, ...]]:
    """For each shard, the edges that leave it and those that reach it, each with its end first."""
    n_shards = len(rows)
    vertex = np.empty(len(part.ids), np.int32)
    order, _ = group(_shard_of(part, n_shards), 1, n_shards)
    vertex[order] = np.concatenate([own + np.int32(s * size) for s, own in enumerate(rows)])
    source, target, weights = vertex[part.ends[0]], vertex[part.ends[1]], part.ends[2:]
    leaving = split(source, size, n_shards, source, target, *weights)
    arriving = split(target, size, n_shards, target, source, *weights)
    return list(zip(leaving, arriving, strict=True))
