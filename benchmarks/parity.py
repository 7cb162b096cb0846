"""The quality of LINE.paper() beside the reference at the same settings."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

import numpy as np

from linevec import LINE, Graph

from . import datasets, methods
from .datasets import Dataset
from .graphs import Files
from .programs import WIDTH
from .report import Report, spread, verdict
from .speed import SHARING

HALF = WIDTH // 2
ORDERS = {"1": slice(HALF), "2": slice(HALF, None), "both": slice(None)}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--graphs", nargs="+", default=["blogcatalog", "ppi", "dblp", "cora"])


def run(args: Namespace, report: Report) -> None:
    report.say(
        f"Each order has {HALF} columns, and max(20M, 1000 a vertex) samples times the size. "
        "The reference always draws the same start, by order of appearance, so each run shuffles "
        "its input. Its scores are kept in the cache, and reused."
    )
    reference = methods.available(args, report, ["reference"]).get("reference")
    leads: dict[str, list[float]] = {name: [] for name in SHARING}

    def rows(data: Dataset) -> Iterator[dict[str, Any]]:
        graph = data.graph()
        samples = methods.reference_samples(graph.n_nodes, args.size)
        scores = {"reference": theirs(args, data, graph, samples, reference)} if reference else {}
        for name, sharing in SHARING.items():
            model = LINE.paper(n_components=2 * HALF, n_edge_samples=samples, verbose=False)
            model.set_params(negative_sharing=sharing, n_jobs=args.threads)
            fits = [model.set_params(random_state=s).fit_transform(graph) for s in range(args.runs)]
            scores[name] = by_order(data, graph, fits)
        for order in ORDERS:
            row = {name: spread(each[order], np.mean) for name, each in scores.items()}
            for name in SHARING if reference else ():
                leads[name].append(
                    np.mean(scores[name][order]) - np.mean(scores["reference"][order])
                )
                row[f"lead, {name}"] = f"{leads[name][-1]:+.2f}"
            yield {"graph": data.name, "order": order, **row}

    found = datasets.find(args, report, args.graphs)
    report.table("Micro-F1, %", (row for data in found for row in rows(data)))
    summary = (
        {
            "method": name,
            "mean, at least -0.5": verdict(f"{np.mean(each):+.2f}", np.mean(each) >= -0.5),
            "worst, at least -1.5": verdict(f"{min(each):+.2f}", min(each) >= -1.5),
        }
        for name, each in leads.items()
        if each
    )
    report.table("Lead over the reference", summary)


def by_order(data: Dataset, graph: Graph, fits: list[Any]) -> dict[str, Any]:
    """The orders train apart, so one fit of both gives all three embeddings."""
    return {
        order: [data.micro_f1(graph.nodes, fit[:, columns]) for fit in fits]
        for order, columns in ORDERS.items()
    }


def theirs(args: Namespace, data: Dataset, graph: Graph, samples: int, reference: Any) -> Any:
    kept = args.cache / f"parity-{data.name}-{samples}-{args.runs}-{args.threads}.json"
    if not kept.exists():
        shuffled = (Files.of(graph, args.cache / data.name, seed) for seed in range(args.runs))
        fits = [reference(files, 0).by_number(files) for files in shuffled]
        kept.write_text(json.dumps(by_order(data, graph, fits)))
    return json.loads(kept.read_text())
