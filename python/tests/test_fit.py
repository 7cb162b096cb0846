import signal
import subprocess
import sys
import time

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import linevec
from linevec import LINE, Graph
from linevec._model.settings import defaults

QUICK = {"n_components": 16, "n_edge_samples": 100_000, "random_state": 0}


def planted(n=1200, groups=6, edges=6000, stray=0.2):
    rng = np.random.default_rng(0)
    source, target = rng.integers(n, size=(2, edges))
    target = np.where(rng.random(edges) < stray, target, target - target % groups + source % groups)
    return source, target


@pytest.fixture(scope="module")
def graph():
    return Graph.from_edges(*planted())


def assert_usable(model):
    """Unit rows where a vertex has an edge, and zeros elsewhere."""
    adjacency = model._model.graph.adjacency.astype(bool)
    linked = (adjacency.sum(axis=0) + adjacency.sum(axis=1)) > 0
    np.testing.assert_allclose(np.linalg.norm(model.embedding_, axis=1), linked, atol=1e-5)


@pytest.mark.parametrize("make", [LINE, LINE.paper])
@pytest.mark.parametrize("order", [1, 2, "both"])
def test_communities_are_found(graph, make, order):
    model = make(n_components=32, order=order, n_edge_samples=1_500_000, random_state=0).fit(graph)
    x, y = model.embedding_, model.nodes_ % 6
    assert x.shape == (graph.n_nodes, 32) and x.dtype == np.float32 and x.flags.c_contiguous
    accuracy = LogisticRegression().fit(x[:200], y[:200]).score(x[200:], y[200:])
    assert accuracy > (0.95 if make is LINE else 0.8)
    assert model.loss_curve_[-10:].mean() < model.loss_curve_[:2].mean()
    assert (model.context_ is None) == (order == 1)


@pytest.mark.parametrize("make", [LINE, LINE.paper])
@pytest.mark.parametrize("directed", [False, True])
def test_a_seed_gives_the_same_bits_at_any_n_jobs(make, directed):
    source, target = planted(n=6000, edges=30_000)
    graph = Graph.from_edges(source, target, 1.0 + source % 5, directed=directed)
    first, *others = (make(**QUICK, n_jobs=n).fit(graph) for n in (1, 2, 5))
    for other in others:
        assert other.embedding_.tobytes() == first.embedding_.tobytes()
        assert other.loss_curve_.tolist() == first.loss_curve_.tolist()
    reseeded = make(**QUICK | {"random_state": 1}).fit(graph)
    assert not np.array_equal(reseeded.embedding_, first.embedding_)


def test_the_fitted_values_repeat_the_fit(graph):
    model = LINE(8).fit(graph)
    names = "n_edge_samples learning_rate negative_sharing depth smoothing damping random_state"
    again = LINE(8, **{name: getattr(model, name + "_") for name in names.split()}).fit(graph)
    np.testing.assert_array_equal(again.embedding_, model.embedding_)


def test_paper_has_the_papers_settings(graph):
    model = LINE.paper(n_edge_samples=0, normalize=False).fit(graph)
    assert model.embedding_.shape[1] == 256 and LINE.paper(order=2).n_components == 128
    assert (model.learning_rate_, model.negative_sharing_) == ((0.025, 0.025), 1)
    assert (model.depth_, model.smoothing_, model.damping_) == ((1, 1), (0, 0), 0)
    assert np.abs(model.embedding_).max() == pytest.approx(0.5 / 128, rel=1e-3)
    assert not model.context_.any()


def test_only_ratios_of_weights_matter():
    source, target = np.triu_indices(30, 1)
    source, target = source[::3], target[::3]
    plain = Graph.from_edges(source, target)
    mirrored = Graph.from_edges(np.r_[source, target], np.r_[target, source])
    np.testing.assert_array_equal(*(LINE(**QUICK).fit_transform(g) for g in (plain, mirrored)))


ODD_GRAPHS = {
    "one edge": ([0], [1]),
    "one self-loop": ([0], [0]),
    "only self-loops": (range(50), range(50)),
    "star": ([0] * 3000, range(1, 3001)),
    "star, inwards": (range(1, 3001), [0] * 3000),
    "lone edges": (range(0, 2000, 2), range(1, 2000, 2)),
    "path": (range(999), range(1, 1000)),
    "clique": np.triu_indices(40),
    "repeats": ([0, 0, 1, 0, 2], [1, 1, 0, 0, 1]),
    "zero weights": ([0, 1, 2], [1, 2, 3], [1, 0, 0]),
    "wide weights": (range(61), range(1, 62), 10.0 ** np.arange(-30, 31)),
    "faint component": ([0, 1, 3, 4], [1, 2, 4, 5], [1e30, 1e30, 1e-30, 1e-30]),
}


@pytest.mark.parametrize("name", ODD_GRAPHS)
@pytest.mark.parametrize("directed", [False, True])
def test_odd_graphs_get_real_vectors(name, directed):
    graph = Graph.from_edges(*map(np.array, ODD_GRAPHS[name]), directed=directed)
    for model in LINE(**QUICK), LINE(**QUICK, order=1), LINE(**QUICK, order=2), LINE.paper(**QUICK):
        assert_usable(model.fit(graph))
        assert np.isfinite(model.loss_curve_).all()


@pytest.mark.parametrize(
    "parameters",
    [
        {"n_components": 1, "order": 1},
        {"n_components": 3},
        {"n_components": 100, "negative": 1},
        {"negative": 12, "negative_sharing": 64},
        {"n_edge_samples": 1, "depth": 100},
        {"n_edge_samples": 1e4, "smoothing": (0, 2), "damping": 1},
    ],
)
def test_unusual_parameters_work(graph, parameters):
    assert_usable(LINE(**QUICK | parameters).fit(graph))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("n_components", value) for value in (0, 1, 2.5, "auto", 10**9)),
        *(("order", value) for value in (0, 3, True, "1", [1, 2])),
        *(("n_edge_samples", value) for value in (-1, 0.5, np.inf, 10**30)),
        *(("learning_rate", value) for value in (0, -1, np.nan, np.inf, "fast", (0.1,) * 3)),
        *((name, -1) for name in ("negative", "negative_sharing", "depth", "smoothing", "damping")),
        ("normalize", "yes"),
        ("checkpoint", 3),
        ("n_jobs", 0),
        ("random_state", -1),
        ("verbose", "loud"),
    ],
)
def test_a_bad_parameter_is_named(graph, name, value):
    with pytest.raises(ValueError, match=name):
        LINE(**{name: value}).fit(graph)


def test_the_signature_has_the_defaults_of_go():
    assert LINE().get_params() == defaults()


@pytest.mark.parametrize("rate", [100, 1e30])
@pytest.mark.parametrize("order", [1, 2])
def test_a_diverging_rate_is_an_error_and_keeps_the_last_fit(graph, rate, order):
    model = LINE(**QUICK, order=order).fit(graph)
    before = model.embedding_.copy()
    with pytest.raises(ValueError, match=r"diverged.*learning rate"):
        model.set_params(learning_rate=rate).fit(graph)
    np.testing.assert_array_equal(model.embedding_, before)


def test_vectors_too_large_for_memory_are_refused():
    n = 10_000_000
    huge = sparse.coo_array(([1.0], ([0], [1])), shape=(n, n))
    with pytest.raises(MemoryError, match=r"GiB needed.*fewer columns"):
        LINE(4096).fit(huge)


def test_every_kind_of_input_gives_the_same_fit(tmp_path):
    g = nx.cycle_graph(20)
    path = tmp_path / "edges.csv"
    path.write_text("".join(f"{v},{(v + 1) % 20}\n" for v in g))
    Graph.read(path).save(tmp_path / "saved")
    frozen = np.asfortranarray(nx.to_numpy_array(g))
    frozen.flags.writeable = False
    want = LINE(**QUICK).fit_transform(g)
    for data in path, str(path), tmp_path / "saved", frozen, sparse.csc_matrix(frozen):
        np.testing.assert_array_equal(LINE(**QUICK).fit_transform(data), want)


def test_a_kernel_can_be_forced(graph, monkeypatch, capsys):
    short = QUICK | {"n_edge_samples": 20_000}
    fastest = LINE(**short).fit(graph)
    monkeypatch.setenv("LINEVEC_KERNEL", "go")
    plain = LINE(**short).fit(graph)
    linevec.show_config()
    assert plain.kernel_ == "go" and "kernel: go\n" in capsys.readouterr().out
    np.testing.assert_allclose(plain.embedding_, fastest.embedding_, atol=1e-3)
    monkeypatch.setenv("LINEVEC_KERNEL", "mmx")
    with pytest.raises(ValueError, match=r"LINEVEC_KERNEL.*mmx"):
        LINE().fit(graph)


def test_a_checkpoint_records_the_kernel_that_was_picked(tmp_path, monkeypatch):
    monkeypatch.delenv("LINEVEC_KERNEL", raising=False)
    graph, state = Graph.from_edges([1, 2, 3], [2, 3, 1]), tmp_path / "state"
    model = LINE(8, n_edge_samples=1000, checkpoint=state)
    first, picked = model.fit_transform(graph), model.kernel_
    assert f'"Kernel":"{picked}"'.encode() in state.read_bytes()
    monkeypatch.setenv("LINEVEC_KERNEL", picked)
    np.testing.assert_array_equal(model.fit_transform(graph), first)
    if picked != "go":
        monkeypatch.setenv("LINEVEC_KERNEL", "go")
        with pytest.raises(ValueError, match=f"LINEVEC_KERNEL={picked} resumes it"):
            model.fit(graph)


def test_a_fit_killed_while_it_writes_a_checkpoint_resumes(tmp_path):
    ring = np.arange(50_000)
    graph = Graph.from_edges(ring, np.roll(ring, 1))
    graph.save(tmp_path / "graph")
    state = tmp_path / "state"
    code = (
        "import sys, linevec\n"
        "linevec.LINE(n_edge_samples=10**6, checkpoint=sys.argv[1]).fit(sys.argv[2])"
    )
    with subprocess.Popen([sys.executable, "-c", code, state, tmp_path / "graph"]) as child:
        while child.poll() is None:
            try:
                if any(hidden.stat().st_size for hidden in tmp_path.glob(".linevec-*")):
                    child.send_signal(signal.SIGKILL)
            except FileNotFoundError:  # it was renamed meanwhile
                pass
            time.sleep(0.001)
    assert len(list(tmp_path.iterdir())) > 1

    model = LINE(n_edge_samples=10**6, checkpoint=state)
    first, seed = model.fit_transform(graph), model.random_state_
    assert sorted(path.name for path in tmp_path.iterdir()) == ["graph", "state"]
    np.testing.assert_array_equal(model.fit_transform(graph), first)  # with the recorded seed
    unbroken = LINE(n_edge_samples=10**6, random_state=seed).fit_transform(graph)
    np.testing.assert_array_equal(unbroken, first)
    with pytest.raises(ValueError, match="other settings"):
        model.set_params(negative=3).fit(graph)
    with pytest.raises(FileNotFoundError):
        LINE(n_edge_samples=10**12, checkpoint=tmp_path / "no" / "folder").fit(graph)
