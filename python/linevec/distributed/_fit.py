"""The way in: checking the arguments, and the steps of a sharded fit in order."""

import os
from typing import TYPE_CHECKING, Any

from distributed import Client

from .. import _native
from .._model.settings import Settings
from .._native import config as _config
from . import _edges, _finishing, _input, _training
from ._blocks import Job
from ._chain import Chain
from ._cluster import await_workers
from ._memory import MAX_SHARDS, despite_losses, headroom
from ._result import ShardedFit

if TYPE_CHECKING:
    from .._sklearn.estimator import LINE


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
        The scheduler and every worker need linevec installed.
    edges : Dask DataFrame, or Parquet files as a path, a glob or a list
        Repeated edges add their weights.
    source, target : column names
        Ids are all signed 64-bit integers or all strings; on a bipartite graph, within each side.
    weight : column name, None or "auto", default "auto"
        "auto" chooses by the columns' names, as `Graph.read` does.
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
    flags = _native.check_flag("directed", directed), _native.check_flag("bipartite", bipartite)
    count = None if n_shards == "auto" else _native.check_count("n_shards", n_shards)
    if count is not None and count > MAX_SHARDS:
        raise ValueError(f"n_shards must be at most {MAX_SHARDS}, got {n_shards}")
    frame = _input.columns(_input.as_frame(edges), source, target, weight)
    options = settings.options()
    await_workers(client)
    options.kernel = _common_kernel(client).encode()

    with client.as_current(), headroom(client):
        graph = _edges.shard(client, frame, *flags, count, settings)
        vertices, entries, total, fanout = graph.sums
        shape = int(vertices), int(entries), fanout / total, bipartite
        _native.call_quick("linevec_shard_resolve", *shape, options)
        job = Job(options, graph.cluster.n_shards, graph.size, settings.n_jobs)
        rounds = _training.count_rounds(job, vertices, len(graph.cluster.steps))
        chain = Chain(graph.cluster)
        _training.train(chain, graph, job, rounds, settings.verbose)
        _finishing.finish(chain, graph.grids[0], job)
        return ShardedFit(chain, graph, job, settings, rounds, [*frame.columns, None][2])


def _settings_of(model: LINE) -> Settings:
    from .._sklearn.estimator import LINE  # here, so that workers never import scikit-learn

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


def _kernels() -> list[str]:
    forced = os.environ.get("LINEVEC_KERNEL")
    return [_config.kernel()] if forced else _config._describe()["kernels"].split()


def _common_kernel(client: Client) -> str:
    """The fastest kernel that every worker runs, so that placement cannot change the result."""
    mine, theirs = _kernels(), despite_losses(client.run, _kernels)
    for name in mine:
        if all(name in kernels for kernels in theirs.values()):
            return name
    raise ValueError(
        f"LINEVEC_KERNEL leaves no kernel in common: the client has {mine}, the workers {theirs}"
    )
