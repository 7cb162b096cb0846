"""Files as they are published: each gives its graph, or an error whose advice does."""

import csv
import json
import re
import shlex
from pathlib import Path

import networkx
import numpy as np
import pandas
import pytest

from linevec import Graph
from linevec.cli import main

FAULTS = Path(__file__).parent / "data" / "faults"
with open(FAULTS / "expected.tsv") as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def counts(graph):
    return graph.n_nodes, graph.n_edges, graph.adjacency.max()


def edges(graph):
    entries, ids = graph.adjacency.tocoo(), list(map(str, graph.nodes))
    triples = zip(entries.row, entries.col, entries.data, strict=True)
    return graph.bipartite, sorted((ids[i], ids[j], w) for i, j, w in triples)


def follow(path):
    """The graph from the first call that the error proposes."""
    with pytest.raises(ValueError, match=r"Graph\.\w+\(") as error:
        Graph.read(path)
    call = re.search(r"Graph\.\w+\(.*\)", str(error.value))[0]
    return eval(call, {"Graph": Graph, "pandas": pandas, "networkx": networkx, "path": path})


@pytest.mark.parametrize("row", EXPECTED, ids=lambda row: row["file"])
def test_known_faults(row):
    try:
        graph = Graph.read(FAULTS / row["file"], **json.loads(row["options"]))
    except ValueError as error:
        if not row["or_message_has"] or row["or_message_has"] not in str(error):
            raise
    else:
        assert counts(graph) == (int(row["nodes"]), int(row["edges"]), int(row["largest_weight"]))


ADVISED = {
    "u.data": (7, 6, 5),
    "ratings-colons.dat": (7, 6, 5),
    "seconds-from-start.txt": (5, 7, 2),
    "triples-numeric-ids.tsv": (6, 6, 1),
    "triples.tsv": (6, 7, 1),
    "triples-weighted.tsv": (4, 5, 3),
    "count-line-triples.txt": (5, 5, 1),
    "interaction-id-first.txt": (6, 4, 2),
    "routes.dat": (4, 5, 1),
}


@pytest.mark.parametrize(
    ("name", "want"),
    [*ADVISED.items(), ("square-matrix.csv", (4, 4, 1)), ("creator-first.gml", (3, 2, 1))],
)
def test_the_advised_call_gives_the_graph(name, want):
    assert counts(follow(FAULTS / name)) == want


@pytest.mark.parametrize(("name", "want"), ADVISED.items())
def test_the_advised_command_gives_the_graph(name, want, tmp_path, capfd):
    assert main(["embed", str(FAULTS / name), "--save-graph", str(tmp_path / "g")]) == 1
    command = re.search(r"linevec (embed .*)", capfd.readouterr().err)[1]
    assert main(shlex.split(command)) == 0
    assert counts(Graph.load(tmp_path / "g")) == want


def test_the_command_counts_the_ids_in_both_columns(tmp_path, capfd):
    command = ["embed", str(FAULTS / "u.data"), "--weight", "2", "--save-graph", f"{tmp_path}/g"]
    assert main(command) == 0
    assert re.search("ids in both columns: 3 .*--bipartite", capfd.readouterr().err)
    assert main([*command, "--no-bipartite"]) == 0
    assert "both columns" not in capfd.readouterr().err


def table(n):
    """Columns of every sort: ends a and b, with skewed degrees, and what stands around them."""
    rng = np.random.default_rng(n)
    ids = max(n // 6, 6)
    a, b = 1 + (ids * rng.random((2, n)) ** 2).astype(int)
    return {
        "a": a,
        "b": b,
        "sorted": np.sort(a),
        "row": np.arange(n),
        "clock": 28820 + 20 * rng.integers(0, 3, n).cumsum(),
        "unix": rng.integers(9e8, 15e8, n),
        "rating": rng.choice(5, n, p=[0.05, 0.1, 0.25, 0.35, 0.25]) + 1,
        "count": rng.zipf(2.2, n),
        "wide": rng.integers(1, 10**5, n),
        "share": rng.integers(1, 99, n) / 128,
        "code": pandas.factorize(rng.integers(0, min(ids // 2, 12), n))[0],
    }


# A header, a row, then the source, the target and the weight; "|" for "," makes two sides.
READ = [
    ("", "{a} {b} {count}", "{a},{b},{count}"),
    ("", "{sorted} {b} {count}", "{sorted},{b},{count}"),
    ("", "{b} {sorted} {wide}", "{b},{sorted},{wide}"),
    ("", "{a},{b},{wide}", "{a},{b},{wide}"),
    ("", "{sorted}\t{b}\t{rating}", "{sorted},{b},{rating}"),
    ("", "{row} {a} {share}", "{row},{a},{share}"),
    ("", "{a}\tband {b}\t{count}", "{a},band {b},{count}"),
    ("", "u{sorted},i{b},{rating}", "u{sorted},i{b},{rating}"),
    ("", "std::a{a} std::a{b}", "std::a{a},std::a{b}"),
    ("", "{a}::{b}::{rating}", "{a},{b},{rating}"),
    ("user_id,anime_id,rating", "{a},{b},{rating}", "{a}|{b},{rating}"),
    ("userID\tartistID\tweight", "{a}\t{b}\t{count}", "{a}|{b},{count}"),
    ("userID\tfriendID", "{a}\t{b}", "{a},{b}"),
    ("userid,widgetid", "{a},{b}", "{a}|{b}"),
    ('"User-ID";"ISBN";"Book-Rating"', '"{a}";"{b}";"{rating}"', "{a}|{b},{rating}"),
    ("user_id:token\titem_id:token\trating:float", "{a}\t{b}\t{rating}", "{a}|{b},{rating}"),
    ("reviewerID,asin,rating,unixReviewTime", "{a},{b},{rating},{unix}", "{a}|{b},{rating}"),
    (",user,item,rating", "{row},{a},{b},{rating}", "{a}|{b},{rating}"),
    ("author_id,paper_id", "{a},{b}", "{a}|{b}"),
    ("userId,movieId,tag,timestamp", "{a},{b},t{code},{unix}", "{a}|{b}"),
    ("playlist_id,track_id", "{a},{b}", "{a}|{b}"),
    ("paper_id,cited_paper_id", "{a},{b}", "{a},{b}"),
    ("paper_id,reference_id", "{a},{b}", "{a},{b}"),
    ("user_id,follows_id", "{a},{b}", "{a},{b}"),
    ("employee_id,manager_id", "{row},{b}", "{row},{b}"),
    ("mentor_id,mentee_id", "{a},{b}", "{a},{b}"),
    ("winner,loser,city", "p{a},p{b},c{code}", "p{a},p{b}"),
    ("home_team_id,away_team_id", "{a},{b}", "{a},{b}"),
    ("id,friend_id,weight", "{a},{b},{count}", "{a},{b},{count}"),
    ("numeric_id_1,numeric_id_2", "{a},{b}", "{a},{b}"),
    ("u,v,key", "{a},{b},0", "{a},{b}"),
    ("row,col,value", "{a},{b},{count}", "{a},{b},{count}"),
    ("hero,comic,note", "h{a},c{b},n{code}", "h{a}|c{b}"),
    ("wer,wen,weight", "x{a},y{b},{count}", "x{a},y{b},{count}"),
    ("entity1,relation,entity2", "e{a},r{code},e{b}", "e{a},e{b}"),
    ("head,relation,tail", "{a},{code},{b}", "{a},{b}"),
    ("id,date,from,to", "{row},2020-01-01,{a},{b}", "{a},{b}"),
    ("airline,airline ID,source airport,destination airport", "Q,7,A{a},A{b}", "A{a},A{b}"),
    ('"from" "to" "weight"', '"{row}" {a} {b} {count}', "{a},{b},{count}"),
    ("# FromNodeId\tToNodeId\tSign", "{a}\t{b}\t1", "{a},{b}"),
]
ASKED = [
    ("", "{a}\t{b}\t{rating}\t{unix}", "{a}|{b},{rating}"),
    ("", "{sorted}::{b}::{rating}::{unix}", "{sorted}|{b},{rating}"),
    ("", "{a} {b} 1 {unix}", "{a},{b}"),
    ("", "{a} {b} {unix}", "{a},{b}"),
    ("", "{a} {b} {clock}", "{a},{b}"),
    ("", "{a} {b} {row}", "{a},{b}"),
    ("", "{a} {b} {code}", "{a},{b}"),
    ("", "{clock} {a} {b}", "{a},{b}"),
    ("", "{clock}\t{a}\t{b}\t{code}A\t{rating}A", "{a},{b}"),
    ("", "{unix},{a},{b}", "{a},{b}"),
    ("", "{row},{a},{b}", "{a},{b}"),
    ("", "{row},n{a},n{b},{share}", "n{a},n{b},{share}"),
    ("", "2020-01-0{rating},n{a},n{b}", "n{a},n{b}"),
    ("", "/m/{a}\t/film/r{code}\t/m/{b}", "/m/{a},/m/{b}"),
    ("", "Gene::{a}\tr{code}\tDisease::{b}", "Gene::{a},Disease::{b}"),
    ("", "{a}\t_r{code}\t{b}", "{a},{b}"),
    ("", "n{a}\tn{b}\tr{code}", "n{a},n{b}"),
    ("", "Q{code},70{code},A{a},{a},A{b},{b},,0,JT{rating}", "A{a},A{b}"),
    ("", "u{a},i{b},{rating},{unix}", "u{a},i{b},{rating}"),
    ("9999", "{a} {b} {code}", "{a},{b}"),
    ("9999", "{a} {b}", "{a},{b}"),
    ("9999 9999", "{a} {b} {count}", "{a},{b},{count}"),
    ("id,user,item", "{row},{a},{b}", "{a}|{b}"),
    ("t,i,j", "{clock},{a},{b}", "{a},{b}"),
    ("timestamp,visitorid,event,itemid", "{unix},{a},view,{b}", "{a}|{b}"),
    ("review_id,user_id,business_id,stars", "r{row},u{a},b{b},{rating}", "u{a}|b{b},{rating}"),
    ("user_id,user_name,movie_id", "{a},u{a},{b}", "{a}|{b}"),
    ("X,wer,wen,weight", "{row},n{a},n{b},{count}", "n{a},n{b},{count}"),
    ("pin_id,board_id", "{a},{b}", "{a}|{b}"),
    ("from,to,step", "{a},{b},{clock}", "{a},{b}"),
]


@pytest.mark.parametrize("n", [14, 1500])
@pytest.mark.parametrize(("header", "row", "want"), READ + ASKED)
def test_kinds_of_file(tmp_path, header, row, want, n):
    rows = pandas.DataFrame(table(n)).to_dict("records")
    path = tmp_path / "edges"
    path.write_text(header + "\n" * bool(header) + "".join(row.format(**r) + "\n" for r in rows))
    source, target, *weight = zip(*(re.split("[,|]", want.format(**r)) for r in rows), strict=True)
    weights = np.array(weight[0], float) if weight else None
    right = Graph.from_edges(source, target, weights, bipartite="|" in want)
    assert edges((Graph.read if (header, row, want) in READ else follow)(path)) == edges(right)


@pytest.mark.parametrize("size", [4, 30])
@pytest.mark.parametrize(
    "how",
    [
        {},
        {"sep": "\t"},
        {"index": False},
        {"index": False, "header": False},
        {"index_label": False},
    ],
)
@pytest.mark.parametrize("labels", ["n{}".format, int])
def test_a_matrix_is_not_a_list(tmp_path, size, how, labels):
    matrix = np.random.default_rng(0).integers(0, 3, (size, size)) * (1 - np.eye(size, dtype=int))
    ids = list(map(labels, range(size)))
    pandas.DataFrame(matrix, ids, ids).to_csv(tmp_path / "m", **how)
    assert (follow(tmp_path / "m").adjacency.toarray() == matrix).all()


def test_a_crosstab_is_not_a_list(tmp_path):
    columns = table(200)
    frame = pandas.crosstab(columns["a"], pandas.Series(columns["b"]).map("film {}".format))
    frame.rename_axis("user").to_csv(tmp_path / "m")
    graph = follow(tmp_path / "m")
    assert (graph.n_nodes, graph.adjacency.sum()) == (sum(frame.shape), 2 * 200)


def test_lists_of_neighbours_without_their_suffix(tmp_path):
    networkx.write_adjlist(networkx.karate_club_graph(), tmp_path / "karate.txt")
    assert counts(follow(tmp_path / "karate.txt")) == (34, 78, 1)
