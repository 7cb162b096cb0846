"""linevec and its peers, each as a program from an edge list to a file of vectors.

Usage: python programs.py NAME SETTINGS, where SETTINGS is a `Job` in JSON. The last line printed
has the seconds of training, and LINE's samples. Peers run in an older Python, so this file stands
alone, and each program imports only what it needs.
"""

import json
import runpy
import sys
import time
from typing import Any, NamedTuple

import numpy as np

WIDTH = 128
Trained = tuple[Any, Any, float, int]  # ids, vectors, seconds of training, LINE's samples or 0


class Job(NamedTuple):
    edges: str  # tab-separated, each edge once, with vertices numbered from 0
    vertices: int
    output: str
    threads: int
    seed: int
    options: dict[str, Any]


def timed(function: Any, *args: Any, **options: Any) -> tuple[Any, float]:
    start = time.perf_counter()
    result = function(*args, **options)
    return result, time.perf_counter() - start


def adjacency(job: Job) -> Any:
    """The unweighted matrix, without self-loops."""
    import pandas as pd
    from scipy.sparse import csr_matrix

    ends = pd.read_csv(job.edges, sep="\t", header=None, usecols=[0, 1]).to_numpy()
    ends = ends[ends[:, 0] != ends[:, 1]]
    half = csr_matrix((np.ones(len(ends)), tuple(ends.T)), shape=(job.vertices,) * 2)
    return half + half.T


def linevec(job: Job) -> Trained:
    from linevec import LINE, Graph

    graph = Graph.read(job.edges, n_jobs=job.threads, verbose=False)
    model = LINE(WIDTH, n_jobs=job.threads, random_state=job.seed, verbose=False)
    seconds = timed(model.fit, graph)[1]
    return model.nodes_, model.embedding_, seconds, 2 * model.n_edge_samples_


def prone(job: Job) -> Trained:
    """ProNE's default settings. Its reader is slow, so it is handed the matrix."""
    kind = runpy.run_path(job.options["script"])["ProNE"]
    model, matrix = kind.__new__(kind), adjacency(job)
    model.node_number, model.dimension = job.vertices, WIDTH
    np.random.seed(job.seed)
    start, factorising = timed(model.pre_factorization, matrix, matrix)
    vectors, propagating = timed(model.chebyshev_gaussian, matrix, start, 10, 0.2, 0.5)
    return np.arange(job.vertices), vectors, factorising + propagating, 0


def deepwalk(job: Job) -> Trained:
    """Ten walks of 80 from each vertex, then skip-gram. Only the latter counts as training."""
    matrix, rng = adjacency(job), np.random.default_rng(job.seed)
    degree, corpus = np.diff(matrix.indptr), job.output + ".walks"
    with open(corpus, "w") as file:
        for _ in range(10):
            walks = [rng.permutation(np.flatnonzero(degree))]
            for _ in range(79):
                at = walks[-1]
                walks.append(matrix.indices[matrix.indptr[at] + rng.integers(degree[at])])
            np.savetxt(file, np.column_stack(walks), "%d")
    options = {"window": 10, "min_count": 1, "epochs": 1}
    return skip_gram(job._replace(edges=corpus, options=options))


def skip_gram(job: Job) -> Trained:
    """gensim's, on a text in place of the edges."""
    from gensim.models import Word2Vec

    settings = {"vector_size": WIDTH, "sg": 1, "workers": job.threads, "seed": job.seed}
    model, seconds = timed(Word2Vec, corpus_file=job.edges, **settings, **job.options)
    return model.wv.index_to_key, model.wv.vectors, seconds, 0


def pycleora(job: Job) -> Trained:
    """pycleora's default settings, but for the width. It takes no weights."""
    from pycleora import SparseMatrix, embed

    with open(job.edges) as file:
        pairs = (" ".join(line.split()[:2]) for line in file)
        graph = SparseMatrix.from_iterator(pairs, "complex::reflexive::v", 16, job.threads)
    vectors, seconds = timed(embed, graph, WIDTH, seed=job.seed, num_workers=job.threads)
    return graph.entity_ids, vectors, seconds, 0


def grape(job: Job) -> Trained:
    """GRAPE's LINE at its default settings, each order at half the width. It takes no weights."""
    import ensmallen

    graph = ensmallen.Graph.from_csv(
        edge_path=job.edges,
        edge_list_separator="\t",
        edge_list_header=False,
        sources_column_number=0,
        destinations_column_number=1,
        directed=False,
    )
    settings = {"epochs": 100, "learning_rate": 0.05, "learning_rate_decay": 0.9, "verbose": False}
    halves, seconds = [], 0.0
    for kind in ensmallen.models.FirstOrderLINE, ensmallen.models.SecondOrderLINE:
        model = kind(embedding_size=WIDTH // 2, random_state=job.seed, **settings)
        fitted, taken = timed(model.fit_transform, graph)
        half = fitted[0] if isinstance(fitted, list) else fitted  # not the contexts
        halves.append(half / np.linalg.norm(half, axis=1, keepdims=True))
        seconds += taken
    return graph.get_node_names(), np.hstack(halves), seconds, 0


def als(job: Job) -> Trained:
    """implicit's ALS. The edges lead from users to items, whose factors share one array."""
    from implicit.als import AlternatingLeastSquares
    from scipy.sparse import triu
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")  # as implicit asks
    matrix = triu(adjacency(job), format="csr")
    users = matrix.indices.min()
    model = AlternatingLeastSquares(num_threads=job.threads, random_state=job.seed, **job.options)
    seconds = timed(model.fit, matrix[:users, users:], show_progress=False)[1]
    return np.arange(job.vertices), np.vstack([model.user_factors, model.item_factors]), seconds, 0


PROGRAMS = {
    each.__name__: each for each in (linevec, prone, deepwalk, skip_gram, pycleora, grape, als)
}

if __name__ == "__main__":
    job = Job(**json.loads(sys.argv[2]))
    ids, vectors, *facts = PROGRAMS[sys.argv[1]](job)
    ids = ids if isinstance(ids, np.ndarray) else np.array(ids)
    np.savez(job.output, ids=ids, vectors=vectors.astype(np.float32, copy=False))
    print(json.dumps(facts))
