"""Reading Parquet, and text in several files, beside pandas and SciPy."""

from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from linevec import Graph

from .measure import alternate, measured
from .report import Report, spread

PARTS = 8


def run(args: Namespace, report: Report) -> None:
    report.say(
        f"Weighted edges in {PARTS} files, with 10 edges a vertex. The obvious way is to read them "
        "with pandas, factorize the ids, and make a symmetric SciPy matrix."
    )
    for edges in 1e4, 1e7:
        count = max(round(edges * args.size), 10 * PARTS)
        report.table(f"{count:,} edges", rows(args, count))


def rows(args: Namespace, edges: int) -> Iterator[dict[str, Any]]:
    for suffix, ids in ("parquet", "integer"), ("parquet", "string"), ("csv", "string"):
        files = write(args.cache, edges, suffix, ids)
        ways = {
            "Graph.read": partial(ours, files, args.threads),
            "obvious": partial(obvious, files),
        }
        cases = {name: partial(measured, way) for name, way in ways.items()}
        results = alternate(cases, args.runs)
        if len({vertices for runs in results.values() for vertices, _, _ in runs}) != 1:
            raise AssertionError("the two ways found different vertices")
        for name, runs in results.items():
            _, seconds, peaks = np.transpose(runs)
            case = {"files": suffix, "ids": ids, "way": name}
            yield case | {"seconds": spread(seconds), "peak MB": peaks.max()}
        for file in files:
            file.unlink()


def write(folder: Path, edges: int, suffix: str, ids: str) -> list[Path]:
    rng, n = np.random.default_rng(0), edges // 10
    names = pd.Index(rng.permutation(n))
    if ids == "string":
        names = "user_" + names.astype(str)
    files = [folder / f"edges-{part}.{suffix}" for part in range(PARTS)]
    for file in files:
        source, target = (n * rng.random((2, edges // PARTS)) ** 2).astype(int)
        weight = rng.integers(1, 6, len(source))
        frame = pd.DataFrame({"source": names[source], "target": names[target], "weight": weight})
        getattr(frame, f"to_{suffix}")(file, index=False)
    return files


def ours(files: list[Path], threads: int, _: int) -> int:
    return Graph.read(files, n_jobs=threads, verbose=False).n_nodes


def obvious(files: list[Path], _: int) -> int:
    read = (
        pd.read_parquet if files[0].suffix == ".parquet" else partial(pd.read_csv, engine="pyarrow")
    )
    frame = pd.concat(map(read, files))
    codes, ids = pd.concat([frame["source"], frame["target"]]).factorize()
    entries = frame["weight"].to_numpy(np.float32), np.split(codes, 2)
    matrix = scipy.sparse.csr_array(entries, shape=(len(ids), len(ids)))
    return int((matrix + matrix.T).shape[0])
