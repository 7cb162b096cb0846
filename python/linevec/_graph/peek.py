"""How a file's table is laid out, for those who need other columns than an edge has."""

import json
from typing import Any, NamedTuple

lazy import pyarrow.parquet as pq

from .. import _native
from .header import read_options
from .paths import is_parquet


class Table(NamedTuple):
    """The answer of linevec_peek. A Parquet file has only a header."""

    header: list[str] | None
    delimiter: str | None = None
    above: int = 0


def peek(path: str, **options: Any) -> Table:
    """Read the top of a file, given any of `Graph.read`'s header, delimiter and encoding."""
    if is_parquet(name := _native.local_path(path)):
        return Table(pq.read_schema(name).names)
    with _native.c_path(path) as encoded:
        parts = _native.produce("linevec_peek", encoded, read_options(**options))
    return Table(**json.loads(parts["layout"].tobytes()))
