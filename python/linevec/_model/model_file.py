"""The model file. docs/using-vectors.md lists its arrays."""

import ctypes
import numbers
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import __version__
from .._graph.graph import Graph
from .._graph.ids import stored
from .._native import abi
from .._native import store as _store
from .._native.atomic import StrPath
from .settings import Settings, layout

if TYPE_CHECKING:
    from .model import Model

_VERSION = 1


def portable(settings: Settings, options: abi.Options) -> Settings:
    """The settings, with a generator replaced by the seed that it gave."""
    if isinstance(settings.random_state, (numbers.Integral, type(None))):
        return settings
    return Settings(**vars(settings) | {"random_state": options.seed})


def write(path: StrPath, model: Model, settings: Settings) -> None:
    options = model.options
    arrays = {name: getattr(model, name) for name in layout(options, len(model.ids))}
    arrays |= {"loss_curve": model.loss_curve, **model.graph._to_arrays()}
    meta = {
        "linevec": __version__,
        "parameters": vars(portable(settings, options)),
        "options": {field[0]: _plain(getattr(options, field[0])) for field in options._fields_},
        "checksum": Graph._digest(arrays),
    }
    _store.write(path, "model", _VERSION, meta, arrays)


def read(path: StrPath, mmap: bool) -> dict[str, Any]:
    """The fields of a Model. Every size is checked here, since Go has to trust them."""
    meta, arrays = _store.read(path, "model", _VERSION, mmap)
    try:
        if not mmap and Graph._digest(arrays) != meta.get("checksum"):
            raise ValueError("its contents fail their checksum")
        options, settings = _read_settings(meta)
        graph = Graph._from_arrays(arrays)
        fields: dict[str, Any] = dict.fromkeys(["context", "whitening"])
        fields["vertex"] = arrays.get("embedding")
        for name, shape in layout(options, graph.n_nodes).items():
            fields[name] = _matrix(arrays, name, shape)
        loss_curve = np.array(stored(arrays, "loss_curve", np.float64))
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)} is damaged: {error}") from None
    return dict(fields, options=options, settings=settings, graph=graph, loss_curve=loss_curve)


def _read_settings(meta: Mapping[str, Any]) -> tuple[abi.Options, Settings]:
    try:
        options = abi.Options(**_tuples(meta["options"] | {"kernel": b""}))
        options.kernel = meta["options"]["kernel"].encode()
        settings = Settings(**_tuples(meta["parameters"]))
    except (TypeError, LookupError, AttributeError, RuntimeError, OverflowError) as error:
        raise ValueError(f"its settings are malformed ({error!r})") from None
    return options, settings


def _matrix(arrays: Mapping[str, NDArray[Any]], name: str, shape: tuple[int, ...]) -> NDArray[Any]:
    if name not in arrays or arrays[name].dtype != np.float32 or arrays[name].shape != shape:
        raise ValueError(f"{name} must be a float32 array of shape {shape}")
    return arrays[name]


def _plain(value: Any) -> Any:
    if isinstance(value, ctypes.Array):
        return list(value)
    return value.decode() if isinstance(value, bytes) else value


def _tuples(values: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tuple(item) if isinstance(item, list) else item for key, item in values.items()}
