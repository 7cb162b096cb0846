import copy
import mmap
import os
import pickle
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp
from sklearn.base import clone

from linevec import Graph
from linevec._graph.graph import as_graph, data_of, graph_of

MATRIX = np.array([[1, 2, 0, 0], [2, 0, 3, 0], [0, 3, 0, 0], [0, 0, 0, 0]])


@pytest.fixture
def graph():
    return Graph.from_edges(["a", "b", "é"], ["b", "é", "é"], [1, 2.5, 3])


def assert_same(a, b):
    assert repr(a.nodes.tolist()) == repr(b.nodes.tolist())
    assert (a.directed, a.sides.tolist()) == (b.directed, b.sides.tolist())
    assert np.array_equal(a.adjacency.toarray(), b.adjacency.toarray())


@pytest.mark.parametrize(
    "make",
    [
        np.array,
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        lambda m: m.astype(object),
        lambda m: m.astype(">f2"),
        lambda m: sp.csr_matrix(m).todense(),
        sp.csr_matrix,
        *(getattr(sp, f"{name}_array") for name in ("bsr", "coo", "csc", "dia", "dok", "lil")),
    ],
)
def test_from_adjacency(make):
    for matrix, directed in (MATRIX, False), (np.tril(MATRIX), True), (MATRIX * [1, 2, 3, 4], True):
        graph = Graph.from_adjacency(make(matrix))
        assert (graph.directed, graph.nodes.tolist()) == (directed, [0, 1, 2, 3])
        assert np.array_equal(graph.adjacency.toarray(), matrix)


def test_a_matrix_is_neither_changed_nor_shared():
    data, columns = np.array([100, 0, 100, 1], np.int8), np.array([1, 0, 1, 0], np.int32)
    matrix = sp.csr_array((data, columns, [0, 3, 4]), shape=(2, 2))
    graph = Graph.from_adjacency(matrix, nodes=["x", "y"])
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([100, 0, 100, 1], [1, 0, 1, 0])
    matrix.data[:] = matrix.indices[:] = 0
    assert graph.adjacency.toarray().tolist() == [[0, 200], [1, 0]]


def test_rounding_does_not_make_a_matrix_directed():
    graph = Graph.from_adjacency([[0, 0.3], [0.3 * (1 + 2e-7), 0]])
    assert not graph.directed
    assert graph.adjacency[0, 1] == graph.adjacency[1, 0]


@pytest.mark.parametrize(
    ("index", "columns", "ids"),
    [
        (["a", "b"], ["b", "a"], ["a", "b"]),
        ([10, 20], ["20", "10"], [10, 20]),
        (["10", "20"], [20, 10], ["10", "20"]),
        (None, ["1", "0"], [0, 1]),
        ([1, 0], None, [1, 0]),
    ],
)
def test_a_frame_is_matched_by_its_labels(index, columns, ids):
    graph = Graph.from_adjacency(pd.DataFrame([[5, 0], [0, 0]], index, columns))
    assert_same(graph, Graph.from_edges(ids[:1], ids[1:], [5], directed=True))


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([[0, 5], [0, 0]], columns=["a", "b"]),
        pd.DataFrame([[0, 5], [0, 0]], index=["a", "b"]),
        pl.DataFrame({"a": [0, 0], "b": [5, 0]}),
        pa.table({"a": [0, 0], "b": [5, 0]}),
    ],
)
def test_the_labels_of_one_axis_serve_both(frame):
    assert_same(Graph.from_adjacency(frame), Graph.from_edges(["a"], ["b"], [5], directed=True))


@pytest.mark.parametrize(("users", "items"), [("ab", "bc"), ([0, 1], [1, 2])])
def test_a_crosstab_is_not_square(users, items):
    table = pd.crosstab(np.array(list(users)), np.array(list(items)))
    with pytest.raises(ValueError, match=r"the column .* is not among .*bipartite=True"):
        Graph.from_adjacency(table)
    expected = Graph.from_edges(list(users), list(items), bipartite=True)
    assert_same(Graph.from_adjacency(table, bipartite=True), expected)


@pytest.mark.parametrize("make", [np.array, sp.csr_matrix, sp.coo_array, pd.DataFrame])
def test_users_by_items(make):
    matrix = make(np.array([[1, 0, 2], [0, 0, 3]]))
    for nodes in None, (["ann", "bo"], [7, 8, 9]):
        users, items = nodes or ([0, 1], [0, 1, 2])
        ends = [users[0], users[0], users[1]], [items[0], items[2], items[2]]
        expected = Graph.from_edges(*ends, [1, 2, 3], bipartite=True, nodes=(users, items))
        assert_same(Graph.from_adjacency(matrix, nodes, bipartite=True), expected)
    with pytest.raises(ValueError, match="2 rows and 3 columns, got 2 and 1 ids"):
        Graph.from_adjacency(matrix, ([1, 2], [1]), bipartite=True)


@pytest.mark.parametrize(
    ("matrix", "nodes", "message"),
    [
        (np.ones((3, 2)), None, r"square matrix, got shape \(3, 2\).*from_edges"),
        (np.array([["ann", "bo"]] * 3), None, r"Graph\.from_edges.*Graph\.from_adjacency"),
        (np.zeros((2, 2)), None, "no edges"),
        (np.ones((2, 2)), ["a"], "each of the matrix's 2 rows"),
        ([[0, -1], [1, 0]], ["a", "b"], r"edge \('a', 'b'\).*negative"),
        (sp.csr_array([[0, np.nan], [1, 0]]), None, "NaN"),
        (sp.coo_array((2**40, 2**40)), None, "at most 2,147,483,647 vertices"),
    ],
)
def test_bad_matrices(matrix, nodes, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_adjacency(matrix, nodes)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_from_networkx(kind):
    g = kind()
    g.add_nodes_from(["alone", (0, 1), 7, "7"])
    g.add_edges_from([(7, (0, 1), {"weight": 2}), ((0, 1), 7), (7, (0, 1)), ("7", "7")])
    for weight in "weight", None:
        graph = Graph.from_networkx(g, weight)
        assert (graph.nodes.tolist(), graph.directed) == (list(g), g.is_directed())
        assert np.array_equal(graph.adjacency.toarray(), nx.to_numpy_array(g, weight=weight))
    with pytest.raises(ValueError, match="no edge has the attribute 'wieght'"):
        Graph.from_networkx(g, "wieght")


def test_counts_agree_with_networkx():
    g = nx.Graph(np.random.default_rng(0).integers(0, 30, (300, 2)).tolist())
    graph = Graph.from_networkx(g)
    assert nx.number_of_selfloops(g) > 3
    assert (graph.n_nodes, graph.n_edges) == (len(g), g.number_of_edges())


def test_repr(graph):
    assert repr(graph) == "<Graph: 3 nodes, 3 edges, undirected, weighted, ids ['a', 'b', 'é']>"


def test_immutable_and_shared(graph):
    assert copy.copy(graph) is copy.deepcopy(graph) is clone(graph, safe=False) is graph
    with pytest.raises(AttributeError, match="immutable"):
        graph.n_edges = 0
    with pytest.raises(ValueError, match="read-only"):
        graph.nodes[0] = "z"
    graph.adjacency.data[:] = 0
    assert graph.adjacency.sum() == 10


def test_pickle(graph):
    before = pickle.dumps(graph)
    copied = pickle.loads(before)
    assert_same(copied, graph)
    assert (data_of(copied).fingerprint, copied.n_edges) == (
        data_of(graph).fingerprint,
        graph.n_edges,
    )
    assert pickle.dumps(graph) == before


VARIANTS = [
    ([1, 2], [2, 3], None, {}),
    ([1, 2], [2, 3], [1, 2], {}),
    ([1, 2], [2, 3], None, {"directed": True}),
    ([1, 2], [2, 3], None, {"bipartite": True}),
    ([1, 2], [2, 4], None, {}),
    (["1", "2"], ["2", "3"], None, {}),
    ([(1, "a"), b"2"], [b"2", 2**70], None, {}),
]


def test_fingerprints_differ():
    graphs = [Graph.from_edges(*columns, **options) for *columns, options in VARIANTS]
    graphs += [Graph.from_edges([frozenset([k])], [lambda: 0]) for k in (1, 2)]
    assert len({data_of(graph).fingerprint for graph in graphs}) == len(graphs)


@pytest.mark.parametrize("variant", VARIANTS)
def test_save_and_load(variant, tmp_path):
    graph = Graph.from_edges(*variant[:3], **variant[3])
    graph.save(tmp_path / "g")
    assert_same(as_graph(tmp_path / "g"), graph)
    loaded = Graph.load(tmp_path / "g", mmap=True)
    assert_same(loaded, graph)
    assert data_of(loaded).fingerprint == data_of(graph).fingerprint
    owner = data_of(loaded).targets
    while isinstance(owner, np.ndarray):
        owner = owner.base
    assert isinstance(owner.obj, mmap.mmap)


def test_version_1_file(graph):
    assert_same(Graph.load(Path(__file__).parent / "data" / "version1.graph"), graph)


def test_ids_that_a_file_cannot_hold(tmp_path):
    with pytest.raises(TypeError, match=r"got the frozenset frozenset\(\{1\}\)"):
        Graph.from_edges([frozenset([1])], [2]).save(tmp_path / "g")
    assert not os.listdir(tmp_path)


def test_reading_integers_imports_neither_pandas_nor_scipy(tmp_path):
    (tmp_path / "edges").write_text("1 2\n2 3\n")
    code = (
        "import sys, linevec; graph = linevec.Graph.read(sys.argv[1]); repr(graph);"
        "rows = linevec._graph.graph.data_of(graph).ids.rows([3]);"
        "print(rows, {'pandas', 'pyarrow', 'scipy'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", code, tmp_path / "edges"], text=True)
    assert output == "[2] set()\n"


def test_densify_is_equation_9():
    graph = Graph.from_edges(["a", "b", "b"], ["b", "c", "d"], [2, 3, 1], directed=True)
    assert graph.densify(2).adjacency.toarray()[0].tolist() == [0, 2, 2 * 3 / 4, 0]
    assert graph.densify(10**30).adjacency.toarray()[0].tolist() == [0, 2, 2 * 3 / 4, 2 * 1 / 4]
    assert_same(graph.densify(1), graph)
    for bad in 0, 2.5, True:
        with pytest.raises(ValueError, match="min_neighbors must be an integer of at least 1"):
            graph.densify(bad)


def test_reconstruct_adds_self_loops():
    graph = Graph.from_edges(["a", "b"], ["b", "c"], [10, 30], directed=True)
    assert graph_of(
        data_of(graph).derive("linevec_reconstruct", 2, 3)
    ).adjacency.toarray().tolist() == [
        [1, 10, 10],
        [0, 4, 30],
        [0, 0, 3],
    ]
