"""Default fits of graphs with heavy, dense or one-way parts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from linevec import Graph

from . import datasets
from .quality import line
from .report import Report, spread

Rows = Iterator[dict[str, Any]]
TABLES = ["beside", "narrow", "direction"]


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=TABLES, default=TABLES)
    add("--graph", default="cora", help="the data set that other parts are put beside")
    add("--directed", nargs="*", type=Path, default=[], help="edge lists, for the direction table")


def run(args: Namespace, report: Report) -> None:
    for data in datasets.find(args, report, [args.graph]):
        graph = data.graph()
        if "beside" in args.only:
            report.table(f"Hit@10 on {data.name}, over that of it alone", beside(args, graph))
        if "narrow" in args.only:
            report.table(f"Distinct points of {data.name}, %", narrow(args, graph))
    if "direction" in args.only and args.directed:
        rows = (direction(args, path) for path in args.directed)
        report.table("Held-out one-way edges that score above their reverse, %", rows)


def hold_out(matrix: Any) -> tuple[Any, Any]:
    """The entries' ends, with a tenth apart. Those are between vertices that the rest have."""
    edges = np.random.default_rng(0).permutation(np.transpose(matrix.nonzero()))
    test, train = np.split(edges, [len(edges) // 10])
    return train, test[np.isin(test, train).all(axis=1)]


def beside(args: Namespace, graph: Graph) -> Rows:
    train, test = hold_out(sparse.triu(graph.adjacency, 1))
    n = graph.n_nodes
    clique = n + np.c_[np.triu_indices(round(1000 * args.size), 1)]
    payments = np.c_[np.arange(n), np.full(n, n)]

    def hits(more: Any, weight: float) -> Any:
        weights = np.r_[np.ones(len(train)), np.full(len(more), weight)]
        whole = Graph.from_edges(*np.r_[train, more].T, weights)
        offers = (line(args, seed).fit(whole).recommend(test[:, 0])[0] for seed in range(args.runs))
        return np.array([(each == test[:, 1:]).any(axis=1).mean() for each in offers])

    alone = hits(train[:0], 1).mean()
    for name, more, weight in (
        ("a copy 100 times as heavy", train + n, 100),
        ("a copy a million times as heavy", train + n, 1e6),
        ("a clique", clique, 1),
        ("one edge a billion times as heavy", train[:1] + n, 1e9),
        ("a payee whom everyone pays 5,000", payments, 5000),
    ):
        yield {"with": name, "ratio": spread(hits(more, weight) / alone, np.mean)}


def narrow(args: Namespace, graph: Graph) -> Rows:
    for width in 2, 3, 4:
        fits = (line(args, seed, n_components=width).fit(graph) for seed in range(args.runs))
        counts = [len(np.unique(model.embedding_.round(4), axis=0)) for model in fits]
        yield {
            "columns": width,
            "distinct": spread(100 * np.divide(counts, graph.n_nodes), np.mean),
        }


def direction(args: Namespace, path: Path) -> dict[str, Any]:
    matrix = Graph.read(path, directed=True, bipartite=False, verbose=False).adjacency
    train, test = hold_out(matrix)
    source, target = test[matrix[test[:, 1], test[:, 0]] == 0].T

    def right(forward: Any, backward: Any) -> float:
        return 50 + 50 * np.sign(forward - backward).mean()  # a tie counts half

    graph = Graph.from_edges(*train.T, directed=True)
    scorers = (line(args, seed).fit(graph).score_edges for seed in range(args.runs))
    ours = [right(score(source, target), score(target, source)) for score in scorers]
    arrivals = np.bincount(train[:, 1], minlength=matrix.shape[0])
    return {
        "graph": "/".join(path.parts[-2:]),
        "linevec": spread(ours, np.mean),
        "in-degree": right(arrivals[target], arrivals[source]),
    }
