"""The quality of LINE() with nothing set."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from linevec import LINE, Graph

from . import datasets, methods
from .datasets import Classifier, Dataset
from .graphs import Files
from .measure import alternate
from .report import Report, spread, verdict

Rows = Iterator[dict[str, Any]]
PEERS = ["reference", "deepwalk", "prone"]
LINKED = ["blogcatalog", "cora", "facebook-pages", "ppi", "pubmed"]


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--graphs", nargs="+", help="the data sets, in place of each table's own")


def run(args: Namespace, report: Report) -> None:
    datasets.name_scorer(args, report)
    for key in args.only:
        title, rows, names = TABLES[key]
        if found := datasets.find(args, report, args.graphs or names):
            report.table(title, rows(args, report, found))


def fits(args: Namespace, graph: Graph) -> list[LINE]:
    return [
        LINE(n_jobs=args.threads, random_state=seed, verbose=False).fit(graph)
        for seed in range(args.runs)
    ]


def micro_f1s(args: Namespace, data: Dataset, graph: Graph) -> list[float]:
    return data.micro_f1s(graph.nodes, [m.embedding_ for m in fits(args, graph)], args.threads)


def beside_peers(name: str, scores: list[float], peers: pd.Series, slack: float) -> dict[str, Any]:
    row = {"graph": name, "linevec": spread(scores, np.mean)}
    peers = peers.reindex(PEERS)
    if peers.isna().all():
        return row
    lead = np.mean(scores) - peers.max()
    return {**row, **peers, "lead over the best": verdict(f"{lead:+.2f}", lead >= -slack)}


def classes(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    ours, theirs = [], []
    for data in found:
        ours.append(micro_f1s(args, data, data.graph()))
        theirs.append(datasets.baselines(args, data.name).micro_f1.reindex(PEERS))
        yield beside_peers(data.name, ours[-1], theirs[-1], 0.5)
    peers = pd.DataFrame(theirs)
    yield {
        "graph": "mean",
        "linevec": spread(np.mean(ours, axis=0), np.mean),
        **peers.mean(),
        "lead over the best": f"{np.mean(ours) - peers.max(axis=1).mean():+.2f}",
    }


def links(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    for data in found:
        train, held = data.split()
        scores = [data.link_auc(held, m.nodes_, m.embedding_) for m in fits(args, train)]
        yield beside_peers(data.name, scores, datasets.baselines(args, data.name).link_auc, 0)


def direction(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    for data in found:
        scores = [micro_f1s(args, data, data.graph(directed)) for directed in (False, True)]
        yield change(data.name, ["undirected", "directed"], scores)


def change(name: str, columns: list[str], scores: Any) -> dict[str, Any]:
    """A row in which the second score may be up to 2 points below the first."""
    gain = np.mean(scores[1]) - np.mean(scores[0])
    cells = {column: spread(each, np.mean) for column, each in zip(columns, scores, strict=True)}
    return {"graph": name, **cells, "change": verdict(f"{gain:+.2f}", gain >= -2)}


def recommend(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    for data in found:
        plays = pd.read_csv(data.edges, sep="\t", names=["user", "item", "count"])
        held = np.random.default_rng(0).random(len(plays)) < 0.2
        train, test = plays[~held], plays[held & plays.user.isin(plays.user[~held])]
        users = test.user.unique()

        def precision(offers: pd.DataFrame, test: pd.DataFrame = test) -> float:
            return len(offers.merge(test, on=["user", "item"])) / (10 * test.user.nunique())

        graph = Graph.from_edges(train.user, train.item, np.log1p(train["count"]), bipartite=True)
        offered = (m.recommend(users, 10, side="source")[0].ravel() for m in fits(args, graph))
        ours = [precision(pd.DataFrame({"user": np.repeat(users, 10), "item": o})) for o in offered]
        top = train.item.value_counts().index[: 10 + train.user.value_counts().max()]
        pairs = pd.MultiIndex.from_product([users, top], names=["user", "item"])
        unplayed = pairs[~pairs.isin(pd.MultiIndex.from_frame(train[["user", "item"]]))]
        yield {
            "graph": data.name,
            "linevec": spread(ours, np.mean),
            "popularity": precision(unplayed.to_frame(index=False).groupby("user").head(10)),
        }


def growth(data: Dataset, seed: int) -> tuple[Graph, Graph, pd.DataFrame, pd.DataFrame]:
    """The graph; it without a tenth of its vertices; their edges to the rest; and the labels."""
    graph = data.graph()
    matrix, nodes = graph.adjacency.tocoo(), graph.nodes
    new = np.random.default_rng(seed).random(graph.n_nodes) < 0.1
    edges = pd.DataFrame({"source": nodes[matrix.row], "target": nodes[matrix.col]})
    edges["weight"] = matrix.data
    kept = edges[~new[matrix.row] & ~new[matrix.col] & (matrix.row <= matrix.col)]
    old = Graph.from_edges(kept.source, kept.target, kept.weight)
    truth = data.truth()
    truth.index = truth.index.astype(nodes.dtype)
    return graph, old, edges[new[matrix.row] & edges.target.isin(old.nodes)], truth


def teach(model: LINE, taught: pd.DataFrame) -> Classifier:
    return Classifier(model.vectors(taught.index), taught.to_numpy())


def new_vertices(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    def scores(data: Dataset, seed: int) -> tuple[float, float, float]:
        graph, old, edges, truth = growth(data, seed)
        taught = truth[truth.index.isin(old.nodes)].sample(frac=0.1, random_state=seed)
        settings = {"n_jobs": args.threads, "random_state": seed, "verbose": False}
        whole, part = LINE(**settings).fit(graph), LINE(**settings).fit(old)
        edges = edges[edges.source.isin(truth.index)]
        ids, vectors = part.embed_new(edges.source, edges.target, edges.weight)
        neighbours = pd.DataFrame(part.vectors(edges.target) * edges[["weight"]].to_numpy())
        averaged = neighbours.groupby(edges.source.to_numpy()).sum().loc[ids].to_numpy()
        wanted, classifier = truth.loc[ids].to_numpy(), teach(part, taught)
        return (
            teach(whole, taught).micro_f1(whole.vectors(ids), wanted),
            classifier.micro_f1(vectors, wanted),
            classifier.micro_f1(averaged, wanted),
        )

    for data in found:
        results = np.array([scores(data, seed) for seed in range(args.runs)]).T
        yield change(data.name, ["trained in", "embed_new", "neighbours' mean"], results)


def warm_start(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    def scores(data: Dataset, seed: int) -> tuple[float, float, float]:
        graph, old, edges, truth = growth(data, seed)
        known = truth[truth.index.isin(old.nodes)]
        taught = known.sample(frac=0.1, random_state=seed)
        tested, added = known.drop(taught.index), truth[truth.index.isin(edges.source)]
        model = LINE(warm_start=True, n_jobs=args.threads, random_state=seed, verbose=False)
        classifier = teach(model.fit(old), taught)

        def score(on: pd.DataFrame) -> float:
            return classifier.micro_f1(model.vectors(on.index), on.to_numpy())

        before = score(tested)
        model.fit(graph)
        return before, score(tested), score(added)

    for data in found:
        results = np.array([scores(data, seed) for seed in range(args.runs)]).T
        yield change(data.name, ["before", "after", "on the added vertices"], results)


def fit_time(args: Namespace, report: Report, found: list[Dataset]) -> Rows:
    present = methods.available(args, report, ["linevec", "prone"])
    for data in found:
        files = Files.of(data.graph(), args.cache / data.name)
        results = alternate({name: partial(m, files) for name, m in present.items()}, args.runs)
        seconds = {name: [each.training for each in runs] for name, runs in results.items()}
        row = {"graph": data.name, **{name: spread(each) for name, each in seconds.items()}}
        if "prone" in seconds:
            ratio = np.median(seconds["linevec"]) / np.median(seconds["prone"])
            row["share of ProNE's"] = verdict(f"{ratio:.2f}", ratio <= 1)
        yield row


TABLES = {
    "classes": ("Micro-F1, %", classes, sorted([*LINKED, "dblp", "wiki", "wikipedia-pos"])),
    "links": ("Link AUC, %", links, LINKED),
    "direction": ("Micro-F1 of a directed graph, %", direction, ["wiki"]),
    "recommend": ("Precision@10, with a fifth of the plays held out", recommend, ["lastfm-plays"]),
    "time": ("Seconds to fit", fit_time, ["blogcatalog", "facebook-pages", "dblp"]),
    "new": (
        "Micro-F1 on a tenth of the vertices, held out of training, %",
        new_vertices,
        ["blogcatalog", "facebook-pages"],
    ),
    "warm": (
        "Micro-F1 of an old classifier, across a warm start with a tenth more vertices, %",
        warm_start,
        ["blogcatalog", "facebook-pages"],
    ),
}
