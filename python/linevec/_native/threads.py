"""What `n_jobs` means.

Calls from several Python threads, joblib's threading back end among them, need no limit here:
they share one Go scheduler, which runs no more goroutines at once than there are usable cores.
"""

import os

lazy import joblib

from .checks import is_integer

_MAX_THREADS = 1024


def thread_count(n_jobs: int | None) -> int:
    """The threads to ask Go for; 0 is every usable core."""
    if n_jobs is None:
        # joblib limits its worker processes through this variable.
        limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
        return min(int(limit), _MAX_THREADS) if limit.isdecimal() else 0
    if not is_integer(n_jobs) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, got {n_jobs!r}")
    if n_jobs == -1:
        return 0
    if n_jobs > 0:
        return min(int(n_jobs), _MAX_THREADS)
    # Unlike the standard library's count, joblib's heeds a container's quota.
    return max(1, int(joblib.cpu_count() + 1 + n_jobs))
