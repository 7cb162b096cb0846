"""Vectors as the objects of other libraries: pandas and gensim."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from .._graph.ids import Ids


def to_frame(ids: Ids, vectors: NDArray[np.float32]) -> pd.DataFrame:
    """A copy of the vectors, indexed by node, or where there are types by side and node."""
    index = pd.Index(ids.values, name="node", tupleize_cols=False)
    if ids.types:
        sides = pd.Index(ids.types, name="side").repeat(np.diff(ids.bounds))
        index = pd.MultiIndex.from_arrays([sides, index])
    return pd.DataFrame(vectors, index=index, copy=True)


def to_keyed_vectors(ids: Ids, vectors: NDArray[np.float32]) -> Any:
    """A copy for gensim. Its keys are strings, since it takes an integer for a row number."""
    try:
        from gensim.models import KeyedVectors
    except ImportError as error:
        raise ImportError(
            "to_keyed_vectors needs gensim. If it has no build for this Python, call "
            "save_vectors('vectors.bin') here, and in another Python "
            "KeyedVectors.load_word2vec_format('vectors.bin', binary=True)"
        ) from error

    keyed = KeyedVectors(vectors.shape[1])
    keyed.index_to_key = keys = list(map(str, ids.values.tolist()))
    keyed.key_to_index = rows = dict(zip(keys, range(len(keys)), strict=True))
    if len(rows) < len(keys):
        twice = next(key for row, key in enumerate(keys) if rows[key] != row)
        cause = ", as two types of vertex share ids" if ids.shared else ""
        raise ValueError(
            f"two ids would both have the key {twice!r:.200} in gensim{cause}. "
            "to_frame() keeps them apart"
        )
    keyed.vectors = np.array(vectors, np.float32, order="C")
    return keyed
