"""What a worker holds: blocks of edges, and shards of vectors.

Every shard is padded to the same number of rows, `size`, and row r of shard s is vertex
`s * size + r` of the whole graph. Dask may run a task again, so none changes its arguments.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from distributed import get_worker
from numpy.typing import NDArray

from .. import _native
from .._graph.columns import packed
from .._model.fit import _allocate
from .._model.model import Vectors
from .._model.settings import layout
from .._native import abi

Columns = tuple[NDArray[Any], ...]


class Block(NamedTuple):
    """The edges from one shard to another, in compressed sparse row form."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    weights: NDArray[np.float32] | None

    def c(self) -> abi.Graph:
        arrays = [None if a is None else packed(a, a.dtype) for a in self]
        return abi.Graph(len(self.offsets) - 1, *arrays, directed=True)


Blocks = dict[tuple[int, int], Block]


class Shard(NamedTuple):
    """One shard's rows of the model's arrays, and the state of its fit."""

    vertex: Vectors
    context: Vectors | None
    degree: Vectors
    losses: NDArray[np.float64]  # for each step: samples, those with a known loss, its total
    idle: NDArray[np.bool_] | None = None  # for each order, the rows that have no vector yet
    embedding: Vectors | None = None
    whitening: Vectors | None = None


class Stage(IntEnum):
    """LINEVEC_STAGE_*."""

    START = 0
    FIND_CENTRE = 1
    CENTRE = 2
    FIND_WHITENING = 3
    FINISH = 4


class Job(NamedTuple):
    """What all the tasks of a fit have in common."""

    options: abi.Options
    n_shards: int
    size: int
    n_jobs: int | None

    def call(self, name: str, *args: object) -> None:
        _native.call(f"linevec_shard_{name}", *args, n_jobs=threads(self.n_jobs))

    def seed(self, *keys: int) -> int:
        """63 bits that depend on the fit's seed and the keys alone."""
        sequence = np.random.SeedSequence(self.options.seed, spawn_key=keys)
        return int(sequence.generate_state(1, np.uint64)[0]) >> 1

    def orders(self) -> dict[int, slice]:
        """The columns of each order that is trained, by its index in the options."""
        second = layout(self.options, 1).get("context", (1, 0))[1]
        first = self.options.dim - second
        columns = {0: slice(0, first), 1: slice(first, first + second)}
        return {index: span for index, span in columns.items() if span.stop > span.start}

    def damped(self, degree: Vectors, starting: bool) -> NDArray[np.float64]:
        """What each vertex counts for, as a neighbour or as the start of a sample."""
        factor, damping = np.empty(len(degree)), float(self.options.damping)
        self.call("damp", len(degree), packed(degree, np.float32), damping, starting, factor)
        return factor

    def model(self, shard: Shard, seed: int = 0) -> abi.Model:
        """The shard as a linevec_model. Arrays that it lacks so far are never touched."""
        dim = self.options.dim
        embedding, whitening = shard.embedding, shard.whitening
        given = (
            np.empty_like(shard.vertex) if embedding is None else embedding,
            *shard[:3],
            np.empty((dim + 1, dim), np.float32) if whitening is None else whitening,
        )
        arrays = [None if a is None else packed(a, np.float32) for a in given]
        c = abi.Model(self.options, len(shard.degree), *arrays)
        c.options.seed = seed
        return c


def threads(n_jobs: int | None) -> int:
    """By default a task uses all of its worker's threads, since a worker has few tasks at once."""
    return int(get_worker().state.nthreads) if n_jobs is None else n_jobs


def fresh(array: Vectors) -> Vectors:
    """A copy that Go may write to, aligned as training likes it."""
    copy = _allocate(array.shape)
    copy[...] = array
    return copy


def group(keys: NDArray[Any], size: int, groups: int) -> Columns:
    """A stable order by `keys // size`, and where each group starts and ends in it."""
    order, bounds = np.empty(len(keys), np.int64), np.empty(groups + 1, np.int64)
    arguments = len(keys), packed(keys, np.int32), size, groups, order, bounds
    _native.call("linevec_shard_group", *arguments, n_jobs=1)
    return order, bounds


def split(keys: NDArray[Any], size: int, groups: int, *columns: NDArray[Any]) -> list[Columns]:
    """The rows of the columns, for each value of `keys // size`."""
    order, bounds = group(keys, size, groups)
    return [tuple(c.take(rows) for c in columns) for rows in np.split(order, bounds[1:-1])]


def join(pieces: Sequence[Columns]) -> Columns:
    return tuple(np.concatenate(column) for column in zip(*pieces, strict=True))
