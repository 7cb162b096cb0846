"""LINE: the scikit-learn estimator."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_array, check_is_fitted, validate_data
lazy import pandas as pd

from .._graph.arrivals import arrivals
from .._graph.convert import is_networkx
from .._graph.graph import Graph, as_graph, data_of, unwrapped
from .._graph.matrices import column_rows
from .._model import exports, extend, model_file, recommend, similar
from .._model.asking import ask, check_side, finder, settle
from .._model.fit import train
from .._model.model import Model, Vectors
from .._model.ranking import Ranked
from .._model.settings import Settings, defaults, paper, parameters
from .._model.update import new_edges, update
from .._model.vectors import write_vectors
from .._native import StrPath


class LINE(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Embed the vertices of a graph with LINE (Tang et al., WWW 2015).

    Every "auto" is a rule on the graph's size and density, and the value chosen becomes a fitted
    attribute. `learning_rate`, `depth` and `smoothing` also take a pair, for the two orders.

    Parameters
    ----------
    n_components : int, default 128
        The width of the embedding, up to 4,096.
    order : 1, 2 or "both", default "both"
        1 puts linked vertices close together, and ignores direction. 2 does so for vertices with
        the same out-neighbours. "both" gives each half of the columns.
    n_edge_samples : int or "auto", default "auto"
        Training samples for each order, up to 2⁵⁰. Ten times the default gives the best vectors.
    negative : int, default 5
        Negatives for each sample, from 1 to 256.
    learning_rate : float or "auto", default "auto"
        The starting rate, which falls linearly to zero.
    negative_sharing : int or "auto", default "auto"
        The most samples that share one draw of negatives, up to 64. 1 is the paper, and slower.
    depth : int or "auto", default "auto"
        A sampled neighbour is up to this many steps away, at most 100. 1 samples edges only.
    smoothing : int or "auto", default "auto"
        Passes of neighbour averaging after training, from 0 to 100.
    damping : float from 0 to 1 or "auto", default "auto"
        A vertex starts samples, and counts in smoothing, as if its degree were
        degree ** (1 - damping). 0 is the paper.
    offset : float from 0 to 10 or "auto", default "auto"
        Is taken from every product in training, so that vectors need not learn that most pairs
        are no edge. 0 is the paper, and takes about three times the samples.
    weight_decay : float from 0 to 1 or "auto", default "auto"
        Each sample first scales its two vectors by 1 - rate * weight_decay. Raise it if
        recommendations fit the known edges too closely. 0 is the paper.
    balance : bool, default True
        Count a weight only against the others at its ends, and a degree against those around it,
        so that no heavy edge, vertex or region drowns the rest. False is the paper.
    normalize : bool, default True
        Give rows unit length. Without smoothing, each order gets an equal part of it.
    warm_start : bool, default False
        Continue from the last fit, or from a loaded model, matching vertices by id. Pass `fit` the
        whole graph as it now is. Both models are in memory meanwhile. It is an error to change
        `n_components`, `order` or whether the graph is bipartite, or to have no id in common.
    checkpoint : path, optional
        Keep a long fit's progress in this file, and resume from it.
    n_jobs : int, optional
        Threads; every usable core by default, and -2 is all but one. No result depends on it.
    random_state : int, RandomState or Generator, optional
        By default a seed is drawn from NumPy's global generator.
    verbose : bool or "auto", default "auto"
        Whether to show a progress bar. "auto" shows one for long fits in a terminal or notebook.

    Attributes
    ----------
    embedding_ : float32 array of shape (n_nodes, n_components)
        Row k belongs to `nodes_[k]`. An isolated vertex has zeros.
    nodes_ : array of shape (n_nodes,)
    graph_ : Graph
        The graph that was fitted, with all that `partial_fit` has added.
    shares_ : dict from (source type, relation, target type) to float
        Each relation's share of training. Empty unless the graph has several.
    context_ : float32 array of shape (n_nodes, the second order's width), or None for order 1
    loss_curve_ : array of up to 100 floats
        A sample's mean loss, at even steps through training.
    n_edge_samples_, learning_rate_, negative_sharing_, depth_, smoothing_, damping_, offset_, \
weight_decay_, kernel_
        The values used.
    random_state_ : int
        The seed used.

    Examples
    --------
    >>> from linevec import Graph, LINE
    >>> graph = Graph.from_edges(["a", "b", "c"], ["b", "c", "a"])
    >>> LINE(8, random_state=0).fit(graph).vectors(["c", "a"]).shape
    (2, 8)
    """

    _model: Model

    def __init__(
        self,
        n_components: int = 128,
        *,
        order: int | str = "both",
        n_edge_samples: int | str = "auto",
        negative: int = 5,
        learning_rate: float | str | tuple[float | str, float | str] = "auto",
        negative_sharing: int | str = "auto",
        depth: int | str | tuple[int | str, int | str] = "auto",
        smoothing: int | str | tuple[int | str, int | str] = "auto",
        damping: float | str = "auto",
        offset: float | str = "auto",
        weight_decay: float | str = "auto",
        balance: bool = True,
        normalize: bool = True,
        warm_start: bool = False,
        checkpoint: str | os.PathLike[str] | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: bool | str = "auto",
    ) -> None:
        self.n_components = n_components
        self.order = order
        self.n_edge_samples = n_edge_samples
        self.negative = negative
        self.learning_rate = learning_rate
        self.negative_sharing = negative_sharing
        self.depth = depth
        self.smoothing = smoothing
        self.damping = damping
        self.offset = offset
        self.weight_decay = weight_decay
        self.balance = balance
        self.normalize = normalize
        self.warm_start = warm_start
        self.checkpoint = checkpoint
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    @classmethod
    def paper(cls, **overrides: Any) -> LINE:
        """The paper's objective and settings, with 128 columns for each order."""
        return cls(**paper(overrides.get("order", "both")) | overrides)

    def fit(self, X: Any, y: None = None) -> LINE:
        """Embed X: a Graph, the path of one, a networkx graph, or a square adjacency matrix."""
        settings = settings_of(self)
        previous = getattr(self, "_model", None) if self.warm_start else None
        with_model(self, train(as_graph(X, self.n_jobs, self.verbose), settings, previous))
        if set(map(type, getattr(X, "columns", ()))) == {str}:
            validate_data(self, X, skip_check_array=True)  # keeps a frame's column names
        return self

    def partial_fit(self, X: Any, y: None = None) -> LINE:
        """Add new edges and vertices to `graph_`, and train the vertices that the edges touch.

        Vectors further from them stay as they are, so the space does too. The settings are those
        of the fit. If the call fails or is interrupted, the model is as it was. Without a fit, this
        is `fit`.

        Parameters
        ----------
        X : Graph, or whatever else `fit` takes
            Only the edges that are new, of the same types and relations as `graph_`; if that has
            one relation, attributes aside, they need not name it. The weight of an edge that is
            there already adds to it, and numeric attributes go into the fitted bins. A file is
            read as directed or bipartite if `graph_` is. New vertices come last in `nodes_`,
            within their type.

        Examples
        --------
        >>> from linevec import Graph, LINE
        >>> model = LINE(8, random_state=0).fit(Graph.from_edges(["a", "b"], ["b", "c"]))
        >>> model.partial_fit(Graph.from_edges(["c"], ["d"])).nodes_.tolist()
        ['a', 'b', 'c', 'd']
        """
        if not self.__sklearn_is_fitted__():
            return self.fit(X)
        shape: tuple[int, ...] = getattr(X, "shape", ())
        if len(shape) == 2 and shape[0] != shape[1]:
            raise ValueError(
                f"X has {shape[1]} features, but LINE is expecting {self.n_features_in_} features "
                f"as input, or any square adjacency, and got {shape[0]} rows. For a list of edges "
                "pass Graph.from_edges(source, target), and for users by items "
                "Graph.from_adjacency(X, bipartite=True)"
            )
        more = new_edges(X, self._model, self.n_jobs, self.verbose)
        return with_model(self, update(self._model, more, self.n_jobs, self.verbose))

    def fit_transform(self, X: Any, y: None = None) -> Vectors:
        """Fit, and return a copy of `embedding_`."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> Vectors:
        """Embed new vertices from the weights of their out-edges, as `embed_new` does.

        X is dense or sparse, of shape (n_new, n_nodes), with its columns in the order of `nodes_`
        or labelled with those ids. An undirected graph's own adjacency gives `embedding_`, except
        that vertices with the same edges get one vector. A directed graph's rows lack the
        in-edges, so use `vectors` for fitted vertices.
        """
        model = model_of(self)
        if isinstance(X, (Graph, str, os.PathLike)) or is_networkx(X):
            raise TypeError(
                f"transform takes rows of edge weights, got a {type(X).__name__}: use embed_new "
                "for a list of new edges, and vectors or embedding_ for the fitted vertices"
            )
        rows = column_rows(X, model.ids)
        if rows is not None:  # the labels are the ids, so there are no names left to check
            X = check_array(X, ensure_non_negative=True)[:, np.argsort(rows)]
        else:
            X = validate_data(self, X, reset=False, accept_sparse="csr", ensure_non_negative=True)
        return extend.transform(model, X, self.n_jobs)

    def embed_new(
        self,
        source: Any = None,
        target: Any = None,
        weight: Any = None,
        side: str | None = None,
        *,
        relation: Any = None,
        attributes: Any = None,
        ids: Any = None,
    ) -> tuple[NDArray[Any], Vectors]:
        """Embed vertices that arrived after the fit, from their edges to fitted ones (eq. 10).

        The model does not change, and no vertex's result depends on the others'. So an edge
        between two fitted ids, or two new ones, has no effect. A vertex with no fitted neighbour
        gets zeros, and is named in a warning.

        On an undirected graph, a vertex with the same neighbours as a fitted one, and weights in
        the same ratios, gets that one's vector. On a directed graph, one with only in-edges gets
        the mean of its neighbours in the second order, as a sink does in a fit.

        Parameters
        ----------
        source, target, weight : columns of equal length
            A new id may be in either column, which gives its type. For edges of several
            relations, `source` is instead a dict as for `Graph.from_relations`.
        side : str, optional
            The one type to embed. Otherwise the types come in the order of `nodes_`.
        relation : str or (source type, relation, target type), optional
            The relation of the columns, if the graph has several.
        attributes, ids : optional
            The new vertices' attributes, as for `Graph.with_attributes`, with or without edges.
            Rows that have no ids are all new, and are numbered from 0.

        Returns
        -------
        ids : array of shape (n_new,)
            In order of first appearance.
        vectors : float32 array of shape (n_new, n_components)
            In the same space as `embedding_`.
        """
        model, edges = model_of(self), (unwrapped(source), target, weight)
        check_side(model.ids, side)
        new = arrivals(data_of(model.graph), edges, relation, side, attributes, ids, self.n_jobs)
        return new.ids, extend.embed(model, new, self.n_jobs)

    def vectors(self, ids: Any, side: str | None = None) -> Vectors:
        """The rows of one id or of several.

        `side` names their type, and is needed if two types have an id in common. Those of a
        bipartite graph are "source" and "target".
        """
        model = model_of(self)
        check_side(model.ids, side)
        return model.embedding.take(model.ids.rows(ids, side), axis=0)

    def most_similar(
        self,
        ids: Any = None,
        k: int = 10,
        side: str | None = None,
        *,
        vectors: Any = None,
        among: str | None = None,
        candidates: Any = None,
        handle_unknown: str = "error",
    ) -> Ranked:
        """The k other vertices of greatest cosine, by exact search. An isolated vertex scores 0.

        Parameters
        ----------
        ids : one id, or a column of them
        k : int, default 10
        side : str, optional
            The type of the queries, as for `vectors`.
        vectors : array of shape (n_components,) or (n, n_components), optional
            Queries in place of `ids`, such as those of `embed_new`. Their length does not matter.
        among : str, optional
            The type of the results and of `candidates`. By default it is the query's own.
        candidates, handle_unknown : optional
            As for `recommend`.

        Returns
        -------
        ids, scores : arrays of shape (n, k), or (k,) for one query
            As for `recommend`, and in the order of `nodes_` among equals.

        Examples
        --------
        >>> from linevec import Graph, LINE
        >>> model = LINE(8, random_state=0).fit(Graph.from_edges([*"abc"], [*"bcd"]))
        >>> model.most_similar(vectors=model.vectors("c"), k=1)[0].tolist()
        ['c']
        """
        model = model_of(self)
        return similar.most_similar(
            similar.Space(model.ids, model.embedding, bool(model.options.normalize)),
            ids,
            k,
            side,
            self.n_jobs,
            vectors=vectors,
            among=among,
            candidates=candidates,
            handle_unknown=handle_unknown,
        )

    def score_edges(
        self,
        source: Any,
        target: Any,
        side: str | None = None,
        *,
        relation: Any = None,
        handle_unknown: str = "error",
    ) -> Vectors:
        """How likely each edge is: an estimate of ln p(target | source), up to a constant.

        This is the trained product of the two ends, averaged over the orders and times 1.5 at a
        depth above 1, plus 0.75·ln(the target's popularity), which negative sampling takes out.
        Either argument may be one id. `side` and `relation` are as for `recommend`, with `source`
        in the place of its `ids`. With `handle_unknown="ignore"`, an unknown end scores NaN.
        """
        model, find = model_of(self), finder(handle_unknown)
        asked = ask(data_of(model.graph), source, side, relation, find)
        return recommend.score_edges(model, asked, target, find, self.n_jobs)

    def scoring_vectors(
        self, side: str | None = None, *, relation: Any = None
    ) -> tuple[Vectors, Vectors]:
        """Vectors whose inner product is `score_edges`, for an index such as faiss or pgvector.

        Returns
        -------
        queries, items : float32 arrays of shape (n_nodes, n_components + 1)
            Row k belongs to `nodes_[k]`. `queries[i] @ items[j]` is the score of the edge from i
            to j, with the same `side` and `relation`. Where that is -inf, it is -1e30.

        Examples
        --------
        >>> from linevec import Graph, LINE
        >>> model = LINE(8, random_state=0).fit(Graph.from_edges([0, 1], [1, 2]))
        >>> queries, items = model.scoring_vectors()
        >>> bool(abs(queries[0] @ items[2] - model.score_edges(0, 2)) < 1e-5)
        True
        """
        return recommend.scoring_vectors(model_of(self), side, relation, self.n_jobs)

    def recommend(
        self,
        ids: Any,
        k: int = 10,
        exclude: Any = None,
        side: str | None = None,
        *,
        relation: Any = None,
        candidates: Any = None,
        handle_unknown: str = "error",
    ) -> Ranked:
        """The k new neighbours of highest `score_edges`, by exact search.

        It offers only the type at the relation's other end, and never the query itself or an
        isolated vertex.

        Parameters
        ----------
        ids : one id, or a column of them
        k : int, default 10
        exclude : ids, Graph or False, optional
            The relation's fitted edges are left out, and also these ids or this graph's edges.
            False leaves out no edge.
        side : str, optional
            The type of `ids`. If types share ids, the relation's source type is assumed. Where
            directed edges join one type, "target" asks who will link to `ids`.
        relation : str or (source type, relation, target type), optional
            The kind of edge to recommend. Needed if that type has several, attributes aside. Where
            two have one name, pass the whole key, or "user:plays:artist".
        candidates : ids, optional
            The only vertices to offer. The time follows their number. Unknown ids are passed over.
        handle_unknown : {"error", "ignore"}, default "error"
            Whether an unknown id in `ids` is a KeyError, or has no results.

        Returns
        -------
        ids, scores : arrays of shape (len(ids), k), or (k,) for one id
            Best first. A row with too few candidates ends in None and -inf; for one id it is
            shorter instead. k is cut to the number of vertices that could be offered.

        Examples
        --------
        >>> from linevec import Graph, LINE
        >>> model = LINE(8, random_state=0).fit(Graph.from_edges([*"abc"], [*"bcd"]))
        >>> model.recommend("a", candidates=["b", "c"])[0].tolist()
        ['c']
        """
        model = model_of(self)
        data = data_of(model.graph)
        asked = ask(data, ids, side, relation, finder(handle_unknown))
        leave = recommend.exclusions(
            data, asked.relation, asked.other, exclude, candidates, self.n_jobs
        )
        hits = recommend.recommend(model, asked, k, leave, self.n_jobs)
        return hits.named(data.ids, asked.rows.ndim == 0)

    def recommend_new(
        self,
        source: Any = None,
        target: Any = None,
        weight: Any = None,
        k: int = 10,
        *,
        exclude: Any = None,
        side: str | None = None,
        relation: Any = None,
        candidates: Any = None,
        attributes: Any = None,
        ids: Any = None,
    ) -> tuple[NDArray[Any], NDArray[Any], Vectors]:
        """`recommend` for vertices outside the fit, from their edges. The model does not change.

        A vertex with no fitted neighbour is offered the most popular, and is named in a warning.
        An id that the model has gets no row: use `recommend` for it.

        Parameters
        ----------
        source, target, weight, attributes, ids
            As for `embed_new`. A vertex is not offered the other ends of these edges.
        k, exclude, side, relation, candidates : optional
            As for `recommend`, but `exclude` takes no Graph. `side` is the one type to answer
            for. Otherwise new sources come first, and then new targets.

        Returns
        -------
        new_ids : array of shape (n_new,)
            In order of first appearance.
        ids, scores : arrays of shape (n_new, k)

        Examples
        --------
        >>> from linevec import Graph, LINE
        >>> plays = Graph.from_edges(["ann", "ann", "bo"], ["jazz", "soul", "soul"], bipartite=True)
        >>> model = LINE(8, random_state=0).fit(plays)
        >>> new, offered, scores = model.recommend_new(["cy"], ["soul"])
        >>> new.tolist(), offered[:, 0].tolist()
        (['cy'], ['jazz'])
        """
        model, edges = model_of(self), (unwrapped(source), target, weight)
        data = data_of(model.graph)
        asked, side, from_target = settle(data, side, relation)
        key = asked.key if data.relations else None
        new = arrivals(data, edges, key, side, attributes, ids, self.n_jobs)
        names, hits = recommend.recommend_new(
            model, new, asked, from_target, k, exclude, candidates, self.n_jobs
        )
        return names, *hits.named(data.ids)

    def to_frame(self) -> pd.DataFrame:
        """The embedding as a frame indexed by `node`, or by `side` and `node` if it has types."""
        return exports.to_frame(model_of(self).ids, self.embedding_)

    def to_keyed_vectors(self) -> Any:
        """The embedding as gensim's KeyedVectors.

        The keys are always strings, because gensim takes an unknown integer for a row number.
        """
        return exports.to_keyed_vectors(model_of(self).ids, self.embedding_)

    def save_vectors(self, path: StrPath, format: str = "auto") -> None:
        """Write the ids and the embedding to a file, for `read_vectors` and for other tools.

        Parameters
        ----------
        path : path
        format : {"auto", "parquet", "csv", "tsv", "npz", "text", "binary"}, default "auto"
            The last two are word2vec's, which keep no types of vertex and no id with a space.
            "auto" goes by the suffix: .bin is "binary", and an unknown one is "text".
        """
        write_vectors(path, model_of(self).ids, self.embedding_, format, self.n_jobs)

    def save(self, path: StrPath) -> None:
        """Write the parameters, the fitted arrays and the graph to one file, atomically.

        A generator in `random_state` is saved as the seed that it gave.
        """
        model_file.save(path, model_of(self), settings_of(self))

    @classmethod
    def load(cls, path: StrPath, *, mmap: bool = False) -> LINE:
        """Read a model that `save` wrote, and verify all of it.

        Parameters
        ----------
        path : path
        mmap : bool, default False
            Map the file instead: the arrays are read-only, are read as they are used, and are
            shared between processes. Their values are then verified only when the model is saved,
            pickled or trained further, and nothing may overwrite the file in place, as `cp` does.

        Examples
        --------
        >>> LINE(8).fit(Graph.from_edges(["a", "b"], ["b", "c"])).save("path.model")
        >>> LINE.load("path.model").embedding_.shape
        (3, 8)
        """
        model = model_file.load(path, mmap)
        return with_model(cls(**vars(model.settings)), model)

    @property
    def embedding_(self) -> Vectors:
        return model_of(self).embedding

    @property
    def nodes_(self) -> NDArray[Any]:
        return model_of(self).ids.values

    @property
    def graph_(self) -> Graph:
        return model_of(self).graph

    @property
    def shares_(self) -> dict[tuple[str, str, str], float]:
        relations = data_of(self.graph_).relations
        return {r.key: r.share for r in relations if len(relations) > 1}

    @property
    def context_(self) -> Vectors | None:
        return model_of(self).context

    @property
    def loss_curve_(self) -> NDArray[np.float64]:
        return model_of(self).loss_curve

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


# For the rest of the package. These are functions so that LINE has no public names for them.


def settings_of(line: LINE) -> Settings:
    """The parameters, checked."""
    return Settings(**{name: getattr(line, name) for name in defaults()})


def model_of(line: LINE) -> Model:
    if not hasattr(line, "_model"):
        check_is_fitted(line)  # raises scikit-learn's error, but is too slow for every query
    return line._model


def with_model(line: LINE, model: Model) -> LINE:
    """Make the estimator fitted, and return it."""
    line._model = model
    line.__dict__.pop("feature_names_in_", None)
    line.n_features_in_, line._n_features_out = model.embedding.shape
    for name, value in parameters(model.options).items():
        if defaults().get(name) in ("auto", None):  # the fit chose it
            setattr(line, f"{name}_", value)
    return line
