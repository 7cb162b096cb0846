"""Data of several relations: recommending beside ALS, and attributes beside SGC."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfTransformer

from linevec import LINE, Graph, evaluate

from . import methods
from .datasets import Dataset
from .graphs import Files
from .programs import WIDTH, timed
from .report import Report, spread

Rows = Iterator[dict[str, Any]]
Key = tuple[str, str, str]
Tables = dict[Key, pd.DataFrame]
ALS = [
    {"factors": factors, "regularization": penalty, "alpha": alpha}
    for factors, (penalty, alpha) in product([32, 128], [(30, 3), (30, 5), (100, 30)])
]
SGC_DEPTH = 8  # the greatest tried


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = (
        "a folder of NAME/SOURCE.RELATION.TARGET.tsv.gz, and NAME/about.json, which names the "
        "relation to `recommend`, or the type to `classify` by NAME/labels.tsv.gz"
    )
    add("--tables", type=Path, required=True, help=text)
    add("--only", nargs="+", help="the data sets (default: all)")


def run(args: Namespace, report: Report) -> None:
    report.say("A tuned peer has the best of its settings on the test set. linevec has defaults.")
    als = methods.available(args, report, ["als"]).get("als")
    for folder, about, tables in data_sets(args):
        if "recommend" in about:
            rows = recommend(args, tables, tuple(about["recommend"].split(".")), als)
            report.table(f"{folder.name}: with a fifth of each user's choices held out, %", rows)
        else:
            labelled = Dataset(folder.name, folder, folder / "labels.tsv.gz")
            rows = classify(args, tables, about["classify"], labelled)
            report.table(f"{folder.name}: with a tenth labelled, %", rows)


def data_sets(args: Namespace) -> Iterator[tuple[Path, dict[str, Any], Tables]]:
    for path in sorted(args.tables.glob("*/about.json")):
        if args.only and path.parent.name not in args.only:
            continue
        tables = {
            tuple(file.name.split(".")[:3]): pd.read_csv(file, sep="\t", names=["source", "target"])
            for file in sorted(path.parent.glob("*.*.*.tsv.gz"))
        }
        yield path.parent, json.loads(path.read_text("utf-8")), tables


def fits(args: Namespace, graph: Graph) -> tuple[list[LINE], list[float]]:
    models = [LINE(n_jobs=args.threads, random_state=s, verbose=False) for s in range(args.runs)]
    return models, [timed(model.fit, graph)[1] for model in models]


def split_choices(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows to keep, and a fifth of each user's to hold out."""
    rows = table.iloc[np.random.default_rng(0).permutation(len(table))]
    by_user = rows.groupby("source").source
    held = by_user.cumcount() >= 0.8 * by_user.transform("size")
    return rows[~held], rows[held]


def recommend(args: Namespace, tables: Tables, key: Key, als: Any) -> Rows:
    kept, held = split_choices(tables[key])
    train = Graph.from_edges(kept.source, kept.target, bipartite=True)
    test = evaluate.new_edges(train, held.source, held.target)
    n_users = kept.source.nunique()
    users, items = np.split(train.nodes, [n_users])
    known = train.adjacency[:n_users, n_users:]

    def row(name: str, offers: list[Any], seconds: list[float]) -> dict[str, Any]:
        scores = pd.concat(100 * evaluate.score_rankings(test, users, each) for each in offers)
        cells = {f"{measure}@10": spread(scores[measure], np.mean) for measure in scores}
        return {"method": name, **cells, "seconds": spread(seconds) if seconds else ""}

    def best(scores: Any) -> Any:
        scores[known.nonzero()] = -np.inf
        return items[np.argsort(-scores, axis=1, kind="stable")[:, :10]]

    models, seconds = fits(args, train)
    yield row("linevec", [m.recommend(users, side="source")[0] for m in models], seconds)
    models, seconds = fits(args, Graph.from_relations(tables | {key: kept}))
    how = {"side": key[0], "relation": key}
    yield row("linevec, all relations", [m.recommend(users, **how)[0] for m in models], seconds)
    yield row("popularity", [best(np.tile(known.sum(axis=0), (n_users, 1)))], [])
    if als:
        files = Files.of(train, args.cache / "choices")

        def tried(settings: dict[str, Any]) -> dict[str, Any]:
            result = als(files, 0, **settings)
            offers = best(result.vectors[:n_users] @ result.vectors[n_users:].T)
            name = ", ".join(f"{name} {value}" for name, value in settings.items())
            return row(f"ALS, {name or 'defaults'}", [offers], [result.training])

        yield tried({})
        yield max(map(tried, ALS), key=lambda each: float(each["ndcg@10"]))


def classify(args: Namespace, tables: Tables, side: str, labelled: Dataset) -> Rows:
    """The relations that lead to the labelled type are links, and the others attributes."""
    links = {key: table for key, table in tables.items() if key[2] == side}
    for name, chosen in ("linevec, without attributes", links), ("linevec", tables):
        if not chosen:
            continue
        graph = Graph.from_relations(chosen)
        (models, seconds), ours = fits(args, graph), graph.sides == side
        scores = [labelled.micro_f1(graph.nodes[ours], m.embedding_[ours]) for m in models]
        yield {"method": name, "Micro-F1": spread(scores, np.mean), "seconds": spread(seconds)}

    attributes = [key[2] for key in tables if key not in links]
    rest, matrix = ~np.isin(graph.sides, attributes), graph.adjacency.astype(bool).astype(float)
    counts, joined = matrix[rest][:, ~rest], matrix[rest][:, rest]
    if not counts[ours[rest]].nnz:  # the type takes the attributes of its neighbours
        counts += sparse.diags_array(1.0 * ours[rest]) @ joined @ counts
    weighed = TfidfTransformer().fit_transform(counts)
    x = TruncatedSVD(min(WIDTH, counts.shape[1] - 1), random_state=0).fit_transform(weighed)
    joined += sparse.eye_array(len(x))
    scale, scores = joined.sum(axis=1)[:, None] ** -0.5, []
    for _ in range(1 + SGC_DEPTH):
        scores.append(labelled.micro_f1(graph.nodes[ours], x[ours[rest]]))
        x = scale * (joined @ (scale * x))
    yield {"method": "attributes alone", "Micro-F1": scores[0]}
    yield {"method": f"SGC, depth {1 + np.argmax(scores[1:])}", "Micro-F1": max(scores[1:])}
