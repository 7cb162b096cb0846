"""The way in: checking the arguments, and the steps of a sharded fit in order."""

from collections.abc import Mapping
from typing import Any

from distributed import Client

from .. import _native
from .._model.settings import Settings
from . import _dask, _edges, _input, _mixing, _stages, _training
from ._chain import Chain
from ._cluster import Cluster
from ._result import ShardedFit
from ._sizing import MAX_SHARDS
lazy from .._sklearn.estimator import LINE, settings_of


def fit(
    model: LINE,
    client: Client,
    edges: Any,
    *,
    source: Any = "source",
    target: Any = "target",
    weight: Any = "auto",
    directed: Any = False,
    bipartite: bool | None = None,
    shares: Mapping[Any, float] | None = None,
    n_shards: int | str = "auto",
) -> ShardedFit:
    """Embed a graph on a cluster. No process holds all of its edges or all of its vectors.

    Parameters
    ----------
    model : LINE
        Gives the parameters, and is not changed. `n_jobs` is the threads of one task, by default
        all of its worker's. `checkpoint` and `warm_start` are refused.
    client : distributed.Client
        The scheduler and every worker need linevec installed.
    edges : Dask DataFrame, or Parquet files as a path, a glob or a list
        Repeated edges add their weights. For several relations, a dict of these, keyed as in
        `Graph.from_relations`. The first two columns of each are then its ends.
    source, target : column names
        Ids are all signed 64-bit integers or all strings; on a bipartite graph, within each side.
    weight : column name, None or "auto", default "auto"
        "auto" chooses by the columns' names, as `Graph.read` does.
    directed : bool, default False
        With several relations, the names of those whose direction counts.
    bipartite : bool or None, default None
        None makes the graph bipartite if the two columns' names are of two kinds of thing, such as
        "userId" and "movieId", as in `Graph.read`.
    shares : dict from relations to numbers, optional
        As in `Graph.from_relations`.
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
    count = None if n_shards == "auto" else _native.check_count("n_shards", n_shards)
    if count is not None and count > MAX_SHARDS:
        raise ValueError(f"n_shards must be at most {MAX_SHARDS}, got {n_shards}")
    frames = _input.frames(edges, source, target, weight, directed, bipartite, shares)
    weights = {r.key: [*frame.columns, None][2] for r, frame in frames.items()}
    cluster, options = Cluster(client), settings.options()
    options.kernel = _common_kernel(client).encode()

    with client.as_current(), _dask.headroom(client), cluster.cancelling():
        graph, job = _edges.shard(cluster, frames, count, options, settings.n_jobs)
        grids = graph.parts[0].grids
        if len(frames) > 1:
            graph, job, grids = _mixing.mix(cluster, graph, job)
        job, (training, *finishing), shards = _stages.until_training(cluster, job, grids)
        chain = Chain(cluster)
        trained = _training.train(chain, job, grids, training, shards, settings.verbose)
        _stages.advance(chain, job, grids, [training.done, *finishing])
    used = weights if isinstance(edges, Mapping) else weights.popitem()[1]
    return ShardedFit(chain, graph, job, settings, used, *trained)


def _settings_of(model: LINE) -> Settings:
    if not isinstance(model, LINE):
        raise TypeError(f"model must be a LINE, got {type(model).__name__}")
    settings = settings_of(model)
    if settings.warm_start:
        raise ValueError("a sharded fit cannot continue from another: set warm_start=False")
    if settings.checkpoint is not None:
        raise ValueError(
            "a sharded fit keeps its progress on the workers, not in a file: set checkpoint=None"
        )
    return settings


def _common_kernel(client: Client) -> str:
    """The fastest kernel that every worker runs, so that placement cannot change the result."""
    mine, theirs = _native.kernels(), _dask.despite_losses(client.run, _native.kernels)
    for name in mine:
        if all(name in kernels for kernels in theirs.values()):
            return name
    raise ValueError(
        f"LINEVEC_KERNEL leaves no kernel in common: the client has {mine}, the workers {theirs}"
    )
