import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot

import linevec
from linevec import plot

matplotlib.use("agg")


@pytest.fixture
def ax():
    yield pyplot.subplots()[1]
    pyplot.close("all")


def groups(n, count):
    noise = np.random.default_rng(0).normal(0, 0.05, (n, count))
    return list(range(n)), np.eye(count)[np.arange(n) % count] + noise


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_colours_follow_the_labels_in_any_order(ax):
    nodes = np.random.default_rng(0).permutation(60)
    assert plot.tsne(groups(60, 3), nodes, nodes % 3, annotate=[4], ax=ax) is ax
    points, colours = np.asarray(ax.collections[0].get_offsets()), ax.collections[0].get_facecolor()
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort()[:, 1]
    np.testing.assert_array_equal(colours[nearest], colours)
    assert legend(ax) == ["0", "1", "2"]
    (named,) = np.flatnonzero((points == ax.texts[0].xy).all(axis=1))
    assert tuple(colours[named]) == ax.get_legend().legend_handles[1].get_color()


def test_ids_and_labels_stay_text(ax):
    words = [r"$\nonsense{$", "_hidden", "$5 to $6"]
    plot.tsne((words, np.eye(3)), words, words, annotate=words, ax=ax)
    ax.figure.canvas.draw()
    assert legend(ax) == sorted(words)
    assert [text.get_text() for text in ax.texts] == words
    assert not any(text.get_parse_math() for text in [*ax.texts, *ax.get_legend().get_texts()])


@pytest.mark.filterwarnings("error")
def test_control_characters_are_drawn_as_escapes(ax, tmp_path):
    words = ["a\0b", "\x1b[0m\t", "c\x85\uffff", "d\ud800"]
    plot.tsne((words, np.eye(4)), words[:3], words[:3], annotate=words, ax=ax)
    escaped = [r"a\x00b", r"\x1b[0m\t", r"c\x85\uffff", r"d\ud800"]
    assert [text.get_text() for text in ax.texts] == escaped
    assert set(escaped[:3]) <= set(legend(ax))
    ax.figure.savefig(tmp_path / "plot.pdf")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(tmp_path / "plot.svg")
    assert set(escaped) <= set(ElementTree.parse(tmp_path / "plot.svg").getroot().itertext())


def test_types_have_colours_and_one_can_be_drawn_alone(ax):
    tables = {
        ("user", "plays", "artist"): ([1, 2, 3], [1, 1, 2]),
        ("artist", "has", "tag"): ([1], [1]),
    }
    model = linevec.LINE(4, n_edge_samples=100).fit(linevec.Graph.from_relations(tables))
    plot.tsne(model, ax=ax)
    assert legend(ax) == ["artist", "tag", "user"]
    counts = np.unique(ax.collections[0].get_facecolor(), axis=0, return_counts=True)[1]
    assert sorted(counts) == [1, 2, 3]
    alone = plot.tsne(model, side="user", annotate=[1])
    assert (len(alone.collections[0].get_offsets()), alone.get_legend()) == (3, None)


def test_many_points_and_labels_are_capped(ax):
    plot.tsne(groups(5000, 3), range(5000), np.arange(5000) % 40, max_points=50, ax=ax)
    assert len(ax.collections[0].get_offsets()) == 50
    assert ax.get_title() == "50 of 5,000 vertices"
    assert len(legend(ax)) == 19
    assert legend(ax)[-1] == "other"


def test_mixed_and_missing_labels(ax):
    plot.tsne(groups(4, 2), range(4), [7, "a", None, ["a", "b"]], ax=ax)
    assert legend(ax) == ["7", "a", "none"]


@pytest.mark.parametrize("vectors", [np.eye(2), np.zeros((5, 3)), np.ones((5, 1))])
def test_degenerate_vectors(vectors, ax):
    plot.tsne((range(len(vectors)), vectors), ax=ax)
    assert np.isfinite(ax.collections[0].get_offsets()).all()


def test_labels_need_nodes():
    with pytest.raises(ValueError, match="labels need nodes"):
        plot.tsne(groups(4, 2), labels=range(4))


def test_loss(ax):
    ring = linevec.Graph.from_edges(range(50), np.arange(1, 51) % 50)
    model = linevec.LINE(16, n_edge_samples=50_000, random_state=0).fit(ring)
    (line,) = plot.loss(model, ax=ax).lines
    np.testing.assert_array_equal(line.get_ydata(), model.loss_curve_)
    assert line.get_xdata()[-1] == 50_000


def test_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r"linevec\[plot\]"):
        plot.tsne(groups(4, 2))
