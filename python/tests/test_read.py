import gzip
import signal
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from linevec import Graph


def edges(graph):
    entries = graph.adjacency.tocoo()
    ids = graph.nodes.tolist()
    triples = zip(entries.row, entries.col, entries.data, strict=True)
    return {(ids[i], ids[j]): w for i, j, w in triples}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        path = tmp_path / "édges"
        path.write_bytes(text.encode())
        return Graph.read(path, **options)

    return read


def test_ids_keep_their_type_and_order(read):
    numbers = read("9223372036854775807 -3\n0 -3\n").nodes
    assert numbers.dtype == np.int64
    assert numbers.tolist() == [2**63 - 1, -3, 0]
    assert read("7 8\n007 7\n").nodes.tolist() == ["7", "8", "007"]


def test_options_reach_the_library(read):
    text = "x:y:z\n1:2:3\n"
    graph = read(text, delimiter=":", source="y", target=0, weight=np.int64(2), directed=True)
    assert edges(graph) == {(2, 1): 3}
    assert 'weight: "z"' in repr(graph)
    assert read(text, delimiter=":", header=False, weight=None).n_edges == 2
    assert read("1 1\n", bipartite=True).n_nodes == 2
    assert read("1 2 3 4\n", format="adjlist").n_edges == 3


@pytest.mark.parametrize(
    "option",
    [
        {"format": "csv"},
        {"delimiter": ":;"},
        {"encoding": "klingon"},
        {"encoding": "rot13"},
        {"delimiter": "\n"},
        {"directed": "no"},
        {"header": 0},
        {"source": -1},
        {"target": ""},
        {"weight": True},
    ],
)
def test_bad_options_are_named(read, option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        read("1 2\n", **option)


def test_bad_paths(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        Graph.read(tmp_path / "absent")
    with pytest.raises(OSError, match=tmp_path.name):
        Graph.read(tmp_path)
    with pytest.raises(ValueError, match="null byte"):
        Graph.read("a\0b")


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"sep": "\t", "index": False, "header": False},
        {"sep": ";", "decimal": ",", "encoding": "utf-8-sig", "lineterminator": "\r\n"},
        {"sep": " ", "index": False, "quoting": 1},
        {"sep": "\t", "encoding": "utf-16", "compression": "gzip"},
    ],
)
def test_reads_what_pandas_writes(tmp_path, how):
    rng = np.random.default_rng(0)
    ids = np.array(["NA", "a b", "x,y", 'q"', "é;", "7", "007", "#tag", "%C3", "some longer name"])
    source, target = rng.choice(ids, (2, 300))
    weight = rng.integers(1, 99, 300) / 4
    frame = pd.DataFrame({"source": source, "target": target, "weight": weight})
    frame.to_csv(tmp_path / "edges", **how)
    got, want = Graph.read(tmp_path / "edges"), Graph.from_edges(source, target, weight)
    assert got.nodes.tolist() == want.nodes.tolist()
    assert edges(got) == edges(want)


def test_reads_what_networkx_writes(tmp_path):
    graph = nx.les_miserables_graph()
    want = edges(Graph.from_networkx(graph))
    for write in (nx.write_edgelist, nx.write_weighted_edgelist):
        write(graph, tmp_path / "edges")
        assert edges(Graph.read(tmp_path / "edges")) == want
    graph.add_node("alone")
    nx.write_adjlist(graph, tmp_path / "g.adjlist.gz")
    got = Graph.read(tmp_path / "g.adjlist.gz")
    assert edges(got) == dict.fromkeys(want, 1)
    assert set(got.nodes) == set(graph)


@pytest.mark.parametrize("symmetric", [False, True])
def test_reads_what_scipy_writes(tmp_path, symmetric):
    matrix = scipy.sparse.random(30, 30, 0.02, random_state=0)
    if symmetric:
        matrix = matrix + matrix.T
    scipy.io.mmwrite(tmp_path / "m.mtx", matrix)
    graph = Graph.read(tmp_path / "m.mtx")
    assert graph.directed != symmetric
    np.testing.assert_allclose(graph.adjacency.toarray(), matrix.toarray(), rtol=1e-6)


READ_STDIN = [sys.executable, "-c", "from linevec import Graph; print(Graph.read('-').n_edges)"]


def test_standard_input():
    done = subprocess.run(READ_STDIN, input=gzip.compress(b"1 2\n2 3\n"), capture_output=True)
    assert done.stdout.strip() == b"2"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_a_wait_for_standard_input():
    with subprocess.Popen(READ_STDIN, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdin.write(b"1 2\n" * 2**18)  # more than a pipe holds, so the reader has started
        child.stdin.flush()
        child.send_signal(signal.SIGINT)
        child.wait(30)
        assert b"KeyboardInterrupt" in child.stderr.read()


def test_text_is_the_same_from_a_file_and_from_lists(tmp_path):
    rng = np.random.default_rng(0)
    documents = [[str(w) for w in rng.zipf(1.5, n)] for n in (0, 1, 400, 7, 90)]
    counts = Counter(w for document in documents for w in document)
    want = Counter()
    for document in documents:
        kept = [w for w in document if counts[w] >= 3]
        for i, a in enumerate(kept):
            for b in kept[i + 1 : i + 3]:
                want.update({(a, b), (b, a)})
    path = tmp_path / "text.gz"
    path.write_bytes(gzip.compress("\n".join(map(" ".join, documents)).encode()))
    for source in (path, documents, (iter(document) for document in documents)):
        graph = Graph.from_text(source, window=2, min_count=3)
        assert graph.nodes.tolist() == [w for w in counts if counts[w] >= 3]
        assert edges(graph) == want
        assert not graph.directed


def test_listed_words_are_kept_as_they_are():
    words = ["\ufeffa", "New York", "two\nlines", " "]
    assert Graph.from_text([words], min_count=1).nodes.tolist() == words


@pytest.mark.parametrize(
    ("documents", "options", "message"),
    [
        (["the cat"], {}, "split it first"),
        ([["a"], ["b", 7]], {}, "document 1"),
        ([["a\x1fb"]], {}, "control characters"),
        ([], {}, "no words"),
        ([["a", "a"]], {}, "most frequent occurs 2 times"),
        ([["a"]], {"window": 0}, "window"),
        ([["a"]], {"min_count": 1.5}, "min_count"),
    ],
)
def test_bad_text(documents, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        Graph.from_text(documents, **options)
