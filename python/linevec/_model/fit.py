"""Fitting: NumPy allocates the matrices, and Go trains them in place."""

import numbers
import os
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.graph import Graph, data_of, graph_of
from .._native import abi
from .model import ARRAYS, Model
from .model_file import portable
from .settings import Settings, layout, parameters


def train(graph: Graph, settings: Settings, previous: Model | None = None) -> Model:
    """Fit a model to the graph, starting from the vectors of `previous` if it is given."""
    options, checkpoint = settings.options(), _checkpoint(settings.checkpoint)
    if checkpoint is not None:
        _native.call("linevec_options_resume", checkpoint, options)
    if previous is not None:
        _native.verify_mapped(previous.embedding)
        rows = _earlier_rows(previous, graph)
        # The gentle defaults of a warm start would leave a mostly new graph untrained.
        options.warm = bool(np.mean(rows >= 0) >= 0.5)
    _native.call("linevec_options_resolve", data_of(graph).c(), options)
    options.warm = previous is not None
    if len(data_of(graph).relations) > 1:
        graph = graph_of(data_of(graph).with_shares(options, settings.n_jobs))
    model = allocate(settings, options, graph)
    if previous is not None:
        _carry_over(previous, model, rows)
    c = model.c()
    c.checkpoint = checkpoint
    c.any_seed = not isinstance(settings.random_state, numbers.Integral)
    _native.call(
        "linevec_fit",
        data_of(graph).c(),
        c,
        n_jobs=settings.n_jobs,
        verbose=settings.verbose,
        label="training",
        unit="samples",
    )
    options.seed = c.options.seed  # a checkpoint may have brought its own
    model.settings, model.columns = portable(settings, options), data_of(graph).columns
    model.loss_curve = np.array(c.loss[: c.loss_points])
    return model


def allocate(settings: Settings, options: abi.Options, graph: Graph) -> Model:
    """A model whose arrays are yet to be filled."""
    shapes = layout(options, graph.n_nodes)
    arrays: dict[str, Any] = {name: _native.allocate(shape) for name, shape in shapes.items()}
    arrays = dict.fromkeys(ARRAYS) | {"vertex": arrays["embedding"]} | arrays
    return Model(settings, options, graph, loss_curve=np.empty(0), **arrays)


def _checkpoint(path: str | os.PathLike[str] | None) -> bytes | None:
    name = None if path is None else os.fsencode(_native.local_path(path))
    if name is not None and (not name or b"\0" in name):
        raise ValueError(f"checkpoint must be the path of a file, got {path!r}")
    return name


def _earlier_rows(previous: Model, graph: Graph) -> NDArray[np.int64]:
    """Each vertex's row in the model that a warm start continues, or -1."""
    if not (data_of(graph).relations or data_of(previous.graph).relations):
        _keep("bipartite", previous.graph.bipartite, graph.bipartite)
    ids = data_of(graph).ids
    rows = ids.rows_among(previous.ids)
    if rows.max() < 0:
        side = ids.sides[0] if ids.types else "source"
        reason = f"it had no type {side!r}"
        if not previous.ids.types or side in previous.ids.types:
            reason = previous.ids.explain(graph.nodes.item(0), side if previous.ids.types else None)
        raise ValueError(
            f"a warm start needs some of the earlier fit's ids, but has none ({reason}): set "
            "warm_start=False to start afresh"
        )
    if (kept := int(np.sum(rows >= 0))) < len(previous.ids) / 2:
        warnings.warn(
            f"this warm start drops {len(previous.ids) - kept:,} of the {len(previous.ids):,} "
            "fitted vertices, as the graph lacks them: to add new edges to a model, use "
            "partial_fit, or `linevec update`",
            skip_file_prefixes=(os.path.dirname(os.path.dirname(__file__)),),
        )
    return rows


def _keep(name: str, before: object, now: object) -> None:
    if before != now:
        raise ValueError(
            f"a warm start cannot change {name}, which was {before!r} and is now {now!r}: set "
            "warm_start=False to start afresh"
        )


def _carry_over(previous: Model, model: Model, rows: NDArray[np.int64]) -> None:
    """Copy the trained rows. Go starts the others, which are left as zeros."""
    for name in "n_components", "order":
        _keep(name, parameters(previous.options)[name], parameters(model.options)[name])
    for old, new in (previous.vertex, model.vertex), (previous.context, model.context):
        if old is not None and new is not None:
            for start in range(0, len(rows), 2**15):  # in pieces, for Ctrl-C
                some, out = rows[start : start + 2**15], new[start : start + 2**15]
                old.take(some, axis=0, out=out, mode="clip")
                out[some < 0] = 0
