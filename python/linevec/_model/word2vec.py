"""The formats of the reference's programs: word2vec text and binary, and its list of edges."""

import os
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.graph import Graph, data_of
from .._graph.ids import Ids
from .._native import abi

FIRST_LINE = re.compile(rb"\d+[ \t]+\d+[ \t]*[\r\n]")
FORMATS = {"auto": abi.VECTORS_AUTO, "text": abi.VECTORS_TEXT, "binary": abi.VECTORS_BINARY}


def read(path: str, format: str, **how: Any) -> tuple[Ids, NDArray[np.float32]]:
    dim = np.zeros(1, np.int64)
    arguments = os.fsencode(path), FORMATS[format], dim
    parts = _native.produce("linevec_read_vectors", *arguments, label="reading", unit="B", **how)
    return Ids.from_parts(parts), parts["vectors"].reshape(-1, dim[0])


def write(
    path: _native.StrPath, ids: Ids, vectors: NDArray[np.float32], format: str, **how: Any
) -> None:
    try:
        _write("vectors", path, _c_ids(ids), vectors, vectors.shape[1], FORMATS[format], **how)
    except ValueError:
        check_ids(ids)  # Go checks them before it writes; this adds the advice
        raise


def write_edges(path: _native.StrPath, graph: Graph, **how: Any) -> None:
    """Save a graph's entries as the reference's programs read them."""
    data = data_of(graph)
    _write("edges", path, _c_ids(data.ids), data.c(), **how)


def check_ids(ids: Ids) -> None:
    try:
        _native.call("linevec_check_ids", _c_ids(ids))
    except ValueError as error:
        shared = ids.types and str(error).startswith("two ids")
        cause = ", as two types of vertex share ids" if shared else ""
        raise ValueError(
            f"a word2vec file cannot hold these ids: {error}{cause}. Save to a .npz file, which "
            "holds any, or to a table: .parquet, .csv or .tsv"
        ) from None


def _c_ids(ids: Ids) -> abi.Ids:
    if all(part.classes == {int} for part in ids.lists) and ids.values.dtype != object:
        return abi.Ids(len(ids), np.ascontiguousarray(ids.values))
    return abi.Ids(len(ids), None, *map(np.ascontiguousarray, ids.to_text()))


def _write(what: str, path: _native.StrPath, *arguments: object, **how: Any) -> None:
    compress = os.fspath(path).lower().endswith(".gz")
    with _native.c_path(path) as name:
        function = f"linevec_write_{what}"
        _native.call(function, name, *arguments, compress, label="writing", unit=what, **how)
