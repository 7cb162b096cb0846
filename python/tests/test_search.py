"""most_similar, score_edges and recommend, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linevec import LINE, Graph
from linevec._graph.ids import Ids
from linevec._model.similar import Space, most_similar


def random_graph(n=300, **how):
    ends = np.random.default_rng(0).integers(0, n, (2, 6 * n))
    return Graph.from_edges(ends[0], ends[1] // 2 if how.get("bipartite") else ends[1], **how)


def fit(graph, **parameters):
    return LINE(22, n_edge_samples=50_000, random_state=0, **parameters).fit(graph)


@pytest.mark.parametrize("k", [1, 7, 10**30])
def test_most_similar_is_exact(k):
    model = fit(random_graph(), normalize=False)
    unit = model.embedding_ / np.linalg.norm(model.embedding_, axis=1, keepdims=True)
    cosine = unit.astype(float) @ unit.T
    np.fill_diagonal(cosine, -np.inf)
    ids, scores = model.most_similar(model.nodes_, k)
    assert ids.shape == scores.shape == (300, min(k, 299))
    assert_allclose(scores, -np.sort(-cosine)[:, : ids.shape[1]], atol=1e-5)
    rows = model._model.ids.rows(ids.ravel()).reshape(ids.shape)
    assert_allclose(scores, np.take_along_axis(cosine, rows, axis=1), atol=1e-5)


def test_a_result_depends_on_neither_the_batch_nor_the_threads():
    model = fit(random_graph())
    for search in model.most_similar, model.recommend:
        together = search(model.nodes_, 5)
        model.set_params(n_jobs=3)
        for part, alone in zip(together, search(model.nodes_[17], 5), strict=True):
            assert_array_equal(part[17], alone)


def test_ties_go_to_the_first_row_and_scale_does_not_matter():
    vectors = np.array(
        [[1, 0], [0, 0], [2.0**100, 0], [2.0**-100, 0], [-1, 0], [np.nan, 0], [4, 0]], np.float32
    )
    ids, scores = most_similar(Space(Ids(list("abcdefg")), vectors), "g", 9)
    assert ids.tolist() == list("acdbe")
    assert scores.tolist() == [1, 1, 1, 0, -1]


@pytest.mark.parametrize("order", [1, 2, "both"])
@pytest.mark.parametrize(("depth", "weight"), [(1, 1), (3, 1.5)])
def test_scores_are_the_objective_plus_the_prior(order, depth, weight):
    graph = random_graph(directed=True)
    model = fit(graph, order=order, depth=depth, balance=False)
    u, first = model._model.vertex, model.n_components // 2 * (order == "both")
    c = u if order == 1 else np.hstack([u[:, :first], model.context_])
    degree = graph.adjacency.sum(axis=0) + graph.adjacency.sum(axis=1)
    expected = weight * u @ c.T / (1 + (order == "both")) + 0.75 * np.log(degree / degree.mean())
    i, j = np.random.default_rng(0).integers(0, 300, (2, 1000))
    assert_allclose(model.score_edges(graph.nodes[i], graph.nodes[j]), expected[i, j], atol=1e-4)
    assert_allclose(model.score_edges(graph.nodes[3], graph.nodes), expected[3], atol=1e-4)
    assert model.score_edges(*graph.nodes[:2]).shape == ()


def test_direction_counts():
    source, target = np.divmod(np.arange(100), 10)
    model = LINE(16, random_state=0).fit(Graph.from_edges(source, target + 10, directed=True))
    assert (model.score_edges(source, target + 10) > model.score_edges(target + 10, source)).all()


@pytest.mark.parametrize("order", [1, 2, "both"])
@pytest.mark.parametrize("directed", [False, True])
def test_recommend_is_the_top_of_score_edges_less_known_edges(order, directed):
    graph = random_graph(directed=directed)
    model, nodes = fit(graph, order=order), graph.nodes
    every = model.score_edges(np.repeat(nodes, 300), np.tile(nodes, 300)).reshape(300, 300)
    np.fill_diagonal(every, -np.inf)
    for exclude in False, None:
        best = np.argsort(-every, kind="stable")[:, :8]
        ids, scores = model.recommend(nodes, 8, exclude)
        assert_array_equal(ids, nodes[best])
        assert_array_equal(scores, np.take_along_axis(every, best, axis=1))
        every[graph.adjacency.toarray() > 0] = -np.inf


@pytest.mark.parametrize("directed", [False, True])
def test_the_sides_of_a_bipartite_graph_stay_apart(directed):
    graph = random_graph(bipartite=True, directed=directed)
    model, left = fit(graph), np.count_nonzero(graph.sides == "source")
    users, items = graph.nodes[:left], graph.nodes[left:]
    known = graph.adjacency.toarray()[:left, left:] > 0
    for side, own, other, seen in (
        ("source", users, items, known),
        ("target", items, users, known.T),
    ):
        ids, scores = model.recommend(own[0], 1000, side=side)
        assert sorted(ids) == sorted(other[~seen[0]])
        assert_array_equal(scores, model.score_edges(own[0], ids, side))
        assert sorted(model.most_similar(own[0], 1000, side)[0]) == sorted(own[1:])
    assert_array_equal(model.recommend(users)[0], model.recommend(users, side="source")[0])
    with pytest.raises(ValueError, match="on both sides"):
        model.most_similar(users)


def test_recommendations_come_from_a_users_own_group():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(200), 8)
    items = 1000 + 4 * rng.integers(0, 25, len(users)) + users % 4
    model = LINE(32, random_state=0).fit(Graph.from_edges(users, items, bipartite=True))
    assert (model.recommend(np.arange(200))[0] % 4 == np.arange(200)[:, None] % 4).mean() > 0.95
    assert (model.recommend([1000, 1004])[0] % 4 == 0).all()
    with pytest.raises(ValueError, match="1000 and 1004 are on one"):
        model.score_edges(1000, 1004)


def test_exclude_takes_ids_or_a_graph():
    model = fit(random_graph())
    a, b, c, d = model.recommend(5, 4)[0].tolist()
    assert model.recommend(5, 2, exclude={a, c, 10**6})[0].tolist() == [b, d]
    assert model.recommend(5, 1, exclude=a)[0].tolist() == [b]
    later = Graph.from_edges([a, 5, 6, -1], [5, b, c, d])
    assert model.recommend(5, 2, exclude=later)[0].tolist() == [c, d]
    assert model.recommend(5, 1, exclude=Graph.from_edges([-1], [-2]))[0].tolist() == [a]
    with pytest.raises(KeyError, match="has the integer"):
        model.recommend(5, exclude=[str(a)])


def test_a_short_row_is_filled_with_none():
    model = fit(Graph.from_edges([0, 0, 0], [1, 2, 3], nodes=range(5)))
    ids, scores = model.recommend([0, 1], 3)
    assert ids[0].tolist() == [None] * 3
    assert set(ids[1, :2]) == {2, 3}
    assert np.isneginf(scores).tolist() == [[True] * 3, [False, False, True]]
    assert model.recommend(0)[0].tolist() == []
    assert model.recommend([], 2)[0].shape == model.most_similar([], 2)[0].shape == (0, 2)


def test_bad_queries_are_named():
    model = fit(random_graph())
    for search in model.most_similar, model.recommend:
        for k in 0, -1, 2.0, True, None:
            with pytest.raises(ValueError, match="k must be an integer"):
                search(1, k)
        with pytest.raises(KeyError, match="unknown id 999"):
            search([1, 999])
    with pytest.raises(ValueError, match="same length"):
        model.score_edges([1], [2, 3])
