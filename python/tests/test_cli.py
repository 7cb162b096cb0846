import itertools
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import linevec
from linevec import LINE, Graph, read_vectors
from linevec.cli import main

QUICK = "--samples 2e4 -d 8 --seed 1"
SETTINGS = {"n_edge_samples": 20_000, "n_components": 8, "random_state": 1}
COMMAND = [sys.executable, "-m", "linevec"]
ENV = {**os.environ, "PYTHONPATH": str(Path(linevec.__file__).parents[1])}
posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX pipes and signals")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds two cliques of 12, the even and the odd numbers, joined by one edge."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME" if os.name == "posix" else "USERPROFILE", str(tmp_path))
    pairs = [(a, b) for a, b in itertools.combinations(range(24), 2) if (a + b) % 2 == 0]
    Path("edges.csv").write_text(
        "source,target\n" + "".join(f"{a},{b}\n" for a, b in [*pairs, (0, 1)])
    )


@pytest.fixture
def run(capfd):
    def run(line, status=0):
        found = main(line.split())
        out, err = capfd.readouterr()
        assert found == status, err
        return err if status else out

    return run


def table(text):
    return [line.split("\t") for line in text.splitlines()]


@pytest.mark.parametrize(
    ("flags", "model"),
    [
        (QUICK, LINE(**SETTINGS)),
        (
            f"{QUICK} --negative 3 --learning-rate 0.01,auto --negative-sharing 2 --depth 1,2 "
            "--smoothing 0 --damping 0.25 --no-normalize -j 1",
            LINE(
                **SETTINGS,
                negative=3,
                learning_rate=(0.01, "auto"),
                negative_sharing=2,
                depth=(1, 2),
                smoothing=0,
                damping=0.25,
                normalize=False,
            ),
        ),
        ("--paper --samples 9 --seed 1", LINE.paper(n_edge_samples=9, random_state=1)),
        (f"{QUICK} --paper --order 2 --depth 2", LINE.paper(**SETTINGS, order=2, depth=2)),
    ],
)
def test_embed_gives_what_the_estimator_does(run, flags, model):
    assert run(f"embed edges.csv -o v.txt --save-model m {flags}") == ""
    ids, vectors = read_vectors("v.txt")
    assert_array_equal(ids, model.fit("edges.csv").nodes_)
    assert_array_equal(vectors, model.embedding_)
    assert_array_equal(LINE.load("m").embedding_, vectors)


def test_reading_flags_and_saved_graphs(run):
    Path("t").write_text("w;to;from\n2;x y;a\n3;a;a\n")
    run("embed t --source from --target 1 --weight w --delimiter ; --bipartite --save-graph g")
    graph = Graph.load("g")
    assert graph.nodes.tolist() == ["a", "x y", "a"]
    assert graph.adjacency.toarray()[0].tolist() == [0, 2, 3]
    run(f"embed g -o v.npz {QUICK}")
    assert_array_equal(read_vectors("v.npz")[1], LINE(**SETTINGS).fit(graph).embedding_)
    run("embed edges.csv --directed --densify 20 --save-graph g")
    assert Graph.load("g").n_edges == Graph.read("edges.csv", directed=True).densify(20).n_edges


def test_warm_start_and_checkpoint(run):
    run(f"embed edges.csv --save-model m --checkpoint c {QUICK}")
    assert Path("c").exists()
    run(f"embed edges.csv -o v --checkpoint c {QUICK}")
    assert_array_equal(read_vectors("v")[1], LINE.load("m").embedding_)
    run(f"embed edges.csv --warm-start m --save-model m {QUICK}")
    twice = LINE(**SETTINGS, warm_start=True).fit("edges.csv").fit("edges.csv")
    assert_array_equal(LINE.load("m").embedding_, twice.embedding_)


def test_text_and_analogies(run):
    Path("corpus").write_text("the cat saw the dog\nthe dog saw the cat\nrare\n")
    run(f"embed corpus --text --window 1 --min-count 2 -o v.bin {QUICK}")
    assert sorted(read_vectors("v.bin")[0]) == ["cat", "dog", "saw", "the"]
    Path("questions").write_text(": pets\nthe cat saw dog\nthe cat saw rare\n")
    assert table(run("evaluate analogies v.bin questions"))[1] == ["pets", "2", "1", "1", "1.0000"]


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("", 2, "required: COMMAND"),
        ("embed edges.csv", 2, "give an output"),
        ("embed edges.csv -o v --neg 2", 2, "unrecognized arguments: --neg"),
        ("embed edges.csv -output v", 2, "unrecognized arguments: -output"),
        ("line -train edges.csv -output v -thread 2", 2, "unrecognized arguments: -thread"),
        ("line -train edges.csv -output v -order 3", 2, "-order"),
        ("line -train edges.csv -output v -rho -1", 2, "positive"),
        ("line -train edges.csv -output v", 1, "not by white space; pass --delimiter ,"),
        ("embed edges.csv -o v --order 3", 2, "got 3"),
        ("embed edges.csv -o v --window 3", 2, "need --text"),
        ("embed edges.csv -o v --text --directed", 2, "do not apply"),
        ("embed edges.csv -o v.json", 2, "does not write"),
        ("embed edges.csv -o ./edges.csv", 2, "would overwrite the input"),
        ("embed edges.csv --output=~/edges.csv", 2, "would overwrite the input"),
        ("embed ~/edges.csv --save-graph=edges.csv", 2, "would overwrite the input"),
        ("embed edges.csv -o v --checkpoint=~/v", 2, "would overwrite the other output"),
        ("embed edges.csv -o missing/../edges.csv", 3, "No such file"),
        ("embed edges.csv -o v --save-model ./v", 2, "would overwrite the other output"),
        ("normalize -input edges.csv -output edges.csv", 2, "would overwrite the input"),
        ("embed missing -o v", 3, "missing: No such file"),
        ("embed bad -o missing/v", 3, "missing/v: No such file"),
        ("embed bad -o v --checkpoint missing/c", 3, "missing/c: No such file"),
        ("line -train bad -output .", 3, "directory"),
        ("embed bad -o v", 1, '"header=True"; correct it, or pass --unweighted'),
        ("embed edges.csv -o v --bipartite --samples 1e15", 1, "Save to a .npz"),
        ("similar edges.csv 1", 1, "a table of vectors needs a header"),
        ("similar pairs 1", 1, "may not be a file of vectors"),
        ("info bad", 1, "pass --unweighted"),
    ],
)
def test_a_failure_is_one_line_and_writes_nothing(run, line, status, cause):
    Path("bad").write_text("a b 1\nb c header=True\n")
    Path("pairs").write_text("0 5\n1 5\n")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    *_, message = run(line, status).splitlines()
    assert message.startswith("linevec: error: ")
    assert cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("name", ["v.parquet", "v.csv"])
def test_vectors_as_a_table(run, name):
    run(f"embed edges.csv --bipartite -o {name} --save-model m {QUICK}")
    assert_array_equal(read_vectors(name)[1], LINE.load("m").embedding_)
    assert run(f"similar {name} 2 --side target") == run("similar m 2 --side target")


def test_similar(run):
    Path("v").write_text("3 2\n7 1 0\n007 3 4\n-1 -1 0\n")
    assert table(run("similar v 7 -1 -k 1")) == [["7", "007", "0.6000"], ["-1", "007", "-0.6000"]]
    assert "unknown id 'x'" in run("similar v x", 1)
    run(f"embed edges.csv --save-model m {QUICK}")
    assert [int(row[1]) % 2 for row in table(run("similar m 5"))] == [1] * 10
    assert "unknown id '05'" in run("similar m 05", 1)
    np.savez("v.npz", ids=["a", "b\tc", "a"], vectors=np.eye(3), n_sources=1)
    assert "--side" in run("similar v.npz a", 1)
    assert run("similar v.npz a --side target") == 'a\t"b\tc"\t0.0000\n'


def test_info(run):
    def facts(line):
        rows = (row.partition(":") for row in run(line).splitlines())
        return {name: value.strip() for name, _, value in rows}

    run(f"embed edges.csv -o v --save-model m --save-graph g --checkpoint c {QUICK}")
    Path("pairs").write_text("2 1\n1 3\n3 4\n")  # also two vectors of one value
    assert facts("info edges.csv")["edges"] == facts("info g")["edges"] == "133"
    assert facts("info pairs")["edges"] == "3"
    assert facts("info v")["vectors"] == "24"
    assert facts("info m")["n_edge_samples"] == "20,000"
    assert facts("info c").items() >= {"kind": "checkpoint", "n_edge_samples": "20,000"}.items()
    Path("c").write_bytes(Path("c").read_bytes()[:40])
    assert "truncated" in run("info c", 1)
    assert facts("info")["linevec"] == linevec.__version__


def test_line_is_the_paper_on_directed_edges(run):
    Path("net").write_text("a,b c 1\nc d 2.5\n")
    run("line -train net -output v.npz -binary 1 -size 2 -negative 2 -rho 0.01 -threads 40")
    model = LINE.paper(order=2, n_components=2, negative=2, learning_rate=0.01, normalize=False)
    model.set_params(n_edge_samples=10**6, random_state=314159265)
    model.fit(Graph.from_edges(["a,b", "c"], ["c", "d"], [1, 2.5], directed=True))
    assert_array_equal(read_vectors("v.npz", "binary")[1], model.embedding_)
    run("line -train net -output v.bin -samples 0 -order 1")
    ids, vectors = read_vectors("v.bin", "text")
    assert (ids.tolist(), vectors.shape) == (["a,b", "c", "d"], (3, 100))


def test_the_third_column_is_the_weight_whatever_it_looks_like(run):
    Path("net").write_text("from to 1999\na b 2000\nb c 2001\n")
    run("reconstruct -train net -output same")
    assert [float(row[2]) for row in table(Path("same").read_text())] == [1999, 2000, 2001]


def test_reconstruct_adds_self_loops_and_second_neighbours(run):
    Path("net").write_text("a b 2\nb a 2\nb c 6\nc b 6\n")
    run("reconstruct -train net -output dense -depth 2 -threshold 3")
    # The loop is a tenth of a's in- and out-weight, plus the walk that returns.
    assert Path("dense").read_text().splitlines()[:3] == [
        "a\ta\t0.900000",
        "a\tb\t2.000000",
        "a\tc\t1.500000",
    ]


def test_normalize_and_concatenate(run):
    Path("one").write_text("2 2\n1 3 4\n2 0 0\n")
    Path("two").write_text("3 1\nx 1\n2 -5\n1 9\n")
    run("normalize -input one -output unit -binary 1")
    assert_allclose(read_vectors("unit", "binary")[1], [[0.6, 0.8], [0, 0]])
    run("concatenate -input1 one -input2 two -output both")
    assert Path("both").read_text() == "2 3\n1 0.6 0.8 1\n2 0 0 -1\n"
    assert "such as 'x'" in run("concatenate -input1 two -input2 one -output both", 1)
    Path("one").write_text("1 2\na -nan 1\n")
    assert "'a' is not finite" in run("normalize -input one -output unit", 1)


@posix
def test_a_filter_that_never_imports_scikit_learn():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *f"embed - -o - {QUICK}".split()],
        input=Path("edges.csv").read_text(),
        capture_output=True,
        text=True,
        check=True,
        env=ENV,
    )
    assert done.stdout.startswith("24 8\n0 ")
    assert done.stdout.count("\n") == 25
    assert "numpy" in done.stderr
    assert "sklearn" not in done.stderr


def start(line):
    """Start a command, and wait until it has read its graph."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen([*COMMAND, *line.split()], text=True, env=ENV, **pipes)
    assert process.stderr.readline().startswith("read ")
    return process


@posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_training(number):
    with start("embed edges.csv -o v --samples 1e10") as process:
        process.send_signal(number)
        assert process.stderr.read() == "linevec: interrupted\n"
    assert process.returncode == 128 + number
    assert os.listdir() == ["edges.csv"]


@posix
@pytest.mark.parametrize(("stop", "status"), [("close", 141), ("interrupt", 130)])
def test_a_pipe_that_is_no_longer_read(stop, status):
    Path("net").write_text("".join(f"{n} {n + 1}\n" for n in range(999)))
    with start("line -train net -output - -samples 0") as process:
        assert process.stdout.readline() == "1000 100\n"
        if stop == "close":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
        assert "Error" not in process.stderr.read()
    assert process.returncode == status
