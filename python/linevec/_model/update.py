"""Adding edges to a model. Go merges the graphs, and trains the vertices that changed."""

import os
from typing import Any

from .. import _native
from .._graph.graph import Graph, as_graph, data_of, graph_of
from .._graph.union import is_between_types, only_links, union
from .fit import allocate
from .model import Model


def update(
    model: Model, more: Graph, n_jobs: int | None, verbose: bool | str, from_text: bool = False
) -> Model:
    """A new model, with the edges and vertices of `more` added and trained."""
    _native.verify_mapped(model.embedding)
    before = data_of(model.graph)
    merged = union(before, data_of(more), n_jobs, from_text or bool(data_of(more).layout))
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
    updated.loss_curve = model.loss_curve
    return updated


def new_edges(data: Any, fitted: Graph, n_jobs: int | None, verbose: bool | str) -> Graph:
    """`as_graph`, except that a file of edges is read as the fitted graph was."""
    if isinstance(data, (str, os.PathLike)) and _native.kind_of(data) is None:
        return Graph.read(data, n_jobs=n_jobs, verbose=verbose, **reading(fitted))
    more, known = as_graph(data, n_jobs, verbose), data_of(fitted).ids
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
