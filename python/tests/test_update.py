"""partial_fit, and `linevec update`."""

import copy

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp

from linevec import LINE, Graph
from linevec.cli import main

N, GROUPS = 300, 10
FITTED = np.arange(N)
KINDS = {"undirected": {}, "directed": {"directed": True}, "bipartite": {"bipartite": True}}
QUICK = {"n_components": 32, "n_edge_samples": 200_000, "n_jobs": 1, "random_state": 0}


def planted(vertices, seed, each=6, among=FITTED):
    """Edges from the vertices to those `among` of their group, which is an id modulo 10."""
    source = np.repeat(vertices, each)
    choice = np.random.default_rng(seed).integers(len(among) // GROUPS, size=len(source))
    return source, among[choice * GROUPS + source % GROUPS]


def fitted(kind, **settings):
    return LINE(**QUICK | settings).fit(Graph.from_edges(*planted(range(N), 0), **KINDS[kind]))


def purity(model, asked, side=None):
    found = model.most_similar(asked, k=3, side=side)[0], model.recommend(asked, k=3, side=side)[0]
    return min(np.mean(ids % GROUPS == asked[:, None] % GROUPS) for ids in found)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("order", [1, 2, "both"])
def test_new_vertices_join_their_groups_and_the_untouched_stay(kind, order):
    model, side = fitted(kind, order=order), "source" if kind == "bipartite" else None
    old = copy.copy(model)
    kept = old.embedding_.copy()
    new = np.arange(N, N + 20)
    source, target = planted(new, 1)
    assert model.partial_fit(Graph.from_edges(source, target, **KINDS[kind])) is model

    assert model.graph_.n_nodes == old.graph_.n_nodes + 20 == len(model.embedding_)
    assert model.graph_.n_edges == old.graph_.n_edges + len(set(zip(source, target, strict=True)))
    assert purity(model, new, side) > 0.9
    assert not np.isin(model.recommend(N, side=side)[0], target[source == N]).any()
    steady = old.nodes_[:N][np.diff(old.graph_.adjacency.indptr)[:N] > 3]  # others may follow
    untouched = np.setdiff1d(steady, target)
    np.testing.assert_array_equal(model.vectors(untouched, side), old.vectors(untouched, side))
    np.testing.assert_array_equal(old.embedding_, kept)


@pytest.mark.parametrize("kind", KINDS)
def test_new_vertices_that_know_only_each_other_are_trained(kind):
    new = np.arange(N, 2 * N)
    model = fitted(kind).partial_fit(Graph.from_edges(*planted(new, 1, among=new), **KINDS[kind]))
    assert purity(model, new, "source" if kind == "bipartite" else None) > 0.85


def test_a_new_item_is_offered_to_its_group():
    buyers = np.arange(3, 150, GROUPS)
    model = fitted("bipartite")
    model.partial_fit(Graph.from_edges(buyers, np.full(len(buyers), 1003), bipartite=True))
    offered = (model.recommend(np.arange(150, N), k=10, side="source")[0] == 1003).any(axis=1)
    assert offered[3::GROUPS].mean() > 0.8 and offered.mean() < 0.12


def test_added_weight_moves_a_vertex():
    source, target = planted(range(N), 0)
    other = np.arange(1, 60, GROUPS)
    ends = np.r_[source, 0 * other], np.r_[target, other]
    weights = np.r_[np.ones(len(source)), np.full(len(other), 0.01)]
    model = LINE(**QUICK).fit(Graph.from_edges(*ends, weights, bipartite=True))
    assert model.most_similar(0, k=1, side="source")[0] % GROUPS == 0
    model.partial_fit(Graph.from_edges(0 * other, other, np.full(len(other), 50), bipartite=True))
    assert model.most_similar(0, k=1, side="source")[0] % GROUPS == 1


@pytest.mark.parametrize("kind", KINDS)
def test_the_threads_and_a_save_between_do_not_change_the_bits(kind, tmp_path):
    model, more = fitted(kind), Graph.from_edges(*planted(range(2 * N), 1, 1), **KINDS[kind])
    model.save(tmp_path / "model")
    loaded = LINE.load(tmp_path / "model", mmap=True).set_params(n_jobs=3).partial_fit(more)
    np.testing.assert_array_equal(model.partial_fit(more).embedding_, loaded.embedding_)


@pytest.mark.parametrize("normalize", [True, False])
def test_a_model_of_the_paper_is_updated_under_its_own_objective(normalize):
    model = LINE.paper(**QUICK, normalize=normalize).fit(Graph.from_edges(*planted(range(N), 0)))
    new = np.arange(N, N + 20)
    assert purity(model.partial_fit(Graph.from_edges(*planted(new, 1))), new) > 0.9
    assert model.offset_ == 0


def test_wild_weights_do_not_lengthen_vectors_without_end():
    rng = np.random.default_rng(0)
    model = LINE.paper(n_components=8, normalize=False, random_state=0)
    model.fit(Graph.from_edges([0, 0], [1, 2]))
    for day in range(40):
        ends = rng.integers(day + 3, size=2), rng.integers(3, size=2)
        model.partial_fit(Graph.from_edges(*ends, 10 ** rng.uniform(-30, 30, 2)))
    assert np.linalg.norm(model.embedding_, axis=1).max() < 30


def test_one_relation_of_several_gains_edges():
    buys, tagged = ("user", "buys", "item"), ("item", "has", "tag")
    graph = Graph.from_relations({buys: planted(range(N), 0), tagged: planted(range(N), 1)})
    model, new = LINE(**QUICK).fit(graph), np.arange(N, N + 20)
    tags = model.embedding_[graph.sides == "tag"]
    model.partial_fit(Graph.from_relations({buys: planted(new, 2)}))
    assert purity(model, new, "user") > 0.9
    assert (model.embedding_[model.graph_.sides == "tag"] * tags).sum(axis=1).min() > 0.95


def test_a_failed_update_leaves_the_model():
    model = fitted("bipartite")
    graph, vectors = model.graph_, model.embedding_.copy()
    with pytest.raises(ValueError, match="new edges must be of"):
        model.partial_fit(Graph.from_edges([1], [2]))
    with pytest.raises(ValueError, match="add up"):
        heavy = Graph.from_edges([0], [0], [3e38], bipartite=True)
        copy.copy(model).partial_fit(heavy).partial_fit(heavy)
    assert model.graph_ is graph
    np.testing.assert_array_equal(model.embedding_, vectors)


def test_without_a_fit_it_fits():
    graph = Graph.from_edges(*planted(range(N), 0))
    model = LINE(**QUICK).partial_fit(graph)
    np.testing.assert_array_equal(model.embedding_, fitted("undirected").embedding_)


def test_a_warm_start_on_a_few_edges_names_partial_fit():
    model = fitted("undirected", warm_start=True)
    with pytest.warns(UserWarning, match=r"drops 297 of the 300 .*partial_fit"):
        model.fit(Graph.from_edges([0, 10], [10, 20]))


def test_a_file_is_read_as_the_fitted_graph_was(tmp_path):
    path, today = str(tmp_path / "model"), tmp_path / "today.txt"
    model = LINE(4, random_state=0).fit(Graph.from_edges(["7", "a"], ["7", "b"], bipartite=True))
    model.save(path)
    today.write_text("7 8\n9 7\n")
    assert main(["update", path, str(today), "-o", str(tmp_path / "vectors.npz")]) == 0
    assert model.partial_fit(today).nodes_.tolist() == ["7", "a", "9", "7", "b", "8"]
    np.testing.assert_array_equal(LINE.load(path).embedding_, model.embedding_)


def test_the_command_takes_a_relation_in_its_fitted_direction(tmp_path):
    path, after, today = (str(tmp_path / name) for name in ("model", "after", "today.txt"))
    cites, uses = ("paper", "cites", "paper"), ("paper", "uses", "word")
    tables = {cites: ([1, 2], [2, 3]), uses: ([1, 3], ["a", "b"])}
    LINE(4).fit(Graph.from_relations(tables, directed=["cites"])).save(path)
    (tmp_path / "today.txt").write_text("4 1\n")
    flags = "--relation", f"paper:cites:paper={today}", "--save-model", after
    assert main(["update", path, *flags]) == 0
    edges = LINE.load(after).graph_.adjacency
    assert (edges[3, 0], edges[0, 3], LINE.load(path).graph_.n_nodes) == (1, 0, 5)


def quick(graph):
    return LINE(4, n_edge_samples=100, random_state=0).fit(graph)


def values_of(model, vertex, side):
    graph = model.graph_
    near = graph.adjacency[[graph.nodes.tolist().index(vertex)]].indices
    return graph.nodes[near[graph.sides[near] == side]].tolist()


def with_ages(ids, ages, **how):
    table = pd.DataFrame({"id": ids, "age": ages})
    graph = Graph.from_edges(ids, np.roll(ids, 1), **how)
    return graph.with_attributes(table, "id", "source" if how.get("bipartite") else None)


@pytest.mark.parametrize("how", [{}, {"directed": True}, {"bipartite": True}])
def test_a_graph_with_attributes_takes_bare_edges(how, tmp_path):
    (tmp_path / "day.txt").write_text("50 1\n")
    models = [quick(with_ages(range(9), range(9), **how)) for _ in range(2)]
    models[0].partial_fit(Graph.from_edges([50], [1], **how))
    models[1].partial_fit(tmp_path / "day.txt")
    assert models[0].graph_.n_edges == 19
    assert np.array_equal(models[0].embedding_, models[1].embedding_)


def test_new_numbers_go_into_the_fitted_bins(tmp_path):
    model = quick(with_ages(range(100), range(100)))
    lows = model.nodes_[model.graph_.sides == "age"]
    more = with_ages(range(1000, 1095), range(5, 100))
    more.save(tmp_path / "day.graph")
    with pytest.raises(ValueError, match="'age' has other bins"):
        model.partial_fit(tmp_path / "day.graph")
    with pytest.raises(TypeError, match="'age' must hold real numbers"):
        model.partial_fit(with_ages([1, 2], ["old", "young"]))
    model.partial_fit(more)
    for vertex, age in enumerate(range(5, 100), 1000):
        assert values_of(model, vertex, "age") == [lows[lows <= age].max()]


def test_categories_that_look_like_numbers_stay_categories(tmp_path):
    model, path = quick(with_ages([1, 2], ["07", "adult"])), tmp_path / "m.model"
    with pytest.raises(ValueError, match="'age' held categories"):
        model.partial_fit(with_ages([1, 3], [7, 7]))
    model.save(path)
    (tmp_path / "day.txt").write_text("3 1\n")
    (tmp_path / "ages.csv").write_text("id,age\n3,07\n")
    flags = [f"{path}", f"{tmp_path}/day.txt", f"--attributes={tmp_path}/ages.csv"]
    assert main(["update", "-q", *flags]) == 0
    assert values_of(LINE.load(path), 3, "age") == ["07"]


def test_a_files_ids_are_spelt_as_each_fitted_type_is(tmp_path):
    model = quick(Graph.from_edges([1, 2], ["a", "7"], bipartite=True))
    for rows in "1,7\n3,a\n", "2,a\nguest,7\n4,7\n", "4,7\n":
        (tmp_path / "day.csv").write_text(f"user,item\n{rows}")
        model.partial_fit(Graph.read(tmp_path / "day.csv"))
    assert model.nodes_.tolist() == [1, 2, 3, "guest", 4, "a", "7"]


def test_a_frame_of_two_edges_is_no_adjacency():
    with pytest.raises(ValueError, match=r"Graph\.from_edges"):
        quick(Graph.from_edges([1], [2])).partial_fit(pd.DataFrame({"a": [1, 2], "b": [3, 4]}))


@pytest.mark.parametrize(
    "day", ["movieId,userId,rating\n7,3,5\n", "userId,movieId\n3,7\n"], ids=["swapped", "bare"]
)
def test_a_file_with_other_columns_than_the_fits_is_refused(day, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.csv").write_text("userId,movieId,rating\n1,7,4\n2,8,3\n")
    (tmp_path / "day.csv").write_text(day)
    quick("all.csv").partial_fit("all.csv").save("m")
    with pytest.raises(ValueError, match="source='userId', target='movieId', weight='rating', but"):
        LINE.load("m").partial_fit("day.csv")
    assert main(["update", "m", "day.csv"]) == 1
    assert "--source userId --target movieId --weight rating, but" in capsys.readouterr().err
    assert main(["update", "m", "day.csv", "--source", "userId", "--target", "movieId"]) == 0
    assert LINE.load("m").nodes_.tolist() == [1, 2, 3, 7, 8]


def test_a_relations_file_is_spelt_as_the_fitted_types_are(tmp_path):
    key, day = ("user", "buys", "item"), tmp_path / "day.csv"
    day.write_text("user,item\n9,1\n7,2\n")
    model = quick(Graph.from_relations({key: (["7", "bo"], [1, 2])}))
    assert model.recommend_new({key: day})[0].tolist() == ["9"]
    model.partial_fit(Graph.from_relations({key: day}))
    assert model.nodes_.tolist() == ["7", "bo", "9", 1, 2]


def test_a_matrix_of_attributes_keeps_its_width():
    graph = Graph.from_edges(["a"], ["b"])
    model = quick(graph.with_attributes(sp.eye_array(2, 5)))
    with pytest.raises(ValueError, match="the attributes must have 5 columns, got 3"):
        model.partial_fit(graph.with_attributes(sp.eye_array(2, 3)))


def test_columns_named_after_the_types_in_reverse_are_refused(tmp_path):
    table = pd.DataFrame({"movieId": [7, 8], "userId": [1, 2]})
    table.to_csv(tmp_path / "day.csv", index=False)
    for given in table, tmp_path / "day.csv":
        with pytest.raises(ValueError, match="'movieId' and 'userId', in that order"):
            Graph.from_relations({("user", "rates", "movie"): given})
        assert Graph.from_relations({("movie", "by", "user"): given}).nodes.tolist() == [7, 8, 1, 2]


def test_the_commands_take_the_type_from_a_known_id_and_no_shares(tmp_path, capfd):
    path = f"{tmp_path}/m"
    quick(Graph.from_edges([1, 2], ["a", "b"], bipartite=True)).save(path)
    assert main(["recommend", path, "unknown", "a", "--skip-unknown"]) == 0
    assert capfd.readouterr().out.split()[:2] == ["a", "2"]
    assert main(["update", path, "--relation=a:b:c=day.csv", "--share=b=2"]) == 2
    assert "takes no --share" in capfd.readouterr().err
