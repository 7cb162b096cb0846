"""From the caller's edges to a frame of sources, targets and perhaps weights."""

import os
from typing import Any

import dask.dataframe as dd
import numpy as np

from .._graph.header import choose_columns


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


def columns(frame: Any, source: Any, target: Any, weight: Any, bipartite: Any) -> tuple[Any, bool]:
    """The frame's columns that make the graph, and whether that is bipartite."""
    names, wanted = list(frame.columns), {"source": source, "target": target}
    if not (weight is None or (isinstance(weight, str) and weight == "auto")):
        wanted["weight"] = weight
    for role, name in wanted.items():
        if np.ndim(name) or names.count(name) != 1:
            raise ValueError(f"{role} must name one of the columns {names!r:.400}, got {name!r}")
    if len(set(wanted.values())) < len(wanted):
        raise ValueError(f"the columns must differ, got {wanted}")
    given = {"weight": weight} | {role: names.index(name) for role, name in wanted.items()}
    numeric = [dtype.kind in "iuf" or "decimal" in str(dtype) for dtype in frame.dtypes]
    tops = [[1 if is_number else "a"] for is_number in numeric]
    *chosen, apart = choose_columns(names, tops, bipartite=bipartite, **given)
    return frame[[names[k] for k in chosen if k is not None]], apart
