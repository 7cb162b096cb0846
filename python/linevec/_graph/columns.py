"""Columns of ids and weights. Those of lists and NumPy aside, they come in through Arrow."""

import contextlib
import decimal
import numbers
import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray
lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.compute as pc


class Column(NamedTuple):
    """Ids as int64, objects or Arrow's large strings.

    With `codes`, row k holds values[codes[k]], and -1 is a missing id.
    """

    values: Any
    codes: NDArray[Any] | None = None

    @property
    def size(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    @property
    def is_text(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def decoded(self) -> Column:
        """The column with NumPy values: text becomes one object for each distinct id."""
        if not self.is_text:
            return self
        coded = self.values.dictionary_encode()
        distinct = coded.dictionary.to_numpy(zero_copy_only=False)
        return Column(distinct, self.spread(coded.indices.to_numpy()))

    def spread(self, per_value: NDArray[Any], missing: object = -1) -> NDArray[Any]:
        """Turn an array with an item for each value into one with an item for each row."""
        if self.codes is None:
            return per_value
        return np.asarray(np.append(per_value, np.array([missing], per_value.dtype))[self.codes])

    def expand(self) -> NDArray[Any]:
        """Each row's id, with None for a missing one."""
        column = self.decoded()
        if column.codes is not None and (column.codes < 0).any():
            return column.spread(column.values.astype(object), None)
        return column.spread(column.values)


def id_column(data: Any, name: str, text: bool = False) -> Column:
    """Read a column of ids, which may share memory with `data`.

    With `text`, strings come as Arrow's, which Go numbers without an object for each.
    """
    data = unwrap(data, name)
    if text and isinstance(data, (list, np.ndarray)) and (strings := _strings(data)) is not None:
        column = _from_arrow(strings, name)
    elif isinstance(data, list):
        column = Column(plain_ids(data))
    elif isinstance(data, np.ndarray):
        column = _from_numpy(data, name)
    elif hasattr(data, "categories"):
        column = _coded(id_column(data.categories, name, text), data.codes)
    elif hasattr(data, "factorize"):  # pandas' times, intervals and other objects
        codes, values = data.factorize()
        column = _coded(id_column(list(values), name, text), codes)
    else:
        column = _from_arrow(data, name)
    return column if text else column.decoded()


def plain_ids(items: list[Any]) -> NDArray[Any]:
    """Python's ids as an array: int64 if all are integers that fit, and otherwise objects."""
    types = set(map(type, items))
    if any(issubclass(kind, np.generic) for kind in types):
        items = [_plain(item) if isinstance(item, np.generic) else item for item in items]
        types = set(map(type, items))
    if types <= {int}:
        with contextlib.suppress(OverflowError):
            return np.fromiter(items, np.int64, len(items))
    return np.fromiter(items, object, len(items))


def weight_column(data: Any, name: str) -> NDArray[np.float64]:
    """Read a column of numbers, with NaN for a missing one."""
    data = unwrap(data, name)
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(data.mask, np.nan, data.data)
    array = plain_ids(data) if isinstance(data, list) else np.asarray(data)
    if array.dtype == object:
        array = np.where(pd.isna(array), np.nan, array)
        real = (numbers.Real, decimal.Decimal, np.bool_)
        if not all(issubclass(kind, real) for kind in set(map(type, array))):
            odd = next(item for item in array if not isinstance(item, real))
            raise TypeError(f"{name} must hold real numbers, got {odd!r}")
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"{name} must hold real numbers, got {array.dtype}")
    try:
        return packed(array, np.float64)
    except OverflowError:
        raise ValueError(f"{name} holds a number too large for floating point") from None


def frame_columns(frame: Any) -> list[tuple[Any, Any]] | None:
    """The labels and columns of a pandas or polars frame or an Arrow table; None for others."""
    if hasattr(frame, "column_names"):
        return list(zip(frame.column_names, frame.columns, strict=True))
    if hasattr(frame, "get_columns"):
        return list(zip(frame.columns, frame.get_columns(), strict=True))
    return list(frame.items()) if hasattr(frame, "columns") else None


def is_numeric(column: Any) -> bool:
    """Whether a frame's column has a type of numbers."""
    kind = str(column.dtype if hasattr(column, "dtype") else column.type)
    return bool(re.match(r"u?int\d|(half)?float|double|decimal", kind, re.IGNORECASE))


def check_lengths(**sizes: int) -> None:
    if len(set(sizes.values())) > 1:
        raise ValueError(f"the columns must have the same length, got {sizes}")


def packed(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """An array as Go takes it: of that type, contiguous and aligned. Copied only if need be."""
    return np.require(array, dtype, ["C", "A"])


def unwrap(data: Any, name: str) -> Any:
    """A column as a list, a NumPy or Arrow array, or a pandas array that is neither."""
    if isinstance(data, list):
        return data
    if len(getattr(data, "shape", (0,))) != 1:
        raise ValueError(f"{name} must be one column, got shape {data.shape}")
    if isinstance(data, (str, bytes, os.PathLike)) or not (
        isinstance(data, Iterable) or hasattr(data, "__array__")
    ):
        raise TypeError(f"{name} must be a column, such as a list or an array, got {data!r:.80}")
    if isinstance(data, (set, frozenset, dict)) and name != "nodes":
        raise TypeError(f"{name} must be a column, in order, got a {type(data).__name__}")
    if isinstance(data, range):
        return np.arange(data.start, data.stop, data.step, dtype=np.int64)
    if isinstance(data, np.ndarray) or (hasattr(data, "null_count") and hasattr(data, "type")):
        return data
    if hasattr(data, "to_arrow"):  # polars, which has types that Arrow lacks
        foreign = str(data.dtype) in ("Object", "Int128", "UInt128")
        return data.to_list() if foreign else data.to_arrow()
    if hasattr(data, "factorize"):  # pandas
        if isinstance(data.dtype, np.dtype) and data.dtype.kind not in "Mm":
            return data.to_numpy()
        data = getattr(data, "array", data)
        arrow = getattr(data.dtype, "storage", None) == "pyarrow"
        nullable = data.dtype.kind in "iuf" and hasattr(data, "__arrow_array__")
        return pa.array(data) if arrow or nullable else data
    return np.asarray(data) if hasattr(data, "__array__") else list(data)


def _strings(items: Any) -> Any:
    """Python's or NumPy's strings as Arrow's, or None if there is anything else among them."""
    if not len(items) or not isinstance(items[0], str) or np.ma.isMaskedArray(items):
        return None
    try:
        strings = pa.array(items)
    except TypeError, ValueError, NotImplementedError:  # such as for a lone surrogate
        return None
    if strings.type != pa.string():
        return None
    # Arrow ends a string of fixed width at its first NUL.
    fixed = isinstance(items, np.ndarray) and items.dtype.kind == "U"
    cut = fixed and pc.sum(pc.utf8_length(strings)).as_py() != np.strings.str_len(items).sum()
    return None if cut else strings


def _plain(scalar: np.generic) -> Any:
    """NumPy's `item` would turn a time in nanoseconds into an integer."""
    return pd.Index([scalar])[0] if scalar.dtype.kind in "Mm" else scalar.item()


def _coded(values: Column, codes: NDArray[Any] | None) -> Column:
    """The column whose row k is row codes[k] of another."""
    if values.codes is not None:
        codes = Column(None, codes).spread(values.codes)
    return Column(values.values, codes)


def _from_numpy(array: NDArray[Any], name: str) -> Column:
    if isinstance(array, np.ma.MaskedArray):
        present = ~np.ma.getmaskarray(array)
        codes = np.where(present, present.cumsum() - 1, -1)
        return _coded(_from_numpy(array.compressed(), name), codes)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    kind = array.dtype.kind
    if kind == "i" or (kind == "u" and array.max(initial=0) < 2**63):
        return Column(array.astype(np.int64, copy=False))
    if kind == "f":
        return Column(_whole_numbers(array, name))
    if kind in "uMm":
        codes, values = pd.Index(array).factorize()
        return Column(plain_ids(list(values)), codes)
    return Column(plain_ids(array.tolist()))


def _whole_numbers(array: NDArray[Any], name: str) -> NDArray[Any]:
    """Integers often arrive as floats, from `loadtxt` or from a column that had gaps."""
    finite = np.isfinite(array)
    largest = np.abs(array).max(initial=0, where=finite)
    if largest >= 2.0 ** min(np.finfo(array.dtype).nmant + 1, 63):
        raise ValueError(
            f"{name} holds ids as {array.dtype}, which cannot tell {largest:.0f} from its "
            "neighbours: load the ids as integers or strings"
        )
    return array.astype(np.int64 if (finite & (np.trunc(array) == array)).all() else object)


def _from_arrow(data: Any, name: str) -> Column:
    kind, types = data.type, pa.types
    if types.is_nested(kind):
        raise TypeError(f"{name} must hold single values, such as integers, got {kind}")
    if not data.null_count and (types.is_integer(kind) or types.is_floating(kind)):
        return _from_numpy(np.asarray(data), name)
    text = kind in (pa.string(), pa.large_string(), pa.string_view())
    if text:
        data = data.cast(pa.large_string())
    if isinstance(data, pa.ChunkedArray):
        data = data.chunk(0) if data.num_chunks == 1 else data.combine_chunks()
    if text and not data.null_count:
        return Column(data)
    extension = isinstance(kind, pa.BaseExtensionType)
    coded = (data.storage if extension else data).dictionary_encode()
    values, codes = coded.dictionary, coded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    if text or types.is_dictionary(kind):
        return _coded(_from_arrow(values, name), codes)
    if types.is_time(kind):  # Python's times end at microseconds, so this fails on finer ones
        values = values.cast(pa.time64("us"))
    return Column(plain_ids((kind.wrap_array(values) if extension else values).to_pylist()), codes)
