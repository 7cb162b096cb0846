"""The files that a path, a glob or a list of them stands for."""

import os
from collections.abc import Iterable
lazy import glob

from .. import _native

type Paths = _native.StrPath | Iterable[_native.StrPath]


def expand(paths: Paths) -> list[str]:
    """The names in the order given, and the matches of each glob in the order of their names."""
    single = isinstance(paths, (str, bytes, os.PathLike)) or not isinstance(paths, Iterable)
    names = [name for path in ([paths] if single else paths) for name in _matches(path)]  # type: ignore[union-attr]
    if not names:
        raise ValueError("the list of files is empty")
    return names


def _matches(path: object) -> list[str]:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"path must name a file, or be '-', got a {type(path).__name__}")
    name = _native.local_path(os.fsdecode(path))
    if name == "-":
        return [name]
    if os.path.isdir(name):
        pattern = os.path.join(glob.escape(name), "**", "*.parquet")
    elif not os.path.lexists(name) and set("*?[") & set(name):
        pattern = name
    else:
        return [name]
    # Spark and Hadoop leave an empty _SUCCESS beside their parts.
    found = glob.iglob(pattern, recursive=True)
    # With no match, opening the name itself gives the system's error.
    return sorted(n for n in found if os.path.isfile(n) and os.path.getsize(n)) or [name]


def is_parquet(name: str) -> bool:
    """Whether a file starts as Parquet does. A stream is left unread."""
    if name == "-" or not os.path.isfile(name) or _native.is_stream(name):
        return False
    with open(name, "rb") as file:
        return file.read(5) == b"PAR1\x15"
