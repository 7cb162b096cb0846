"""The training rate as one thing at a time changes."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np

from linevec import LINE, Graph

from .graphs import SIZES, power_law, scaled
from .measure import alternate, timed
from .report import Report, config, spread

SAMPLES = {"small": 20e6, "large": 30e6}
PLAIN = {"order": 2, "negative_sharing": "auto", "normalize": False, "verbose": False}


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--graphs", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", default=[""], help="words in the variants' names")
    parser.set_defaults(runs=2)


def run(args: Namespace, report: Report) -> None:
    report.say(
        "Plain is order 2, width 128, 5 shared negatives and depth 1, on an unweighted, undirected "
        "graph. Rates leave out the set-up, which is timed as a fit of no samples."
    )
    for name in args.graphs:
        vertices, edges = scaled(*SIZES[name], args.size)
        title = f"{name}: {vertices:,} vertices, {2 * edges:,} entries"
        report.table(title, rows(args, vertices, edges, SAMPLES[name] * args.size))


def rows(args: Namespace, vertices: int, edges: int, samples: float) -> Iterator[dict[str, Any]]:
    ends = power_law(args.cache, vertices, edges)
    weights = 1 + np.random.default_rng(0).pareto(1.5, edges)
    variants: dict[str, dict[str, Any]] = {
        "plain": {},
        "1 thread": {"n_jobs": 1},
        "order 1": {"order": 1},
        "unshared negatives": {"negative_sharing": 1},
        **{f"width {d}": {"n_components": d} for d in (16, 64, 100, 200, 512)},
        **{f"negative {k}": {"negative": k} for k in (1, 20)},
        **{f"kernel {name}": {"kernel": name} for name in config()["kernels"].split()[1:]},
        "weighted": {"graph": Graph.from_edges(*ends, weights)},
        "directed": {"graph": Graph.from_edges(*ends, directed=True)},
        "hub-heavy": {"graph": Graph.from_edges(*power_law(args.cache, vertices, edges, 1.1))},
        "depth 5": {"depth": 5},
    }
    plain = {"graph": Graph.from_edges(*ends), "samples": samples, "n_jobs": args.threads, **PLAIN}
    cases = {
        name: partial(rate, **{**plain, **change})
        for name, change in variants.items()
        if name == "plain" or any(word in name for word in args.only)
    }
    results = {name: np.array(runs).T for name, runs in alternate(cases, args.runs).items()}
    for name, (rates, setups) in results.items():
        ratio = np.median(rates) / np.median(results["plain"][0])
        width = variants[name].get("n_components")
        yield {
            "variant": name,
            "M samples/s": spread(rates),
            "× plain": ratio,
            "× plain, a dimension": ratio * width / 128 if width else "",
            "set-up seconds": np.median(setups),
        }


def rate(seed: int, graph: Graph, samples: float, kernel: str = "", **settings: Any) -> Any:
    """Millions of samples a second, and the seconds of set-up."""
    samples = round(samples / (5 if kernel == "go" else 1))
    with patch.dict(os.environ, {"LINEVEC_KERNEL": kernel} if kernel else {}):
        setup, whole = (
            timed(LINE.paper(n_edge_samples=count, random_state=seed, **settings).fit, graph)[1]
            for count in (0, samples)
        )
    return samples / (whole - setup) / 1e6, setup
