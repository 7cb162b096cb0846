"""Sets of edges as boolean sparse matrices over a graph's rows, and linear merges of them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._graph.data import GraphData, Relation


def is_symmetric(data: GraphData, relation: Relation) -> bool:
    """Whether either end of the relation's edges may be called the source."""
    same = data.ids.span(relation.source) == data.ids.span(relation.target)
    return same and not relation.directed


def entries(data: GraphData, values: NDArray[Any] | None = None) -> csr_array:
    """Every entry, with these values or else True. It shares the graph's targets."""
    size, n = len(data.targets), len(data.offsets) - 1
    offsets = data.offsets.astype(np.int32) if size < 2**31 else data.offsets
    values = np.ones(size, bool) if values is None else values
    return csr_array((values, data.targets, offsets), shape=(n, n))


def weights(data: GraphData) -> NDArray[np.float32]:
    return np.ones(len(data.targets), np.float32) if data.weights is None else data.weights


def edges_of(data: GraphData, relation: Relation) -> csr_array:
    """The entries that lead from the relation's source type to its target type."""
    matrix = entries(relation.edges or data)
    if not data.ids.types:
        return matrix
    sources, targets = data.ids.span(relation.source), data.ids.span(relation.target)
    kept = (matrix.indices >= targets.start) & (matrix.indices < targets.stop)
    kept[: matrix.indptr[sources.start]] = kept[matrix.indptr[sources.stop] :] = False
    return select(matrix, kept)


def select(matrix: csr_array, kept: NDArray[np.bool_]) -> csr_array:
    """The entries that a mask marks."""
    at = np.flatnonzero(kept)
    offsets = at.searchsorted(matrix.indptr).astype(matrix.indptr.dtype)
    return csr_array((matrix.data.take(at), matrix.indices.take(at), offsets), matrix.shape)


def pairs(source: Any, target: Any, n: int, values: Any = None) -> csr_array:
    """The matrix of these pairs, with True or else the sum of their values."""
    values = np.ones(len(source), bool) if values is None else values
    return csr_array((values, (source.astype(np.int32), target.astype(np.int32))), shape=(n, n))


def among(matrix: csr_array, others: csr_array) -> NDArray[np.bool_]:
    """For each entry of one matrix, whether the other has it."""
    marks = (_filled(matrix, 1) + _filled(others, 2)).data
    return np.asarray(marks[marks != 2] == 3)


def sources_of(matrix: csr_array) -> NDArray[np.int32]:
    return np.arange(matrix.shape[0], dtype=np.int32).repeat(np.diff(matrix.indptr))


def _filled(matrix: csr_array, mark: int) -> csr_array:
    marks = np.full(matrix.nnz, mark, np.int8)
    return csr_array((marks, matrix.indices, matrix.indptr), matrix.shape)
