"""Adding edges to a model. Go merges the graphs, and trains the vertices that changed."""

import dataclasses
import os
from typing import Any

from .. import _native
from .._graph.graph import Graph, as_graph, data_of, graph_of
from .._graph.id_list import IdList
from .._graph.ids import Ids
from .._graph.relations import union
from .fit import allocate
from .model import Model


def update(model: Model, more: Graph, n_jobs: int | None, verbose: bool | str) -> Model:
    """A new model, with the edges and vertices of `more` added and trained."""
    _native.verify_mapped(model.embedding)
    before = data_of(model.graph)
    merged = union(before, data_of(more), n_jobs)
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
    if not isinstance(data, (str, os.PathLike)) or _native.kind_of(data) is not None:
        return as_graph(data, n_jobs, verbose)
    how: dict[str, Any] = {"directed": fitted.directed, "bipartite": fitted.bipartite}
    return spelt_like(Graph.read(data, n_jobs=n_jobs, verbose=verbose, **how), fitted)


def spelt_like(more: Graph, fitted: Graph) -> Graph:
    """A graph from a file, whose ids become strings in the types whose fitted ids are.

    A file's ids are read as integers if all of them can be, which one day's may by chance.
    """
    ids, known = data_of(more).ids, data_of(fitted).ids
    classes = dict(zip(known.types or [""], (part.classes for part in known.lists), strict=True))
    lists = [
        IdList(part.to_text()) if classes.get(name) == {str} != part.classes else part
        for name, part in zip(ids.types or [""], ids.lists, strict=True)
    ]
    spelt = Ids.joined(lists, ids.types, ids.attributes)
    return graph_of(dataclasses.replace(data_of(more), ids=spelt))
