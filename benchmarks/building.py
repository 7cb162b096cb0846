"""How the time to build a graph and to set up its fit grows with ten times the edges."""

import resource
from argparse import Namespace
from collections.abc import Callable
from functools import partial

import numpy as np

from linevec import LINE, Graph

from .measure import alternate, measured
from .programs import timed
from .report import Report

STEPS = "from_edges", "set-up"
CLOCKS = "wall", "user", "system"


def run(args: Namespace, report: Report) -> None:
    sizes = [round(edges * args.size) for edges in (1e7, 1e8)]
    report.say(
        "Shuffled integer ids with skewed degrees, and 10 edges a vertex. The set-up is a fit of "
        "16 columns with no samples and no smoothing. System time is mostly the first touch of "
        "each page of memory."
    )
    cases = {edges: partial(measured, build, edges, args.threads) for edges in sizes}
    small, large = (
        np.median([seconds for seconds, _, _ in runs], axis=0)
        for runs in alternate(cases, args.runs).values()
    )
    steps = [*zip(STEPS, small, large, strict=True), ("both", small.sum(0), large.sum(0))]
    rows = [
        {"step": step, "clock": clock, f"{sizes[0]:,}": a, f"{sizes[1]:,}": b, "ratio": b / a}
        for step, few, many in steps
        for clock, a, b in zip(CLOCKS, np.maximum(few, 1e-4), many, strict=True)
    ]
    report.table("Seconds, by the number of edges", rows)


def build(edges: int, threads: int, seed: int) -> list[list[float]]:
    """The seconds of each step by each clock. This runs in a process of its own."""
    rng, n = np.random.default_rng(seed), max(edges // 10, 2)
    ranks = ((n - 1) * rng.random(edges, np.float32) ** 2).astype(np.int32)
    source = rng.permutation(n).astype(np.int32).take(ranks, mode="clip")
    target = rng.integers(n, size=edges, dtype=np.int32)
    model = LINE(16, n_edge_samples=0, smoothing=0, n_jobs=threads, verbose=False)
    model.fit(Graph.from_edges([0], [1]))  # loads the library
    graph, building = clocked(partial(Graph.from_edges, source, target, n_jobs=threads))
    return [building, clocked(partial(model.fit, graph))[1]]


def clocked[T](work: Callable[[], T]) -> tuple[T, list[float]]:
    before = resource.getrusage(resource.RUSAGE_SELF)
    result, wall = timed(work)
    after = resource.getrusage(resource.RUSAGE_SELF)
    return result, [wall, after.ru_utime - before.ru_utime, after.ru_stime - before.ru_stime]
