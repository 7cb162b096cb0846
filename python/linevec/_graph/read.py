"""Graphs from files and from text: checking the options, for the library's readers."""

import os
import tempfile
from collections.abc import Iterable
from typing import IO, Any

from numpy.typing import NDArray

from .. import _native
from .._native import check_count, is_integer
from .data import GraphData
from .header import c_strings, read_options
from .paths import Paths, expand, is_parquet
lazy from .parquet import read_parquet

_MAX_WINDOW = 1000
_WORD_END, _DOCUMENT_END = "\x1f", "\x1e"


def read_graph(
    paths: Paths, *, n_jobs: int | None = None, verbose: bool | str = "auto", **options: Any
) -> GraphData:
    """The graph in one or more files. `Graph.read` documents the options."""
    checked, names = read_options(**options), expand(paths)
    if is_parquet(names[0]):
        return read_parquet(names, n_jobs=n_jobs, verbose=verbose, **options)
    arguments = len(names), c_strings(map(os.fsencode, names)), checked
    how: dict[str, Any] = {"n_jobs": n_jobs, "verbose": verbose, "label": "reading", "unit": "B"}
    return GraphData.from_parts(_native.produce("linevec_read_edge_files", *arguments, **how))


def read_text(
    source: str | os.PathLike[str] | Iterable[Iterable[str]],
    *,
    window: int = 5,
    min_count: int = 5,
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> dict[str, NDArray[Any]]:
    """The parts of a text's word graph. `Graph.from_text` documents the options."""
    # Checked here too, so that a mistake does not use up a generator.
    if not is_integer(window) or not 1 <= window <= _MAX_WINDOW:
        raise ValueError(f"window must be an integer from 1 to {_MAX_WINDOW}, got {window!r}")
    min_count = check_count("min_count", min_count)
    how = {"n_jobs": n_jobs, "verbose": verbose}
    if isinstance(source, (str, bytes, os.PathLike)):
        return _read_words(source, window, min_count, False, **how)
    # The documents pass through a file, so a generator runs on its caller's thread, once, and
    # is never held in memory.
    with tempfile.TemporaryDirectory(prefix="linevec-") as folder:
        path = os.path.join(folder, "documents")
        with open(path, "wb") as file:
            _write_documents(source, file)
        return _read_words(path, window, min_count, True, **how)


def _read_words(path: Any, *args: object, **how: Any) -> dict[str, NDArray[Any]]:
    with _native.c_path(path) as name:
        return _native.produce("linevec_read_text", name, *args, label="reading", unit="B", **how)


def _write_documents(documents: Iterable[Iterable[str]], file: IO[bytes]) -> None:
    for number, document in enumerate(documents):
        if isinstance(document, (str, bytes)):
            raise TypeError(
                f"each document must be a list of words, but document {number} is the string "
                f"{document[:40]!r}; split it first, as with str.split"
            )
        try:
            words = document if isinstance(document, list) else list(document)
            text = _WORD_END.join(words)
        except TypeError as error:
            raise TypeError(f"document {number} must be a list of strings: {error}") from error
        if text.count(_WORD_END) > max(len(words) - 1, 0) or _DOCUMENT_END in text or "\0" in text:
            raise ValueError(
                f"a word cannot hold the control characters 0x00, 0x1E or 0x1F, "
                f"but one in document {number} does"
            )
        # The separator comes first, so that no word is taken for a byte-order mark.
        file.write((_DOCUMENT_END + text).encode())
