"""Graphs from matrices: dense, sparse, or data frames whose labels are the ids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy import scipy.sparse as sp

from .. import _native
from .._native import abi
from .columns import frame_columns, id_column, plain_ids, weight_column
from .convert import build, listed
from .data import GraphData
from .id_list import other_spelling
from .ids import Ids
from .numbering import MAX_VERTICES


def from_adjacency(matrix: Any, nodes: Any, bipartite: bool, n_jobs: int | None) -> GraphData:
    bipartite = _native.check_flag("bipartite", bipartite)
    labels = _labels(matrix)
    # The shape comes before the values, so that a table of edges with text in it gets this advice.
    shape = matrix.shape if hasattr(matrix, "shape") else np.asarray(matrix).shape
    if not bipartite and len(shape) == 2 and shape[0] != shape[1]:
        raise ValueError(
            f"an adjacency must be a square matrix, got shape {shape}. For a list of edges use "
            "Graph.from_edges(source, target), and for users by items "
            "Graph.from_adjacency(matrix, bipartite=True)"
        )
    rows, columns, weights, shape = entries(matrix, "an adjacency")
    sizes = shape if bipartite else shape[:1]
    if not bipartite:
        labels[0], order = _match(labels[0], labels[1], shape[0])
        columns = columns if order is None else order[columns]
    if nodes is None:
        sides = [
            range(n) if given is None else given for n, given in zip(shape, labels, strict=True)
        ]
        nodes = sides if bipartite else sides[0]
    ids = listed(nodes, bipartite)
    if (counts := tuple(map(len, ids.lists))) != sizes:
        axes = f"{shape[0]} rows" + f" and {shape[1]} columns" * bipartite
        got = " and ".join(map(str, counts))
        raise ValueError(f"nodes must name each of the matrix's {axes}, got {got} ids")
    if bipartite:
        return build(rows, columns + np.int32(shape[0]), weights, ids, abi.UNDIRECTED, n_jobs)
    return build(rows, columns, weights, ids, abi.DIRECTED_IF_ASYMMETRIC, n_jobs)


def entries(
    matrix: Any, name: str
) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.float64], tuple[int, ...]]:
    """The rows, columns and values of a matrix's entries, and its shape."""
    if not sp.issparse(matrix):
        given = type(matrix).__name__
        matrix = np.asarray(np.ma.filled(matrix, 0) if np.ma.isMaskedArray(matrix) else matrix)
        if matrix.ndim == 0:
            raise TypeError(f"{name} must be an array or a SciPy sparse matrix, got {given}")
    shape = matrix.shape
    if len(shape) != 2:
        raise ValueError(f"{name} must be a matrix, got shape {shape}")
    if max(shape) > MAX_VERTICES:
        raise ValueError(f"a graph has at most {MAX_VERTICES:,} vertices, got {max(shape):,}")
    _native.check_memory("the vertices", 40.0 * max(shape))
    if sp.issparse(matrix):
        coo = matrix.tocoo(copy=False)
        return coo.row, coo.col, weight_column(coo.data, name), shape
    if matrix.dtype.kind not in "biuf":
        matrix = weight_column(matrix.ravel(), name).reshape(shape)
    rows, columns = np.nonzero(matrix)
    return rows, columns, weight_column(matrix[rows, columns], name), shape


def column_rows(frame: Any, ids: Ids) -> NDArray[np.int64] | None:
    """The row of the vertex that each column of a frame names, or None if they name none."""
    labels = getattr(frame, "column_names", getattr(frame, "columns", ()))
    if len(labels) != len(ids) or ids.shared:
        return None
    rows = _find(labels, ids)
    if rows.max() < 0 or (rows.min() < 0 and _labels(frame)[1] is None):
        return None
    return _checked(rows, labels, ids, "give the frame one column for each fitted vertex")


def row_labels(frame: Any) -> Any:
    """A pandas frame's index, unless it only counts the rows; otherwise None."""
    return _labels(frame)[0]


def _labels(frame: Any) -> list[Any]:
    """A frame's row labels and column labels, with None for those that its library made up."""
    if hasattr(frame, "axes"):
        return [
            None if axis.name is None and axis.equals(pd.RangeIndex(len(axis))) else axis
            for axis in frame.axes
        ]
    names = [name for name, _ in frame_columns(frame) or ()]
    return [None, None if names == [f"column_{k}" for k in range(len(names))] else names]


def _match(rows: Any, columns: Any, n: int) -> tuple[Any, NDArray[np.int64] | None]:
    """The ids of a square matrix with those labels, and each column's row unless it is its own."""
    if rows is None and columns is None:
        return None, None
    ids = listed(range(n) if rows is None else rows, False)
    order = _find(range(n) if columns is None else columns, ids)
    if order.min() < 0 and (rows is None or columns is None):
        return columns if rows is None else rows, None
    advice = (
        "rows and columns must have the same labels. Reindex a table that lacks some, pass "
        "bipartite=True if they are different things, or pass to_numpy() to ignore the labels"
    )
    return rows, _checked(order, columns, ids, advice)


def _find(labels: Any, ids: Ids) -> NDArray[np.int64]:
    """The row of each column label, or -1. Read from a CSV file, row 7 has the column "7"."""
    given = id_column(labels, "the columns").expand()
    rows = ids.find(given)
    if rows.min(initial=0) < 0:
        respelt = ids.find(plain_ids(list(map(other_spelling, given.tolist()))))
        rows = np.where(rows < 0, respelt, rows)
    return rows


def _checked(rows: NDArray[np.int64], labels: Any, ids: Ids, advice: str) -> NDArray[np.int64]:
    if rows.min() < 0:
        unknown = list(labels)[rows.argmin()]
        raise ValueError(f"the column {unknown!r:.200} is not among {ids.preview()}: {advice}")
    if (counts := np.bincount(rows)).max() > 1:
        raise ValueError(
            f"several columns have the label {ids.values.item(counts.argmax())!r:.200}"
        )
    return rows
