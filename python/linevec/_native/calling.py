"""The one way into the Go library: calling, interrupting and error mapping."""

import ctypes
import itertools
import operator
import threading
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import abi
from .errors import exception
from .loading import library
from .pointers import Buffer
from .progress import progress_bar
from .threads import thread_count

_PACKAGE = str(Path(__file__).parents[1])


def _arguments(name: str, values: tuple[Any, ...]) -> list[Any]:
    """The values that follow the call block, as the prototype wants them."""
    converted = []
    for kind, value in zip(abi.PROTOTYPES[name][1:], values, strict=True):
        if kind is ctypes.c_int64:
            value = int(value) if isinstance(value, np.bool_) else operator.index(value)
            if not -(2**63) <= value < 2**63:  # ctypes would truncate it
                raise ValueError(f"{value} does not fit in 64 bits")
        elif issubclass(kind, Buffer):
            value = kind.of(value)
        else:
            kind.from_param(value)  # a wrong type fails here, and not on the working thread
        converted.append(value)
    return converted


def call_quick(name: str, *args: object, n_jobs: int | None = None) -> str:
    """`call` for work of a few milliseconds, which Ctrl-C can wait for. Returns its message."""
    block = abi.Call(threads=thread_count(n_jobs))
    if status := getattr(library(), name)(block, *_arguments(name, args)):
        raise exception(status, block)
    return str(block.message.decode())


def call(
    name: str,
    *args: object,
    n_jobs: int | None = None,
    verbose: bool | str = False,
    label: str = "",
    unit: str = "",
    poll: Callable[[], None] = lambda: None,
) -> None:
    """Call a function of linevec.h, and raise its failure as a Python exception.

    The call block is supplied. A pointer takes None, a structure of `abi`, bytes, or a contiguous
    array of the declared type. The work runs on a thread of its own, which holds the arguments,
    so that this one can draw progress and take Ctrl-C. Meanwhile `poll` may raise to cancel it.
    """
    function = getattr(library(), name)
    block = abi.Call(threads=thread_count(n_jobs))
    converted = _arguments(name, args)
    status: list[int] = []
    finished = threading.Event()

    def work(*_held: object) -> None:
        try:
            status.append(function(block, *converted))
        finally:
            finished.set()

    thread = threading.Thread(target=work, args=args, name="linevec", daemon=True)
    try:
        _start(thread)
        with progress_bar(verbose, label, unit) as show:
            over = warned = False
            while not over:
                over = finished.wait(0.05)
                poll()
                show(block.done, block.total, block.loss)
                if block.warned and not warned:
                    warned = True
                    warnings.warn(block.warning.decode(), skip_file_prefixes=(_PACKAGE,))
    except BaseException:
        block.cancel = 1
        if thread.ident is not None:
            finished.wait()
        raise
    if status[0]:
        raise exception(status[0], block)


def caller(multiplications: float) -> Callable[..., object]:
    """The way to call Go for that much work. Starting a thread would outlast a little."""
    return call if multiplications > 2**26 else call_quick


def _start(thread: threading.Thread) -> None:
    try:
        thread.start()
    except RuntimeError as error:
        if isinstance(error, PythonFinalizationError):
            raise
        raise MemoryError("a thread could not be started: raise ulimit -v or -u") from error


def produce(name: str, *args: object, relations: int = 0, **how: Any) -> dict[Any, NDArray[Any]]:
    """`call` a function whose last parameter is a result, and move its parts into NumPy.

    The own arrays of a graph's first so many `relations` are under keys such as (0, "offsets").
    """
    wanted: dict[Any, tuple[int, str]] = dict(abi.PARTS)
    for k, key in itertools.product(range(relations), ("offsets", "targets", "weights")):
        part, dtype = abi.PARTS[key]
        wanted[k, key] = (k + 1) * abi.RELATION_PARTS + part, dtype
    handle = np.zeros(1, np.int64)
    try:
        call(name, *args, handle, **how)
        jobs = how.get("n_jobs")
        return {key: take_part(int(handle[0]), *part, jobs) for key, part in wanted.items()}
    finally:
        if handle[0]:
            call_quick("linevec_result_free", handle[0])


def take_part(handle: int, part: int, dtype: str, n_jobs: int | None = None) -> NDArray[Any]:
    """Move one part of a result into NumPy."""
    size = np.zeros(1, np.int64)
    call_quick("linevec_result_size", handle, part, size)
    out = np.empty(size[0] // np.dtype(dtype).itemsize, dtype)
    if size[0]:
        take = call if size[0] > 2**24 else call_quick
        take("linevec_result_take", handle, part, out, size[0], n_jobs=n_jobs)
    return out


def check_memory(what: str, n_bytes: float) -> None:
    """Raise MemoryError unless that many more bytes would fit."""
    call_quick("linevec_check_memory", what.encode(), float(n_bytes))
