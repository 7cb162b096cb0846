"""The C interface, and the conventions of calling it."""

from . import abi
from .calling import call, call_quick, caller, check_memory, produce
from .checks import check_count, check_flag, is_integer
from .config import forced_kernel, kernel, kernels, show_config
from .errors import Mention, OptionError
from .files import StrPath, c_path, check_writable, is_stream, kind_of, local_path, output
from .loading import library
from .progress import progress_bar
from .saved import Saved, allocate, read_saved, verify_mapped
from .threads import thread_count

__all__ = [
    "Mention",
    "OptionError",
    "Saved",
    "StrPath",
    "abi",
    "allocate",
    "c_path",
    "call",
    "call_quick",
    "caller",
    "check_count",
    "check_flag",
    "check_memory",
    "check_writable",
    "forced_kernel",
    "is_integer",
    "is_stream",
    "kernel",
    "kernels",
    "kind_of",
    "library",
    "local_path",
    "output",
    "produce",
    "progress_bar",
    "read_saved",
    "show_config",
    "thread_count",
    "verify_mapped",
]
