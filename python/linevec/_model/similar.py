"""Searches for the best k vertices: by cosine, and by a model's score."""

import numbers
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.columns import id_column
from .._graph.convert import build
from .._graph.graph import Graph, data_of
from .._graph.id_list import other_spelling
from .._graph.ids import Ids
from .._native import abi

if TYPE_CHECKING:
    from .model import Model

Ranked = tuple[NDArray[Any], NDArray[np.float32]]


def caller(multiplications: float) -> Callable[..., object]:
    """The way to call Go for that much work. Starting a thread would outlast a little."""
    return _native.call if multiplications > 2**26 else _native.call_quick


def forced_kernel() -> bytes:
    """Empty for the fastest. Go checks the name, which spares a small call a second one."""
    return os.fsencode(os.environ.get("LINEVEC_KERNEL", ""))[:15]


def most_similar(
    ids: Ids,
    vectors: NDArray[Any],
    queries: Any,
    k: int = 10,
    side: str | None = None,
    n_jobs: int | None = None,
    unit: bool = False,
) -> Ranked:
    """Each query's k other ids of greatest cosine, on its own side. `unit` rows go unmeasured."""
    vectors = np.require(vectors, np.float32, ["C", "A"])
    if vectors.ndim != 2 or len(vectors) != len(ids):
        raise ValueError(f"vectors must have a row for each of {len(ids)} ids, got {vectors.shape}")
    rows = ids.rows(queries, side)
    sides = np.where(rows < ids.left, ids.left, len(ids) - ids.left)
    head = "linevec_most_similar", vectors, *vectors.shape, ids.left, unit, forced_kernel()
    most = sides.max() if rows.size else len(ids)
    return _search(head, ids, rows, k, most - 1, vectors.size, n_jobs)


def recommend(
    model: Model, queries: Any, k: int, exclude: Any, side: str | None, n_jobs: int | None
) -> Ranked:
    ids = model.ids
    side = asking_side(ids, side)
    rows = ids.rows(queries, side)
    most = len(ids) - 1
    if ids.left:
        from_left = side != "target" and bool((rows < ids.left).all())
        from_right = side != "source" and bool((rows >= ids.left).all())
        most = max(ids.left * (not from_left), (len(ids) - ids.left) * (not from_right))
    exclusions = _exclusions(model.graph, exclude, side, n_jobs)
    head = "linevec_recommend", data_of(model.graph).c(), model.c(), exclusions
    return _search(head, ids, rows, k, most, model.embedding.size, n_jobs)


def asking_side(ids: Ids, side: str | None) -> str | None:
    """Edges run from the source side, so where ids are ambiguous that is the one meant."""
    return "source" if side is None and ids.shared else side


def other_side(side: str | None) -> str | None:
    return side and ("source" if side == "target" else "target")


def rows_of(ids: Ids, among: Ids) -> NDArray[np.int64]:
    """The row of each of `ids` among others, side by side, or -1."""
    return ids.rows_among(among)


def _search(
    head: tuple[Any, ...],
    ids: Ids,
    rows: NDArray[np.int64],
    k: Any,
    most: int,
    cost: int,
    n_jobs: int | None,
) -> Ranked:
    """Make the call that starts with `head`. No query can have more than `most` results."""
    if isinstance(k, bool) or not isinstance(k, numbers.Integral) or int(k) < 1:
        raise ValueError(f"k must be an integer of at least 1, got {k!r}")
    shape = rows.size, min(int(k), int(most))
    if shape[0] * shape[1] > 2**20:
        _native.check_memory(f"{shape[0]:,} rows of {shape[1]:,} results", 32.0 * np.prod(shape))
    found, scores = np.empty(shape, np.int32), np.empty(shape, np.float32)
    if found.size:
        tail = rows.size, rows.astype(np.int32).ravel(), shape[1], found, scores
        caller(rows.size * (cost + 1000 * shape[1]))(*head, *tail, n_jobs=n_jobs)
    if rows.ndim == 0:
        return ids.values[found[found >= 0]], scores[found >= 0]
    if found.min(initial=0) < 0:
        return np.where(found < 0, np.array(None), ids.values[found]), scores
    return ids.values[found], scores


def _exclusions(graph: Graph, exclude: Any, side: str | None, n_jobs: int | None) -> abi.Exclusions:
    if exclude is None or isinstance(exclude, (bool, np.bool_)):
        return abi.Exclusions(keep_known=exclude is not None and not exclude)
    if isinstance(exclude, Graph):
        return abi.Exclusions(edges=_renumbered(exclude, graph, n_jobs))
    if isinstance(exclude, set) or (
        isinstance(exclude, frozenset) and not data_of(graph).ids.is_single(exclude)
    ):
        exclude = list(exclude)
    if len(getattr(exclude, "shape", ())) > 1:
        raise TypeError(
            f"exclude must be ids, a Graph of edges, or False, got shape {exclude.shape}"
        )
    rows = _known(data_of(graph).ids, exclude, other_side(side))
    return abi.Exclusions(count=len(rows), vertices=rows)


def _known(ids: Ids, exclude: Any, side: str | None) -> NDArray[np.int32]:
    """The rows to exclude. An unknown id needs no excluding, unless it is "7" for 7."""
    listed = id_column([exclude] if ids.is_single(exclude) else exclude, "exclude").expand()
    rows = ids.find(listed, side)
    for unknown in listed[rows < 0][:1].tolist():
        twin = other_spelling(unknown)
        if twin is not None and ids.find(twin, side) >= 0:
            raise KeyError(f"exclude: {ids.explain(unknown, side)}")
    return np.unique(rows[rows >= 0]).astype(np.int32)


def _renumbered(edges: Graph, graph: Graph, n_jobs: int | None) -> abi.Graph:
    """The edges that join vertices of `graph`, in its numbering."""
    ids = data_of(graph).ids
    if ids.shared and not edges.bipartite:
        raise ValueError("exclude must be bipartite, as the model's graph is: pass bipartite=True")
    rows = data_of(edges).ids.rows_among(ids)
    _known(ids, edges.nodes[:1], "source")
    ends = np.stack(
        [np.repeat(rows, np.diff(data_of(edges).offsets)), rows[data_of(edges).targets]]
    )
    # A loop on vertex 0, which changes nothing, keeps the graph from being empty.
    source, target = np.where(ends.min(axis=0) < 0, 0, ends)
    directed = edges.directed and graph.directed and not graph.bipartite
    plain = Ids(range(len(ids)))
    return build(source, target, None, plain, directed, n_jobs).c()
