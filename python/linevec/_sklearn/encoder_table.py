"""NodeEncoder's look-up table: a model's vectors, and those of vertices added since."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.ids import Ids
from .._model.model import Model, Vectors

_NONE_ADDED = Ids([]), np.empty(0, np.int64)


def find(ids: Ids, column: Any, side: str | None) -> NDArray[np.int64]:
    """`ids.find`, but objects are hashed as they are: tidying them would take longer than that."""
    dtype = getattr(column, "dtype", None)
    python_strings = getattr(dtype, "storage", None) == "python"  # pandas without pyarrow
    if python_strings or (isinstance(dtype, np.dtype) and dtype.kind == "O"):
        return ids.look_up(np.asarray(column), side)
    return ids.find(column, side)


@dataclass(frozen=True)
class Table:
    """Rows from the end of the model's embedding on are those of `late_vectors`.

    The model is shared, so adding makes a new table, and never copies the embedding.
    """

    model: Model
    late_vectors: Vectors
    late_rows: dict[str | None, tuple[Ids, NDArray[np.int64]]] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Model) -> Table:
        return cls(model, np.empty((0, model.embedding.shape[1]), np.float32))

    def find(self, column: Any, side: str | None) -> NDArray[np.int64]:
        """Each id's row, or -1."""
        rows = find(self.model.ids, column, side)
        for late_side, (ids, late) in self.late_rows.items():
            if late_side is None or side in (None, late_side):
                at = ids.find(column)
                if (rows[at >= 0] >= 0).any():
                    both = ids.values.item(at[(at >= 0) & (rows >= 0)][0])
                    raise ValueError(
                        f"since add_nodes, the id {both!r} is on both sides of the graph: "
                        "give NodeEncoder each column's side"
                    )
                rows = np.where(at >= 0, len(self.model.ids) + late[at], rows)
        return rows

    def take(self, rows: NDArray[np.int64]) -> Vectors:
        """The vectors of an array of rows, of any shape, with zeros for -1."""
        vectors: Vectors = self.model.embedding.take(rows, axis=0, mode="clip")
        vectors[np.nonzero(rows < 0)] = 0
        if len(self.late_vectors):
            late = rows >= len(self.model.ids)
            vectors[late] = self.late_vectors[rows[late] - len(self.model.ids)]
        return vectors

    def adding(self, new_ids: NDArray[Any], vectors: Vectors, side: str | None) -> Table:
        """This table with more vertices. One that was added before gets its new vector."""
        if not len(new_ids):
            return self
        ids, late = self.late_rows.get(side, _NONE_ADDED)
        at = ids.find(new_ids)
        fresh = at < 0
        merged = np.concatenate([self.late_vectors, vectors[fresh]])
        merged[late[at[~fresh]]] = vectors[~fresh]
        late = np.append(late, np.arange(len(self.late_vectors), len(merged)))
        rows = self.late_rows | {side: (Ids(np.append(ids.values, new_ids[fresh])), late)}
        return Table(self.model, merged, rows)
