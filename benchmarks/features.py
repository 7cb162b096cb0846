"""Every feature through each interface, beside the obvious way."""

import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .graphs import scaled
from .measure import alternate, measured
from .programs import timed
from .report import Report, spread, verdict
from .workload import NEIGHBORS, QUERIES, Case, Workload

SIZES = {"small": (1100, 10**4), "large": (110_000, 10**6), "tenfold": (1_100_000, 10**7)}
GROUPS = ["reading", "building", "fitting", "querying", "saving", "evaluating", "programs"]
WAYS = {"python": "Python", "cli": "command line", "obvious": "obvious way"}
PATIENCE = 1.5  # a way that has taken this many seconds is not run again
# The greatest share of the obvious way's time at the largest size, where it is not 1.
TARGETS = {
    "read, integer ids": 0.5,
    "read, string ids": 0.5,
    "linevec line": 0.2,
    "from_relations, beside from_edges": 1.3,
    "NodeEncoder.transform": 1.5,
}


def arguments(parser: ArgumentParser) -> None:
    groups, ways = ["package", *GROUPS], ["go", *WAYS]
    parser.add_argument("--ways", nargs="+", choices=ways, default=ways)
    parser.add_argument("--only", nargs="+", choices=groups, default=groups)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))


def run(args: Namespace, report: Report) -> None:
    if "package" in args.only:
        report.table("The package", package(args))
    if not args.reference:
        report.skip("the reference's programs", "no --reference")
    report.say(
        "Milliseconds. A text has a word for each edge, and a fit a sample for each edge. Look-ups "
        f"and `score_edges` take as many ids as there are vertices, and searches {QUERIES}. A "
        f"hundredth as many new vertices have 10 edges each. `densify` is to {NEIGHBORS} "
        "neighbours, and `line` takes no samples. The command line's times include starting "
        "Python, and its files. Share and growth are Python's where it has the feature; growth is "
        f"against the size before. A way is not repeated once it has taken {PATIENCE} s, nor are "
        "Go's."
    )
    before: dict[str, float] = {}
    for name in args.sizes if set(args.only) - {"package"} else ():
        vertices, edges = scaled(*SIZES[name], args.size)
        with tempfile.TemporaryDirectory(dir=args.cache) as folder:
            work = Workload(args, vertices, edges, Path(folder))
            title = f"{name}: {vertices:,} vertices, {edges:,} edges"
            report.table(title, rows(args, work, TARGETS if name == "tenfold" else {}, before))


def rows(
    args: Namespace, work: Workload, targets: dict[str, float], before: dict[str, float]
) -> Iterator[dict[str, Any]]:
    go = work.go() if "go" in args.ways else {}
    for case in (c for group in GROUPS if group in args.only for c in getattr(work, group)()):
        times = milliseconds(case, args)
        if not (times["python"] or times["cli"]):
            continue
        ours = np.median(times["python"] or times["cli"])
        share = ours / np.median(times["obvious"]) if times["obvious"] else None
        most = targets.get(case.name, 1)
        yield {
            "feature": case.name,
            "Go": 1000 * go[case.name] if case.name in go else "",
            **{WAYS[way]: spread(each) if each else "" for way, each in times.items()},
            "share": share or "",
            "target": verdict(f"{most:g}", share <= most) if share else "",
            "growth": ours / before[case.name] if case.name in before else "",
        }
        before[case.name] = ours


def milliseconds(case: Case, args: Namespace) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {way: [] for way in WAYS}
    for _ in range(args.runs):
        for way, taken in times.items():
            if way in args.ways and getattr(case, way) and sum(taken) < 1000 * PATIENCE:
                taken.append(1000 * timed(getattr(case, way))[1])
    return times


def package(args: Namespace) -> Iterator[dict[str, Any]]:
    def load(module: str, _: int) -> float:
        return timed(subprocess.run, [sys.executable, "-c", f"import {module}"], check=True)[1]

    times = alternate({m: partial(load, m) for m in ("numpy", "numpy, linevec")}, args.runs)
    extra = np.median(times["numpy, linevec"]) - np.median(times["numpy"])
    yield {
        "measure": "seconds that `import linevec` adds to NumPy's",
        "value": extra,
        "target": verdict("0.15", extra < 0.15),
    }
    count = max(round(1000 * args.size), 10)
    few, many = (measured(fit_often, fits)[2] for fits in (count // 10, count))
    yield {
        "measure": f"peak MB after {count // 10} fits, and after {count}",
        "value": f"{few:.1f}, {many:.1f}",
        "target": verdict("within 5%", many < 1.05 * few),
    }


def fit_often(count: int) -> None:
    from linevec import LINE, Graph

    ends = np.random.default_rng(0).integers(1000, size=(2, 5000))
    for seed in range(count):
        LINE(n_edge_samples=5000, random_state=seed).fit(Graph.from_edges(*ends))
