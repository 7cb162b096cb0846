"""The way in: checking the arguments, and the steps of a sharded fit in order."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

import dask.dataframe as dd
import numpy as np
from distributed import Client

from .. import _config, _native
from .._settings import _AUTO, Settings, _count, _flag
from . import _edges, _finishing, _training
from ._blocks import Job
from ._chain import Chain
from ._cluster import await_workers
from ._memory import MAX_SHARDS, headroom
from ._result import ShardedFit

if TYPE_CHECKING:
    from .._estimator import LINE

_WEIGHT_NAMES = ("weight", "w", "wt", "value", "count", "strength", "frequency")


def fit(
    model: LINE,
    client: Client,
    edges: Any,
    *,
    source: Any = "source",
    target: Any = "target",
    weight: Any = "auto",
    directed: bool = False,
    bipartite: bool = False,
    n_shards: int | str = "auto",
) -> ShardedFit:
    """Embed a graph on a cluster. No process holds all of its edges or all of its vectors.

    Parameters
    ----------
    model : LINE
        Gives the parameters, and is not changed. `n_jobs` is the threads of one task, by default
        all of its worker's. `checkpoint` and `warm_start` are refused.
    client : distributed.Client
        Every worker needs linevec installed.
    edges : Dask DataFrame, or Parquet files as a path, a glob or a list
        Repeated edges add their weights.
    source, target : column names
        Ids are all 64-bit integers or all strings; on a bipartite graph, within each side.
    weight : column name, None or "auto", default "auto"
        "auto" takes a column with a usual name for weights, as `Graph.read` does.
    directed, bipartite : bool, default False
    n_shards : int or "auto", default "auto"
        "auto" is two for each worker, or more if their memory needs it. With the same shards and
        kernel, a seed gives the same bits on any number of workers.

    Returns
    -------
    ShardedFit
    """
    settings = _settings_of(model)
    if not isinstance(client, Client) or client.asynchronous:
        raise TypeError(f"client must be a synchronous distributed.Client, got {client!r:.200}")
    flags = _flag("directed", directed), _flag("bipartite", bipartite)
    count = _count("n_shards", n_shards, 1, MAX_SHARDS, auto=True)
    frame = _columns(_as_frame(edges), source, target, weight)
    options = settings.options()
    await_workers(client)
    options.kernel = _common_kernel(client).encode()

    with client.as_current(), headroom(client):
        graph = _edges.shard(client, frame, *flags, None if count == _AUTO else count, settings)
        vertices, entries, total, fanout = graph.sums
        shape = int(vertices), int(entries), fanout / total, bipartite
        _native.call_quick("linevec_shard_resolve", *shape, options)
        job = Job(options, graph.cluster.n_shards, graph.size, settings.n_jobs)
        rounds = _training.count_rounds(job, vertices, len(graph.cluster.steps))
        chain = Chain(graph.cluster)
        _training.train(chain, graph, job, rounds, settings.verbose)
        _finishing.finish(chain, graph.grids[0], job)
        return ShardedFit(chain, graph, job, settings, rounds)


def _settings_of(model: LINE) -> Settings:
    from .._estimator import LINE  # here, so that workers never import scikit-learn

    if not isinstance(model, LINE):
        raise TypeError(f"model must be a LINE, got {type(model).__name__}")
    settings = model._settings()
    if settings.warm_start:
        raise ValueError("a sharded fit cannot continue from another: set warm_start=False")
    if settings.checkpoint is not None:
        raise ValueError(
            "a sharded fit keeps its progress on the workers, not in a file: set checkpoint=None"
        )
    return settings


def _as_frame(edges: Any) -> Any:
    if isinstance(edges, dd.DataFrame):
        return edges
    if isinstance(edges, (str, os.PathLike)):
        return dd.read_parquet(os.fspath(edges))
    paths = isinstance(edges, (list, tuple)) and [isinstance(p, (str, os.PathLike)) for p in edges]
    if paths and all(paths):
        return dd.read_parquet(list(map(os.fspath, edges)))
    raise TypeError(
        f"edges must be a Dask DataFrame or the paths of Parquet files, got {type(edges).__name__}"
    )


def _columns(frame: Any, source: Any, target: Any, weight: Any) -> Any:
    names, wanted = list(frame.columns), {"source": source, "target": target}
    if isinstance(weight, str) and weight == "auto":
        others = [name for name in names if name not in wanted.values()]
        found = [name for name in others if str(name).lower() in _WEIGHT_NAMES]
        found = [name for name in found if name.lower() == "weight"] or found
        if len(found) > 1:
            raise ValueError(f"the weights could be any of {found}: pass weight=")
        weight = found[0] if found else None
    if weight is not None:
        wanted["weight"] = weight
    for role, name in wanted.items():
        if np.ndim(name) or names.count(name) != 1:
            raise ValueError(f"{role} must name one of the columns {names!r:.400}, got {name!r}")
    if len(set(wanted.values())) < len(wanted):
        raise ValueError(f"the columns must differ, got {wanted}")
    return frame[list(wanted.values())]


def _kernels() -> list[str]:
    forced = os.environ.get("LINEVEC_KERNEL")
    return [_config.kernel()] if forced else _config._describe()["kernels"].split()


def _common_kernel(client: Client) -> str:
    """The fastest kernel that every worker runs, so that placement cannot change the result."""
    mine, theirs = _kernels(), client.run(_kernels)
    for name in mine:
        if all(name in kernels for kernels in theirs.values()):
            return name
    raise ValueError(
        f"LINEVEC_KERNEL leaves no kernel in common: the client has {mine}, the workers {theirs}"
    )
