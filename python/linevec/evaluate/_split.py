"""Holding edges out of a graph: at random, or by time."""

import dataclasses
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from .._graph.convert import edge_columns
from .._graph.data import GraphData, Relation
from .._graph.graph import Graph, as_graph, data_of, graph_of
from . import _edges
from ._inputs import check_share, check_train, generator


def split_edges(
    graph: Any, test_share: float = 0.1, *, relation: Any = None, random_state: Any = 0
) -> tuple[Graph, pd.DataFrame]:
    """Hold out a random share of a graph's edges, to train on the rest.

    The two directions between a pair of vertices go together, so neither gives the other away.
    Self-loops stay, and a vertex that would lose all its neighbours keeps one, so a very sparse
    graph gives fewer test edges than asked.

    Parameters
    ----------
    graph : Graph, or anything that `LINE.fit` takes
    test_share : float, default 0.1
    relation : str, optional
        In a graph of several relations, the one to split. The others stay whole.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    train : Graph
        Has every vertex of `graph`, in the same order.
    test : DataFrame
        Columns `source`, `target` and `weight`. An undirected edge appears once.

    Examples
    --------
    >>> import networkx as nx
    >>> from linevec import evaluate
    >>> train, test = evaluate.split_edges(nx.complete_graph(5), test_share=0.2)
    >>> train.n_edges, len(test)
    (8, 2)
    """
    check_share("test_share", test_share)
    data = data_of(as_graph(graph))
    relation = data.relation(relation)
    edges = _edges.edges_of(data, relation)
    one_way = relation.directed and data.ids.span(relation.source) == data.ids.span(relation.target)
    held = _draw(_links(data, relation, edges), test_share, generator(random_state))
    if not held.nnz:
        raise ValueError(
            f"a test_share of {test_share} holds out none of the "
            f"{edges.nnz // (1 + _edges.is_symmetric(data, relation)):,} edges, "
            "since every vertex must keep a neighbour"
        )
    own, both_ways = relation.edges or data, held + held.T
    listed = _edges.entries(own, _edges.weights(own)).multiply(both_ways if one_way else held)
    return graph_of(_without(data, relation, both_ways)), _frame(data, listed)


def _links(data: GraphData, relation: Relation, edges: csr_array) -> csr_array:
    """Each pair of different vertices that the edges join, once."""
    if data.ids.span(relation.source) != data.ids.span(relation.target):
        return edges
    either_way = edges + edges.T if relation.directed else edges
    return _edges.select(either_way, _edges.sources_of(either_way) < either_way.indices)


def _draw(links: csr_array, share: float, rng: np.random.Generator) -> csr_array:
    """A share of the links, less the first drawn of any vertex that would keep none."""
    n = links.shape[0]
    drawn = rng.choice(links.nnz, round(share * links.nnz), replace=False)
    ends = np.column_stack([_edges.sources_of(links)[drawn], links.indices[drawn]]).ravel()
    degree = np.diff(links.indptr) + np.bincount(links.indices, minlength=n)
    stranded = np.flatnonzero((np.bincount(ends, minlength=n) == degree)[ends])
    first = stranded[np.unique(ends[stranded], return_index=True)[1]]
    source, target = np.delete(ends.reshape(-1, 2), first // 2, axis=0).T
    return _edges.pairs(source, target, n)


def _without(data: GraphData, relation: Relation, held: csr_array) -> GraphData:
    """The graph less those entries of one relation."""
    matrix = _edges.entries(data, data.weights)
    matrix = _edges.select(matrix, ~_edges.among(matrix, held))
    relations, weighted = list(data.relations), data.weights is not None
    if relation.edges is not None:  # other relations join the same types, and keep their edges
        own = _without(relation.edges, relation._replace(edges=None), held)
        relations[relations.index(relation)] = relation._replace(edges=own)
        for other in data.relations:
            if other.edges is not None and other != relation:
                matrix += _edges.entries(other.edges, _edges.weights(other.edges)).multiply(held)
    return dataclasses.replace(
        data,
        offsets=matrix.indptr,
        targets=matrix.indices,
        weights=matrix.data if weighted else None,
        layout="",
        relations=tuple(relations),
    )


def split_by_time(
    source: Any,
    target: Any,
    time: Any,
    weight: Any = None,
    *,
    test_share: float = 0.1,
    at: Any = None,
    directed: bool = False,
    bipartite: bool = False,
) -> tuple[Graph, pd.DataFrame]:
    """Train on the earlier rows of a log, and test on the edges that are new in the later ones.

    The test has only vertices that the earlier rows have, so it says nothing about newcomers.

    Parameters
    ----------
    source, target, weight, directed, bipartite
        As for `Graph.from_edges`.
    time : column of length n_rows
        Numbers, timestamps, or text in ISO 8601. A time without a zone is taken as UTC.
    test_share : float, default 0.1
        The share of the rows that count as later. Rows of the same time stay together.
    at : time, optional
        The first time that counts as later, in place of `test_share`.

    Returns
    -------
    train : Graph
        Of the earlier rows alone.
    test : DataFrame
        The `new_edges` among the later rows.

    Examples
    --------
    >>> from linevec import evaluate
    >>> days = ["2026-05-01", "2026-05-02", "2026-05-03", "2026-05-04"]
    >>> train, test = evaluate.split_by_time([1, 2, 1, 1], [2, 3, 2, 3], days, at="2026-05-03")
    >>> train.n_edges, test[["source", "target"]].to_numpy().tolist()
    (2, [[1, 3]])
    """
    check_share("test_share", test_share)
    columns, weights = edge_columns(source, target, weight)
    ends = [column.expand() for column in columns.values()]
    if not len(ends[0]):
        raise ValueError("there are no rows to split")
    times = _times(time, "time")
    if len(times) != len(ends[0]):
        raise ValueError(f"there are {len(times):,} times for {len(ends[0]):,} rows")
    if at is None:
        place = len(times) - max(1, round(test_share * len(times)))
        cut = np.partition(times, place)[place]
    else:
        cut = _times([at], "at")[0]
        if (cut.dtype.kind == "M") != (times.dtype.kind == "M"):
            raise TypeError(f"at must be of the same kind as the times, {times[0]}, got {at!r}")
    later = times >= cut
    if later.all() or not later.any():
        raise ValueError(
            f"a split at {cut} leaves one side empty: times run from {times.min()} to {times.max()}"
        )

    def rows(chosen: NDArray[np.bool_]) -> list[Any]:
        return [None if column is None else column[chosen] for column in (*ends, weights)]

    train = Graph.from_edges(*rows(~later), directed=directed, bipartite=bipartite)
    return train, new_edges(train, *rows(later))


def _times(column: Any, name: str) -> NDArray[Any]:
    """Numbers, or NumPy's times in UTC."""
    times = pd.Series(column).infer_objects()
    if not pd.api.types.is_numeric_dtype(times):
        read = pd.to_datetime(times, utc=True, format="ISO8601", errors="coerce")
        if (unread := times[read.isna() & times.notna()]).size:
            raise ValueError(
                f"{name} must be numbers, timestamps, or text such as '2026-05-01 12:00', "
                f"got {unread.iloc[0]!r:.200}"
            )
        times = read.dt.tz_localize(None)
    if times.hasnans:
        raise ValueError(f"{name} is missing at position {times.isna().argmax():,}")
    return np.asarray(times.to_numpy())


def new_edges(
    train: Graph, source: Any, target: Any, weight: Any = None, *, relation: Any = None
) -> pd.DataFrame:
    """The test edges for a split of your own: those of these rows that `train` could predict.

    An edge is left out if `train` has it or lacks one of its ends, if it is a self-loop, or if
    it weighs nothing. Repeated rows add their weights.

    Parameters
    ----------
    train : Graph
    source, target, weight : columns of length n_rows
        As for `Graph.from_edges`.
    relation : str, optional
        In a graph of several relations, the one that the rows belong to.

    Returns
    -------
    DataFrame
        Columns `source`, `target` and `weight`, for `link_prediction`.

    Examples
    --------
    >>> from linevec import Graph, evaluate
    >>> train = Graph.from_edges(["a", "b"], ["b", "c"])
    >>> evaluate.new_edges(train, ["b", "c", "z"], ["a", "a", "a"])
      source target  weight
    0      a      c     1.0
    """
    data = check_train(train)
    relation = data.relation(relation)
    columns, weights = edge_columns(source, target, weight)
    u, v = (
        column.spread(data.ids.look_up(column.values, side))
        for column, side in zip(columns.values(), (relation.source, relation.target), strict=True)
    )
    if _edges.is_symmetric(data, relation):
        u, v = np.minimum(u, v), np.maximum(u, v)
    weights = np.ones(len(u)) if weights is None else weights
    usable = (u >= 0) & (v >= 0) & (u != v) & (weights > 0)
    edges = _edges.pairs(u[usable], v[usable], len(data.ids), weights[usable].astype(np.float32))
    return _frame(data, _edges.select(edges, ~_edges.among(edges, _edges.edges_of(data, relation))))


def _frame(data: GraphData, edges: csr_array) -> pd.DataFrame:
    listed, ids = edges.tocoo(), data.ids.values
    columns = {"source": ids[listed.row], "target": ids[listed.col], "weight": listed.data}
    return pd.DataFrame(columns).infer_objects()
