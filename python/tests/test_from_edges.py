import datetime
import decimal
import tracemalloc
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from linevec import Graph
from linevec._graph.graph import data_of


def frozen(values):
    array = np.array(values)
    array.flags.writeable = False
    return array


def chunked(values):
    return pa.chunked_array([values[:1], values[1:]])


ANY = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "numpy": np.array,
    "numpy scalars": lambda x: list(np.array(x)),
    "objects": lambda x: np.array(x, object),
    "read-only": frozen,
    "strided": lambda x: np.repeat(x, 2)[::2],
    "swapped": lambda x: np.array(x, np.array(x).dtype.newbyteorder()),
    "masked": np.ma.array,
    "series": lambda x: pd.Series(x, index=range(len(x), 0, -1)),
    "object series": lambda x: pd.Series(x, dtype=object),
    "index": pd.Index,
    "nullable": pd.array,
    "categorical": lambda x: pd.Series(pd.Categorical(x, sorted({*x, x[0] * 9}, reverse=True))),
    "arrow series": lambda x: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(x))),
    "arrow": pa.array,
    "arrow slice": lambda x: pa.array(x[:2] + x)[2:],
    "arrow chunks": chunked,
    "arrow dictionary": lambda x: pa.chunked_array(
        [chunk.dictionary_encode() for chunk in chunked(x).chunks]
    ),
    "polars": pl.Series,
}
INTEGERS = {
    "int8": lambda x: np.array(x, np.int8),
    "uint64": lambda x: np.array(x, np.uint64),
    "float": lambda x: np.array(x, float),
}
STRINGS = {
    "python strings": lambda x: pd.Series(x, dtype="string[python]"),
    "arrow strings": lambda x: pd.Series(x, dtype="string[pyarrow]"),
    "string view": lambda x: pa.array(x, pa.string_view()),
    "polars categorical": lambda x: pl.Series(x, dtype=pl.Categorical),
    "polars enum": lambda x: pl.Series(x, dtype=pl.Enum(sorted(set(x)))),
}
CASES = {
    **{f"dense {name}": (make, [5, 3, 9, 1]) for name, make in (ANY | INTEGERS).items()},
    **{f"sparse {name}": (make, [2**50, -7, 0, 10**9]) for name, make in ANY.items()},
    **{
        f"text {name}": (make, ["né", "007", "7", "NA 日本"])
        for name, make in (ANY | STRINGS).items()
    },
}
EXPECTED = [[0, 2, 0, 0], [2, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]]


def ends(ids):
    return [ids[k] for k in (0, 2, 1, 3, 3)], [ids[k] for k in (1, 1, 0, 2, 3)]


def assert_ids(graph, ids):
    assert [(type(node), node) for node in graph.nodes.tolist()] == [(type(i), i) for i in ids]


@pytest.mark.parametrize(("make", "ids"), CASES.values(), ids=CASES)
def test_every_kind_of_column(make, ids):
    source, target = ends(ids)
    for graph in (
        Graph.from_edges(make(source), make(target)),
        Graph.from_edges(make(source), pd.Categorical(target)),
        Graph.from_edges(make(source), make(target), nodes=make(ids)),
    ):
        assert_ids(graph, ids)
        assert graph.adjacency.toarray().tolist() == EXPECTED
        assert data_of(graph).ids.rows(make(target)).tolist() == [1, 1, 0, 2, 3]


@pytest.mark.parametrize("make", (ANY | INTEGERS).values(), ids=ANY | INTEGERS)
def test_every_kind_of_weights(make):
    graph = Graph.from_edges([0, 1, 2], [1, 2, 0], make([3, 1, 2]), directed=True)
    assert graph.adjacency.data.tolist() == [3, 1, 2]


@pytest.mark.parametrize(
    "ids",
    [
        [(0, 1), (1, 0), (), ("a", (2,))],
        ["a\0b", "a\0c", "a", ""],
        ["\ud800", "\ud801", "a", "b"],
        [1, "b", b"b", 2.5],
        [2**63 - 1, -(2**63), 0, 1],
        [int.from_bytes(b, "little") for b in (b"12345678", b"-1234567", b"01234567", b"7")],
        [2**64 - 1, 2**64 - 2, -1, 2**100],
        [datetime.date(2020, 1, day) for day in (4, 3, 2, 1)],
    ],
)
def test_ids_come_back_as_they_went_in(ids):
    graph = Graph.from_edges(*ends(ids))
    assert_ids(graph, ids)
    assert graph.adjacency.toarray().tolist() == EXPECTED
    assert [int(data_of(graph).ids.rows(id_)) for id_ in ids] == [0, 1, 2, 3]


def test_large_unsigned_ids_and_times():
    graph = Graph.from_edges(np.array([2**64 - 1, 2**64 - 2], np.uint64), np.array([-1, 2]))
    assert_ids(graph, [2**64 - 1, -1, 2**64 - 2, 2])
    days = np.array(["2020-01-01", "2020-01-02"], "M8[ns]")
    assert_ids(Graph.from_edges(days[:1], pd.Series(days[1:])), list(pd.Series(days)))


@pytest.mark.parametrize("make", [np.array, list, pd.Series, pa.array, pl.Series, pd.Categorical])
@pytest.mark.parametrize("unit", ["M8[ns]", "m8[ns]"])
def test_nanoseconds_keep_ids_apart(make, unit):
    times = np.arange(10**18, 10**18 + 3).astype(unit)
    graph = Graph.from_edges(make(times[:2]), make(times[1:]))
    assert graph.nodes.tolist() == list(pd.Index(times))
    assert data_of(graph).ids.rows(times[2]) == 2


def test_times_of_day_too_fine_for_python_are_refused():
    with pytest.raises(ValueError, match="would lose data"):
        Graph.from_edges(pl.Series([1]).cast(pl.Time), pl.Series([2]).cast(pl.Time))


@pytest.mark.parametrize(
    "make",
    [
        list,
        pd.Series,
        pa.array,
        chunked,
        lambda x: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(x))),
        lambda x: pl.Series(x, dtype=pl.Object),
    ],
)
def test_uuids(make, tmp_path):
    ids = [uuid.UUID(int=k << 100) for k in range(4)]
    Graph.from_edges(*map(make, ends(ids))).save(tmp_path / "g")
    assert_ids(Graph.load(tmp_path / "g"), ids)


def test_128_bit_integers():
    wide = pl.Series([2**100, 1], dtype=pl.Int128)
    graph = Graph.from_edges(wide, [2, 2], wide, directed=True)
    assert (graph.nodes.tolist(), graph.adjacency.data.tolist()) == ([2**100, 2, 1], [2.0**100, 1])


@pytest.mark.parametrize("kind", ["int", "sparse", "text"])
def test_agrees_with_pandas_on_many_edges(kind):
    rng = np.random.default_rng(0)
    pairs = rng.zipf(1.2, (80_000, 2)) % 30_000
    if kind != "int":
        pairs = pairs * 10**9 if kind == "sparse" else np.char.add("vertex n°", pairs.astype(str))
    codes, ids = pd.factorize(pairs.ravel())
    graph = Graph.from_edges(pairs[:, 0], pairs[:, 1], directed=True, n_jobs=3)
    assert graph.nodes.tolist() == ids.tolist()
    keys, counts = np.unique(codes[::2] * len(ids) + codes[1::2], return_counts=True)
    entries = graph.adjacency.tocoo()
    assert np.array_equal(entries.row.astype(np.int64) * len(ids) + entries.col, keys)
    assert np.array_equal(entries.data, counts)


@pytest.mark.parametrize("make", [pa.array, pl.Series, pd.Categorical])
def test_no_object_for_each_edge(make):
    column = make([f"vertex {k % 50}" for k in range(100_000)])
    Graph.from_edges(column[:9], column[:9])
    tracemalloc.start()
    Graph.from_edges(column, column)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * len(column)


def test_zero_weights_keep_their_vertices():
    graph = Graph.from_edges(["a", "c"], ["b", "d"], [1, 0])
    assert (graph.n_nodes, graph.n_edges, data_of(graph).weights) == (4, 1, None)


def test_nodes_sets_the_order_and_is_copied():
    nodes = np.array([9, 2, 1])
    graph = Graph.from_edges([1], [2], nodes=nodes, directed=True)
    nodes[:] = 0
    assert graph.nodes.tolist() == [9, 2, 1]
    assert graph.adjacency.toarray().tolist() == [[0, 0, 0], [0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("items", [[7, 7, 8], ["7", "7", "8"]])
def test_bipartite_keeps_the_sides_apart(items):
    graph = Graph.from_edges([7, 1, 7], items, bipartite=True)
    assert_ids(graph, [7, 1, *items[1:]])
    assert (graph.bipartite, graph.n_edges) == (True, 3)
    assert graph.adjacency.toarray()[:2].tolist() == [[0, 0, 1, 1], [0, 0, 1, 0]]
    listed = Graph.from_edges([7, 1, 7], items, bipartite=True, nodes=([0, 1, 7], items[1:]))
    assert listed.adjacency.toarray()[:3, 3:].tolist() == [[0, 0], [1, 0], [1, 1]]


def test_extreme_weights():
    graph = Graph.from_edges([0, 0, 0], [1, 2, 3], [1e-30, 1e30, 1e-60], directed=True)
    assert graph.adjacency.data == pytest.approx([1e-30, 1e30, 2.0**-126], rel=1e-6, abs=0)
    assert Graph.from_edges([0], [1], [decimal.Decimal("1.5")]).adjacency[0, 1] == 1.5
    with pytest.warns(UserWarning, match="such as 'far'"):
        Graph.from_edges(["a", "far", "far"], ["b", "a", "b"], [1, 1e-60, 1e-70])


@pytest.mark.parametrize(
    "column",
    [
        [1, None],
        ["a", None],
        ["a", np.nan],
        np.array([1, np.nan]),
        np.ma.array([1, 2], mask=[0, 1]),
        pd.array([1, None]),
        pd.Series(["a", None]),
        pd.Series(["a", None], dtype="string[python]"),
        pd.Categorical([1, None]),
        pd.Series(pd.to_datetime(["2020-01-01", None])),
        pa.array([1, None]),
        pa.array(["a", None]),
        pl.Series([1, None]),
        pl.Series(["a", None]),
    ],
)
def test_missing_ids(column):
    with pytest.raises(ValueError, match=r"target\[1\] is a missing id"):
        Graph.from_edges([5, 6], column)
    with pytest.raises(ValueError, match="position 1 is missing"):
        Graph.from_edges([5, 6], [5, 6], nodes=column)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (([], []), {}, "no edges"),
        (([1], [2], [0]), {}, "no edges"),
        (([1, 2], [3]), {}, "same length.*'source': 2, 'target': 1"),
        ((["a"], ["b"], [1, 2]), {}, "same length.*'weight': 2"),
        (([1, 7], ["7", "8"]), {}, "integer 7 and the string '7'"),
        ((np.array([2.0**53]), [1]), {}, "float64, which cannot tell"),
        ((np.array([2**24, 0.5], np.float32), [1, 2]), {}, "float32, which cannot tell"),
        ((np.zeros((2, 2)), [1, 2]), {}, r"source must be one column, got shape \(2, 2\)"),
        (([1], [2]), {"nodes": [1, 2, 1]}, "nodes: ids must be distinct, but 1 occurs"),
        ((["a"], ["b"]), {"nodes": ["a", "b", "a"]}, "'a' occurs more than once"),
        (([1, 1], [2, 3]), {"nodes": [1, 2]}, r"target\[1\] is an unknown id 3"),
        (([1], [2]), {"nodes": ["1", "2"]}, "has the string '1', not the integer 1"),
        ((["a", "b"], ["b", "c"], [1, -2]), {}, r"edge \('b', 'c'\).*not negative, got -2"),
        (([1], [2], [-1e-60]), {}, "not negative"),
        (([1], [2], [np.inf]), {}, r"got \+Inf"),
        (([1], [2], [None]), {}, "got NaN"),
        (([1, 2], [2, 3], pd.array([1, None])), {}, r"edge \(2, 3\).*got NaN"),
        (([1], [2], [1e60]), {}, "at most 3.4e"),
        (([1], [2], [10**400]), {}, "too large"),
        (([1, 2], [2, 1], [3e38, 3e38]), {}, r"edge \(2, 1\): its repeats add up"),
        (([1, 2], [2, 3], [1e-60, 2e-60]), {}, "too small.*multiply"),
    ],
)
def test_bad_values(columns, options, message):
    with pytest.raises(ValueError, match=message):
        Graph.from_edges(*columns, **options)


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        (("src", "dst"), {}, "source must be a column"),
        (([1], 2), {}, "target must be a column"),
        (({1, 2}, [1, 2]), {}, "in order, got a set"),
        (([[1], [2]], [1, 2]), {}, "hashable"),
        (([1], [2], ["3"]), {}, "real numbers, got '3'"),
        (([1], [2], np.array([1j])), {}, "real numbers, got complex"),
        (([1], [2]), {"directed": "no"}, "directed must be True or False"),
        (([1], [2]), {"bipartite": True, "nodes": [1, 2]}, "nodes must be a pair"),
    ],
)
def test_bad_types(columns, options, message):
    with pytest.raises(TypeError, match=message):
        Graph.from_edges(*columns, **options)


@pytest.mark.parametrize("bipartite", [False, True])
@pytest.mark.parametrize("names", [list("dcbaz"), [40, 3, 2**40, 1, 9]])
@pytest.mark.parametrize("step", [1, -1])
def test_categoricals_are_numbered_as_their_values_are(names, bipartite, step):
    source, target = [names[k] for k in (2, 0, 2)], [names[k] for k in (3, 2, 1)]
    ends = pd.Series(pd.Categorical(source, names)), pd.Categorical(target, names[::step])
    graph = Graph.from_edges(*ends, bipartite=bipartite)
    plain = Graph.from_edges(source, target, bipartite=bipartite)
    assert data_of(graph).fingerprint == data_of(plain).fingerprint
    assert (list(ends[0]), list(ends[1])) == (source, target)
    ends[1][1] = None
    with pytest.raises(ValueError, match=r"target\[1\] is a missing id"):
        Graph.from_edges(*ends, bipartite=bipartite)
