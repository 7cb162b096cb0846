"""Pictures of an embedding, on matplotlib axes. Install `linevec[plot]` to use them."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
lazy from matplotlib import colormaps
lazy from matplotlib.axes import Axes
lazy from matplotlib.lines import Line2D
lazy from sklearn.manifold import TSNE

from ._native import check_count
from .evaluate._inputs import as_embedding, generator, labelled_rows

__all__ = ["loss", "tsne"]

_MAX_COLOURS = 18
_GREY = "0.75"
_PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}
# Control characters but the line break, and the code points that XML and PDF cannot hold.
_UNDRAWABLE = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def tsne(
    embedding: Any,
    nodes: Any = None,
    labels: Any = None,
    *,
    annotate: Any = None,
    max_points: int = 3000,
    side: str | None = None,
    ax: Axes | None = None,
    random_state: Any = 0,
) -> Axes:
    """Lay the vectors out in two dimensions with t-SNE, by angle, and colour them by label.

    Parameters
    ----------
    embedding : fitted LINE or (ids, vectors)
    nodes : column of ids, optional
        The vertices to draw. By default all, or all of `side`.
    labels : column, optional
        A label for each of `nodes`, which must then be given. A node with several shows its
        first. The 18 commonest labels have colours, and other nodes are grey. By default
        the vertices of a graph with several types are coloured by type.
    annotate : column of ids, optional
        Vertices to draw with their ids beside them.
    max_points : int, default 3000
        Beyond this many vertices a random sample is drawn, and the title says so.
    side : str, optional
        The type of `nodes` and `annotate`, in a graph with several.
    ax : matplotlib Axes, optional
        A new figure by default.
    random_state : int, RandomState or None, default 0

    Examples
    --------
    >>> import networkx as nx
    >>> from linevec import LINE, plot
    >>> model = LINE(16, random_state=0).fit(nx.ring_of_cliques(4, 8))
    >>> plot.tsne(model, model.nodes_, model.nodes_ // 8).figure.savefig("cliques.png")
    """
    pyplot = _pyplot()
    check_count("max_points", max_points)
    found = as_embedding(embedding)
    if labels is not None and nodes is None:
        raise ValueError("labels need nodes, the id that each belongs to: tsne(model, ids, labels)")
    ids = found.ids
    span = range(len(ids)) if side is None else ids.span(side)
    every = np.arange(span.start, span.stop) if nodes is None else pd.unique(ids.rows(nodes, side))
    named = every[:0] if annotate is None else np.unique(ids.rows(annotate, side))
    labelled = None if labels is None else labelled_rows(ids, nodes, labels, side)

    rng = generator(random_state)
    others = np.setdiff1d(every, named)
    rows = np.append(named, rng.permutation(others)[: max(0, max_points - len(named))])
    if len(rows) < 2:
        raise ValueError(f"a layout needs at least 2 vertices, got {len(rows)}")
    points = _layout(found.unit(rows), int(rng.integers(2**31)))

    ax = ax or pyplot.subplots(figsize=(7, 5.5), layout="constrained")[1]
    colours: Any = "C0"
    if labelled is None and ids.types and side is None:
        labelled = pd.Series(np.take(ids.types, ids.type_of(rows)), rows)
    if labelled is not None:
        colours = _colour(ax, labelled[~labelled.index.duplicated()], rows)
    # One call, in random order, so that no label is painted over the rest.
    size = np.clip(15_000 / len(rows), 4, 40)
    ax.scatter(points[:, 0], points[:, 1], s=size, color=colours, linewidths=0)
    for id_, point in zip(ids.values[named].tolist(), points, strict=False):
        ax.annotate(_drawable(id_), point, xytext=(3, 3), textcoords="offset points", **_PLAIN)
    if len(rows) < len(named) + len(others):
        ax.set_title(f"{len(rows):,} of {len(named) + len(others):,} vertices")
    ax.set(xticks=[], yticks=[])
    return ax


def loss(model: Any, *, ax: Axes | None = None) -> Axes:
    """Draw a fitted LINE's `loss_curve_`. Call it again with `ax` to compare fits."""
    pyplot = _pyplot()
    fitted = as_embedding(model).model
    if fitted is None:
        raise TypeError("model must be a fitted LINE: plain vectors have no loss curve")
    ax = ax or pyplot.subplots(figsize=(6, 4), layout="constrained")[1]
    samples = np.linspace(0, fitted.options.samples, len(fitted.loss_curve) + 1)[1:]
    ax.plot(samples, fitted.loss_curve)
    ax.set(xlabel="samples for each order", ylabel="mean loss")
    ax.xaxis.set_major_formatter(pyplot.matplotlib.ticker.EngFormatter(sep=""))
    return ax


def _pyplot() -> Any:
    try:
        from matplotlib import pyplot
    except ModuleNotFoundError as error:
        raise ImportError("linevec.plot needs matplotlib: pip install 'linevec[plot]'") from error
    return pyplot


def _drawable(value: Any) -> str:
    """The text of an id or label, with Python's escape for each character that has no picture."""
    return _UNDRAWABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def _layout(unit: NDArray[np.float32], seed: int) -> NDArray[Any]:
    # The start from principal components needs two of them, and some spread.
    spread = min(unit.shape) > 2 and np.ptp(unit, axis=0).any()
    layout = TSNE(
        perplexity=min(30, max(1, (len(unit) - 1) / 3)),
        init="pca" if spread else "random",
        random_state=seed,
    )
    return np.asarray(layout.fit_transform(np.pad(unit, [(0, 0), (0, unit.shape[1] < 2)])))


def _colour(ax: Axes, label_of_row: pd.Series, rows: NDArray[Any]) -> list[Any]:
    """Give each row its label's colour, and the axes a legend."""
    codes, names = pd.factorize(label_of_row, sort=True)
    code = pd.Series(codes, label_of_row.index).reindex(rows, fill_value=-1)
    shown = sorted(code[code >= 0].value_counts().index[:_MAX_COLOURS])
    # The strong shades and then the pale ones, without the two greys.
    shades = [at for at in (*range(0, 20, 2), *range(1, 20, 2)) if at not in (14, 15)]
    colour = dict(zip(shown, map(colormaps["tab20"], shades), strict=False))
    entries = [(_drawable(names[at]), colour[at]) for at in shown]
    if not code.isin(shown).all():
        entries.append(("other" if code.max() >= 0 and len(names) > len(shown) else "none", _GREY))

    marks = [Line2D([], [], marker="o", linestyle="", color=shade) for _, shade in entries]
    # matplotlib hides a label that starts with "_", so the texts go in afterwards.
    legend = ax.legend(
        marks, [" "] * len(marks), loc="center left", bbox_to_anchor=(1, 0.5), frameon=False
    )
    for text, (name, _) in zip(legend.get_texts(), entries, strict=True):
        text.set(text=name if len(name) <= 40 else name[:39] + "…", **_PLAIN)
    return [colour.get(at, _GREY) for at in code.tolist()]
