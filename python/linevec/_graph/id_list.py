"""The ids of one type of vertex, and the way from an id to its position."""

import numbers
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy import pyarrow as pa

from .columns import Column


class Text(NamedTuple):
    """Strings as UTF-8 end to end, and where each ends."""

    data: NDArray[np.uint8]
    ends: NDArray[np.int64]

    @classmethod
    def joined(cls, parts: Sequence[Text]) -> Text:
        if len(parts) == 1:
            return parts[0]
        starts = np.cumsum([0, *(len(part.data) for part in parts[:-1])])
        ends = [part.ends + start for part, start in zip(parts, starts, strict=True)]
        return cls(np.concatenate([part.data for part in parts]), np.concatenate(ends))

    def decode(self) -> NDArray[Any]:
        # 0xFF is in no UTF-8, so it can part the ids, and one call makes all the strings.
        plain = self.data.all()
        marked = np.insert(self.data, self.ends, 0 if plain else 0xFF).tobytes()
        words = marked.decode(errors="surrogateescape").split("\0" if plain else "\udcff")
        return np.fromiter(words, object, len(self.ends))


class IdList:
    """Distinct ids: an array of int64 or objects, or text that is decoded at first use.

    It adopts what it is given. Integers that lie close together are found in a table, and other
    ids by hashing.
    """

    def __init__(self, held: NDArray[Any] | Text) -> None:
        self.held = held if isinstance(held, Text) else read_only(held)

    def __reduce__(self) -> tuple[Any, ...]:
        return IdList, (self.held,)

    def __len__(self) -> int:
        return len(self.held.ends if isinstance(self.held, Text) else self.held)

    def cut(self, lo: int, hi: int) -> IdList:
        if not isinstance(self.held, Text):
            return IdList(self.held[lo:hi])
        start, ends = self.held.ends[lo - 1] if lo else 0, self.held.ends[lo:hi]
        return IdList(Text(self.held.data[start : ends[-1] if len(ends) else 0], ends - start))

    def take(self, positions: NDArray[Any]) -> IdList:
        if not isinstance(self.held, Text):
            return IdList(self.held[positions])
        _, offsets, data = self.to_column().values.take(positions).buffers()
        ends = np.frombuffer(offsets, np.int64, len(positions), 8)
        return IdList(Text(np.frombuffer(data, np.uint8, ends[-1]), ends))

    @cached_property
    def values(self) -> NDArray[Any]:
        return read_only(self.held.decode()) if isinstance(self.held, Text) else self.held

    @cached_property
    def classes(self) -> set[type]:
        """The Python types of the ids."""
        if isinstance(self.held, Text):
            return {str}
        return set(map(type, self.held)) if self.held.dtype == object else {int}

    def to_text(self) -> Text:
        """`str` of each id."""
        if isinstance(self.held, Text):
            return self.held
        words = list(map(str, self.held.tolist()))
        joined = "".join(words)
        lengths = map(len, words if joined.isascii() else map(str.encode, words))
        ends = np.fromiter(lengths, np.int64, len(words)).cumsum()
        return Text(np.frombuffer(joined.encode(), np.uint8), ends)

    def to_column(self) -> Column:
        if not isinstance(self.held, Text):
            return Column(self.held)
        buffers = map(pa.py_buffer, (np.append(0, self.held.ends), self.held.data))
        return Column(pa.LargeStringArray.from_buffers(len(self), *buffers))

    def check_distinct(self) -> None:
        """Raise ValueError if an id is missing, or occurs twice."""
        if self._table is None or np.count_nonzero(self._table[1] >= 0) < len(self):
            missing = np.flatnonzero(self._hashed.isna())
            if len(missing):
                raise ValueError(f"the id at position {missing[0]} is missing")

    def find(self, ids: NDArray[Any]) -> NDArray[np.int64]:
        """The position of each of an array of int64 or objects, or -1."""
        if ids.dtype != object and self._table is not None:
            low, table = self._table
            # An id out of range wraps to a large number, and so lands on the final -1.
            places = np.minimum((ids - low).view(np.uint64), np.uint64(len(table) - 1))
            return np.asarray(table.take(places.view(np.int64)))
        index = self._hashed_objects if ids.dtype == object else self._hashed
        if len(ids) == 1 and type(one := ids.item()) in (int, str):
            return np.array([self.position(one)])
        wanted = _pandas_index(ids.astype(index.dtype, copy=False))
        return np.asarray(hashing(lambda: index.get_indexer(wanted)), np.int64)

    def position(self, id_: int | str) -> int:
        """`find` for one id, in a tenth of the time."""
        if isinstance(id_, int) and self._table is not None:
            place, table = id_ - int(self._table[0]), self._table[1]
            return int(table.item(place)) if 0 <= place < len(table) else -1
        try:
            return int(self._hashed.get_loc(id_))
        except KeyError:
            return -1

    @cached_property
    def _table(self) -> tuple[np.int64, NDArray[np.int64]] | None:
        """The lowest id, and the position of each integer from there on."""
        values = self.values
        if values.dtype == object or not len(values):
            return None
        low, high = int(values.min()), int(values.max())
        if high - low >= 4 * len(values) + 1024:
            return None
        table = np.full(high - low + 2, -1, np.int64)
        table[values - low] = np.arange(len(values))
        return np.int64(low), table

    @cached_property
    def _hashed(self) -> Any:
        return _hash(self.values)

    @cached_property
    def _hashed_objects(self) -> Any:
        return self._hashed if self.values.dtype == object else _hash(self.values.astype(object))


def _hash(values: NDArray[Any]) -> Any:
    index = _pandas_index(values)
    if not hashing(lambda: index.is_unique):
        twice = values[index.duplicated()].item(0)
        raise ValueError(f"ids must be distinct, but {twice!r:.200} occurs more than once")
    if len(index):
        index.get_indexer(index[[0, 0]])  # pandas fills its table here, without a lock
    return index


def _pandas_index(values: NDArray[Any]) -> Any:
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
