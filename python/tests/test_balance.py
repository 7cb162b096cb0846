"""No distant part of a graph, and no one vertex or edge, may spoil a default fit."""

import functools

import numpy as np
import pytest

from linevec import LINE, Graph

N, GROUPS = 400, 20
EVERYONE = np.arange(N)
KINDS = ["undirected", "directed", "bipartite"]


def planted(seed, each=6):
    """Sources, targets and weights. Every edge stays in its group, which is its ends modulo 20."""
    rng = np.random.default_rng(seed)
    source = np.repeat(EVERYONE, each)
    target = rng.integers(N // GROUPS, size=len(source)) * GROUPS + source % GROUPS
    return source, target, rng.lognormal(size=len(source))


def fit(kind, *parts, **settings):
    columns = (np.concatenate(column) for column in zip(*parts, strict=True))
    graph = Graph.from_edges(*columns, directed=kind == "directed", bipartite=kind == "bipartite")
    return LINE(32, n_jobs=1, random_state=0, **{"n_edge_samples": 400_000} | settings).fit(graph)


def purity(model, asked=EVERYONE):
    """The lower of the shares of nearest vertices, and of offers, that are of the asker's group."""
    side = "source" if model.graph_.bipartite else None
    found = model.most_similar(asked, k=3, side=side)[0], model.recommend(asked, k=3, side=side)[0]
    return min(np.mean((ids < N) & (ids % GROUPS == asked[:, None] % GROUPS)) for ids in found)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("factor", [1e-20, 100, 1e20])
def test_the_scale_of_a_disconnected_part_changes_nothing(kind, factor):
    source, target, weight = planted(1)
    model = fit(kind, planted(0), (source + N, target + N, weight * factor))
    assert purity(model) > 0.95
    cosines = (model.embedding_ * beside_an_equal(kind).embedding_).sum(axis=1)
    assert cosines.mean() > 0.95


@functools.cache
def beside_an_equal(kind):
    source, target, weight = planted(1)
    return fit(kind, planted(0), (source + N, target + N, weight))


@pytest.mark.parametrize("kind", KINDS)
def test_a_dense_part_does_not_starve_a_sparse_one(kind):
    source, target = N + np.array(np.triu_indices(300, 1))
    assert purity(fit(kind, planted(0), (source, target, np.ones(len(source))))) > 0.95


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("payees", "payment"), [(1, 1), (1, 1e3), (1, 1e30), (2, 1e4)])
def test_a_payee_whom_everyone_pays_leaves_the_groups(kind, payees, payment):
    payer, payee = np.tile(EVERYONE, payees), N + np.repeat(np.arange(payees), N)
    assert purity(fit(kind, planted(2), (payer, payee, np.full(len(payer), payment)))) > 0.95


@pytest.mark.parametrize("kind", KINDS)
def test_a_heavy_edge_leaves_the_neighbours_of_its_ends(kind):
    source, target, weight = planted(3)
    model = fit(kind, (source, target, weight), ([0], [1], [1e25]))
    assert purity(model, EVERYONE[(EVERYONE > 1) & (EVERYONE % GROUPS < 2)]) > 0.9


@pytest.mark.parametrize("kind", KINDS)
def test_heavy_edges_still_count_for_more_than_light_ones(kind):
    source, target, _ = planted(4)
    noise = np.random.default_rng(0).integers(N, size=(2, 3 * len(source)))
    parts = (source, target, np.full(len(source), 100.0)), (*noise, np.ones(noise.shape[1]))
    assert purity(fit(kind, *parts)) > 0.95


def test_a_new_vertex_is_placed_by_its_purchases_and_not_by_its_rent():
    source, target, weight = planted(5)
    model = fit("bipartite", (source, target, weight), (EVERYONE, np.full(N, N), np.full(N, 1e9)))
    ends = np.r_[source, EVERYONE] + N, np.r_[(target + GROUPS) % N, np.full(N, N)]
    ids, vectors = model.embed_new(*ends, np.r_[weight, np.full(N, 1e9)])
    nearest = (vectors @ model.vectors(EVERYONE, side="source").T).argmax(axis=1)
    assert np.mean(nearest % GROUPS == ids % GROUPS) > 0.95


@pytest.mark.parametrize("width", [2, 3])
def test_a_narrow_embedding_keeps_vertices_apart(width):
    source, target = np.random.default_rng(0).integers(N, size=(2, 4 * N))
    vectors = LINE(width, n_jobs=1, random_state=0).fit(Graph.from_edges(source, target)).embedding_
    assert len(np.unique(vectors.round(4), axis=0)) > 0.8 * len(vectors)


def test_warm_starts_do_not_lengthen_the_vectors():
    model = fit("bipartite", planted(6))
    before = np.linalg.norm(model.context_)
    for _ in range(8):
        model.set_params(warm_start=True).fit(model.graph_)
    assert np.linalg.norm(model.context_) < 1.05 * before


def test_the_score_tells_an_edge_from_its_reverse():
    """Newer papers cite older ones. In total degree the two ends are alike."""
    rng = np.random.default_rng(0)
    source, target = np.sort(rng.integers(N, size=(2, 8 * N)), axis=0)[::-1]
    model = fit("directed", (source[N:], target[N:]))
    held = source[:N], target[:N]
    assert np.mean(model.score_edges(*held) > model.score_edges(*held[::-1])) > 0.8


def test_the_fitted_attributes_repeat_the_fit():
    graph = Graph.from_edges(*planted(7))
    model = LINE(8).fit(graph)
    automatic = [name for name, value in LINE().get_params().items() if value == "auto"]
    used = {name: getattr(model, f"{name}_") for name in automatic if name != "verbose"}
    again = LINE(8, random_state=model.random_state_, **used).fit(graph)
    np.testing.assert_array_equal(again.embedding_, model.embedding_)


def test_the_paper_has_no_offset_decay_or_balance():
    model = LINE.paper(n_components=8).fit(Graph.from_edges(*planted(8)))
    assert (model.offset_, model.weight_decay_, model.balance) == (0, 0, False)
    assert model.n_edge_samples_ == 4 * N**2
