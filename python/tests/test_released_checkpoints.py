"""Checkpoints that linevec 0.1 wrote: one at 98% of training, and one two passes into smoothing."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from linevec import LINE, Graph

RELEASED = Path(__file__).parent / "data" / "released"


@pytest.fixture
def finish(tmp_path, monkeypatch):
    monkeypatch.setenv("LINEVEC_KERNEL", "go")
    edge = np.arange(3600)
    source = edge % 600
    target = edge**2 // 7 % 200 * 3 + source % 3
    graph = Graph.from_edges(source, target, 1 + edge % 7, directed=True, nodes=np.arange(600))

    def finish(name, **settings):
        path = shutil.copy(RELEASED / f"{name}.checkpoint", tmp_path)
        return LINE(6, checkpoint=path, **settings).fit(graph)

    return finish


def test_they_finish_under_the_settings_recorded_in_them(finish):
    trained, smoothed = finish("training"), finish("smoothing")
    for model in trained, smoothed:
        assert (model.n_edge_samples_, model.random_state_) == (1_440_000, 7)
        assert (model.learning_rate_, model.damping_) == ((0.05, 0.1), 0.25)
        assert model.depth_ == (6, 6) and model.smoothing_ == (3, 3)
        nearest = model.most_similar(np.arange(600), k=1)[0][:, 0]
        assert (nearest % 3 == np.arange(600) % 3).all()
    # The later file has the matrices as that release finished them, in the order of the vertices.
    np.testing.assert_allclose(trained.context_, smoothed.context_, atol=0.05)
    np.testing.assert_allclose(trained.embedding_, smoothed.embedding_, atol=0.05)


def test_a_setting_that_differs_from_the_recorded_one_is_refused(finish):
    with pytest.raises(ValueError, match="depth was"):
        finish("training", depth=2)
