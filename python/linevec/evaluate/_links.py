"""Link prediction: do held-out edges outscore pairs that are not edges?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import gen_batches

from .._graph.data import GraphData
from .._graph.graph import Graph, data_of
from .._graph.ids import Ids
from .._model.asking import Asked, ask
from .._model.model import Model
from .._model.recommend import recommend, score_edges
from .._model.similar import nearest
from .._native import check_count
from . import _edges
from ._inputs import Embedding, as_embedding, check_test, check_train, generator
from ._rank import Rows, best_allowed
from ._rankings import check_cuts, score_hits

# As many pairs are drawn as there are test edges, within these bounds. At the lower one the draw
# moves an AUC by about 0.001.
_NON_EDGES = 50_000, 200_000


def link_prediction(
    embedding: Any,
    train: Graph,
    test: Any,
    *,
    k: int | Sequence[int] = 10,
    relation: Any = None,
    max_queries: int = 2000,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Score how well an embedding of `train` finds the held-out edges `test`.

    Parameters
    ----------
    embedding : fitted LINE or (ids, vectors)
        Trained on `train` alone. A LINE that has seen test edges is refused; plain vectors cannot
        be checked.
    train : Graph
    test : DataFrame with columns `source` and `target`
        As `split_edges`, `split_by_time` and `new_edges` return them.
    k : int or sequence of ints, default 10
        The lengths of the lists to score.
    relation : str, optional
        In a graph of several relations, the one that `test` belongs to.
    max_queries : int, default 2000
        Lists are scored for the vertices with a test edge (its source, if the graph is directed
        or bipartite), or for a random sample of this many.
    n_jobs : int, optional
        Threads for the searches; every usable core by default.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    DataFrame
        Rows "model" (a LINE's `score_edges` and `recommend`), "cosine" and "popularity" (numbers
        of neighbours). `auc` sets the test edges against uniformly random non-edges, and
        `auc_matched` against non-edges between the test edges' own ends, where degree is little
        help. `precision@k`, `recall@k` and `ndcg@k` score each vertex's top k new neighbours, as
        `score_rankings` does. A vertex with two test edges cannot pass a precision of 0.2 at
        k = 10, so read it beside the row "popularity".

    Examples
    --------
    >>> import networkx as nx
    >>> from linevec import LINE, evaluate
    >>> train, test = evaluate.split_edges(nx.ring_of_cliques(8, 6))
    >>> table = evaluate.link_prediction(LINE(16, random_state=0).fit(train), train, test, k=5)
    >>> table.columns.tolist()
    ['auc', 'auc_matched', 'precision@5', 'recall@5', 'ndcg@5']
    >>> bool(table.loc["model", "auc"] > table.loc["popularity", "auc"])
    True
    """
    cuts = check_cuts(k)
    check_count("max_queries", max_queries)
    task = _Task(check_train(train), test, relation)
    found = as_embedding(embedding)
    task.refuse_leak("train")
    methods: dict[str, _ByModel | _ByCosine | _ByPopularity] = {}
    if found.model is not None:
        if found.model.graph is not train:
            fitted = _Task(data_of(found.model.graph), test, relation)
            fitted.refuse_leak("the graph that the model was fitted on")
        methods["model"] = _ByModel(task, found.model, relation, n_jobs)
    methods |= {"cosine": _ByCosine(task, found, n_jobs), "popularity": _ByPopularity(task)}

    rng = generator(random_state)
    against = {"auc": task.random_non_edges(rng), "auc_matched": task.matched_non_edges(rng)}
    queries = np.sort(rng.permutation(np.flatnonzero(np.diff(task.held.indptr)))[:max_queries])
    wanted, n = task.held[queries], task.n
    wanted_keys = _edges.sources_of(wanted) * np.int64(n) + wanted.indices
    table: dict[str, dict[str, float]] = {}
    for name, method in methods.items():
        true = method.score(task.source, task.target)
        table[name] = {
            column: _auc(true, method.score(*pairs)) if len(pairs[0]) else np.nan
            for column, pairs in against.items()
        }
        top = method.top(queries, min(max(cuts), n))
        hits = (top >= 0) & np.isin(np.arange(len(top))[:, None] * n + top, wanted_keys)
        scores = score_hits(hits, np.diff(wanted.indptr), cuts).unstack()
        table[name] |= {f"{measure}@{cut}": value for (measure, cut), value in scores.items()}
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("score")


class _Task:
    """A split, in rows of the training graph."""

    def __init__(self, data: GraphData, test: Any, which: Any) -> None:
        self.ids, self.n, self.relation = data.ids, len(data.ids), data.relation(which)
        sides = self.relation.source, self.relation.target
        self.source, self.target = map(self.ids.rows, check_test(test), sides, strict=True)
        self.sources, self.targets = map(self.ids.span, sides)
        self.symmetric = _edges.is_symmetric(data, self.relation)
        self.known = _edges.edges_of(data, self.relation)
        self.listed = _edges.pairs(self.source, self.target, self.n)
        self.held = self.listed + self.listed.T if self.symmetric else self.listed

    def refuse_leak(self, name: str) -> None:
        if leaked := self.listed.multiply(self.known).nnz:
            raise ValueError(
                f"{leaked:,} of the {self.listed.nnz:,} test edges are in {name}, which would "
                "inflate the scores: call split_edges first, and fit on the graph that it returns"
            )

    def best_new(self, search: Any, queries: Rows, k: int) -> Rows:
        """`best_allowed` among the targets, leaving out each query's neighbours and itself."""
        banned = self.known[queries] + _edges.pairs(queries, queries, self.n)[queries]
        top = best_allowed(search, banned[:, self.targets.start : self.targets.stop], k)
        return np.where(top >= 0, top + self.targets.start, -1)

    def random_non_edges(self, rng: np.random.Generator) -> tuple[Rows, Rows]:
        size, spans = np.clip(len(self.source), *_NON_EDGES), (self.sources, self.targets)
        return self._absent(*(rng.integers(span.start, span.stop, size) for span in spans))

    def matched_non_edges(self, rng: np.random.Generator) -> tuple[Rows, Rows]:
        size, ends = np.clip(len(self.source), *_NON_EDGES), [self.source, self.target]
        if self.symmetric:
            ends = [np.concatenate(ends)] * 2
        return self._absent(rng.choice(ends[0], size), rng.choice(ends[1], size))

    def _absent(self, source: Rows, target: Rows) -> tuple[Rows, Rows]:
        """Those of the pairs that are neither edges nor loops, each as often as it was drawn."""
        drawn = _edges.pairs(source, target, self.n, (source != target).astype(np.int32))
        left = (drawn - drawn.multiply(self.known) - drawn.multiply(self.held)).tocoo()
        return left.row.repeat(left.data), left.col.repeat(left.data)


class _ByModel:
    def __init__(self, task: _Task, model: Model, relation: Any, n_jobs: int | None) -> None:
        self._task, self._model, self._relation, self._n_jobs = task, model, relation, n_jobs

    def _ask(self, rows: Rows) -> Asked:
        task, data = self._task, data_of(self._model.graph)
        side = task.relation.source if data.ids.types else None
        return ask(data, task.ids.values[rows], side, self._relation, Ids.rows)

    def score(self, source: Rows, target: Rows) -> NDArray[Any]:
        targets = self._task.ids.values[target]
        return score_edges(self._model, self._ask(source), targets, Ids.rows, self._n_jobs)

    def top(self, queries: Rows, k: int) -> Rows:
        rows = recommend(self._model, self._ask(queries), k, None, self._n_jobs).rows
        filled = rows >= 0
        offered = self._model.ids.values[rows[filled]]
        rows[filled] = self._task.ids.find(offered, self._task.relation.target)
        return rows.astype(np.int64)


class _ByCosine:
    def __init__(self, task: _Task, found: Embedding, n_jobs: int | None) -> None:
        self._task, self._n_jobs, ids = task, n_jobs, task.ids
        if found.ids is ids or np.array_equal(found.ids.values, ids.values):
            self._unit = found.unit(slice(None))  # plain ids have no types, but keep the order
            return
        self._unit = np.zeros((task.n, found.vectors.shape[1]), np.float32)
        for side in {task.relation.source, task.relation.target}:
            rows = found.ids.rows(ids.of(side).values, side if found.ids.types else None)
            self._unit[ids.span(side)] = found.unit(rows)

    def score(self, source: Rows, target: Rows) -> NDArray[Any]:
        rows = self._unit.take
        pairs = ((source[batch], target[batch]) for batch in gen_batches(len(source), 512))
        return np.concatenate([np.vecdot(rows(u, axis=0), rows(v, axis=0)) for u, v in pairs])

    def top(self, queries: Rows, k: int) -> Rows:
        targets = self._unit[self._task.targets.start : self._task.targets.stop]

        def search(some: Rows, count: int) -> Rows:
            return nearest(targets, self._unit[queries[some]], count, self._n_jobs, unit=True).rows

        return self._task.best_new(search, queries, k)


class _ByPopularity:
    def __init__(self, task: _Task) -> None:
        self._task = task
        self._out = np.diff(task.known.indptr).astype(float)
        self._in = self._out if task.symmetric else np.bincount(task.known.indices, None, task.n)

    def score(self, source: Rows, target: Rows) -> NDArray[Any]:
        return np.asarray(self._out[source] * self._in[target])

    def top(self, queries: Rows, k: int) -> Rows:
        targets = self._task.targets
        ranking = np.argsort(-self._in[targets.start : targets.stop], kind="stable")

        def search(some: Rows, count: int) -> Rows:
            return np.tile(ranking[:count], (len(some), 1))

        return self._task.best_new(search, queries, k)


def _auc(true: NDArray[Any], false: NDArray[Any]) -> float:
    """The chance that a true pair outscores a false one, a tie counting half."""
    true, false = (np.sort(np.where(np.isnan(each), -np.inf, each)) for each in (true, false))
    beaten = np.searchsorted(true, false, "left") + np.searchsorted(true, false, "right")
    return float(1 - beaten.mean() / (2 * len(true)))
