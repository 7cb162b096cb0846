"""embed_new, transform and warm starts."""

import copy

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from linevec import LINE, Graph

OLD, ALL, GROUPS = 540, 600, 4


@pytest.fixture(scope="module")
def edges():
    """Most edges stay within a group, which is the id modulo GROUPS."""
    rng = np.random.default_rng(0)
    source = np.repeat(np.arange(ALL), 6)
    shift = np.where(rng.random(len(source)) < 0.85, 0, rng.integers(0, GROUPS, len(source)))
    return source, (source + GROUPS * rng.integers(1, ALL // GROUPS, len(source)) + shift) % ALL


def fit_old(edges, directed=False, **parameters):
    old = np.maximum(*edges) < OLD
    graph = Graph.from_edges(edges[0][old], edges[1][old], directed=directed)
    return LINE(32, n_edge_samples=600_000, random_state=0, **parameters).fit(graph)


@pytest.fixture(scope="module")
def model(edges):
    return fit_old(edges)


def classifier(model):
    return LogisticRegression().fit(model.embedding_, model.nodes_ % GROUPS)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    "parameters", [{}, {"order": 1}, {"order": 2, "smoothing": 0, "normalize": False}]
)
def test_new_vertices_land_in_their_group(edges, directed, parameters):
    model = fit_old(edges, directed, **parameters)
    before = model.embedding_.copy()
    ids, vectors = model.embed_new(*edges)
    assert sorted(ids) == list(range(OLD, ALL))
    assert classifier(model).score(vectors, ids % GROUPS) > 0.9
    lengths = [np.linalg.norm(x, axis=1).mean() for x in (vectors, before)]
    assert lengths[0] == pytest.approx(lengths[1], rel=1e-5 if model.normalize else 0.3)
    assert_array_equal(model.embedding_, before)


def test_a_new_user_is_like_users_and_not_like_its_items():
    rng = np.random.default_rng(0)
    users = np.repeat(np.arange(200), 8)
    items = 4 * rng.integers(0, 25, len(users)) + users % 4
    graph = Graph.from_edges(users, items, bipartite=True)
    model = LINE.paper(order=2, n_components=16, n_edge_samples=500_000, random_state=0).fit(graph)
    source, target = [*[900] * 8, 5, 9], [*range(1, 33, 4), 150, 150]
    ids, (user, item) = model.embed_new(source, target)
    assert ids.tolist() == [900, 150]
    peers = model.vectors(range(1, 200, 4), "source")
    mean_of_items = model.vectors(target[:8], "target").mean(axis=0)
    assert (peers @ user).mean() > 0.9 * (peers @ peers.T).mean()
    assert (peers @ user).mean() > (peers @ mean_of_items).mean() + 0.2
    assert_array_equal(model.embed_new(source, target, side="target")[1], [item])
    with pytest.raises(ValueError, match="new on both sides"):
        model.embed_new([900, 1], [1, 900])


def test_a_vertex_depends_on_its_own_edges_alone(model, edges):
    ids, together = model.embed_new(*edges)
    own = (edges[0] == ids[3]) | (edges[1] == ids[3])
    own &= np.minimum(*edges) < OLD
    source, target = edges[0][own][::-1], edges[1][own][::-1]
    threaded = copy.copy(model).set_params(n_jobs=3)
    assert_array_equal(threaded.embed_new(*edges)[1], together)
    assert_array_equal(model.embed_new(target, source)[1], together[3:4])
    for scale in 1e-300, 1e308:
        weight = np.full(len(source), scale)
        assert_array_equal(model.embed_new(source, target, weight)[1], together[3:4])


def test_weights_count_and_repeats_add(model):
    weighted = model.embed_new(["x", "x"], [0, 1], [4, 1])[1]
    assert_allclose(model.embed_new(["x"] * 5, [0, 0, 1, 0, 0])[1], weighted, atol=1e-6)
    assert weighted[0] @ model.vectors(0) > weighted[0] @ model.vectors(1) + 0.2


def test_direction_counts_in_the_second_order(edges):
    model = fit_old(edges, True, order=2, smoothing=0)
    _, (sink, source) = model.embed_new([0, 4, "y", "y"], ["x", "x", 1, 5])
    assert classifier(model).predict([sink, source]).tolist() == [0, 1]
    both = model.embed_new([0, 4, "z", "z"], ["z", "z", 1, 5])[1]
    assert classifier(model).predict(both).tolist() == [1]


def test_a_vertex_with_no_known_neighbour_is_reported(model):
    with pytest.warns(UserWarning, match=r"3 of the 4 new vertices .* \['b', 'c', 'd'\]"):
        ids, vectors = model.embed_new(
            ["a", "a", "c", "d", 1], [0, "b", "c", 1, 2], [1, 1, 1, 0, 1]
        )
    assert ids.tolist() == list("abcd")
    assert vectors.any(axis=1).tolist() == [True, False, False, False]
    assert model.embed_new([1], [2])[1].shape == model.embed_new([], [])[1].shape == (0, 32)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((["x"], [1, 2]), "same length"),
        ((["x"], [1], [-1]), r"weight\[0\] must be finite and not negative"),
        ((["x"], [1], [np.nan]), r"weight\[0\]"),
        ((["x", None], [1, 2]), r"source\[1\] is a missing id"),
        ((["x"], ["7"]), "has the integer 7, not the string"),
        ((["x"], [1], None, "left"), "side must be"),
    ],
)
def test_bad_edges_are_named(model, columns, message):
    with pytest.raises(ValueError, match=message):
        model.embed_new(*columns)


def test_transform_is_embed_new_by_rows(model):
    rows = sp.random(5, OLD, 0.02, random_state=0)
    expected = model.embed_new(1000 + rows.row, model.nodes_[rows.col], rows.data)
    expected = expected[1][np.argsort(expected[0])]
    labelled = pd.DataFrame(rows.toarray(), columns=model.nodes_).sort_index(axis=1)
    for form in rows, rows.tocsc(), rows.toarray(), labelled:
        assert_array_equal(model.transform(form), expected)
    with pytest.warns(UserWarning, match="1 of the 1 rows"):
        assert not model.transform(np.zeros((1, OLD))).any()
    with pytest.raises(ValueError, match=f"expecting {OLD} features"):
        model.transform(np.ones((2, 3)))
    with pytest.raises(TypeError, match="use embed_new"):
        model.transform(model._model.graph)


def test_the_fitted_rows_transform_to_the_embedding(model):
    assert_array_equal(model.transform(model._model.graph.adjacency), model.embedding_)


@pytest.mark.parametrize("grow", [True, False])
def test_a_warm_start_keeps_the_space(model, edges, grow, tmp_path):
    model.save(tmp_path / "model")
    keep = np.minimum(*edges) >= (0 if grow else 100)
    graph = Graph.from_edges(edges[1][keep][::-1], edges[0][keep][::-1])
    earlier = model.embedding_.copy(), model.context_.copy()
    warm = copy.copy(model).set_params(warm_start=True).fit(graph)
    assert_array_equal(warm.nodes_, graph.nodes)
    assert classifier(model).score(warm.embedding_, warm.nodes_ % GROUPS) > 0.95
    shared = np.arange(100, OLD)
    assert (warm.vectors(shared) * model.vectors(shared)).sum(axis=1).mean() > 0.8
    assert_array_equal(model.embedding_, earlier[0])
    assert_array_equal(model.context_, earlier[1])
    loaded = LINE.load(tmp_path / "model").set_params(warm_start=True)
    assert_array_equal(loaded.fit(graph).embedding_, warm.embedding_)


def test_a_warm_start_that_cannot_continue_says_why(model):
    graph = model._model.graph
    for change, other, message in [
        ({"n_components": 16}, graph, "n_components, which was 32 and is now 16"),
        ({"order": 2}, graph, "order, which was 'both'"),
        ({}, Graph.from_edges([1], [2], bipartite=True), "bipartite"),
        ({}, Graph.from_edges(["1"], ["2"]), "has the integer 1"),
    ]:
        warm = copy.copy(model).set_params(warm_start=True, **change)
        with pytest.raises(ValueError, match=message):
            warm.fit(other)
        assert warm.embedding_ is model.embedding_


def test_transform_matches_labelled_columns_in_any_order():
    frame = pd.DataFrame([[0, 1, 2], [1, 0, 0], [2, 0, 0]], list("abc"), list("abc"))
    model = LINE(4, n_edge_samples=1000, random_state=0).fit(frame)
    assert_array_equal(model.transform(frame[["c", "a", "b"]]), model.transform(frame))
    with pytest.raises(ValueError, match="the column 'z' is not among"):
        model.transform(frame.rename(columns={"a": "z"}))
