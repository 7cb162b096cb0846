"""Sharded fits, on a real cluster of worker processes."""

import collections
import gc
import itertools
import os
import threading
import time
from contextlib import nullcontext
from unittest import mock

import dask
import dask.dataframe as dd
import distributed
import numpy as np
import pandas as pd
import pytest

from linevec import LINE, Graph
from linevec._graph.data import Relation
from linevec._model.settings import parameters
from linevec.distributed import _chain, _cluster, _dask, _ids, _input, fit

QUICK = {"n_components": 16, "n_edge_samples": 30_000, "depth": 1, "smoothing": 0, "balance": False}


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    # Or the cluster retires a worker that is restarting 15 s after an earlier kill.
    patience = dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"})
    with patience, cluster, distributed.Client(cluster) as client:
        yield client


def planted(n=400, rows=4000):
    """Vertex v is in community v % 4."""
    rng = np.random.default_rng(0)
    source = rng.integers(n, size=rows)
    jump = np.where(rng.random(rows) < 0.9, 4, 1) * rng.integers(n, size=rows)
    weight = rng.integers(4, size=rows)
    return pd.DataFrame({"source": source, "target": (source + jump) % n, "weight": weight})


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def purity(model, columns=slice(None)):
    vectors = model.embedding_[:, columns]
    vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    nearest = (vectors @ vectors.T - 2 * np.eye(len(vectors))).argmax(axis=1)
    return np.mean(model.nodes_[nearest] % 4 == model.nodes_ % 4)


def sharded(client, edges, settings=None, parts=2, **how):
    model = LINE(**{**QUICK, "random_state": 0, **(settings or {})})
    return fit(model, client, dd.from_pandas(edges, npartitions=parts), **{"n_shards": 2, **how})


def assert_same_graph(model, graph):
    mine = model.graph_
    assert mine.nodes.tolist() == graph.nodes.tolist()
    assert (mine.directed, mine.sides.tolist()) == (graph.directed, graph.sides.tolist())
    assert (mine.adjacency != graph.adjacency).nnz == 0


@pytest.mark.parametrize("n", [1, 2, 3, 4, 7, 12, 32])
def test_every_pair_meets_once_and_one_of_them_stays(n):
    steps = _cluster.tournament(n)
    pairs = sorted(tuple(sorted(p)) for tables in steps for p in tables if len(p) == 2)
    assert pairs == list(itertools.combinations(range(n), 2))
    assert all(sorted(sum(tables, ())) == list(range(n)) for tables in steps)
    for now, then in itertools.pairwise(steps if n % 2 == 0 else []):
        assert all(set(a) & set(b) for a, b in zip(now, then, strict=True))


@pytest.mark.parametrize("n_workers", [2, 3, 5])
@pytest.mark.parametrize("n_shards", [4, 7, 16])
def test_no_worker_keeps_every_shard_wherever_they_are(n_workers, n_shards):
    workers, rng = list("abcde"[:n_workers]), np.random.default_rng(0)
    for holders in ["a"] * n_shards, ["lost"] * n_shards, *rng.choice(workers, (50, n_shards)):
        chosen = _chain.homes([[holder] for holder in holders], workers)
        assert all(len(set(pair)) == min(n_workers - 1, 2) for pair in chosen)
        assert max(collections.Counter(itertools.chain(*chosen)).values()) < n_shards


def test_parquet_to_parquet_and_an_ordinary_model(client, tmp_path):
    edges = planted()
    dd.from_pandas(edges, npartitions=3).to_parquet(tmp_path / "edges")
    estimator = LINE(32, n_edge_samples=100_000, random_state=0)
    result = fit(estimator, client, tmp_path / "edges", n_shards=2)
    assert not hasattr(estimator, "embedding_") and result.weight == "weight"
    model = result.gather()
    graph = Graph.from_edges(edges.source, edges.target, edges.weight)
    alone = estimator.fit(graph)

    assert_same_graph(model, graph)
    assert result.parameters == parameters(alone._model.options)
    assert min(model.depth_) > 1 and min(model.smoothing_) > 0
    assert purity(model) > 0.97
    np.testing.assert_allclose(np.linalg.norm(model.embedding_, axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(model._model.degree, alone._model.degree, rtol=1e-6)
    assert model.loss_curve_[-1] == pytest.approx(alone.loss_curve_[-10:].mean(), rel=0.1)
    drawn = np.sum(result._chain.ask("losses"), axis=0)[:, 0].sum()
    assert drawn == pytest.approx(200_000, rel=0.01)

    result.to_dask().to_parquet(tmp_path / "vectors", write_index=False)
    written = pd.read_parquet(tmp_path / "vectors").set_index("node")
    np.testing.assert_array_equal(written.loc[model.nodes_], model.embedding_)
    frame = result.to_dask()
    lazy = frame.values, frame.to_dask_array(), frame.to_records(), frame.to_bag()
    assert [len(collection.compute()) for collection in lazy] == [400] * 4

    model.save(tmp_path / "model")
    model = LINE.load(tmp_path / "model", mmap=False)
    assert (model.recommend(1, k=5)[0] % 4 == 1).all()
    _, new = model.embed_new([1000] * 3, [2, 6, 10])
    assert model.nodes_[(model.embedding_ @ new[0]).argmax()] % 4 == 2


@pytest.mark.parametrize("order", [1, 2])
def test_each_order_alone(client, order):
    settings = {"order": order, "n_edge_samples": 200_000, "normalize": False}
    result = sharded(client, planted(), settings, n_shards="auto")
    model = result.gather()
    assert result.n_shards == 2
    assert purity(model) > 0.9
    assert (model.context_ is None) == (order == 1)


def test_smoothing_is_that_of_one_machine(client):
    edges = planted()
    settings = {"smoothing": (1, 1), "damping": 0.5, "balance": True}
    model = sharded(client, edges, settings, n_shards=3, directed=True).gather()
    graph = Graph.from_edges(edges.source, edges.target, edges.weight, directed=True)
    assert_same_graph(model, graph)
    smoothed, weighed = model.embedding_, model._model
    model.set_params(warm_start=True, n_edge_samples=0).fit(graph)
    np.testing.assert_allclose(smoothed, model.embedding_, atol=1e-4)
    for name in "degree", "popularity", "discount":
        np.testing.assert_allclose(getattr(weighed, name), getattr(model._model, name), rtol=1e-5)


def test_sides_stay_apart_and_sinks_get_their_neighbours_mean(client):
    edges = pd.DataFrame({"user": [7, 8, 8, 9, 7], "item": ["7", "7", "é", "x", "7"]})
    edges["Count"] = [1.5, 2, 1, 0, 4]
    how = {"source": "user", "target": "item", "directed": True}  # bipartite by its names
    result = sharded(client, edges, {"order": 2, "normalize": False}, **how)
    model = result.gather()
    columns = edges.user, edges.item, edges.Count
    assert_same_graph(model, Graph.from_edges(*columns, directed=True, bipartite=True))
    users = model.vectors([7, 8, 9], "source")
    np.testing.assert_allclose(model.vectors("7", "target"), [5.5, 2, 0] @ users / 7.5, atol=1e-6)
    assert users[:2].any(axis=1).all() and not users[2].any()
    frame = result.to_dask().compute().set_index(["side", "node"])
    np.testing.assert_array_equal(frame.loc["target", "é"], model.vectors("é", "target"))


def test_more_shards_than_vertices_and_an_empty_partition(client):
    edges = pd.DataFrame({"source": ["a", "a", "drop"], "target": ["b", "a", "b"]})
    frame = dd.from_pandas(edges, npartitions=3)
    model = fit(LINE(**QUICK), client, frame[frame.source != "drop"], n_shards=3).gather()
    assert_same_graph(model, Graph.from_edges(["a", "a"], ["b", "a"]))
    np.testing.assert_allclose(np.linalg.norm(model.embedding_, axis=1), 1, rtol=1e-5)


def test_relations_are_mixed_as_on_one_machine(client, tmp_path):
    plays, rng = planted(100, 600), np.random.default_rng(1)
    knows, tags = (pd.DataFrame(rng.integers(100, size=(300, 2)), columns=[*"ab"]) for _ in "12")
    tags["a"] = "tag" + (tags.a % 7).astype(str)
    tables = {
        ("user", "plays", "artist"): plays,
        ("user", "follows", "user"): knows,
        ("tag", "marks", "artist"): tags,
    }
    given = {key: dd.from_pandas(table) for key, table in tables.items()}
    given["tag", "marks", "artist"] = tmp_path / "tags.parquet"
    tags.to_parquet(tmp_path / "tags.parquet")
    how = {"shares": {"plays": 3, "follows": 1, "marks": 0.5}, "directed": ["follows"]}
    result = fit(
        LINE(**QUICK | {"smoothing": (1, 0), "balance": True}), client, given, n_shards=2, **how
    )
    model, graph = result.gather(), Graph.from_relations(tables, **how)
    assert_same_graph(model, graph)
    assert list(result.weight.values()) == ["weight", None, None]
    assert list(model.shares_.values()) == [3, 1, 0.5]
    frame = result.to_dask().compute().set_index(["side", "node"])
    np.testing.assert_array_equal(frame.loc["tag", "tag3"], model.vectors("tag3", "tag"))
    smoothed = model.embedding_
    model.set_params(warm_start=True, n_edge_samples=0).fit(graph)
    np.testing.assert_allclose(smoothed, model.embedding_, atol=1e-4)

    given["user", "follows", "user"] = dd.from_pandas(knows.astype(str))
    with pytest.raises(TypeError, match=r"the user ids must be all.*'follows'.* has strings"):
        fit(LINE(**QUICK), client, given)


def test_a_partition_may_come_back_in_any_order_but_with_the_same_edges(client):
    edges = planted()

    def embed(again):
        """The partition is `again` when it is routed, as after a lost worker."""
        route = _ids.route

        def route_again(job, part, *args):
            return route(
                job, _ids.read(again, 0, part.name, Relation("node", "", "node"), 1), *args
            )

        with mock.patch.object(_ids, "route", route_again) if again is not None else nullcontext():
            return sharded(client, edges, parts=1).gather()

    expected, model = embed(None), embed(edges.sample(frac=1, random_state=0))
    assert_same_graph(model, expected.graph_)
    np.testing.assert_array_equal(model.embedding_, expected.embedding_)
    with pytest.raises(ValueError, match="partition 0 had other edges"):
        embed(edges.assign(target=np.roll(edges.target, 1)))


def busy(client):
    """Whether Go is at work on any worker."""
    return any(client.run(lambda: "linevec" in {t.name for t in threading.enumerate()}).values())


def test_ctrl_c_stops_the_workers(client, monkeypatch):
    def interrupt(chain, shards):
        until(lambda: all(busy(client) and not time.sleep(0.1) for _ in range(3)))
        raise KeyboardInterrupt

    monkeypatch.setattr(_chain.Chain, "_keep", interrupt)
    with pytest.raises(KeyboardInterrupt) as caught:  # which keeps the traceback, as a prompt does
        sharded(client, planted(), {"n_edge_samples": 10**13})
    until(lambda: not busy(client) and not any(client.processing().values()))
    assert caught.traceback


def test_a_result_lost_just_after_it_finished_is_not_waited_for(client, monkeypatch):
    cluster = _chain.Chain(_cluster.Cluster(client)).cluster
    lost = cluster.on("a worker that is gone", int)
    rolls = iter([_dask.roll(client), _dask.Roll({}, [])])
    monkeypatch.setattr(_cluster, "wait", lambda *args, **how: None)  # as if it had finished
    monkeypatch.setattr(_dask, "roll", lambda client: next(rolls))
    with pytest.raises(ConnectionError, match="a worker was lost"):
        cluster.wait([lost])


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"weight": [1, 1, 1, -2]}, ValueError, r"partition 1: edge \(4, 1\): a weight.*-2"),
        ({"weight": [np.nan, 1, 1, 1]}, ValueError, r"edge \(1, 2\): a weight.*nan"),
        ({"weight": list("abcd")}, TypeError, "weight must hold real numbers"),
        ({"weight": [0, 0, 0, 0]}, ValueError, "none with a weight above zero"),
        ({"weight": [1e-40] * 4}, ValueError, "too small"),
        ({"target": [2, 3, None, 1]}, ValueError, r"partition 1: target\[0\] is a missing id"),
        ({"target": list("abcd")}, TypeError, "all signed 64-bit integers or all strings"),
        ({"target": np.arange(4, dtype="u8") + 2**63}, TypeError, r"astype\(str\)"),
        ({"rating": 1, "plays": 1}, ValueError, "(?s)may be weights.*weight="),
        ({"foo": 1.5}, ValueError, 'weight="foo"'),
    ],
)
def test_bad_edges(client, change, error, message):
    edges = pd.DataFrame({"source": [1, 2, 3, 4], "target": [2, 3, 4, 1], **change})
    with pytest.raises(error, match=message):
        sharded(client, edges)


@pytest.mark.parametrize(
    ("settings", "how", "message"),
    [
        ({"warm_start": True}, {}, "warm_start=False"),
        ({"checkpoint": "file"}, {}, "checkpoint=None"),
        ({"depth": 0}, {}, "depth must be"),
        ({"learning_rate": 1000}, {}, "diverged"),
        ({}, {"n_shards": 0}, "n_shards must be"),
        ({}, {"source": "from"}, "source must name one of the columns"),
        ({}, {"source": "target"}, "must differ"),
    ],
)
def test_bad_arguments(client, settings, how, message):
    with pytest.raises(ValueError, match=message):
        sharded(client, planted(), settings, **how)


@pytest.mark.parametrize(
    "extra",
    [
        {},
        {"rating": [1, 2], "timestamp": [5, 6], "note": "text"},
        {"combined_score": [0.5, 2]},
        {"count": [3, 4], "w": [1, 2]},
        {"Weight (kg)": [1, 2], "plays": [3, 4]},
        {"value": "text", "distance": [1, 2]},
    ],
)
def test_weights_are_those_of_graph_read(extra, tmp_path):
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 3], **extra})
    edges.to_csv(tmp_path / "edges.csv", index=False)
    chosen = _input.columns(dd.from_pandas(edges), "source", "target", "auto", None)[0].compute()
    mine = Graph.from_edges(*(chosen[name] for name in chosen))
    assert (mine.adjacency != Graph.read(tmp_path / "edges.csv").adjacency).nnz == 0


def test_no_files(client, tmp_path):
    for path in tmp_path / "*.parquet", tmp_path / "missing":
        with pytest.raises(FileNotFoundError, match=tmp_path.name):
            fit(LINE(), client, path)


def test_a_fit_leaves_nothing_on_the_workers(client):
    earlier = set(client.who_has())  # of frames that this process's scheduler still has in its logs
    frame = sharded(client, planted()).to_dask()[["node", "line0"]].values
    with pytest.raises(ValueError, match="diverged"):
        sharded(client, planted(), {"learning_rate": 1000})
    gc.collect()
    assert len(frame.compute()) == 400  # what is made of the frame alone keeps its shards
    del frame
    gc.collect()
    until(lambda: set(client.who_has()) <= earlier)


def test_shards_too_large_for_a_worker_are_refused(client):
    edges = pd.DataFrame({"source": np.arange(100_000), "target": -np.arange(100_000)})

    def limit(to, dask_worker):
        was, dask_worker.memory_manager.memory_limit = dask_worker.memory_manager.memory_limit, to
        return was

    was = max(client.run(limit, 2**31).values())
    try:
        with pytest.raises(MemoryError, match=r"with 2 shards a task needs.*n_shards=\d+"):
            sharded(client, edges, {"n_components": 4096})
    finally:
        client.run(limit, was)


def reserved(dask_worker):
    return dask_worker.data.offset


def test_a_task_has_room_before_it_allocates(client):
    def task(array):
        data = distributed.get_worker().data
        return data.fast.total_weight, data.offset

    where = {"workers": list(client.nthreads())[:1], "pure": False}
    array = client.submit(np.ones, 1000, **where)
    assert client.submit(_dask.allocates(2)(task), array, **where).result()[0] >= 8000
    held, offset = client.submit(_dask.allocates(1e9)(task), array, **where).result()
    assert (held, offset) == (0, pytest.approx(8e12, rel=0.05))
    assert array.result().sum() == 1000
    assert set(client.run(reserved).values()) == {0}


def test_a_worker_that_stays_paused_is_an_error(client, monkeypatch):
    def pause_at(share, dask_worker):
        manager = dask_worker.memory_manager
        was, manager.memory_pause_fraction = manager.memory_pause_fraction, share
        manager._maybe_pause_or_unpause(dask_worker, manager.memory_limit // 100)
        return was

    monkeypatch.setattr(_cluster, "_PATIENCE", 0.1)
    was = max(client.run(pause_at, 1e-6).values())
    try:
        with pytest.raises(MemoryError, match="has been paused"):
            sharded(client, planted())
    finally:
        client.run(pause_at, was)


def test_dask_can_tell_the_size_of_string_ids(client):
    edges = planted().astype({"source": str, "target": str})
    edges[["source", "target"]] += "é" * 500
    result = sharded(client, edges)
    assert_same_graph(result.gather(), Graph.from_edges(edges.source, edges.target, edges.weight))
    sizes = client.nbytes([part.key for part in result._edges.members], summary=False)
    assert sum(sizes.values()) > 400 * 1000


def test_same_bits_when_everything_is_spilled(client):
    def embed():
        settings = {"depth": (1, 3), "smoothing": (1, 0)}
        return sharded(client, planted(), settings, directed=True).gather().embedding_

    def cache(size, dask_worker):
        was, dask_worker.data.n = dask_worker.data.n, size
        return was

    def written(dask_worker):
        return dask_worker.data.cumulative_metrics["disk-write", "count"]

    expected, before = embed(), sum(client.run(written).values())
    was = max(client.run(cache, _dask.INTERPRETER).values())  # all of which the fit reserves
    try:
        np.testing.assert_array_equal(embed(), expected)
        with pytest.raises(ValueError, match="diverged"):
            sharded(client, planted(), {"learning_rate": 1000})
    finally:
        client.run(cache, was)
    assert sum(client.run(written).values()) > before + 50
    assert set(client.run(reserved).values()) == {0}


def test_same_bits_on_any_workers_and_after_one_is_killed(client, monkeypatch):
    def scale(workers):
        client.cluster.scale(workers)
        until(lambda: len(client.nthreads()) == workers)

    def embed(parts):
        settings = {"depth": (1, 2), "smoothing": (1, 0)}
        result = sharded(client, planted(), settings, parts, n_shards=4)
        copies = [copy for pair in result._chain._copies for copy in pair]
        held = collections.Counter(itertools.chain(*client.who_has(copies).values()))
        lineage = client.run_on_scheduler(
            lambda keys, dask_scheduler: sum(
                len(dask_scheduler.tasks[k].dependencies) for k in keys
            ),
            [copy.key for copy in copies],
        )
        assert lineage == 0
        return result.gather().embedding_, max(held.values())

    expected, most_shards_on_a_worker = embed(2)
    assert most_shards_on_a_worker < 4

    meet, keep, victims, stages = _cluster.Cluster.meet, _chain.Chain._keep, [], []

    def meet_and_kill(cluster, step, *args):
        states = meet(cluster, step, *args)
        if step == 8 and not victims:  # in the second stage
            cluster.wait(states)
            victims.append(cluster.workers[0])
            os.kill(client.run(os.getpid, workers=victims)[victims[0]], 9)
        return states

    with monkeypatch.context() as patch:
        patch.setattr(_cluster.Cluster, "meet", meet_and_kill)
        patch.setattr(_chain.Chain, "_keep", lambda c, s: stages.append(c._reached) or keep(c, s))
        for workers, starts in (2, 2), (3, 1):  # two workers keep no spares
            scale(workers)
            victims.clear()
            stages.clear()
            embedding, most_shards_on_a_worker = embed(2)
            assert victims[0] not in client.nthreads()
            assert stages.count(0) == starts
            assert most_shards_on_a_worker < 4
            np.testing.assert_array_equal(embedding, expected)
            client.wait_for_workers(workers, timeout=120)
            assert set(client.run(reserved).values()) == {0}

    def kill_first(function):
        """Once, kill the worker that a call is about to need."""

        def call(*args, **keywords):
            if not victims:
                victims.append(next(iter(client.nthreads())))
                os.kill(pids[victims[0]], 9)
            return function(*args, **keywords)

        return call

    for owner, name in (_dask, "capacities"), (_chain.Chain, "fetch"):
        client.wait_for_workers(3, timeout=120)
        pids = client.run(os.getpid)
        victims.clear()
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, kill_first(getattr(owner, name)))
            np.testing.assert_array_equal(embed(2)[0], expected)
        assert victims[0] not in client.nthreads()

    client.wait_for_workers(3, timeout=120)
    scale(1)
    np.testing.assert_array_equal(embed(5)[0], expected)
