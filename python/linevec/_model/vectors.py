"""Vectors in the forms that other tools take: word2vec and .npz files, pandas and gensim."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.ids import Ids
from .._native import abi
from .._native import store as _store
from .._native.atomic import StrPath, atomic_path, is_stream

if TYPE_CHECKING:
    import pandas as pd
    from gensim.models import KeyedVectors

    from .._graph.graph import Graph

FORMATS = ("auto", "text", "binary", "npz")  # the first three are numbered as in linevec.h

# Names that promise a format which linevec does not write.
_FOREIGN = (".csv", ".tsv", ".json", ".npy", ".parquet", ".pkl", ".xlsx", ".h5", ".kv")
_FOREIGN_CODECS = (".zst", ".bz2", ".xz", ".zip", ".npz.gz")


def _c_ids(ids: Ids) -> abi.Ids:
    arrays = (None, *ids.to_text()) if ids.values.dtype == object else (ids.values, None, None)
    return abi.Ids(len(ids), *(a if a is None else np.ascontiguousarray(a) for a in arrays))


def read_vectors(
    path: StrPath,
    format: str = "auto",
    *,
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> tuple[NDArray[Any], NDArray[np.float32]]:
    """Read a file of vectors, saved by linevec, gensim, word2vec or the reference LINE.

    Parameters
    ----------
    path : path
        word2vec text or binary, which may be gzip or zstd, or "-" for standard input; or .npz.
    format : {"auto", "text", "binary", "npz"}, default "auto"
        "auto" goes by the contents, not the name.
    n_jobs : int, optional
        Threads; every usable core by default.
    verbose : bool or "auto", default "auto"
        Whether a long read shows a progress bar.

    Returns
    -------
    ids : array of shape (n,)
        From a word2vec file, int64 if all are plain decimal integers, and otherwise strings.
    vectors : float32 array of shape (n, n_components)
    """
    ids, vectors = load_vectors(path, format, n_jobs, verbose)
    return ids.values.copy(), vectors


def load_vectors(
    path: StrPath, format: str = "auto", n_jobs: int | None = None, verbose: bool | str = "auto"
) -> tuple[Ids, NDArray[np.float32]]:
    """`read_vectors`, with ids that keep their sides."""
    _check_format(format)
    name = os.path.expanduser(path)
    if name != "-":
        os.stat(name)  # for Python's own wording of a missing file, or of a NUL in its name
    try:
        if kind := _store.kind_of(name):
            loader = "Graph.load" if kind == "graph" else "LINE.load"
            raise ValueError(f"this is a saved {kind}, not a file of vectors; {loader} opens it")
        if format == "npz" or (format == "auto" and _is_zip(name)):
            from . import npz as _npz

            return _npz.read(name)
        dim = np.zeros(1, np.int64)
        parts = _native.produce(
            "linevec_read_vectors",
            os.fsencode(name),
            FORMATS.index(format),
            dim,
            n_jobs=n_jobs,
            verbose=verbose,
            label="reading",
            unit="B",
        )
    except ValueError as error:
        raise ValueError(f"{'standard input' if name == '-' else name}: {error}") from None
    return Ids.from_parts(parts), parts["vectors"].reshape(-1, dim[0])


def write_vectors(
    path: StrPath,
    ids: Ids,
    vectors: NDArray[Any],
    format: str = "auto",
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> None:
    """Save a vector for each id, atomically. `output_format` says what "auto" means."""
    format = output_format(path, format)
    vectors = np.require(vectors, np.float32, ["C", "A"])
    if vectors.ndim != 2 or len(vectors) != len(ids):
        raise ValueError(f"{len(ids)} ids need as many rows of vectors, got shape {vectors.shape}")
    if format == "npz":
        from . import npz as _npz

        with atomic_path(path) as temporary:
            _npz.write(temporary, ids, vectors)
    else:
        try:
            arguments = _c_ids(ids), vectors, vectors.shape[1], FORMATS.index(format)
            _write("vectors", path, arguments, n_jobs, verbose)
        except ValueError:
            _check_word2vec_ids(ids)  # Go checks them before it writes; this adds the advice
            raise


def write_edges(
    path: StrPath, graph: Graph, n_jobs: int | None = None, verbose: bool | str = "auto"
) -> None:
    """Save a graph's entries as the reference's programs read them, atomically."""
    _write("edges", path, (_c_ids(graph._ids), graph._c()), n_jobs, verbose)


def output_format(path: StrPath, format: str = "auto") -> str:
    """The format to write: by default "npz" for .npz, "binary" for .bin, and otherwise "text"."""
    _check_format(format)
    if format != "auto":
        return format
    name = os.fspath(path).lower()
    plain = name.removesuffix(".gz")
    if plain.endswith(_FOREIGN) or name.endswith(_FOREIGN_CODECS):
        raise ValueError(
            f"{os.fspath(path)} names a format that linevec does not write. Use .txt or .bin "
            "(word2vec; add .gz to compress) or .npz; to_frame() leads to the formats of pandas"
        )
    return "npz" if name.endswith(".npz") else "binary" if plain.endswith(".bin") else "text"


def check_ids(path: StrPath, ids: Ids, format: str = "auto") -> None:
    """Raise what `write_vectors` would raise about the format or the ids."""
    if output_format(path, format) == "npz":
        ids.to_arrays()
    else:
        _check_word2vec_ids(ids)


def to_frame(ids: Ids, vectors: NDArray[np.float32]) -> pd.DataFrame:
    """A copy of the vectors, indexed by node, or for a bipartite graph by side and node."""
    import pandas as pd

    index = pd.Index(ids.values, name="node", tupleize_cols=False)
    if ids.left:
        sides = pd.Index(["source", "target"], name="side").repeat([ids.left, len(ids) - ids.left])
        index = pd.MultiIndex.from_arrays([sides, index])
    return pd.DataFrame(vectors, index=index, copy=True)


def to_keyed_vectors(ids: Ids, vectors: NDArray[np.float32]) -> KeyedVectors:
    """A copy for gensim. Its keys are strings, since it takes an integer for a row number."""
    try:
        from gensim.models import KeyedVectors
    except ImportError as error:
        raise ImportError(
            "to_keyed_vectors needs gensim. If it has no build for this Python, call "
            "save_vectors('vectors.bin') here, and in another Python "
            "KeyedVectors.load_word2vec_format('vectors.bin', binary=True)"
        ) from error

    keyed = KeyedVectors(vectors.shape[1])
    keyed.index_to_key = keys = list(map(str, ids.values.tolist()))
    keyed.key_to_index = rows = dict(zip(keys, range(len(keys)), strict=True))
    if len(rows) < len(keys):
        twice = next(key for row, key in enumerate(keys) if rows[key] != row)
        raise ValueError(
            f"two ids would both have the key {twice!r:.200} in gensim{_clash_cause(ids)}. "
            "to_frame() keeps them apart"
        )
    keyed.vectors = np.array(vectors, np.float32, order="C")
    return keyed


def _check_format(format: str) -> None:
    if format not in FORMATS:
        raise ValueError(f"format must be one of {', '.join(FORMATS)}, got {format!r}")


def _is_zip(name: str) -> bool:
    if is_stream(name) or not os.path.isfile(name):
        return False
    with open(name, "rb") as file:
        return file.read(4) in (b"PK\3\4", b"PK\5\6")


def _clash_cause(ids: Ids) -> str:
    return ", as the two sides of the bipartite graph share ids" if ids.left else ""


def _check_word2vec_ids(ids: Ids) -> None:
    try:
        _native.call("linevec_check_ids", _c_ids(ids))
    except ValueError as error:
        cause = _clash_cause(ids) if str(error).startswith("two ids") else ""
        raise ValueError(
            f"a word2vec file cannot hold these ids: {error}{cause}. Save to a .npz file, which can"
        ) from None


def _write(
    what: str, path: StrPath, arguments: tuple[object, ...], n_jobs: int | None, verbose: bool | str
) -> None:
    compress = os.fspath(path).lower().endswith(".gz")
    with _native.c_path(path) as name:
        _native.call(
            f"linevec_write_{what}",
            name,
            *arguments,
            compress,
            n_jobs=n_jobs,
            verbose=verbose,
            label="writing",
            unit=what,
        )
