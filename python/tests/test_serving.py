"""Candidates, vectors as queries, unknown ids, scoring vectors and recommend_new."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linevec import LINE, Graph

RNG = np.random.default_rng(0)
USERS = np.repeat(np.arange(150), 6)
ITEMS = 3 * RNG.integers(0, 15, len(USERS)) + USERS % 3  # each of three groups has its own
CITED = 3 * RNG.integers(0, 50, len(USERS)) + USERS % 3
RELATIONS = {
    ("user", "buys", "item"): (USERS, ITEMS),
    ("user", "follows", "user"): (USERS, CITED),
    ("item", "has", "tag"): (np.arange(45), np.arange(45) % 3),
}


def fit(graph, **parameters):
    return LINE(16, n_edge_samples=150_000, random_state=0, **parameters).fit(graph)


MAKERS = {
    "plain": lambda: Graph.from_edges(USERS, CITED),
    "directed": lambda: Graph.from_edges(USERS, CITED, directed=True),
    "bipartite": lambda: Graph.from_edges(USERS, ITEMS, bipartite=True),
    "arrows": lambda: Graph.from_edges(USERS, ITEMS, bipartite=True, directed=True),
    "typed": lambda: Graph.from_relations(RELATIONS, directed=["follows"]),
}


@pytest.fixture(scope="module")
def models():
    return {name: fit(make()) for name, make in MAKERS.items()}


# A graph, the arguments of a question, and the types that ask and that are offered.
QUESTIONS = pytest.mark.parametrize(
    ("name", "how", "own", "other"),
    [
        ("plain", {}, "node", "node"),
        ("directed", {}, "node", "node"),
        ("directed", {"side": "target"}, "node", "node"),
        ("bipartite", {}, "source", "target"),
        ("bipartite", {"side": "target"}, "target", "source"),
        ("arrows", {}, "source", "target"),
        ("arrows", {"side": "target"}, "target", "source"),
        ("typed", {"relation": "buys"}, "user", "item"),
        ("typed", {"relation": "buys", "side": "item"}, "item", "user"),
        ("typed", {"relation": "follows", "side": "target"}, "user", "user"),
    ],
)


def rows_of(model, name, side):
    return np.flatnonzero(MAKERS[name]().sides == side)


@QUESTIONS
def test_scoring_vectors_and_candidates_agree_with_the_scores(models, name, how, own, other):
    model = models[name]
    asking, offered = rows_of(model, name, own)[:5], rows_of(model, name, other)
    ids, others = model.nodes_[asking], model.nodes_[offered]
    want = np.array([model.score_edges(id_, others, **how) for id_ in ids])
    queries, items = model.scoring_vectors(**how)
    assert np.isfinite(items).all()
    assert_allclose(queries[asking] @ items[offered].T, np.maximum(want, -1e30), 1e-5, 1e-5)

    everything, scores = model.recommend(ids[0], 10**6, **how)
    assert_array_equal(scores, model.score_edges(ids[0], everything, **how))
    chosen = np.isin(everything, others[::3])
    some = model.recommend(ids[0], 4, candidates=[*others[::3], others[0], 10**6], **how)
    assert_array_equal(some[0], everything[chosen][:4])
    assert_array_equal(some[1], scores[chosen][:4])
    assert model.recommend(ids, candidates=[], **how)[0].shape == (5, 0)


@QUESTIONS
def test_a_new_vertex_is_offered_its_own_group(models, name, how, own, other):
    model, before = models[name], pickle.dumps(models[name])
    known = [1, 4, 7, 10, 13, 16, 2, 5, 8, 11, 14, 17]
    edges = [[900] * 6 + [901] * 6, known][:: -1 if "side" in how else 1]
    new, offered, scores = model.recommend_new(*edges, k=5, **how)
    assert new.tolist() == [900, 901]
    assert np.mean(offered % 3 == [[1], [2]]) >= 0.9
    assert not np.isin(offered[0], known[:6]).any() and (np.diff(scores) <= 0).all()

    alone = model.recommend_new(*(column[:6] for column in edges), k=5, **how)
    assert_array_equal(alone[2], scores[:1])
    pool = {"candidates": [1, 3, 19, 22], "exclude": [22]}
    assert model.recommend_new(*edges, k=2, **pool, **how)[1][0].tolist() == [19, 3]
    assert 1 in model.recommend_new(*edges, candidates=[1], exclude=False, **how)[1][0]
    assert pickle.dumps(model) == before


def test_new_vertices_of_both_sides_and_with_no_known_neighbour(models):
    new, offered, _ = models["bipartite"].recommend_new([3, 900], [901, 4], k=60)
    assert new.tolist() == [900, 901]
    assert [sum(id_ is not None for id_ in row) for row in offered] == [44, 60]
    with pytest.warns(UserWarning, match="most popular: .900"):
        _, offered, _ = models["bipartite"].recommend_new([900], [901], k=1, side="source")
    counts = np.bincount(ITEMS)
    assert counts[offered[0, 0]] >= np.quantile(counts, 0.9)


def test_a_new_vertex_is_answered_from_other_relations_or_attributes(models):
    edges = {"follows": ([900] * 3, [1, 4, 7]), "has": ([901], [2])}
    new, offered, _ = models["typed"].recommend_new(edges, k=5, relation="buys")
    assert new.tolist() == [900, 901]
    assert np.mean(offered % 3 == [[1], [2]]) >= 0.8

    groups = pd.DataFrame({"group": list("abc") * 50})
    model = fit(MAKERS["bipartite"]().with_attributes(groups, ids=range(150), side="source"))
    new, offered, _ = model.recommend_new(attributes=groups[1:3], ids=[900, 901], k=5)
    assert new.tolist() == [900, 901]
    assert np.mean(offered % 3 == [[1], [2]]) >= 0.8


def test_the_target_side_of_a_directed_graph_is_who_will_link(models):
    fans = set(USERS[CITED == 7])
    ids, _ = models["directed"].recommend(7, 1000, side="target")
    assert set(ids) == set(USERS) - fans - {7}
    assert (ids[:10] % 3 == 7 % 3).all()


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.recommend(1, side="target"),
        lambda m: m.score_edges(1, 2, side="source"),
        lambda m: m.scoring_vectors(side="target"),
        lambda m: m.recommend_new([900], [1], side="source"),
        lambda m: m.embed_new([900], [1], side="source"),
        lambda m: m.most_similar(1, side="target"),
        lambda m: m.most_similar(1, among="target"),
        lambda m: m.vectors(1, side="source"),
    ],
)
def test_a_side_without_meaning_is_an_error(models, call):
    with pytest.raises(ValueError, match="has no meaning"):
        call(models["plain"])


def test_most_similar_takes_vectors_candidates_and_another_type(models):
    model = models["typed"]
    vector, items = model.vectors(7, "user"), np.arange(45)
    cosines = model.vectors(items, "item") @ vector
    best = np.argsort(-cosines)
    for ids, scores in (
        model.most_similar(7, 3, "user", among="item"),
        model.most_similar(vectors=5 * vector.astype(float), k=3, among="item"),
    ):
        assert_array_equal(ids, best[:3])
        assert_allclose(scores, cosines[best[:3]], atol=1e-6)
    ids, _ = model.most_similar(vectors=[vector], k=9, side="item", candidates=best[5:1:-1])
    assert_array_equal(ids, [best[2:6]])
    assert model.most_similar(7, 5, "user", candidates={7, 8})[0].tolist() == [8]
    assert model.most_similar(vectors=vector, k=1, side="user")[0].tolist() == [7]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({}, TypeError, "either ids or vectors"),
        ({"ids": 1, "vectors": np.ones(16)}, TypeError, "not both"),
        ({"vectors": np.ones(15), "side": "user"}, ValueError, r"shape \(16,\)"),
        ({"vectors": np.full(16, 1e99), "side": "user"}, ValueError, "finite"),
        ({"vectors": np.ones(16)}, ValueError, '"user"'),
        ({"ids": 1, "side": "user", "candidates": ["2"]}, KeyError, "the integer 2"),
        ({"ids": 1, "side": "tag", "candidates": [100]}, KeyError, "on the user side"),
        ({"ids": 1, "side": "user", "handle_unknown": "skip"}, ValueError, "handle_unknown"),
    ],
)
def test_bad_searches(models, arguments, error, cause):
    with pytest.raises(error, match=cause):
        models["typed"].most_similar(**arguments)


@pytest.mark.parametrize("method", [LINE.recommend, LINE.most_similar])
def test_a_batch_with_unknown_ids_need_not_fail(models, method):
    model = models["plain"]
    with pytest.raises(KeyError, match="999"):
        method(model, [1, 999, 2])
    ids, scores = method(model, [1, 999, 2], 3, handle_unknown="ignore")
    assert_array_equal(ids[::2], method(model, [1, 2], 3)[0])
    assert ids[1].tolist() == [None] * 3 and np.isneginf(scores[1]).all()
    assert method(model, 999, handle_unknown="ignore")[0].shape == (0,)
    scores = model.score_edges([1, 999, 1], [2, 2, 999], handle_unknown="ignore")
    assert_array_equal(scores, [model.score_edges(1, 2), np.nan, np.nan])


def test_an_isolated_vertex_has_a_finite_item_that_never_wins():
    model = fit(Graph.from_edges([0, 1], [1, 2], nodes=range(4)))
    queries, items = model.scoring_vectors()
    assert model.score_edges(0, 3) == -np.inf
    assert queries[0] @ items[3] == np.float32(-1e30)
