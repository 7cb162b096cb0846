"""A fit whose ids and vectors stay on the workers."""

# mypy: allow-untyped-calls

import math
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from dask.delayed import delayed
from numpy.typing import NDArray

from .. import _native
from .._graph.convert import build
from .._graph.graph import graph_of
from .._graph.id_list import IdList
from .._graph.ids import Ids
from .._model.fit import allocate
from .._model.model_file import portable
from .._model.settings import Settings, layout, parameters
from ._chain import Chain
from ._cluster import Grid
from ._dask import allocates
from ._edges import Edges
from ._ids import Members, chained
from ._shards import Columns, Job, Shard, join

lazy from .._sklearn.estimator import LINE, with_model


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
        self,
        chain: Chain,
        edges: Edges,
        job: Job,
        settings: Settings,
        weight: Any,
        rounds: int,
        loss_curve: NDArray[np.float64],
    ) -> None:
        self._chain, self._edges, self._job, self._settings = chain, edges, job, settings
        self.parameters, self.weight = parameters(job.options), weight
        self.n_shards, self.n_rounds, self.loss_curve = job.n_shards, rounds, loss_curve

    def __repr__(self) -> str:
        used = ", ".join(f"{name}={value!r}" for name, value in self.parameters.items())
        return f"<ShardedFit: {self.n_shards} shards, {self.n_rounds} rounds; {used}>"

    def to_dask(self) -> Any:
        """A Dask DataFrame with a partition for each shard.

        Its columns are "node", then "side" if the graph has types, then the embedding's, from
        "line0". If some types have integer ids and others strings, all are given as strings.
        """
        job, text = self._job, "strings" in self._edges.kinds.values()
        pairs = zip(self._edges.members, self._chain.shards(), strict=True)
        parts = [delayed(_shard_frame, pure=False)(job, text, *pair) for pair in pairs]
        nobody = Members(pa.chunked_array([], pa.int64()), np.empty(0, np.int64))
        vectors = np.empty((0, job.options.dim), np.float32)
        meta = _frame(job, text, dict.fromkeys(job.types, nobody), vectors)
        return dd.from_delayed(parts, meta=meta, verify_meta=False)

    def gather(self) -> LINE:
        """An ordinary fitted `LINE` in this process, graph and all, or MemoryError.

        Its vertices are in order of first appearance, as from `Graph.from_edges`.
        """
        edges, job, settings = self._edges, self._job, self._settings
        shapes = layout(job.options, job.n_shards * job.rows)
        needed = 4 * sum(map(math.prod, shapes.values())) + 40 * edges.entries
        try:
            _native.check_memory("the gathered model", needed)
        except MemoryError as error:
            raise MemoryError(f"{error}. Write it out with to_dask().to_parquet") from None

        ids, rows = _number(job, self._chain.cluster.loosely().gather(edges.members))
        source, target, weights = _columns(edges.grids[False], rows, job.directed)
        weighed = None if (weights == 1).all() else weights.astype(np.float64)
        graph = graph_of(build(source, target, weighed, ids, job.directed, settings.n_jobs))
        del source, target, weights, weighed

        model = allocate(portable(settings, job.options), job.options, graph)
        model.loss_curve = self.loss_curve
        for index, own in enumerate(rows):
            shard = self._chain.fetch(index)
            for name in shapes:
                if name == "whitening":
                    getattr(model, name)[...] = shard[name]
                else:
                    getattr(model, name)[own[own >= 0]] = shard[name][own >= 0]
        return with_model(LINE(**vars(settings)), model)


def _number(job: Job, members: list[dict[str, Members]]) -> tuple[Ids, NDArray[np.int32]]:
    """All the ids, and for each row of each shard its row among them, or -1 for a spare one."""
    lists: list[IdList] = []
    rows = np.full((job.n_shards, job.rows), -1, np.int32)
    for side, size in job.types.items():
        parts = [shard[side] for shard in members]
        order = np.concatenate([part.places for part in parts]).argsort()
        used = np.arange(size) < np.array([len(part.ids) for part in parts])[:, None]
        rows[:, job.first_row(side) :][:, :size][used] = order.argsort() + sum(map(len, lists))
        lists.append(IdList(chained([part.ids for part in parts]).take(order).to_numpy()))
    return Ids.joined(lists, job.types if job.bipartite else ()), rows


def _columns(grid: Grid, rows: NDArray[np.int32], directed: bool) -> Columns:
    """The sources, targets and weights of the edges in some blocks."""
    pieces = []
    for bundle in (bundle for tables in grid for bundle in tables):
        for (a, b), block in bundle.result().items():
            source, target = rows[a].repeat(np.diff(block.offsets)), rows[b][block.targets]
            weight = np.ones(len(target), np.float32) if block.weights is None else block.weights
            once = slice(None) if directed else source <= target
            pieces.append((source[once], target[once], weight[once]))
    return join(pieces)


@allocates(1)
def _shard_frame(job: Job, text: bool, members: dict[str, Members], shard: Shard) -> Any:
    return _frame(job, text, members, shard["embedding"])


def _frame(job: Job, text: bool, members: dict[str, Members], vectors: NDArray[Any]) -> Any:
    ids = {side: members[side].ids for side in job.types}
    rows = np.concatenate([job.first_row(side) + np.arange(len(ids[side])) for side in ids])
    columns = [f"line{k}" for k in range(vectors.shape[1])]
    frame = pd.DataFrame(vectors[rows], columns=columns, copy=False)
    if job.bipartite:
        frame.insert(0, "side", pd.array(np.repeat([*ids], [*map(len, ids.values())]), "string"))
    nodes = chained([part.cast(pa.large_string()) if text else part for part in ids.values()])
    frame.insert(0, "node", pd.array(nodes, "string[pyarrow]") if text else nodes.to_numpy())
    return frame
