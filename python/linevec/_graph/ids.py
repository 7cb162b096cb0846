"""The ids of a graph's vertices, and the way from an id to its row."""

import json
import numbers
import reprlib
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .columns import id_column, plain_ids

_Text = tuple[NDArray[np.uint8], NDArray[np.int64]]


class Ids:
    """Distinct ids in the order of their rows. Immutable; nothing here calls Go.

    The first `left` rows of a bipartite graph are its source side, and an id may occur once on
    each side. Elsewhere `left` is 0, and a `side` is accepted and has no effect.
    """

    def __init__(self, values: Any, left: int = 0) -> None:
        self._held: NDArray[Any] | _Text = read_only(id_column(values, "nodes").expand().copy())
        self.left = int(left)

    @classmethod
    def _of(cls, held: NDArray[Any] | _Text, left: int) -> Ids:
        """Adopt an array of ids, or their text, which is decoded at first use."""
        ids = cls.__new__(cls)
        ids._held = held if isinstance(held, tuple) else read_only(held)
        ids.left = int(left)
        return ids

    def __reduce__(self) -> tuple[Any, ...]:
        return Ids._of, (self._held, self.left)

    def __deepcopy__(self, memo: object) -> Ids:
        return self

    def __len__(self) -> int:
        return len(self._held[1] if isinstance(self._held, tuple) else self._held)

    @cached_property
    def values(self) -> NDArray[Any]:
        """A read-only array of int64, or of objects."""
        return read_only(_decode(*self._held)) if isinstance(self._held, tuple) else self._held

    def preview(self) -> str:
        """The first few ids, for a `repr`."""
        if isinstance(self._held, tuple):
            ends = self._held[1][:3]
            first = _decode(self._held[0][: ends.max(initial=0)], ends)
        else:
            first = self._held[:3]
        return f"[{', '.join([*map(reprlib.repr, first.tolist()), *['...'] * (len(self) > 3)])}]"

    def is_single(self, ids: object) -> bool:
        """Whether an argument is one id, not several. A tuple is one where tuples are ids."""
        if isinstance(ids, (tuple, frozenset)):
            return self._compound
        return isinstance(ids, (str, bytes)) or not (
            isinstance(ids, Iterable) and getattr(ids, "ndim", 1) > 0
        )

    def find(self, ids: Any, side: str | None = None) -> NDArray[np.int64]:
        """Each id's row, or -1 if it is unknown. One id gives an array of shape ()."""
        if self.is_single(ids):
            return self.find([ids[()] if isinstance(ids, np.ndarray) else ids], side).reshape(())
        column = id_column(ids, "ids")
        return column.spread(self._look_up(column.values, side))

    def rows(self, ids: Any, side: str | None = None) -> NDArray[np.int64]:
        """`find`, but an unknown id is a KeyError."""
        if self.is_single(ids):
            return self.rows([ids[()] if isinstance(ids, np.ndarray) else ids], side).reshape(())
        column = id_column(ids, "ids")
        rows = column.spread(self._look_up(column.values, side))
        if rows.min(initial=0) < 0:
            unknown = column.expand()[rows < 0]
            count = f" ({len(unknown):,} of the {len(rows):,} given are unknown)"
            raise KeyError(self.explain(unknown.item(0), side) + count * (len(unknown) > 1))
        return rows

    def explain(self, unknown: Any, side: str | None = None) -> str:
        """Name an unknown id, and the likely slip if there is one."""
        message = f"unknown id {unknown!r:.200}"
        if self.left and side:
            message += f" on the {side} side"
            other = "target" if side == "source" else "source"
            if self.find([unknown], other)[0] >= 0:
                return f"{message}: it is on the {other} side"
        twin = other_spelling(unknown)
        if twin is not None and self.find([twin], side)[0] >= 0:
            kinds = ("integer", "string") if isinstance(unknown, str) else ("string", "integer")
            message += f": the graph has the {kinds[0]} {twin!r}, not the {kinds[1]} {unknown!r}"
        return message

    def extended(self, new_ids: Any, side: str | None = None) -> Ids:
        """These ids, with new ones at the end of their side."""
        _check_side(side)
        if self.left and side is None:
            raise ValueError('new ids of a bipartite graph need side="source" or side="target"')
        new = id_column(new_ids, "new_ids").expand()
        at = self.left if self.left and side == "source" else len(self)
        values = np.concatenate([self.values[:at], new, self.values[at:]])
        ids = Ids._of(values, self.left + len(new) * (at == self.left > 0))
        ids.check_distinct()
        return ids

    def check_distinct(self) -> None:
        """Raise ValueError if an id is missing, or occurs twice on its side."""
        for index in self._indexes:
            index.check()

    @cached_property
    def _indexes(self) -> list[_Index]:
        return [_Index(side) for side in np.split(self.values, [self.left] if self.left else [])]

    @cached_property
    def _compound(self) -> bool:
        if isinstance(self._held, tuple) or self._held.dtype != object:
            return False
        return any(issubclass(kind, (tuple, frozenset)) for kind in set(map(type, self._held)))

    @cached_property
    def _on_both_sides(self) -> list[Any]:
        source, target = self._indexes
        return list(target.values[source.find(target.values) >= 0][:1].tolist())

    def _look_up(self, ids: NDArray[Any], side: str | None) -> NDArray[np.int64]:
        _check_side(side)
        if not self.left or side == "source":
            return self._indexes[0].find(ids)
        if side is None and self._on_both_sides:
            raise ValueError(
                f"this bipartite graph has the id {self._on_both_sides[0]!r} on both sides: "
                'pass side="source" or side="target"'
            )
        rows = self._indexes[1].find(ids)
        return np.where(rows >= 0, rows + self.left, -1 if side else self._indexes[0].find(ids))

    @classmethod
    def from_parts(cls, parts: Mapping[str, NDArray[Any]], left: int = 0) -> Ids:
        """The ids in a result of `_native.produce`."""
        if len(parts["id_ends"]):
            return cls._of((parts["id_text"], parts["id_ends"]), left)
        return cls._of(parts["int_ids"], left)

    def to_text(self) -> _Text:
        """`str` of each id, as UTF-8 end to end, and where each ends."""
        if isinstance(self._held, tuple):
            return self._held
        words = list(map(str, self._held.tolist()))
        joined = "".join(words)
        lengths = map(len, words if joined.isascii() else map(str.encode, words))
        ends = np.fromiter(lengths, np.int64, len(words)).cumsum()
        return np.frombuffer(joined.encode(), np.uint8), ends

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Numeric arrays that keep the ids and their types, or TypeError if there can be none."""
        if not isinstance(self._held, tuple):
            if self._held.dtype != object:
                return {"int_ids": self._held}
            items = self._held.tolist()
            if set(map(type, items)) != {str} or not _is_unicode("".join(items)):
                listed = json.dumps(list(map(_to_json, items)), separators=(",", ":"))
                return {"id_json": np.frombuffer(listed.encode(), np.uint8)}
        return dict(zip(("id_text", "id_ends"), self.to_text(), strict=True))

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], left: int = 0) -> Ids:
        """Undo `to_arrays`. The arrays may come from a damaged file, which is a ValueError."""
        if "int_ids" in arrays:
            ids = cls._of(stored(arrays, "int_ids", np.int64), left)
        elif "id_json" in arrays:
            try:
                items = _from_json(json.loads(stored(arrays, "id_json", np.uint8).tobytes()))
                ids = cls._of(np.fromiter(items, object, len(items)), left)
            except TypeError, KeyError, RecursionError:
                raise ValueError("the ids are malformed") from None
        else:
            text = stored(arrays, "id_text", np.uint8), stored(arrays, "id_ends", np.int64)
            _check_text(*text)
            ids = cls._of(text, left)
        if not 0 <= left <= len(ids):
            raise ValueError(f"the source side has {left} of {len(ids)} ids")
        return ids


class _Index:
    """The rows of one side's ids: a table for integers that lie close together, else a hash."""

    def __init__(self, values: NDArray[Any]) -> None:
        self.values = values
        self._table: NDArray[np.int64] | None = None
        if values.dtype != object and len(values):
            self._low, self._high = int(values.min()), int(values.max())
            if self._high - self._low < 4 * len(values) + 1024:
                self._table = np.full(self._high - self._low + 2, -1, np.int64)
                self._table[values - self._low] = np.arange(len(values))

    def check(self) -> None:
        if self._table is None or np.count_nonzero(self._table >= 0) < len(self.values):
            missing = np.flatnonzero(self._hashed.isna())
            if len(missing):
                raise ValueError(f"the id at position {missing[0]} is missing")

    @cached_property
    def _hashed(self) -> Any:
        return self._hash(self.values)

    @cached_property
    def _hashed_objects(self) -> Any:
        values = self.values
        return self._hashed if values.dtype == object else self._hash(values.astype(object))

    @staticmethod
    def _hash(values: NDArray[Any]) -> Any:
        index = _pandas_index(values)
        if not hashing(lambda: index.is_unique):
            twice = values[index.duplicated()].item(0)
            raise ValueError(f"ids must be distinct, but {twice!r:.200} occurs more than once")
        if len(index):
            index.get_indexer(index[[0, 0]])  # pandas fills its table here, without a lock
        return index

    def find(self, ids: NDArray[Any]) -> NDArray[np.int64]:
        if ids.dtype != object and self._table is not None:
            # An id out of range wraps to a large number, and so lands on the final -1.
            places = (ids - np.int64(self._low)).view(np.uint64)
            np.minimum(places, np.uint64(len(self._table) - 1), out=places)
            return np.asarray(self._table.take(places.view(np.int64)))
        index = self._hashed_objects if ids.dtype == object else self._hashed
        wanted = _pandas_index(ids.astype(index.dtype, copy=False))
        return np.asarray(hashing(lambda: index.get_indexer(wanted)), np.int64)


def _pandas_index(values: NDArray[Any]) -> Any:
    import pandas as pd

    return pd.Index(values, dtype=values.dtype, copy=False, tupleize_cols=False)


def hashing(work: Callable[[], Any]) -> Any:
    """Do work that hashes ids, and state the rule if one cannot be hashed."""
    try:
        return work()
    except TypeError as error:
        raise TypeError(
            f"ids must be hashable, like integers, strings or tuples: {error}"
        ) from None


def other_spelling(id_: object) -> str | int | None:
    """7 for "7" and "7" for 7; otherwise None."""
    if isinstance(id_, numbers.Integral):
        return str(id_)
    if isinstance(id_, str) and len(id_) < 100 and id_.removeprefix("-").isdecimal():
        return int(id_)
    return None


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """Lock an array of our own, and return a view, whose holder cannot unlock it."""
    array.flags.writeable = False
    return array.view(np.ndarray)


def stored(arrays: Mapping[str, NDArray[Any]], name: str, dtype: type[Any]) -> NDArray[Any]:
    """An array from a file, which must be there, flat and of its type."""
    if name not in arrays or arrays[name].dtype != dtype or arrays[name].ndim != 1:
        raise ValueError(f"{name} must be a 1-D array of {np.dtype(dtype)}")
    return arrays[name]


def _check_side(side: object) -> None:
    if side not in (None, "source", "target"):
        raise ValueError(f'side must be "source", "target" or None, got {side!r}')


def _is_unicode(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _check_text(text: NDArray[np.uint8], ends: NDArray[np.int64]) -> None:
    bounds = np.append(0, ends)
    if bounds[-1] != len(text) or (bounds[1:] < bounds[:-1]).any():
        raise ValueError("the ends of the ids are out of order")
    text.tobytes().decode()
    if (text[ends[ends < len(text)]] >> 6 == 2).any():
        raise ValueError("an id ends inside a character")


def _decode(text: NDArray[np.uint8], ends: NDArray[np.int64]) -> NDArray[Any]:
    # 0xFF is in no UTF-8, so it can part the ids, and one call makes all the strings.
    marked = np.insert(text, ends, 0 if text.all() else 0xFF).tobytes()
    words = marked.decode(errors="surrogateescape").split("\0" if text.all() else "\udcff")
    return np.fromiter(words, object, len(ends))


def _to_json(id_: Any) -> Any:
    if isinstance(id_, np.generic):
        id_ = plain_ids([id_]).item(0)
    if id_ is None or type(id_) in (str, int, float, bool):
        return id_
    if type(id_) is tuple:
        return list(map(_to_json, id_))
    if type(id_) is bytes:
        return {"bytes": id_.hex()}
    raise TypeError(
        "a file can hold ids that are strings, numbers, bytes or tuples of those, got the "
        f"{type(id_).__name__} {id_!r:.200}: convert the ids, or use pickle"
    )


def _from_json(item: Any) -> Any:
    if isinstance(item, list):
        return tuple(map(_from_json, item))
    return bytes.fromhex(item["bytes"]) if isinstance(item, dict) else item
