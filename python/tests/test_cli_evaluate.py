import gzip
import itertools
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from linevec import LINE, Graph, evaluate
from linevec.cli import main

QUICK = "--samples 2e4 -d 8 --seed 1"
RNG = np.random.default_rng(0)
USERS = RNG.integers(40, size=400)
LOG = pd.DataFrame(
    {
        "user": USERS,
        "item": 4 * RNG.integers(15, size=400) + USERS % 4,
        "rating": RNG.integers(1, 6, 400),
        "day": 20_000 + RNG.integers(100, size=400),
    }
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Holds vectors that tell the even numbers from the odd, with two words among the ids."""
    monkeypatch.chdir(tmp_path)
    ids = [*range(24), "node", "group"]
    rows = (f"{id_} {at % 2} {1 - at % 2}\n" for at, id_ in enumerate(ids))
    Path("v").write_text("".join([f"{len(ids)} 2\n", *rows]))


@pytest.fixture
def run(capfd):
    def run(line, status=0):
        found = main(line.split())
        out, run.err = capfd.readouterr()
        assert found == status, run.err
        return run.err if status else [row.split("\t") for row in out.splitlines()]

    return run


def classify(run, path, flags="", nodes=24):
    out = run(f"evaluate labels v {path} --train-shares 0.75 --repeats 1 {flags}")
    assert [cells[:2] for cells in out] == [["train_share", "micro_f1"], ["0.75", "1.0000"]]
    assert f"labels of {nodes} nodes" in run.err


@pytest.mark.parametrize(
    ("head", "row", "flags"),
    [
        ("", "{node}\t{label}\n", ""),
        ("\ufeffnode;label\r\n", "{node};class {label}\r\n", ""),
        ("Label,node\n", "{label},{node}\n", ""),
        ("Category\tpaper\n", "c{label}\t{node}\n", ""),
        ("subject,Node ID\n", "c{label},{node}\n", ""),
        (",note,class_id,id\n", "9{node},,{label},{node}\n", ""),
        ("subject,name,paper\n", "{label},x,{node}\n", "--node paper --label subject"),
        ("label,name,paper\n", "{label},x,{node}\n", "--node paper"),
        ("", "{label} {node}\n", "--node 1"),
        ("", "{node} {label} all\n", "--input-format adjlist"),
    ],
)
def test_labels(run, head, row, flags):
    rows = (row.format(node=node, label=node % 2) for node in range(24))
    Path("labels").write_bytes((head + "".join(rows)).encode())
    classify(run, "labels", flags)


def test_labels_in_parquet_and_from_a_pipe(run):
    labels = pd.DataFrame({"label": np.arange(24) % 2, "node": range(24)})
    labels.to_parquet("labels")
    classify(run, "labels")
    if os.name == "posix":
        reading, writing = os.pipe()
        os.write(writing, gzip.compress(labels.to_csv(index=False).encode()))
        os.close(writing)
        classify(run, f"/dev/fd/{reading}")
        os.close(reading)


def test_a_first_label_that_could_name_a_column_is_a_label(run):
    Path("labels").write_text("".join(f"{n},{['group', 'solo'][n % 2]}\n" for n in range(24)))
    classify(run, "labels")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 5 6\n1 5 7\n", "more than two columns"),
        ("id,label,class\n0,5,6\n1,5,7\n", "more than two columns"),
        ("red 0\nblue 1\n", "--node and --label"),
    ],
)
def test_labels_that_could_be_misread(run, text, message):
    Path("labels").write_text(text)
    assert message in run("evaluate labels v labels", 1)


def test_links(run):
    pairs = [(a, b) for a, b in itertools.combinations(range(24), 2) if (a + b) % 2 == 0]
    np.savetxt("edges", [*pairs, (0, 1)], "%d")
    head, model, *_ = run(f"evaluate links edges -k 1,3 {QUICK}")
    assert (head[1], head[-2:], model[0]) == ("auc", ["ndcg@1", "ndcg@3"], "model")
    assert float(model[1]) > 0.85


def popularity(train, test, **options):
    """The last row of the table, which does not depend on training."""
    model = LINE(2, n_edge_samples=0).fit(train)
    row = evaluate.link_prediction(model, train, test, random_state=1, **options).iloc[-1]
    return [row.name, *(f"{value:.4f}" for value in row)]


def iso(days):
    return pd.to_datetime(days, unit="D").dt.strftime("%Y-%m-%d")


@pytest.mark.parametrize(
    ("write", "flags"),
    [
        (lambda: LOG.to_csv("log", index=False), "--time day --test-from 20080"),
        (
            lambda: LOG.assign(day=iso(LOG.day)).to_parquet("log"),
            "--time day --test-from 2024-12-23",
        ),
        (
            lambda: LOG.iloc[:, [3, 0, 1]].to_csv("log", sep="\t", index=False),
            f"--time 0 --test-share {(LOG.day >= 20_080).mean()}",
        ),
        (
            lambda: np.savetxt("log", LOG, "%d", "::"),
            "--time 3 --test-from 20080 --bipartite --source 0 --target 1 --weight 2",
        ),
    ],
)
def test_links_by_time(run, write, flags):
    write()
    split = evaluate.split_by_time(LOG.user, LOG.item, LOG.day, at=20_080, bipartite=True)
    assert run(f"evaluate links log {flags} {QUICK}")[-1] == popularity(*split)


def test_links_of_one_relation_against_a_later_file(run):
    early, late = LOG[LOG.day < 20_080].iloc[:, :2], LOG[LOG.day >= 20_080].iloc[:, :2]
    friends = pd.DataFrame({"source": range(36), "target": range(4, 40)})
    for name, table in ("early", early), ("late", late), ("friends", friends):
        table.to_csv(name, index=False)
    train = Graph.from_relations({("u", "buys", "i"): early, ("u", "knows", "u"): friends})
    test = evaluate.new_edges(train, late.user, late.item, relation="buys")
    command = f"evaluate links --relation u:buys:i=early --relation u:knows:u=friends {QUICK}"
    assert run(f"{command} --test late --predict buys")[-1] == popularity(
        train, test, relation="buys"
    )
    assert "--predict" in run(command, 1)


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        ("--time when", 1, "one of the columns"),
        ("--time 0 --no-header --source 0 --target 1 --unweighted", 1, "column 0 is the time"),
        ("--time day --test-from 5", 1, "leaves one side empty"),
        ("--test-from 5", 2, "needs --time"),
        ("--time day --test log", 2, "pass --test"),
    ],
)
def test_splits_that_are_refused(run, flags, status, message):
    LOG.to_csv("log", index=False)
    assert message in run(f"evaluate links log {flags}", status)
