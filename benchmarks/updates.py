"""Models that are kept up to date, by partial_fit or by warm starts, beside fresh fits."""

import copy
import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from linevec import LINE, Graph, evaluate

from . import datasets, graphs
from .datasets import Dataset
from .programs import timed
from .quality import by_seed, line, transfer
from .report import Report, spread
from .tables import split_choices

Rows = Iterator[dict[str, Any]]
TABLES = ["recommend", "warm", "classes", "time"]
DAYS = 20


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=TABLES, default=TABLES)
    add("--tables", type=Path, help="as for the part `tables`")
    add("--graphs", nargs="+", default=["blogcatalog", "facebook-pages"], help="to classify")


def run(args: Namespace, report: Report) -> None:
    for key, title, keep_up in (
        ("recommend", f"NDCG@10 after half of the rows and {DAYS} updates, %", updated),
        ("warm", f"NDCG@10 after {DAYS} warm starts on the same rows, %", restarted),
    ):
        if key in args.only and args.tables:
            report.table(title, recommend(args, keep_up))
    if "classes" in args.only and (found := datasets.find(args, report, args.graphs)):
        title = f"Micro-F1 across {DAYS} updates that double the edges, %"
        report.table(title, by_seed(classes, args, found))
    if "time" in args.only:
        report.table("Seconds for a fit, and for 1% more edges", [seconds(args)])


def by_day(model: LINE, rows: pd.DataFrame, **kind: bool) -> Iterator[LINE]:
    """The model after a fit of half of the rows, and after each update with some of the rest."""
    first, rest = np.array_split(np.arange(len(rows)), 2)
    for some in first, *np.array_split(rest, DAYS):
        yield model.partial_fit(Graph.from_edges(*(rows[c].iloc[some] for c in rows), **kind))


def updated(fresh: LINE, rows: pd.DataFrame) -> LINE:
    *_, model = by_day(LINE(**fresh.get_params()), rows, bipartite=True)
    return model


def restarted(fresh: LINE, _: pd.DataFrame) -> LINE:
    model = copy.copy(fresh).set_params(warm_start=True)
    for _ in range(DAYS):
        model.fit(fresh.graph_)
    return model


def recommend(args: Namespace, keep_up: Any) -> Rows:
    for path in sorted(args.tables.glob("*/about.json")):
        if relation := json.loads(path.read_text("utf-8")).get("recommend"):
            file = path.with_name(f"{relation}.tsv.gz")
            kept, held = split_choices(pd.read_csv(file, sep="\t", names=["source", "target"]))
            graph = Graph.from_edges(kept.source, kept.target, bipartite=True)
            score = partial(ndcg, evaluate.new_edges(graph, held.source, held.target))
            models = [line(args, seed).fit(graph) for seed in range(args.runs)]
            rows = kept.sample(frac=1, random_state=0)
            fresh, after = [score(m) for m in models], [score(keep_up(m, rows)) for m in models]
            yield {
                "data": path.parent.name,
                "fresh": spread(fresh, np.mean),
                "kept up": spread(after, np.mean),
                "ratio": np.mean(after) / np.mean(fresh),
            }


def ndcg(test: pd.DataFrame, model: LINE) -> float:
    users = model.nodes_[model.graph_.sides == "source"]
    offers = model.recommend(users, side="source")[0]
    return 100 * evaluate.score_rankings(test, users, offers)["ndcg"].item()


def classes(args: Namespace, data: Dataset, seed: int) -> dict[str, float]:
    graph, rng = data.graph(), np.random.default_rng(seed)
    edges = sparse.triu(graph.adjacency, format="coo")
    rows = pd.DataFrame({0: graph.nodes[edges.row], 1: graph.nodes[edges.col], 2: edges.data})
    days = by_day(line(args, seed), rows.sample(frac=1, random_state=seed))
    first = copy.copy(next(days))
    *_, last = days
    taught, tested = np.split(rng.permutation(first.nodes_), [len(first.nodes_) // 10])

    def score(teacher: LINE, model: LINE) -> float:
        return transfer(data, taught, teacher.vectors(taught), tested, model.vectors(tested))

    fresh = line(args, seed).fit(graph)
    return {
        "first day": score(first, first),
        "its classifier on the last day": score(first, last),
        "a new classifier then": score(last, last),
        "a fresh fit": score(fresh, fresh),
    }


def seconds(args: Namespace) -> dict[str, Any]:
    ends = graphs.power_law(args.cache, *graphs.scaled(*graphs.SIZES["large"], args.size))
    new, old = np.split(ends, [ends.shape[1] // 100], axis=1)
    model, fit = timed(line(args, 0).fit, Graph.from_edges(*old))
    more = Graph.from_edges(*new)
    update = [timed(copy.copy(model).partial_fit, more)[1] for _ in range(args.runs)]
    return {
        "vertices": len(model.nodes_),
        "fit": fit,
        "partial_fit": spread(update),
        "ratio": np.median(update) / fit,
    }
