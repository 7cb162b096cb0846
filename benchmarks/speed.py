"""Training time beside the reference, for the same work."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

import linevec

from . import methods
from .graphs import SIZES, Files, power_law, scaled
from .measure import alternate, isolated, timed
from .report import Report, spread, verdict

SHARING = {"LINE.paper()": 1, "shared negatives": "auto"}
MILLIONS = {"small": 20, "large": 40}


class Run(NamedTuple):
    seconds: float
    peak: float
    setup: float = 0
    allowed: float = 0


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--graphs", nargs="+", choices=SIZES, default=list(SIZES))
    add("--orders", nargs="+", type=int, choices=[1, 2], default=[1, 2])
    add("--thread-counts", nargs="+", type=int, help="(default: 1 and --threads)")
    add("--millions", type=int, help=f"samples (default: {MILLIONS})")


def run(args: Namespace, report: Report) -> None:
    report.say(
        "Width 128, 5 negatives, depth 1, no normalising. linevec's time is the whole of `fit`. "
        "The reference's is its training loop alone, without its tables and random start. "
        "linevec's like set-up is timed as a fit of no samples, and the net ratio leaves it out."
    )
    compare = bool(methods.available(args, report, ["reference"]))
    for name in args.graphs:
        graph = linevec.Graph.from_edges(*power_law(args.cache, *scaled(*SIZES[name], args.size)))
        files = Files.of(graph, args.cache / name)
        millions = args.millions or max(round(MILLIONS[name] * args.size), 1)
        report.table(
            f"{name}: {graph.n_nodes:,} vertices, {2 * graph.n_edges:,} entries, "
            f"{millions}M samples",
            rows(args, files, millions, compare),
        )
    report.say("Memory allowed is the model's own arrays + 16 bytes an entry + 250 MB.")


def rows(args: Namespace, files: Files, millions: int, compare: bool) -> Iterator[dict[str, Any]]:
    for order, threads in product(args.orders, args.thread_counts or sorted({1, args.threads})):
        work = files, order, threads, millions
        cases = {name: partial(ours, *work, sharing) for name, sharing in SHARING.items()}
        if compare:
            cases = {"reference": partial(reference, args.reference / "line", *work), **cases}
        results = alternate(cases, args.runs)
        medians = {name: Run(*np.median(runs, axis=0)) for name, runs in results.items()}
        for name, median in medians.items():
            mine = name in SHARING
            theirs = medians["reference"].seconds if compare and mine else None
            peak = max(each.peak for each in results[name])
            yield {
                "order": order,
                "threads": threads,
                "method": name,
                "seconds": spread(each.seconds for each in results[name]),
                "M samples/s": millions / median.seconds,
                "× reference": theirs / median.seconds if theirs else "",
                "set-up seconds": median.setup if mine else "",
                "net × reference": theirs / (median.seconds - median.setup) if theirs else "",
                "peak MB": peak,
                "allowed MB": verdict(f"{median.allowed:,.0f}", peak <= median.allowed) * mine,
            }


def reference(program: Any, files: Files, order: int, threads: int, millions: int, _: int) -> Run:
    flags = {"size": 128, "order": order, "samples": millions, "threads": threads, "binary": 1}
    return Run(
        *isolated(methods.reference_line, program, train=files.entries, output=os.devnull, **flags)
    )


def ours(files: Files, order: int, threads: int, millions: int, sharing: Any, seed: int) -> Run:
    settings = {
        "order": order,
        "n_jobs": threads,
        "negative_sharing": sharing,
        "random_state": seed,
    }
    # Each in a new process, so that both meet memory that is new to it.
    (seconds, allowed), peak = isolated(fit, files, n_edge_samples=millions * 10**6, **settings)
    (setup, _), _ = isolated(fit, files, n_edge_samples=0, **settings)
    return Run(seconds, peak, setup, allowed)


def fit(files: Files, **settings: Any) -> tuple[float, float]:
    """The seconds of a fit, and the memory that it is allowed."""
    graph = linevec.Graph.read(files.edges, n_jobs=settings["n_jobs"], verbose=False)
    model = linevec.LINE.paper(normalize=False, verbose=False, **settings)
    seconds = timed(model.fit, graph)[1]
    arrays = sum(each.nbytes for each in (model.embedding_, model.context_) if each is not None)
    return seconds, (arrays + 16 * 2 * graph.n_edges) / 1e6 + 250
