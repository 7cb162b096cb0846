"""Attributes of vertices, which become vertices of their own."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd
lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import scipy.sparse as sp

from .. import _native
from .._native import abi
from .columns import Column, frame_columns, id_column, plain_ids, unwrap, weight_column
from .data import GraphData, Relation
from .id_list import IdList
from .ids import NODE, Ids
from .matrices import entries, row_labels
from .numbering import number, unite
from .relations import extended, is_name, with_edges

MATRIX = "attributes"  # the name of a matrix's columns, as a relation and as a type


class Attribute(NamedTuple):
    """The values of one attribute, each with its row of the table."""

    name: str
    rows: NDArray[Any]
    values: Any  # a column, which may still have missing values
    weights: NDArray[np.float64] | None = None
    numeric: bool = False


def with_attributes(
    data: GraphData, table: Any, ids: Any, side: str | None, n_jobs: int | None
) -> GraphData:
    types, lists = list(data.ids.types or [NODE]), list(data.ids.lists)
    kinds = dict(data.ids.attributes)
    at = data.ids.index(data.ids.only_entity() if side is None else side)
    side, relations = types[at], list(data.relations)
    if not relations:
        relations = [Relation(types[0], "links", types[-1], data.directed)]

    owners, attributes = read_attributes(table, ids)
    if owners is None:
        vertex = _in_order(lists[at], table.shape[0])
    else:
        (codes,), given = number({"ids": owners}, n_jobs)
        known = len(lists[at])
        lists[at], found = extended(lists[at], given, side)
        if found.min() >= known:
            reason = data.ids.explain(given.values.item(0), side)
            raise ValueError(f"none of the attributes' ids is in the graph ({reason})")
        vertex = found[codes]

    links, numbers = [], dict(data.numbers)
    for attribute in attributes:
        if sp.issparse(table):
            codes, values = attribute.values, IdList(np.arange(table.shape[1], dtype=np.int64))
        elif attribute.numeric:
            codes, lows = bins(attribute.values, attribute.name)
            values = IdList(plain_ids([int(x) if x.is_integer() else x for x in lows.tolist()]))
        else:
            codes, values = _categories(attribute, n_jobs)
        present = codes >= 0
        if not present.any():
            continue
        relation = _relation(side, attribute.name, sp.issparse(table), relations, types)
        weights = None if attribute.weights is None else attribute.weights[present]
        links.append((relation, vertex[attribute.rows[present]], codes[present], weights))
        kinds[relation.target] = abi.BINS if attribute.numeric else abi.CATEGORIES
        if attribute.numeric:
            raw = weight_column(attribute.values, attribute.name)[present]
            numbers[relation.target] = links[-1][1], raw
        relations.append(relation)
        types.append(relation.target)
        lists.append(values)
    if not links:
        raise ValueError("the table has no attributes: it is empty, or every value is missing")

    joined = Ids.joined(lists, types, kinds)
    edges = {
        r.key: (rows + joined.span(side).start, codes + joined.span(r.target).start, weights)
        for r, rows, codes, weights in links
    }
    merged = with_edges(data, joined, relations, edges, n_jobs)
    return dataclasses.replace(merged, layout=data.layout, numbers=numbers)


def read_attributes(table: Any, ids: Any) -> tuple[Column | None, Iterator[Attribute]]:
    """The id of each row, if it is given, and the attributes in a frame or a sparse matrix."""
    if sp.issparse(table):
        rows, columns, weights, _ = entries(table, "the attributes")
        attributes = iter([Attribute(MATRIX, rows, columns, weights)])
    elif (labelled := frame_columns(table)) is not None:
        if isinstance(ids, str):
            named = dict(labelled)
            if ids not in named:
                raise ValueError(f"ids names no column of the table: {ids!r} is not in {[*named]}")
            ids, labelled = named[ids], [pair for pair in labelled if pair[0] != ids]
        elif ids is None:
            ids = row_labels(table)
        else:  # a table's own column of ids says nothing of its vertices
            labelled = [pair for pair in labelled if not _same_column(pair[1], ids)]
        attributes = (_attribute(str(name), column) for name, column in labelled)
    else:
        raise TypeError(
            "attributes must be a data frame or a SciPy sparse matrix, got a "
            f"{type(table).__name__}: wrap an array of numbers to be binned in pandas.DataFrame, "
            "and one of counts in scipy.sparse.csr_array"
        )
    owners = None if ids is None else id_column(ids, "ids", text=True)
    if owners is not None and owners.size != table.shape[0]:
        raise ValueError(f"ids must name each of the {table.shape[0]:,} rows, got {owners.size:,}")
    if not table.shape[0]:
        raise ValueError("the table of attributes is empty")
    return owners, attributes


def bins(
    given: Any, name: str, known: IdList | None = None
) -> tuple[NDArray[np.int32], NDArray[Any]]:
    """The bin of each number, or -1, and each bin's least value. Those of `known` are kept."""
    values = weight_column(given, f"the attribute {name!r}")
    count, lows = np.zeros(1, np.int64), np.zeros(abi.MAX_BINS)
    codes = np.empty(len(values), np.int32)
    if known is not None:
        count[0], lows[: len(known)] = len(known), known.values
    _native.call("linevec_bin", len(values), values, count, lows, codes)
    return codes, lows[: count[0]]


def _same_column(column: Any, ids: Any) -> bool:
    same_name = getattr(column, "name", None) == getattr(ids, "name", None)
    return type(column) is type(ids) and same_name and bool(column.equals(ids))


def _attribute(name: str, given: Any) -> Attribute:
    """Flatten a column of lists, and tell numbers and times from categories."""
    column, rows = unwrap(given, f"the attribute {name!r}"), np.arange(len(given))
    if isinstance(column, (pa.Array, pa.ChunkedArray)):
        if hasattr(column.type, "value_field"):  # any of Arrow's lists
            lengths = pc.list_value_length(column).fill_null(0).to_numpy()
            return Attribute(name, rows.repeat(lengths), pc.list_flatten(column))
        column = column.to_pandas()
    series = pd.Series(column)
    match pd.api.types.infer_dtype(series):
        case "datetime64" | "datetime" | "date":
            since = pd.to_datetime(series, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
            return Attribute(name, rows, since.dt.total_seconds(), numeric=True)
        case "timedelta64" | "timedelta":
            return Attribute(name, rows, pd.to_timedelta(series).dt.total_seconds(), numeric=True)
        case "integer" | "floating" | "mixed-integer-float" | "decimal":
            return Attribute(name, rows, given, numeric=True)
        case "categorical" if isinstance(series.cat.categories, pd.IntervalIndex):
            return Attribute(name, rows, series.cat.rename_categories(str))  # which a file can hold
        case "mixed" | "mixed-integer":
            series = series.explode()
            return Attribute(name, series.index.to_numpy(), series)
    return Attribute(name, rows, given)


def _categories(attribute: Attribute, n_jobs: int | None) -> tuple[NDArray[Any], IdList]:
    """The number of each value, or -1 for one that is missing or empty, and the categories."""
    column = id_column(attribute.values, f"the attribute {attribute.name!r}")
    values = column.values
    if values.dtype == object:
        values = np.where(pd.Series(values).isin([""]), None, values)
    (codes,), found = unite([values], n_jobs)
    return column.spread(codes), found


def _in_order(ids: IdList, n_rows: int) -> NDArray[np.int64]:
    """The vertices of a table that names none. Its rows must not fit them in two ways."""
    rows = np.arange(n_rows)
    numbered = ids.find(rows)
    if n_rows != len(ids):
        raise ValueError(
            f"the attributes have {n_rows:,} rows for {len(ids):,} vertices: pass ids=, with each "
            "row's id or the name of the column that holds them"
        )
    if numbered.min() >= 0 and not np.array_equal(numbered, rows):
        raise ValueError(
            "row k of the attributes could be the id k, or the k-th vertex: pass "
            f"ids=range({n_rows}) for the one, or those of graph.nodes for the other"
        )
    return rows


def _relation(
    side: str, name: str, matrix: bool, relations: list[Relation], types: list[str]
) -> Relation:
    """Name an attribute's relation after its column, and its type too unless that name is taken."""
    taken = {r.name for r in relations if r.source == side and r.target != side}
    if matrix:
        numbered = itertools.chain([name], (f"{name}{k}" for k in itertools.count(2)))
        name = next(free for free in numbered if free not in taken)
    target = f"{side}.{name}" if name in types else name
    if not is_name(name) or name in taken or target in types:
        raise ValueError(
            f"the type {side!r} cannot gain an attribute named {name!r}: rename the column"
        )
    return Relation(side, name, target)
