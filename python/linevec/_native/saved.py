"""The header and the arrays of a saved graph or model, in memory of our own or mapped."""

import contextlib
import json
import math
import mmap
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import abi
from .calling import call, call_quick, produce, take_part
from .files import StrPath, c_path, is_stream


class Saved(NamedTuple):
    """A file that Go has checked. linevec_file_read lists what is in the header."""

    header: dict[str, Any]
    arrays: dict[str, NDArray[Any]]
    options: abi.Options


class _Mapping(mmap.mmap):
    path: StrPath
    kind: str
    header: dict[str, Any]


def allocate(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """An uninitialised array that starts on a pair of cache lines."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + 128, np.uint8)
    return raw[-raw.ctypes.data % 128 :][:size].view(dtype).reshape(shape)


def read_saved(path: StrPath, kind: str, mapped: bool = False) -> Saved:
    """Read and verify a "graph" or a "model", or map it. Only a mapped model is not verified."""
    with c_path(path) as name:
        # What cannot be mapped cannot be read either, and reading says why.
        if mapped and not is_stream(path) and os.path.getsize(name):
            return _map(name, kind)
        with _opened(name, kind) as handle:
            listed = _header(handle)["arrays"]
            arrays = {a["name"]: allocate(a["shape"], a["dtype"]) for a in listed}
            buffers = (abi.Buffer * len(arrays))(
                *(abi.Buffer(a, a.nbytes) for a in arrays.values())
            )
            options = abi.Options()
            call("linevec_file_read", handle, len(buffers), buffers, options)
            return Saved(_header(handle), arrays, options)


def verify_mapped(array: NDArray[Any]) -> None:
    """If the array is part of a mapped file, verify all of that file.

    This goes before a copy or a save, which would pass damage on as sound.
    """
    owner: Any = array
    while isinstance(owner, (np.ndarray, memoryview)):
        owner = owner.obj if isinstance(owner, memoryview) else owner.base
    if isinstance(owner, _Mapping) and (
        owner.size() != len(owner) or _view(owner, abi.Options(), verify=True) != owner.header
    ):
        raise ValueError(f"{owner.path} was overwritten after it was mapped: load it again")


@contextlib.contextmanager
def _opened(name: bytes, kind: str) -> Iterator[int]:
    handle = np.zeros(1, np.int64)
    call_quick("linevec_file_open", name, kind.encode(), handle)
    try:
        yield int(handle[0])
    finally:
        call_quick("linevec_result_free", handle[0])


def _header(handle: int) -> Any:
    return json.loads(take_part(handle, *abi.PARTS["header"]).tobytes())


def _map(name: bytes, kind: str) -> Saved:
    with open(name, "rb") as file:
        image = _Mapping(file.fileno(), 0, access=mmap.ACCESS_READ)
    image.path, image.kind, options = os.fsdecode(name), kind, abi.Options()
    image.header = header = _view(image, options, verify=kind == "graph")
    arrays = {
        a["name"]: np.frombuffer(image, a["dtype"], math.prod(a["shape"]), at).reshape(a["shape"])
        for a, at in zip(header["arrays"], header["starts"], strict=True)
    }
    return Saved(header, arrays, options)


def _view(image: _Mapping, options: abi.Options, verify: bool) -> Any:
    names, data = (os.fsencode(image.path), image.kind.encode()), np.frombuffer(image, np.uint8)
    parts = produce("linevec_file_view", *names, data, len(data), verify, options)
    return json.loads(parts["header"].tobytes())
