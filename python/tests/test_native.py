"""The C boundary, and how Python crosses it."""

import ctypes
import errno
import gc
import os
import subprocess
import sys
import weakref
from pathlib import Path

import numpy as np
import pytest

import linevec
from linevec._native import abi, errors
from linevec._native import calling as _native

# The parameters of each function, after the call block.
EXPORTS = {name: kinds[1:] for name, kinds in abi.PROTOTYPES.items() if kinds}
RING = """
import numpy as np
from linevec import LINE, Graph
ring = Graph.from_edges(np.arange(3000), (np.arange(3000) + 1) % 3000)
quick = LINE(8, n_edge_samples=1000, random_state=0)
"""
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")
linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def run(code):
    """What the code prints in an interpreter of its own."""
    env = os.environ | {"PYTHONPATH": str(Path(linevec.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, "-c", code], env=env, capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def live_handles():
    return _native.library().linevec_result_count()


def nulls(name, number):
    """Arguments with every pointer NULL and every scalar the given number."""
    return [number if kind in (ctypes.c_int64, ctypes.c_double) else None for kind in EXPORTS[name]]


@pytest.mark.parametrize("name", EXPORTS)
def test_null_call_block_is_invalid(name):
    function = getattr(_native.library(), name)
    assert function(None, *nulls(name, 1)) == abi.INVALID


@pytest.mark.parametrize("name", [n for n in EXPORTS if EXPORTS[n] and n != "linevec_check_memory"])
def test_null_pointers_are_invalid(name):
    for number in (1, -1, 2**62):
        with pytest.raises(ValueError, match=r"\w"):
            _native.call_quick(name, *nulls(name, number))
    assert live_handles() == 0


def test_arguments_are_held_to_the_prototype():
    ends, out = np.arange(4, dtype=np.int32), np.zeros(1, np.int64)
    for wrong in ends.astype(np.int64), ends[::2]:
        with pytest.raises(TypeError, match="contiguous array of int32"):
            _native.call("linevec_renumber", 2, wrong, None, 4, ends, out)
    with pytest.raises(TypeError, match="Graph"):
        _native.call("linevec_graph_check", abi.Options())
    with pytest.raises(ValueError, match="shorter"):
        _native.call("linevec_graph_check")


def test_a_structure_keeps_its_arrays_alive():
    offsets = np.zeros(2, np.int64)
    alive, outer = weakref.ref(offsets), abi.Exclusions(edges=abi.Graph(1, offsets))
    del offsets
    gc.collect()
    assert outer.edges.contents.offsets.value == alive().ctypes.data


@pytest.fixture
def handle():
    """The result for the path 0 - 1 - 2."""
    out, ends = np.zeros(1, np.int64), np.arange(3, dtype=np.int32)
    _native.call_quick("linevec_graph_from_edges", 2, ends, ends[1:], None, 3, 0, 0, None, out)
    return out[0]


def test_a_part_is_taken_once_and_a_freed_handle_is_stale(handle):
    size, offsets = np.zeros(1, np.int64), np.zeros(4, np.int64)
    assert live_handles() == 1
    with pytest.raises(ValueError, match="has 32 bytes, but the buffer has 8"):
        _native.call_quick("linevec_result_take", handle, 0, offsets, 8)
    with pytest.raises(ValueError, match="NULL"):
        _native.call_quick("linevec_result_take", handle, 0, None, 32)
    _native.call_quick("linevec_result_take", handle, 0, offsets, 32)
    assert offsets.tolist() == [0, 1, 3, 4]
    _native.call_quick("linevec_result_size", handle, 0, size)
    assert size[0] == 0

    _native.call_quick("linevec_result_free", handle)
    assert live_handles() == 0
    for name, *rest in [("size", 0, size), ("take", 1, offsets, 16), ("free",)]:
        with pytest.raises(ValueError, match="not a live result handle"):
            _native.call_quick(f"linevec_result_{name}", handle, *rest)


def test_no_handle_outlives_success_or_failure(monkeypatch):
    linevec.LINE(4).fit(linevec.Graph.from_edges([0, 1], [1, 2]))
    with pytest.raises(ValueError, match="weight"):
        linevec.Graph.from_edges([0, 1], [1, 2], [1, -1])
    call_quick = _native.call_quick

    def interrupted(name, *args, **how):
        if name == "linevec_result_take":
            raise KeyboardInterrupt
        call_quick(name, *args, **how)

    monkeypatch.setattr(_native, "call_quick", interrupted)
    with pytest.raises(KeyboardInterrupt):
        linevec.Graph.from_edges([0, 1], [1, 2])
    assert live_handles() == 0


@pytest.mark.parametrize("start", ["", "x"])
def test_a_long_message_is_cut_between_characters(start):
    with pytest.raises(MemoryError, match=f"not enough memory for {start}ééé"):
        _native.check_memory(start + "é" * 5000, 1e30)


def test_an_integer_is_never_truncated():
    with pytest.raises(ValueError, match="64 bits"):
        _native.call_quick("linevec_result_free", 2**64 + 1)


@linux
def test_import_loads_no_go():
    code = """
import sys, linevec
print("sklearn" in sys.modules)
from linevec import LINE, Graph
print("liblinevec" in open("/proc/self/maps").read())
Graph.from_edges([0], [1])
print("liblinevec" in open("/proc/self/maps").read())
"""
    assert run(code).split() == ["False", "False", "True"]


@posix
def test_a_child_forked_before_loading_works_and_one_after_is_told_what_to_do():
    code = """
import os, signal, warnings
from linevec import Graph
warnings.filterwarnings("ignore", "This process .* is multi-threaded")

def try_in_child():
    if os.fork() == 0:
        signal.alarm(30)
        try:
            print(Graph.from_edges([0], [1]).n_edges, flush=True)
        except RuntimeError as error:
            print(error, flush=True)
        os._exit(0)
    assert os.wait()[1] == 0

try_in_child()
Graph.from_edges([0], [1])
try_in_child()
"""
    before, after = run(code).splitlines()
    assert before == "1"
    assert "spawn" in after


@posix
def test_ctrl_c_stops_a_fit_and_leaves_the_process_usable():
    code = """
import os, signal, threading
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it
before = quick.fit(ring).embedding_
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    LINE(n_edge_samples=10**12).fit(ring)
except KeyboardInterrupt:
    print(np.array_equal(before, quick.fit(ring).embedding_))
for thread in threading.enumerate()[1:]:
    thread.join()  # never returns if the interrupted fit is still running
"""
    assert run(RING + code) == "True\n"


@linux
def test_a_ulimit_gives_memory_error():
    code = """
import resource
quick.fit(ring)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**29, used + 2**29))
star = Graph.from_edges(np.zeros(30_000, int), np.arange(30_000))
try:
    star.densify(30_000)
except MemoryError as error:
    print(error)
print(quick.fit(ring).embedding_.shape)
"""
    message, shape = run(RING + code).splitlines()
    assert "not enough memory" in message
    assert shape == "(3000, 8)"


@linux
def test_every_ulimit_gives_a_result_or_memory_error():
    code = """
import os, resource
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # so that forking is safe
import numpy as np
from linevec import _native
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
ends = np.arange(4, dtype=np.int32)
for spare in range(200, 2600, 50):
    if os.fork() == 0:
        resource.setrlimit(resource.RLIMIT_AS, (used + spare * 2**20,) * 2)
        try:
            _native.produce("linevec_graph_from_edges", 3, ends, ends[1:], None, 4, 0, 0, None)
        except MemoryError as error:
            os._exit(101 if "ulimit" in str(error) else 1)
        os._exit(100)
    print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    outcomes = run(code).split()
    assert set(outcomes) == {"100", "101"}
    assert (outcomes[0], outcomes[-1]) == ("101", "100")


@posix
def test_loading_leaves_the_limit_on_open_files():
    code = """
import resource
from linevec import _native
resource.setrlimit(resource.RLIMIT_NOFILE, (200, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
_native.library()
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
"""
    assert run(code) == "200\n"


def test_a_windows_code_is_not_taken_for_errno(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    access_denied = 5  # which as errno is EIO
    error = errors.exception(abi.IO, abi.Call(os_error=access_denied, message=b"denied"))
    assert error.errno != errno.EIO
