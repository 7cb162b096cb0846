"""Training time beside the reference, for the same work."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np

import linevec

from . import methods
from .graphs import SIZES, Files, power_law, scaled
from .measure import alternate, measured, reference_line
from .programs import WIDTH, timed
from .report import Report, config, spread

SHARING = {"LINE.paper()": 1, "shared negatives": "auto"}
MILLIONS = {"small": 20, "large": 40}


def arguments(parser: ArgumentParser) -> None:
    add, kernels = parser.add_argument, config()["kernels"].split()
    add("--graphs", nargs="+", choices=SIZES, default=list(SIZES))
    add("--orders", nargs="+", type=int, choices=[1, 2], default=[2])
    add("--kernels", nargs="+", choices=kernels, default=kernels[:-1] or kernels)
    add("--millions", type=int, help=f"samples (default: {MILLIONS})")


def run(args: Namespace, report: Report) -> None:
    report.say(
        f"Width {WIDTH}, 5 negatives, depth 1, no normalising. linevec's time is the whole of "
        "`fit`. The reference's is its training loop alone, without its tables and random start."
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


def rows(args: Namespace, files: Files, millions: int, compare: bool) -> Iterator[dict[str, Any]]:
    for order in args.orders:
        work = {"order": order, "n_jobs": args.threads, "n_edge_samples": millions * 10**6}
        cases = (
            {("reference", ""): partial(reference, args, files, order, millions)} if compare else {}
        )
        for name, kernel in product(SHARING, args.kernels):
            settings = work | {"negative_sharing": SHARING[name]}
            cases[name, kernel] = partial(measured, fit, files, kernel, settings)
        results = {case: np.transpose(runs) for case, runs in alternate(cases, args.runs).items()}
        theirs = np.median(results["reference", ""][0]) if compare else 0
        for (name, kernel), (seconds, _, peaks) in results.items():
            yield {
                "method": name,
                "kernel": kernel,
                "order": order,
                "seconds": spread(seconds),
                "M samples/s": millions / np.median(seconds),
                "× reference": theirs / np.median(seconds) or "",
                "peak MB": peaks.max(),
            }


def reference(args: Namespace, files: Files, order: int, millions: int, _: int) -> Any:
    flags = {"size": WIDTH, "order": order, "samples": millions, "threads": args.threads}
    flags |= {"train": files.entries, "output": os.devnull, "binary": 1}
    return measured(reference_line, args.reference / "line", **flags)


def fit(files: Files, kernel: str, settings: dict[str, Any], seed: int) -> float:
    """The seconds of a fit. This runs in a process of its own."""
    os.environ["LINEVEC_KERNEL"] = kernel
    graph = linevec.Graph.read(files.edges, n_jobs=settings["n_jobs"], verbose=False)
    model = linevec.LINE.paper(normalize=False, verbose=False, random_state=seed, **settings)
    return timed(model.fit, graph)[1]
