"""Loading the Go library, in a process that can bear it."""

import ctypes
import functools
import mmap
import os
import sys
from pathlib import Path
lazy import resource

from . import abi

_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")

# The addresses that Go takes as it starts: its own tables and first heap area, and for each of
# its first threads a stack and glibc's arena.
_GO_TABLES, _FIRST_THREADS, _ARENA, _USUAL_STACK = 1300 * 2**20, 6, 64 * 2**20, 8 * 2**20
_GO_WRITABLE = 100 * 2**20  # of the tables, which is what ulimit -d counts

_loaded_in: int | None = None


def library() -> ctypes.CDLL:
    """Load the library at first use. Go's threads do not survive a fork, so refuse a child."""
    if _loaded_in not in (None, os.getpid()):
        raise RuntimeError(
            "this process was forked after linevec's Go library was loaded, and cannot call it. "
            "Start workers with multiprocessing.get_context('spawn'), or use joblib's default "
            "back end (loky) or threads"
        )
    return _load()


@functools.cache
def _load() -> ctypes.CDLL:
    global _loaded_in
    path = Path(__file__).parent.with_name("liblinevec" + _SUFFIX)
    if not path.exists():
        raise ImportError(f"{path} is missing: install linevec with pip, which builds it")
    if sys.platform == "linux":
        _check_limits()
    _loaded_in = os.getpid()
    loaded = ctypes.CDLL(str(path))
    if loaded.linevec_abi() != abi.ABI:
        raise ImportError(f"{path} is from another version of linevec: reinstall the package")
    for name, argtypes in abi.PROTOTYPES.items():
        function = getattr(loaded, name)
        function.argtypes, function.restype = argtypes, ctypes.c_int64
    return loaded


def _check_limits() -> None:
    """Go ends the process if it cannot start, so first try to map what it will."""
    stack, _ = resource.getrlimit(resource.RLIMIT_STACK)
    stacks = _FIRST_THREADS * (_USUAL_STACK if stack == resource.RLIM_INFINITY else stack)
    for flag, limit, size, access in (
        ("-v", resource.RLIMIT_AS, _GO_TABLES + _FIRST_THREADS * _ARENA + stacks, 0),
        ("-d", resource.RLIMIT_DATA, _GO_WRITABLE + stacks, mmap.PROT_WRITE),
    ):
        if resource.getrlimit(limit)[0] != resource.RLIM_INFINITY:
            try:
                mmap.mmap(-1, size, mmap.MAP_PRIVATE, prot=access).close()
            except OSError:
                message = f"linevec needs {size / 2**30:.2g} GiB of addresses: raise ulimit {flag}"
                raise MemoryError(message) from None
