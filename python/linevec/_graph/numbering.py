"""Giving ids their numbers, in order of first appearance."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy import pyarrow as pa

from .. import _native
from .._native import abi
from .columns import Column, packed, plain_ids
from .id_list import IdList, Text, hashing

MAX_VERTICES = 2**31 - 1
Codes = list[NDArray[np.int32]]


def number(columns: Mapping[str, Column], n_jobs: int | None) -> tuple[Codes, IdList]:
    """Number one column, or two of one length row by row: each one's numbers, and the ids."""
    given = list(columns.values())
    if not all(column.is_text for column in given):
        given = [column.decoded() for column in given]
    parts = [column.values for column in given]
    if all(column.codes is None for column in given):
        if given[0].is_text and all(texts := list(map(_text, parts))):
            return _number_text(texts, n_jobs)
        if not given[0].is_text and all(part.dtype != object for part in parts):
            return _number_integers(columns, parts, n_jobs)
    values, found = unite(parts, n_jobs)
    codes = [column.spread(part) for column, part in zip(given, values, strict=True)]
    return codes, found.take(_rank(columns, codes, len(found)))


def unite(parts: Sequence[Any], n_jobs: int | None) -> tuple[Codes, IdList]:
    """Number the values of several Columns, one after another. A missing id gets -1."""
    filled = [Column(part) for part in parts if len(part)]
    if filled and all(column.is_text and _text(column.values) for column in filled):
        (codes,), found = _number_text(
            [_text(pa.concat_arrays([c.values for c in filled]))], n_jobs
        )
    else:
        joint = np.concatenate([column.expand() for column in filled] or [np.empty(0, object)])
        if joint.dtype != object:
            (codes,), found = _number_integers(["ids"], [joint], n_jobs)
        else:
            # Given only strings, pandas would compare them as C does, up to the first NUL.
            padded, distinct = hashing(lambda: pd.factorize(np.append(joint, np.array([None]))))
            codes, found = padded[:-1].astype(np.int32), IdList(distinct)
    return np.split(codes, np.cumsum([len(part) for part in parts[:-1]], dtype=int)), found


def both_spellings(ids: IdList) -> int | None:
    """An integer among the ids whose digits are another id, as 7 is beside "7"."""
    if not ids.classes >= {int, str}:
        return None
    integers = [id_ for id_ in ids.values if type(id_) is int]
    both = np.flatnonzero(ids.find(plain_ids(list(map(str, integers)))) >= 0)
    return integers[both[0]] if len(both) else None


def _text(strings: Any) -> tuple[NDArray[np.uint8], NDArray[np.int64]] | None:
    """The buffers of Arrow's large strings, or None if one is empty, which Go does not take."""
    _, offsets, text = strings.buffers()
    starts = packed(
        np.frombuffer(offsets, np.int64, len(strings) + 1, 8 * strings.offset), np.int64
    )
    return (np.frombuffer(text, np.uint8), starts) if (starts[1:] > starts[:-1]).all() else None


def _number_text(texts: list[Any], n_jobs: int | None) -> tuple[Codes, IdList]:
    codes = [np.empty(len(offsets) - 1, np.int32) for _, offsets in texts]
    given = [abi.TextColumn(*text, part) for text, part in zip(texts, codes, strict=True)]
    parts = _native.produce(
        "linevec_number_text", len(codes[0]), *[*given, None][:2], n_jobs=n_jobs
    )
    return codes, IdList(Text(parts["id_text"], parts["id_ends"]))


def _number_integers(
    names: Iterable[str], parts: list[NDArray[np.int64]], n_jobs: int | None
) -> tuple[Codes, IdList]:
    low = min(int(part.min()) for part in parts)
    span = max(int(part.max()) for part in parts) - low + 1
    if span > min(2 * sum(map(len, parts)) + 1024, MAX_VERTICES):
        # Scattered integers are numbered as text of eight bytes each.
        offsets = np.arange(0, 8 * len(parts[0]) + 1, 8, dtype=np.int64)
        texts = [(packed(part, np.int64).view(np.uint8), offsets) for part in parts]
        codes, found = _number_text(texts, n_jobs)
        return codes, IdList(found.to_text().data.view(np.int64))
    codes = [np.empty(len(part), np.int32) for part in parts]
    for part, out in zip(parts, codes, strict=True):
        np.subtract(part, low, out=out, casting="unsafe")
    return codes, IdList(_rank(names, codes, span).astype(np.int64) + low)


def _rank(names: Iterable[str], codes: Codes, n_codes: int) -> NDArray[np.int32]:
    """Rank codes in place by first appearance, and return each rank's code."""
    for name, part in zip(names, codes, strict=True):
        if part.min() < 0:
            raise ValueError(f"{name}[{part.argmin()}] is a missing id: every edge needs both ends")
    order, count = np.empty(n_codes, np.int32), np.zeros(1, np.int64)
    call = _native.call if len(codes[0]) > 2**16 else _native.call_quick
    call("linevec_renumber", len(codes[0]), *[*codes, None][:2], n_codes, order, count)
    return order[: count[0]]
