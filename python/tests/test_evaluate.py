import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, ndcg_score, roc_auc_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

import linevec
from linevec import Graph
from linevec._graph.graph import data_of
from linevec.evaluate import (
    link_prediction,
    new_edges,
    node_classification,
    score_rankings,
    split_by_time,
    split_edges,
    word_analogies,
)

KINDS = {"undirected": {}, "directed": {"directed": True}, "bipartite": {"bipartite": True}}


def clustered(kind):
    """Vertices 0 to 199, linked only to those that are equal modulo 10."""
    rng = np.random.default_rng(0)
    source = rng.integers(0, 200, 1500)
    target = rng.integers(0, 20, 1500) * 10 + source % 10
    return Graph.from_edges(source, target, rng.integers(1, 4, 1500), **KINDS[kind])


def test_classification_matches_scikit_learns_own_parts():
    rng = np.random.default_rng(0)
    truth = rng.random((300, 4)) < [0.5, 0.3, 0.2, 0.1]
    truth[~truth.any(axis=1), 0] = True
    vectors = truth @ rng.normal(size=(4, 8)) + 2 * rng.normal(size=(300, 8))
    table = node_classification(
        (range(300), vectors), *np.nonzero(truth), train_shares=0.5, n_repeats=1
    )

    train, test = np.split(np.random.default_rng(0).permutation(300), 2)
    x = np.c_[normalize(vectors), np.ones(300)]
    each = LogisticRegression(solver="newton-cholesky", fit_intercept=False, tol=1e-8)
    model = OneVsRestClassifier(each).fit(x[train], truth[train])
    rank = (-model.decision_function(x[test])).argsort().argsort()
    chosen = rank < truth[test].sum(axis=1, keepdims=True)
    for average in ("micro", "macro"):
        expected = f1_score(truth[test], chosen, average=average)
        assert table.loc[0.5, f"{average}_f1"] == pytest.approx(expected)
    given = node_classification((range(300), vectors), *np.nonzero(truth), train_nodes=train)
    pd.testing.assert_frame_equal(given, table)


def test_classification_takes_labels_in_any_shape_and_order():
    rng = np.random.default_rng(0)
    ids, vectors = np.array([f"n{i}" for i in range(60)]), rng.normal(size=(60, 4))
    lists = [["ab"[i % 2], *["c"] * (i % 3 == 0)] for i in range(60)]
    frame = pd.DataFrame({"id": ids, "label": lists}, index=rng.permutation(60))
    long = frame.explode("label")
    untidy = pd.concat([long, long[:5], pd.DataFrame({"id": ["absent"], "label": [None]})])
    expected = node_classification((ids, vectors), ids, lists, n_jobs=1, n_repeats=2)
    assert expected.index.tolist() == [0.1, 0.5, 0.9]
    for table in frame, untidy, untidy.astype("category"):
        got = node_classification((ids[::-1], vectors[::-1]), table.id, table.label, n_repeats=2)
        pd.testing.assert_frame_equal(got, expected)


def test_a_label_unseen_in_training_is_never_predicted():
    labels = ["a", "b"] * 20 + [f"only {i}" for i in range(4)]
    vectors = np.eye(2)[np.arange(44) % 2]
    table = node_classification((range(44), vectors), range(44), labels, train_shares=0.5)
    assert 0.8 < table.micro_f1.item() < 1
    assert table.macro_f1.item() < 0.7


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"train_shares": 10}, ValueError, "below 1, got 10"),
        ({"train_shares": []}, ValueError, r"got \[\]"),
        ({"train_shares": 0.1}, ValueError, "fewer than 2"),
        ({"train_nodes": range(4)}, ValueError, "leave 1 to test"),
        ({"n_repeats": 0}, ValueError, "at least 1, got 0"),
        ({"labels": [0, 1]}, ValueError, "2 labels for 4 nodes"),
        ({"labels": [0] * 4}, ValueError, "distinct labels, got 1"),
        ({"labels": [None] * 4}, ValueError, "no node has a label"),
        ({"labels": np.eye(4)}, TypeError, "one column"),
        ({"nodes": list("0123")}, KeyError, "not the string '0'"),
        ({"embedding": np.eye(4)}, TypeError, "a pair"),
        ({"embedding": (range(4), np.eye(3))}, ValueError, "each of the 4 ids"),
        ({"embedding": (range(4), np.full((4, 2), np.nan))}, ValueError, "NaN"),
    ],
)
def test_classification_refuses(change, error, message):
    good = {"embedding": (range(4), np.eye(4)), "nodes": range(4), "labels": [0, 1, 0, 1]}
    with pytest.raises(error, match=message):
        node_classification(**good | change)


@pytest.mark.parametrize("kind", KINDS)
def test_split_parts_add_up_to_the_graph(kind):
    graph = clustered(kind)
    train, test = split_edges(graph, 0.2)
    assert (train.directed, train.bipartite) == (graph.directed, graph.bipartite)
    np.testing.assert_array_equal(train.nodes, graph.nodes)
    assert train.n_edges + len(test) == graph.n_edges
    assert len(test) / graph.n_edges == pytest.approx(0.2, abs=0.03)

    u, v = (
        data_of(graph).ids.rows(test.source, "source"),
        data_of(graph).ids.rows(test.target, "target"),
    )
    dense = train.adjacency.toarray()
    assert not dense[u, v].any()
    assert not dense[v, u].any()
    dense[u, v] = test.weight
    if not graph.directed:
        dense[v, u] = test.weight
    np.testing.assert_array_equal(dense, graph.adjacency.toarray())

    assert split_edges(graph, 0.2)[1].equals(test)
    assert not split_edges(graph, 0.2, random_state=1)[1].equals(test)


@pytest.mark.parametrize("kind", KINDS)
def test_split_leaves_every_vertex_a_neighbour(kind):
    dense = split_edges(clustered(kind), 0.99)[0].adjacency.toarray()
    np.fill_diagonal(dense, 0)
    assert (dense + dense.T).any(axis=1).all()


def test_a_star_cannot_be_split():
    with pytest.raises(ValueError, match="none of the 9 edges"):
        split_edges(Graph.from_edges([0] * 9, range(1, 10)), 0.5)


@pytest.mark.parametrize("kind", KINDS)
def test_ranking_measures_match_a_plain_loop(kind):
    train, test = split_edges(clustered(kind), 0.2)
    n, left = train.n_nodes, data_of(train).ids.span("target").start
    vectors = np.eye(10)[train.nodes % 10] + np.random.default_rng(0).normal(0, 0.1, (n, 10))
    table = link_prediction((train.nodes, vectors), train, test, k=[1, 5])
    assert table.loc["cosine", ["auc", "auc_matched"]].min() > 0.95
    assert table.loc["popularity", "auc_matched"] < 0.55

    known, held = train.adjacency.toarray() > 0, np.zeros((n, n), bool)
    held[
        data_of(train).ids.rows(test.source, "source"),
        data_of(train).ids.rows(test.target, "target"),
    ] = True
    held |= held.T & (kind == "undirected")
    unit = normalize(vectors)
    for name, scores in ("cosine", unit @ unit.T), ("popularity", [known.sum(axis=0)] * n):
        asked = np.flatnonzero(held.any(axis=1))
        hits, merit = [], np.zeros((len(asked), n))
        for at, u in enumerate(asked):
            ranking = np.argsort(-scores[u], kind="stable")
            top = [v for v in ranking if v >= left and v != u and not known[u, v]][:5]
            hits.append(held[u, top])
            merit[at, top] = [5, 4, 3, 2, 1]
        for k in 1, 5:
            found = np.array(hits)[:, :k].sum(axis=1)
            expected = {
                f"precision@{k}": found.mean() / k,
                f"recall@{k}": np.mean(found / held[asked].sum(axis=1)),
                f"ndcg@{k}": ndcg_score(held[asked], merit, k=k),
            }
            assert table.loc[name, list(expected)].to_dict() == pytest.approx(expected)


def test_auc_matches_scikit_learn_over_every_non_edge():
    train, test = split_edges(clustered("undirected"), 0.2)
    vectors = np.random.default_rng(0).integers(-1, 2, (200, 10)) + np.eye(10)[train.nodes % 10]
    rows, held = data_of(train).ids.rows, np.zeros((200, 200), bool)
    held[rows(test.source), rows(test.target)] = True
    open_ = np.triu(train.adjacency.toarray() == 0, 1)
    degree, unit = np.diff(train.adjacency.indptr), normalize(vectors)
    table = link_prediction((train.nodes[::-1], vectors[::-1]), train, test)
    for name, scores in ("cosine", unit @ unit.T), ("popularity", np.outer(degree, degree)):
        expected = roc_auc_score(held[open_], scores[open_])
        assert table.loc[name, "auc"] == pytest.approx(expected, abs=0.004)


def test_rankings_of_any_method_score_as_the_models_own():
    train, test = split_edges(clustered("bipartite"), 0.2)
    model = linevec.LINE(16, n_edge_samples=50_000, random_state=0).fit(train)
    own = link_prediction(model, train, test, k=[3, 10]).loc["model"]
    users = train.nodes[: data_of(train).ids.span("source").stop][::-1]
    table = score_rankings(test, users, model.recommend(users, 10, side="source")[0], k=[3, 10])
    for (measure, k), value in table.unstack().items():
        assert value == pytest.approx(own[f"{measure}@{k}"])


def test_rankings_gain_nothing_from_repeats_or_gaps():
    test = {"source": ["a", "a", "a", "b"], "target": [1, 1, 2, 2]}
    table = score_rankings(test, ["b", "a"], [[None, 9, 2], [1, 1, 1]], k=3)
    ndcg = (1 / 2 + 1 / (1 + 1 / np.log2(3))) / 2
    assert table.loc[3].tolist() == pytest.approx([1 / 3, 3 / 4, ndcg])
    for ids, offered, message in [
        (["a"], [[1]], "'b' of test is not in ids"),
        (["a", "a"], [[1], [2]], "'a' twice"),
        (["a", "b"], [1, 2], "a row for each"),
    ]:
        with pytest.raises(ValueError, match=message):
            score_rankings(test, ids, offered)


LOG = pd.DataFrame(
    [(1, 3, 5), (1, 2, 0), (2, 3, 1), (3, 4, 2), (2, 1, 3), (3, 1, 3), (1, 9, 4), (4, 4, 4)],
    columns=["source", "target", "day"],
)
DAYS = pd.Timestamp("2026-05-01") + pd.to_timedelta(LOG.day, "D")


@pytest.mark.parametrize(
    ("time", "cut"),
    [
        (LOG.day, {"at": 3}),
        (LOG.day, {"test_share": 0.5}),  # the two rows of day 3 stay together
        (LOG.day + 2**60, {"at": 2**60 + 3}),
        (DAYS, {"at": "2026-05-04"}),
        (DAYS.dt.tz_localize("Asia/Tokyo"), {"at": "2026-05-03T15:00Z"}),
        (DAYS.dt.date.tolist(), {"test_share": 0.6}),
        (pa.array(DAYS.astype(str)), {"at": DAYS[4]}),
    ],
)
def test_a_split_by_time_tests_only_new_edges_between_known_vertices(time, cut):
    train, test = split_by_time(LOG.source, LOG.target, time, LOG.day + 1, **cut)
    assert (train.nodes.tolist(), train.adjacency.sum()) == ([1, 2, 3, 4], 2 * (1 + 2 + 3))
    assert test.to_numpy().tolist() == [[1, 3, 4 + 6]]


def test_new_edges_follow_direction_and_sides():
    later = LOG.source, LOG.target
    directed = new_edges(Graph.from_edges([1, 2, 3], [2, 3, 4], directed=True), *later)
    assert directed[["source", "target"]].to_numpy().tolist() == [[1, 3], [2, 1], [3, 1]]
    sided = new_edges(Graph.from_edges([1, 4], [4, 1], bipartite=True), *later)
    assert sided[["source", "target"]].to_numpy().tolist() == [[4, 4]]


@pytest.mark.parametrize(
    ("time", "at", "message"),
    [
        (LOG.day, 0, "leaves one side empty"),
        (LOG.day, "2026-05-04", "same kind as the times"),
        (LOG.day[:3], None, "3 times for 8 rows"),
        (LOG.day.where(LOG.day != 1), None, "missing at position 2"),
        (["5/4/2026"] * 8, None, "got '5/4/2026'"),
    ],
)
def test_a_split_by_time_refuses(time, at, message):
    with pytest.raises((ValueError, TypeError), match=message):
        split_by_time(LOG.source, LOG.target, time, at=at)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_beats_popularity(kind):
    train, test = split_edges(clustered(kind), 0.2)
    model = linevec.LINE(32, random_state=0).fit(train)
    table = link_prediction(model, train, test, max_queries=100)
    assert table.index.tolist() == ["model", "cosine", "popularity"]
    assert table.loc["model", "auc"] > 0.9
    assert table.loc["model", "precision@10"] > 3 * table.loc["popularity", "precision@10"]
    everything = link_prediction(model, train, test, k=1000)["precision@1000"]
    assert everything["model"] == everything["cosine"] == everything["popularity"] > 0


def test_leaks_are_refused():
    graph = clustered("undirected")
    train, test = split_edges(graph)
    model = linevec.LINE(8, n_edge_samples=1000)
    with pytest.raises(NotFittedError):
        link_prediction(model, train, test)
    with pytest.raises(ValueError, match="the model was fitted on"):
        link_prediction(model.fit(graph), train, test)
    with pytest.raises(ValueError, match="test edges are in train"):
        link_prediction((graph.nodes, model.embedding_), graph, test)


def test_questions_as_an_editor_saves_them(tmp_path):
    embedding = ["a", "b", "c", "é"], [[1, 0], [1, 1], [-1, 0], [-1, 1]]
    path = tmp_path / "questions.txt"
    path.write_bytes("\ufeff: s\r\n\r\nA\tb  c É \r\n: none\r\nw x y z".encode())
    table = word_analogies(embedding, path)
    assert table.loc["s"].tolist() == [1, 1, 1, 1]
    assert np.isnan(table.loc["none", "accuracy"])
    for text, message in (": s\na b c\n", r"line 2: .* got 'a b c'"), ("", "no question"):
        path.write_text(text)
        with pytest.raises(ValueError, match=message):
            word_analogies(embedding, path)


@pytest.mark.parametrize("relation", ["buys", "views", "follows", "knows"])
def test_one_relation_of_several_is_split_and_scored(relation):
    rng = np.random.default_rng(0)

    def table():
        source = rng.integers(0, 60, 500)
        return pd.DataFrame({"source": source, "target": rng.integers(0, 12, 500) * 5 + source % 5})

    keys = [("u", "buys", "i"), ("u", "views", "i"), ("i", "follows", "i"), ("u", "knows", "u")]
    tables, (key,) = {key: table() for key in keys}, [key for key in keys if key[1] == relation]
    graph = Graph.from_relations(tables, directed=["follows"])
    train, test = split_edges(graph, 0.2, relation=relation)
    rows, held = tables[key], set(zip(test.source, test.target, strict=True))
    held |= {(v, u) for u, v in held if relation == "knows"}
    gone = rows.apply(tuple, axis=1).isin(held)
    assert test.weight.sum() == gone.sum() > 50

    rebuilt = Graph.from_relations(tables | {key: rows[~gone]}, directed=["follows"])
    order = data_of(train).ids.rows_among(data_of(rebuilt).ids)
    assert (train.adjacency != rebuilt.adjacency[order][:, order]).nnz == 0
    pd.testing.assert_frame_equal(
        new_edges(train, rows.source, rows.target, relation=relation), test
    )

    model = linevec.LINE(16, n_edge_samples=50_000, random_state=0).fit(train)
    scores = link_prediction(model, train, test, relation=relation)
    assert scores.loc[["model", "cosine"], "auc"].min() > 0.85
    assert scores.loc[["model", "cosine"], "recall@10"].min() > 0.8
    with pytest.raises(ValueError, match="several relations"):
        link_prediction(model, train, test)
