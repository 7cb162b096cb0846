"""Tables written batch by batch as Parquet, CSV or TSV, with ids that read back as themselves."""

import gzip
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.parquet as pq

from .. import _native

DELIMITERS = {"csv": ",", "tsv": "\t"}
_SUFFIXES = {"parquet": (".parquet", ".pq"), "csv": (".csv", ".csv.gz"), "tsv": (".tsv", ".tsv.gz")}

# A spreadsheet would run a cell that starts like this, unless a ' goes before it. Text that has
# such marks already gets one more, so that taking one off always gives it back.
_FORMULA = r"'*(?:[\t\r\n]|\s*[-=+@－＝＋＠])"
INTEGER = r"^(?:0|-?[1-9][0-9]*)$"

_TASK_BYTES = 2**19  # of the columns that one thread turns into text at a time


def table_format(path: _native.StrPath) -> str | None:
    """The format that a name promises, if it is that of a table."""
    name = os.fspath(path).lower()
    return next((format for format, ends in _SUFFIXES.items() if name.endswith(ends)), None)


def id_array(ids: NDArray[Any], format: str) -> pa.Array:
    """Ids as a column: of their own type where the format has one for them all, else as text."""
    if ids.dtype != object:
        return pa.array(ids)
    kinds = set(map(type, ids))
    if format == "parquet" and len(kinds) == 1 and kinds != {str}:
        try:
            column = pa.array(ids, pa.uint64() if kinds == {int} and ids.max() >= 2**63 else None)
            if id_values(column).tolist() == ids.tolist():
                return column
        except pa.ArrowException, OverflowError:
            pass
    try:
        return pa.array(ids if kinds == {str} else map(str, ids), pa.large_string())
    except UnicodeEncodeError as error:
        raise ValueError(f"the id {error.object!r:.200} is not Unicode text") from None


def id_values(column: pa.Array) -> NDArray[Any]:
    """Undo `id_array`, for a column that is not text: as objects, with lists as tuples."""
    return np.fromiter(map(_hashable, column.to_pylist()), object, len(column))


def _hashable(value: object) -> object:
    return tuple(map(_hashable, value)) if isinstance(value, list) else value


def write_table(
    path: _native.StrPath,
    batches: Iterable[Mapping[str, Any]],
    format: str,
    header: bool = True,
    n_jobs: int | None = None,
    metadata: Mapping[str, str] | None = None,
) -> None:
    """Write one or more batches of named NumPy or Arrow columns, whole or not at all.

    A matrix is a column of fixed-size lists in Parquet. In text, the matrix "v" is the columns v0,
    v1 and so on, a name that ends in .gz is compressed, and each batch is flushed as it comes.
    Only text has a `header`, and only Parquet `metadata`.
    """
    with _native.output(path) as file:
        records: Iterator[pa.RecordBatch] = map(_record_batch, batches)
        first = next(records)
        records = itertools.chain([first], records)
        if format == "parquet":
            _write_parquet(file, first.schema.with_metadata(metadata or {}), records)
            return
        pack = _compress if os.fspath(path).lower().endswith(".gz") else bytes
        delimiter = DELIMITERS[format]
        if header:
            file.write(pack(f"{delimiter.join(_names(first.schema))}\n".encode()))
        with threads_for(n_jobs) as threads:
            for batch in records:
                step = max(1, _TASK_BYTES * len(batch) // max(1, batch.nbytes))
                pieces = (batch.slice(start, step) for start in range(0, len(batch), step))
                for text in threads.map(lambda rows: pack(_lines(rows, delimiter)), pieces):
                    file.write(text)
                file.flush()


def threads_for(n_jobs: int | None) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_native.thread_count(n_jobs) or os.process_cpu_count())


def unescape(cells: pa.Array) -> pa.Array:
    """Take off the marks that keep a spreadsheet from running text."""
    marked = pc.match_substring_regex(cells, f"^'{_FORMULA}")
    return pc.if_else(marked, pc.utf8_slice_codeunits(cells, 1), cells)


def _compress(text: Any) -> bytes:
    """One gzip member. Members end to end are one gzip file."""
    return gzip.compress(text, compresslevel=1)


def _record_batch(columns: Mapping[str, Any]) -> pa.RecordBatch:
    return pa.record_batch({name: _column(values) for name, values in columns.items()})


def _column(values: Any) -> pa.Array:
    if getattr(values, "ndim", 1) == 2:
        return pa.FixedSizeListArray.from_arrays(values.reshape(-1), values.shape[1])
    return values if isinstance(values, pa.Array) else pa.array(values)


def _write_parquet(file: BinaryIO, schema: pa.Schema, batches: Iterator[pa.RecordBatch]) -> None:
    # Trained floats neither repeat nor compress, so the search for either is wasted on them.
    flat = [field.name for field in schema if not pa.types.is_fixed_size_list(field.type)]
    how = {"use_dictionary": flat, "write_statistics": flat, "write_page_checksum": True}
    with pq.ParquetWriter(file, schema, compression=dict.fromkeys(flat, "snappy"), **how) as writer:
        for batch in batches:
            writer.write_batch(batch)


def _names(schema: pa.Schema) -> Iterator[str]:
    for field in schema:
        if pa.types.is_fixed_size_list(field.type):
            yield from (f"{field.name}{i}" for i in range(field.type.list_size))
        else:
            yield field.name


def _lines(batch: pa.RecordBatch, delimiter: str) -> Any:
    """The rows as text, in a buffer."""
    cells = [_cells(column, delimiter) for column in batch.columns]
    lines = _join("", _join(delimiter, *cells), "\n")
    return lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _cells(column: pa.Array, delimiter: str) -> pa.Array:
    if pa.types.is_fixed_size_list(column.type):
        numbers = column.flatten().cast(pa.large_string())
        starts = np.arange(0, len(numbers) + 1, column.type.list_size)
        return pc.binary_join(pa.LargeListArray.from_arrays(starts, numbers), _text(delimiter))
    cells = column.cast(pa.large_string())
    kind = column.type
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return cells
    formula = pc.match_substring_regex(cells, f"^{_FORMULA}")
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(cells, INTEGER))
        cells = pc.if_else(formula, _join("", "'", cells), cells)
    # Spreadsheets in much of the world split a .csv file at semicolons, and some at tabs too.
    special = pc.match_substring_regex(cells, r'^$|["\r\n\t,;]')
    if pc.any(special).as_py():
        quoted = _join("", '"', pc.replace_substring(cells, '"', '""'), '"')
        cells = pc.if_else(special, quoted, cells)
    return cells


def _join(separator: str, *parts: Any) -> pa.Array:
    """Join columns of text, or strings, row by row. A null adds nothing."""
    texts = [_text(part) if isinstance(part, str) else part for part in (*parts, separator)]
    return pc.binary_join_element_wise(*texts, null_handling="replace")


def _text(string: str) -> pa.Scalar:
    return pa.scalar(string, pa.large_string())
