"""The paper's largest run: streamed edge-list text to saved vectors."""

import shutil
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from typing import Any

import numpy as np

import linevec

from .measure import LINEVEC, go_program, measured
from .report import Report

WIDTH = 200


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--vertices", type=float, default=2e6, help="times --size, as are the next two")
    add("--entries", type=float, default=1e9)
    add("--samples", type=float, default=1e10)
    add("--communities", type=int, default=100)
    parser.set_defaults(runs=1)


def run(args: Namespace, report: Report) -> None:
    members = round(args.vertices * args.size / args.communities)
    edges, samples = round(args.entries / args.vertices / 2), round(args.samples * args.size)
    vertices, output = members * args.communities, args.cache / "scale.bin"
    needed, free = 1.1 * vertices * (4 * WIDTH + 16), shutil.disk_usage(args.cache).free
    if needed > free:
        sys.exit(f"the vectors need {needed / 1e9:.1f} GB under --out, which has {free / 1e9:.1f}")
    generate = [go_program("planted", args.cache), f"-communities={args.communities}"]
    generate += [f"-members={members}", f"-edges={edges}"]
    flags = f"--order 2 -d {WIDTH} --samples {samples} --threads {args.threads}"
    report.say(
        f"{vertices:,} vertices in {args.communities} communities, and {2 * edges * vertices:,} "
        f"distinct weighted entries, half of them within a community, piped into `linevec embed - "
        f"{flags}`. The generator shares the cores while they are read."
    )
    for seed in range(args.runs):
        embed = [*LINEVEC, "embed", "-", "-o", output, f"--seed={seed}", *flags.split()]
        ends, _, peak = measured(pipe, generate, embed)
        reading, training, saving = np.diff([0, ends["read"], ends["trained"], ends["all"]])
        row = {
            "reading, s": reading,
            "training, s": training,
            "saving, s": saving,
            "in all, minutes": ends["all"] / 60,
            "M samples/s": samples / training / 1e6,
            "peak GiB": peak * 1e6 / 2**30,
        }
        report.table("Time and memory", [row])
        report.table("Recovery", [recovery(*linevec.read_vectors(output), args.communities)])
        output.unlink()


def pipe(generate: list[Any], embed: list[Any]) -> dict[str, float]:
    """When each of linevec's messages came, by its first word, in seconds from the start."""
    start, ends = time.perf_counter(), {}
    with (
        subprocess.Popen(generate, stdout=subprocess.PIPE) as source,
        subprocess.Popen(embed, stdin=source.stdout, stderr=subprocess.PIPE, text=True) as sink,
    ):
        for line in sink.stderr or ():
            ends[line.partition(" ")[0]] = elapsed = time.perf_counter() - start
            print(f"{elapsed:8.1f} s  {line}", end="", file=sys.stderr, flush=True)
    for process in sink, source:
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, process.args)
    return {**ends, "all": time.perf_counter() - start}


def recovery(ids: Any, vectors: Any, communities: int) -> dict[str, Any]:
    from sklearn.cluster import KMeans
    from sklearn.metrics import adjusted_rand_score

    truth, rng = ids % communities, np.random.default_rng(0)
    taught = ids < 20 * communities
    centres = np.array([vectors[taught & (truth == c)].mean(axis=0) for c in range(communities)])
    right = ((vectors @ centres.T).argmax(axis=1) == truth)[~taught]
    some = rng.permutation(len(ids))[: 300 * communities]
    clusters = KMeans(communities, n_init=3, random_state=0).fit_predict(vectors[some])
    return {
        "vertices placed right from 20 labelled in each community, %": 100 * right.mean(),
        "by chance, %": 100 / communities,
        f"adjusted Rand index of k-means on {len(some):,}": adjusted_rand_score(
            truth[some], clusters
        ),
    }
