"""LINE graph embedding: a graph in, NumPy vectors out."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import distributed, evaluate, plot  # noqa: F401
    from ._graph.graph import Graph
    from ._model.vectors import read_vectors
    from ._native.config import show_config
    from ._sklearn.encoder import NodeEncoder
    from ._sklearn.estimator import LINE

__version__ = "0.1.0"
__all__ = ["LINE", "Graph", "NodeEncoder", "read_vectors", "show_config"]

# Names load at first use, since scikit-learn alone takes most of a second to import.
_HOMES = {
    "LINE": "._sklearn.estimator",
    "Graph": "._graph.graph",
    "NodeEncoder": "._sklearn.encoder",
    "read_vectors": "._model.vectors",
    "show_config": "._native.config",
}
_MODULES = ("distributed", "evaluate", "plot")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{name}", __name__)
    if name in _HOMES:
        return getattr(import_module(_HOMES[name], __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_MODULES, "__version__"]
