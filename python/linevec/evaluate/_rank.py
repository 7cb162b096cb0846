"""The best candidates of a search, leaving some out for each query."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ._edges import sources_of

Rows = NDArray[Any]


def best_allowed(search: Callable[[Rows, int], Rows], banned: csr_array, k: int) -> Rows:
    """Each query's k best columns that are not banned, best first, and -1 where there are too few.

    `search(queries, count)` ranks that many columns for some of the queries, by their numbers.
    """
    n_queries, n = banned.shape
    top = np.full((n_queries, min(k, n)), -1)
    enough = np.minimum(top.shape[1] + np.diff(banned.indptr), n)
    # A hub's long list is asked for apart, so that it does not lengthen all the others.
    groups = (np.log2(enough) + 2) // 4
    for group in np.unique(groups):
        queries = np.flatnonzero(groups == group)
        ranked, bans = search(queries, int(enough[queries].max())), banned[queries]
        keys = np.arange(len(queries))[:, None] * n + ranked
        allowed = (ranked >= 0) & ~np.isin(keys, sources_of(bans) * np.int64(n) + bans.indices)
        place = allowed.cumsum(axis=1) - 1
        query, at = np.nonzero(allowed & (place < k))
        top[queries[query], place[query, at]] = ranked[query, at]
    return top
