"""Vectors in NumPy's .npz format, which holds any id of any type of vertex."""

import errno
import io
import math
import struct
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, cast

import numpy as np
from numpy.lib import format as npy
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray

from .. import _native
from .._graph.id_arrays import check_distinct, pack, unpack_by_type
from .._graph.id_list import IdList
from .._graph.ids import SIDES, Ids, c_array
from .._native import abi

type _Arrays = dict[str, NDArray[Any]]

_CHUNK = 2**24
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, RuntimeError, struct.error


def write(path: _native.StrPath, ids: Ids, vectors: NDArray[np.float32]) -> None:
    arrays = id_arrays(ids) | {"vectors": vectors}
    members = [
        abi.NpzArray(name.encode(), a.dtype.str.encode(), a.ndim, a.shape, a, a.nbytes)
        for name, a in arrays.items()
    ]
    with _native.c_path(path) as name:
        _native.call("linevec_write_npz", name, len(members), c_array(abi.NpzArray, members))


def id_arrays(ids: Ids) -> _Arrays:
    """The arrays that keep the ids and their types. TypeError if there can be none."""
    if len({frozenset(part.classes) for part in ids.lists}) == 1:
        arrays = _packed(ids.lists, "")
    else:
        arrays = {}
        for i, part in enumerate(ids.lists):
            arrays |= _packed([part], f".{i}")
    if ids.types == SIDES:
        arrays["n_sources"] = np.array(ids.bounds[1], np.int64)
    elif ids.types:
        arrays["types"], arrays["type_sizes"] = np.array(ids.types), np.diff(ids.bounds)
        arrays["type_kinds"] = np.array([ids.attributes.get(name, 0) for name in ids.types])
    return arrays


def read(source: str | bytes) -> tuple[Ids, NDArray[np.float32]]:
    """Read a file of `write`, or any with the arrays `ids` and `vectors`."""
    try:
        with _open(source) as file, NpzFile(file) as arrays, ThreadPoolExecutor(1) as helper:
            if "vectors" not in arrays or not any(name.startswith("id") for name in arrays):
                raise ValueError(f"it needs the arrays ids and vectors, but has {arrays.files}")
            member, shape, plain = _layout(cast(zipfile.ZipFile, arrays.zip))
            ids = helper.submit(_read_ids, arrays, shape[0])
            if plain:
                vectors = _read_stored(source, member, shape)
            else:
                vectors = np.ascontiguousarray(arrays["vectors"], np.float32)
            return ids.result(), vectors
    except (OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise  # the system's own failure, and not a seek to nowhere or a bad stream
        raise ValueError(f"the .npz file is truncated or damaged: {error}") from None


def _open(source: str | bytes) -> io.BufferedReader | io.BytesIO:
    return open(source, "rb") if isinstance(source, str) else io.BytesIO(source)


def _layout(archive: zipfile.ZipFile) -> tuple[zipfile.ZipInfo, tuple[int, ...], bool]:
    """Where the vectors are, their shape, and whether they lie just as they will in memory."""
    member = archive.getinfo("vectors.npy")
    with archive.open(member) as file:
        short = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if short else npy.read_array_header_2_0
        shape, by_column, dtype = read_header(file)
        if dtype.kind not in "fiu" or len(shape) != 2:
            raise ValueError(f"vectors must be rows of numbers, got {dtype} of shape {shape}")
        if file.tell() + math.prod(shape) * dtype.itemsize != member.file_size:
            raise zipfile.BadZipFile(f"the vectors do not have the size of their shape, {shape}")
    _native.check_memory("the vectors", member.file_size)
    stored = member.compress_type == zipfile.ZIP_STORED
    return member, shape, stored and dtype == np.float32 and not by_column


def _packed(lists: Sequence[IdList], suffix: str) -> _Arrays:
    """One plain array `ids` where NumPy has a type for them, else the arrays of a graph file."""
    arrays = pack(lists)
    if "int_ids" in arrays:
        arrays = {"ids": arrays["int_ids"]}
    elif "id_text" in arrays:
        # NumPy pads every string to the longest, and drops final NULs.
        text, ends = arrays["id_text"], arrays["id_ends"]
        padded = len(ends) * int(np.diff(ends, prepend=0).max(initial=0))
        if padded <= 16 * len(text) + 256 * len(ends) and text.all():
            arrays = {"ids": _padded(text, ends)}
    return {name + suffix: array for name, array in arrays.items()}


def _padded(text: NDArray[np.uint8], ends: NDArray[np.int64]) -> NDArray[np.str_]:
    """UTF-8 as NumPy's strings of one length, with no Python object for each."""
    characters: NDArray[Any] = text
    if text.max(initial=0) > 127:
        characters = np.frombuffer(text.tobytes().decode().encode("utf-32-le"), np.uint32)
        ends = ends - np.searchsorted(np.flatnonzero(text >> 6 == 2), ends)  # less continuations
    lengths = np.diff(ends, prepend=0)
    cells = np.zeros((len(ends), lengths.max(initial=1)), characters.dtype)
    cells[np.arange(cells.shape[1]) < lengths[:, None]] = characters
    return cells.astype(np.uint32).view(f"U{cells.shape[1]}")[:, 0]


def _read_ids(arrays: Mapping[str, NDArray[Any]], n: int) -> Ids:
    sizes, names, kinds = [n], [], []
    if "types" in arrays:
        sizes, names, kinds = (
            arrays[key].tolist() for key in ("type_sizes", "types", "type_kinds")
        )
        if not len(sizes) == len(set(names)) == len(kinds) or min(sizes) < 0:
            raise ValueError("types must be distinct, with one each of type_sizes and type_kinds")
    elif sources := int(arrays.get("n_sources", 0)):
        if not 0 < sources <= n:
            raise ValueError(f"n_sources must be from 0 to the {n} vectors, got {sources}")
        sizes, names = [sources, n - sources], list(SIDES)
    lists = unpack_by_type(arrays, sizes)
    for part in lists:
        check_distinct(part)
    return Ids.joined(lists, names, {name: k for name, k in zip(names, kinds, strict=False) if k})


def _read_stored(
    source: str | bytes, member: zipfile.ZipInfo, shape: tuple[int, ...]
) -> NDArray[np.float32]:
    """Read the vectors straight into place. Go checks them several times as fast as zipfile."""
    vectors = _native.allocate(shape)
    data = vectors.reshape(-1).view(np.uint8)
    with _open(source) as file:
        file.seek(member.header_offset + 26)  # the lengths of the name and extra field that follow
        file.seek(sum(struct.unpack("<HH", file.read(4))), io.SEEK_CUR)
        checksum = np.array([zlib.crc32(file.read(member.file_size - len(data)))], np.int64)
        for start in range(0, len(data), _CHUNK):
            size = file.readinto(data[start : start + _CHUNK].data)
            _native.call_quick("linevec_crc32", data[start:], size, checksum)
    if checksum[0] != member.CRC:
        raise zipfile.BadZipFile("the vectors fail their checksum")
    return vectors
