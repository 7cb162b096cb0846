"""The best candidates by dot product, leaving some out for each query."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.utils import gen_batches


def top_rows(
    queries: NDArray[Any], candidates: NDArray[Any], banned: csr_array, k: int
) -> NDArray[np.int64]:
    """The rows of each query's k best candidates, in no order, and -1 where there are too few."""
    k = min(k, len(candidates))
    top = np.empty((len(queries), k), np.int64)
    for batch in gen_batches(len(queries), max(1, 2**24 // len(candidates))):
        scores = queries[batch] @ candidates.T
        scores[banned[batch].nonzero()] = -np.inf
        best = scores.argmax(axis=1)[:, None] if k == 1 else scores.argpartition(-k)[:, -k:]
        top[batch] = np.where(np.take_along_axis(scores, best, 1) > -np.inf, best, -1)
    return top
