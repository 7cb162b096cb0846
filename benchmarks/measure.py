"""Clocks, and processes to measure in."""

import multiprocessing
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

LINEVEC = [sys.executable, "-m", "linevec"]


def timed[Result](
    function: Callable[..., Result], *args: Any, **options: Any
) -> tuple[Result, float]:
    start = time.perf_counter()
    result = function(*args, **options)
    return result, time.perf_counter() - start


def alternate[Key, Result](
    methods: Mapping[Key, Callable[[int], Result]], runs: int
) -> dict[Key, list[Result]]:
    """Call each method in turn with a run's number, so that the machine's drift falls on all."""
    results: dict[Key, list[Result]] = {name: [] for name in methods}
    for run in range(runs):
        for name, method in methods.items():
            results[name].append(method(run))
    return results


def isolated[Result](
    function: Callable[..., Result], *args: Any, **options: Any
) -> tuple[Result, float]:
    """Call a function in a new process. Returns its result and its peak memory in MB."""
    # A process started directly would inherit this one's peak; the fork server stays small.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, function, args, options).result()


def _with_peak[Result](
    function: Callable[..., Result], args: Any, options: Any
) -> tuple[Result, float]:
    result = function(*args, **options)
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(who).ru_maxrss for who in whose)
    return result, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def go_program(name: str, cache: Path) -> Path:
    """Build one of the Go programs beside this file."""
    command = ["go", "build", "-buildvcs=false", "-o", str(cache / name), f"./{name}"]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    return cache / name
