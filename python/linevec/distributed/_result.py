"""A fit whose ids and vectors stay on the workers."""

# mypy: allow-untyped-calls

import uuid
from typing import TYPE_CHECKING, Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import Delayed
from dask.task_spec import Task, TaskRef
from numpy.typing import NDArray

from .._graph.convert import build
from .._graph.graph import Graph, graph_of
from .._graph.ids import Ids
from .._model.fit import _allocate
from .._model.model import Model
from .._model.model_file import portable
from .._model.settings import Settings, layout, parameters
from .._native import calling as _native
from ._blocks import Columns, Job, Shard, join
from ._chain import Chain
from ._edges import Edges
from ._ids import TARGET_SIDE, Members, chained
from ._memory import allocates
from ._training import loss_curve

if TYPE_CHECKING:
    from .._sklearn.estimator import LINE


class ShardedFit:
    """What `fit` returns. The workers hold its data while it or a frame of it is referred to.

    Attributes
    ----------
    parameters : dict
        The value used for each parameter, "auto" and the seed included, and the kernel.
    n_shards, n_rounds : int
    weight : column name or None
        The column that gave the weights.
    loss_curve : array of up to 100 floats
        A sample's mean loss, at even steps through training.
    """

    def __init__(
        self, chain: Chain, edges: Edges, job: Job, settings: Settings, rounds: int, weight: Any
    ) -> None:
        self._chain, self._edges, self._job, self._settings = chain, edges, job, settings
        self.parameters = parameters(job.options)
        self.n_shards, self.n_rounds, self.weight = job.n_shards, rounds, weight
        self.loss_curve = loss_curve(chain)

    def __repr__(self) -> str:
        used = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"<ShardedFit: {self.n_shards} shards, {self.n_rounds} rounds; {used}>"

    def to_dask(self) -> Any:
        """A Dask DataFrame with a partition for each shard.

        Its columns are "node", then "side" if the graph is bipartite, then the embedding's, from
        "line0". If one side's ids are integers and the other's strings, all are given as strings.
        """
        kinds, dim = self._edges.kinds, self._job.options.dim
        pairs = zip(self._edges.members, self._chain.shards(), strict=True)
        parts = [_Partition.of(pair, kinds) for pair in pairs]
        nobody = Members(chained([]), np.empty(0, np.int64))
        meta = _frame(nobody, np.empty((0, dim), np.float32), kinds)
        return dd.from_delayed(parts, meta=meta, verify_meta=False)

    def gather(self) -> LINE:
        """An ordinary fitted `LINE` in this process, graph and all, or MemoryError.

        Its vertices are in order of first appearance, as from `Graph.from_edges`.
        """
        from .._sklearn.estimator import LINE

        edges, job = self._edges, self._job
        shapes = layout(job.options, job.n_shards * job.size)
        needed = 4.0 * sum(np.prod(shape, dtype=float) for shape in shapes.values())
        try:
            _native.check_memory("the gathered model", needed + 40 * edges.sums[1])
        except MemoryError as error:
            raise MemoryError(f"{error}. Write it out with to_dask().to_parquet") from None

        members = edges.cluster.client.gather(edges.members)
        places = np.concatenate([part.places for part in members])
        order, left = places.argsort(), int(np.sum(places < TARGET_SIDE))
        values = chained([part.ids for part in members]).take(order)
        sides = zip((values[:left], values[left:]), edges.kinds, strict=False)
        typed = [side.cast(pa.int64()) if kind == "integers" else side for side, kind in sides]
        ids = Ids.adopt(
            np.concatenate([side.to_numpy() for side in typed]), left * (len(typed) > 1)
        )
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        rows = np.split(rank, np.cumsum([len(part.ids) for part in members])[:-1])
        graph = self._graph(ids, rows)

        arrays = {name: _allocate(shape) for name, shape in layout(job.options, len(ids)).items()}
        for index, own in enumerate(rows):
            shard = self._chain.fetch(index)
            for name, array in arrays.items():
                if name == "whitening":
                    array[...] = shard.whitening
                else:
                    array[own] = getattr(shard, name)[: len(own)]
        fields: dict[str, Any] = {"vertex": arrays["embedding"], "context": None, "whitening": None}
        settings = portable(self._settings, job.options)
        model = Model(settings, job.options, graph, loss_curve=self.loss_curve, **fields | arrays)
        return LINE(**vars(self._settings))._adopt(model)

    def _graph(self, ids: Ids, rows: list[NDArray[np.int32]]) -> Graph:
        directed, pieces = self._edges.directed, []
        for bundle in (bundle for tables in self._edges.grids[1] for bundle in tables):
            for (a, b), block in bundle.result().items():
                source = np.repeat(rows[a], np.diff(block.offsets)[: len(rows[a])])
                target = rows[b][block.targets]
                weight = (
                    np.ones(len(target), np.float32) if block.weights is None else block.weights
                )
                once = slice(None) if directed else source <= target
                pieces.append((source[once], target[once], weight[once]))
        columns: Columns = join(pieces)
        del pieces
        weights = None if (columns[2] == 1).all() else columns[2].astype(np.float64)
        return graph_of(
            build(columns[0], columns[1], weights, ids, directed, self._settings.n_jobs)
        )


class _Partition(Delayed):
    """One shard's frame. It holds the futures, and its task only their keys: a local scheduler
    logs tasks, and would keep the shard on its worker long after the frame was dropped.
    """

    __slots__ = ("futures",)

    @classmethod
    def of(cls, futures: tuple[Any, ...], kinds: tuple[str, ...]) -> _Partition:
        key = f"shard-frame-{uuid.uuid4().hex}"
        task = Task(key, _shard_frame, *(TaskRef(future.key) for future in futures), kinds)
        partition = cls(key, {key: task})
        partition.futures = futures
        return partition


@allocates(1)
def _shard_frame(members: Members, shard: Shard, kinds: tuple[str, ...]) -> Any:
    assert shard.embedding is not None
    return _frame(members, shard.embedding[: len(members.ids)], kinds)


def _frame(members: Members, vectors: NDArray[np.float32], kinds: tuple[str, ...]) -> Any:
    if "strings" in kinds:
        nodes = pd.array(members.ids.cast(pa.large_string()), "string[pyarrow]")
    else:
        nodes = members.ids.to_numpy()
    frame = pd.DataFrame(vectors, columns=[f"line{k}" for k in range(vectors.shape[1])], copy=True)
    if len(kinds) > 1:
        sides = np.where(members.places < TARGET_SIDE, "source", "target")
        frame.insert(0, "side", pd.array(sides, "string"))
    frame.insert(0, "node", nodes)
    return frame
