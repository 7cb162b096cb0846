"""The one way into the Go library: loading, calling, interrupting and error mapping."""

import ctypes
import functools
import mmap
import os
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .progress import progress_bar
from .threads import thread_count

ABI = 1
_INVALID, _MEMORY, _IO = 1, 2, 3
_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")

# The parts of a result, in the order of linevec.h.
_PARTS = {
    "offsets": np.int64,
    "targets": np.int32,
    "weights": np.float32,
    "shape": np.int64,
    "int_ids": np.int64,
    "id_text": np.uint8,
    "id_ends": np.int64,
    "vectors": np.float32,
    "layout": np.uint8,
}

_loaded_in: int | None = None


class _Call(ctypes.Structure):
    _fields_ = (
        ("threads", ctypes.c_int64),
        ("cancel", ctypes.c_int64),
        ("done", ctypes.c_int64),
        ("total", ctypes.c_int64),
        ("loss", ctypes.c_double),
        ("os_error", ctypes.c_int64),
        ("message", ctypes.c_char * 2048),
    )


class CGraph(ctypes.Structure):
    """linevec_graph. Whoever makes one keeps its arrays alive."""

    _fields_ = (
        ("vertices", ctypes.c_int64),
        ("offsets", ctypes.c_void_p),
        ("targets", ctypes.c_void_p),
        ("weights", ctypes.c_void_p),
        ("directed", ctypes.c_int64),
        ("left", ctypes.c_int64),
    )


@functools.cache
def _load() -> ctypes.CDLL:
    global _loaded_in
    path = Path(__file__).parent.with_name("liblinevec" + _SUFFIX)
    if not path.exists():
        raise ImportError(f"{path} is missing: install linevec with pip, which builds it")
    if sys.platform == "linux":
        try:  # Go reserves addresses as it starts, and ends the process if it cannot
            mmap.mmap(-1, 2**30, mmap.MAP_PRIVATE, prot=0).close()
        except OSError:
            raise MemoryError("linevec needs 1 GiB of address space: raise ulimit -v") from None
    _loaded_in = os.getpid()
    loaded = ctypes.CDLL(str(path))
    if loaded.linevec_abi() != ABI:
        raise ImportError(f"{path} is from another version of linevec: reinstall the package")
    return loaded


def library() -> ctypes.CDLL:
    """Load the library at first use. Go's threads do not survive a fork, so refuse a child."""
    if _loaded_in not in (None, os.getpid()):
        raise RuntimeError(
            "this process was forked after linevec's Go library was loaded, and cannot call it. "
            "Start workers with multiprocessing.get_context('spawn'), or use joblib's default "
            "back end (loky) or threads"
        )
    return _load()


def address(array: NDArray[Any] | None) -> int | None:
    """Where an array's data starts, for a pointer field of a structure."""
    if array is None:
        return None
    if not array.flags.c_contiguous:
        raise AssertionError("the library takes contiguous arrays only")
    return int(array.ctypes.data)


def _argument(value: object) -> object:
    if isinstance(value, np.ndarray):
        return ctypes.c_void_p(address(value))
    if isinstance(value, ctypes.Structure):
        return ctypes.byref(value)
    if isinstance(value, (int, np.integer, np.bool_)):
        if not -(2**63) <= int(value) < 2**63:
            raise ValueError(f"{value} does not fit in 64 bits")
        return ctypes.c_int64(int(value))
    if isinstance(value, float):
        return ctypes.c_double(value)
    return value


def _check(status: int, block: _Call) -> None:
    if status == 0:
        return
    message = block.message.decode()
    if status == _IO:
        raise OSError(block.os_error, message) if block.os_error else OSError(message)
    raise {_INVALID: ValueError, _MEMORY: MemoryError}.get(status, RuntimeError)(message)


def call_quick(name: str, *args: object, n_jobs: int | None = None) -> str:
    """`call` for work of a few milliseconds, which Ctrl-C can wait for. Returns its message."""
    block = _Call(threads=thread_count(n_jobs))
    _check(getattr(library(), name)(ctypes.byref(block), *map(_argument, args)), block)
    return str(block.message.decode())


def call(
    name: str,
    *args: object,
    n_jobs: int | None = None,
    verbose: bool | str = False,
    label: str = "",
    unit: str = "",
) -> None:
    """Call a function of linevec.h, and raise its failure as a Python exception.

    The call block is supplied. Integers go as int64_t, floats as double, None as NULL, and
    arrays, structures and bytes as pointers. The work runs on a thread of its own, which holds
    the arguments, so that this one can draw progress and take Ctrl-C.
    """
    function = getattr(library(), name)
    block = _Call(threads=thread_count(n_jobs))
    converted = [_argument(value) for value in args]
    status: list[int] = []
    finished = threading.Event()

    def work(*_held: object) -> None:
        try:
            status.append(function(ctypes.byref(block), *converted))
        finally:
            finished.set()

    thread = threading.Thread(target=work, args=args, name="linevec", daemon=True)
    try:
        thread.start()
        with progress_bar(verbose, label, unit) as show:
            while not finished.wait(0.05):
                show(block.done, block.total, block.loss)
            show(block.done, block.total, block.loss)
    except BaseException:
        block.cancel = 1
        if thread.ident is not None:
            finished.wait()
        raise
    _check(status[0], block)


def produce(name: str, *args: object, **how: Any) -> dict[str, NDArray[Any]]:
    """`call` a function whose last parameter is a result, and move its parts into NumPy."""
    handle = np.zeros(1, np.int64)
    try:
        call(name, *args, handle, **how)
        parts: dict[str, NDArray[Any]] = {}
        size = np.zeros(1, np.int64)
        for part, (key, dtype) in enumerate(_PARTS.items()):
            call_quick("linevec_result_size", handle[0], part, size)
            parts[key] = np.empty(size[0] // np.dtype(dtype).itemsize, dtype)
            if size[0]:
                take = call if size[0] > 2**24 else call_quick
                jobs = how.get("n_jobs")
                take("linevec_result_take", handle[0], part, parts[key], size[0], n_jobs=jobs)
        return parts
    finally:
        if handle[0]:
            call_quick("linevec_result_free", handle[0])


def check_memory(what: str, n_bytes: float) -> None:
    """Raise MemoryError unless that many more bytes would fit."""
    call_quick("linevec_check_memory", what.encode(), float(n_bytes))
