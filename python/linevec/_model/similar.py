"""Searches by cosine."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.ids import Ids
from .asking import check_side, finder, listed, types_of
from .ranking import Hits, Ranked, for_known, search


class Space(NamedTuple):
    """Vectors to search."""

    ids: Ids
    vectors: NDArray[np.float32]  # contiguous
    unit: bool = False  # every row has length 1 or 0, so none need be measured


def most_similar(
    space: Space,
    queries: Any,
    k: int = 10,
    side: str | None = None,
    n_jobs: int | None = None,
    *,
    vectors: Any = None,
    among: str | None = None,
    candidates: Any = None,
    handle_unknown: str = "error",
) -> Ranked:
    """`LINE.most_similar`."""
    ids, find = space.ids, finder(handle_unknown)
    if (queries is None) == (vectors is None):
        raise TypeError("pass either ids or vectors=, and not both")
    check_side(ids, side)
    check_side(ids, among, "among")
    pool = None if candidates is None else listed(ids, candidates, among or side, "candidates")
    if vectors is None:
        rows = find(ids, queries, side)
        hits = similar_rows(space, rows, k, among, pool, n_jobs)
        return hits.named(ids, rows.ndim == 0)
    asked = _query_vectors(vectors, space.vectors.shape[1])
    among = among or side or (ids.only_entity() if pool is None else None)
    hits = _nearest_in(space, np.atleast_2d(asked), None, k, among, pool, n_jobs)
    return hits.named(ids, asked.ndim == 1)


def similar_rows(
    space: Space,
    rows: NDArray[np.int64],
    k: int,
    among: str | None,
    candidates: NDArray[np.int32] | None,
    n_jobs: int | None,
) -> Hits:
    """The rows nearest to each row: of the candidates, of a type, or else of its own type."""
    ids, vectors, unit = space
    if among is not None or candidates is not None:
        return for_known(
            rows, lambda own: _nearest_in(space, vectors[own], own, k, among, candidates, n_jobs)
        )
    sizes = [len(ids.of(name)) for name in types_of(ids, rows)] if ids.types else []
    size, types = max(sizes, default=len(ids)), (len(ids.types), ids.c_types)
    head = "linevec_most_similar", vectors, *vectors.shape, *types, unit, _native.forced_kernel()
    cost = size * vectors.shape[1]
    return for_known(
        rows, lambda own: search((*head, len(own), own), len(own), k, size - 1, cost, n_jobs)
    )


def nearest(
    vectors: NDArray[np.float32],
    queries: NDArray[np.float32],
    k: int,
    n_jobs: int | None = None,
    own: NDArray[np.int32] | None = None,
    candidates: NDArray[np.int32] | None = None,
    unit: bool = False,
) -> Hits:
    """The rows nearest to each query vector, but for its `own`. Candidates ascend."""
    size = len(vectors if candidates is None else candidates)
    head = "linevec_nearest", vectors, *vectors.shape, unit, _native.forced_kernel()
    arguments = *head, size, candidates, len(queries), queries, own
    return search(arguments, len(queries), k, size, size * vectors.shape[1], n_jobs)


def _nearest_in(
    space: Space,
    queries: NDArray[np.float32],
    own: NDArray[np.int32] | None,
    k: int,
    among: str | None,
    candidates: NDArray[np.int32] | None,
    n_jobs: int | None,
) -> Hits:
    """`nearest` among the candidates, or else in a type."""
    if candidates is not None:
        return nearest(space.vectors, queries, k, n_jobs, own, candidates, space.unit)
    span = space.ids.span(among)
    vectors, own = space.vectors[span.start : span.stop], own if own is None else own - span.start
    hits = nearest(vectors, queries, k, n_jobs, own, unit=space.unit)
    hits.rows[hits.rows >= 0] += span.start
    return hits


def _query_vectors(given: Any, width: int) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):  # Go refuses what is not finite
        vectors = np.asarray(given).astype(np.float32, order="C", casting="same_kind")
    if vectors.ndim not in (1, 2) or vectors.shape[-1] != width:
        raise ValueError(f"vectors must have shape ({width},) or (n, {width}), got {vectors.shape}")
    return vectors
