"""Files that linevec 0.1 saved open with the results that it gave. Never regenerate them."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from linevec import LINE, Graph, read_vectors

FOLDER = Path(__file__).with_name("data") / "released"
RESULTS = json.loads((FOLDER / "results.json").read_text())  # by model, then by method
MIXED = [7, b"d", "x", 2.5, (1, "c")]

# Each graph's ids, whether it is directed and bipartite, and its edges by row.
GRAPHS = {
    "integers": ([10, 20, 30, -5], False, False, {(0, 1): 1, (1, 2): 1, (2, 2): 1, (2, 3): 1}),
    "strings": (["a", "New York", "é"], True, False, {(0, 1): 0.5, (1, 2): 2, (2, 0): 3}),
    "mixed": (MIXED, False, False, {(0, 1): 1, (0, 4): 1, (2, 3): 1}),
    "bipartite": ([1, 2, 1, 2, 3], False, True, {(0, 2): 1, (0, 3): 2, (1, 4): 3}),
}


@pytest.mark.parametrize("name", GRAPHS)
def test_a_graph_opens_whole(name):
    ids, directed, bipartite, edges = GRAPHS[name]
    graph = Graph.load(FOLDER / f"{name}.graph")
    assert (graph.nodes.tolist(), graph.directed, graph.bipartite) == (ids, directed, bipartite)
    backward = {} if directed else {(j, i): weight for (i, j), weight in edges.items()}
    assert dict(graph.adjacency.todok().items()) == edges | backward


@pytest.mark.parametrize("how", ["read", "mapped", "saved again"])
@pytest.mark.parametrize("name", RESULTS)
def test_a_model_gives_the_results_that_it_gave(tmp_path, name, how):
    model = LINE.load(FOLDER / f"{name}.model", mmap=how == "mapped")
    if how == "saved again":
        model.save(tmp_path / "model")
        model = LINE.load(tmp_path / "model")
    assert (model.n_components, model.random_state, len(model.loss_curve_)) == (8, 0, 100)
    for method, call in RESULTS[name].items():
        got = getattr(model, method)(*call["args"], **call["kwargs"])
        if call["ids"] is not None:
            ids, got = got
            assert ids.tolist() == call["ids"], method
        assert_allclose(got, call["values"], atol=1e-3, err_msg=method)  # kernels round differently


@pytest.mark.parametrize("name", ["default", "bipartite"])
def test_an_npz_file_has_its_models_vectors(name):
    ids, vectors = read_vectors(FOLDER / f"{name}.npz")
    model = LINE.load(FOLDER / f"{name}.model")
    assert ids.tolist() == model.nodes_.tolist()
    assert_array_equal(vectors, model.embedding_, strict=True)


@pytest.mark.parametrize(("name", "expected"), [("mixed", MIXED), ("text", ["a\0", "b", "é"])])
def test_an_npz_file_keeps_ids_that_numpy_has_no_type_for(name, expected):
    ids, vectors = read_vectors(FOLDER / f"{name}.npz")
    assert ids.tolist() == expected
    assert_array_equal(vectors, np.load(FOLDER / f"{name}.npz")["vectors"], strict=True)
