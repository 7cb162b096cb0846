"""The paper's experiments on labelled graphs, with its other two baselines."""

import subprocess
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from linevec import LINE, Graph, plot

from . import datasets
from .datasets import Classifier, Dataset
from .measure import go_program
from .report import Report, spread

Rows = Iterator[dict[str, Any]]
ORDERS = {"LINE 1st": slice(128), "LINE 2nd": slice(128, None), "LINE 1st+2nd": slice(None)}
SHARES = [0.01, 0.1, 0.5]
EXPERIMENTS = ["shares", "width", "samples", "degree", "layout"]


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--only", nargs="+", choices=EXPERIMENTS, default=EXPERIMENTS)
    graphs = ["facebook-pages", "pubmed", "wikipedia-pos"]
    add("--graphs", nargs="+", default=graphs, help="all for shares, and the first for the rest")
    add("--neighbors", type=int, default=50, help="to densify to (default: %(default)s)")
    parser.set_defaults(runs=1)


def run(args: Namespace, report: Report) -> None:
    report.say(
        "LINE is `LINE.paper()`: 128 columns an order, here with 20M samples times the size. "
        f"Densified graphs have {args.neighbors} neighbours a vertex. Graph factorisation fits "
        "ln(1 + weight). LINE-SGD draws edges uniformly and multiplies gradients by their weights, "
        "so it differs from LINE only on a weighted graph. Scored by linevec.evaluate, with a "
        "tenth of the vertices training the classifier unless stated."
    )
    for at, data in enumerate(datasets.find(args, report, args.graphs)):
        study = Study(args, data)
        tables = {
            "shares": ("Micro-F1 / Macro-F1 by training share, %", study.shares),
            "width": ("Micro-F1 by columns an order, %", study.width),
            "samples": ("Micro-F1 by samples an order, %", study.samples),
            "degree": ("Micro-F1 by number of neighbours, %", study.degree),
        }
        for key in args.only:
            if key == "layout" and at == 0:
                study.layout(report)
            elif key == "shares" or at == 0:
                report.table(f"{data.name}: {tables[key][0]}", tables[key][1]())


class Study:
    def __init__(self, args: Namespace, data: Dataset) -> None:
        self.args, self.data, self.graph = args, data, data.graph()
        self.budget, self.seeds = round(20e6 * args.size), range(args.runs)
        self.program = go_program("baselines", args.cache)
        self.fit, self.baseline = cache(self._fit), cache(self._baseline)

        dense = self.graph.densify(args.neighbors, n_jobs=args.threads)
        self.lines: dict[str, Callable[[int], Any]] = {
            name + suffix: partial(self.line, graph, columns)
            for suffix, graph in [("", self.graph), (", densified", dense)]
            for name, columns in ORDERS.items()
        }
        self.lines["linevec's defaults"] = partial(self.fit, self.graph, LINE)
        self.methods = {"graph factorisation": partial(self.baseline, 0, 0.025)}
        weights = self.graph.adjacency.data
        if weights.min() < weights.max():
            for order, name in [(1, "LINE-SGD 1st"), (2, "LINE-SGD 2nd")]:
                for by, weight in [("mean", weights.mean()), ("greatest", weights.max())]:
                    method = partial(self.baseline, order, 0.025 / float(weight))
                    self.methods[f"{name}, rate ÷ {by} weight"] = method
        self.methods |= self.lines

    def _fit(self, graph: Graph, make: Any, seed: int, **settings: Any) -> Any:
        model = make(n_jobs=self.args.threads, random_state=seed, verbose=False, **settings)
        return model.fit(graph).embedding_

    def line(self, graph: Graph, columns: slice, seed: int) -> Any:
        return self.fit(graph, LINE.paper, seed, n_edge_samples=self.budget)[:, columns]

    def _baseline(self, order: int, rate: float, seed: int) -> Any:
        matrix, n = self.graph.adjacency.tocoo(), self.graph.n_nodes
        columns = [matrix.row, matrix.col, matrix.data if order else np.log1p(matrix.data)]
        entries = np.rec.fromarrays(columns, formats="<i4,<i4,<f4").tobytes()
        flags = {"order": order, "rate": rate, "seed": seed, "vertices": n, "samples": self.budget}
        command = [
            self.program,
            *(f"-{k}={v}" for k, v in flags.items()),
        ]
        done = subprocess.run(command, input=entries, stdout=subprocess.PIPE, check=True)
        return np.frombuffer(done.stdout, "<f4").reshape(n, -1)

    def classify(self, vectors: Any, shares: Any = 0.1) -> Any:
        return self.data.classify(self.graph.nodes, vectors, shares, self.args.threads)

    def shares(self) -> Rows:
        # A baseline has one thread, so train several at once, into the cache.
        slow = [method for name, method in self.methods.items() if name not in self.lines]
        calls = (delayed(method)(seed) for method in slow for seed in self.seeds)
        Parallel(self.args.threads, require="sharedmem")(calls)
        for name, method in self.methods.items():
            fits = [method(seed) for seed in self.seeds]
            if not np.isfinite(fits).all():
                yield {"method": name, **{f"{share:.0%}": "diverged" for share in SHARES}}
                continue
            mean = sum(self.classify(fit, SHARES) for fit in fits) / len(fits)
            cells = {
                f"{s.Index:.0%}": f"{s.micro_f1:.1f} / {s.macro_f1:.1f}" for s in mean.itertuples()
            }
            yield {"method": name, **cells}

    def by_order(self, width: int, samples: int) -> dict[str, str]:
        settings = {"n_components": 2 * width, "n_edge_samples": samples}
        fits = [self._fit(self.graph, LINE.paper, seed, **settings) for seed in self.seeds]
        parts = zip(ORDERS, [slice(width), slice(width, None), slice(None)], strict=True)
        return {
            name: spread((self.classify(fit[:, columns]).micro_f1.iloc[0] for fit in fits), np.mean)
            for name, columns in parts
        }

    def width(self) -> Rows:
        for width in 8, 16, 32, 64, 128, 256:
            yield {"columns": width, **self.by_order(width, self.budget)}

    def samples(self) -> Rows:
        for share in 0.05, 0.1, 0.25, 0.5, 1, 2, 4:
            count = round(share * self.budget)
            yield {"samples": f"{count:,}", **self.by_order(128, count)}

    def degree(self) -> Rows:
        truth = self.data.truth()
        rows, labels = (
            pd.Index(self.graph.nodes.astype(str)).get_indexer(truth.index),
            truth.to_numpy(),
        )
        degree = np.diff(self.graph.adjacency.indptr)[rows]
        groups = {"1": 1, "2–3": 3, "4–6": 6, "7–12": 12, "13–30": 30, "31 and more": np.inf}
        group = np.searchsorted(list(groups.values()), degree)

        def scores(method: Any, seed: int) -> dict[str, float]:
            vectors, taught = (
                method(seed)[rows],
                np.random.default_rng(seed).random(len(rows)) < 0.1,
            )
            classifier = Classifier(vectors[taught], labels[taught])
            tested = {name: (group == at) & ~taught for at, name in enumerate(groups)}
            return {
                n: classifier.micro_f1(vectors[t], labels[t]) for n, t in tested.items() if t.any()
            }

        for name, method in self.lines.items():
            yield {"method": name, **pd.DataFrame([scores(method, s) for s in self.seeds]).mean()}

    def layout(self, report: Report) -> None:
        names = ["graph factorisation", "LINE 2nd", "linevec's defaults"]
        nodes, points = self.graph.nodes.astype(str), max(round(2000 * self.args.size), 50)
        with report.plot("layout", len(names)) as axes:
            for name, ax in zip(names, axes, strict=True):
                embedding = nodes, self.methods[name](0)
                plot.tsne(embedding, *self.data.label_pairs(), max_points=points, ax=ax)
                ax.set_title(f"{self.data.name}: {name}", parse_math=False)
