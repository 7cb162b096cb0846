"""Files of vectors: which format a name or a file has, and who reads and writes it."""

import os
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.ids import Ids
from . import word2vec
from .tables import table_format
lazy from . import npz, vector_tables

FORMATS = ("auto", "text", "binary", "npz", "parquet", "csv", "tsv")

# Names that promise a format which linevec does not write.
_FOREIGN = (".json", ".npy", ".pkl", ".xlsx", ".h5", ".kv", ".feather", ".arrow")
_FOREIGN_CODECS = (".zst", ".bz2", ".xz", ".zip", ".npz.gz", ".parquet.gz")

_MAGIC = {b"PK\3\4": "npz", b"PK\5\6": "npz", b"PAR1": "parquet"}


def read_vectors(
    path: _native.StrPath,
    format: str = "auto",
    *,
    side: str | None = None,
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> tuple[NDArray[Any], NDArray[np.float32]]:
    """Read a file of vectors, saved by linevec, pandas, gensim, word2vec or the reference LINE.

    Parameters
    ----------
    path : path
        word2vec text or binary, CSV or TSV, any of which may be gzip or zstd; or .npz or Parquet.
        "-" is standard input.
    format : {"auto", "text", "binary", "npz", "parquet", "csv", "tsv"}, default "auto"
        "auto" goes by the contents. From a pipe it takes only word2vec.
    side : str, optional
        The one type of vertex to return. By default all, type by type.
    n_jobs : int, optional
        Threads; every usable core by default.
    verbose : bool or "auto", default "auto"
        Whether a long read of a word2vec file shows a progress bar.

    Returns
    -------
    ids : array of shape (n,)
        From word2vec, CSV or TSV, a type's ids are integers if all are plain decimal integers, and
        otherwise strings.
    vectors : float32 array of shape (n, n_components)

    Examples
    --------
    >>> from linevec import LINE, Graph
    >>> graph = Graph.from_edges(["ann", "bo"], ["New York", "=1+1"], bipartite=True)
    >>> LINE(4).fit(graph).save_vectors("vectors.csv")
    >>> ids, vectors = read_vectors("vectors.csv", side="target")
    >>> ids.tolist(), vectors.shape
    (['New York', '=1+1'], (2, 4))
    """
    ids, vectors = load_vectors(path, format, n_jobs, verbose)
    if side is None:
        return ids.values.copy(), vectors
    if not ids.types:
        raise ValueError(f"side={side!r} names a type of vertex, but {os.fspath(path)} has none")
    rows = ids.span(side)
    return ids.lists[ids.index(side)].values.copy(), vectors[rows.start : rows.stop].copy()


def load_vectors(
    path: _native.StrPath,
    format: str = "auto",
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> tuple[Ids, NDArray[np.float32]]:
    """`read_vectors`, with ids that keep their types."""
    _check_format(format)
    name = _native.local_path(path)
    if name != "-":
        os.stat(name)  # for Python's own wording of a missing file
    piped = name == "-" or _native.is_stream(name)
    try:
        if not piped and (kind := _native.kind_of(name)):
            advice = {"graph": "; Graph.load opens it", "model": "; LINE.load opens it"}
            raise ValueError(f"this is a saved {kind}, not a file of vectors{advice.get(kind, '')}")
        if format == "auto" and not piped:
            format = _format_of_contents(name)
        if format in word2vec.FORMATS:
            return word2vec.read(name, format, n_jobs=n_jobs, verbose=verbose)
        source = _drain(name) if piped else name
        if format == "npz":
            return npz.read(source)
        read = vector_tables.read_parquet if format == "parquet" else vector_tables.read_text
        return read(source, n_jobs)
    except ValueError as error:
        raise ValueError(f"{'standard input' if name == '-' else name}: {error}") from None


def write_vectors(
    path: _native.StrPath,
    ids: Ids,
    vectors: NDArray[Any],
    format: str = "auto",
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> None:
    """Save a vector for each id, whole or not at all. `output_format` says what "auto" means."""
    format = output_format(path, format)
    _native.verify_mapped(vectors)
    vectors = np.require(vectors, np.float32, ["C", "A"])
    if vectors.ndim != 2 or len(vectors) != len(ids):
        raise ValueError(f"{len(ids)} ids need as many rows of vectors, got shape {vectors.shape}")
    if format in word2vec.FORMATS:
        word2vec.write(path, ids, vectors, format, n_jobs=n_jobs, verbose=verbose)
    elif format == "npz":
        npz.write(path, ids, vectors)
    else:
        vector_tables.write(path, ids, vectors, format, n_jobs)


def output_format(path: _native.StrPath, format: str = "auto") -> str:
    """The format to write: by default the one that the name ends in, or else "text"."""
    _check_format(format)
    if format != "auto":
        return format
    name = os.fspath(path).lower()
    plain = name.removesuffix(".gz")
    if plain.endswith(_FOREIGN) or name.endswith(_FOREIGN_CODECS):
        raise ValueError(
            f"{os.fspath(path)} names a format that linevec does not write. Use .parquet or .npz; "
            "or .csv, .tsv, or word2vec's .txt or .bin, with .gz after it to compress"
        )
    if name.endswith(".npz"):
        return "npz"
    return table_format(name) or ("binary" if plain.endswith(".bin") else "text")


def check_ids(path: _native.StrPath, ids: Ids, format: str = "auto") -> None:
    """Raise what `write_vectors` would raise about the format or the ids."""
    format = output_format(path, format)
    if format in word2vec.FORMATS:
        word2vec.check_ids(ids)
    elif format == "npz":
        npz.id_arrays(ids)
    else:
        vector_tables.id_cells(ids, format)


def _check_format(format: str) -> None:
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, got {format!r}")


def _format_of_contents(name: str) -> str:
    """The format to read, or "auto" for either of word2vec's."""
    with open(name, "rb") as file:
        start = file.read(64)
    if start[:4] in _MAGIC:
        return _MAGIC[start[:4]]
    if word2vec.FIRST_LINE.match(start):  # spares importing Arrow
        return "auto"
    return "csv" if vector_tables.looks_like_text_table(name) else "auto"


def _drain(name: str) -> bytes:
    if name == "-":
        return sys.stdin.buffer.read()
    with open(name, "rb") as file:
        return file.read()
