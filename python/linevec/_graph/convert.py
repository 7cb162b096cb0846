"""From columns, matrices and networkx graphs to a graph's arrays and ids."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .._native.checks import check_flag
from .columns import (
    Column,
    TextColumn,
    id_column,
    is_categorical,
    packed,
    plain_ids,
    text_column,
    weight_column,
)
from .ids import Ids, hashing, other_spelling

Built = tuple[dict[str, NDArray[Any]], Ids]
_Numbered = tuple[list[NDArray[np.int32]], Ids]

_MAX_VERTICES = 2**31 - 1
_IF_ASYMMETRIC = 2  # LINEVEC_DIRECTED_IF_ASYMMETRIC


def from_edges(
    source: Any,
    target: Any,
    weight: Any,
    directed: bool,
    bipartite: bool,
    nodes: Any,
    n_jobs: int | None,
) -> Built:
    directed, bipartite = check_flag("directed", directed), check_flag("bipartite", bipartite)
    columns = _id_columns({"source": source, "target": target}, bipartite, nodes)
    weights = None if weight is None else weight_column(weight, "weight")
    sizes = {name: column.size for name, column in columns.items()}
    if weights is not None:
        sizes["weight"] = len(weights)
    if len(set(sizes.values())) > 1:
        raise ValueError(f"the columns must have the same length, got {sizes}")
    if not sizes["source"]:
        raise ValueError("the graph has no edges: source and target are empty")

    if nodes is not None:
        ids = _listed(nodes, bipartite)
        ends = [_rows_in(ids, column, side) for side, column in columns.items()]
    elif bipartite:
        (sources,), left = _number({"source": columns["source"]}, n_jobs)
        (targets,), right = _number({"target": columns["target"]}, n_jobs)
        ends = [sources, targets + np.int32(len(left))]
        ids = Ids._of(np.concatenate([left.values, right.values]), len(left))
    else:
        ends, ids = _number(columns, n_jobs)
    return _build(ends[0], ends[1], weights, ids, directed, n_jobs)


def from_adjacency(matrix: Any, nodes: Any, n_jobs: int | None) -> Built:
    import scipy.sparse as sp

    if not sp.issparse(matrix):
        if nodes is None and hasattr(matrix, "columns"):
            nodes, matrix = _labelled(matrix)
        given = type(matrix).__name__
        matrix = np.ma.filled(matrix, 0).view(np.ndarray)
        if matrix.ndim == 0:
            raise TypeError(f"an adjacency must be an array or a SciPy sparse matrix, got {given}")
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"an adjacency must be a square matrix, got shape {matrix.shape}. For a list of edges, "
            "or of users and items, pass its columns to Graph.from_edges"
        )
    n = matrix.shape[0]
    if n > _MAX_VERTICES:
        raise ValueError(f"a graph has at most {_MAX_VERTICES:,} vertices, got {n:,}")
    _native.check_memory("the vertices", 40.0 * n)
    ids = Ids._of(np.arange(n, dtype=np.int64), 0) if nodes is None else _listed(nodes, False)
    if len(ids) != n:
        raise ValueError(f"nodes must name each of the matrix's {n} rows, got {len(ids)} ids")

    if sp.issparse(matrix):
        entries = matrix.tocoo(copy=False)
        rows, columns, data = entries.row, entries.col, entries.data
    else:
        if matrix.dtype.kind not in "biuf":
            matrix = weight_column(matrix.ravel(), "the adjacency").reshape(n, n)
        rows, columns = np.nonzero(matrix)
        data = matrix[rows, columns]
    return _build(rows, columns, weight_column(data, "the adjacency"), ids, _IF_ASYMMETRIC, n_jobs)


def from_networkx(graph: Any, weight: Any, n_jobs: int | None) -> Built:
    if not is_networkx(graph):
        raise TypeError(f"expected a networkx graph, got {type(graph).__name__}")
    nodes = list(graph)
    row = {node: k for k, node in enumerate(nodes)}
    edges = list(graph.edges() if weight is None else graph.edges(data=weight, default=1))
    sources, targets = (np.array([row[edge[end]] for edge in edges], np.int32) for end in (0, 1))
    weights = None
    if weight is not None:
        if weight != "weight" and edges and all(weight not in e[2] for e in graph.edges(data=True)):
            raise ValueError(f"no edge has the attribute {weight!r}; weight=None ignores weights")
        weights = weight_column([edge[2] for edge in edges], f"the edge attribute {weight!r}")
    ids = Ids._of(plain_ids(nodes), 0)
    return _build(sources, targets, weights, ids, graph.is_directed(), n_jobs)


def is_networkx(graph: object) -> bool:
    return hasattr(graph, "is_multigraph") and hasattr(graph, "adj")


def _labelled(frame: Any) -> tuple[Any, Any]:
    """The ids and values of a data frame, whose columns may be in another order than its rows."""
    import pandas as pd

    if not isinstance(frame, pd.DataFrame) or len(frame.index) != len(frame.columns):
        return None, np.asarray(frame)
    if frame.index.is_unique and frame.index.isin(frame.columns).all():
        return frame.index, frame.reindex(columns=frame.index).to_numpy()
    return None, frame.to_numpy()


def _listed(nodes: Any, bipartite: bool) -> Ids:
    if not bipartite:
        ids = Ids(nodes)
    elif isinstance(nodes, (tuple, list)) and len(nodes) == 2 and not np.isscalar(nodes[0]):
        left, right = (id_column(side, "nodes").expand() for side in nodes)
        if not len(left):
            raise ValueError("nodes has no source ids")
        ids = Ids._of(np.concatenate([left, right]), len(left))
    else:
        raise TypeError("with bipartite=True, nodes must be a pair: (source ids, target ids)")
    try:
        ids.check_distinct()
    except ValueError as error:
        raise ValueError(f"nodes: {error}") from None
    return ids


def _rows_in(ids: Ids, column: Column, side: str) -> NDArray[Any]:
    rows = column.spread(ids._look_up(column.values, side))
    if rows.min() < 0:
        k = int(rows.argmin())
        reason = ids.explain(column.expand().item(k), side)
        raise ValueError(f"nodes must list every id, but {side}[{k}] is an {reason}")
    return rows


def _id_columns(given: dict[str, Any], bipartite: bool, nodes: Any) -> dict[str, Any]:
    """Each as a Categorical or a TextColumn where Go can number it, and otherwise as a Column."""
    if nodes is None and all(map(is_categorical, given.values())):
        ours, theirs = (data.dtype.categories for data in given.values())
        if bipartite or (ours.dtype == theirs.dtype and ours.equals(theirs)):
            return {name: getattr(data, "array", data) for name, data in given.items()}
    texts = {name: text_column(data) if nodes is None else None for name, data in given.items()}
    if not bipartite and not all(texts.values()):
        texts.clear()
    return {name: texts.get(name) or id_column(data, name) for name, data in given.items()}


def _number_text(columns: list[TextColumn], n_jobs: int | None) -> _Numbered:
    ranks = [np.empty(column.size, np.int32) for column in columns]
    given: list[abi.TextColumn | None] = [None, None]
    for k, column in enumerate(columns):
        given[k] = abi.TextColumn(*column, ranks[k])
    parts = _native.produce("linevec_number_text", len(ranks[0]), *given, n_jobs=n_jobs)
    return ranks, Ids.from_parts(parts)


def _number_categories(columns: dict[str, Any]) -> _Numbered:
    """The columns have the same categories, so their codes need no hashing."""
    categories = next(iter(columns.values())).categories
    codes = [column.codes.astype(np.int32) for column in columns.values()]
    used = categories.take(_renumber(columns, codes, len(categories)))
    if text := text_column(used):
        return codes, Ids._of((text.text[: text.offsets[-1]], text.offsets[1:]), 0)
    ids = Ids(used)
    _check_spellings(ids)
    return codes, ids


def _number(columns: dict[str, Any], n_jobs: int | None) -> _Numbered:
    """Number ids in order of first appearance, edge by edge: each column's numbers, and the ids."""
    if all(isinstance(column, TextColumn) for column in columns.values()):
        return _number_text(list(columns.values()), n_jobs)
    if all(map(is_categorical, columns.values())):
        return _number_categories(columns)
    values = [column.values for column in columns.values()]
    low, span = 0, np.inf
    if all(part.dtype != object and len(part) for part in values):
        low = min(int(part.min()) for part in values)
        span = max(int(part.max()) for part in values) - low + 1
    if span <= min(2 * sum(map(len, values)) + 1024, _MAX_VERTICES):
        distinct, n_codes = None, int(span)
        codes = [np.empty(len(part), np.int32) for part in values]
        for part, out in zip(values, codes, strict=True):
            np.subtract(part, low, out=out, casting="unsafe")
    elif span < np.inf and all(column.codes is None for column in columns.values()):
        # Scattered integers are numbered as text of eight bytes each.
        offsets = np.arange(0, 8 * len(values[0]) + 1, 8, dtype=np.int64)
        texts = [TextColumn(packed(part, np.int64).view(np.uint8), offsets) for part in values]
        codes, ids = _number_text(texts, n_jobs)
        return codes, Ids._of(ids.to_text()[0].view(np.int64), 0)
    else:
        joint, distinct = _factorize(values)
        n_codes = len(distinct)
        codes = np.split(joint.astype(np.int32), [len(values[0])])[: len(values)]

    codes = [column.spread(part) for column, part in zip(columns.values(), codes, strict=True)]
    order = _renumber(columns, codes, n_codes)
    ids = Ids._of(order.astype(np.int64) + low if distinct is None else distinct[order], 0)
    _check_spellings(ids)
    return codes, ids


def _renumber(
    names: Iterable[str], codes: list[NDArray[np.int32]], n_codes: int
) -> NDArray[np.int32]:
    """Rank codes in place by first appearance, and return each rank's code."""
    for name, part in zip(names, codes, strict=True):
        if part.min() < 0:
            raise ValueError(f"{name}[{part.argmin()}] is a missing id: every edge needs both ends")
    order, count = np.empty(n_codes, np.int32), np.zeros(1, np.int64)
    second = codes[1] if len(codes) > 1 else None
    call = _native.call if len(codes[0]) > 2**16 else _native.call_quick
    call("linevec_renumber", len(codes[0]), codes[0], second, n_codes, order, count)
    return order[: count[0]]


def _factorize(parts: list[NDArray[Any]]) -> tuple[NDArray[Any], NDArray[Any]]:
    import pandas as pd

    if all(part.dtype != object for part in parts):
        codes, distinct = pd.factorize(np.concatenate(parts))
        return codes, distinct
    # Given only strings, pandas would compare them as C does, up to the first NUL.
    codes, distinct = hashing(lambda: pd.factorize(np.concatenate([*parts, np.array([None])])))
    return codes[:-1], distinct


def _check_spellings(ids: Ids) -> None:
    """Refuse ids that suggest a slip: 7 beside "7"."""
    if ids.values.dtype != object:
        return
    types = set(map(type, ids.values))
    if types >= {int, str}:
        spelt = [other_spelling(id_) for id_ in ids.values if type(id_) is int]
        both = np.flatnonzero(ids.find(spelt) >= 0)
        if len(both):
            raise ValueError(
                f"the ids include both the integer {spelt[both[0]]} and the string "
                f"{spelt[both[0]]!r}: give source and target one type, or pass bipartite=True if "
                "they name different things"
            )


def _build(
    sources: NDArray[Any],
    targets: NDArray[Any],
    weights: NDArray[np.float64] | None,
    ids: Ids,
    directed: int,
    n_jobs: int | None,
) -> Built:
    ends = [packed(end, np.int32) for end in (sources, targets)]
    fault = np.full(2, -1, np.int64)
    arguments = len(sources), *ends, weights, len(ids), directed, ids.left, fault
    try:
        return _native.produce("linevec_graph_from_edges", *arguments, n_jobs=n_jobs), ids
    except ValueError as error:
        if fault[0] < 0:
            raise
        a, b = ids.values[fault].tolist()
        raise ValueError(f"edge ({a!r:.200}, {b!r:.200}): {error}") from None
