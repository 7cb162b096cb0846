"""Generated graphs, and edge lists in the forms that the peers read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from linevec import Graph

# Vertices and undirected edges: the sizes of BlogCatalog, and of the paper's YouTube graph.
SIZES = {"small": (10_000, 330_000), "large": (1_100_000, 5_000_000)}


def scaled(vertices: float, edges: float, size: float) -> tuple[int, int]:
    vertices = max(round(vertices * size), 200)
    return vertices, min(max(round(edges * size), 2 * vertices), vertices**2 // 20)


def power_law(cache: Path, vertices: int, edges: int, skew: float = 0.7) -> NDArray[np.int32]:
    """Two rows, the ends of distinct edges. Degrees fall as rank^-skew, and ids are shuffled."""
    path = cache / f"power-{vertices}-{edges}-{skew}.npy"
    if not path.exists():
        rng = np.random.default_rng(0)
        chance = np.arange(1, vertices + 1) ** -skew
        chance /= chance.sum()

        def draw(count: int) -> NDArray[np.int64]:
            return rng.permutation(np.repeat(np.arange(vertices), rng.multinomial(count, chance)))

        keys, source = np.empty(0, np.int64), np.arange(vertices)  # every vertex gets an edge
        while len(source):
            target = draw(len(source))
            target = np.where(target == source, (target + 1) % vertices, target)
            drawn = np.minimum(source, target) * vertices + np.maximum(source, target)
            keys = np.sort(np.append(keys, np.sort(drawn)), kind="stable")
            keys = keys[np.diff(keys, prepend=-1) > 0]
            source = draw(edges - len(keys))
        ends = rng.permuted(np.divmod(rng.permutation(keys), vertices), axis=0)
        np.save(path.with_suffix(".part.npy"), rng.permutation(vertices).astype(np.int32)[ends])
        path.with_suffix(".part.npy").replace(path)
    return np.load(path)


def write_columns(path: Path, *columns: Any) -> Path:
    """Write tab-separated rows."""
    table = pa.table({str(at): column for at, column in enumerate(columns)})
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    csv.write_csv(table, path.with_suffix(".part"), options)
    return path.with_suffix(".part").replace(path)


@dataclass(frozen=True)
class Files:
    """An undirected graph as text, with its vertices numbered from 0."""

    edges: Path  # each edge once, and a weight unless all are 1
    entries: Path  # each edge both ways, with a weight, as the reference needs
    vertices: int

    @classmethod
    def of(cls, graph: Graph, stem: Path, shuffle: int | None = None) -> Files:
        matrix = graph.adjacency.tocoo()
        columns = matrix.row, matrix.col, matrix.data
        if shuffle is not None:
            order = np.random.default_rng(shuffle).permutation(matrix.nnz)
            columns = tuple(column[order] for column in columns)
        once = [column[columns[0] <= columns[1]] for column in columns]
        edges = write_columns(Path(f"{stem}-edges.tsv"), *once[: 2 + (matrix.data != 1).any()])
        return cls(edges, write_columns(Path(f"{stem}-entries.tsv"), *columns), graph.n_nodes)
