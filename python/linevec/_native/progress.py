"""The progress bar of long calls."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
lazy from multiprocessing import current_process

lazy import tqdm

_PATIENCE = 2.0  # seconds before verbose="auto" draws anything


@contextmanager
def progress_bar(
    verbose: bool | str, label: str, unit: str
) -> Iterator[Callable[[int, int, float], None]]:
    """Yield a function that shows (done, total, loss). A total or a loss of 0 is unknown."""
    if verbose != "auto" and (isinstance(verbose, str) or verbose is None):
        raise ValueError(f'verbose must be True, False or "auto", got {verbose!r}')
    if not verbose or sys.stderr is None:
        yield lambda done, total, loss: None
        return
    bar = _Bar(label, unit, patient=verbose == "auto")
    try:
        yield bar.show
    finally:
        bar.close()


def _is_screen() -> bool:
    """Whether stderr is a terminal or a notebook's cell, and not a log."""
    if type(sys.stderr).__module__.partition(".")[0] == "ipykernel":
        return True
    return hasattr(sys.stderr, "isatty") and not sys.stderr.closed and sys.stderr.isatty()


def _is_worker() -> bool:
    """Whether this is one of a pool's threads or processes, whose bars would overwrite another."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    return not in_main_thread or current_process().name != "MainProcess"


class _Bar:
    """A tqdm bar that is made when first drawn, so that short calls never import tqdm.

    It is tqdm's text bar in notebooks too: that needs no widgets, and survives an export.
    """

    def __init__(self, label: str, unit: str, patient: bool) -> None:
        self._label, self._unit, self._patient = label, unit, patient
        self._began = time.time()
        self._due = time.monotonic() + _PATIENCE * patient
        self._state = (0, 0, 0.0)
        self._tqdm: Any = None

    def show(self, done: int, total: int, loss: float) -> None:
        if done < self._state[0]:  # a new pass, with a rate of its own
            self._began = time.time()
        self._state = done, total, loss
        if time.monotonic() < self._due:
            return
        if self._patient and (not _is_screen() or _is_worker()):
            self._due = float("inf")
            return
        self._due = time.monotonic() + (0.2 if _is_screen() else 5)
        if self._tqdm is None:
            self._tqdm = tqdm.tqdm(
                desc=self._label,
                total=total or None,
                unit=self._unit if self._unit == "B" else f" {self._unit.strip()}",
                unit_scale=True,
                smoothing=0,
                dynamic_ncols=True,
            )
        self._copy_state()
        self._tqdm.refresh()

    def close(self) -> None:
        if self._tqdm is not None:
            self._copy_state()
            self._tqdm.close()

    def _copy_state(self) -> None:
        done, total, loss = self._state
        self._tqdm.start_t, self._tqdm.n, self._tqdm.total = self._began, done, total or None
        self._tqdm.set_postfix_str(f"loss {loss:.3f}" if loss else "", refresh=False)
