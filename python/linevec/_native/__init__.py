"""The C interface, and the conventions of calling it."""

from . import abi
from .calling import call, call_quick, check_memory, library, produce
from .checks import check_count, check_flag, is_integer
from .config import kernel, show_config
from .errors import Mention, OptionError
from .progress import progress_bar
from .threads import thread_count

__all__ = [
    "Mention",
    "OptionError",
    "abi",
    "call",
    "call_quick",
    "check_count",
    "check_flag",
    "check_memory",
    "is_integer",
    "kernel",
    "library",
    "produce",
    "progress_bar",
    "show_config",
    "thread_count",
]
