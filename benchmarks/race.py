"""Quality against time, beside the peers."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from linevec import LINE, Graph, evaluate

from . import datasets, methods
from .datasets import Dataset
from .graphs import Files
from .measure import alternate
from .programs import timed
from .report import Report, spread, verdict

LADDER = [1.25**-rung for rung in range(17, 0, -1)]  # shares of the default number of samples
TARGETS = {"reference": 50, "prone": 2}


@dataclass
class Point:
    seconds: list[float]
    score: float


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--graph", type=Path, help="an edge list of your own, which is taken as undirected")
    add("--labels", type=Path, help="its `node label` rows; without them, links are predicted")
    add("--graphs", nargs="+", default=["blogcatalog", "facebook-pages", "dblp"])
    add("--peers", nargs="*", choices=methods.PEERS, help="(default: all with --graph, else two)")


def run(args: Namespace, report: Report) -> None:
    if args.graph:
        found = [Dataset(args.graph.name, args.graph, args.labels)]
    else:
        found = datasets.find(args, report, args.graphs)
    peers = args.peers if args.peers is not None else methods.PEERS if args.graph else TARGETS
    present = methods.available(args, report, ["linevec", *peers])
    report.say(
        "Each method runs in a process of its own, from an edge list to 128 columns in an .npz "
        "file, imports included. The reference takes max(20M, 1000 a vertex) samples an order, "
        "times the size. Scores are those of the first run."
    )
    if found:
        with report.plot("race", len(found)) as axes:
            for data, ax in zip(found, axes, strict=True):
                race(args, report, data, present, ax)


def task(data: Dataset) -> tuple[Graph, str, Callable[[Any], float]]:
    """The graph to embed, the name of the measure, and a function that scores its vectors."""
    if data.labels:
        graph = data.graph()
        return graph, "Micro-F1, %", partial(data.micro_f1, graph.nodes)
    train, test = evaluate.split_edges(data.graph())
    return train, "link AUC, %", partial(datasets.link_auc, train, test)


def race(args: Namespace, report: Report, data: Dataset, present: dict[str, Any], ax: Any) -> None:
    graph, measure, score = task(data)
    files = Files.of(graph, args.cache / data.name)
    results = alternate({name: partial(m, files) for name, m in present.items()}, args.runs)
    points = {
        name: Point([each.training for each in runs], score(runs[0].by_number(files)))
        for name, runs in results.items()
    }
    rows = (
        {
            "method": name,
            measure: points[name].score,
            "training seconds": spread(points[name].seconds),
            "M samples/s": runs[0].samples / np.median(points[name].seconds) / 1e6 or "",
            "file to file, seconds": spread(each.whole for each in runs),
            "peak MB": max(each.peak for each in runs),
        }
        for name, runs in results.items()
    )
    report.table(f"{data.name}: {graph.n_nodes:,} vertices, {graph.n_edges:,} edges", rows)

    def fit(samples: int, seed: int) -> tuple[Any, float]:
        model = LINE(n_edge_samples=samples, n_jobs=args.threads, random_state=seed, verbose=False)
        seconds = timed(model.fit, graph)[1]
        return (score(model.embedding_) if seed == 0 else None), seconds

    default = results["linevec"][0].samples // 2
    counts = [round(share * default) for share in LADDER]
    fits = alternate({count: partial(fit, count) for count in counts}, args.runs)
    ladder = {count: Point([s for _, s in runs], runs[0][0]) for count, runs in fits.items()}
    ladder[default] = points.pop("linevec")
    rows = (
        {"samples an order": f"{count:,}", "seconds": spread(at.seconds), measure: at.score}
        for count, at in ladder.items()
    )
    report.table(f"{data.name}: linevec by samples, up to its default", rows)
    rungs = list(ladder.values())
    report.table(f"{data.name}: time to reach each peer", reach(args, rungs, points))

    ax.plot(
        [np.median(at.seconds) for at in rungs], [at.score for at in rungs], "o-", label="linevec"
    )
    for name, at in points.items():
        ax.plot(np.median(at.seconds), at.score, "s", label=name)
    ax.set(xscale="log", xlabel="training seconds", ylabel=measure)
    ax.set_title(data.name, parse_math=False)
    ax.legend()


def reach(args: Namespace, rungs: list[Point], peers: dict[str, Point]) -> Iterator[dict[str, Any]]:
    for name, peer in peers.items():
        ours = next((np.median(at.seconds) for at in rungs if at.score >= peer.score), np.inf)
        ratio = np.median(peer.seconds) / ours
        least = None if args.graph else TARGETS.get(name)
        yield {
            "peer": name,
            "score to reach": peer.score,
            "its seconds": np.median(peer.seconds),
            "linevec's seconds": ours if ratio else "not reached",
            "times faster": ratio or "",
            **({"target": verdict(str(least), ratio >= least)} if least else {}),
        }
