"""The options of reading, and the library's rules for which columns of a table make its graph."""

import codecs
import ctypes
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import _native
from .._native import abi

_FORMATS = ("auto", "edgelist", "adjlist", "mtx", "line")  # in the order of linevec.h
# Python's names for encodings, where the WHATWG standard has others.
_LABELS = {
    "utf-8-sig": "utf-8",
    "utf-16-le": "utf-16le",
    "utf-16-be": "utf-16be",
    "mac-roman": "macintosh",
    "cp874": "windows-874",
    "cp932": "windows-31j",
    "cp949": "windows-949",
    "cp950": "big5",
}


class Columns(NamedTuple):
    """Positions in a table."""

    source: int
    target: int
    weight: int | None
    bipartite: bool


def sample_size(n_columns: int) -> int:
    """How many of a table's first rows `choose_columns` can use."""
    return min(1000, 1 + 20_000 // max(n_columns, 1))


def choose_columns(names: Sequence[Any], tops: Sequence[Sequence[Any]], **options: Any) -> Columns:
    """The columns that `Graph.read` would take, given its source, target, weight and bipartite.

    `tops` has the first values of each column, equally many, with None for a missing one. Where
    only a column's type is known, `[1]` stands for numbers and `["a"]` for anything else.
    """
    cells = ("" if value is None else value for top in tops for value in top)
    header, values = (
        c_strings(str(item).replace("\0", "").encode(errors="replace") for item in items)
        for items in (names, cells)
    )
    chosen, rows = np.zeros(4, np.int64), len(tops[0]) if tops else 0
    arguments = len(names), header, rows, values, read_options(**options), chosen
    _native.call_quick("linevec_choose_columns", *arguments)
    source, target, weight, bipartite = chosen.tolist()
    return Columns(source, target, None if weight < 0 else weight, bool(bipartite))


def c_strings(items: Iterable[bytes]) -> ctypes.Array[ctypes.c_char_p]:
    listed = list(items)
    return (ctypes.c_char_p * len(listed))(*listed)


def read_options(
    *,
    directed: bool | None = None,
    bipartite: bool | None = None,
    source: int | str | None = None,
    target: int | str | None = None,
    weight: int | str | None = "auto",
    delimiter: str | None = None,
    header: bool | None = None,
    format: str = "auto",
    encoding: str | None = None,
) -> abi.ReadOptions:
    """Check the options of `Graph.read`."""
    if format not in _FORMATS:
        raise ValueError(f"format must be one of {_FORMATS}, got {format!r}")
    return abi.ReadOptions(
        format=_FORMATS.index(format),
        directed=_choice("directed", directed),
        bipartite=_choice("bipartite", bipartite),
        header=_choice("header", header),
        source=_column("source", source),
        target=_column("target", target),
        weight=_column("weight", None if isinstance(weight, str) and weight == "auto" else weight),
        unweighted=weight is None,
        delimiter=_delimiter(delimiter),
        encoding=_label(encoding),
    )


def _choice(option: str, value: bool | None) -> int:
    return 0 if value is None else 1 + _native.check_flag(option, value, "True, False or None")


def _column(option: str, value: int | str | None) -> abi.Column:
    if value is None:
        return abi.Column()
    if isinstance(value, str):
        if value and "\0" not in value:
            return abi.Column(name=value.encode())
    elif _native.is_integer(value) and 0 <= value < 2**31:
        return abi.Column(number=int(value) + 1)
    raise ValueError(f"{option} must be a column's name, or its position from 0, got {value!r}")


def _delimiter(text: str | None) -> int:
    if text is None:
        return 0
    if text == "::":
        return abi.COLONS
    if isinstance(text, str) and len(text) == 1 and "\0" < text < "\x80":
        return ord(text)
    raise ValueError(
        f"delimiter must be one ASCII character, '::', or ' ' for any white space, got {text!r}"
    )


def _label(encoding: str | None) -> bytes | None:
    if encoding is None:
        return None
    try:
        name = codecs.lookup(encoding).name
    except LookupError, TypeError, ValueError:
        raise ValueError(f"encoding must be a name such as 'cp1252', got {encoding!r}") from None
    return _LABELS.get(name, name.replace("_", "-")).encode()
