"""A fitted model, without scikit-learn. The estimator and the command line share it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.arrivals import Arrivals
from .._graph.graph import Graph, data_of
from .._graph.ids import Ids
from .._native import StrPath, abi
from . import extend as _extend
from . import model_file as _model_file
from . import similar as _similar
from .settings import Settings
from .similar import Ranked

Vectors = NDArray[np.float32]
ARRAYS = "embedding", "vertex", "context", "degree", "whitening", "popularity", "discount"


@dataclass(eq=False)
class Model:
    """The arrays of linevec_model, their graph, and their uses. `LINE` documents those."""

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
        c.options.kernel = _similar.forced_kernel()
        return c

    def vectors(self, ids: Any, side: str | None = None) -> Vectors:
        return self.embedding.take(self.ids.rows(ids, side), axis=0)

    def most_similar(
        self, ids: Any, k: int = 10, side: str | None = None, n_jobs: int | None = None
    ) -> Ranked:
        unit = bool(self.options.normalize)
        return _similar.most_similar(self.ids, self.embedding, ids, k, side, n_jobs, unit)

    def score_edges(
        self,
        source: Any,
        target: Any,
        side: str | None = None,
        n_jobs: int | None = None,
        relation: Any = None,
    ) -> Vectors:
        data = data_of(self.graph)
        asked = _similar.ask(data, source, side, relation)
        ends = asked.rows, self.ids.rows(target, asked.other)
        if ends[0].ndim and ends[1].ndim and len(ends[0]) != len(ends[1]):
            raise ValueError(
                f"source and target must have the same length, or one be a single id, got "
                f"{len(ends[0]):,} and {len(ends[1]):,}"
            )
        rows = [end.astype(np.int32).ravel() for end in np.broadcast_arrays(*ends)]
        first, last = map(self.ids.index, asked.relation.key[::2])
        wrong = self.ids.type_of(ends[1]) != np.where(asked.forward, last, first)
        if wrong.any():
            a, b = (self.ids.values.item(end[wrong.argmax()]) for end in rows)
            raise ValueError(
                f"{a!r:.200} and {b!r:.200} are on one side, or not on the sides "
                f"{asked.relation.source!r} and {asked.relation.target!r} that an edge joins: "
                "compare their vectors instead"
            )
        scores = np.empty(ends[0].shape or ends[1].shape, np.float32)
        call = _similar.caller(16 * scores.size * self.options.dim)
        arguments = data.c(asked.relation), self.c(), scores.size, *rows, scores
        call("linevec_score_edges", *arguments, n_jobs=n_jobs)
        return scores[()]

    def recommend(
        self,
        ids: Any,
        k: int = 10,
        exclude: Any = None,
        side: str | None = None,
        n_jobs: int | None = None,
        relation: Any = None,
    ) -> Ranked:
        return _similar.recommend(self, ids, k, exclude, side, relation, n_jobs)

    def embed_new(self, new: Arrivals, n_jobs: int | None = None) -> Vectors:
        return _extend.embed(self, new, "new vertices", n_jobs)

    def transform(self, rows: Any, n_jobs: int | None = None) -> Vectors:
        return _extend.transform(self, rows, n_jobs)

    def save(self, path: StrPath, settings: Settings | None = None) -> None:
        """Write the model, with other parameters than those of its fit if they are given."""
        _model_file.write(path, self, settings or self.settings)

    @classmethod
    def load(cls, path: StrPath, mmap: bool = False) -> Model:
        return cls(**_model_file.read(path, mmap))
