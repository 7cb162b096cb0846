"""Quality against time, beside the peers."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from linevec import LINE, Graph

from . import datasets, methods
from .datasets import Dataset
from .graphs import Files
from .measure import alternate, timed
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
        args.scorer = None  # a scorer takes only the folders under --data
        found = [Dataset(args.graph.name, args.graph, args.labels)]
    else:
        found = datasets.find(args, report, args.graphs)
    peers = args.peers if args.peers is not None else methods.PEERS if args.graph else TARGETS
    present = methods.available(args, report, ["linevec", *peers])
    datasets.name_scorer(args, report)
    report.say(
        "Each method runs in a process of its own, from an edge list to 128 columns in a .npy "
        "file, imports included. The reference takes max(20M, 1000 a vertex) samples an order, "
        "times the size. Scores are those of the first run. The score to reach is the one in "
        "--baselines, where there is one."
    )
    if found:
        with report.plot("race", len(found)) as axes:
            for data, ax in zip(found, axes, strict=True):
                race(args, report, data, present, ax)


def task(args: Namespace, data: Dataset) -> tuple[Graph, str, Callable[[list[Any]], list[float]]]:
    """The graph to embed, the name of the measure, and a function that scores embeddings."""
    if data.labels:
        graph = data.graph()
        return graph, "Micro-F1, %", partial(data.micro_f1s, graph.nodes, n_jobs=args.threads)
    graph, held = data.split()
    return graph, "link AUC, %", lambda all_: [data.link_auc(held, graph.nodes, v) for v in all_]


def race(args: Namespace, report: Report, data: Dataset, present: dict[str, Any], ax: Any) -> None:
    graph, measure, score = task(args, data)
    files = Files.of(graph, args.cache / data.name)
    results = alternate({name: partial(m, files) for name, m in present.items()}, args.runs)
    scores = score([runs[0].vectors for runs in results.values()])
    points = {
        name: Point([each.training for each in runs], value)
        for (name, runs), value in zip(results.items(), scores, strict=True)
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
        return (score([model.embedding_])[0] if seed == 0 else None), seconds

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
    report.table(f"{data.name}: time to reach each peer", reach(args, data, rungs, points))

    ax.plot(
        [np.median(at.seconds) for at in rungs], [at.score for at in rungs], "o-", label="linevec"
    )
    for name, at in points.items():
        ax.plot(np.median(at.seconds), at.score, "s", label=name)
    ax.set(xscale="log", xlabel="training seconds", ylabel=measure)
    ax.set_title(data.name, parse_math=False)
    ax.legend()


def reach(
    args: Namespace, data: Dataset, rungs: list[Point], peers: dict[str, Point]
) -> Iterator[dict[str, Any]]:
    recorded = datasets.baselines(args, data.name).micro_f1
    for name, peer in peers.items():
        goal = recorded.get(name, peer.score)
        ours = next((np.median(at.seconds) for at in rungs if at.score >= goal), np.inf)
        ratio = np.median(peer.seconds) / ours
        least = None if args.graph else TARGETS.get(name)
        yield {
            "peer": name,
            "score to reach": goal,
            "its seconds": np.median(peer.seconds),
            "linevec's seconds": ours if ratio else "not reached",
            "times faster": ratio or "",
            **({"target": verdict(str(least), ratio >= least)} if least else {}),
        }
