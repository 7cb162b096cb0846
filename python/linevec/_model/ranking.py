"""What the searches for the best k vertices share: the call, and the form of its results."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.ids import Ids

Ranked = tuple[NDArray[Any], NDArray[np.float32]]


class Hits(NamedTuple):
    """A row of results for each query, best first, and padded with -1 and -inf."""

    rows: NDArray[np.int32]
    scores: NDArray[np.float32]

    @classmethod
    def none(cls, count: int, k: int) -> Hits:
        return cls(np.full((count, k), -1, np.int32), np.full((count, k), -np.inf, np.float32))

    def named(self, ids: Ids, single: bool = False) -> Ranked:
        """With ids for rows. The results of a single query are flat, and have no padding."""
        rows, scores = self
        if single:
            rows, scores = rows[0], scores[0]
            if len(rows) and rows[-1] < 0:
                rows, scores = rows[rows >= 0], scores[rows >= 0]
        elif rows.min(initial=0) < 0:
            return np.where(rows < 0, np.array(None), ids.values[rows]), scores
        return ids.at(rows), scores


def search(
    arguments: tuple[Any, ...], count: int, k: Any, most: int, cost: int, n_jobs: int | None
) -> Hits:
    """Call a function whose last parameters are k, rows and scores, for `count` queries.

    Each takes `cost` multiplications, and can have at most `most` results.
    """
    k = max(0, min(_native.check_count("k", k), most))
    if count * k > 2**20:
        _native.check_memory(f"{count:,} rows of {k:,} results", 32.0 * count * k)
    hits = Hits(np.empty((count, k), np.int32), np.empty((count, k), np.float32))
    if count * k:
        _native.caller(count * (cost + 1000 * k))(*arguments, k, *hits, n_jobs=n_jobs)
    return hits


def for_known(rows: NDArray[np.int64], find: Callable[[NDArray[np.int32]], Hits]) -> Hits:
    """Search for the rows that are not -1. The others get no results."""
    asked = rows.astype(np.int32).ravel()
    if (asked[0] if len(asked) == 1 else asked.min(initial=0)) >= 0:
        return find(asked)
    found = find(asked[asked >= 0])
    hits = Hits.none(len(asked), found.rows.shape[1])
    hits.rows[asked >= 0], hits.scores[asked >= 0] = found
    return hits
