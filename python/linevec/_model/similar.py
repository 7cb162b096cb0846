"""Searches for the best k vertices: by cosine, and by a model's score."""

import numbers
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.columns import id_column
from .._graph.convert import build
from .._graph.data import GraphData, Relation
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
    types = len(ids.types), ids.c_types
    head = "linevec_most_similar", vectors, *vectors.shape, *types, unit, forced_kernel()
    most = np.diff(ids.bounds)[ids.type_of(rows)].max() if rows.size else len(ids)
    return _search(head, ids, rows, k, most - 1, vectors.size, n_jobs)


def recommend(
    model: Model,
    queries: Any,
    k: int,
    exclude: Any,
    side: str | None,
    relation: Any,
    n_jobs: int | None,
) -> Ranked:
    data, ids = data_of(model.graph), model.ids
    asked = ask(data, queries, side, relation)
    source, target = ids.span(asked.relation.source), ids.span(asked.relation.target)
    most = len(source) - 1
    if source != target:
        forward = (
            asked.forward if asked.rows.size else np.array(asked.side != asked.relation.target)
        )
        most = max(len(target) * forward.any(), len(source) * (not forward.all()))
    exclusions = _exclusions(data, exclude, asked, n_jobs)
    head = "linevec_recommend", data.c(asked.relation), model.c(), exclusions
    return _search(head, ids, asked.rows, k, most, model.embedding.size, n_jobs)


class Asked(NamedTuple):
    """Vertices that a call asks about, and the relation that it asks about."""

    rows: NDArray[np.int64]
    forward: NDArray[np.bool_]  # whether each is of the relation's source type
    relation: Relation
    side: str | None  # of the vertices; None if their ids tell
    other: str | None  # the type at the relation's other end, likewise


def ask(data: GraphData, queries: Any, side: str | None, which: Any) -> Asked:
    """Settle what `side=` and `relation=` leave open, or raise an error that lists the choices."""
    ids = data.ids
    if side is None and which is None and len(data.relations) > 1 and not ids.shared:
        types = np.unique(ids.type_of(ids.rows(queries)))
        side = ids.types[types[0]] if len(types) == 1 else None
    relation = data.relation(which, side)
    # Edges run from the source type, so where ids are ambiguous that is the one meant.
    if side is None and (ids.shared or relation.target in ids.attributes):
        side = relation.source
    rows = ids.rows(queries, side)
    kinds = ids.type_of(rows)
    forward = kinds == ids.index(relation.source)
    if side is None and not (joined := forward | (kinds == ids.index(relation.target))).all():
        row = rows.ravel()[joined.argmin()]
        raise ValueError(
            f"{ids.values.item(row)!r:.200} is of the type {ids.sides[row]!r}, which the relation "
            f"{relation.key} does not join"
        )
    other = side and (relation.target if side == relation.source else relation.source)
    return Asked(rows, forward, relation, side, other)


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


def _exclusions(data: GraphData, exclude: Any, asked: Asked, n_jobs: int | None) -> abi.Exclusions:
    if exclude is None or isinstance(exclude, (bool, np.bool_)):
        return abi.Exclusions(keep_known=exclude is not None and not exclude)
    if isinstance(exclude, Graph):
        return abi.Exclusions(edges=_renumbered(data_of(exclude), data, asked.relation, n_jobs))
    if isinstance(exclude, set) or (
        isinstance(exclude, frozenset) and not data.ids.is_single(exclude)
    ):
        exclude = list(exclude)
    if len(getattr(exclude, "shape", ())) > 1:
        raise TypeError(
            f"exclude must be ids, a Graph of edges, or False, got shape {exclude.shape}"
        )
    rows = _known(data.ids, exclude, asked.other)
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


def _renumbered(
    edges: GraphData, data: GraphData, relation: Relation, n_jobs: int | None
) -> abi.Graph:
    """The edges that join vertices of a relation in `data`, in its numbering."""
    ids, own = data.ids, edges.relation(relation.key if edges.relations else None)
    if relation.source != relation.target and ids.shared and not edges.ids.types:
        raise ValueError("exclude must be bipartite, as the model's graph is: pass bipartite=True")
    ends = []
    given = zip(edges.edges(own), own.key[::2], relation.key[::2], strict=False)
    for rows, theirs, ours in given:
        values, side = edges.ids.of(theirs).values, ours if edges.ids.types or ids.shared else None
        _known(ids, values[:1], side)
        ends.append(ids.look_up(values, side)[rows - edges.ids.span(theirs).start])
    # A loop on vertex 0 changes nothing.
    source, target = np.where(np.minimum(*ends) < 0, 0, ends)
    directed = (
        own.directed
        and relation.directed
        and ids.span(relation.source) == ids.span(relation.target)
    )
    return build(source, target, None, Ids(range(len(ids))), directed, n_jobs).c()
