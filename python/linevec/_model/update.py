"""Adding edges to a model. Go merges the graphs, and trains the vertices that changed."""

import os
from typing import Any

from .. import _native
from .._graph.graph import Graph, as_graph, data_of, graph_of
from .._graph.ids import SIDES
from .._graph.union import is_between_types, only_links, union
from .fit import allocate
from .model import Model


def update(
    model: Model, more: Graph, n_jobs: int | None, verbose: bool | str, from_text: bool = False
) -> Model:
    """A new model, with the edges and vertices of `more` added and trained."""
    _native.verify_mapped(model.embedding)
    before = data_of(model.graph)
    merged = union(before, data_of(more), n_jobs, from_text or data_of(more).from_text)
    updated = allocate(model.settings, model.options, graph_of(merged))
    arguments = before.c(), model.c(), merged.c(), updated.c()
    _native.call(
        "linevec_update",
        *arguments,
        n_jobs=n_jobs,
        verbose=verbose,
        label="updating",
        unit="vertices",
    )
    updated.loss_curve, updated.columns = model.loss_curve, model.columns
    return updated


def new_edges(data: Any, model: Model, n_jobs: int | None, verbose: bool | str) -> Graph:
    """`as_graph`, except that a file of edges is read as the fitted graph was."""
    if isinstance(data, (str, os.PathLike)) and _native.kind_of(data) is None:
        more = Graph.read(data, n_jobs=n_jobs, verbose=verbose, **reading(model.graph))
        check_columns(model, more)
        return more
    more, known = as_graph(data, n_jobs, verbose), model.ids
    # A frame of two edges, or of three with weights, is square too.
    if hasattr(data, "columns") and all(part.find(more.nodes).max() < 0 for part in known.lists):
        labels = data_of(more).ids.preview()
        raise ValueError(
            f"a frame is taken as an adjacency, but none of its labels {labels} is a "
            "fitted id. For a list of edges pass Graph.from_edges(source, target)"
        )
    return more


def reading(fitted: Graph) -> dict[str, Any]:
    """The options with which `Graph.read` gives edges that the graph can take."""
    data = data_of(fitted)
    if (links := only_links(data)) is None:
        return {}
    return {"directed": links.directed, "bipartite": is_between_types(data, links)}


def check_columns(model: Model, more: Graph) -> None:
    """Refuse a file with the names of the fit's file, if other columns were picked from it."""
    before, now = model.columns, data_of(more).columns
    ends = [[columns.get(role) for role in SIDES] for columns in (before, now)]
    if not set(ends[0]) & set(ends[1]) - {None}:
        return
    ordered = any(reading(model.graph).values())
    same_ends = ends[0] == ends[1] or (not ordered and ends[0] == ends[1][::-1])
    if not same_ends or ("weight" in before) != ("weight" in now):
        raise _native.OptionError(
            "the fit read its file with ",
            _as_options(before),
            ", but this one reads as ",
            _as_options(now),
            ": name the columns that are meant, to Graph.read or in the command",
        )


def _as_options(columns: dict[str, str]) -> _native.Mention:
    settings = [(role, columns.get(role)) for role in (*SIDES, "weight")]
    text = ", ".join(f"{role}={name!r}" for role, name in settings)
    return _native.Mention(text, settings=settings)
