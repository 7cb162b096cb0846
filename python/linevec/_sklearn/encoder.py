"""NodeEncoder: columns of ids in, their vertices' vectors out."""

import copy
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.frozen import FrozenEstimator
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted, validate_data

from .._graph.arrivals import arrivals
from .._graph.columns import id_column
from .._graph.graph import as_graph, data_of, unwrapped
from .._graph.id_list import other_spelling
from .._graph.ids import Ids
from .._model.extend import embed
from .._model.model import Vectors
from . import encoder_cache as _encoder_cache
from .encoder_table import Table, find
from .estimator import LINE, model_of

_EDGE_FEATURES: dict[str, Callable[[Vectors, Vectors], Any]] = {
    "hadamard": lambda u, v: u * v,
    "mean": lambda u, v: (u + v) / 2,
    "l1": lambda u, v: np.abs(u - v),
    "l2": lambda u, v: np.square(u - v),
}
_CHOICES = {"combine": ("concat", *_EDGE_FEATURES), "handle_unknown": ("error", "zeros")}


class UnknownIdError(KeyError, ValueError):
    """A KeyError, as from `LINE.vectors`, and a ValueError, as from scikit-learn's encoders."""

    __str__ = ValueError.__str__


class NodeEncoder(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Replace columns of ids by the vectors of their vertices, as a step of a pipeline.

    `fit` embeds the whole of `graph`, whichever rows it is given, and never looks at `y`. Fits of
    equal graphs with equal parameters and seeds share one training run.

    Parameters
    ----------
    embedder : LINE or FrozenEstimator, optional
        Cloned and fitted on `graph`; `LINE(random_state=0)` by default. A fitted LINE inside a
        `FrozenEstimator` is used as it is.
    graph : Graph, or anything that `LINE.fit` takes
        Not needed with a frozen embedder. Anything but a Graph is converted on every fit.
    combine : {"concat", "hadamard", "mean", "l1", "l2"}, default "concat"
        "concat" puts the columns' vectors side by side. The others take two columns, and give
        u·v, (u + v) / 2, abs(u − v) or (u − v)², element by element.
    handle_unknown : {"error", "zeros"}, default "error"
        What an id with no vector, or a missing one, gives. The error is both a KeyError and a
        ValueError, and `fit` raises it before training.
    side : str, or a list with one for each column, optional
        The columns' types of vertex: "source" or "target" in a bipartite graph. Needed if two
        types share any id.
    memory : path or joblib.Memory, optional
        A folder through which other processes, and later runs, reuse the embedding.

    Attributes
    ----------
    embedder_ : LINE
        The fitted embedder. Its arrays may be shared, and are then read-only.
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features,)
        Only if the columns have names.

    Notes
    -----
    A process keeps the 32 models last used, up to 1 GiB in all, and the very last whatever its
    size. `clear_cache` frees them. An embedder with no `random_state` is trained afresh each time.

    Threads that want the same embedding wait for one of them to train it. Processes each train
    their own, unless it is already in `memory`. That folder holds pickles and is never pruned, and
    another version of linevec does not reuse it.

    The embedder is cloned, so its `warm_start` has no earlier fit to continue from.

    Examples
    --------
    >>> from linevec import LINE, Graph
    >>> graph = Graph.from_edges(["a", "b", "c"], ["b", "c", "a"])
    >>> NodeEncoder(LINE(8, random_state=0), graph).fit_transform([["a", "b"], ["c", "a"]]).shape
    (2, 16)
    """

    def __init__(
        self,
        embedder: Any = None,
        graph: Any = None,
        *,
        combine: str = "concat",
        handle_unknown: str = "error",
        side: str | Sequence[str] | None = None,
        memory: Any = None,
    ) -> None:
        self.embedder = embedder
        self.graph = graph
        self.combine = combine
        self.handle_unknown = handle_unknown
        self.side = side
        self.memory = memory

    def fit(self, X: Any, y: Any = None) -> NodeEncoder:
        """Embed the graph. `X`, of shape (n_samples, n_columns), has its ids checked first."""
        self.__dict__.pop("_table", None)  # a fit that fails leaves the encoder unfitted
        columns = self._columns(X, reset=True)
        sides = self._check_options()
        embedder = LINE(random_state=0) if self.embedder is None else self.embedder
        frozen = isinstance(embedder, FrozenEstimator)
        if frozen:
            embedder = embedder.estimator
        if not isinstance(embedder, LINE):
            raise TypeError(f"embedder must be a LINE, frozen or not, got {embedder!r:.200}")
        if frozen:
            check_is_fitted(embedder)
            graph = embedder.graph_
        elif self.graph is None:
            raise ValueError(
                "NodeEncoder needs a graph to embed, got graph=None. To use a LINE that is "
                "already fitted, wrap it in sklearn.frozen.FrozenEstimator"
            )
        else:
            graph = as_graph(self.graph, embedder.n_jobs, embedder.verbose)
        ids = data_of(graph).ids
        for at, (column, side) in enumerate(zip(columns, sides, strict=True)):
            if side is None and ids.shared:
                raise ValueError(
                    f"the id {ids.shared[0]!r} is on both sides of the graph: give "
                    f"NodeEncoder each column's side, as side={ids.shared[1]!r} or "
                    f"side={list(ids.shared[1:])}"
                )
            self._report_unknown(ids, at, column, side, find(ids, column, side))

        if frozen:
            self.embedder_ = _encoder_cache.sharing(copy.copy(embedder), model_of(embedder))
        else:
            self.embedder_ = _encoder_cache.fitted(embedder, graph, self.memory)
        self._table = Table.of(model_of(self.embedder_))
        return self

    def transform(self, X: Any) -> Vectors:
        """Look the ids up. The output's columns are named `user_0`, `user_1` and so on.

        Returns float32 of shape (n_samples, n_columns · n_components) for "concat", and otherwise
        (n_samples, n_components).
        """
        check_is_fitted(self)
        columns, table = self._columns(X, reset=False), self._table
        found = []
        for at, (column, side) in enumerate(zip(columns, self._check_options(), strict=True)):
            found.append(table.find(column, side))
            self._report_unknown(table.model.ids, at, column, side, found[-1])
        if self.combine == "concat":
            return table.take(np.column_stack(found)).reshape(len(found[0]), -1)
        out = np.empty((len(found[0]), table.model.embedding.shape[1]), np.float32)
        for batch in gen_batches(len(out), 512):  # so that the two ends stay in the cache
            out[batch] = _EDGE_FEATURES[self.combine](*(table.take(rows[batch]) for rows in found))
        return out

    def add_nodes(
        self,
        source: Any = None,
        target: Any = None,
        weight: Any = None,
        *,
        side: str | None = None,
        relation: Any = None,
        attributes: Any = None,
        ids: Any = None,
    ) -> NodeEncoder:
        """Give vectors to vertices that arrived after `fit`, from their edges to the graph's own.

        Nothing is retrained, and no other vector, encoder or model changes. A vertex that was
        added before is placed afresh, by these edges alone. One with no neighbour in the fitted
        graph is named in a warning, and stays as it was. `fit` forgets all additions.

        Parameters
        ----------
        source, target, weight : columns of equal length
            Edges as for `LINE.embed_new`. A new id may be in either column, which gives its type.
        side, relation, attributes, ids : optional
            As for `LINE.embed_new`.
        """
        check_is_fitted(self)
        table, n_jobs = self._table, self.embedder_.n_jobs
        data, edges = data_of(table.model.graph), (unwrapped(source), target, weight)
        new = arrivals(data, edges, relation, side, attributes, ids, n_jobs, repeats=True)
        vectors = embed(table.model, new, n_jobs)
        for name in data.ids.types or [None]:
            placed = np.equal(new.sides, name) & vectors.any(axis=1)
            table = table.adding(new.ids[placed], vectors[placed], name)
        self._table = table
        return self

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Names such as `user_0` for "concat", and such as `user_item_hadamard_0` otherwise."""
        check_is_fitted(self)
        stems = OneToOneFeatureMixin.get_feature_names_out(self, input_features).tolist()
        if self.combine != "concat":
            stems = ["_".join(map(str, [*stems, self.combine]))]
        width = self._table.model.embedding.shape[1]
        return np.array([f"{stem}_{at}" for stem in stems for at in range(width)], object)

    @staticmethod
    def clear_cache() -> None:
        """Free the embeddings that this process keeps for reuse. Fitted encoders keep theirs."""
        _encoder_cache.clear()

    def _columns(self, X: Any, reset: bool) -> list[Any]:
        """Split X without converting it, since an array would turn 7 beside "a" into "7"."""
        if issparse(X):
            raise TypeError("X must be a dense table of ids, got a sparse matrix")
        if isinstance(X, (list, tuple)) and X and all(isinstance(row, (list, tuple)) for row in X):
            if len(set(map(len, X))) > 1:
                raise ValueError(f"the rows of X differ in length: {sorted(set(map(len, X)))}")
            shape, columns = (len(X), len(X[0])), list(map(list, zip(*X, strict=True)))
        else:
            if not hasattr(X, "columns"):
                X = np.asarray(X, None if hasattr(X, "__array__") else object)
            shape = X.shape
            if len(shape) != 2:
                raise ValueError(
                    f"X must be a table with a column of ids, got shape {shape}. Reshape your "
                    'data: select df[["id"]] and not df["id"], or use array.reshape(-1, 1)'
                )
            columns = [_column(X, at) for at in range(shape[1])]
        if not all(shape):
            raise ValueError(
                f"X has 0 {'feature' if shape[0] else 'sample'}(s) (shape={shape}) while a minimum "
                "of 1 is required."
            )
        validate_data(self, X, reset=reset, skip_check_array=True)
        return columns

    def _check_options(self) -> list[str | None]:
        """Check the parameters against the number of columns, and return each column's side."""
        for name, allowed in _CHOICES.items():
            if getattr(self, name) not in allowed:
                raise ValueError(f"{name} must be one of {allowed}, got {getattr(self, name)!r}")
        count = self.n_features_in_
        if self.combine != "concat" and count != 2:
            raise ValueError(f"combine={self.combine!r} needs 2 columns of ids, got {count}")
        listed = np.asarray(self.side, object)
        sides: list[Any] = listed.tolist() if listed.ndim else [self.side] * count
        if len(sides) != count or not all(side is None or isinstance(side, str) for side in sides):
            raise ValueError(
                "side must be None, a type's name or a list with one of those for each of "
                f"the {count} columns, got {self.side!r}"
            )
        return sides

    def _report_unknown(
        self, ids: Ids, at: int, column: Any, side: str | None, rows: NDArray[np.int64]
    ) -> None:
        if rows.min() >= 0:
            return
        first, count = np.argmin(rows), np.count_nonzero(rows < 0)
        unknown = id_column(column, "X").expand().item(first)
        name = getattr(self, "feature_names_in_", range(self.n_features_in_))[at]
        twin = other_spelling(unknown)
        mistyped = twin is not None and ids.find([twin], side)[0] >= 0
        cause, remedy = ids.explain(unknown, side), "Call add_nodes for a new vertex"
        if pd.isna(unknown) is True:
            cause, remedy = "an id is missing: None or NaN", "Drop such rows"
        message = (
            f"{cause} (column {name!r}, row {first}; unknown in {count:,} of {len(rows):,} rows). "
            + ("Convert the column" if mistyped else f'{remedy}, or set handle_unknown="zeros"')
        )
        if self.handle_unknown == "error":
            raise UnknownIdError(message)
        if mistyped:
            warnings.warn(message, stacklevel=4)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_table")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        tags.input_tags.allow_nan = self.handle_unknown == "zeros"
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _column(table: Any, at: int) -> Any:
    """A column of a pandas frame, a pyarrow table, a polars frame or an array."""
    if hasattr(table, "iloc"):
        return table.iloc[:, at]
    return table.column(at) if hasattr(table, "column_names") else table[:, at]
