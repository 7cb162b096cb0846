"""The arguments that the measures and the plots share."""

import numbers
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_array, check_random_state

from .._graph.columns import id_column
from .._graph.convert import edge_columns
from .._graph.data import GraphData
from .._graph.graph import Graph, data_of
from .._graph.ids import Ids
from .._model.model import Model
from .._sklearn.estimator import LINE, model_of


class Embedding(NamedTuple):
    ids: Ids
    vectors: NDArray[Any]
    model: Model | None

    def unit(self, rows: NDArray[Any] | slice) -> NDArray[np.float32]:
        """These rows, each scaled to length 1 unless it is zero. They may be a view."""
        chosen = self.vectors[rows]
        if chosen.dtype == np.float32 and chosen.flags.c_contiguous and chosen.flags.aligned:
            with np.errstate(over="ignore", invalid="ignore"):
                if np.allclose(np.vecdot(chosen, chosen), 1, atol=1e-5):  # as after a default fit
                    return chosen
        chosen = check_array(chosen, dtype=[np.float32, float], input_name="vectors")
        length = np.sqrt(np.einsum("ij,ij->i", chosen, chosen, dtype=float))[:, None]
        unit = np.empty(chosen.shape, np.float32)
        np.divide(chosen, np.where(length, length, 1), out=unit)
        return unit


def as_embedding(embedding: Any) -> Embedding:
    """Read a fitted LINE, its Model, or a pair (ids, vectors)."""
    if isinstance(embedding, (tuple, list)) and len(embedding) == 2:
        ids = embedding[0] if isinstance(embedding[0], Ids) else Ids(embedding[0])
        vectors = np.asarray(embedding[1])
        if vectors.ndim != 2 or len(vectors) != len(ids):
            raise ValueError(
                f"vectors must have a row for each of the {len(ids):,} ids, "
                f"got shape {vectors.shape}"
            )
        return Embedding(ids, vectors, None)
    model = model_of(embedding) if isinstance(embedding, LINE) else embedding
    if not isinstance(model, Model):
        raise TypeError(
            "embedding must be a fitted LINE or a pair (ids, vectors), "
            f"got {type(embedding).__name__}"
        )
    return Embedding(model.ids, model.embedding, model)


def labelled_rows(ids: Ids, nodes: Any, labels: Any, side: str | None) -> pd.Series:
    """The distinct labels of each node, indexed by its row. Missing labels are left out."""
    if isinstance(labels, (str, dict, set)) or getattr(labels, "ndim", 1) != 1:
        raise TypeError(
            "labels must be one column, with a label or a list of labels for each of nodes, "
            f"got {type(labels).__name__} {getattr(labels, 'shape', '')}".rstrip()
        )
    nodes = id_column(nodes, "nodes").expand()
    column = pd.Series(labels if hasattr(labels, "__len__") else list(labels))
    if len(column) != len(nodes):
        raise ValueError(f"there are {len(column):,} labels for {len(nodes):,} nodes")
    column = column.reset_index(drop=True).explode().dropna()
    if column.empty:
        raise ValueError("no node has a label")
    pairs = pd.DataFrame({"row": ids.rows(nodes[column.index], side), "label": column.array})
    return pairs.drop_duplicates().set_index("row")["label"]


def check_train(train: Any) -> GraphData:
    if not isinstance(train, Graph):
        raise TypeError(f"train must be a Graph, as from split_edges, got {type(train).__name__}")
    return data_of(train)


def check_test(test: Any) -> list[NDArray[Any]]:
    """The ids of the sources, and of the targets."""
    try:
        columns = test["source"], test["target"]
    except KeyError, TypeError, IndexError:
        raise TypeError("test must be a frame with columns source and target") from None
    ends = [column.expand() for column in edge_columns(*columns, None)[0].values()]
    if not len(ends[0]):
        raise ValueError("test has no edges")
    return ends


def generator(random_state: Any) -> np.random.Generator:
    """A fast generator from whatever scikit-learn takes as `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))


def check_share(name: str, value: Any) -> None:
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must be above 0 and below 1, got {value!r}")
