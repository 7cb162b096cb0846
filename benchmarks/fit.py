"""The time of a default fit, beside an earlier release and ProNE."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from . import datasets, methods
from .graphs import Files
from .measure import alternate
from .report import Report, figure, spread


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--graphs", nargs="+", default=["blogcatalog", "facebook-pages", "dblp", "cnr-2000"])
    add("--peers", nargs="*", choices=["released", *methods.PEERS], default=["released"])


def run(args: Namespace, report: Report) -> None:
    report.say("`LINE().fit` on an undirected graph that is already read, with its rows shuffled.")
    report.table("Seconds to fit", rows(args, report, ["linevec"], "training"))


def rows(args: Namespace, report: Report, ours: list[str], clock: str) -> Iterator[dict[str, Any]]:
    """For each graph, a field of each method's Result, and the peers' times over ours."""
    present = methods.available(args, report, [*ours, *args.peers])
    ratios = []
    for data in datasets.find(args, report, args.graphs):
        # Vertices are numbered as they appear, and a file's own order can flatter the caches.
        files = Files.of(data.graph(), args.cache / data.name, shuffle=0)
        results = alternate({name: partial(m, files) for name, m in present.items()}, args.runs)
        times = {name: [getattr(each, clock) for each in runs] for name, runs in results.items()}
        ratios.append(
            {
                f"{peer} ÷ {name}": np.median(times[peer]) / np.median(times[name])
                for peer in present
                if peer not in ours
                for name in ours
            }
        )
        peaks = " / ".join(figure(max(each.peak for each in runs)) for runs in results.values())
        cells = {name: spread(each) for name, each in times.items()}
        yield {"graph": data.name, **cells, **ratios[-1], "peak MB": peaks}
    if any(ratios):
        yield {"graph": "geometric mean", **np.exp(np.log(pd.DataFrame(ratios)).mean())}
