"""Saving, loading and pickling models."""

import contextlib
import pickle
import warnings
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from linevec import LINE, Graph
from linevec._native import store as _store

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


@pytest.mark.parametrize(
    "damage",
    [
        lambda meta, arrays: meta.pop("options"),
        lambda meta, arrays: meta["options"].update(dim=8),
        lambda meta, arrays: meta["options"].update(order=0),
        lambda meta, arrays: meta["options"].update(depth=[1, 2, 3]),
        lambda meta, arrays: meta["options"].update(depth=[-1, -1]),
        lambda meta, arrays: meta["parameters"].update(unheard_of=1),
        lambda meta, arrays: arrays.pop("whitening"),
        lambda meta, arrays: arrays.update(context=arrays["context"][:2]),
        lambda meta, arrays: arrays.update(degree=arrays["degree"].astype(np.float16)),
    ],
)
def test_a_file_that_does_not_add_up_is_refused(tmp_path, damage):
    fit().save(tmp_path / "model")
    meta, arrays = _store.read(tmp_path / "model", "model", 1, mmap=False)
    damage(meta, arrays)
    _store.write(tmp_path / "model", "model", 1, meta, arrays)
    with pytest.raises(ValueError, match="is damaged"):
        LINE.load(tmp_path / "model")


def test_damaged_arrays_fail_the_checksum_and_never_crash(tmp_path):
    fit([5, 4, 3, 2, 1], depth=3).save(tmp_path / "model")
    rng = np.random.default_rng(0)
    for name in _store.read(tmp_path / "model", "model", 1)[1]:
        for trial in range(8):
            meta, arrays = _store.read(tmp_path / "model", "model", 1, mmap=False)
            data = arrays[name].reshape(-1).view(np.uint8)
            data[rng.choice(len(data), 1 + trial, replace=False)] ^= 0xFF
            path = tmp_path / f"{name}{trial}"
            _store.write(path, "model", 1, meta, arrays)
            with pytest.raises(ValueError, match="checksum"):
                LINE.load(path, mmap=False)
            with contextlib.suppress(ValueError, KeyError), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                uses(LINE.load(path))
