"""Graphs from Parquet files, whose columns pass to the library a batch at a time."""

import contextlib
import dataclasses
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from .. import _native
from .._native import abi
from . import convert
from .data import GraphData
from .header import choose_columns, read_options, sample_size
from .id_list import IdList
from .ids import Ids

_BATCH = 2**18  # rows


def read_parquet(
    names: list[str],
    *,
    directed: bool | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    format: str = "auto",
    encoding: str | None = None,
    n_jobs: int | None = None,
    verbose: bool | str = "auto",
    **picks: Any,
) -> GraphData:
    """`Graph.read` for files of which the first is Parquet, and settles the columns."""
    if delimiter or encoding or header is False or format not in ("auto", "edgelist"):
        raise ValueError(
            f"{names[0]} is Parquet: it takes no delimiter, header, format or encoding"
        )
    sizes = {}
    for name in names:
        with _opened(name) as file:
            sizes[name] = file.metadata.num_rows
    first = next((name for name in names if sizes[name]), None)
    if first is None:
        raise ValueError(f"{names[0]}: the file holds no edges")
    with _opened(first) as file:
        fields, bipartite = _choose(file, picks)
    batches = _ahead(_batches(names, fields, n_jobs), n_jobs)
    roles = zip(("source", "target", "weight"), fields, strict=False)
    layout = ["Parquet", *[f"files: {len(names)}"] * (len(names) > 1)]
    layout += [f'{role}: "{field.name}"' for role, field in roles]

    if all(field.type in (pa.int64(), pa.large_string()) for field in fields[:2]):
        sides = read_options(bipartite=bipartite or picks.get("bipartite")).bipartite
        total = sum(sizes[name] for name in names)
        data = _stream(batches, total, bool(directed), sides, n_jobs, verbose)
        if bipartite and fields[0].type != fields[1].type:
            data = _with_integers(data, fields)
    else:  # dates, UUIDs and the like are numbered as from_edges does it
        source, target, *rest = pa.Table.from_batches([batch for _, batch in batches]).columns
        weight = rest[0] if rest else None
        data = convert.from_edges(source, target, weight, bool(directed), bipartite, None, n_jobs)
    return dataclasses.replace(data, layout="; ".join(filter(None, [*layout, data.layout])))


@contextlib.contextmanager
def _opened(name: str) -> Iterator[Any]:
    try:
        with (
            pa.OSFile(name) as raw,
            pq.ParquetFile(raw, pre_buffer=False, buffer_size=2**20) as file,
        ):
            yield file
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno:
            raise
        raise ValueError(f"{name}: {error}") from None


def _choose(file: Any, picks: dict[str, Any]) -> tuple[list[Any], bool]:
    """The ends and the weight, as fields of the types to read them as, and whether bipartite."""
    schema = file.schema_arrow
    top = next(file.iter_batches(sample_size(len(schema)), use_threads=False))
    # A frame's index has no name, as in CSV.
    names = ["" if name.startswith("__index_level_") else name for name in schema.names]
    chosen = choose_columns(names, [_values(column) for column in top.columns], **picks)
    fields = [schema[c].with_type(_id_type(schema[c].type)) for c in chosen[:2]]
    if chosen.weight is not None:
        fields.append(schema[chosen.weight].with_type(pa.float64()))
    return fields, chosen.bipartite


def _values(column: Any) -> list[Any]:
    if pa.types.is_nested(column.type) or pa.types.is_temporal(column.type):
        return [str(column.type)] * len(column)
    return list(column.to_pylist())


def _id_type(kind: Any) -> Any:
    if pa.types.is_dictionary(kind):
        return _id_type(kind.value_type)
    if pa.types.is_integer(kind) and kind != pa.uint64():
        return pa.int64()
    return pa.large_string() if kind in (pa.string(), pa.string_view()) else kind


def _batches(names: list[str], fields: list[Any], n_jobs: int | None) -> Iterator[tuple[str, Any]]:
    """Each batch of the fields, with its file's name."""
    wanted, threads = [field.name for field in fields], _native.thread_count(n_jobs) != 1
    for name in names:
        with _opened(name) as file:
            if not file.metadata.num_rows:
                continue
            _check_schema(name, file.schema_arrow, fields)
            done = 0
            for batch in file.iter_batches(_BATCH, columns=wanted, use_threads=threads):
                for field in fields:
                    if batch[field.name].null_count:
                        row = done + batch[field.name].is_null().index(True).as_py()
                        raise ValueError(f"{name}: row {row} has no value under {field.name!r}")
                columns = [batch[field.name].cast(field.type, safe=False) for field in fields]
                yield name, pa.record_batch(columns, wanted)
                done += len(batch)


def _check_schema(name: str, schema: Any, fields: list[Any]) -> None:
    for place, field in enumerate(fields):
        if schema.names.count(field.name) != 1:
            raise ValueError(
                f"{name} must have one column {field.name!r}, got {schema.names!r:.400}"
            )
        kind = schema.field(field.name).type
        if place < 2 and _id_type(kind) != field.type:
            raise ValueError(f"{name} has {field.name!r} as {kind}, unlike the first file")


def _ahead[T](items: Iterator[T], n_jobs: int | None) -> Iterator[T]:
    """Make each item while the one before it is in use."""
    if _native.thread_count(n_jobs) == 1:
        yield from items
        return
    with ThreadPoolExecutor(1, "linevec") as pool:
        pending = pool.submit(next, items, None)
        while (item := pending.result()) is not None:
            pending = pool.submit(next, items, None)
            yield item


def _stream(
    batches: Iterator[tuple[str, Any]],
    total: int,
    directed: bool,
    sides: int,
    n_jobs: int | None,
    verbose: bool | str,
) -> GraphData:
    handle, done = np.zeros(1, np.int64), 0
    _native.call_quick("linevec_batches_start", directed, sides, handle)
    try:
        with _native.progress_bar(verbose, "reading", "rows") as show:
            for name, batch in batches:
                source, target, *rest = batch.columns
                columns = _ids(source), _ids(target), _buffer(rest[0], np.float64) if rest else None
                try:
                    _native.call_quick("linevec_batches_add", handle[0], *columns, n_jobs=n_jobs)
                except ValueError as error:
                    raise ValueError(f"{name}: {error}") from None
                done += len(batch)
                show(done, total, 0)
        parts = _native.produce("linevec_batches_finish", handle[0], n_jobs=n_jobs)
        return GraphData.from_parts(parts)
    finally:
        _native.call_quick("linevec_result_free", handle[0])


def _buffer(column: Any, dtype: type, extra: int = 0) -> Any:
    """A column's 8-byte values or offsets. `to_numpy` would import pandas."""
    return np.frombuffer(column.buffers()[1], dtype, len(column) + extra, 8 * column.offset)


def _ids(column: Any) -> abi.Ids:
    if column.type == pa.int64():
        return abi.Ids(count=len(column), ints=_buffer(column, np.int64))
    offsets = _buffer(column, np.int64, 1)
    text = np.frombuffer(column.buffers()[2] or b"", np.uint8)[offsets[0] :]
    column.validate(full=True)  # Parquet's reader lets invalid UTF-8 through
    return abi.Ids(count=len(column), text=text, ends=offsets[1:] - offsets[0])


def _with_integers(data: GraphData, fields: list[Any]) -> GraphData:
    """Give back its type to the side of a bipartite graph that had integers."""
    lists = [
        IdList(side.values.astype(np.int64)) if field.type == pa.int64() else side
        for side, field in zip(data.ids.lists, fields, strict=False)
    ]
    return dataclasses.replace(data, ids=Ids.joined(lists, data.ids.types))
