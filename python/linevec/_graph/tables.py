"""The edges of one relation, from a frame, a tuple of columns, a matrix, a file or a graph."""

import contextlib
import os
import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pyarrow as pa
lazy import scipy.sparse as sp

from .. import _native
from .columns import Column, frame_columns, is_numeric, packed, plain_ids
from .convert import edge_columns
from .data import GraphData, Relation
from .header import choose_columns
from .id_list import IdList, Text, other_spelling
from .matrices import entries, from_adjacency
from .numbering import Codes, number
from .read import read_graph


class Table(NamedTuple):
    """Edges whose ends are positions in the table's own ids. Ends of one type share one list."""

    ends: Codes
    weights: NDArray[Any] | None
    ids: list[IdList]
    from_text: bool = False

    def column(self, end: int) -> Column:
        return Column(self.ids[end].values, self.ends[end])


def read_table(value: Any, relation: Relation, n_jobs: int | None) -> Table:
    try:
        return _read(value, relation, n_jobs)
    except (TypeError, ValueError) as error:
        place = f"the relation {relation.key}: "
        if isinstance(error, TypeError):
            raise TypeError(f"{place}{error}") from None
        raise _native.OptionError(place, *getattr(error, "pieces", [str(error)])) from None


def _read(value: Any, relation: Relation, n_jobs: int | None) -> Table:
    apart = relation.source != relation.target
    if isinstance(value, GraphData):
        return _of_graph(value, relation)
    if isinstance(value, (str, os.PathLike)):
        directed = relation.directed or None
        read = read_graph(value, directed=directed, bipartite=apart, n_jobs=n_jobs)
        return _of_graph(read, relation)
    if sp.issparse(value):
        if not apart:  # a symmetric matrix has each edge twice
            return _of_graph(from_adjacency(value, None, False, n_jobs), relation)
        rows, columns, values, shape = entries(value, "the matrix")
        ends = [rows.astype(np.int32), columns.astype(np.int32)]
        return Table(ends, values, [IdList(np.arange(n, dtype=np.int64)) for n in shape])

    given, weights = edge_columns(*_columns(value, relation), text=True)
    if not given["source"].size:
        none = np.empty(0, np.int32)
        return Table([none, none], None, [IdList(np.empty(0, np.int64))] * 2)
    groups = [{name: column} for name, column in given.items()] if apart else [given]
    codes, lists = zip(*(number(group, n_jobs) for group in groups), strict=True)
    return Table([end for part in codes for end in part], weights, [lists[0], lists[-1]])


def _columns(value: Any, relation: Relation) -> tuple[Any, Any, Any]:
    """The sources, targets and weights of a frame or a tuple."""
    if isinstance(value, tuple) and len(value) in (2, 3):
        return value[0], value[1], value[2] if len(value) > 2 else None
    labelled = frame_columns(value)
    if labelled is None or len(labelled) < 2:
        raise TypeError(
            "a table must be a frame whose first two columns are the ends, a tuple (sources, "
            f"targets) or (sources, targets, weights), a sparse matrix or a path, got {value!r:.80}"
        )
    names, columns = zip(*labelled, strict=True)
    _check_order(names[0], names[1], relation)
    kinds = [[1] if is_numeric(column) else ["a"] for column in columns]
    if names == (0, 1, 2) and is_numeric(columns[2]):  # as in a file with no header
        return columns
    try:
        weight = choose_columns(names, kinds, source=0, target=1, bipartite=True).weight
    except ValueError:
        raise ValueError(
            f"it is unclear whether one of the columns {list(names[2:])} holds weights: pass a "
            "tuple (sources, targets, weights), or only the first two columns"
        ) from None
    return columns[0], columns[1], None if weight is None else columns[weight]


def _check_order(first: object, second: object, relation: Relation) -> None:
    """Refuse columns that are named after the relation's types, the other way round."""
    names = first, second, relation.target, relation.source
    a, b, target, source = (re.sub("[_ ]?id$|s$", "", str(name).lower()) for name in names)
    if (a, b) == (target, source) and a != b:
        raise ValueError(
            f"its ends are the columns {first!r} and {second!r}, in that order: swap them, or the "
            "relation's types"
        )


def _of_graph(data: GraphData, relation: Relation) -> Table:
    apart = relation.source != relation.target
    if len(data.all_relations) > 1 or data.bipartite != apart:
        raise ValueError(f"its graph must be {'bipartite' if apart else 'plain'}")
    _check_order(data.columns.get("source"), data.columns.get("target"), relation)
    (own,) = data.all_relations
    source, target, weights = data.edges(own._replace(directed=own.directed or relation.directed))
    ends = [packed(source, np.int32), target - np.int32(data.ids.span(own.target).start)]
    lists = list(map(as_integers, data.ids.lists) if data.from_text else data.ids.lists)
    return Table(ends, weights, [lists[0], lists[-1]], data.from_text)


def as_integers(ids: IdList) -> IdList:
    """A file's ids are all text if any are. Those of one side may still all be integers."""
    if isinstance(ids.held, Text):
        text = ids.to_column().values
        with contextlib.suppress(pa.ArrowInvalid):
            if (numbers := text.cast(pa.int64())).cast(text.type).equals(text):
                return IdList(numbers.to_numpy())
    return ids


def spelt_like(known: IdList, written: IdList) -> IdList:
    """Ids from a file. Whether one day's are all integers, and so are read as such, is chance."""
    if known.classes == {str}:
        return IdList(written.to_text()) if written.classes == {int} else written
    if int not in known.classes or (written := as_integers(written)).classes == {int}:
        return written
    twins = ((id_, other_spelling(id_)) for id_ in written.values.tolist())
    return IdList(plain_ids([n if type(n) is int and str(n) == id_ else id_ for id_, n in twins]))
