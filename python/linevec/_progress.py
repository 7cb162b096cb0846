"""The progress bar of long calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(
    verbose: bool | str, label: str, unit: str
) -> Iterator[Callable[[int, int, float], None]]:
    """Yield a function that shows (done, total, loss)."""
    yield lambda done, total, loss: None
