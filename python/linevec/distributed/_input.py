"""From the caller's edges to a frame of sources, targets and perhaps weights."""

import ctypes
import os
from typing import Any

import dask.dataframe as dd
import numpy as np

from .. import _native


def as_frame(edges: Any) -> Any:
    if isinstance(edges, dd.DataFrame):
        return edges
    paths = [edges] if isinstance(edges, (str, os.PathLike)) else edges
    listed = isinstance(paths, (list, tuple)) and [isinstance(p, (str, os.PathLike)) for p in paths]
    if not (listed and all(listed)):
        raise TypeError(
            "edges must be a Dask DataFrame or the paths of Parquet files, got "
            + type(edges).__name__
        )
    names = [os.fspath(path) for path in paths]
    frame = dd.read_parquet(names if len(names) > 1 else names[0])
    if not len(frame.columns):
        raise FileNotFoundError(f"there are no Parquet files at {', '.join(names):.400}")
    return frame


def columns(frame: Any, source: Any, target: Any, weight: Any) -> Any:
    names, wanted = list(frame.columns), {"source": source, "target": target}
    if isinstance(weight, str) and weight == "auto":
        weight = _find_weight(frame.dtypes[[name not in wanted.values() for name in names]])
    if weight is not None:
        wanted["weight"] = weight
    for role, name in wanted.items():
        if np.ndim(name) or names.count(name) != 1:
            raise ValueError(f"{role} must name one of the columns {names!r:.400}, got {name!r}")
    if len(set(wanted.values())) < len(wanted):
        raise ValueError(f"the columns must differ, got {wanted}")
    return frame[list(wanted.values())]


def _find_weight(dtypes: Any) -> Any:
    names = (ctypes.c_char_p * len(dtypes))(*(str(name).encode() for name in dtypes.index))
    numeric, found = (
        np.array([_is_number(dtype) for dtype in dtypes], np.int64),
        np.zeros(1, np.int64),
    )
    _native.call_quick("linevec_weight_column", len(names), names, numeric, found)
    return None if found[0] < 0 else dtypes.index[found[0]]


def _is_number(dtype: Any) -> bool:
    return dtype.kind in "iuf" or "decimal" in str(dtype)
