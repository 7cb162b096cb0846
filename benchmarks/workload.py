"""Every public feature on one generated graph, through each interface that offers it."""

import subprocess
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import parquet
from scipy import sparse

from linevec import LINE, Graph, NodeEncoder, evaluate, read_vectors

from . import obvious
from .graphs import power_law, write_columns
from .measure import LINEVEC, go_program

QUERIES, NEIGHBORS = 100, 10


class Case(NamedTuple):
    """A feature, and a function for each way to run it. A false one is left out."""

    name: str
    python: Any = None
    cli: Any = None
    obvious: Any = None


Cases = Iterator[Case]


def command(*words: Any) -> Callable[[], Any]:
    return partial(subprocess.run, list(map(str, words)), check=True, stdout=subprocess.DEVNULL)


class Workload:
    """Each group of cases makes its inputs as it is advanced, outside the timed calls."""

    def __init__(self, args: Namespace, vertices: int, edges: int, folder: Path) -> None:
        self.args, self.folder, self.jobs = args, folder, {"n_jobs": args.threads}
        self.ends = power_law(args.cache, vertices, edges)
        self.names = [
            pa.array(np.char.add("user-", np.arange(vertices).astype(str))).take(end)
            for end in self.ends
        ]
        self.lists = {
            "integer": write_columns(folder / "integers.tsv", *self.ends),
            "string": write_columns(folder / "names.tsv", *self.names),
        }
        self.corpus = folder / "corpus.txt"
        words = np.random.default_rng(0).zipf(1.2, (edges // 100, 100)) % (vertices // 10)
        np.savetxt(self.corpus, words, "w%d")
        self.graph = Graph.from_edges(*self.ends)
        self.matrix = self.graph.adjacency
        self.line = partial(LINE, n_edge_samples=edges, random_state=0, verbose=False, **self.jobs)
        self.model = self.line().fit(self.graph)
        self.ids, self.vectors = self.model.nodes_, self.model.embedding_
        self.index = pd.Index(self.ids)

    def cli(self, *words: Any) -> Callable[[], Any]:
        return command(*LINEVEC, *words, "--quiet", "--threads", self.args.threads)

    def go(self) -> dict[str, float]:
        """The seconds of each feature that the Go packages offer."""
        flags = {
            "integers": self.lists["integer"],
            "names": self.lists["string"],
            "corpus": self.corpus,
            "scratch": self.folder / "scratch",
            "samples": self.model.n_edge_samples_,
            "queries": QUERIES,
            "neighbors": NEIGHBORS,
            "threads": self.args.threads,
        }
        words = [go_program("native", self.args.cache), *(f"-{k}={v}" for k, v in flags.items())]
        lines = subprocess.check_output(words, text=True).splitlines()
        return {name: float(seconds) for name, seconds in (line.split("\t") for line in lines)}

    def reading(self) -> Cases:
        for kind, path in self.lists.items():
            yield Case(
                f"read, {kind} ids",
                python=partial(Graph.read, path, **self.jobs),
                cli=self.cli("info", path),
                obvious=partial(obvious.read, path),
            )
        table = self.folder / "names.parquet"
        parquet.write_table(pa.table(self.names, names=["source", "target"]), table)
        yield Case(
            "read, Parquet",
            python=partial(Graph.read, table, **self.jobs),
            cli=self.cli("info", table),
            obvious=partial(obvious.read_parquet, table),
        )
        yield Case(
            "from_text",
            python=partial(Graph.from_text, self.corpus, **self.jobs),
            cli=self.cli("info", self.corpus, "--text"),
            obvious=partial(obvious.from_text, self.corpus),
        )

    def building(self) -> Cases:
        graph, matrix, (source, target) = self.graph, self.matrix, self.ends
        yield Case(
            "from_edges, integer ids",
            python=partial(Graph.from_edges, source, target, **self.jobs),
            obvious=partial(obvious.from_edges, source, target),
        )
        yield Case(
            "from_edges, string ids",
            python=partial(Graph.from_edges, *self.names, **self.jobs),
            obvious=partial(obvious.from_edges, *self.names),
        )
        first, second = map(tuple, np.array_split(self.ends, 2, axis=1))
        tables = {("a", "likes", "b"): first, ("b", "has", "c"): second}
        yield Case(
            "from_relations, beside from_edges",
            python=partial(Graph.from_relations, tables, **self.jobs),
            obvious=partial(Graph.from_edges, source, target, **self.jobs),
        )
        yield Case(
            "from_adjacency",
            python=partial(Graph.from_adjacency, matrix, **self.jobs),
            obvious=partial(obvious.from_adjacency, matrix),
        )
        if graph.n_edges <= 10**6:  # networkx takes hundreds of bytes an edge
            linked = nx.Graph(self.ends.T.tolist())
            yield Case(
                "from_networkx",
                python=partial(Graph.from_networkx, linked, **self.jobs),
                obvious=partial(nx.to_scipy_sparse_array, linked),
            )
        saved, arrays = self.folder / "saved.graph", self.folder / "graph.npz"
        yield Case(
            "graph.save",
            python=partial(graph.save, saved),
            obvious=partial(sparse.save_npz, arrays, matrix, compressed=False),
        )
        yield Case(
            "Graph.load",
            python=partial(Graph.load, saved),
            cli=self.cli("info", saved),
            obvious=partial(sparse.load_npz, arrays),
        )
        yield Case(
            "densify",
            python=partial(graph.densify, NEIGHBORS, **self.jobs),
            cli=self.cli(
                "embed", saved, "--densify", NEIGHBORS, "--save-graph", self.folder / "dense.graph"
            ),
            # The matrix's square soon outgrows memory.
            obvious=graph.n_edges <= 10**5 and partial(obvious.densify, matrix, NEIGHBORS),
        )

    def fitting(self) -> Cases:
        graph, other = self.graph, self.line(warm_start=True).fit(self.graph)
        embed = "embed", self.lists["integer"], "--samples", other.n_edge_samples_
        yield Case(
            "fit",
            python=lambda: self.line().fit(graph),
            cli=self.cli(*embed, "-o", self.folder / "fitted.npz"),
        )
        yield Case("fit, warm start", python=partial(other.fit, graph))

    def querying(self) -> Cases:
        model, vectors, n, find = self.model, self.vectors, len(self.ids), self.index.get_indexer
        degree = np.diff(self.matrix.indptr)
        source, target = self.ends[:, :n].astype(np.int64)
        asked = source[:QUERIES]
        encoder, frame = NodeEncoder(self.line(), self.graph), pd.DataFrame({"id": source})
        encoder.fit(frame)
        ways = {
            "vectors": partial(model.vectors, source),
            "NodeEncoder.transform": partial(encoder.transform, frame),
        }
        for name, way in ways.items():
            yield Case(name, python=way, obvious=lambda: vectors.take(find(source), axis=0))
        yield Case(
            "score_edges",
            python=partial(model.score_edges, source, target),
            obvious=lambda: obvious.score_edges(vectors, degree, find(source), find(target)),
        )
        model.save(saved := self.folder / "queried.model")
        yield Case(
            "most_similar",
            python=partial(model.most_similar, asked, 10),
            cli=self.cli("similar", saved, *asked),
            obvious=lambda: obvious.top(vectors[find(asked)] @ vectors.T, 11),
        )
        yield Case(
            "recommend",
            python=partial(model.recommend, asked, 10),
            cli=self.cli("recommend", saved, *asked),
            obvious=lambda: obvious.recommend(vectors, self.matrix, find(asked)),
        )
        new = np.repeat(np.arange(n // 100, dtype=np.int32), 10)
        known = find(target[: len(new)])
        links = sparse.csr_array((np.ones(len(new), np.float32), (new, known)), (n // 100, n))
        yield Case(
            "embed_new",
            python=partial(model.embed_new, n + new, self.ids[known]),
        )
        yield Case("transform", python=partial(model.transform, links))

    def saving(self) -> Cases:
        model, ids, vectors = self.model, self.ids, self.vectors
        yield Case("to_frame", python=model.to_frame, obvious=partial(pd.DataFrame, vectors, ids))
        for kind in "text", "binary":
            path, plain = self.folder / "vectors", kind == "text"
            yield Case(
                f"save_vectors, {kind}",
                python=partial(model.save_vectors, path, kind),
                obvious=plain and partial(obvious.write_text, self.folder / "theirs", ids, vectors),
            )
            yield Case(
                f"read_vectors, {kind}",
                python=partial(read_vectors, path, **self.jobs),
                cli=self.cli("info", path),
                obvious=plain and partial(obvious.read_text, path),
            )
        for kind in "parquet", "csv":
            path, theirs = self.folder / "vectors", self.folder / "theirs"
            write, read = obvious.TABLES[kind]
            yield Case(
                f"save_vectors, {kind}",
                python=partial(model.save_vectors, path, kind),
                obvious=partial(write, theirs, ids, vectors),
            )
            yield Case(
                f"read_vectors, {kind}",
                python=partial(read_vectors, path, **self.jobs),
                obvious=partial(read, theirs),
            )
        path, arrays = self.folder / "saved.model", self.folder / "arrays.npz"
        yield Case(
            "save_vectors, npz",
            python=partial(model.save_vectors, arrays),
            obvious=partial(np.savez, arrays, ids=ids, vectors=vectors),
        )
        yield Case(
            "read_vectors, npz",
            python=partial(read_vectors, arrays),
            obvious=lambda: dict(np.load(arrays)),
        )
        state = ids, vectors, vectors, model.context_, self.matrix.indices
        yield Case(
            "model.save",
            python=partial(model.save, path),
            obvious=partial(np.savez, arrays, *state),
        )
        yield Case(
            "LINE.load",
            python=partial(LINE.load, path),
            obvious=lambda: dict(np.load(arrays)),
        )

    def evaluating(self) -> Cases:
        pair, some = (self.ids, self.vectors), slice(max(len(self.ids) // 20, 100))
        nodes, labels = self.ids[some], self.vectors[some, :4].argmax(axis=1)
        self.model.save(saved := self.folder / "queried.model")
        listed = write_columns(self.folder / "labels.tsv", nodes, labels)
        yield Case(
            "node_classification",
            python=partial(
                evaluate.node_classification,
                self.model,
                nodes,
                labels,
                train_shares=0.5,
                n_repeats=1,
                **self.jobs,
            ),
            cli=self.cli("evaluate", "labels", saved, listed, "--train-shares=0.5", "--repeats=1"),
            obvious=partial(obvious.classify, self.vectors[some], labels),
        )
        questions = self.folder / "questions.txt"
        np.savetxt(
            questions, self.ends[0, : 4 * QUERIES].reshape(-1, 4), "%d", header=": all", comments=""
        )
        yield Case(
            "word_analogies",
            python=partial(evaluate.word_analogies, pair, questions),
            cli=self.cli("evaluate", "analogies", saved, questions),
        )
        yield Case("split_edges", python=partial(evaluate.split_edges, self.graph))
        split = evaluate.split_edges(self.graph)
        yield Case(
            "link_prediction",
            python=partial(evaluate.link_prediction, pair, *split, max_queries=QUERIES),
        )

    def programs(self) -> Cases:
        """The reference's four programs, with the reference itself as the obvious way."""
        entries = power_law(self.args.cache, len(self.ids), self.graph.n_edges // 2)  # to mirror
        columns = np.hstack([entries, entries[::-1]])
        train = write_columns(self.folder / "entries.tsv", *columns, np.ones_like(columns[0]))
        self.model.save_vectors(vectors := self.folder / "vectors.bin")
        flags = {
            "line": ["-train", train, "-samples", 0, "-threads", self.args.threads],
            "reconstruct": ["-train", train, "-depth", 2, "-threshold", NEIGHBORS],
            "normalize": ["-input", vectors, "-binary", 1],
            "concatenate": ["-input1", vectors, "-input2", vectors, "-binary", 1],
        }
        for name, words in flags.items():
            words += ["-output", self.folder / "output"]
            theirs = self.args.reference and self.args.reference / name
            # The reference's reconstruct does work in proportion to the graph for each vertex.
            usable = (
                theirs and theirs.exists() and (name != "reconstruct" or len(self.ids) <= 20_000)
            )
            yield Case(
                f"linevec {name}",
                cli=command(*LINEVEC, name, *words, "--quiet"),
                obvious=usable and command(theirs, *words),
            )
