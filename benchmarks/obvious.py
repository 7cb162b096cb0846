"""How each feature would be written with NumPy, SciPy, pandas, pyarrow or scikit-learn."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import normalize


def read(path: Path) -> Any:
    names, tabs = csv.ReadOptions(column_names=["s", "t"]), csv.ParseOptions(delimiter="\t")
    table = csv.read_csv(path, names, tabs)
    return from_edges(table["s"].combine_chunks(), table["t"].combine_chunks())


def read_parquet(path: Path) -> Any:
    return from_edges(*(column.combine_chunks() for column in parquet.read_table(path).columns))


def from_edges(source: Any, target: Any) -> Any:
    coded = pa.concat_arrays([pa.array(source), pa.array(target)]).dictionary_encode()
    ends = np.split(coded.indices.to_numpy(), 2)
    return coded.dictionary, _symmetric(*ends, len(coded.dictionary))


def _symmetric(source: Any, target: Any, n: int) -> Any:
    half = sparse.csr_array((np.ones(len(source), np.float32), (source, target)), shape=(n, n))
    return half + half.T


def from_adjacency(matrix: Any) -> Any:
    return matrix.astype(np.float32), (matrix != matrix.T).nnz > 0


def from_text(path: Path) -> Any:
    lines = [line.split() for line in path.read_text().splitlines()]
    codes, words = pd.factorize(np.array([word for line in lines for word in line], object))
    kept = np.bincount(codes)[codes] >= 5
    codes, line = codes[kept], np.repeat(np.arange(len(lines)), list(map(len, lines)))[kept]
    starts = {gap: np.flatnonzero(line[gap:] == line[:-gap]) for gap in range(1, 6)}
    return words, sum(
        _symmetric(codes[at], codes[at + gap], len(words)) for gap, at in starts.items()
    )


def densify(matrix: Any, neighbors: int) -> Any:
    room = neighbors - np.diff(matrix.indptr)
    reach = matrix.multiply((room > 0)[:, None]).tocsr() @ normalize(matrix, "l1")
    reach = (reach - reach.multiply(matrix + sparse.eye(len(room)) > 0)).tocoo()
    order = np.lexsort((-reach.data, reach.row))
    row = reach.row[order]
    best = order[np.arange(len(row)) - np.searchsorted(row, row) < room[row]]
    added = sparse.csr_array((reach.data[best], (reach.row[best], reach.col[best])), matrix.shape)
    return matrix + added.maximum(added.T)


def top(scores: Any, k: int = 10) -> Any:
    best = np.argpartition(scores, -k, axis=1)[:, -k:]
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, 1)), 1)


def recommend(vectors: Any, matrix: Any, rows: Any) -> Any:
    scores = vectors[rows] @ vectors.T
    scores += 0.75 * np.log(np.diff(matrix.indptr), dtype=np.float32)
    scores[matrix[rows].nonzero()] = -np.inf
    return top(scores)


def score_edges(vectors: Any, degree: Any, source: Any, target: Any) -> Any:
    return np.einsum("ij,ij->i", vectors[source], vectors[target]) + 0.75 * np.log(degree[target])


def write_text(path: Path, ids: Any, vectors: Any) -> None:
    table = pa.table([ids, *vectors.T], names=[str(at) for at in range(1 + vectors.shape[1])])
    csv.write_csv(table, path, csv.WriteOptions(include_header=False, delimiter=" "))


def read_text(path: Path) -> Any:
    rows = csv.ReadOptions(skip_rows=1, autogenerate_column_names=True)
    ids, *columns = csv.read_csv(path, rows, csv.ParseOptions(delimiter=" ")).columns
    return ids.to_numpy(), np.column_stack([column.cast("float32") for column in columns])


def _write_parquet(path: Path, ids: Any, vectors: Any) -> None:
    lists = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    parquet.write_table(pa.table({"id": ids, "vector": lists}), path)


def _read_parquet(path: Path) -> Any:
    ids, lists = parquet.read_table(path).columns
    return ids.to_numpy(), lists.combine_chunks().flatten().to_numpy().reshape(len(ids), -1)


def _write_csv(path: Path, ids: Any, vectors: Any) -> None:
    names = ["id", *(f"v{at}" for at in range(vectors.shape[1]))]
    csv.write_csv(pa.table([ids, *vectors.T], names=names), path)


def _read_csv(path: Path) -> Any:
    ids, *columns = csv.read_csv(path).columns
    return ids.to_numpy(), np.column_stack([column.cast("float32") for column in columns])


TABLES = {"parquet": (_write_parquet, _read_parquet), "csv": (_write_csv, _read_csv)}


def classify(vectors: Any, labels: Any) -> float:
    half = len(labels) // 2
    model = OneVsRestClassifier(LogisticRegression())
    return model.fit(vectors[:half], labels[:half]).score(vectors[half:], labels[half:])
