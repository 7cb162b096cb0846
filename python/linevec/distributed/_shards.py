"""What a worker holds, blocks of edges and shards of arrays, and how Go is given them."""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.columns import packed
from .._graph.ids import c_array
from .._native import abi
from . import _dask

type Columns = tuple[NDArray[Any], ...]
type Shard = dict[str, NDArray[Any]]  # by the names that Go's stages use


class Block(NamedTuple):
    """The edges from one shard to another, in compressed sparse row form."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    weights: NDArray[np.float32] | None

    def c(self) -> abi.Graph:
        arrays = [None if a is None else packed(a, a.dtype) for a in self]
        return abi.Graph(len(self.offsets) - 1, *arrays)

    def columns(self) -> Columns:
        """The sources, targets and weights."""
        rows = np.arange(len(self.offsets) - 1, dtype=np.int32).repeat(np.diff(self.offsets))
        weights = np.ones(len(rows), np.float32) if self.weights is None else self.weights
        return rows, self.targets, weights

    def weight(self) -> float:
        return len(self.targets) if self.weights is None else float(self.weights.sum(dtype=float))


type Blocks = dict[tuple[int, int], Block]  # by the shards that they join


class Job(NamedTuple):
    """What all the tasks of a fit have in common. It is a linevec_shard without its arrays."""

    options: abi.Options
    n_shards: int
    types: dict[str, int]  # each one's rows in a shard
    directed: bool
    bipartite: bool
    weighted: bool
    n_jobs: int | None
    mixed: bool = False
    plan: int = abi.PLAN_CENSUS
    arrays: Mapping[str, Any] = {}  # the Type and Shape of each

    @property
    def rows(self) -> int:
        return sum(self.types.values())

    def first_row(self, side: str) -> int:
        return sum(list(self.types.values())[: list(self.types).index(side)])

    def c(self, index: int, shard: Shard) -> abi.Shard:
        """The arrays that Go is to write must be from `prepared`."""
        held = {name.encode(): packed(array, array.dtype) for name, array in shard.items()}
        arrays = c_array(abi.ShardArray, [abi.ShardArray(n, a, a.nbytes) for n, a in held.items()])
        types = c_array(abi.Type, [abi.Type(name.encode(), n) for name, n in self.types.items()])
        cut = self.n_shards, index, self.rows, len(types), types
        flags = self.directed, self.bipartite, self.weighted, self.mixed
        return abi.Shard(self.options, *cut, *flags, len(arrays), arrays)

    def call(self, name: str, *args: object) -> None:
        how: dict[str, Any] = {"n_jobs": _dask.threads(self.n_jobs), "poll": _dask.stop_if_unwanted}
        _native.call(f"linevec_shard_{name}", *args, **how)

    def ask(self, plan: int, totals: Shard) -> tuple[Job, dict[str, Any]]:
        """One of Go's plans, and the job that runs it."""
        c = self.c(0, totals)
        answer = json.loads(_native.produce("linevec_shard_plan", c, plan)["layout"].tobytes())
        options = abi.Options.from_buffer_copy(c.options)
        return self._replace(options=options, plan=plan, arrays=answer["Arrays"]), answer

    def size_of(self, names: Collection[str]) -> int:
        """The bytes of some of a shard's arrays."""
        arrays = (self.arrays[name] for name in names)
        return sum(math.prod(a["Shape"]) * np.dtype(a["Type"]).itemsize for a in arrays)

    def prepared(self, shard: Shard, uses: Collection[str], copies: Collection[str]) -> Shard:
        """The shard with zeros for the arrays that it lacks, and with some copied to be written.

        Those that came from another worker are copied too, if they do not lie as Go needs.
        """
        ready = dict(shard)
        for name in uses:
            array, kind = shard.get(name), self.arrays[name]
            if array is None or name in copies or not _as_allocated(array):
                ready[name] = _native.allocate(kind["Shape"], kind["Type"])
                ready[name][...] = 0 if array is None else array
        return ready


def _as_allocated(array: NDArray[Any]) -> bool:
    return array.flags.writeable and array.ctypes.data % 128 == 0


def only(shard: Shard, names: Collection[str]) -> Shard:
    return {name: array for name, array in shard.items() if name in names}


def c_blocks(blocks: Sequence[Block]) -> Any:
    return c_array(abi.Graph, [block.c() for block in blocks])


def split(keys: NDArray[Any], size: int, groups: int, *columns: Any) -> list[Columns]:
    """The rows of the columns, in order, for each value of `keys // size`."""
    order, bounds = np.empty(len(keys), np.int64), np.empty(groups + 1, np.int64)
    arguments = len(keys), packed(keys, np.int32), size, groups, order, bounds
    _native.call("linevec_shard_group", *arguments, n_jobs=1)
    return [tuple(c.take(rows) for c in columns) for rows in np.split(order, bounds[1:-1])]


def join(pieces: Sequence[Columns]) -> Columns:
    return tuple(np.concatenate(column) for column in zip(*pieces, strict=True))


def without_loops(edges: Columns) -> Columns:
    apart = edges[0] != edges[1]
    return edges if apart.all() else tuple(column[apart] for column in edges)


def block_of(job: Job, edges: Columns) -> Block:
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
