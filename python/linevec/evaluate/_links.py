"""Link prediction: do held-out edges outscore pairs that are not edges?"""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.metrics import roc_auc_score
from sklearn.utils import gen_batches

from .._graph.graph import Graph
from .._native.checks import check_count
from ._inputs import Embedding, as_embedding, generator
from ._rank import top_rows

if TYPE_CHECKING:
    from .._model.model import Model

_Rows = NDArray[np.int64]
_NON_EDGES = 50_000  # the fewest pairs drawn, so that the draw adds little noise to a small test


def link_prediction(
    embedding: Any,
    train: Graph,
    test: Any,
    *,
    k: int = 10,
    max_queries: int = 2000,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> pd.DataFrame:
    """Score how well an embedding of `train` finds the held-out edges `test`.

    Parameters
    ----------
    embedding : fitted LINE or (ids, vectors)
        Trained on `train` alone. A LINE that has seen test edges is refused.
    train : Graph
    test : DataFrame with columns `source` and `target`
        As `split_edges` returns them.
    k : int, default 10
    max_queries : int, default 2000
        Precision is averaged over the vertices with a test edge (its source, if the graph is
        directed or bipartite), or over a random sample of this many.
    n_jobs : int, optional
        Threads for the model's searches; every usable core by default.
    random_state : int, RandomState or None, default 0

    Returns
    -------
    DataFrame
        Rows "model" (a LINE's `score_edges` and `recommend`), "cosine" and "popularity" (numbers
        of neighbours). `auc` sets the test edges against uniformly random non-edges, and
        `auc_matched` against non-edges between the test edges' own ends, where degree is little
        help. `precision@k` is the share of a vertex's top k new neighbours that are test edges.
    """
    check_count("k", k)
    check_count("max_queries", max_queries)
    if not isinstance(train, Graph):
        raise TypeError(f"train must be a Graph, as from split_edges, got {type(train).__name__}")
    found = as_embedding(embedding)
    task = _Task(train, test)
    _refuse_leak(train, test, "train")
    methods: dict[str, _ByModel | _ByCosine | _ByPopularity] = {}
    if found.model is not None:
        _refuse_leak(found.model.graph, test, "the graph that the model was fitted on")
        methods["model"] = _ByModel(task, found.model, n_jobs)
    methods |= {"cosine": _ByCosine(task, found), "popularity": _ByPopularity(task)}

    rng = generator(random_state)
    against = {"auc": task.random_non_edges(rng), "auc_matched": task.matched_non_edges(rng)}
    queries = np.sort(rng.permutation(task.queries)[:max_queries])
    table: dict[str, dict[str, float]] = {}
    for name, method in methods.items():
        true = method.score(task.source, task.target)
        table[name] = {
            column: _auc(true, method.score(*pairs)) if len(pairs[0]) else np.nan
            for column, pairs in against.items()
        }
        top = method.top(queries, min(k, train.n_nodes))
        asker, place = np.nonzero(top >= 0)
        hits = _has(task.held, queries[asker], top[asker, place]).sum()
        table[name][f"precision@{k}"] = hits / (k * len(queries))
    return pd.DataFrame.from_dict(table, orient="index").rename_axis("score")


class _Task:
    """A split, in rows of the training graph."""

    def __init__(self, train: Graph, test: Any) -> None:
        self.ids, self.n = train._ids, train.n_nodes
        self.source = self.ids.rows(test["source"], "source")
        self.target = self.ids.rows(test["target"], "target")
        if not len(self.source):
            raise ValueError("test has no edges")
        self.symmetric = not (train.directed or train.bipartite)
        self.known = train.adjacency.astype(bool)
        held = self._matrix(self.source, self.target)
        self.held = held + held.T if self.symmetric else held
        self.queries = np.flatnonzero(np.diff(self.held.indptr))

    def _matrix(self, source: _Rows, target: _Rows) -> csr_array:
        return csr_array((np.ones(len(source), bool), (source, target)), shape=(self.n, self.n))

    def banned(self, queries: _Rows) -> csr_array:
        """For each query, the vertices not to suggest: its neighbours and itself."""
        return (self.known + self._matrix(queries, queries))[queries]

    def random_non_edges(self, rng: np.random.Generator) -> tuple[_Rows, _Rows]:
        size, left = max(len(self.source), _NON_EDGES), self.ids.left
        return self._absent(rng.integers(0, left or self.n, size), rng.integers(left, self.n, size))

    def matched_non_edges(self, rng: np.random.Generator) -> tuple[_Rows, _Rows]:
        size, ends = max(len(self.source), _NON_EDGES), [self.source, self.target]
        if self.symmetric:
            ends = [np.concatenate(ends)] * 2
        return self._absent(rng.choice(ends[0], size), rng.choice(ends[1], size))

    def _absent(self, source: _Rows, target: _Rows) -> tuple[_Rows, _Rows]:
        edge = _has(self.known, source, target) | _has(self.held, source, target)
        absent = ~edge & (source != target)
        return source[absent], target[absent]


class _ByModel:
    def __init__(self, task: _Task, model: Model, n_jobs: int | None) -> None:
        self._ids, self._model, self._n_jobs = task.ids, model, n_jobs

    def score(self, source: _Rows, target: _Rows) -> NDArray[Any]:
        nodes = self._ids.values
        return self._model.score_edges(nodes[source], nodes[target], "source", self._n_jobs)

    def top(self, queries: _Rows, k: int) -> _Rows:
        asking = self._ids.values[queries]
        ids, scores = self._model.recommend(asking, k, side="source", n_jobs=self._n_jobs)
        rows = self._ids.find(ids.ravel(), "target").reshape(ids.shape)
        return np.where(np.isfinite(scores), rows, -1)


class _ByCosine:
    def __init__(self, task: _Task, found: Embedding) -> None:
        self._task = task
        nodes, left = task.ids.values, task.ids.left
        if np.array_equal(found.ids.values, nodes):  # plain ids have no sides, but keep the order
            self._unit = found.unit(slice(None))
        else:
            sides = found.ids.rows(nodes[:left], "source"), found.ids.rows(nodes[left:], "target")
            self._unit = found.unit(np.concatenate(sides))

    def score(self, source: _Rows, target: _Rows) -> NDArray[Any]:
        pairs = ((source[batch], target[batch]) for batch in gen_batches(len(source), 4096))
        return np.concatenate([(self._unit[u] * self._unit[v]).sum(axis=1) for u, v in pairs])

    def top(self, queries: _Rows, k: int) -> _Rows:
        left = self._task.ids.left
        banned = self._task.banned(queries)[:, left:]
        top = top_rows(self._unit[queries], self._unit[left:], banned, k)
        return np.where(top >= 0, top + left, -1)


class _ByPopularity:
    def __init__(self, task: _Task) -> None:
        self._task = task
        self._out = np.diff(task.known.indptr).astype(float)
        self._in = np.bincount(task.known.indices, minlength=task.n).astype(float)

    def score(self, source: _Rows, target: _Rows) -> NDArray[Any]:
        return np.asarray(self._out[source] * self._in[target])

    def top(self, queries: _Rows, k: int) -> _Rows:
        left = self._task.ids.left
        enough = k + 1 + int(self._out[queries].max())
        best = left + np.argsort(-self._in[left:], kind="stable")[:enough]
        merit = -np.arange(len(best), dtype=float)[:, None]
        top = top_rows(np.ones((len(queries), 1)), merit, self._task.banned(queries)[:, best], k)
        return np.where(top >= 0, best[top], -1)


def _has(matrix: csr_array, source: _Rows, target: _Rows) -> NDArray[np.bool_]:
    """Whether each pair is an entry. SciPy's own look-up may scan a hub's whole row for each."""
    entries, n = matrix.tocoo(), np.int64(matrix.shape[1])
    keys = np.sort(np.append(entries.row.astype(np.int64) * n + entries.col, n * n), kind="stable")
    wanted = source * n + target
    return np.asarray(keys[np.searchsorted(keys, wanted)] == wanted)


def _refuse_leak(graph: Graph, test: Any, name: str) -> None:
    source = graph._ids.rows(test["source"], "source")
    target = graph._ids.rows(test["target"], "target")
    leaked = _has(graph.adjacency, source, target).sum()
    if leaked:
        raise ValueError(
            f"{leaked:,} of the {len(source):,} test edges are in {name}, which would inflate the "
            "scores: call split_edges first, and fit on the graph that it returns"
        )


def _auc(true: NDArray[Any], false: NDArray[Any]) -> float:
    scores = np.nan_to_num(np.concatenate([true, false]), nan=-1e30, neginf=-1e30)
    return float(roc_auc_score(np.arange(len(scores)) < len(true), scores))
