"""What `n_jobs` means."""

from __future__ import annotations

import numbers
import os


def thread_count(n_jobs: int | None) -> int:
    """The threads to ask Go for; 0 is every usable core."""
    if n_jobs is None:
        # joblib limits its worker processes through this variable.
        limit = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
        return min(int(limit), 1024) if limit.isdecimal() else 0
    if isinstance(n_jobs, bool) or not isinstance(n_jobs, numbers.Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or an integer other than 0, got {n_jobs!r}")
    if n_jobs == -1:
        return 0
    return min(int(n_jobs), 1024) if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + n_jobs)
