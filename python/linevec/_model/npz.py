"""Vectors in NumPy's .npz format, which holds any id and both sides of a bipartite graph."""

import zipfile
import zlib
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._graph.ids import Ids
from .._native.atomic import StrPath, is_stream


def write(path: Path, ids: Ids, vectors: NDArray[np.float32]) -> None:
    """Fill an empty file, or append to a stream."""
    arrays = _id_arrays(ids) | {"vectors": vectors}
    if ids.left:
        arrays["n_sources"] = np.array(ids.left, np.int64)
    with open(path, "ab" if is_stream(path) else "wb") as file:
        # zipfile seeks back if it can, which goes wrong in a file open for appending.
        out: Any = SimpleNamespace(write=file.write, flush=file.flush) if is_stream(path) else file
        with zipfile.ZipFile(out, "w") as archive:
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, array, allow_pickle=False)


def read(path: StrPath) -> tuple[Ids, NDArray[np.float32]]:
    """Read a file of `write`, or any with the arrays `ids` and `vectors`."""
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as arrays:
            if "vectors" not in arrays or not {"ids", "id_text", "id_json"} & set(arrays):
                raise ValueError(f"it needs the arrays ids and vectors, but has {arrays.files}")
            left = int(arrays.get("n_sources", 0))
            ids = Ids(arrays["ids"], left) if "ids" in arrays else Ids.from_arrays(arrays, left)
            vectors = np.asarray(arrays["vectors"])
    except (zipfile.BadZipFile, zlib.error, EOFError, TypeError, RuntimeError) as error:
        raise ValueError(f"the .npz file is truncated or damaged: {error}") from None
    if vectors.dtype.kind not in "fiu" or vectors.ndim != 2 or len(vectors) != len(ids):
        raise ValueError(
            f"vectors must have a row of numbers for each of the {len(ids)} ids, "
            f"got {vectors.dtype} of shape {vectors.shape}"
        )
    for part in ids.lists:
        part.check_distinct()
    return ids, np.ascontiguousarray(vectors, np.float32)


def _id_arrays(ids: Ids) -> dict[str, NDArray[Any]]:
    """One plain array `ids` where NumPy has a type for them, else the arrays of a graph file."""
    arrays = ids.to_arrays()
    if "int_ids" in arrays:
        return {"ids": arrays["int_ids"]}
    if "id_text" in arrays:
        # NumPy pads every string to the longest, and drops final NULs.
        padded = len(ids) * int(np.diff(arrays["id_ends"], prepend=0).max(initial=0))
        if padded <= 16 * len(arrays["id_text"]) + 256 * len(ids) and arrays["id_text"].all():
            return {"ids": ids.values.astype(str)}
    return arrays
