"""The Dask back end beside one machine: quality, rate, and a graph beyond its workers' memory."""

import argparse
import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import psutil
from distributed import Client, LocalCluster

import linevec
from linevec.distributed import _edges, fit

COMMUNITIES = 16


@contextlib.contextmanager
def two_workers(memory_limit: Any = "auto") -> Iterator[Client]:
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=memory_limit,
        host="127.0.0.1",
        dashboard_address=None,
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        silence_logs=40,
    )
    with cluster, Client(cluster) as client:
        yield client


def write_graph(
    folder: Path, vertices: int, rows: int, rows_in_file: int, weighted: bool = False
) -> Path:
    """Parquet files of edges with skewed degrees. Vertex v is in community v % COMMUNITIES."""
    folder.mkdir()
    for k, done in enumerate(range(0, rows, rows_in_file)):
        rng, count = np.random.default_rng(k), min(rows_in_file, rows - done)
        ends = (vertices // COMMUNITIES * rng.random((2, count)) ** 1.5).astype(np.int64)
        groups = rng.integers(COMMUNITIES, size=(2, count))
        groups[1] = np.where(rng.random(count) < 0.8, *groups)
        source, target = ends * COMMUNITIES + groups
        frame = pd.DataFrame({"source": source, "target": target})
        if weighted:
            frame["weight"] = rng.integers(1, 10, count, np.int8)
        frame.to_parquet(folder / f"{k:04}.parquet")
    return folder


def recovered(result: Any) -> float:
    """The percentage of one shard's vertices that are nearest to their community's mean."""
    frame = result.to_dask().partitions[0].compute()
    truth, vectors = frame.pop("node").to_numpy() % COMMUNITIES, frame.to_numpy()
    means = np.array([vectors[truth == group].mean(axis=0) for group in range(COMMUNITIES)])
    return 100 * float(np.mean((vectors @ means.T).argmax(axis=1) == truth))


def row(*cells: Any) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n## {title}")
    row(*columns)
    row(*["---"] * len(columns))


def verdict(met: bool) -> str:
    return "met" if met else "**missed**"


def quality(args: argparse.Namespace, scratch: Path) -> None:
    from .datasets import Dataset

    columns = "graph", "one machine", "4 shards", "difference", "within 1 point"
    heading(f"Micro-F1 with the defaults, the mean of {args.runs} seeds", *columns)
    with two_workers() as client:
        for name in "blogcatalog", "dblp":
            if not (args.data and (folder := args.data / name).is_dir()):
                row(name, "not under --data")
                continue
            data = Dataset(name, folder / "edges.tsv.gz", folder / "labels.tsv.gz")
            edges = pd.read_csv(data.edges, sep="\t", header=None)
            edges.columns = ["source", "target", "weight"][: edges.shape[1]]
            edges.to_parquet(path := scratch / f"{name}.parquet")
            scores = []
            for seed in range(args.runs):
                model = linevec.LINE(random_state=seed)
                both = model.fit(data.graph()), fit(model, client, path, n_shards=4).gather()
                scores.append([data.micro_f1(each.nodes_, each.embedding_) for each in both])
            alone, sharded = np.mean(scores, axis=0)
            gap = sharded - alone
            row(name, f"{alone:.1f}", f"{sharded:.1f}", f"{gap:+.1f}", verdict(gap >= -1))


def rate(args: argparse.Namespace, scratch: Path) -> None:
    """Times a fit without smoothing from the built graph on: walks, traffic and kept copies too."""
    vertices, rows, samples = (int(count * args.size) for count in (1e6, 50.1e6, 5e8))
    path = write_graph(scratch / "rate", vertices, rows, 2_500_000)
    settings = {"n_edge_samples": samples, "depth": args.depth, "smoothing": 0, "random_state": 0}
    edges = pd.read_parquet(path)
    graph = linevec.Graph.from_edges(edges.source, edges.target)
    began = clocks([])
    depth = linevec.LINE(n_jobs=2, verbose=False, **settings).fit(graph).depth_
    alone, count = clocks([]) - began, graph.n_edges
    del edges, graph

    shard, marks = _edges.shard, []

    def shard_and_mark(*arguments: Any) -> Any:
        sharded = shard(*arguments)
        marks.append(clocks(workers))
        return sharded

    with two_workers() as client, mock.patch.object(_edges, "shard", shard_and_mark):
        workers = [*map(psutil.Process, client.run(os.getpid).values())]
        began = clocks(workers)
        result = fit(linevec.LINE(verbose=False, **settings), client, path, n_shards=4)
        ended, found = clocks(workers), recovered(result)
    title = f"{count:,} edges, {samples:,} samples for each order, depth {depth}"
    heading(title, "fit", "seconds", "CPU seconds", "million samples a second")
    spent = ended - marks[0]
    for name, (wall, cpu) in ("one process, 2 threads", alone), ("2 workers, 1 thread each", spent):
        row(name, f"{wall:.1f}", f"{cpu:.1f}", f"{2e-6 * samples / wall:.1f}")
    ratio, by_cpu = alone / spent
    print(
        f"\nThe workers ran at {ratio:.2f} of one process's rate ({by_cpu:.2f} by CPU time), "
        f"against a target of 0.75: {verdict(ratio >= 0.75)}. From Parquet to vectors took "
        f"{(ended - began)[0]:.1f} s, in {result.n_rounds} rounds. {found:.1f}% of vertices are "
        "nearest to their own community."
    )


def clocks(others: list[psutil.Process]) -> np.ndarray:
    """The time, and the CPU time of this process and of the others."""
    used = sum(sum(process.cpu_times()[:2]) for process in [psutil.Process(), *others])
    return np.array([time.perf_counter(), used])


def memory(args: argparse.Namespace, scratch: Path) -> None:
    limit, vertices, rows = 2**30, 1_500_000, 66_000_000
    path = write_graph(scratch / "memory", vertices, rows, 1_000_000, weighted=True)
    settings = {"depth": args.depth, "smoothing": args.smoothing, "random_state": 0}
    model = linevec.LINE(n_edge_samples=100 * vertices, **settings)
    peaks: dict[int, int] = {}
    stop = threading.Event()

    def watch(processes: list[psutil.Process]) -> None:
        while not stop.wait(0.05):
            for process in processes:
                with contextlib.suppress(psutil.NoSuchProcess):
                    peaks[process.pid] = max(peaks.get(process.pid, 0), process.memory_info().rss)

    with two_workers(limit) as client:
        workers = client.run(os.getpid)
        watched = [psutil.Process(), *map(psutil.Process, workers.values())]
        threading.Thread(target=watch, args=(watched,), daemon=True).start()
        began = time.perf_counter()
        result = fit(model, client, path)
        result.to_dask().to_parquet(scratch / "vectors", write_index=False)
        spent = time.perf_counter() - began
        stop.set()
        found, restarted = recovered(result), len(set(workers) - set(client.nthreads()))
        n, entries = sum(result._edges.sizes.values()), result._edges.parts[0].entries
    held = 8 * entries + 4 * n * (128 + 64)  # the edges, and the vertex and context vectors
    facts = {
        "vertices": f"{n:,.0f}",
        "edges and vectors": f"{held / 2**30:.2f} GiB",
        "shards": result.n_shards,
        "minutes": f"{spent / 60:.1f}",
        "client's peak": f"{peaks.pop(os.getpid()) / 2**30:.2f} GiB",
        "workers' peak": f"{max(peaks.values()) / 2**30:.2f} GiB",
        "workers lost": restarted,
        "in their own community": f"{found:.1f}%",
        "twice the limit": verdict(held > 2 * limit and not restarted),
    }
    heading(f"Two workers, each limited to {limit / 2**30:g} GiB", *facts)
    row(*facts.values())


def main(argv: list[str]) -> None:
    parts = {part.__name__: part for part in (quality, rate, memory)}
    parser = argparse.ArgumentParser(prog="python -m benchmarks distributed", description=__doc__)
    add = parser.add_argument
    add("part", choices=parts)
    add("--size", type=float, default=0.5, help="rate: millions of vertices (default: 0.5)")
    add("--depth", type=int, help="rate, memory: LINE's depth (default: auto)")
    add("--smoothing", type=int, help="memory: LINE's smoothing (default: auto)")
    add("--runs", type=int, default=3, help="quality: seeds (default: %(default)s)")
    add("--data", type=Path, help="quality: a folder of NAME/edges.tsv.gz and NAME/labels.tsv.gz")
    args = parser.parse_args(argv)
    args.depth = args.depth or "auto"
    args.smoothing = "auto" if args.smoothing is None else args.smoothing
    linevec.show_config()
    with tempfile.TemporaryDirectory() as scratch:
        parts[args.part](args, Path(scratch))
