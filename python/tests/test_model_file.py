"""Saving, loading and pickling models."""

import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from linevec import LINE, Graph, _native
from linevec._graph.graph import data_of

IDS = [7, "b", (1, "c"), b"d", 2.5]


def fit(nodes=IDS, **parameters):
    graph = Graph.from_edges(nodes, nodes[1:] + nodes[:1], [1, 2, 3, 4, 5])
    return LINE(**{"n_components": 6, "n_edge_samples": 2000, **parameters}).fit(graph)


def uses(model):
    a, b, c = model.nodes_[:3]
    new = model.embed_new(["new"] * 3, [a, b, c])[1]
    return new, *model.most_similar(a), *model.recommend(a), model.score_edges(a, b)


@pytest.mark.parametrize("mmap", [True, False])
@pytest.mark.parametrize(
    ("nodes", "parameters"),
    [
        (IDS, {"depth": (1, "auto"), "n_jobs": 1}),
        (list("abcde"), {"order": 1, "smoothing": 0, "normalize": False}),
        ([5, 4, 3, 2, 1], {"order": 2, "smoothing": 0, "random_state": 2**64 - 1}),
    ],
)
def test_a_model_survives_a_file_and_a_pickle(tmp_path, nodes, parameters, mmap):
    model = fit(nodes, **parameters).set_params(verbose=False)
    model.save(tmp_path / "model")
    loaded = LINE.load(tmp_path / "model", mmap=mmap)
    assert loaded.embedding_.flags.writeable != mmap
    for copy in loaded, pickle.loads(pickle.dumps(loaded)):
        assert copy.get_params() == model.get_params()
        assert copy.nodes_.tolist() == nodes
        for name in "embedding_", "context_", "loss_curve_", "random_state_", "depth_", "kernel_":
            assert_array_equal(getattr(copy, name), getattr(model, name))
        for got, expected in zip(uses(copy), uses(model), strict=True):
            assert_array_equal(got, expected)


@pytest.mark.parametrize("mmap", [True, False])
def test_a_version_1_file_still_loads(mmap):
    model = LINE.load(Path(__file__).with_name("data") / "version1.model", mmap=mmap)
    assert model.nodes_.tolist() == list("abcdef")
    assert (model.n_components, model.random_state) == (8, 0)
    assert model.most_similar("a", 1)[0].tolist() == ["b"]
    new = model.embed_new(["x", "x"], ["e", "f"], [1, 2])[1][0]
    assert model.nodes_[np.argmax(model.embedding_ @ new)] in "ef"
    assert model.set_params(warm_start=True).fit(model._model.graph).embedding_.shape == (6, 8)


def test_a_generator_is_saved_as_the_seed_that_it_gave(tmp_path):
    model = fit(random_state=np.random.default_rng(0))
    model.save(tmp_path / "model")
    refitted = LINE.load(tmp_path / "model").fit(model._model.graph)
    assert_array_equal(refitted.embedding_, model.embedding_)


def test_a_model_from_another_processor_works(tmp_path):
    model = fit()
    model._model.options.kernel = b"future"
    model.save(tmp_path / "model")
    assert_array_equal(uses(LINE.load(tmp_path / "model"))[0], uses(model)[0])


@pytest.mark.parametrize("mmap", [True, False])
def test_types_relations_and_attributes_survive(tmp_path, mmap):
    tables = {
        ("user", "views", "item"): ([1, 1, 2], ["a", "b", "c"]),
        ("user", "buys", "item"): ([1, 2], ["a", "b"], [2, 3]),
        ("user", "follows", "user"): ([1], [2]),
    }
    graph = Graph.from_relations(tables, shares={"buys": 3}, directed=["follows"])
    graph = graph.with_attributes(pd.DataFrame({"age": [20.0, 50.0]}), side="user")
    model = LINE(6, n_edge_samples=500).fit(graph)
    model.save(tmp_path / "model")
    graph.save(tmp_path / "graph")
    assert (
        data_of(Graph.load(tmp_path / "graph", mmap=mmap)).fingerprint == data_of(graph).fingerprint
    )
    loaded = LINE.load(tmp_path / "model", mmap=mmap)
    for relation in "views", "buys":
        how = {"side": "user", "relation": relation}
        for got, expected in zip(
            loaded.recommend(1, **how), model.recommend(1, **how), strict=True
        ):
            assert_array_equal(got, expected)


@pytest.mark.parametrize("kind", ["graph", "model"])
def test_what_c_loads_it_saves_again_byte_for_byte(tmp_path, kind):
    tables = {
        ("user", "views", "item"): ([1, 1, 2], ["a", "é", "c"]),
        ("user", "buys", "item"): ([1, 2], ["a", "é"], [2, 3]),
        ("user", "visits", "cell"): ([1], [(0, 1)]),
    }
    graph = Graph.from_relations(tables, shares={"buys": 3}, directed=["visits"])
    first, second = tmp_path / "first", tmp_path / "second"
    (graph if kind == "graph" else LINE(6, n_edge_samples=500).fit(graph)).save(first)
    saved, handle = _native.abi.Saved(), np.zeros(1, np.int64)
    _native.call("linevec_load", bytes(first), kind.encode(), saved, handle)
    _native.call("linevec_save", bytes(second), saved)
    _native.call("linevec_result_free", handle[0])
    assert second.read_bytes() == first.read_bytes()


def flipped(path, at):
    sound = path.read_bytes()
    damaged = path.with_name(f"damaged{at}")
    damaged.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << at % 8]) + sound[at:][1:])
    return damaged


def test_a_flipped_bit_is_refused_by_default_and_never_crashes_a_mapped_model(tmp_path):
    fit([5, 4, 3, 2, 1], depth=3).save(path := tmp_path / "model")
    for at in range(0, path.stat().st_size, 19):
        with pytest.raises(ValueError, match=f"damaged{at}"):
            LINE.load(damaged := flipped(path, at))
        with contextlib.suppress(ValueError, KeyError), warnings.catch_warnings(action="ignore"):
            uses(LINE.load(damaged, mmap=True))


@pytest.mark.parametrize(
    "pass_on",
    [
        LINE.save,
        LINE.save_vectors,
        lambda model, path: model._model.graph.save(path),
        lambda model, path: pickle.dumps(model),
        lambda model, path: model.set_params(warm_start=True).fit(Graph.from_edges(["a"], ["c"])),
    ],
)
def test_a_mapped_model_does_not_pass_damage_on(tmp_path, pass_on):
    fit(list("abcde")).save(path := tmp_path / "model")
    with pytest.raises(ValueError, match="checksum"):
        pass_on(LINE.load(flipped(path, path.stat().st_size - 2), mmap=True), tmp_path / "out")
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(os.name != "posix", reason="overwrites a mapped file")
def test_copying_over_the_file_leaves_a_loaded_model_alone(tmp_path):
    model, path = fit(random_state=1), tmp_path / "model"
    model.save(path)
    fit(random_state=2).save(tmp_path / "other")
    loaded, mapped = LINE.load(path), LINE.load(path, mmap=True)
    shutil.copyfile(tmp_path / "other", path)
    assert_array_equal(loaded.embedding_, model.embedding_)
    with pytest.raises(ValueError, match="overwritten after it was mapped"):
        mapped.save(tmp_path / "out")


@pytest.mark.skipif(os.name != "posix", reason="limits the size of files")
def test_a_checkpoint_that_cannot_be_written_warns_and_the_fit_finishes(tmp_path):
    (tmp_path / "edges").write_text("a b\nb c\n")
    limited = "import resource, runpy; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)); "
    program = limited + "runpy.run_module('linevec', run_name='__main__')"
    command = [sys.executable, "-Bc", program, "embed", "edges", "-o", "-", "--checkpoint", "c"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("3 128\n")
    assert "warning: the checkpoint could not be saved" in done.stderr
    assert os.listdir(tmp_path) == ["edges"]
