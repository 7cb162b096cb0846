"""Queries beside the obvious NumPy, and the quality of recommendations for new users."""

import json
import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linevec import LINE, Graph, evaluate

from .graphs import power_law, scaled
from .measure import LINEVEC
from .obvious import top
from .programs import timed
from .report import Report, spread

Rows = Iterator[dict[str, Any]]
SIZES = {"small": (2_000, 20_000), "large": (1_000_000, 3_000_000)}
BATCH, CANDIDATES, EDGES = 50, 500, 20


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--graphs", nargs="*", choices=SIZES, default=list(SIZES), help="(default: both)")
    add("--tables", type=Path, help="as for the part `tables`; those that recommend are used")


def run(args: Namespace, report: Report) -> None:
    for name in args.graphs:
        ends = power_law(args.cache, *scaled(*SIZES[name], args.size))
        # A query's time does not depend on how well the model was trained.
        model = LINE(n_edge_samples=ends.size, n_jobs=args.threads, random_state=0, verbose=False)
        model.fit(Graph.from_edges(*ends))
        report.table(f"{len(model.nodes_):,} vertices: milliseconds a call", queries(args, model))
    if args.tables is None:
        report.skip("new users", "no --tables")
    else:
        report.table("A tenth of the users left out of the fit", new_users(args))


def milliseconds(function: Callable[[], Any], runs: int) -> float:
    """The median of at least `runs` calls, and of more if they fit in a tenth of a second."""
    seconds: list[float] = []
    while len(seconds) < runs or sum(seconds) < 0.1:
        seconds.append(timed(function)[1])
    return 1000 * float(np.median(seconds))


def queries(args: Namespace, model: LINE) -> Rows:
    ids, embedding, known = model.nodes_, model.embedding_, model.graph_.adjacency
    (asking, items), index = model.scoring_vectors(), pd.Index(ids)
    chosen = np.random.default_rng(0).permutation(ids)
    one, batch, pool = chosen.item(0), chosen[:BATCH], chosen[-CANDIDATES:]
    vector, links = model.vectors(one), (np.full(EDGES, -1), chosen[:EDGES])

    def recommend(rows: Any) -> Any:
        scores = asking[rows] @ items.T
        scores[known[rows].nonzero()] = -np.inf
        return ids[top(scores)]

    def among(queries: Any, matrix: Any) -> Any:
        return pool[top(queries[[index.get_loc(one)]] @ matrix[index.get_indexer(pool)].T)]

    def cosine(vectors: Any) -> Any:
        return ids[top(vectors @ embedding.T)]

    model.save(saved := args.cache / "served.model")
    command = [*LINEVEC, "recommend", saved, *map(str, batch), "-o", args.cache / "offers.parquet"]
    cases = {
        "most_similar, one id": (
            lambda: model.most_similar(one),
            lambda: cosine(embedding[[index.get_loc(one)]]),
        ),
        "recommend, one id": (
            lambda: model.recommend(one),
            lambda: recommend([index.get_loc(one)]),
        ),
        "most_similar, one vector": (
            lambda: model.most_similar(vectors=vector),
            lambda: cosine(vector[None]),
        ),
        "most_similar, candidates": (
            lambda: model.most_similar(one, candidates=pool),
            lambda: among(embedding, embedding),
        ),
        "recommend, candidates": (
            lambda: model.recommend(one, candidates=pool),
            lambda: among(asking, items),
        ),
        "recommend, a batch with an unknown id": (
            lambda: model.recommend(np.append(batch, -1), handle_unknown="ignore"),
            lambda: recommend(index.get_indexer(batch)),
        ),
        "recommend_new, beside the cosine of a mean": (
            lambda: model.recommend_new(*links),
            lambda: cosine(embedding[index.get_indexer(links[1])].mean(axis=0, keepdims=True)),
        ),
        "scoring_vectors": (
            model.scoring_vectors,
            lambda: [np.hstack([embedding, embedding[:, :1]]) for _ in range(2)],
        ),
        "linevec recommend, a batch, with start-up": (
            lambda: subprocess.run([*command, "-q"], check=True),
            None,
        ),
    }
    model.recommend(one)  # builds the table of ids
    for name, methods in cases.items():
        ours, obvious = (milliseconds(method, args.runs) if method else "" for method in methods)
        yield {"call": name, "linevec": ours, "NumPy": obvious}


def new_users(args: Namespace) -> Rows:
    for path in sorted(args.tables.glob("*/about.json")):
        if relation := json.loads(path.read_text("utf-8")).get("recommend"):
            table = path.with_name(f"{relation}.tsv.gz")
            choices = pd.read_csv(table, sep="\t", names=["source", "target"])
            runs = pd.DataFrame(left_out(args, choices, seed) for seed in range(args.runs))
            yield {"data": path.parent.name} | {name: spread(runs[name], np.mean) for name in runs}


def left_out(args: Namespace, choices: pd.DataFrame, seed: int) -> dict[str, float]:
    """NDCG@10 on a fifth of the new users' choices, given the rest."""
    rng = np.random.default_rng(seed)
    choices, users = choices.iloc[rng.permutation(len(choices))], choices.source.unique()
    new = choices.source.isin(rng.choice(users, len(users) // 10, replace=False))
    by_user = choices.groupby("source").source
    held = new & (by_user.cumcount() >= 0.8 * by_user.transform("size"))
    given, test = choices[new & ~held], choices[held]

    def fit(rows: pd.DataFrame) -> LINE:
        graph = Graph.from_edges(rows.source, rows.target, bipartite=True)
        return LINE(n_jobs=args.threads, random_state=seed, verbose=False).fit(graph)

    def ndcg(offered: Any) -> float:
        return 100 * evaluate.score_rankings(test, ids, offered).ndcg.item()

    model, refit = fit(choices[~new]), fit(choices[~held])
    (ids, offered, _), seconds = timed(
        model.recommend_new, given.source, given.target, side="source"
    )
    ours, goal = ndcg(offered), ndcg(refit.recommend(ids, side="source")[0])
    one = np.full(EDGES, -1), rng.choice(choices.target[~new].unique(), EDGES, replace=False)
    return {
        "recommend_new, NDCG@10": ours,
        "a refit": goal,
        "ratio": ours / goal,
        "ms a user, in a batch": 1000 * seconds / len(ids),
        f"ms for one user of {EDGES} edges": milliseconds(lambda: model.recommend_new(*one), 1),
    }
