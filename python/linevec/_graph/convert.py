"""From columns and networkx graphs to a graph's arrays and ids."""

import contextlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .columns import Column, check_lengths, id_column, packed, plain_ids, weight_column
from .data import GraphData
from .id_list import IdList
from .ids import SIDES, Ids
from .numbering import Codes, both_spellings, number


def from_edges(
    source: Any,
    target: Any,
    weight: Any,
    directed: bool,
    bipartite: bool,
    nodes: Any,
    n_jobs: int | None,
) -> GraphData:
    directed = _native.check_flag("directed", directed)
    bipartite = _native.check_flag("bipartite", bipartite)
    columns, weights = edge_columns(source, target, weight, text=nodes is None)
    if not columns["source"].size:
        raise ValueError("the graph has no edges: source and target are empty")
    if nodes is None:
        ends, lists = number_ends(columns, bipartite, n_jobs)
        ids = Ids.joined(lists, SIDES * bipartite)
        ends[1] += ids.span("target").start
    else:
        ids = listed(nodes, bipartite)
        ends = [_rows_in(ids, column, side) for side, column in columns.items()]
    return build(ends[0], ends[1], weights, ids, directed, n_jobs)


def edge_columns(
    source: Any, target: Any, weight: Any, text: bool = False
) -> tuple[dict[str, Column], NDArray[np.float64] | None]:
    """Read the columns of a list of edges: those of its ends by name, and its weights."""
    columns = {
        name: id_column(end, name, text) for name, end in zip(SIDES, (source, target), strict=True)
    }
    weights = None if weight is None else weight_column(weight, "weight")
    sizes = {name: column.size for name, column in columns.items()}
    check_lengths(**sizes, **({} if weights is None else {"weight": len(weights)}))
    return columns, weights


def number_ends(
    columns: Mapping[str, Column], apart: bool, n_jobs: int | None
) -> tuple[Codes, list[IdList]]:
    """Number two columns together, or `apart` and each from 0: the numbers, and the ids."""
    groups = [{name: column} for name, column in columns.items()] if apart else [columns]
    numbered = [number(group, n_jobs) for group in groups]
    for _, ids in numbered:
        if (twin := both_spellings(ids)) is not None:
            raise ValueError(
                f"the ids include both the integer {twin} and the string '{twin}': give source and "
                "target one type, or pass bipartite=True if they name different things"
            )
    return [part for codes, _ in numbered for part in codes], [ids for _, ids in numbered]


def from_networkx(graph: Any, weight: Any, n_jobs: int | None) -> GraphData:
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
    ids = Ids.adopt(plain_ids(nodes))
    return build(sources, targets, weights, ids, graph.is_directed(), n_jobs)


def is_networkx(graph: object) -> bool:
    return hasattr(graph, "is_multigraph") and hasattr(graph, "adj")


def listed(nodes: Any, bipartite: bool) -> Ids:
    """The ids that a `nodes` argument gives."""
    if not bipartite:
        ids = Ids(nodes)
    elif isinstance(nodes, (tuple, list)) and len(nodes) == 2 and not np.isscalar(nodes[0]):
        ids = Ids.joined([Ids(side).of(None) for side in nodes], SIDES)
        if not ids.span("source"):
            raise ValueError("nodes has no source ids")
    else:
        raise TypeError("with bipartite=True, nodes must be a pair: (source ids, target ids)")
    try:
        for part in ids.lists:
            part.check_distinct()
    except ValueError as error:
        raise ValueError(f"nodes: {error}") from None
    return ids


def _rows_in(ids: Ids, column: Column, side: str) -> NDArray[Any]:
    rows = column.spread(ids.look_up(column.values, side))
    if rows.min() < 0:
        k = int(rows.argmin())
        reason = ids.explain(column.expand().item(k), side)
        raise ValueError(f"nodes must list every id, but {side}[{k}] is an {reason}")
    return rows


def build(
    sources: NDArray[Any],
    targets: NDArray[Any],
    weights: NDArray[Any] | None,
    ids: Ids,
    directed: int,
    n_jobs: int | None,
) -> GraphData:
    """The plain or bipartite graph with those edges between rows."""
    ends = [packed(end, np.int32) for end in (sources, targets)]
    wide = None if weights is None else packed(weights, np.float64)
    arguments = len(sources), *ends, wide, len(ids), directed, ids.bounds[-2]
    with naming_faults(ids) as fault:
        parts = _native.produce("linevec_graph_from_edges", *arguments, fault, n_jobs=n_jobs)
    return GraphData.from_parts(parts, ids)


@contextlib.contextmanager
def naming_faults(ids: Ids) -> Iterator[NDArray[np.int64]]:
    """Give a builder its `fault`, and name by its ids an edge that it refuses."""
    fault = np.full(2, -1, np.int64)
    try:
        yield fault
    except ValueError as error:
        if fault[0] < 0:
            raise
        a, b = ids.values[fault].tolist()
        kinds = (
            "" if ids.types in ((), SIDES) else " of the types {} and {}".format(*ids.sides[fault])
        )
        raise ValueError(f"edge ({a!r:.200}, {b!r:.200}){kinds}: {error}") from None
