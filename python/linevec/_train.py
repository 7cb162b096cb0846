"""Fitting: NumPy allocates the matrices, and Go trains them in place."""

from __future__ import annotations

import numpy as np

from . import _native
from ._graph import Graph
from ._model import Model, Vectors
from ._settings import Settings


def train(graph: Graph, settings: Settings, previous: Model | None = None) -> Model:
    """Fit a model to the graph."""
    options = settings.options()
    _native.call("linevec_options_resolve", graph._c(), options)
    n, widths = graph.n_nodes, options.widths
    vertex = _matrix(n, options.dim)
    smooths = any(w and passes for w, passes in zip(widths, options.smoothing, strict=True))
    model = Model(
        options,
        graph,
        embedding=_matrix(n, options.dim) if smooths or options.normalize else vertex,
        vertex=vertex,
        context=_matrix(n, widths[1]) if widths[1] else None,
        degree=np.empty(n, np.float32),
        loss_curve=np.empty(0),
    )
    c = model.c()
    _native.call(
        "linevec_fit",
        graph._c(),
        c,
        n_jobs=settings.n_jobs,
        verbose=settings.verbose,
        label="training",
        unit="samples",
    )
    model.loss_curve = np.array(c.loss[: c.loss_points])
    return model


def _matrix(rows: int, columns: int) -> Vectors:
    """An uninitialised matrix that starts on a pair of cache lines."""
    flat = np.empty(rows * columns + 32, np.float32)
    start = -flat.ctypes.data % 128 // 4
    return flat[start : start + rows * columns].reshape(rows, columns)
