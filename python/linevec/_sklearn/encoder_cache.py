"""One training run for all of NodeEncoder's fits of a graph with the same parameters."""

import copy
import dataclasses
import os
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any
from weakref import WeakValueDictionary

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.utils.validation import check_memory

from .. import __version__
from .._graph.graph import Graph, data_of
from .._model.model import Model
from .._native import kernel
from .estimator import LINE, model_of, settings_of, with_model

_MAX_MODELS = 32
_MAX_BYTES = 2**30

_lock = threading.Lock()
_models: OrderedDict[object, Model] = OrderedDict()  # the most recently used is last
_turns: WeakValueDictionary[object, Any] = WeakValueDictionary()  # a lock for each key in demand


def fitted(embedder: LINE, graph: Graph, memory: Any) -> LINE:
    """What `clone(embedder).fit(graph)` gives, trained only if need be."""
    memory = check_memory(os.fspath(memory) if isinstance(memory, os.PathLike) else memory)
    if embedder.random_state is None:  # asks for a different result each time
        return clone(embedder).fit(graph)  # type: ignore[no-any-return]
    settings_of(embedder)  # checks the parameters that the key leaves out, too
    decisive = embedder.get_params() | {"n_jobs": None, "verbose": None}
    key = joblib.hash(
        (__version__, repr(type(embedder)), decisive, kernel(), data_of(graph).fingerprint)
    )
    train = memory.cache(_train, ignore=["embedder", "graph"])
    # A folder that is named for the first time must be filled, whatever this process holds.
    model = _once((key, getattr(memory, "location", None)), lambda: train(key, embedder, graph))
    return sharing(clone(embedder), dataclasses.replace(model, graph=graph))


def sharing(embedder: LINE, model: Model) -> LINE:
    """Make `embedder` fitted with a view of `model`, through which nothing can change it."""
    arrays = _arrays(model)
    locked = {id(array): np.asarray(array.data.toreadonly()) for array in arrays.values()}
    view = copy.copy(model)
    vars(view).update({name: locked[id(array)] for name, array in arrays.items()})
    return with_model(embedder, view)


def clear() -> None:
    with _lock:
        _models.clear()


def _train(key: str, embedder: LINE, graph: Graph) -> Model:
    """joblib.Memory files the result under `key`."""
    return model_of(clone(embedder).fit(graph))


def _once(key: object, train: Callable[[], Model]) -> Model:
    """Threads that want one key take turns, so the first trains; if it fails, the next does."""
    with _lock:
        turn = _turns.setdefault(key, threading.Lock())
    with turn:
        with _lock:
            if key in _models:
                _models.move_to_end(key)
                return _models[key]
            _trim(keep=0)  # a model too large to share the cache goes before the next is made
        model = train()
        with _lock:
            _models[key] = model
            _trim(keep=1)
        return model


def _trim(keep: int) -> None:
    while len(_models) > keep and (len(_models) > _MAX_MODELS or _bytes_held() > _MAX_BYTES):
        _models.popitem(last=False)


def _bytes_held() -> int:
    """Models of one graph hold it once."""
    parts = [part for model in _models.values() for part in (model, model.graph)]
    return sum({id(a): a.nbytes for part in parts for a in _arrays(part).values()}.values())


def _arrays(holder: object) -> dict[str, NDArray[Any]]:
    return {name: value for name, value in vars(holder).items() if isinstance(value, np.ndarray)}
