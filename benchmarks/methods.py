"""linevec and its peers, each run from an edge list to a file of 128-column vectors.

A method imports what it needs when it runs, so that its process pays only for its own.
"""

import os
import runpy
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

import linevec

from .graphs import Files
from .measure import isolated, timed
from .report import Report

WIDTH = 128
PEERS = ["reference", "deepwalk", "prone", "pycleora", "grape"]
# The vectors by vertex number, the seconds of training, and LINE's samples or else 0.
Trained = tuple[Any, float, int]


@dataclass
class Result:
    vectors: Any
    training: float
    samples: int
    whole: float
    peak: float


def available(args: Namespace, report: Report, names: Iterable[str]) -> dict[str, Any]:
    """For each named method that is present, a function from Files and a seed to a Result."""
    line, script = (
        folder and (folder / name).is_file() and folder / name
        for folder, name in [(args.reference, "line"), (args.prone, "proNE.py")]
    )
    known = {
        "linevec": (ours, True, ""),
        "reference": (partial(reference, line, args.size), line, "no `line` under --reference"),
        "prone": (partial(prone, script), script, "no proNE.py under --prone"),
        "deepwalk": (deepwalk, find_spec("gensim"), "gensim is not installed"),
        "pycleora": (cleora, find_spec("pycleora"), "pycleora is not installed"),
        "grape": (grape, find_spec("ensmallen"), "ensmallen is not installed"),
    }
    found = {}
    for name in names:
        method, present, why = known[name]
        if present:
            found[name] = partial(_measure, method, args.threads)
        else:
            report.skip(name, why)
    return found


def _measure(method: Callable[..., Trained], threads: int, files: Files, seed: int) -> Result:
    output = files.edges.with_suffix(".npy")
    (facts, whole), peak = isolated(timed, _file_to_file, method, files, threads, seed, output)
    vectors = np.load(output)
    output.unlink()
    return Result(vectors, *facts, whole, peak)


def _file_to_file(method: Any, files: Files, threads: int, seed: int, output: Path) -> Any:
    from threadpoolctl import threadpool_limits

    # The variables reach the libraries that load later, and the limit those already loaded.
    for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = str(threads)
    with threadpool_limits(threads):
        vectors, *facts = method(files, threads, seed)
    np.save(output, vectors.astype(np.float32, copy=False))
    return facts


def _by_number(files: Files, ids: Any, vectors: Any) -> Any:
    placed = np.zeros((files.vertices, vectors.shape[1]), np.float32)
    placed[np.asarray(ids).astype(np.int64)] = vectors
    return placed


def _unit(vectors: Any) -> Any:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def _adjacency(files: Files) -> Any:
    """The unweighted matrix, without self-loops."""
    import pandas as pd
    from scipy.sparse import csr_matrix

    ends = pd.read_csv(files.edges, sep="\t", header=None, usecols=[0, 1]).to_numpy()
    ends = ends[ends[:, 0] != ends[:, 1]]
    half = csr_matrix((np.ones(len(ends)), tuple(ends.T)), shape=(files.vertices,) * 2)
    return half + half.T


def ours(files: Files, threads: int, seed: int) -> Trained:
    graph = linevec.Graph.read(files.edges, n_jobs=threads, verbose=False)
    model = linevec.LINE(WIDTH, n_jobs=threads, random_state=seed, verbose=False)
    seconds = timed(model.fit, graph)[1]
    return _by_number(files, model.nodes_, model.embedding_), seconds, 2 * model.n_edge_samples_


def reference_samples(vertices: int, size: float) -> int:
    """Enough for each order to converge, in the whole millions that the reference takes."""
    return 10**6 * max(round(size * max(20, vertices / 1000)), 1)


def reference_line(program: Path, **flags: Any) -> float:
    """Run the reference's `line`, and return its wall-clock seconds of training.

    Its own "Total time" adds up the threads. Training runs from its last row of dashes to that
    line, and stdbuf makes each arrive as it is printed.
    """
    words = [str(word) for name, value in flags.items() for word in (f"-{name}", value)]
    command = ["stdbuf", "-oL", str(program), *words]
    seen = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            seen[line[:5]] = time.perf_counter()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return seen[b"Total"] - seen[b"-----"]


def reference(program: Path, size: float, files: Files, threads: int, seed: int) -> Trained:
    """Both orders at half the width, in unit halves. The program takes no seed."""
    samples, output = reference_samples(files.vertices, size), files.entries.with_suffix(".bin")
    flags = {"size": WIDTH // 2, "samples": samples // 10**6, "threads": threads, "binary": 1}
    halves, seconds = [], 0.0
    for order in (1, 2):
        seconds += reference_line(program, train=files.entries, output=output, order=order, **flags)
        ids, vectors = linevec.read_vectors(output)
        halves.append(_by_number(files, ids, _unit(vectors)))
    output.unlink()
    return np.hstack(halves), seconds, 2 * samples


def prone(script: Path, files: Files, threads: int, seed: int) -> Trained:
    """ProNE's default settings. Its reader is slow, so it is handed the matrix."""
    kind = runpy.run_path(str(script), {"print": lambda *_: None})["ProNE"]
    model, matrix = kind.__new__(kind), _adjacency(files)
    model.node_number, model.dimension = files.vertices, WIDTH
    np.random.seed(seed)
    start, factorising = timed(model.pre_factorization, matrix, matrix)
    vectors, propagating = timed(model.chebyshev_gaussian, matrix, start, 10, 0.2, 0.5)
    return vectors, factorising + propagating, 0


def deepwalk(files: Files, threads: int, seed: int) -> Trained:
    """Ten walks of 80 from each vertex, then skip-gram. Only the latter counts as training."""
    from gensim.models import Word2Vec

    matrix, rng = _adjacency(files), np.random.default_rng(seed)
    degree, corpus = np.diff(matrix.indptr), files.edges.with_suffix(".walks")
    with corpus.open("w") as file:
        for _ in range(10):
            walks = [rng.permutation(np.flatnonzero(degree))]
            for _ in range(79):
                at = walks[-1]
                walks.append(matrix.indices[matrix.indptr[at] + rng.integers(degree[at])])
            np.savetxt(file, np.column_stack(walks), "%d")
    settings = {"vector_size": WIDTH, "window": 10, "min_count": 1, "sg": 1, "epochs": 1}
    model, seconds = timed(
        Word2Vec, corpus_file=str(corpus), workers=threads, seed=seed, **settings
    )
    corpus.unlink()
    return _by_number(files, model.wv.index_to_key, model.wv.vectors), seconds, 0


def cleora(files: Files, threads: int, seed: int) -> Trained:
    """pycleora's default settings. It takes no weights."""
    import pycleora

    with files.edges.open() as file:
        pairs = (" ".join(line.split()[:2]) for line in file)
        graph = pycleora.SparseMatrix.from_iterator(pairs, "complex::reflexive::v", 16, threads)
    vectors, seconds = timed(pycleora.embed, graph, WIDTH, seed=seed, num_workers=threads)
    return _by_number(files, graph.entity_ids, vectors), seconds, 0


def grape(files: Files, threads: int, seed: int) -> Trained:
    """GRAPE's LINE at its default settings, each order at half the width. It takes no weights."""
    import ensmallen

    graph = ensmallen.Graph.from_csv(
        edge_path=str(files.edges),
        edge_list_separator="\t",
        edge_list_header=False,
        sources_column_number=0,
        destinations_column_number=1,
        directed=False,
    )
    settings = {"epochs": 100, "learning_rate": 0.05, "learning_rate_decay": 0.9, "verbose": False}
    halves, seconds = [], 0.0
    for kind in ensmallen.models.FirstOrderLINE, ensmallen.models.SecondOrderLINE:
        model = kind(embedding_size=WIDTH // 2, random_state=seed, **settings)
        fitted, taken = timed(model.fit_transform, graph)
        halves.append(_unit(fitted[0] if isinstance(fitted, list) else fitted))  # not the contexts
        seconds += taken
    return _by_number(files, graph.get_node_names(), np.hstack(halves)), seconds, 0
