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

from .programs import timed

LINEVEC = [sys.executable, "-m", "linevec"]


def alternate[Key, Result](
    methods: Mapping[Key, Callable[[int], Result]], runs: int
) -> dict[Key, list[Result]]:
    """Call each method in turn with a run's number, so that the machine's drift falls on all."""
    results: dict[Key, list[Result]] = {name: [] for name in methods}
    for run in range(runs):
        for name, method in methods.items():
            results[name].append(method(run))
    return results


def measured[Result](
    function: Callable[..., Result], *args: Any, **options: Any
) -> tuple[Result, float, float]:
    """Call a function in a new process. Returns its result, its seconds and its peak MB."""
    # A process started directly would inherit this one's peak; the fork server stays small.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_measure, function, args, options).result()


def _measure(function: Callable[..., Any], args: Any, options: Any) -> tuple[Any, float, float]:
    result, seconds = timed(function, *args, **options)
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    peak = max(resource.getrusage(who).ru_maxrss for who in whose)
    return result, seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def reference_line(program: Path, **flags: Any) -> float:
    """Run the reference's `line`, and return its wall-clock seconds of training.

    Its own "Total time" adds up the threads. Training runs from its last row of dashes to that
    line, and stdbuf makes each arrive as it is printed.
    """
    words = [str(word) for name, value in flags.items() for word in (f"-{name}", value)]
    command = ["stdbuf", "-oL", str(program), *words]
    seen = {}
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            seen[line[:5]] = time.perf_counter()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return seen[b"Total"] - seen[b"-----"]


def go_program(name: str, cache: Path) -> Path:
    """Build one of the Go programs beside this file."""
    command = ["go", "build", "-buildvcs=false", "-o", str(cache / name), f"./{name}"]
    subprocess.run(command, cwd=Path(__file__).parent, check=True)
    return cache / name
