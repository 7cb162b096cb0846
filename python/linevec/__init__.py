"""LINE graph embedding: a graph in, NumPy vectors out."""

# Names load at first use, since scikit-learn alone takes most of a second to import.
lazy from . import distributed, evaluate, plot  # noqa: F401
lazy from ._graph.graph import Graph
lazy from ._model.vectors import read_vectors
lazy from ._native import show_config
lazy from ._sklearn.encoder import NodeEncoder
lazy from ._sklearn.estimator import LINE

__version__ = "0.2.0"
__all__ = ["LINE", "Graph", "NodeEncoder", "read_vectors", "show_config"]
