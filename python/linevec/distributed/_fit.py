"""The way in: checking the arguments, and the steps of a sharded fit in order."""

from functools import partial
from typing import Any

from distributed import Client

from .. import _native
from .._graph.data import Relation
from .._graph.ids import NODE, SIDES
from .._model.settings import Settings
from .._native import abi
from . import _dask, _edges, _input, _stages, _training
from ._chain import Chain
from ._cluster import Cluster
from ._result import ShardedFit
from ._shards import only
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
    directed: bool = False,
    bipartite: bool | None = None,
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
    directed : bool, default False
    bipartite : bool or None, default None
        None makes the graph bipartite if the two columns' names are of two kinds of thing, such as
        "userId" and "movieId", as in `Graph.read`.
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
    frame, bipartite = _input.columns(_input.as_frame(edges), source, target, weight, bipartite)
    ends = SIDES if bipartite else (NODE, NODE)
    relation = Relation(ends[0], "", ends[1], _native.check_flag("directed", directed))
    cluster, options = Cluster(client), settings.options()
    options.kernel = _common_kernel(client).encode()

    with client.as_current(), _dask.headroom(client), cluster.cancelling():
        graph, job = _edges.shard(cluster, frame, relation, count, options, settings.n_jobs)
        job, plan = job.ask(abi.PLAN_CENSUS, {})
        shards = _stages.run(cluster, job, graph.grids, _stages.listed(plan), [{}] * job.n_shards)
        census = cluster.gather(cluster.each(partial(only, names=["census"]), shards[:1]))[0]
        job, plan = job.ask(abi.PLAN_FIT, census)
        stages = _stages.listed(plan)
        at = next(stage.place for stage in stages if stage.kind == "training")

        # Until there are vectors the shards are small, and Dask can rebuild them by itself.
        shards = _stages.run(cluster, job, graph.grids, stages[:at], shards)
        chain = Chain(cluster)
        trained = _training.train(chain, job, graph.grids, stages[at], shards, settings.verbose)
        _stages.advance(chain, job, graph.grids, [stages[at].done, *stages[at + 1 :]])
        return ShardedFit(chain, graph, job, settings, [*frame.columns, None][2], *trained)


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
