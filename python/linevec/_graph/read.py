"""Graphs from files and from text: checking the options, for the library's readers."""

import os
import tempfile
from collections.abc import Iterable
from typing import IO, Any

from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .._native.checks import check_count, check_flag, is_integer

_FORMATS = ("auto", "edgelist", "adjlist", "mtx", "line")  # in the order of linevec.h
_MAX_WINDOW = 1000
_WORD_END, _DOCUMENT_END = "\x1f", "\x1e"


def read_edges(
    path: str | os.PathLike[str],
    *,
    directed: bool | None = None,
    bipartite: bool | None = None,
    source: int | str | None = None,
    target: int | str | None = None,
    weight: int | str | None = "auto",
    delimiter: str | None = None,
    header: bool | None = None,
    format: str = "auto",
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
) -> dict[str, NDArray[Any]]:
    """The parts of the graph in a file. `Graph.read` documents the options."""
    if format not in _FORMATS:
        raise ValueError(f"format must be one of {_FORMATS}, got {format!r}")
    if delimiter is not None and not (
        isinstance(delimiter, str) and len(delimiter) == 1 and "\0" < delimiter < "\x80"
    ):
        raise ValueError(
            f"delimiter must be one ASCII character, or ' ' for any white space, got {delimiter!r}"
        )
    options = abi.ReadOptions(
        format=_FORMATS.index(format),
        directed=_choice("directed", directed),
        bipartite=_choice("bipartite", bipartite),
        header=_choice("header", header),
        source=_column("source", source),
        target=_column("target", target),
        weight=_column("weight", None if isinstance(weight, str) and weight == "auto" else weight),
        unweighted=weight is None,
        delimiter=ord(delimiter or "\0"),
    )
    return _read("linevec_read_edges", path, options, n_jobs=n_jobs, verbose=verbose)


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
        return _read("linevec_read_text", source, window, min_count, False, **how)
    # The documents pass through a file, so a generator runs on its caller's thread, once, and
    # is never held in memory.
    with tempfile.TemporaryDirectory(prefix="linevec-") as folder:
        path = os.path.join(folder, "documents")
        with open(path, "wb") as file:
            _write_documents(source, file)
        return _read("linevec_read_text", path, window, min_count, True, **how)


def _read(function: str, path: Any, *args: object, **how: Any) -> dict[str, NDArray[Any]]:
    if not isinstance(path, (str, bytes, os.PathLike)):
        raise TypeError(f"path must name a file, or be '-', got a {type(path).__name__}")
    name = os.fsencode(os.path.expanduser(path))
    if b"\0" in name:
        raise ValueError(f"a path cannot hold a NUL character, got {path!r}")
    return _native.produce(function, name, *args, label="reading", unit="B", **how)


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


def _choice(option: str, value: bool | None) -> int:
    return 0 if value is None else 1 + check_flag(option, value, "True, False or None")


def _column(option: str, value: int | str | None) -> abi.Column:
    if value is None:
        return abi.Column()
    if isinstance(value, str):
        if value and "\0" not in value:
            return abi.Column(name=value.encode())
    elif is_integer(value) and 0 <= value < 2**31:
        return abi.Column(number=int(value) + 1)
    raise ValueError(f"{option} must be a column's name, or its position from 0, got {value!r}")
