"""The quality of LINE() with nothing set, on single graphs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linevec import LINE, Graph

from . import datasets, methods
from .datasets import Dataset
from .graphs import Files
from .report import Report, spread

Rows = Iterator[dict[str, Any]]
LINKED = ["blogcatalog", "cora", "facebook-pages", "ppi", "pubmed"]


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=TABLES, default=list(TABLES))
    add("--graphs", nargs="+", help="the data sets, in place of each table's own")
    add("--samples", type=float, default=1, help="times the default number of samples")
    add("--peers", nargs="*", choices=["released", *methods.PEERS], default=[], help="to run once")
    add("--baselines", type=Path, help="earlier scores: dataset, method, micro_f1 and link_auc")


def run(args: Namespace, report: Report) -> None:
    args.present = methods.available(args, report, args.peers)
    if args.baselines:
        report.say(f"A peer marked * was not run: its scores are from {args.baselines.name}.")
    for key in args.only:
        title, rows, names = TABLES[key]
        if found := datasets.find(args, report, args.graphs or names):
            report.table(title, rows(args, found))


def line(args: Namespace, seed: int, **settings: Any) -> LINE:
    return LINE(n_jobs=args.threads, random_state=seed, verbose=False, **settings)


def fits(args: Namespace, graph: Graph) -> list[Any]:
    samples = "auto"
    if args.samples != 1:
        samples = round(args.samples * line(args, 0).fit(graph).n_edge_samples_)
    return [line(args, s, n_edge_samples=samples).fit_transform(graph) for s in range(args.runs)]


def compare(
    args: Namespace, data: Dataset, graph: Graph, score: Callable[[Any], float], column: str
) -> dict[str, list[float]]:
    """Each method's scores on a graph, linevec's first."""
    scores = {"linevec": [score(vectors) for vectors in fits(args, graph)]}
    files = args.present and Files.of(graph, args.cache / data.name)
    for name, method in args.present.items():
        scores[name] = [score(method(files, 0).by_number(files))]
    if args.baselines:
        table = pd.read_csv(args.baselines, sep="\t").dropna(subset=column)
        table = table[(table.dataset == data.name) & ~table.method.isin(list(scores))]
        scores |= {f"{row['method']}*": [row[column]] for _, row in table.iterrows()}
    return scores


def with_mean(scored: Iterator[tuple[str, dict[str, Any]]]) -> Rows:
    def row(name: str, scores: dict[str, Any]) -> dict[str, Any]:
        ours, *theirs = map(np.mean, scores.values())
        lead = {"lead over the best": f"{ours - max(theirs):+.2f}"} if theirs else {}
        return {"graph": name, **{k: spread(each, np.mean) for k, each in scores.items()}, **lead}

    seen = []
    for name, scores in scored:
        seen.append(scores)
        yield row(name, scores)
    everywhere = [method for method in seen[0] if all(method in each for each in seen)]
    yield row("mean", {k: np.mean([each[k] for each in seen], axis=0) for k in everywhere})


def classes(args: Namespace, found: list[Dataset]) -> Rows:
    def scores(data: Dataset) -> dict[str, list[float]]:
        graph = data.graph()
        return compare(args, data, graph, partial(data.micro_f1, graph.nodes), "micro_f1")

    return with_mean((data.name, scores(data)) for data in found)


def links(args: Namespace, found: list[Dataset]) -> Rows:
    def scores(data: Dataset) -> dict[str, list[float]]:
        train, test = data.split()
        return compare(args, data, train, partial(datasets.link_auc, train, test), "link_auc")

    return with_mean((data.name, scores(data)) for data in found)


def by_seed(scores: Callable[..., dict[str, float]], args: Namespace, found: list[Dataset]) -> Rows:
    for data in found:
        table = pd.DataFrame([scores(args, data, seed) for seed in range(args.runs)])
        yield {"graph": data.name, **{name: spread(table[name], np.mean) for name in table}}


def direction(args: Namespace, data: Dataset, seed: int) -> dict[str, float]:
    graphs = {"undirected": data.graph(), "directed": data.graph(directed=True)}
    return {k: data.micro_f1(g.nodes, line(args, seed).fit_transform(g)) for k, g in graphs.items()}


def growth(data: Dataset, seed: int) -> tuple[Graph, Graph, pd.DataFrame, Any]:
    """The graph, it without a tenth of its vertices, their edges to the rest, and some of those."""
    graph, rng = data.graph(), np.random.default_rng(seed)
    matrix, nodes = graph.adjacency.tocoo(), graph.nodes
    new = rng.random(graph.n_nodes) < 0.1
    edges = pd.DataFrame({"source": nodes[matrix.row], "target": nodes[matrix.col]})
    edges["weight"] = matrix.data
    kept = edges[~new[matrix.row] & ~new[matrix.col] & (matrix.row <= matrix.col)]
    old = Graph.from_edges(kept.source, kept.target, kept.weight)
    taught = rng.choice(old.nodes, old.n_nodes // 10, replace=False)
    return graph, old, edges[new[matrix.row] & edges.target.isin(old.nodes)], taught


def transfer(data: Dataset, taught: Any, known: Any, tested: Any, vectors: Any) -> float:
    """Micro-F1 on the tested vertices, of a classifier that learned from the known vectors."""
    nodes, both = np.append(taught, tested), np.vstack([known, vectors])
    return data.micro_f1(nodes, both, train_nodes=taught.astype(str))


def new_vertices(args: Namespace, data: Dataset, seed: int) -> dict[str, float]:
    graph, old, edges, taught = growth(data, seed)
    whole, part = line(args, seed).fit(graph), line(args, seed).fit(old)
    ids, vectors = part.embed_new(edges.source, edges.target, edges.weight)
    neighbours = pd.DataFrame(part.vectors(edges.target) * edges[["weight"]].to_numpy())
    averaged = neighbours.groupby(edges.source.to_numpy()).sum().loc[ids].to_numpy()
    score = partial(transfer, data, taught, part.vectors(taught), ids)
    return {
        "trained in": transfer(data, taught, whole.vectors(taught), ids, whole.vectors(ids)),
        "embed_new": score(vectors),
        "neighbours' mean": score(averaged),
    }


def warm_start(args: Namespace, data: Dataset, seed: int) -> dict[str, float]:
    graph, old, edges, taught = growth(data, seed)
    tested, added = np.setdiff1d(old.nodes, taught), edges.source.unique()
    model = line(args, seed, warm_start=True).fit(old)
    score = partial(transfer, data, taught, model.vectors(taught))
    before = score(tested, model.vectors(tested))
    model.fit(graph)
    return {
        "before": before,
        "after": score(tested, model.vectors(tested)),
        "on the added vertices": score(added, model.vectors(added)),
    }


TABLES = {
    "classes": ("Micro-F1, %", classes, sorted([*LINKED, "dblp", "wiki", "wikipedia-pos"])),
    "links": ("Link AUC, %", links, LINKED),
    "direction": ("Micro-F1 of a directed graph, %", partial(by_seed, direction), ["wiki"]),
    "new": (
        "Micro-F1 on a tenth of the vertices, held out of training, %",
        partial(by_seed, new_vertices),
        ["blogcatalog", "facebook-pages"],
    ),
    "warm": (
        "Micro-F1 of an old classifier, across a warm start with a tenth more vertices, %",
        partial(by_seed, warm_start),
        ["blogcatalog", "facebook-pages"],
    ),
}
