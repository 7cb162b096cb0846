"""Vectors for vertices that arrive after the fit."""

import reprlib
import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.columns import Column, id_column, weight_column
from .._graph.graph import data_of
from .._graph.id_list import other_spelling
from .._graph.ids import Ids
from .._graph.numbering import unite
from .similar import caller

if TYPE_CHECKING:
    from .model import Model, Vectors

_SIDES = "source", "target"


def embed_new(
    model: Model, source: Any, target: Any, weight: Any, side: str | None, n_jobs: int | None
) -> tuple[NDArray[Any], Vectors]:
    ids = model.ids
    ids.find([], side or "source")  # checks the side
    columns = id_column(source, "source"), id_column(target, "target")
    weights = None if weight is None else weight_column(weight, "weight")
    sizes = {name: column.size for name, column in zip(_SIDES, columns, strict=True)}
    sizes |= {} if weights is None else {"weight": len(weights)}
    if len(set(sizes.values())) > 1:
        raise ValueError(f"the columns must have the same length, got {sizes}")
    if weights is not None:
        _check_weights(weights)

    # Each table has a row for each edge, and a column for each of its ends.
    known = np.column_stack(
        [c.spread(ids.look_up(c.values, name)) for name, c in zip(_SIDES, columns, strict=True)]
    )
    added = np.full(known.shape, -1, np.int32)
    new_ids = ids.values[:0]
    groups = [[end] for end in (0, 1) if side in (None, _SIDES[end])] if ids.left else [[0, 1]]
    for ends in groups:
        edge, at = np.nonzero(known[:, ends] < 0)
        if len(edge):
            end = np.take(ends, at)
            numbers, found = _number(ids, columns, edge, end)
            added[edge, end] = numbers + len(new_ids)
            if len(new_ids) and (Ids.adopt(new_ids).find(found) >= 0).any():
                raise ValueError('an id is new on both sides: pass side="source" or side="target"')
            new_ids = np.concatenate([new_ids, found]) if len(new_ids) else found

    edge, end = np.nonzero((added >= 0) & (known[:, ::-1] >= 0))
    links = added[edge, end], known[edge, 1 - end], None if weights is None else weights[edge]
    return new_ids, _solve(model, *links, end.astype(np.uint8), new_ids, "new vertices", n_jobs)


def transform(model: Model, rows: Any, n_jobs: int | None) -> Vectors:
    from scipy.sparse import coo_array

    entries = coo_array(rows)
    if entries.shape[1:] != (len(model.ids),):
        raise ValueError(
            f"the rows must have a column for each of the {len(model.ids):,} fitted vertices, got "
            f"shape {entries.shape}"
        )
    weights = weight_column(entries.data, "the rows")
    numbers = np.arange(entries.shape[0])
    return _solve(model, entries.row, entries.col, weights, None, numbers, "rows", n_jobs)


def _check_weights(weights: NDArray[np.float64]) -> None:
    bad = np.flatnonzero(~np.isfinite(weights) | (weights < 0))
    if len(bad):
        raise ValueError(f"weight[{bad[0]}] must be finite and not negative, got {weights[bad[0]]}")


def _number(
    ids: Ids, columns: tuple[Column, Column], edge: NDArray[Any], end: NDArray[Any]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Number the unknown ids at those places, in order of first appearance."""
    parts = [column.expand()[edge[end == at]] for at, column in enumerate(columns)]
    values = np.empty(len(edge), np.result_type(*(part for part in parts if len(part))))
    values[end == 0], values[end == 1] = parts
    (numbers,), found = unite([values], 1)
    if numbers.min() < 0:
        at = numbers.argmin()
        raise ValueError(f"{_SIDES[end[at]]}[{edge[at]}] is a missing id: an edge needs both ends")
    distinct = id_column(found.values, "ids").values
    if np.result_type(distinct, ids.values) != np.int64:
        side = _SIDES[end[0]]
        twins = {other_spelling(id_): id_ for id_ in distinct.tolist()}
        twins.pop(None, None)
        rows = ids.find(list(twins), side)
        if rows.max(initial=-1) >= 0:
            raise ValueError(ids.explain(list(twins.values())[rows.argmax()], side))
    return numbers, distinct


def _solve(
    model: Model,
    added: NDArray[Any],
    known: NDArray[Any],
    weights: NDArray[np.float64] | None,
    inward: NDArray[np.uint8] | None,
    names: NDArray[Any],
    noun: str,
    n_jobs: int | None,
) -> Vectors:
    shape = len(names), model.options.dim
    if shape[0] * shape[1] > 2**22:
        _native.check_memory(f"{shape[0]:,} new vectors", 4.0 * shape[0] * shape[1])
    vectors = np.empty(shape, np.float32)
    links = *(np.require(end, np.int32, ["C", "A"]) for end in (added, known)), weights, inward
    arguments = data_of(model.graph).c(), model.c(), len(added), *links, len(vectors), vectors
    caller(20_000 * vectors.size + 1000 * len(added))(
        "linevec_embed_new", *arguments, n_jobs=n_jobs
    )
    stranded = names[~vectors.any(axis=1)]
    if len(stranded):
        warnings.warn(
            f"{len(stranded):,} of the {len(names):,} {noun} have no known neighbour, and get "
            f"zeros: {reprlib.repr(stranded[:7].tolist())}",
            stacklevel=5,
        )
    return vectors
