"""A fitted model, without scikit-learn. The estimator and the command line share it."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _model_file, _native
from ._atomic import StrPath
from ._graph import Graph
from ._ids import Ids
from ._settings import COptions, Settings

Vectors = NDArray[np.float32]


class CModel(ctypes.Structure):
    """linevec_model. Whoever makes one keeps its arrays alive."""

    _fields_ = (
        ("options", COptions),
        ("vertices", ctypes.c_int64),
        ("embedding", ctypes.c_void_p),
        ("vertex", ctypes.c_void_p),
        ("context", ctypes.c_void_p),
        ("degree", ctypes.c_void_p),
        ("loss_points", ctypes.c_int64),
        ("loss", ctypes.c_double * 100),
    )


@dataclass(eq=False)
class Model:
    """The arrays of linevec_model, the graph that they were fitted to, and what one does with them."""

    settings: Settings
    options: COptions
    graph: Graph
    embedding: Vectors
    vertex: Vectors
    context: Vectors | None
    degree: Vectors
    loss_curve: NDArray[np.float64]

    @property
    def ids(self) -> Ids:
        return self.graph._ids

    def c(self) -> CModel:
        """A linevec_model, which keeps the arrays alive."""
        arrays = self.embedding, self.vertex, self.context, self.degree
        c = CModel(self.options, len(self.degree), *map(_native.address, arrays))
        c.held = arrays
        return c

    def vectors(self, ids: Any, side: str | None = None) -> Vectors:
        return self.embedding.take(self.ids.rows(ids, side), axis=0)

    def save(self, path: StrPath, settings: Settings | None = None) -> None:
        """Write the model, with other parameters than those of its fit if they are given."""
        _model_file.write(path, self, settings or self.settings)

    @classmethod
    def load(cls, path: StrPath, mmap: bool = True) -> Model:
        return cls(**_model_file.read(path, mmap))
