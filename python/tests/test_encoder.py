import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from linevec import LINE, Graph, NodeEncoder
from linevec._sklearn import encoder_cache as _encoder_cache

RNG = np.random.default_rng(0)
SOURCE = RNG.integers(0, 60, 600)
TARGET = RNG.integers(0, 20, 600) * 3 + SOURCE % 3
GRAPH = Graph.from_edges(SOURCE, TARGET)  # three groups: the ids modulo 3
SIDED = Graph.from_edges(SOURCE, TARGET, bipartite=True)
USERS = pd.DataFrame({"user": range(60), "age": RNG.random(60), "label": np.arange(60) % 3})
PAIRS = pd.DataFrame({"u": [5, 0, 5], "v": [7, 7, 59]})


def line(**overrides):
    return LINE(**{"n_components": 8, "n_edge_samples": 20_000, "random_state": 0} | overrides)


@pytest.fixture(autouse=True, scope="module")
def one_blas_thread():
    """On a busy machine, BLAS threads make these tiny regressions several times slower."""
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def trained(monkeypatch):
    """The embedders that are really trained."""
    NodeEncoder.clear_cache()
    calls, fit = [], LINE.fit
    monkeypatch.setattr(LINE, "fit", lambda self, X: calls.append(self) or fit(self, X))
    return calls


def search(encoder, n_jobs=None):
    grid = {
        "nodeencoder__embedder__order": [1, 2, "both"],
        "logisticregression__alpha": [0.1, 1, 10],
    }
    pipe = make_pipeline(encoder, LogisticRegression())
    return GridSearchCV(pipe, grid, scoring="neg_log_loss", n_jobs=n_jobs, error_score="raise").fit(
        USERS[["user"]], USERS["label"]
    )


@pytest.mark.parametrize("random_state", [0, np.random.RandomState(0)])
def test_a_search_trains_each_embedding_once(random_state, trained):
    found = search(NodeEncoder(line(random_state=random_state), GRAPH))
    assert len(trained) == 3
    assert (found.predict(USERS[["user"]]) == USERS.label).all()


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_a_parallel_search_gives_the_serial_result(backend, trained, tmp_path):
    with joblib.parallel_backend(backend):
        parallel = search(NodeEncoder(line(), GRAPH, memory=tmp_path), n_jobs=2)
    assert len(trained) == {"threading": 3, "loky": 0}[backend]  # the refit finds a worker's model
    serial = search(NodeEncoder(line(), GRAPH))
    scores = [found.cv_results_["mean_test_score"] for found in (parallel, serial)]
    np.testing.assert_allclose(*scores, rtol=1e-5)


def test_what_counts_as_the_same_fit(trained, monkeypatch):
    def trains(embedder, graph=GRAPH):
        before = len(trained)
        encoder = NodeEncoder(embedder, graph, handle_unknown="zeros").fit([[0]])
        assert encoder.embedder_.n_jobs == embedder.n_jobs
        return len(trained) > before

    assert trains(line())
    assert not trains(line(n_jobs=1, verbose=False), Graph.from_edges(SOURCE, TARGET))
    assert trains(line(random_state=1))
    assert trains(line(), Graph.from_edges(SOURCE + 1, TARGET + 1))
    assert trains(line(), Graph.from_edges(SOURCE, TARGET, SOURCE + 1))
    assert trains(line(random_state=None))
    assert trains(line(random_state=None))
    with pytest.raises(ValueError, match="n_jobs"):
        trains(line(n_jobs=0))
    monkeypatch.setattr(_encoder_cache, "kernel", lambda: "another")
    assert trains(line())


def test_the_result_is_that_of_a_fresh_clone():
    used = line(warm_start=True).fit(GRAPH)
    before = used.embedding_.copy()
    np.testing.assert_array_equal(NodeEncoder(used, GRAPH).fit([[0]]).embedder_.embedding_, before)
    np.testing.assert_array_equal(used.embedding_, before)


def test_a_shared_model_cannot_be_changed():
    first, second = (NodeEncoder(line(), GRAPH).fit(PAIRS) for _ in range(2))
    expected = second.transform(PAIRS)
    assert np.shares_memory(first.embedder_.embedding_, second.embedder_.embedding_)
    for array in first.embedder_.embedding_, first.embedder_.context_, first.embedder_.loss_curve_:
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    first.transform(PAIRS)[:] = 0
    first.embedder_.set_params(warm_start=True).fit(GRAPH)
    np.testing.assert_array_equal(second.transform(PAIRS), expected)
    np.testing.assert_array_equal(clone(second).fit_transform(PAIRS), expected)


def test_the_cache_is_bounded(trained, monkeypatch):
    def count_after(*seeds):
        for seed in seeds:
            NodeEncoder(line(random_state=seed), GRAPH).fit([[0]])
        return len(trained)

    monkeypatch.setattr(_encoder_cache, "_MAX_MODELS", 2)
    assert count_after(0, 1, 0, 2, 0) == 3
    assert count_after(1) == 4
    monkeypatch.setattr(_encoder_cache, "_MAX_BYTES", 1)
    assert count_after(3, 3) == 5
    assert len(_encoder_cache._models) == 1


def test_threads_wait_for_one_fit_and_outlive_its_failure(monkeypatch, trained):
    fit, failures, start = LINE.fit, [MemoryError()], threading.Barrier(4)

    def fail_once(self, X):
        if failures:
            raise failures.pop()
        return fit(self, X)

    def work():
        start.wait()
        NodeEncoder(line(), GRAPH).fit([[0]])

    monkeypatch.setattr(LINE, "fit", fail_once)
    with ThreadPoolExecutor(4) as pool:
        errors = [job.exception() for job in [pool.submit(work) for _ in range(4)]]
    assert (errors.count(None), len(trained)) == (3, 1)


def test_memory_outlasts_the_cache(tmp_path, trained):
    expected = NodeEncoder(line(), GRAPH).fit_transform(PAIRS)
    NodeEncoder(line(), GRAPH, memory=tmp_path).fit(PAIRS)
    NodeEncoder.clear_cache()
    trained.clear()
    mapped = joblib.Memory(str(tmp_path), mmap_mode="r", verbose=0)
    got = NodeEncoder(line(n_jobs=1), GRAPH, memory=mapped).fit_transform(PAIRS)
    np.testing.assert_array_equal(got, expected)
    assert not trained


def test_a_frozen_model_never_retrains(trained):
    model = line(random_state=None).fit(GRAPH)
    pipe = make_pipeline(NodeEncoder(FrozenEstimator(model)), LogisticRegression())
    assert cross_val_score(pipe, USERS[["user"]], USERS.label).min() == 1
    assert len(trained) == 1
    expected = pipe[0].fit_transform(PAIRS)
    model.fit(GRAPH)
    np.testing.assert_array_equal(pipe[0].transform(PAIRS), expected)


@pytest.mark.parametrize("combine", ["concat", "hadamard", "mean", "l1", "l2"])
def test_edge_features(combine):
    encoder = NodeEncoder(line(), GRAPH, combine=combine)
    got = encoder.fit_transform(pd.DataFrame({"u": SOURCE, "v": TARGET}))
    u, v = map(line().fit(GRAPH).vectors, (SOURCE, TARGET))
    expected = {"hadamard": u * v, "mean": (u + v) / 2, "l1": abs(u - v), "l2": (u - v) ** 2}
    np.testing.assert_array_equal(got, expected.get(combine, np.hstack([u, v])))
    names = encoder.get_feature_names_out()
    assert (len(names), got.dtype) == (got.shape[1], np.float32)
    assert names[-1] == ("v_7" if combine == "concat" else f"u_v_{combine}_7")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_beside_other_columns(library):
    frame = import_module(library).DataFrame(USERS.to_dict("list"))
    expected = line().fit(GRAPH).vectors(range(60))
    alone = NodeEncoder(line(), GRAPH).set_output(transform=library).fit_transform(frame[["user"]])
    np.testing.assert_array_equal(alone.to_numpy(), expected)
    columns = make_column_transformer(
        (NodeEncoder(line(), GRAPH), ["user"]),
        (StandardScaler(), ["age"]),
        verbose_feature_names_out=False,
    )
    out = columns.set_output(transform=library).fit_transform(frame)
    assert type(out) is type(frame)
    assert list(out.columns) == [*(f"user_{at}" for at in range(8)), "age"]
    np.testing.assert_array_equal(out.to_numpy()[:, :8], expected)


def test_ids_keep_their_types():
    big = 2**60 + 1
    graph = Graph.from_edges([7, "x", (1, 2), big], ["x", (1, 2), big, big - 1])
    expected = line().fit(graph).vectors([7, "x", big, (1, 2)]).reshape(2, -1)
    rows = [[7, "x"], [big, (1, 2)]]
    for table in rows, pd.DataFrame(rows), pd.DataFrame(rows).to_numpy():
        np.testing.assert_array_equal(NodeEncoder(line(), graph).fit_transform(table), expected)


@pytest.mark.parametrize("dtype", [object, str, "string[python]", "category"])
def test_text_columns(dtype):
    graph = Graph.from_edges(["a", "NA"], ["NA", "é"])
    frame = pd.DataFrame({"id": ["é", None, "NA"]}, dtype=dtype)
    out = NodeEncoder(line(), graph, handle_unknown="zeros").fit_transform(frame)
    np.testing.assert_array_equal(out[::2], line().fit(graph).vectors(["é", "NA"]))
    assert not out[1].any()


def test_an_unknown_id_is_named_before_training(trained):
    encoder = NodeEncoder(line(), GRAPH)
    with pytest.raises(ValueError, match=r"^unknown id 99 \(column 'v', row 1; unknown in 2 of 3"):
        encoder.fit(PAIRS.assign(v=[1, 99, 98]))
    assert not trained
    with pytest.raises(NotFittedError):
        encoder.transform(PAIRS)
    with pytest.raises(ValueError, match=r"an id is missing: None or NaN \(column 'v', row 2"):
        encoder.fit(PAIRS.assign(v=[1, 2, None]))
    with pytest.raises(KeyError, match="the integer 5, not the string '5'"):
        encoder.fit(PAIRS).transform(PAIRS.astype(str))


def test_zeros_for_unknown_and_missing_ids():
    encoder = NodeEncoder(line(), GRAPH, handle_unknown="zeros")
    out = encoder.fit_transform(pd.DataFrame({"u": [99, 3, None]}))
    assert out.any(axis=1).tolist() == [False, True, False]
    with pytest.warns(UserWarning, match="not the string '3'"):
        assert not encoder.transform(pd.DataFrame({"u": ["3"]})).any()


def test_each_column_has_its_side():
    model = line().fit(SIDED)
    got = NodeEncoder(line(), SIDED, side=["target", "source"]).fit_transform([[7, 7]])
    np.testing.assert_array_equal(
        got[0], [*model.vectors(7, "target"), *model.vectors(7, "source")]
    )
    with pytest.raises(ValueError, match="each column's side"):
        NodeEncoder(line(), SIDED).fit([[7, 7]])


def test_added_nodes_reach_a_fitted_pipeline_and_nothing_else(trained):
    pipe = make_pipeline(NodeEncoder(line(), GRAPH), LogisticRegression())
    other = clone(pipe).fit(USERS[["user"]], USERS.label)
    pipe.fit(USERS[["user"]], USERS.label)
    pipe[0].add_nodes(["a", "a", 2, 5], [1, 4, 100, 100]).add_nodes(["b", "b"], [0, 3], [1, 2])
    asked = pd.DataFrame({"user": ["a", 100, "b", 4]})
    assert pickle.loads(pickle.dumps(pipe)).predict(asked).tolist() == [1, 2, 0, 1]
    pipe[0].add_nodes(["a", "a"], [2, 5])
    assert pipe.predict(asked).tolist() == [2, 2, 0, 1]
    assert len(trained) == 1
    for unaware in other, pipe.fit(USERS[["user"]], USERS.label):
        with pytest.raises(KeyError, match="unknown id 'a'"):
            unaware.predict(asked)


def test_an_edge_to_an_added_node_places_nothing_and_erases_nothing():
    encoder = NodeEncoder(line(), GRAPH).fit([[0]]).add_nodes(["a"], [1])
    before = encoder.transform([["a"]])
    with pytest.warns(UserWarning, match="no known neighbour"):
        encoder.add_nodes(["b"], ["a"])
    np.testing.assert_array_equal(encoder.transform([["a"]]), before)
    with pytest.raises(KeyError, match="unknown id 'b'"):
        encoder.transform([["b"]])


def test_added_nodes_keep_their_sides():
    encoder = NodeEncoder(line(), SIDED, side=["source", "target"]).fit([[0, 0]])
    encoder.add_nodes([100, 100, 2, 5], [1, 4, 100, 100])
    user = encoder.embedder_.embed_new([100, 100], [1, 4], side="source")[1]
    item = encoder.embedder_.embed_new([2, 5], [100, 100], side="target")[1]
    np.testing.assert_array_equal(encoder.transform([[100, 100]]), np.hstack([user, item]))


def test_an_added_id_may_not_hide_behind_the_other_side():
    graph = Graph.from_edges(SOURCE, TARGET + 100, bipartite=True)
    encoder = NodeEncoder(line(), graph).fit([[0, 100]]).add_nodes([99, 101], [100, 100])
    assert encoder.transform([[99, 100]]).all()
    with pytest.raises(ValueError, match="101 is on both sides"):
        encoder.transform([[101, 100]])


@pytest.mark.parametrize(
    ("options", "X", "error", "message"),
    [
        ({"graph": None}, [[0]], ValueError, "FrozenEstimator"),
        ({"embedder": StandardScaler()}, [[0]], TypeError, "must be a LINE"),
        ({"embedder": FrozenEstimator(LINE())}, [[0]], NotFittedError, "not fitted"),
        ({"combine": "sum"}, [[0, 1]], ValueError, "got 'sum'"),
        ({"combine": "l1"}, [[0]], ValueError, "needs 2 columns of ids, got 1"),
        ({"handle_unknown": "ignore"}, [[0]], ValueError, "got 'ignore'"),
        ({"side": "left"}, [[0]], ValueError, "got 'left'"),
        ({"side": ["source"]}, [[0, 1]], ValueError, "each of the 2 columns"),
        ({"memory": 3}, [[0]], ValueError, "memory"),
        ({}, USERS.user, ValueError, r'df\[\["id"\]\]'),
        ({}, [[0], [0, 1]], ValueError, "differ in length"),
    ],
)
def test_refusals(options, X, error, message):
    with pytest.raises(error, match=message):
        NodeEncoder(**{"embedder": line(), "graph": GRAPH} | options).fit(X)
