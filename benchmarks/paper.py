"""The paper's comparison of methods on labelled graphs, with its other two baselines."""

import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from linevec import LINE, Graph

from . import datasets
from .datasets import Dataset
from .measure import go_program
from .report import Report

ORDERS = {"LINE 1st": slice(128), "LINE 2nd": slice(128, None), "LINE 1st+2nd": slice(None)}
SHARES = [0.01, 0.1, 0.5]
RATE = 0.025


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--graphs", nargs="+", default=["facebook-pages", "wikipedia-pos"])
    add("--neighbors", type=int, default=50, help="to densify to (default: %(default)s)")
    parser.set_defaults(runs=1)


def run(args: Namespace, report: Report) -> None:
    report.say(
        "LINE is `LINE.paper()`: 128 columns an order, here with 20M samples times the size. "
        f"Densified graphs have {args.neighbors} neighbours a vertex. Graph factorisation fits "
        "ln(1 + weight). LINE-SGD draws edges uniformly and multiplies gradients by their weights, "
        "so it differs from LINE only on a weighted graph."
    )
    for data in datasets.find(args, report, args.graphs):
        report.table(f"{data.name}: Micro-F1 / Macro-F1 by training share, %", rows(args, data))


def rows(args: Namespace, data: Dataset) -> Iterator[dict[str, Any]]:
    graph = data.graph()
    for runs in zip(*(embeddings(args, graph, seed) for seed in range(args.runs)), strict=True):
        (name, *_), fits = zip(*runs, strict=True)
        if not np.isfinite(fits).all():
            yield {"method": name, **{f"{share:.0%}": "diverged" for share in SHARES}}
            continue
        mean = sum(data.classify(graph.nodes, fit, train_shares=SHARES) for fit in fits) / len(fits)
        cells = {
            f"{s.Index:.0%}": f"{s.micro_f1:.1f} / {s.macro_f1:.1f}" for s in mean.itertuples()
        }
        yield {"method": name, **cells}


def embeddings(args: Namespace, graph: Graph, seed: int) -> Iterator[tuple[str, Any]]:
    samples, matrix = round(20e6 * args.size), graph.adjacency.tocoo()
    program = go_program("baselines", args.cache)

    def baseline(order: int, rate: float, weights: Any) -> Any:
        entries = np.rec.fromarrays([matrix.row, matrix.col, weights], formats="<i4,<i4,<f4")
        flags = {"order": order, "rate": rate, "seed": seed, "samples": samples}
        command = [program, f"-vertices={graph.n_nodes}", *(f"-{k}={v}" for k, v in flags.items())]
        printed = subprocess.check_output(command, input=entries.tobytes())
        return np.frombuffer(printed, "<f4").reshape(graph.n_nodes, -1)

    yield "graph factorisation", baseline(0, RATE, np.log1p(matrix.data))
    if matrix.data.min() < matrix.data.max():
        for order, name in (1, "LINE-SGD 1st"), (2, "LINE-SGD 2nd"):
            for by, weight in ("mean", matrix.data.mean()), ("greatest", matrix.data.max()):
                vectors = baseline(order, RATE / float(weight), matrix.data)
                yield f"{name}, rate ÷ {by} weight", vectors

    how = {"n_jobs": args.threads, "random_state": seed, "verbose": False}
    dense = graph.densify(args.neighbors, n_jobs=args.threads)
    for suffix, edges in ("", graph), (", densified", dense):
        vectors = LINE.paper(n_edge_samples=samples, **how).fit_transform(edges)
        for name, columns in ORDERS.items():
            yield name + suffix, vectors[:, columns]
    yield "linevec's defaults", LINE(**how).fit_transform(graph)
