"""From the caller's edges to frames of sources, targets and perhaps weights."""

import os
from collections.abc import Mapping
from typing import Any

import dask.dataframe as dd
import numpy as np

from .. import _native
from .._graph.data import Relation
from .._graph.header import choose_columns
from .._graph.ids import NODE, SIDES
from .._graph.relations import checked_relations


def frames(
    edges: Any, source: Any, target: Any, weight: Any, directed: Any, bipartite: Any, shares: Any
) -> dict[Relation, Any]:
    """The frame of each relation, from the arguments of `fit`."""
    if not isinstance(edges, Mapping):
        if shares is not None:
            raise ValueError("shares is for several relations, but edges is not a dict of them")
        frame, bipartite = columns(_as_frame(edges), source, target, weight, bipartite)
        ends = SIDES if bipartite else (NODE, NODE)
        return {Relation(ends[0], "", ends[1], _native.check_flag("directed", directed)): frame}
    if (source, target, bipartite) != (*SIDES, None) or weight not in ("auto", None):
        raise ValueError(
            "with several relations the first two columns of each table are its ends: select the "
            "columns, and leave out source, target, weight and bipartite"
        )
    found = {}
    for r in checked_relations(edges, shares, () if directed is False else directed):
        try:
            frame = _as_frame(edges[r.key])
            first, second = [*frame.columns, None, None][:2]
            found[r] = columns(frame, first, second, weight, r.source != r.target)[0]
        except (TypeError, ValueError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"the relation {r.key}: {error}") from None
    return found


def _as_frame(edges: Any) -> Any:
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
