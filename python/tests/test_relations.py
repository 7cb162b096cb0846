import datetime
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse as sp

from linevec import Graph
from linevec._graph.graph import data_of
from linevec._graph.union import union

PLAYS, KNOWS = ("user", "plays", "artist"), ("user", "knows", "user")
LIKES, TAGGED = ("user", "likes", "artist"), ("artist", "tagged", "tag")


def edges(graph, relation):
    """A relation's weights, by the ids at the two ends."""
    data = data_of(graph) if isinstance(graph, Graph) else graph
    source, target, weights = data.edges(data.relation(relation))
    pairs = zip(data.ids.values[source].tolist(), data.ids.values[target].tolist(), strict=True)
    return dict(zip(pairs, np.ones(len(source)) if weights is None else weights, strict=True))


def members(graph, side):
    return graph.nodes[graph.sides == side].tolist()


def written(path, text):
    path.write_text(text)
    return path


COLUMNS = {"u": [0, 0, 1], "a": [0, 2, 2], "note": ["x", "y", "z"], "count": [1, 2, 3]}
TABLES = {
    "pandas": lambda _: pd.DataFrame(COLUMNS),
    "polars": lambda _: pl.DataFrame(COLUMNS),
    "arrow": lambda _: pa.table(COLUMNS),
    "unnamed": lambda _: pd.DataFrame([[0, 0, 1], [0, 2, 2], [1, 2, 3]]),
    "tuple": lambda _: ([0, 0, 1], np.array([0, 2, 2]), [1, 2, 3]),
    "matrix": lambda _: sp.csr_array([[1, 0, 2], [0, 0, 3]]),
    "path": lambda folder: written(folder / "plays.txt", "0 0 1\n0 2 2\n1 2 3\n"),
    "graph": lambda _: Graph.from_edges([0, 0, 1], [0, 2, 2], [1, 2, 3], bipartite=True),
}


@pytest.mark.parametrize("make", TABLES.values(), ids=TABLES)
def test_every_kind_of_table(make, tmp_path):
    graph = Graph.from_relations(
        {KNOWS: ([5, 1], [1, 0]), PLAYS: make(tmp_path), TAGGED: ([2, 9], ["jazz", "pop"])}
    )
    assert edges(graph, "plays") == {(0, 0): 1, (0, 2): 2, (1, 2): 3}
    assert edges(graph, KNOWS) == {(5, 1): 1, (1, 0): 1}
    assert edges(graph, "tagged") == {(2, "jazz"): 1, (9, "pop"): 1}
    assert (members(graph, "user"), members(graph, "tag")) == ([5, 1, 0], ["jazz", "pop"])
    assert (graph.n_edges, graph.directed, graph.bipartite) == (7, False, False)


def test_one_relation_is_a_bipartite_graph():
    ends = ["a", "b", "a"], [7, 7, 8]
    graph, sides = Graph.from_relations({PLAYS: ends}), Graph.from_edges(*ends, bipartite=True)
    assert graph.bipartite and graph.nodes.tolist() == sides.nodes.tolist()
    assert (graph.adjacency != sides.adjacency).nnz == 0
    assert sides.sides.tolist() == ["source", "source", "target", "target"]


def test_relations_between_the_same_types_stay_apart():
    tables = {PLAYS: ([1, 1], [7, 8], [2, 3]), LIKES: ([1, 2], [8, 8]), KNOWS: ([2], [1])}
    built = Graph.from_relations(tables, directed="knows")
    for graph in built, pickle.loads(pickle.dumps(built)):
        assert edges(graph, "plays") == {(1, 7): 2, (1, 8): 3}
        assert edges(graph, "likes") == {(1, 8): 1, (2, 8): 1}
        expected = [[0, 0, 2, 4], [1, 0, 0, 1], [2, 0, 0, 0], [4, 1, 0, 0]]
        assert (graph.adjacency.toarray().tolist(), graph.directed) == (expected, True)
    assert repr(built).endswith("user:plays:artist, user:likes:artist, user:knows:user>")


def test_a_symmetric_matrix_has_each_edge_once():
    matrix = sp.csr_array([[1, 2], [2, 0]])
    assert edges(Graph.from_relations({KNOWS: matrix}), "knows") == {(0, 0): 1, (0, 1): 2}
    assert len(edges(Graph.from_relations({KNOWS: matrix}, directed=[KNOWS]), "knows")) == 3


def test_ids_in_text_files_take_the_kind_of_their_type(tmp_path):
    graph = Graph.from_relations(
        {
            PLAYS: written(tmp_path / "a", "1 7\n2 abba\n"),
            KNOWS: ([1], [2]),
            TAGGED: written(tmp_path / "b", "7 1\n"),
        }
    )
    assert graph.nodes.tolist() == [1, 2, "7", "abba", 1]


def test_ids_in_parquet_keep_their_type(tmp_path):
    pd.DataFrame({"user": ["1"], "artist": [7]}).to_parquet(tmp_path / "p")
    assert Graph.from_relations({PLAYS: tmp_path / "p"}).nodes.tolist() == ["1", 7]


def test_fingerprints_tell_relations_and_shares_apart():
    one, other = ([1], [7]), ([1], [8])
    graphs = [
        Graph.from_relations({PLAYS: ([1, 1], [7, 8], [1, 0]), LIKES: other}),
        Graph.from_relations({PLAYS: ([1, 1], [7, 8], [0, 1]), LIKES: one}),
        Graph.from_relations({PLAYS: one, LIKES: other}, {"likes": 2}),
    ]
    assert len({data_of(graph).fingerprint for graph in graphs}) == 3


@pytest.mark.parametrize(
    ("tables", "options", "message"),
    [
        ({}, {}, "must be a dict"),
        ({"plays": ([1], [2])}, {}, "key must be three names.*'plays'"),
        ({PLAYS: ([], [])}, {}, "'plays'.* has no edges"),
        ({PLAYS: pd.DataFrame({"u": [], "a": []})}, {}, "'plays'.* has no edges"),
        ({PLAYS: ([1], [2], [0]), KNOWS: ([1], [2])}, {}, "'plays'.* has no edges"),
        ({PLAYS: np.ones((2, 2))}, {}, "'plays'.* a table must be"),
        (
            {PLAYS: pd.DataFrame([[1, 2, 3, 4]])},
            {},
            r"columns \[2, 3\] holds weights: pass a tuple",
        ),
        ({PLAYS: ([1, None], [2, 3])}, {}, r"'plays'.* source\[1\] is a missing id"),
        ({PLAYS: ([1], [2], [-1])}, {}, r"edge \(1, 2\) of the types user and artist.*negative"),
        ({PLAYS: ([7], [1]), KNOWS: (["7"], ["8"])}, {}, "'user'.* integer 7 and the string '7'"),
        ({PLAYS: ([1], [2])}, {"shares": {"play": 1}}, "shares .*'play'.* one of 'plays'"),
        ({PLAYS: ([1], [2])}, {"shares": {"plays": 0}}, "share of 'plays' must be a positive"),
        ({PLAYS: ([1], [2])}, {"directed": ["knows"]}, "directed .*'knows'"),
        ({PLAYS: ([1], [2])}, {"directed": True}, "directed must list relations"),
    ],
)
def test_bad_relations(tables, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Graph.from_relations(tables, **options)


def test_union_keeps_each_types_order():
    old = Graph.from_relations({PLAYS: ([1], ["a"]), LIKES: ([2], ["a"]), TAGGED: (["a"], [0])})
    more = Graph.from_relations({LIKES: ([3, 2], ["b", "a"])})
    both = union(data_of(old), data_of(more), None)
    assert both.ids.values.tolist() == [1, 2, 3, "a", "b", 0]
    assert edges(both, "likes") == {(2, "a"): 2, (3, "b"): 1}
    assert (edges(both, "plays"), edges(both, "tagged")) == ({(1, "a"): 1}, {("a", 0): 1})
    with pytest.raises(ValueError, match=r"must be of the relation .* but are of a plain graph"):
        union(data_of(old), data_of(Graph.from_edges([1], [2])), None)


@pytest.mark.parametrize("options", [{}, {"directed": True}, {"bipartite": True}])
def test_union_is_the_graph_of_both_tables(options):
    rows = np.random.default_rng(0).integers(0, 12, (2, 40))
    parts = (data_of(Graph.from_edges(*part, **options)) for part in (rows[:, :9], rows[:, 9:]))
    both, whole = union(*parts, None), Graph.from_edges(*rows, **options)
    tidy = lambda found: {(k if options else tuple(sorted(k))): w for k, w in found.items()}  # noqa: E731
    assert tidy(edges(both, None)) == tidy(edges(whole, None))


DAY = datetime.date(2020, 1, 1)
PEOPLE = {
    "id": ["a", "b", "c", "new"],
    "city": ["Oslo", None, "", "Oslo"],
    "likes": [["x", "y"], [], None, ["y", None]],
    "age": [30, 20, None, 30],
    "paid": [True, False, None, None],
    "born": [None, DAY, None, None],
}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_attributes_of_every_kind(make):
    base, frame = Graph.from_edges(["b", "a"], ["a", "c"]), make(PEOPLE)
    for ids in "id", frame["id"]:
        graph = base.with_attributes(frame, ids)
        assert list(dict.fromkeys(graph.sides)) == ["node", *list(PEOPLE)[1:]]
        assert members(graph, "node") == ["b", "a", "c", "new"]
        assert set(edges(graph, "links")) == {("b", "a"), ("a", "c")}
        assert set(edges(graph, "city")) == {("a", "Oslo"), ("new", "Oslo")}
        assert set(edges(graph, "likes")) == {("a", "x"), ("a", "y"), ("new", "y")}
        assert set(edges(graph, "age")) == {("a", 30), ("b", 20), ("new", 30)}
        assert set(edges(graph, "paid")) == {("a", True), ("b", False)}
        assert set(edges(graph, "born")) == {("b", 1577836800)}


def test_numbers_are_binned_by_quantile_and_categories_are_not():
    numbers = np.arange(100)
    frame = pd.DataFrame({"size": numbers**3 / 2, "code": pd.Categorical(numbers % 20)})
    frame["half"] = pd.cut(numbers, [-1, 49, 99])
    graph = Graph.from_edges(numbers[:-1], numbers[1:]).with_attributes(frame)
    assert members(graph, "half") == ["(-1, 49]", "(49, 99]"]
    assert set(edges(graph, "size")) == {(k, (k // 10 * 10) ** 3 / 2) for k in range(100)}
    assert members(graph, "code") == list(range(20))


def test_attributes_of_two_types_and_of_two_matrices():
    graph = Graph.from_edges([7, 8], [7, 7], bipartite=True)
    for side in "source", "target":
        graph = graph.with_attributes(pd.DataFrame({"land": ["no"]}, [7]), side=side)
    graph = graph.with_attributes(sp.csr_array([[0, 0.5], [2, 0]]), side="source")
    graph = graph.with_attributes(sp.csr_array([[1]]), [8], "source")
    kinds = ["source", "target", "land", "target.land", "attributes", "attributes2"]
    assert list(dict.fromkeys(graph.sides)) == kinds
    assert edges(graph, "attributes") == {(7, 1): 0.5, (8, 0): 2}


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (pd.DataFrame({"c": ["x", "y"]}), {}, r"ids=range\(2\)"),
        (pd.DataFrame({"c": ["x"]}), {}, "1 rows for 2 vertices: pass ids="),
        (pd.DataFrame({"c": ["x"]}), {"ids": [0, 1]}, "each of the 1 rows, got 2"),
        (pd.DataFrame({"c": ["x"]}), {"ids": "id"}, "names no column"),
        (pd.DataFrame({"c": ["x"]}), {"ids": ["1"]}, "integer 1 and the string '1'"),
        (pd.DataFrame({"c": ["x"]}), {"ids": [5]}, "none of the attributes' ids"),
        (pd.DataFrame({"c": [None]}), {"ids": [1]}, "every value is missing"),
        (pd.DataFrame({"c": []}), {}, "empty"),
        (pd.DataFrame({"c": ["x"]}), {"ids": [1], "side": "user"}, "side must be .*'user'"),
        (sp.csr_array([[-1]]), {"ids": [1]}, "not negative"),
        (np.ones((2, 2)), {}, "data frame or a SciPy sparse matrix"),
    ],
)
def test_bad_attributes(table, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Graph.from_edges([1], [0]).with_attributes(table, **options)
