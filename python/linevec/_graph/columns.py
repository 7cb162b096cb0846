"""Columns of ids and weights, from lists, NumPy, pandas, pyarrow and polars, as NumPy arrays."""

import decimal
import numbers
import os
from collections.abc import Iterable
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Column(NamedTuple):
    """Ids as int64 or objects. With `codes`, row k holds values[codes[k]]; -1 is a missing id."""

    values: NDArray[Any]
    codes: NDArray[Any] | None = None

    @property
    def size(self) -> int:
        return len(self.values if self.codes is None else self.codes)

    def spread(self, per_value: NDArray[Any], missing: object = -1) -> NDArray[Any]:
        """Turn an array with an item for each value into one with an item for each row."""
        if self.codes is None:
            return per_value
        return np.asarray(np.append(per_value, np.array([missing], per_value.dtype))[self.codes])

    def expand(self) -> NDArray[Any]:
        """Each row's id, with None for a missing one."""
        if self.codes is not None and (self.codes < 0).any():
            return self.spread(self.values.astype(object), None)
        return self.spread(self.values)


class TextColumn(NamedTuple):
    """Strings as UTF-8: row k holds text[offsets[k] : offsets[k + 1]], which is not empty."""

    text: NDArray[np.uint8]
    offsets: NDArray[np.int64]

    @property
    def size(self) -> int:
        return len(self.offsets) - 1


def is_categorical(data: Any) -> bool:
    """Whether a column is one of pandas' categoricals."""
    return _home(data) == "pandas" and str(getattr(data, "dtype", "")) == "category"


def text_column(data: Any) -> TextColumn | None:
    """A column of strings in the form that Go numbers fastest, or None if it has anything else."""
    home = _home(data)
    if len(getattr(data, "shape", (0,))) != 1 or not hasattr(data, "__len__") or not len(data):
        return None
    if home == "polars" and str(data.dtype) == "String" and find_spec("pyarrow"):
        data, home = data.to_arrow(), "pyarrow"
    elif home == "pandas" and str(getattr(data.dtype, "storage", "")).startswith("pyarrow"):
        data, home = getattr(data, "array", data).__arrow_array__(), "pyarrow"
    if home == "pyarrow":
        column = _arrow_text(data)
    elif type(data) is np.ndarray and data.dtype.kind == "U":
        column = _fixed_width_text(data)
    elif isinstance(data, (list, tuple)):
        column = _joined_text(data)
    elif (home == "pandas" or type(data) is np.ndarray) and _holds_strings(data.dtype):
        column = _joined_text(np.asarray(data))
    else:
        return None
    return column if column and (column.offsets[1:] > column.offsets[:-1]).all() else None


def _arrow_text(data: Any) -> TextColumn | None:
    import pyarrow as pa

    if data.null_count or str(data.type) not in ("string", "large_string", "string_view"):
        return None
    data = data.cast(pa.large_string())
    if isinstance(data, pa.ChunkedArray):
        data = data.chunk(0) if data.num_chunks == 1 else data.combine_chunks()
    _, offsets, text = data.buffers()
    offsets = np.frombuffer(offsets, np.int64, len(data) + 1, 8 * data.offset)
    return TextColumn(np.frombuffer(text or b"", np.uint8), packed(offsets, np.int64))


def _holds_strings(dtype: Any) -> bool:
    return dtype.kind in "OT" and dtype.name != "category"


def _joined_text(items: Any) -> TextColumn | None:
    if type(items[0]) not in (str, np.str_):
        return None
    texts, lengths = [], [np.zeros(1, np.int64)]
    for start in range(0, len(items), 4096):  # few enough to stay in cache
        part = items[start : start + 4096]
        try:
            joined = "\0".join(part.tolist() if isinstance(part, np.ndarray) else part).encode()
        except TypeError, UnicodeError:
            return None
        gaps = np.flatnonzero(np.frombuffer(joined, np.uint8) == 0)
        if len(gaps) >= len(part):
            return None
        texts.append(joined.replace(b"\0", b""))
        lengths.append(np.diff(gaps, prepend=-1, append=len(joined)) - 1)
    return TextColumn(np.frombuffer(b"".join(texts), np.uint8), np.concatenate(lengths).cumsum())


def _fixed_width_text(array: NDArray[np.str_]) -> TextColumn | None:
    array = packed(array, array.dtype.newbyteorder("<"))
    points, lengths = array.view("<u4").reshape(len(array), -1), np.char.str_len(array)
    points = points[np.arange(points.shape[1]) < lengths[:, None]]
    offsets = np.append(0, lengths.cumsum(dtype=np.int64))
    if points.max(initial=0) < 0x80:
        return TextColumn(points.astype(np.uint8), offsets)
    try:
        text = np.frombuffer(str(points.data, "utf-32-le").encode(), np.uint8)
    except UnicodeError:
        return None
    return TextColumn(text, np.append(np.flatnonzero(text >> 6 != 2), len(text))[offsets])


def id_column(data: Any, name: str) -> Column:
    """Read a column of ids. Text and categories stay coded, with one object for each distinct id.

    The result may share memory with `data`.
    """
    _check_column(data, name)
    home = _home(data)
    if home == "polars":
        return _from_polars(data, name)
    if home == "pyarrow":
        return _from_arrow(data, name)
    if home == "pandas":
        return _from_pandas(data, name)
    if isinstance(data, np.ma.MaskedArray) and data.mask.any():
        return Column(
            id_column(data.compressed(), name).expand(),
            np.where(data.mask, -1, (~data.mask).cumsum() - 1),
        )
    if hasattr(data, "__array__"):
        return _from_numpy(np.asarray(data), name)
    if isinstance(data, range):
        return Column(np.arange(data.start, data.stop, data.step, dtype=np.int64))
    return Column(plain_ids(list(data)))


def plain_ids(items: list[Any]) -> NDArray[Any]:
    """Python's ids as an array: int64 if all are integers that fit, and otherwise objects."""
    types = set(map(type, items))
    scalars = (np.integer, np.floating, np.character, np.bool_)
    if any(issubclass(kind, scalars) for kind in types):
        items = [item.item() if isinstance(item, scalars) else item for item in items]
        types = set(map(type, items))
    if types <= {int}:
        try:
            return np.fromiter(items, np.int64, len(items))
        except OverflowError:
            pass
    return np.fromiter(items, object, len(items))


def weight_column(data: Any, name: str) -> NDArray[np.float64]:
    """Read a column of numbers, with NaN for a missing one."""
    _check_column(data, name)
    if isinstance(data, np.ma.MaskedArray) and data.mask.any():
        data = np.where(data.mask, np.nan, data.data)
    array = np.asarray(data if hasattr(data, "__array__") else plain_ids(list(data)))
    if array.dtype == object:
        import pandas as pd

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


def packed(array: NDArray[Any], dtype: DTypeLike) -> NDArray[Any]:
    """An array as Go takes it: of that type, contiguous and aligned. Copied only if need be."""
    return np.require(array, dtype, ["C", "A"])


def _home(data: object) -> str:
    """The library that an object is from, found without importing any."""
    homes = (kind.__module__.partition(".")[0] for kind in type(data).__mro__)
    return next((home for home in homes if home in ("pandas", "polars", "pyarrow")), "")


def _check_column(data: Any, name: str) -> None:
    if len(getattr(data, "shape", (0,))) != 1:
        raise ValueError(f"{name} must be one column, got shape {data.shape}")
    if isinstance(data, (str, bytes, os.PathLike)) or not (
        isinstance(data, Iterable) or hasattr(data, "__array__")
    ):
        raise TypeError(f"{name} must be a column, such as a list or an array, got {data!r:.80}")
    if isinstance(data, (set, frozenset, dict)) and name != "nodes":
        raise TypeError(f"{name} must be a column, in order, got a {type(data).__name__}")


def _from_numpy(array: NDArray[Any], name: str) -> Column:
    kind = array.dtype.kind
    if kind == "i" or (kind == "u" and array.max(initial=0) < 2**63):
        return Column(array.astype(np.int64, copy=False))
    if kind == "f":
        return Column(_whole_numbers(array, name))
    if kind in "Mm":
        import pandas as pd

        return _from_pandas(pd.Index(array.astype(array.dtype.newbyteorder("="))), name)
    if kind == "u":
        import pandas as pd

        codes, values = pd.factorize(array.astype(np.uint64, copy=False))
        return Column(values.astype(object), codes)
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


def _from_pandas(data: Any, name: str) -> Column:
    import pandas as pd

    dtype = data.dtype
    if isinstance(dtype, np.dtype) and dtype.kind not in "Mm":
        return _from_numpy(data.to_numpy(), name)
    array = getattr(data, "array", data)
    if isinstance(dtype, pd.CategoricalDtype):
        return Column(id_column(array.categories, name).expand(), array.codes)
    if isinstance(array, pd.arrays.ArrowExtensionArray) and dtype.kind not in "Mm":
        return _from_arrow(array.__arrow_array__(), name)
    if dtype.kind in "iuf" and not array.isna().any():
        return _from_numpy(array.to_numpy(getattr(dtype, "numpy_dtype", None)), name)
    if dtype.kind in "iufMm":
        codes, values = array.factorize()
        return Column(plain_ids(list(values)), codes)
    return Column(plain_ids(array.tolist()))


def _from_arrow(data: Any, name: str) -> Column:
    import pyarrow as pa

    if pa.types.is_nested(data.type):
        raise TypeError(f"{name} must hold single values, such as integers, got {data.type}")
    if not data.null_count and (pa.types.is_integer(data.type) or pa.types.is_floating(data.type)):
        return _from_numpy(np.asarray(data), name)
    coded = data if pa.types.is_dictionary(data.type) else data.dictionary_encode()
    if isinstance(coded, pa.ChunkedArray):
        coded = coded.combine_chunks()
    values = coded.dictionary
    if pa.types.is_string(values.type) or pa.types.is_large_string(values.type):
        distinct = values.to_numpy(zero_copy_only=False)
    else:
        distinct = plain_ids(values.to_pylist())
    return Column(distinct, coded.indices.cast(pa.int32()).fill_null(-1).to_numpy())


def _from_polars(data: Any, name: str) -> Column:
    import polars as pl

    if data.dtype.is_nested():
        raise TypeError(f"{name} must hold single values, such as integers, got {data.dtype}")
    if data.dtype in (pl.String, pl.Categorical, pl.Enum):
        values = data.drop_nulls().unique().cast(pl.String)
        codes = data.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(-1)
        return Column(values.to_numpy(), codes.to_numpy())
    native = data.dtype.is_float() or (data.dtype.is_integer() and "128" not in str(data.dtype))
    if native and not data.null_count():
        return _from_numpy(data.to_numpy(), name)
    return Column(plain_ids(data.to_list()))
