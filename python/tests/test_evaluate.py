import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize

import linevec
from linevec import Graph
from linevec.evaluate import link_prediction, node_classification, split_edges, word_analogies
from linevec.evaluate._inputs import generator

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

    train, test = np.split(generator(0).permutation(300), 2)
    x = normalize(vectors)
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(x[train], truth[train])
    rank = (-model.decision_function(x[test])).argsort().argsort()
    chosen = rank < truth[test].sum(axis=1, keepdims=True)
    for average in ("micro", "macro"):
        expected = f1_score(truth[test], chosen, average=average)
        assert table.loc[0.5, f"{average}_f1"] == pytest.approx(expected)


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

    u, v = graph._ids.rows(test.source, "source"), graph._ids.rows(test.target, "target")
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
def test_precision_matches_a_plain_loop(kind):
    train, test = split_edges(clustered(kind), 0.2)
    n, left = train.n_nodes, train._ids.left
    vectors = np.eye(10)[train.nodes % 10] + np.random.default_rng(0).normal(0, 0.1, (n, 10))
    table = link_prediction((train.nodes, vectors), train, test, k=5)
    assert table.loc["cosine", ["auc", "auc_matched"]].min() > 0.95
    assert table.loc["popularity", "auc_matched"] < 0.55

    known, held = train.adjacency.toarray() > 0, np.zeros((n, n), bool)
    held[train._ids.rows(test.source, "source"), train._ids.rows(test.target, "target")] = True
    held |= held.T & (kind == "undirected")
    unit = normalize(vectors)
    for name, scores in ("cosine", unit @ unit.T), ("popularity", [known.sum(axis=0)] * n):
        hits = []
        for u in np.flatnonzero(held.any(axis=1)):
            ranking = np.argsort(-scores[u], kind="stable")
            hits += [held[u, v] for v in ranking if v >= left and v != u and not known[u, v]][:5]
        assert table.loc[name, "precision@5"] == pytest.approx(np.mean(hits))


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
