"""Vectors as a table with an id, a type and the values: Parquet, CSV or TSV."""

import contextlib
import csv
import itertools
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.csv as arrow_csv
lazy import pyarrow.parquet as pq

from .. import _native
from .._graph.columns import id_column
from .._graph.id_arrays import check_distinct
from .._graph.id_list import IdList
from .._graph.ids import Ids
from .tables import INTEGER, id_array, id_values, table_format, threads_for, unescape, write_table
from .word2vec import FIRST_LINE

Vectors = NDArray[np.float32]

_BATCH_VALUES = 2**22  # also the size of a row group in Parquet
_CODECS = {b"\x1f\x8b": "gzip", b"\x28\xb5": "zstd"}  # by their first bytes
_LONGEST_ROW = 2**22
_TYPE_NAME = "type|side"
# The likeliest first. pandas gives an index without a name one of the last two.
_ID_NAMES = "id|node", r"\w+_id|word", "|__index_level_0__"


def write(
    path: _native.StrPath, ids: Ids, vectors: Vectors, format: str, n_jobs: int | None
) -> None:
    column, names = id_cells(ids, format), pa.array(ids.types or [None], pa.string())
    step = max(1, _BATCH_VALUES // vectors.shape[1])

    def batches() -> Iterator[dict[str, Any]]:
        for start in range(0, max(1, len(ids)), step):
            rows = slice(start, min(start + step, len(ids)))
            batch = {"id": column[rows]}
            if ids.types or format == "parquet":
                batch["type"] = names.take(ids.type_of(np.arange(rows.start, rows.stop)))
            yield batch | {"vector" if format == "parquet" else "v": vectors[rows]}

    numbered = [name for name in ids.types if ids.lists[ids.index(name)].classes == {int}]
    notes = {"linevec": json.dumps({"integer_types": numbered, "attributes": ids.attributes})}
    write_table(path, batches(), format, n_jobs=n_jobs, metadata=notes)


def id_cells(ids: Ids, format: str) -> pa.Array:
    """The column of ids, which is text if its types differ. ValueError if two would be alike."""
    parts = [id_array(part.values, format) for part in ids.lists]
    if len({part.type for part in parts}) > 1:
        parts = [id_array(part.values, "csv").cast(pa.large_string()) for part in ids.lists]
    for part, cells in zip(ids.lists, parts, strict=True):
        if part.classes not in ({int}, {str}) and pa.types.is_large_string(cells.type):
            counts = cells.value_counts()
            if len(counts) < len(cells):
                twice = counts.filter(pc.greater(counts.field("counts"), 1))[0]["values"].as_py()
                raise ValueError(f"two ids would both be written as {twice!r:.200}")
    return pa.concat_arrays(parts)


def read_parquet(source: str | bytes, n_jobs: int | None) -> tuple[Ids, Vectors]:
    """Read a file with one column of lists, or else with numbered columns."""
    with _open(source) as raw:
        try:
            file = pq.ParquetFile(raw, page_checksum_verification=True)
            schema = file.schema_arrow
            lists = [field.name for field in schema if _holds_floats(field.type)]
            values = lists if len(lists) == 1 else _numbered(schema.names)
            keys = _key_columns(schema.names, values)

            def batches(group: int) -> Any:
                reader = pq.ParquetFile(
                    raw, metadata=file.metadata, page_checksum_verification=True
                )
                return reader.iter_batches(2048, [group], values, use_threads=False)

            sizes = [file.metadata.row_group(i).num_rows for i in range(file.num_row_groups)]
            vectors = _gather(batches, sizes, n_jobs)
            table = file.read(keys)
            table.validate(full=True)
        except (OSError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
            raise ValueError(f"the Parquet file is truncated or damaged: {error}") from None
    notes = json.loads((schema.metadata or {}).get(b"linevec", "{}"))
    columns = [table[key].combine_chunks() for key in keys]
    return _by_type(vectors, columns, notes.get("integer_types", ()), notes.get("attributes"))


def looks_like_text_table(path: str) -> bool:
    """Whether a file is for `read_text`: by its header, or by its name unless it is word2vec."""
    try:
        delimiter, names, _ = _header(path)
    except ValueError:
        return table_format(path) is not None
    if FIRST_LINE.match(f"{delimiter.join(names)}\n".encode()):
        return False
    return table_format(path) is not None or bool(_numbered(names))


def read_text(source: str | bytes, n_jobs: int | None) -> tuple[Ids, Vectors]:
    """Read CSV or TSV. Its header shows the delimiter."""
    delimiter, names, first_row = _header(source)
    values = _numbered(names)
    keys = _key_columns(names, values)
    convert = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(keys, pa.large_string()) | dict.fromkeys(values, pa.float32()),
        include_columns=keys + values,
        null_values=[""],
        decimal_point="," if delimiter == ";" and re.search(rb";-?\d+,\d", first_row) else ".",
    )

    def parse(threads: bool, encoding: str, skip: Any) -> pa.Table:
        reading = arrow_csv.ReadOptions(
            use_threads=threads, block_size=_LONGEST_ROW, encoding=encoding
        )
        parsing = arrow_csv.ParseOptions(
            delimiter=delimiter, newlines_in_values=True, invalid_row_handler=skip
        )
        with _decompressed(source) as text:
            return arrow_csv.read_csv(text, reading, parsing, convert)

    try:
        try:
            table = parse(n_jobs != 1, "utf8", None)
        except pa.ArrowInvalid:  # slower, but it skips a row of spaces, and names a bad row or byte
            table = parse(False, "utf-8-sig", lambda row: "error" if row.text.strip() else "skip")
    except UnicodeDecodeError as error:
        raise ValueError(
            f"a table must be UTF-8 text, but has {error.object[error.start :][:30]!r}"
        ) from None
    except (OSError, pa.ArrowInvalid) as error:
        raise ValueError(str(error)) from None
    if table[values[0]].null_count:  # a spreadsheet may end with rows of empty cells
        table = table.filter(pc.or_(table[values[0]].is_valid(), pc.not_equal(table[keys[0]], "")))
    blocks = table.select(values).to_batches()
    vectors = _gather(lambda i: blocks[i : i + 1], list(map(len, blocks)), n_jobs)
    columns = [table[key].combine_chunks() for key in keys]
    if any(name.startswith(" ") for name in names):  # then each delimiter has a space after it
        columns = [pc.utf8_trim(column, " ") for column in columns]
    return _by_type(vectors, list(map(unescape, columns)))


def _open(source: str | bytes) -> pa.NativeFile:
    return pa.OSFile(source) if isinstance(source, str) else pa.BufferReader(source)


def _decompressed(source: str | bytes) -> pa.NativeFile:
    raw = _open(source)
    codec = _CODECS.get(raw.read(2))
    raw.seek(0)
    return pa.input_stream(raw, compression=codec)


def _header(source: str | bytes) -> tuple[str, list[str], bytes]:
    """The delimiter, the names, and the line below them."""
    try:
        with _decompressed(source) as text:
            start = text.read(2**20).lstrip(b"\r\n")
        lines = re.split(b"[\r\n]+", start + b"\n", maxsplit=2)
        line = lines[0].decode("utf-8-sig")
        delimiter = max(",\t;", key=line.count)
        return delimiter, next(csv.reader([line], delimiter=delimiter)), lines[1]
    except UnicodeDecodeError:
        raise ValueError("a table must be UTF-8 text, and its first line is not") from None
    except (OSError, csv.Error) as error:
        raise ValueError(f"its first line cannot be read: {error}") from None


def _holds_floats(kind: pa.DataType) -> bool:
    is_list = isinstance(kind, (pa.ListType, pa.LargeListType, pa.FixedSizeListType))
    return is_list and bool(pa.types.is_floating(kind.value_type))


def _numbered(names: list[str]) -> list[str]:
    """The longest run of names such as v0, v1, v2, in order, or none if it has a gap."""
    runs = defaultdict(list)
    for name in names:
        if found := re.fullmatch(r"([A-Za-z_ .]*)(\d{1,5})\s*", name):
            runs[found[1].strip().lower()].append((int(found[2]), name))
    run = max(map(sorted, runs.values()), key=len, default=[])
    if [number for number, _ in run] not in (list(range(len(run))), list(range(1, len(run) + 1))):
        return []
    return [name for _, name in run]


def _key_columns(names: list[str], values: list[str]) -> list[str]:
    """The column of ids, and that of types if there is one."""

    def like(pattern: str) -> list[str]:
        return [name for name in names if re.fullmatch(pattern, name.strip().lower())]

    ids, types = next(filter(None, map(like, _ID_NAMES)), []), like(_TYPE_NAME)
    if not values or len(ids) != 1 or len(types) > 1:
        raise ValueError(
            'a table of vectors needs a header with one column named "id", at most one named '
            '"type", and values numbered without a gap, as in id,v0,v1; or in Parquet, one column '
            f"of lists of floats. It has {names!r:.200}"
        )
    return ids + types


def _gather(
    batches: Callable[[int], Iterable[pa.RecordBatch]], sizes: list[int], n_jobs: int | None
) -> Vectors:
    """One matrix from groups of rows of those sizes, each of which comes in batches."""
    groups, starts = np.flatnonzero(sizes).tolist(), [0, *itertools.accumulate(sizes)]
    first = next((batch for group in groups for batch in batches(group)), None)
    if first is None:
        raise ValueError("the table has no rows")
    width = _block(first[:1], 0).shape[1]
    _native.check_memory("the vectors", 4 * starts[-1] * width)
    vectors = np.empty((starts[-1], width), np.float32)

    def fill(group: int) -> None:
        at = starts[group]
        for batch in batches(group):
            vectors[at : at + len(batch)] = _block(batch, at, width)
            at += len(batch)
        if at != starts[group + 1]:
            raise ValueError("the table is damaged: it has fewer rows than it says")

    with threads_for(n_jobs) as threads:
        list(threads.map(fill, groups))
    return vectors


def _block(batch: pa.RecordBatch, start: int, width: int = 0) -> NDArray[Any]:
    """The rows from `start` on, of a column of lists or of a column for each value."""
    columns, listed = batch.columns, _holds_floats(batch.schema.types[0])
    if listed:
        widths = pc.list_value_length(columns[0]).fill_null(0).to_numpy()
        if len(odd := np.flatnonzero(widths != (width or widths[0] or -1))):
            raise ValueError(
                f"vectors must all have one length above 0, but row {start + odd[0] + 1:,} has "
                f"{widths[odd[0]]} values, and the first has {width or widths[0]}"
            )
        columns = [columns[0].flatten()]
    if not all(pa.types.is_floating(c.type) or pa.types.is_integer(c.type) for c in columns):
        raise ValueError(f"the columns {batch.schema.names!r:.200} must all hold numbers")
    for column in columns:
        if column.null_count:
            row = pc.index(column.is_null(), True).as_py() * len(batch) // len(column)
            raise ValueError(f"row {start + row + 1:,} lacks a value")
    values = columns[0] if listed else batch.to_tensor(row_major=True)
    return np.asarray(values.to_numpy()).reshape(len(batch), -1)


def _by_type(
    vectors: Vectors,
    keys: list[pa.Array],
    numbered: Iterable[str] | None = None,
    attributes: Mapping[str, int] | None = None,
) -> tuple[Ids, Vectors]:
    """Bring each type's rows together. Text becomes integers in the `numbered` types, or in any."""
    cells, types = keys[0], keys[1] if keys[1:] else None
    if len(cells) != len(vectors):
        raise ValueError(
            f"the table is damaged: it has {len(cells):,} ids for {len(vectors):,} rows"
        )
    if types is None or types.null_count == len(types):
        return Ids.joined([_id_list(cells, numbered is None)]), vectors
    coded = types.cast(pa.large_string()).fill_null("").dictionary_encode()
    names, codes = coded.dictionary.to_pylist(), coded.indices.to_numpy()
    if "" in names:
        raise ValueError(f"row {np.argmax(codes == names.index('')) + 1:,} has no type")
    for name in names:
        if numbered is None and name != name.strip() and name.strip() in names:
            row = np.argmax(codes == names.index(name)) + 1
            raise ValueError(f"row {row:,} has the type {name!r}, and others {name.strip()!r}")
    if (codes[1:] < codes[:-1]).any():
        order = np.argsort(codes, kind="stable")
        cells, vectors = cells.take(order), vectors[order]
    sizes = np.bincount(codes)
    lists = [
        _id_list(cells[end - size : end], numbered is None or name in numbered)
        for name, size, end in zip(names, sizes, sizes.cumsum(), strict=True)
    ]
    return Ids.joined(lists, names, attributes), vectors


def _id_list(cells: pa.Array, may_be_integers: bool) -> IdList:
    candidate = may_be_integers and cells.type in (pa.string(), pa.large_string())
    if candidate and pc.all(pc.match_substring_regex(cells, INTEGER)).as_py():
        with contextlib.suppress(pa.ArrowInvalid):  # beyond 64 bits, they stay text
            cells = cells.cast(pa.int64())
    if pa.types.is_nested(cells.type):
        values = id_values(cells)
    elif cells.type in (pa.string(), pa.large_string()):
        values = cells.to_numpy(zero_copy_only=False)
    else:
        values = id_column(cells, "id").expand()
    ids = IdList(values)
    check_distinct(ids)
    return ids
