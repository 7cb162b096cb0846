"""Fitting: NumPy allocates the matrices, and Go trains them in place."""

from __future__ import annotations

import math

import numpy as np

from . import _native
from ._graph import Graph
from ._model import Model, Vectors
from ._model_file import layout, portable
from ._settings import Settings


def train(graph: Graph, settings: Settings, previous: Model | None = None) -> Model:
    """Fit a model to the graph."""
    options = settings.options()
    _native.call("linevec_options_resolve", graph._c(), options)
    arrays = {name: _allocate(shape) for name, shape in layout(options, graph.n_nodes).items()}
    model = Model(
        portable(settings, options),
        options,
        graph,
        embedding=arrays["embedding"],
        vertex=arrays.get("vertex", arrays["embedding"]),
        context=arrays.get("context"),
        degree=arrays["degree"],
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


def _allocate(shape: tuple[int, ...]) -> Vectors:
    """An uninitialised array that starts on a pair of cache lines."""
    flat = np.empty(math.prod(shape) + 32, np.float32)
    start = -flat.ctypes.data % 128 // 4
    return flat[start : start - 32].reshape(shape)
