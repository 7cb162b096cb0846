"""Vertices that a graph lacks, and the edges that join them to those that it has."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .attributes import MATRIX, bins, read_attributes
from .columns import Column, id_column, plain_ids
from .convert import edge_columns
from .data import GraphData, Relation
from .id_list import IdList, other_spelling
from .ids import SIDES, Ids, choices
from .numbering import unite
from .tables import read_table, spelt_like


class Arrivals(NamedTuple):
    """New vertices, and the columns of linevec_embed_new."""

    ids: NDArray[Any]
    added: NDArray[Any]  # each edge's new end, as a position in `ids`
    known: NDArray[Any]  # the row of its other end
    weights: NDArray[np.float64] | None
    inward: NDArray[np.uint8] | None = None
    sides: NDArray[Any] | None = None  # each new vertex's type, or None in a plain graph


class _Edges(NamedTuple):
    relation: Relation
    columns: list[Column]
    rows: NDArray[np.int64]  # of shape (n_edges, 2): each end's row, or -1
    weights: NDArray[np.float64] | None


def arrivals(
    data: GraphData,
    edges: tuple[Any, Any, Any],
    relation: Any = None,
    side: str | None = None,
    attributes: Any = None,
    owners: Any = None,
    n_jobs: int | None = None,
    repeats: bool = False,
) -> Arrivals:
    """Read the arguments of `LINE.embed_new`. With `repeats`, two types may gain one id."""
    ids = data.ids
    tables = list(_given(data, *edges, relation, side, n_jobs))
    if attributes is not None:
        side = _owner(data, side)
        tables += _attributes(data, attributes, owners, side, bool(tables), relation)
    if not tables:
        raise TypeError("new vertices need edges, as source and target, or attributes")

    wanted = [ids.index(name) for name in ([side] if side else ids.entities or [None])]
    added = [np.full(table.rows.shape, -1, np.int32) for table in tables]
    found: list[NDArray[Any]] = []
    for at in wanted:
        new = _number(ids, at, tables, added, sum(map(len, found)))
        rivals = [] if repeats or not len(new) else filter(len, found)
        if any((IdList(earlier).find(new) >= 0).any() for earlier in rivals):
            raise ValueError(f"an id is new on both sides: pass side={choices(ids.entities)}")
        found.append(new)

    links = []
    for table, numbers in zip(tables, added, strict=True):
        edge, end = np.nonzero((numbers >= 0) & (table.rows[:, ::-1] >= 0))
        weights = np.ones(len(edge)) if table.weights is None else table.weights[edge]
        inward = (end * table.relation.directed).astype(np.uint8)
        index = np.full(len(edge), data.all_relations.index(table.relation), np.int32)
        links.append((numbers[edge, end], table.rows[edge, 1 - end], weights, inward, index))
    new, known, weights, inward, relations = map(np.concatenate, zip(*links, strict=True))
    if len(tables) > 1 and (relations != relations[:1]).any():
        counts = len(data.per_edge), data.per_edge
        _native.call_quick("linevec_mix_links", *counts, len(new), new, relations, weights)
    sides = np.array(ids.types or [None], object)[wanted].repeat(list(map(len, found)))
    values = np.concatenate([new for new in found if len(new)] or [ids.lists[0].values[:0]])
    return Arrivals(values, new, known, weights, inward, sides)


def _given(
    data: GraphData,
    source: Any,
    target: Any,
    weight: Any,
    which: Any,
    side: str | None,
    n_jobs: int | None,
) -> Iterator[_Edges]:
    if isinstance(source, Mapping) and target is None and weight is None:
        for key, value in source.items():
            relation = data.relation(key)
            table = read_table(value, relation, n_jobs)
            if table.from_text:
                known = map(data.ids.of, relation.key[::2])
                table = table._replace(ids=list(map(spelt_like, known, table.ids, strict=True)))
            weights = None if table.weights is None else table.weights.astype(np.float64)
            yield _look_up(data.ids, relation, [table.column(0), table.column(1)], weights)
    elif source is not None or target is not None:
        columns, weights = edge_columns(source, target, weight)
        yield _look_up(data.ids, data.relation(which, side), list(columns.values()), weights)


def _look_up(
    ids: Ids, relation: Relation, columns: list[Column], weights: NDArray[np.float64] | None
) -> _Edges:
    if weights is not None and len(bad := np.flatnonzero(~np.isfinite(weights) | (weights < 0))):
        raise ValueError(f"weight[{bad[0]}] must be finite and not negative, got {weights[bad[0]]}")
    rows = []
    for column, side in zip(columns, (relation.source, relation.target), strict=True):
        if ids.attributes.get(side) == abi.BINS:
            found = bins(column.values, side, ids.of(side))[0]
            rows.append(column.spread(np.where(found < 0, -1, found + ids.span(side).start)))
        else:
            rows.append(column.spread(ids.look_up(column.values, side)))
    return _Edges(relation, columns, np.column_stack(rows), weights)


def _owner(data: GraphData, side: str | None) -> str:
    """The type whose attributes are given."""
    owners = dict.fromkeys(r.source for r in data.relations if r.target in data.ids.attributes)
    if not owners:
        raise ValueError("the fitted graph has no attributes: add them with Graph.with_attributes")
    if side not in owners and (side is not None or len(owners) > 1):
        raise ValueError(f"with attributes, side must be {choices(owners)}, got {side!r}")
    return side or next(iter(owners))


def _attributes(
    data: GraphData, table: Any, given: Any, side: str, with_edges: bool, which: Any
) -> Iterator[_Edges]:
    ids = data.ids
    known = {r.name: r for r in data.relations if r.source == side and r.target in ids.attributes}
    owners, attributes = read_attributes(table, given)
    if owners is None and with_edges:
        raise ValueError("pass ids=, so that the attributes can be matched with the edges")
    names = Column(np.arange(table.shape[0])) if owners is None else owners.decoded()
    nowhere = np.full(names.size, -1)
    own = nowhere if owners is None else names.spread(ids.look_up(names.values, side))
    # Every row names its vertex, even one with no value.
    yield _Edges(next(iter(known.values())), [names, names], np.column_stack([own, nowhere]), None)
    for attribute in attributes:
        name = which if attribute.name == MATRIX and which in known else attribute.name
        if name not in known:
            raise ValueError(f"the type {side!r} has no attribute {name!r}, only {choices(known)}")
        relation = known[name]
        width = len(ids.of(relation.target))
        if attribute.weights is not None and table.shape[1] != width:
            raise ValueError(f"the attributes must have {width:,} columns, got {table.shape[1]:,}")
        numbers = ids.attributes[relation.target] == abi.BINS
        values = Column(attribute.values) if numbers else id_column(attribute.values, name)
        owner = Column(names.expand(), attribute.rows)
        edges = _look_up(ids, relation, [owner, values], attribute.weights)
        edges.rows[:, 0] = own[attribute.rows]
        yield edges


def _number(
    ids: Ids, at: int, tables: list[_Edges], added: list[NDArray[np.int32]], first: int
) -> NDArray[Any]:
    """Number one type's unknown ids in `added`, by first appearance from `first`. Returns them."""
    places, values = [], []
    for table in tables:
        ours = [ids.index(side) == at for side in (table.relation.source, table.relation.target)]
        edge, end = np.nonzero((table.rows < 0) & ours)
        parts = {k: table.columns[k].expand()[edge[end == k]] for k in (0, 1) if k in end}
        values.append(np.empty(len(edge), np.result_type(np.int64, *parts.values())))
        for k, part in parts.items():
            values[-1][end == k] = part
        places.append((edge, end))
    if not any(map(len, values)):
        return np.empty(0, np.int64)
    codes, found = unite(values, 1)
    for out, (edge, end), numbers in zip(added, places, codes, strict=True):
        if numbers.min(initial=0) < 0:
            k = int(numbers.argmin())
            raise ValueError(f"{SIDES[end[k]]}[{edge[k]}] is a missing id: an edge needs both ends")
        out[edge, end] = numbers + first
    new: NDArray[Any] = id_column(found.values, "ids").values
    if len({*IdList(new).classes, *ids.lists[at].classes}) > 1:
        twins = ids.lists[at].find(plain_ids(list(map(other_spelling, new.tolist()))))
        if twins.max() >= 0:
            raise ValueError(
                ids.explain(new.item(twins.argmax()), ids.types[at] if ids.types else None)
            )
    return new
