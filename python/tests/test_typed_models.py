"""A model of several relations, through each of its uses."""

import copy

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.frozen import FrozenEstimator

from linevec import LINE, Graph, NodeEncoder
from linevec.cli import main

PLAYS, KNOWS = ("user", "plays", "artist"), ("user", "knows", "user")
LIKES = ("user", "likes", "artist")
N, GROUPS = 60, 3  # every type numbers its ids from 0, and id k is of the group k % GROUPS
SETTINGS = {"n_components": 16, "n_edge_samples": 100_000, "random_state": 0}


def planted(seed, each):
    source = np.arange(N).repeat(each)
    steps = np.random.default_rng(seed).integers(1, N // GROUPS, len(source))
    return pd.DataFrame({"a": source, "b": (source + GROUPS * steps) % N}).drop_duplicates()


TABLES = {PLAYS: planted(0, 6), LIKES: planted(1, 3), KNOWS: planted(2, 3)}
GROUP = np.arange(N) % GROUPS
ARTISTS = pd.DataFrame(
    {"genre": np.array(["jazz", "pop", "folk"])[GROUP], "year": 1950 + 20 * GROUP}
)
WORDS = sp.csr_array(np.eye(GROUPS)[GROUP])


@pytest.fixture(scope="module")
def graph():
    graph = Graph.from_relations(TABLES, directed=["knows"])
    return graph.with_attributes(ARTISTS, range(N), "artist").with_attributes(
        WORDS, range(N), "user"
    )


@pytest.fixture(scope="module")
def model(graph):
    return LINE(**SETTINGS).fit(graph)


def groups_of(model, vectors, side):
    return (vectors @ model.vectors(range(N), side).T).argmax(axis=1) % GROUPS


@pytest.mark.parametrize(("key", "end"), [(PLAYS, 0), (PLAYS, 1), (LIKES, 0), (KNOWS, 0)])
def test_recommend_leaves_out_only_the_relations_own_edges(model, key, end):
    side, table = key[2 * end], TABLES[key].to_numpy()
    offered, scores = model.recommend(4, N, side=side, relation=key[1])
    known = set(table[table[:, end] == 4, 1 - end]) | ({4} if key == KNOWS else set())
    assert offered.dtype == np.int64  # although the genres are strings
    assert sorted(offered) == sorted(set(range(N)) - known)
    assert (offered[:5] % GROUPS == 1).all()
    assert_allclose(model.score_edges(4, offered, side, relation=key), scores, atol=1e-5)


def test_an_attribute_can_be_recommended(model):
    assert model.recommend(4, 1, False, relation="genre")[0].tolist() == ["pop"]


def test_excluding_a_graphs_edges(model):
    first, second = model.recommend(0, 2, relation="plays")[0]
    for edges in (
        Graph.from_edges([0], [first], bipartite=True),
        Graph.from_relations({PLAYS: ([0], [first]), LIKES: ([0], [second])}),
    ):
        assert model.recommend(0, 1, edges, relation="plays")[0] == second


def test_most_similar_stays_within_a_type(model):
    assert sorted(model.most_similar("pop", 10, side="genre")[0]) == ["folk", "jazz"]
    assert (model.most_similar(5, 5, side="artist")[0] % GROUPS == 2).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.vectors(1), 'pass side="user" or side="artist"'),
        (lambda m: m.vectors(1, "band"), "side must be 'user', 'artist', .* got 'band'"),
        (lambda m: m.recommend(1), 'relation="plays" or relation="likes" or relation="knows"$'),
        (lambda m: m.recommend(1, side="artist"), 'relation="plays" or relation="likes"$'),
        (lambda m: m.recommend(1, relation="buys"), "no relation 'buys': pass relation="),
        (lambda m: m.recommend(1, side="artist", relation="knows"), "not join the type 'artist'"),
        (lambda m: m.embed_new([99], [1]), "several relations"),
        (lambda m: m.embed_new(attributes=ARTISTS), "side must be 'artist' or 'user'"),
        (lambda m: m.embed_new(attributes=ARTISTS, side="user"), "no attribute 'genre'"),
        (lambda m: m.embed_new(attributes=WORDS[:, :2], side="user"), "3 columns, got 2"),
    ],
)
def test_an_ambiguous_or_wrong_call_lists_the_choices(model, call, message):
    with pytest.raises(ValueError, match=message):
        call(model)


def test_ids_that_tell_their_type_need_no_side():
    tables = {
        PLAYS: (["ann", "bo"], ["abba", "blur"]),
        ("artist", "is", "tag"): (["abba"], ["pop"]),
    }
    model = LINE(**SETTINGS | {"n_edge_samples": 1000}).fit(Graph.from_relations(tables))
    assert model.recommend("ann")[0].tolist() == model.recommend("pop")[0].tolist() == ["blur"]
    with pytest.raises(ValueError, match="'pop' is of the type 'tag'"):
        model.recommend("pop", relation="plays")


NEW = np.array([100, 101, 102]).repeat(3), np.array([0, 3, 6, 1, 4, 7, 2, 5, 8])


@pytest.mark.parametrize(
    ("side", "arguments", "options"),
    [
        ("user", NEW, {"relation": "plays"}),
        ("user", NEW, {"relation": "knows"}),
        ("user", NEW[::-1], {"relation": "knows"}),
        ("artist", NEW[::-1], {"relation": LIKES}),
        ("user", [{"plays": (NEW[0][:4], NEW[1][:4]), KNOWS: (NEW[0][4:], NEW[1][4:])}], {}),
        ("user", [], {"attributes": WORDS[:3], "ids": [100, 101, 102]}),
        ("artist", [], {"attributes": ARTISTS[:3].set_axis([100, 101, 102])}),
        ("artist", [], {"attributes": pd.DataFrame({"year": [1900, 1975, 2030]}, [100, 101, 102])}),
        (
            "artist",
            [[0, 3], [100, 100]],
            {"relation": "plays", "attributes": ARTISTS[1:3], "ids": [101, 102]},
        ),
    ],
)
def test_new_vertices_land_in_their_group(model, side, arguments, options):
    ids, vectors = model.embed_new(*arguments, side=side, **options)
    assert ids.tolist() == [100, 101, 102]
    assert groups_of(model, vectors, side).tolist() == [0, 1, 2]
    encoder = NodeEncoder(FrozenEstimator(model), side=side).fit([[0]])
    encoder.add_nodes(*arguments, side=side, **options)
    assert_array_equal(encoder.transform(ids[:, None]), vectors)


def test_rows_without_ids_are_all_new(model):
    table = pd.DataFrame({"genre": ["folk", "unheard of", None]})
    with pytest.warns(UserWarning, match=r"2 of the 3 new vertices .* \[1, 2\]"):
        ids, vectors = model.embed_new(attributes=table, side="artist")
    assert ids.tolist() == [0, 1, 2] and groups_of(model, vectors[:1], "artist") == 2


def test_the_encoder_takes_a_type_for_each_column(graph, model):
    encoder = NodeEncoder(LINE(**SETTINGS), graph, side=["artist", "user"])
    expected = np.r_[model.vectors(7, "artist"), model.vectors(7, "user")]
    assert_array_equal(encoder.fit_transform([[7, 7]])[0], expected)


def test_a_warm_start_matches_vertices_by_type(model):
    tables = {("tag", "of", "artist"): ([0], [0]), **dict(reversed(TABLES.items()))}
    warm = copy.deepcopy(model).set_params(warm_start=True, n_edge_samples=5000)
    warm.fit(Graph.from_relations(tables, directed=["knows"]))
    for side in "user", "artist":
        cosines = (warm.vectors(range(N), side) * model.vectors(range(N), side)).sum(axis=1)
        assert cosines.mean() > 0.7


def test_the_command_line_builds_the_same_graph(graph, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ["--directed-relation", "knows", "--share", "likes=1", "--save-graph", "g"]
    for key, table in TABLES.items():
        table.to_csv(key[1], sep=" ", header=False, index=False)
        flags += ["--relation", f"{':'.join(key)}={key[1]}"]
    ARTISTS.assign(genre=ARTISTS.genre + "|").to_csv("artists.csv")
    sp.save_npz("words.npz", WORDS)
    flags += ["--attributes", "artist=artists.csv", "--attributes", "user=words.npz"]
    assert main(["embed", *flags, "--list-separator", "|", "-q"]) == 0
    read = Graph.load("g")
    assert repr(read) == repr(graph) and read.nodes.tolist() == graph.nodes.tolist()
    assert (read.adjacency != graph.adjacency).nnz == 0


def test_shares_are_settled_by_the_fit_and_saved(tmp_path):
    rng, noise = np.random.default_rng(0), ("user", "met", "user")
    tables = {
        PLAYS: planted(0, 12),
        KNOWS: planted(2, 9),
        noise: tuple(rng.integers(0, N, (2, 500))),
    }
    model = LINE(**SETTINGS).fit(Graph.from_relations(tables, {"knows": 2}))
    assert model.shares_ == {PLAYS: 1, KNOWS: 2, noise: 0.03}
    model.save(tmp_path / "m")
    loaded = LINE.load(tmp_path / "m")
    assert loaded.shares_ == model.shares_
    assert_array_equal(*(m.recommend(range(N), relation="plays")[0] for m in (model, loaded)))


def test_the_unit_of_a_relations_weights_does_not_matter():
    def fit(unit):
        plays = TABLES[PLAYS].assign(count=unit * (1 + TABLES[PLAYS].a % 4))
        model = LINE(**SETTINGS).fit(Graph.from_relations({PLAYS: plays, KNOWS: TABLES[KNOWS]}))
        new = {"plays": ([99, 99], [0, 3], [unit, 2 * unit]), "knows": ([99], [1])}
        return np.r_[model.embedding_, model.embed_new(new)[1]]

    assert_allclose(fit(1), fit(1024), atol=1e-4)
