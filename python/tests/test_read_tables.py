"""Parquet, and several files as one graph."""

import gzip
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from linevec import Graph
from linevec._graph import parquet
from linevec.cli import main


@pytest.fixture(autouse=True)
def _small_batches(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(parquet, "_BATCH", 9000)


def same(got, want):
    assert got.nodes.tolist() == want.nodes.tolist()
    assert (got.bipartite, got.directed) == (want.bipartite, want.directed)
    assert (got.adjacency != want.adjacency).nnz == 0


def write(name, **columns):
    pq.write_table(pa.table(columns), name, row_group_size=7000)
    return name


@pytest.mark.parametrize(
    "kind",
    [
        lambda ids: pa.array(ids - 50, pa.int16()),
        lambda ids: pa.array(ids.astype(np.uint64) + np.uint64(2**63)),
        lambda ids: pa.array(ids.astype(float)),
        lambda ids: pa.array(ids.astype(str)),
        lambda ids: pa.array(np.char.add("a longer name ", ids.astype(str))).dictionary_encode(),
        lambda ids: pa.array([uuid.UUID(int=int(i)).bytes for i in ids], pa.uuid()),
        lambda ids: pa.array(ids.astype("datetime64[D]")),
    ],
)
@pytest.mark.parametrize("n_jobs", [1, 3])
def test_parquet_gives_what_its_columns_give(kind, n_jobs):
    a, b, weight = np.random.default_rng(0).integers(0, 900, (3, 20_000))
    write("e", note=a * 0.5, weight=weight, target=kind(b), source=kind(a))
    got = Graph.read("e", directed=True, n_jobs=n_jobs)
    same(got, Graph.from_edges(kind(a), kind(b), weight, directed=True))


def test_parquet_has_the_rules_of_a_header():
    frame = pd.DataFrame({"userId": [1, 2, 2], "title": ["1", "Up", "1"], "rating": [4, 5, 1.5]})
    frame.set_axis([9, 4, 6]).to_parquet("ratings")
    same(Graph.read("ratings"), Graph.from_edges(*map(frame.get, frame), bipartite=True))
    write("calls", caller=[1, 2], callee=[2, 3], minutes=[5, 7])
    with pytest.raises(ValueError, match='source="caller", target="callee", weight="minutes"'):
        Graph.read("calls")
    assert "ids in both columns: 1" in repr(Graph.read("calls", weight=2))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"source": ["a", None], "target": ["b", "c"], "w": [1, 1]}, "second: row 1 has no value"),
        ({"source": ["a"], "target": [""], "w": [1]}, "second: an id is empty"),
        ({"source": ["a"], "target": ["c"], "w": [-1]}, 'second: the edge from "a" to "c"'),
        ({"source": ["a"], "target": ["c"], "w": ["x"]}, "second: .*'x'"),
        ({"source": ["a"], "target": [7], "w": [1]}, "second has 'target' as int64"),
        ({"source": ["a"], "target": ["c"]}, "second must have one column 'w'"),
    ],
)
def test_a_bad_file_is_named(columns, message):
    files = write("first", source=["a"], target=["b"], w=[2]), write("second", **columns)
    with pytest.raises(ValueError, match=message):
        Graph.read(files)


def test_damaged_parquet(tmp_path):
    path = tmp_path / write("e", source=[1], target=[2])
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"^e: "):
        Graph.read("e")


WHOLE = Graph.from_edges(["a", "b", "c"], ["b", "c", "d"], [2, 3, 4], directed=True)


def test_a_folder_or_glob_of_parquet(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "_SUCCESS").touch()
    write("parts/2.parquet", weight=[3.0, 4], target=["c", "d"], source=["b", "c"])
    write("parts/1.parquet", source=["a"], target=["b"], weight=[2])
    write("parts/0.parquet", source=pa.array([], pa.string()))
    for path in "parts", "parts/*", tmp_path.glob("parts/1*"):
        graph = Graph.read(path if isinstance(path, str) else [*path, "parts/2*"], directed=True)
        same(graph, WHOLE)


def test_several_texts(tmp_path):
    (tmp_path / "0.csv").write_text("source,target,weight\n")
    (tmp_path / "1.csv").write_text("source,target,weight\na,b,2")
    (tmp_path / "2.csv").write_bytes(gzip.compress(b"weight;target;source\n3;c;b\n4;d;c\n"))
    same(Graph.read("*.csv", directed=True), WHOLE)
    assert main(["embed", "1.csv", "2*", "--directed", "--save-graph", "g", "-q"]) == 0
    same(Graph.load("g"), WHOLE)
    assert main(["embed", "*.csv", "--save-graph", "2.csv"]) == 2  # it is one of the inputs

    (tmp_path / "3.csv").write_text("source,target\nd,e\n")
    with pytest.raises(ValueError, match=r'3\.csv: weight="weight" is not among'):
        Graph.read("*.csv")
    with pytest.raises(FileNotFoundError, match=r"\*\.tsv"):
        Graph.read("*.tsv")


def test_a_later_header_is_not_an_edge(tmp_path):
    (tmp_path / "a").write_text("1,2\n")
    (tmp_path / "b").write_text("source,target\n2,3\n")
    assert Graph.read(["a", "b"]).nodes.tolist() == [1, 2, 3]


def test_a_name_with_brackets_is_not_a_glob(tmp_path):
    (tmp_path / "e[1]").write_text("1 2\n")
    (tmp_path / "e1").write_text("3 4\n")
    assert Graph.read("e[1]").nodes.tolist() == [1, 2]
