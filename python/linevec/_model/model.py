"""A fitted model, without scikit-learn. The estimator and the command line share it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.data import Relation
from .._graph.graph import Graph, data_of
from .._graph.ids import Ids
from .._native import abi, forced_kernel
from .settings import Settings

Vectors = NDArray[np.float32]
ARRAYS = "embedding", "vertex", "context", "degree", "whitening", "popularity", "discount"


@dataclass(eq=False)
class Model:
    """The arrays of linevec_model, and their graph. Once it has been queried, none is replaced."""

    settings: Settings
    options: abi.Options
    graph: Graph
    embedding: Vectors
    vertex: Vectors
    context: Vectors | None
    degree: Vectors
    whitening: Vectors | None
    loss_curve: NDArray[np.float64]
    popularity: Vectors | None = None
    discount: Vectors | None = None
    columns: dict[str, str] = field(default_factory=dict)  # `GraphData.columns` at the fit

    @property
    def ids(self) -> Ids:
        return data_of(self.graph).ids

    def c(self) -> abi.Model:
        """A linevec_model for this processor, which keeps the arrays alive."""
        c = abi.Model(self.options, len(self.degree))
        for name in ARRAYS:
            if (array := getattr(self, name)) is not None:
                # Unpickling can leave an array at an odd address.
                setattr(c, name, array if array.flags.aligned else array.copy())
        c.options.kernel = forced_kernel()
        return c

    def served(self, relation: Relation | None, from_target: bool) -> tuple[abi.Graph, abi.Model]:
        """The first arguments of a query. They are kept, as making them outlasts a small search."""
        key = relation and relation.key, from_target, forced_kernel()
        if key not in self._served:
            graph = data_of(self.graph).c(relation)
            graph.from_target = from_target
            self._served[key] = graph, self.c()
        return self._served[key]

    @cached_property
    def _served(self) -> dict[object, tuple[abi.Graph, abi.Model]]:
        return {}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_served"}
