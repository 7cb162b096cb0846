"""A fit whose ids and vectors stay on the workers."""

# mypy: allow-untyped-calls

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from .. import _native
from .._graph.convert import build
from .._graph.data import Relation
from .._graph.graph import graph_of
from .._graph.id_list import IdList
from .._graph.ids import Ids
from .._graph.relations import assemble
from .._model.fit import allocate
from .._model.model_file import portable
from .._model.settings import Settings, layout, parameters
from ._chain import Chain
from ._dask import allocates, delayed_on
from ._edges import Edges, Part
from ._ids import Members, chained
from ._shards import Job, Shard, join
lazy from .._sklearn.estimator import LINE, with_model


class ShardedFit:
    """What `fit` returns. The workers hold its data while it or a frame of it is referred to.

    A scheduler in the client's process, as LocalCluster's is, also holds a computed frame's
    shards until it has sent each worker another thousand messages.

    Attributes
    ----------
    parameters : dict
        The value used for each parameter, "auto" and the seed included, and the kernel.
    n_shards, n_rounds : int
    weight : column name or None
        The column that gave the weights. With several relations, a dict of these.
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
        job, edges = self._job, self._edges
        frame = partial(_frame, job, bool(edges.types), edges.text)
        pairs = zip(edges.members, self._chain.shards(), strict=True)
        parts = [delayed_on(partial(_shard_frame, frame), *pair) for pair in pairs]
        nobody = Members(pa.chunked_array([], pa.int64()), np.empty(0, np.int64))
        vectors = np.empty((0, job.options.dim), np.float32)
        meta = frame(dict.fromkeys(job.types, nobody), vectors)
        # With verify_meta=False, Dask loses the partitions on the way to an array or a bag.
        return dd.from_delayed(parts, meta=meta)

    def gather(self) -> LINE:
        """An ordinary fitted `LINE` in this process, graph and all, or MemoryError.

        Its vertices are in order of first appearance, as from `Graph.from_edges`.
        """
        edges, job, settings = self._edges, self._job, self._settings
        entries = sum(part.entries for part in edges.parts)
        shapes = layout(job.options, job.n_shards * job.rows)
        needed = 4 * sum(map(math.prod, shapes.values())) + 40 * entries
        try:
            _native.check_memory("the gathered model", needed)
        except MemoryError as error:
            raise MemoryError(f"{error}. Write it out with to_dask().to_parquet") from None

        ids, rows = _number(job, edges.types, self._chain.cluster.loosely().gather(edges.members))
        tables = [
            _table(*pair, ids, rows) for pair in zip(edges.relations, edges.parts, strict=True)
        ]
        if edges.relations[0].name:
            graph = graph_of(assemble(ids, edges.relations, tables, settings.n_jobs))
        else:
            graph = graph_of(build(*tables[0], ids, job.directed, settings.n_jobs))
        del tables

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


def _number(
    job: Job, types: tuple[str, ...], members: list[dict[str, Members]]
) -> tuple[Ids, NDArray[np.int32]]:
    """All the ids, and for each row of each shard its row among them, or -1 for a spare one."""
    lists: list[IdList] = []
    rows = np.full((job.n_shards, job.rows), -1, np.int32)
    for side, size in job.types.items():
        parts = [shard[side] for shard in members]
        order = np.concatenate([part.places for part in parts]).argsort()
        used = np.arange(size) < np.array([len(part.ids) for part in parts])[:, None]
        rows[:, job.first_row(side) :][:, :size][used] = order.argsort() + sum(map(len, lists))
        lists.append(IdList(chained([part.ids for part in parts]).take(order).to_numpy()))
    return Ids.joined(lists, types), rows


def _table(relation: Relation, part: Part, ids: Ids, rows: Any) -> tuple[Any, Any, Any]:
    """The sources, targets and weights of a relation's edges."""
    pieces, rising = [], ids.index(relation.source) <= ids.index(relation.target)
    ordered = np.less_equal if rising else np.greater
    for bundle in (bundle for tables in part.grids[False] for bundle in tables):
        for (a, b), block in bundle.result().items():
            source, target, weights = block.columns()
            source, target = rows[a][source], rows[b][target]
            # Without direction an edge has two entries. Between two types, one leaves its source.
            once = slice(None) if part.directed else ordered(source, target)
            pieces.append((source[once], target[once], weights[once]))
    source, target, weights = join(pieces)
    return source, target, None if (weights == 1).all() else weights.astype(np.float64)


@allocates(1)
def _shard_frame(frame: Callable[..., Any], members: dict[str, Members], shard: Shard) -> Any:
    return frame(members, shard["embedding"])


def _frame(job: Job, typed: bool, text: bool, members: dict[str, Members], vectors: Any) -> Any:
    ids = {side: members[side].ids for side in job.types}
    rows = np.concatenate([job.first_row(side) + np.arange(len(ids[side])) for side in ids])
    columns = [f"line{k}" for k in range(vectors.shape[1])]
    frame = pd.DataFrame(vectors[rows], columns=columns, copy=False)
    if typed:
        frame.insert(0, "side", pd.array(np.repeat([*ids], [*map(len, ids.values())]), "string"))
    nodes = chained([part.cast(pa.large_string()) if text else part for part in ids.values()])
    frame.insert(0, "node", pd.array(nodes, "string[pyarrow]") if text else nodes.to_numpy())
    return frame
