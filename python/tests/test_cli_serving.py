"""linevec recommend and linevec similar."""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linevec import LINE, Graph
from linevec.cli import main

USERS = ["=1+1", "New York", "a\tb", "7", "é"]
ITEMS = [10, 11, 12, 13, 14, 15]


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    relations = {
        ("user", "buys", "item"): (USERS * 2, ITEMS[:5] + ITEMS[1:]),
        ("user", "knows", "user"): (USERS[1:], USERS[:-1]),
    }
    model = LINE(8, n_edge_samples=5000, random_state=0).fit(Graph.from_relations(relations))
    model.save("m")
    return model


@pytest.fixture
def run(model, capfd):
    def run(line, status=0):
        assert main(line.split()) == status
        out, err = capfd.readouterr()
        return err if status else list(csv.reader(out.splitlines(), delimiter="\t"))

    return run


def test_all_vertices_go_to_a_table_with_their_ids_types(model, run):
    run("recommend m --relation buys -k 3 -o all.parquet")
    table = pd.read_parquet("all.parquet")
    ids, scores = model.recommend(USERS, 3, relation="buys")
    assert table["query"].tolist() == np.repeat(USERS, 3).tolist()
    assert table.id.tolist() == ids.ravel().tolist()
    assert_array_equal(table.score, scores.ravel())

    run("similar m --side user -k 1 -o all.csv")
    table = pd.read_csv("all.csv", dtype={"query": str})
    assert table["query"].tolist() == ["'=1+1", *USERS[1:]]
    assert_allclose(table.score, model.most_similar(USERS, 1)[1].ravel(), atol=1e-6)


def test_given_ids_candidates_and_exclusions(model, run):
    Path("pool").write_bytes(b"\xef\xbb\xbf13\r\n10\r\n\r\n99\r\n15")
    Path("sold").write_text("15\n")
    flags = "--relation buys --candidates pool"
    [[query, id_, score]] = run(f"recommend m 7 {flags} --exclude sold")
    assert (query, id_) == ("7", "10")
    assert float(score) == pytest.approx(model.score_edges("7", 10, relation="buys"), abs=1e-4)
    assert len(run(f"recommend m 7 {flags} --keep-known")) == 3
    assert len(run("recommend m 10")) == 4  # an item has one relation
    ids = model.most_similar("7", 3, among="item", candidates=[10, 13, 15])[0]
    assert [row[1] for row in run("similar m 7 --among item --candidates pool")] == [*map(str, ids)]


def test_failures_name_their_cause_and_write_nothing(run):
    Path("pool").write_text("id,price\n10,5\n")
    assert "--relation buys or --relation knows" in run("recommend m 7", 1)
    assert "unknown id 'x'; --skip-unknown" in run("similar m 7 x -o t.csv", 1)
    assert "one id a line" in run("similar m 7 --candidates pool", 1)
    assert ".parquet" in run("similar m 7 -o t.xlsx", 2)
    assert sorted(path.name for path in Path().iterdir()) == ["m", "pool"]


def test_standard_input_is_answered_line_by_line(model):
    command = [sys.executable, "-m", "linevec", "similar", "m", "-", "-k=1", "--skip-unknown"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, encoding="utf-8", bufsize=1, **pipes) as process:
        for id_ in "New York", "é":
            process.stdin.write(f"stranger\n{id_}\n")
            assert process.stdout.readline().startswith(f"{id_}\t")
        out, err = process.communicate()
    assert (process.returncode, out) == (0, "")
    assert "skipped 2 of the ids" in err
