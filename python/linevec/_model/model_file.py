"""A model's part of a saved file. Go has the format; this converts to and from its terms."""

import json
import numbers
import os
from typing import Any

import numpy as np

from .. import _native
from .._graph import file as graph_file
from .._graph.graph import data_of, graph_of
from .._native import abi
from .model import Model
from .settings import Settings, layout, parameters


def portable(settings: Settings, options: abi.Options) -> Settings:
    """The settings, with a generator replaced by the seed that it gave."""
    if isinstance(settings.random_state, (numbers.Integral, type(None))):
        return settings
    return Settings(**vars(settings) | {"random_state": options.seed})


def save(path: _native.StrPath, model: Model, settings: Settings | None = None) -> None:
    """Write the model, with other parameters than those of its fit if they are given."""
    c = model.c()
    c.options, c.loss_points = model.options, len(model.loss_curve)
    c.loss[: c.loss_points] = model.loss_curve.tolist()
    given = vars(portable(settings or model.settings, model.options)) | {"columns": model.columns}
    graph_file.save(path, data_of(model.graph), c, json.dumps(given, default=_plain).encode())


def load(path: _native.StrPath, mmap: bool = False) -> Model:
    saved = _native.read_saved(path, "model", mmap)
    graph = graph_of(graph_file.restore(saved))
    fields: dict[str, Any] = {
        "vertex": saved.arrays["embedding"],
        "context": None,
        "whitening": None,
    }
    fields |= {name: saved.arrays[name] for name in layout(saved.options, graph.n_nodes)}
    # A parameter that was not saved, as none is from C, has the value that the fit used.
    given = parameters(saved.options) | saved.header.get("parameters", {})
    del given["kernel"]
    fields["columns"] = given.pop("columns", {})
    settings = Settings(**{name: tuple(v) if type(v) is list else v for name, v in given.items()})
    loss = np.array(saved.arrays["loss_curve"])
    return Model(settings, saved.options, graph, loss_curve=loss, **fields)


def _plain(value: Any) -> object:
    return value.item() if isinstance(value, np.generic) else os.fspath(value)
