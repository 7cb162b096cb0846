"""Clocks, and processes to measure in."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from typing import Any, TypeVar

Key = TypeVar("Key")
Result = TypeVar("Result")


def timed(function: Callable[..., Result], *args: Any, **options: Any) -> tuple[Result, float]:
    start = time.perf_counter()
    result = function(*args, **options)
    return result, time.perf_counter() - start


def alternate(methods: Mapping[Key, Callable[[int], Result]], runs: int) -> dict[Key, list[Result]]:
    """Call each method in turn with a run's number, so that the machine's drift falls on all."""
    results: dict[Key, list[Result]] = {name: [] for name in methods}
    for run in range(runs):
        for name, method in methods.items():
            results[name].append(method(run))
    return results


def isolated(function: Callable[..., Result], *args: Any, **options: Any) -> tuple[Result, float]:
    """Call a function in a new process. Returns its result and its peak memory in MB."""
    # A process started directly would inherit this one's peak; the fork server stays small.
    with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as pool:
        return pool.submit(_with_peak, function, args, options).result()


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def _with_peak(function: Callable[..., Result], args: Any, options: Any) -> tuple[Result, float]:
    result = function(*args, **options)
    whose = resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN
    return result, max(megabytes(resource.getrusage(who)) for who in whose)
