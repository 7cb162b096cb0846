"""Holding edges out of a graph."""

from typing import Any

import numpy as np
import pandas as pd

from .._graph.graph import Graph, as_graph
from ._inputs import check_share, generator


def split_edges(
    graph: Any, test_share: float = 0.1, *, random_state: Any = 0
) -> tuple[Graph, pd.DataFrame]:
    """Hold out a random share of a graph's edges, to train on the rest.

    The two directions between a pair of vertices go together, so neither gives the other away.
    Self-loops stay, and a vertex that would lose all its neighbours keeps one, so a very sparse
    graph gives fewer test edges than asked.

    Parameters
    ----------
    graph : Graph, or anything that `LINE.fit` takes
    test_share : float, default 0.1
    random_state : int, RandomState or None, default 0

    Returns
    -------
    train : Graph
        Has every vertex of `graph`, in the same order.
    test : DataFrame
        Columns `source`, `target` and `weight`. An undirected edge appears once.
    """
    check_share("test_share", test_share)
    graph = as_graph(graph)
    entries, n = graph.adjacency.tocoo(), graph.n_nodes
    source, target = entries.row.astype(np.int64), entries.col.astype(np.int64)
    keys = np.minimum(source, target) * n + np.maximum(source, target)
    pairs, pair_of_entry = np.unique(keys, return_inverse=True)
    ends = np.column_stack(np.divmod(pairs, n))

    links = np.flatnonzero(ends[:, 0] != ends[:, 1])
    drawn = generator(random_state).choice(links, round(test_share * len(links)), replace=False)
    held = np.zeros(len(pairs), bool)
    held[drawn] = True
    neighbours_left = np.bincount(ends[links[~held[links]]].ravel(), minlength=n)
    touched, first = np.unique(ends[drawn], return_index=True)
    held[drawn[first[neighbours_left[touched] == 0] // 2]] = False
    if not held.any():
        raise ValueError(
            f"a test_share of {test_share} holds out none of the {graph.n_edges:,} edges, "
            "since every vertex must keep a neighbour"
        )

    kept = ~held[pair_of_entry]
    offsets = np.append(0, np.bincount(source[kept], minlength=n).cumsum())
    weights = None if graph._weights is None else entries.data[kept]
    train = Graph._of(offsets, entries.col[kept], weights, graph.directed, graph._ids)
    listed = np.flatnonzero(~kept & ((source < target) | graph.directed))
    test = {
        "source": graph.nodes[source[listed]],
        "target": graph.nodes[target[listed]],
        "weight": entries.data[listed],
    }
    return train, pd.DataFrame(test)
