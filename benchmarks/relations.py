"""What several relations cost, and what they give to the vertices that have few edges."""

import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression

from linevec import LINE, Graph, evaluate

from .datasets import Dataset
from .measure import alternate, measured
from .programs import timed
from .report import Report, figure, spread
from .tables import Key, Rows, Tables, data_sets, fits, split_choices
from .tables import arguments as table_arguments

SIZES = {"user": 200_000, "item": 100_000, "tag": 20_000}  # for 2 million rows a relation
SCHEMAS = {
    "three relations": [("user", "buys", "item"), ("user", "knows", "user"), ("item", "is", "tag")],
    "two between the same types": [("user", "buys", "item"), ("user", "views", "item")],
}


def arguments(parser: ArgumentParser) -> None:
    table_arguments(parser)
    parser.add_argument("--measure", nargs="+", choices=("cost", "gain"), default=("cost", "gain"))


def run(args: Namespace, report: Report) -> None:
    if "cost" in args.measure:
        report.table("from_relations over from_edges on the same rows", cost(args))
    for folder, about, tables in data_sets(args) if "gain" in args.measure else ():
        if "recommend" in about:
            rows = one_choice(args, tables, tuple(about["recommend"].split(".")))
            report.table(f"{folder.name}: NDCG@10 of users left with one choice, %", rows)
            continue
        side = about["classify"]
        labelled = Dataset(folder.name, folder, folder / "labels.tsv.gz")
        rows = beside_noise(args, tables, side, labelled)
        report.table(f"{folder.name}: with one more relation, Micro-F1, %", rows)
        for key in (key for key in tables if key[:2] == (side, "uses")):
            rows = from_words(args, tables, key, labelled)
            report.table(f"{folder.name}: accuracy on vertices held out of the fit, %", rows)


def generated(keys: list[Key], size: float, merged: bool) -> Any:
    """Random tables whose types have no id in common, or their rows as one pair of columns."""
    counts = {name: max(int(size * count), 10) for name, count in SIZES.items()}
    first = dict(zip(counts, np.cumsum([0, *counts.values()]), strict=False))
    rng, rows = np.random.default_rng(0), max(int(size * 2e6), 100)
    ends = np.empty((2, len(keys), rows), np.int64)
    for at, key in enumerate(keys):
        for end, name in enumerate(key[::2]):
            ends[end, at] = rng.integers(first[name], first[name] + counts[name], rows)
    return ends.reshape(2, -1) if merged else {k: tuple(ends[:, at]) for at, k in enumerate(keys)}


def build(keys: list[Key], size: float, merged: bool, threads: int) -> tuple[float, float, float]:
    """The seconds and the MB that building takes, and the nanoseconds of one more sample."""
    rows = generated(keys, size, merged)
    Graph.from_relations({keys[0]: ([0], [1])})  # loads the library and the modules

    def peak() -> float:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6

    before = peak()
    if merged:
        graph, seconds = timed(Graph.from_edges, *rows, n_jobs=threads)
    else:
        shares = dict.fromkeys(keys, 1)
        graph, seconds = timed(Graph.from_relations, rows, shares, n_jobs=threads)
    megabytes, samples, spent = peak() - before, max(int(size * 1e7), 10_000), []
    for count in samples, 3 * samples:
        start = time.process_time()
        how = {"depth": 1, "smoothing": 0, "n_jobs": threads, "verbose": False}
        LINE(n_edge_samples=count, random_state=0, **how).fit(graph)
        spent.append(time.process_time() - start)
    return seconds, megabytes, 1e9 * (spent[1] - spent[0]) / (4 * samples)


def cost(args: Namespace) -> Rows:
    for name, keys in SCHEMAS.items():
        methods = {
            merged: lambda _, k=keys, m=merged: measured(build, k, args.size, m, args.threads)[0]
            for merged in (False, True)
        }
        ours, plain = (np.median(runs, axis=0) for runs in alternate(methods, args.runs).values())
        titles = "seconds to build", "MB to build", "CPU ns a sample"
        cells = (f"{figure(a)} / {figure(b)}" for a, b in zip(ours, plain, strict=True))
        yield {"tables": name, **dict(zip(titles, cells, strict=True))}


def one_choice(args: Namespace, tables: Tables, key: Key) -> Rows:
    """Every fifth user keeps only one of their choices."""
    kept, held = split_choices(tables[key])
    users = np.unique(kept.source)[::5]
    kept = kept[~(kept.source.isin(users) & kept.source.duplicated())]
    test = held[held.source.isin(users) & held.target.isin(kept.target)]
    for name, chosen in ("the one relation", {key: kept}), ("all", tables | {key: kept}):
        models, _ = fits(args, Graph.from_relations(chosen))
        offers = (model.recommend(users, side=key[0], relation=key)[0] for model in models)
        scores = [100 * evaluate.score_rankings(test, users, each).ndcg.item() for each in offers]
        yield {"relations": name, "ndcg@10": spread(scores, np.mean)}


def beside_noise(args: Namespace, tables: Tables, side: str, labelled: Dataset) -> Rows:
    base, rng = Graph.from_relations(tables), np.random.default_rng(0)
    ids, least = base.nodes[base.sides == side], min(map(len, tables.values()))
    many = rng.integers(len(ids), size=int(100 * args.size * least))
    unrelated = (
        20 * rng.integers(1 + len(ids) // 33, size=len(many))
        + rng.integers(20, size=len(ids))[many]
    )
    extras = {
        "none": {},
        "random links": {(side, "extra", side): tuple(rng.choice(ids, (2, least)))},
        f"{100 * args.size:g} times as many": {
            (side, "extra", side): tuple(rng.choice(ids, (2, len(many))))
        },
        "as many, in unrelated groups": {(side, "extra", "other"): (ids[many], unrelated)},
    }
    for name, extra in extras.items():
        models, _ = fits(args, Graph.from_relations(tables | extra))
        scores = [labelled.micro_f1(ids, model.vectors(ids, side)) for model in models]
        shares = [share for key, share in models[0].shares_.items() if key in extra]
        yield {"relation": name, "its share": sum(shares), "Micro-F1": spread(scores, np.mean)}


def from_words(args: Namespace, tables: Tables, key: Key, labelled: Dataset) -> Rows:
    """A fifth of the vertices arrive after the fit, with their words and no other edges."""
    side, uses = key[0], tables[key]
    labels = pd.read_csv(labelled.labels, sep="\t", names=["id", "label"], index_col="id").label
    words = sparse.csr_array((np.ones(len(uses)), (uses.source, uses.target)))
    new, old = np.split(np.random.default_rng(0).permutation(labels.index), [len(labels) // 5])
    links = {}
    for other, table in tables.items():
        ours = [end for end, name in zip(table, other[::2], strict=True) if name == side]
        if other != key:
            links[other] = table[~table[ours].isin(new).any(axis=1)]
    models, _ = fits(args, Graph.from_relations(links).with_attributes(words[old], old, side))
    weighed = TfidfTransformer().fit_transform(words)
    for name, taught in ("a tenth", old[: len(labels) // 10]), ("all of the rest", old):

        def accuracy(known: Any, arrived: Any, taught: Any = taught) -> float:
            classifier = LogisticRegression(max_iter=1000).fit(known, labels[taught])
            return 100 * classifier.score(arrived, labels[new])

        ours = [
            accuracy(m.vectors(taught, side), m.embed_new(attributes=words[new], side=side)[1])
            for m in models
        ]
        theirs = accuracy(weighed[taught], weighed[new])
        yield {"labelled": name, "linevec": spread(ours, np.mean), "a classifier on TF-IDF": theirs}
