"""Ids as the numeric arrays that a file holds: integers, text, or else JSON."""

import contextlib
import itertools
import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import id_column, plain_ids
from .id_list import IdList, Text

_LISTS = "ids", "int_ids", "id_text", "id_json"  # the first is any plain array, as in .npz


def pack(lists: Sequence[IdList]) -> dict[str, NDArray[Any]]:
    """Arrays that keep the ids of all the lists and their types. TypeError if there can be none."""
    if all(isinstance(part.held, np.ndarray) and part.held.dtype != object for part in lists):
        return {"int_ids": np.concatenate([part.values for part in lists])}
    if all(part.classes == {str} for part in lists):
        with contextlib.suppress(UnicodeEncodeError):
            text = Text.joined([part.to_text() for part in lists])
            return {"id_text": text.data, "id_ends": text.ends}
    items = [_to_json(id_) for part in lists for id_ in part.values.tolist()]
    return {"id_json": np.frombuffer(json.dumps(items, separators=(",", ":")).encode(), np.uint8)}


def unpack(arrays: Mapping[str, NDArray[Any]]) -> NDArray[Any] | Text:
    """Undo `pack`. The arrays may come from a damaged file, which is a ValueError."""
    if "ids" in arrays:
        plain = arrays["ids"]
        is_text = plain.dtype.kind == "U" and plain.ndim == 1
        return plain.astype(object) if is_text else id_column(plain, "ids").expand()
    if "int_ids" in arrays:
        return stored(arrays, "int_ids", np.int64)
    if "id_json" not in arrays:
        text = Text(stored(arrays, "id_text", np.uint8), stored(arrays, "id_ends", np.int64))
        _check_text(*text)
        return text
    try:
        items = _from_json(json.loads(stored(arrays, "id_json", np.uint8).tobytes()))
        return np.fromiter(items, object, len(items))
    except TypeError, KeyError, AttributeError, RecursionError:
        raise ValueError("the ids are malformed") from None


def unpack_by_type(arrays: Mapping[str, NDArray[Any]], sizes: Sequence[int]) -> list[IdList]:
    """The ids of types of those sizes: from one list of all, or from "int_ids.0" and so on."""
    if any(name in arrays for name in _LISTS):
        lists = [IdList(unpack(arrays))]
        if len(sizes) > 1 and len(lists[0]) == sum(sizes):
            bounds = itertools.pairwise(itertools.accumulate(sizes, initial=0))
            lists = [lists[0].cut(*ends) for ends in bounds]
    else:
        numbered = [
            {name: f"{name}.{i}" for name in (*_LISTS, "id_ends")} for i in range(len(sizes))
        ]
        lists = [
            IdList(unpack({name: arrays[key] for name, key in keys.items() if key in arrays}))
            for keys in numbered
        ]
    if list(map(len, lists)) != list(sizes):
        raise ValueError(f"there are {sum(map(len, lists)):,} ids for {sum(sizes):,} rows")
    return lists


def check_distinct(ids: IdList) -> None:
    """`IdList.check_distinct`, without building an index where a quicker test can pass them."""
    if ids.values.dtype != object:
        distinct = bool(np.diff(np.sort(ids.values)).all())
    else:
        distinct = ids.classes == {str} and len(set(ids.values)) == len(ids)
    if not distinct:
        ids.check_distinct()


def stored(arrays: Mapping[str, NDArray[Any]], name: str, dtype: type[Any]) -> NDArray[Any]:
    """An array from a file, which must be there, flat and of its type."""
    if name not in arrays or arrays[name].dtype != dtype or arrays[name].ndim != 1:
        raise ValueError(f"{name} must be a 1-D array of {np.dtype(dtype)}")
    return arrays[name]


def _check_text(text: NDArray[np.uint8], ends: NDArray[np.int64]) -> None:
    bounds = np.append(0, ends)
    if bounds[-1] != len(text) or (bounds[1:] < bounds[:-1]).any():
        raise ValueError("the ends of the ids are out of order")
    text.tobytes().decode()
    if (text[ends[ends < len(text)]] >> 6 == 2).any():
        raise ValueError("an id ends inside a character")


def _to_json(id_: Any) -> Any:
    if isinstance(id_, np.generic):
        id_ = plain_ids([id_]).item(0)
    if id_ is None or type(id_) in (str, int, float, bool):
        return id_
    if type(id_) is tuple:
        return list(map(_to_json, id_))
    if type(id_) is bytes:
        return {"bytes": id_.hex()}
    if isinstance(id_, uuid.UUID):
        return {"uuid": id_.hex}
    raise TypeError(
        "a file can hold ids that are strings, numbers, bytes, UUIDs or tuples of those, got the "
        f"{type(id_).__name__} {id_!r:.200}: convert the ids, or use pickle"
    )


def _from_json(item: Any) -> Any:
    if isinstance(item, list):
        return tuple(map(_from_json, item))
    if isinstance(item, dict):
        return uuid.UUID(item["uuid"]) if "uuid" in item else bytes.fromhex(item["bytes"])
    return item
