"""The container of graph and model files. docs/files.md specifies it."""

import json
import math
import mmap as memory_map
import os
import struct
import zlib
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from .atomic import StrPath, atomic_path, is_stream

_MAGIC = b"\x89LINEVEC"
_PREFIX = struct.Struct("<8s16sIII")  # magic, kind, version, the header's size and its CRC-32
_MAX_HEADER = 1 << 24
_ALIGN = 64
_CHUNK = 1 << 25  # bytes moved between two looks at Ctrl-C
_DTYPES = frozenset(
    ["|b1", "|i1", "|u1", "<i2", "<u2", "<i4", "<u4", "<i8", "<u8", "<f2", "<f4", "<f8"]
)


def write(
    path: StrPath,
    kind: str,
    version: int,
    meta: Mapping[str, Any],
    arrays: Mapping[str, NDArray[Any]],
) -> None:
    """Save numeric arrays, and `meta` as JSON, atomically."""
    listed = []
    for name, array in arrays.items():
        if array.dtype.str not in _DTYPES:
            raise TypeError(f"a file holds little-endian numbers only; {name} is {array.dtype}")
        listed.append({"name": name, "dtype": array.dtype.str, "shape": array.shape})
    header = json.dumps({"meta": dict(meta), "arrays": listed}, default=_plain).encode()
    if len(header) > _MAX_HEADER:
        raise ValueError(f"a file's header has at most {_MAX_HEADER} bytes, got {len(header)}")
    prefix = _PREFIX.pack(_MAGIC, kind.encode(), version, len(header), zlib.crc32(header))

    with atomic_path(path) as temporary, open(temporary, "ab") as file:
        position = file.write(prefix + header)
        for array in arrays.values():
            position += file.write(bytes(-position % _ALIGN))
            for chunk in _chunks(array):
                position += file.write(np.ascontiguousarray(chunk).data)
                if array.nbytes > _CHUNK and not is_stream(temporary):
                    os.fsync(file.fileno())  # one sync of it all could not be interrupted


def read(
    path: StrPath, kind: str, version: int, mmap: bool = True
) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Load a file of that kind, at that version or an older one, as (meta, arrays).

    The arrays are read-only views of the file with `mmap`, and otherwise writable copies.
    """
    name = os.path.expanduser(path)
    if is_stream(name):
        raise ValueError(f"{name} is a pipe or a device, but a saved {kind} must be a regular file")
    with open(name, "rb") as file:
        header = _read_header(file, name, kind, version)
        try:
            parsed = json.loads(header)
            meta = {**parsed["meta"]}
            places, end = _lay_out(parsed["arrays"], file.tell())
        except ValueError, TypeError, KeyError, RecursionError:
            raise ValueError(f"{name} is damaged: its header is malformed") from None
        size = os.fstat(file.fileno()).st_size
        if size != end:
            fault = "truncated" if size < end else "damaged"
            raise ValueError(f"{name} is {fault}: it has {size:,} bytes, and should have {end:,}")

        if mmap:
            mapped = memory_map.mmap(file.fileno(), 0, access=memory_map.ACCESS_READ)
            return meta, {
                key: np.frombuffer(mapped, dtype, math.prod(shape), start).reshape(shape)
                for key, (dtype, shape, start) in places.items()
            }
        arrays = {}
        for key, (dtype, shape, start) in places.items():
            arrays[key] = np.empty(shape, dtype)
            file.seek(start)
            for chunk in _chunks(arrays[key]):
                if file.readinto(chunk.data) != chunk.nbytes:
                    raise ValueError(f"{name} was truncated while it was being read")
        return meta, arrays


def kind_of(path: StrPath) -> str | None:
    """The kind of a container, or None for any other file. A stream is left unread."""
    path = os.path.expanduser(path)
    if not os.path.isfile(path) or is_stream(path):
        return None
    with open(path, "rb") as file:
        return _kind(file.read(_PREFIX.size))


def _kind(prefix: bytes) -> str | None:
    if not prefix.startswith(_MAGIC):
        return None
    return prefix[8:24].rstrip(b"\0").decode("ascii", "replace")


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"a file's header cannot hold {value!r}")


def _chunks(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Views that cover an array in order, each of about _CHUNK bytes."""
    if array.size == 0:
        return
    rows = array.reshape(-1) if array.flags.c_contiguous else array
    step = max(1, _CHUNK * len(rows) // rows.nbytes)
    for start in range(0, len(rows), step):
        yield rows[start : start + step]


def _read_header(file: BinaryIO, name: str, kind: str, version: int) -> bytes:
    prefix = file.read(_PREFIX.size)
    if len(prefix) < _PREFIX.size and _MAGIC.startswith(prefix[:8]):
        raise ValueError(f"{name} is truncated: it has only {len(prefix)} bytes")
    found = _kind(prefix)
    if found is None:
        raise ValueError(f"{name} is not a {kind} saved by linevec")
    if found != kind:
        raise ValueError(f"{name} holds a linevec {found}, not a {kind}")
    _, _, found_version, size, checksum = _PREFIX.unpack(prefix)
    if found_version > version:
        raise ValueError(
            f"{name} was saved by a newer linevec: it is a version {found_version} {kind}, "
            f"and this one reads up to version {version}. Upgrade linevec"
        )
    if size > _MAX_HEADER:
        raise ValueError(f"{name} is damaged: its header claims {size:,} bytes")
    header = file.read(size)
    if len(header) < size:
        raise ValueError(f"{name} is truncated: it ends inside its header")
    if zlib.crc32(header) != checksum:
        raise ValueError(f"{name} is damaged: its header fails its checksum")
    return header


def _lay_out(listed: Any, position: int) -> tuple[dict[str, tuple[str, list[int], int]], int]:
    """Each array's (dtype, shape, start), and where the file ends."""
    places = {}
    for entry in listed:
        dtype, shape = entry["dtype"], list(entry["shape"])
        sound = len(shape) <= 8 and all(type(n) is int and 0 <= n < 2**63 for n in shape)
        if dtype not in _DTYPES or not sound:
            raise ValueError(entry)
        position += -position % _ALIGN
        places[entry["name"]] = (dtype, shape, position)
        position += math.prod(shape) * np.dtype(dtype).itemsize
    return places, position
