"""Each part of the benchmarks runs at a tiny size, and its scores see planted structure."""

import json
import shlex
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs stdbuf")


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """A weighted graph and a text, each with three communities, and stand-ins for two peers."""
    root, rng = tmp_path_factory.mktemp("data"), np.random.default_rng(0)

    def write(name, *columns):
        (root / name).parent.mkdir(exist_ok=True)
        pd.DataFrame(dict(enumerate(columns))).to_csv(
            root / name, sep="\t", header=False, index=False
        )

    source, nodes = np.repeat(np.arange(300), 8), np.arange(300)
    target = (source + 3 * rng.integers(1, 50, len(source))) % 300
    write("planted/edges.tsv.gz", source, target, rng.integers(1, 4, len(source)))
    write("planted/labels.tsv.gz", nodes, nodes % 3)
    texts = [" ".join(f"w{w}" for w in 3 * rng.integers(10, size=30) + d % 3) for d in nodes]
    write("text-wikipedia-schools/docs.tsv.gz", nodes, texts)
    write("text-wikipedia-schools/labels.tsv.gz", nodes, nodes % 3)
    write("word-eval/questions-words.txt", [": all", "w0 w3 w1 w4"])
    write("word-eval/wordsim353.tsv", ["w0"] * 3, ["w3", "w1", "w2"], [9, 1, 2])
    for name, about in ("cites", {"classify": "a"}), ("plays", {"recommend": "a.joins.b"}):
        write(f"{name}/a.joins.b.tsv.gz", source, target)
        write(f"{name}/a.uses.c.tsv.gz", source, target % 30)
        write(f"{name}/labels.tsv.gz", nodes, nodes % 3)
        (root / name / "about.json").write_text(json.dumps(about))
    write("baselines.tsv", ["dataset", "planted"], ["method", "old"], ["micro_f1", 50])
    line = f'{shlex.quote(sys.executable)} -m linevec line -q "$@"'
    (root / "line").write_text(f"#!/bin/sh\necho -----\n{line} && echo Total time\n")
    (root / "python").write_text(f'#!/bin/sh\nshift; {shlex.quote(sys.executable)} -P "$@"\n')
    for program in "line", "python":
        (root / program).chmod(0o755)
    return root


@pytest.fixture
def bench(data, monkeypatch):
    """Run a part, and return the tables of its report."""
    monkeypatch.syspath_prepend(ROOT)

    def run(part, *flags):
        words = [part, "--runs=1", "--out", data / "out", "--data", data, *flags]
        import_module("benchmarks.__main__").main(list(map(str, words)))
        run.text = (data / "out" / f"{part}.md").read_text("utf-8")
        tables = []
        for lines in map(str.splitlines, run.text.split("\n## ")[1:]):
            head, _, *rows = (line[2:-2].split(" | ") for line in lines if line.startswith("|"))
            tables.append(pd.DataFrame(rows, columns=head).set_index(head[0], drop=False))
        return tables

    return run


def test_generated_edges_are_distinct_and_reach_every_vertex(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    ends = import_module("benchmarks.graphs").power_law(tmp_path, 500, 4000)
    assert np.unique(np.sort(ends, axis=0), axis=1).shape == (2, 4000)
    assert (ends[0] != ends[1]).all()
    degree = np.bincount(ends.ravel(), minlength=500)
    assert degree.min() >= 1 and degree.max() > 10 * np.median(degree)


def test_speed_skips_an_absent_reference(bench):
    fastest = import_module("benchmarks.report").config()["kernels"].split()[0]
    [table] = bench("speed", "--size=0.01", "--graphs=small", f"--kernels={fastest}")
    assert list(table.method) == ["LINE.paper()", "shared negatives"]
    assert "Skipped reference" in bench.text


def test_fit_and_files(bench, data):
    flags = "--graphs=planted", "--released", data / "python", "--peers", "released", "prone"
    [table] = bench("files", *flags)
    ours, theirs, ratio = table.loc["planted", ["linevec", "released", "released ÷ linevec"]]
    assert float(ratio) == pytest.approx(float(theirs) / float(ours), rel=0.02)
    assert table.at["geometric mean", "released ÷ linevec"] == ratio
    assert "Skipped prone" in bench.text


def test_quality(bench, data):
    [classes] = bench(
        "quality", "--graphs=planted", "--only=classes", "--baselines", data / "baselines.tsv"
    )
    assert float(classes.at["mean", "lead over the best"]) > 40
    links, new, warm = bench("quality", "--graphs=planted", "--only", "links", "new", "warm")
    assert float(links.linevec["planted"]) > 70
    assert float(new.embed_new["planted"]) > 90
    assert float(warm.after["planted"]) > 90


def test_tables(bench, data):
    classes, offers = bench("tables", "--tables", data)
    assert (classes["Micro-F1"].astype(float) > 85).all()
    ndcg = offers["ndcg@10"].astype(float)
    assert min(ndcg["linevec"], ndcg["linevec, all relations"]) > 2 * ndcg["popularity"]


def test_relations(bench, data):
    noise, words, offers = bench("relations", "--tables", data, "--measure=gain", "--size=0.02")
    assert (noise["Micro-F1"].astype(float) > 85).all()
    assert (words.linevec.astype(float) > 85).all()
    assert list(offers.index) == ["the one relation", "all"]


def test_awkward(bench, data):
    flags = "--graph=planted", "--size=0.05", "--directed", data / "planted/edges.tsv.gz"
    beside, narrow, direction = bench("awkward", *flags)
    assert (beside.ratio.astype(float) > 0.5).all()
    assert (narrow.distinct.astype(float) > 50).all()
    assert 0 < float(direction.linevec.item()) < 100


def test_updates(bench, data):
    flags = "--graphs=planted", "--size=0.001", "--tables", data
    offers, classes, seconds = bench("updates", *flags, "--only", "recommend", "classes", "time")
    assert float(offers.ratio["plays"]) > 0.6
    assert float(classes["its classifier on the last day"].item()) > 90
    assert float(seconds.partial_fit.item()) > 0


def test_parity(bench, data):
    scores, leads = bench("parity", "--size=0.05", "--graphs=planted", "--reference", data)
    assert (
        (scores[["reference", "LINE.paper()", "shared negatives"]].astype(float) > 80).all().all()
    )
    assert len(leads) == 2


def test_race_on_a_graph_without_labels(bench, data):
    methods, ladder = bench("race", "--graph", data / "planted/edges.tsv.gz", "--peers=prone")
    assert float(methods.at["linevec", "link AUC, %"]) > 70
    assert len(ladder) > 5 and (data / "out/race.png").exists()


def test_text(bench):
    [scores] = bench("text", "--only=2")
    assert float(scores.at["order 2", "documents' Micro-F1, %"]) > 90


def test_paper(bench):
    [shares] = bench("paper", "--size=0.005", "--graphs=planted")
    for method in "graph factorisation", "LINE-SGD 1st, rate ÷ mean weight", "LINE 1st":
        assert float(shares.at[method, "50%"].split()[0]) > 90


def test_features(bench):
    flags = "--size=0.01", "--sizes=small", "--ways", "go", "python", "obvious"
    [table] = bench("features", *flags, "--only", *import_module("benchmarks.features").GROUPS)
    assert (table.loc["most_similar", ["Go", "Python", "obvious way"]] != "").all()
    assert (table.Go != "").sum() == 14


def test_serving(bench, data):
    calls, users = bench("serving", "--size=0.1", "--graphs=small", "--tables", data)
    assert (calls.linevec != "").all()
    assert float(users.at["plays", "recommend_new, NDCG@10"]) > 0


def test_scale(bench):
    _, recovery = bench(
        "scale", "--vertices=600", "--entries=48000", "--samples=1e6", "--communities=3"
    )
    assert float(recovery.iloc[0, 0]) > 80
    assert "48,000 distinct" in bench.text
