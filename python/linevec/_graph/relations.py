"""Graphs of several relations: from their tables, and by adding edges to a graph."""

import dataclasses
import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .columns import packed
from .convert import build, naming_faults
from .data import Edges, GraphData, Relation, c_relations
from .id_list import IdList, Text
from .ids import NODE, Ids, c_array, choices
from .numbering import both_spellings, unite
from .tables import Table, read_table


def from_relations(given: Any, shares: Any, directed: Any, n_jobs: int | None) -> GraphData:
    relations = checked_relations(given, shares, directed)
    tables = [read_table(given[r.key], r, n_jobs) for r in relations]
    for relation, table in zip(relations, tables, strict=True):
        if not len(table.ends[0]) or (table.weights is not None and not table.weights.any()):
            raise ValueError(f"the relation {relation.key} has no edges with a weight above zero")

    # Each table has numbered its own ids. Those of a type are now united, table by table.
    types = list(dict.fromkeys(name for r in relations for name in (r.source, r.target)))
    lists: list[IdList] = []
    for name in types:
        uses = [
            (table, end)
            for r, table in zip(relations, tables, strict=True)
            for end in (0, 1)
            if (r.source, r.target)[end] == name
        ]
        first = sum(map(len, lists))
        lists.append(_renumber(name, uses, first, n_jobs))
    edges = [(table.ends[0], table.ends[1], table.weights) for table in tables]
    data = assemble(Ids.joined(lists, types), relations, edges, n_jobs)
    written = all(table.from_text for table in tables)
    return dataclasses.replace(data, layout="edge lists") if written else data


def assemble(
    ids: Ids, relations: Sequence[Relation], edges: Sequence[Edges], n_jobs: int | None
) -> GraphData:
    """The graph with those edges between its rows, for each relation."""
    tables = [
        abi.Table(
            len(source),
            packed(source, np.int32),
            packed(target, np.int32),
            None if weights is None else packed(weights, np.float64),
        )
        for source, target, weights in edges
    ]
    bare = tuple(r._replace(edges=None) for r in relations)
    schema = len(ids.types), ids.c_types, len(bare), c_relations(bare, ids)
    arguments = *schema, c_array(abi.Table, tables)
    return _produce("linevec_graph_from_relations", arguments, ids, bare, n_jobs)


def with_edges(
    data: GraphData,
    ids: Ids,
    relations: Sequence[Relation],
    edges: Mapping[tuple[str, str, str], Edges],
    n_jobs: int | None,
) -> GraphData:
    """A graph with more edges, by relation, between the rows of ids that extend its own."""
    if relations:
        none = np.empty(0, np.int32), np.empty(0, np.int32), None
        more = assemble(ids, relations, [edges.get(r.key, none) for r in relations], n_jobs)
    else:
        more = build(*edges[data.all_relations[0].key], ids, data.directed, n_jobs)
    return _produce("linevec_graph_union", (data.c(), more.c()), ids, relations, n_jobs)


def extended(known: IdList, more: IdList, name: str | None) -> tuple[IdList, NDArray[np.int64]]:
    """A type's ids with those of `more` that are new, and the position of each of `more`."""
    found = known.find(more.values)
    new = np.flatnonzero(found < 0)
    if not len(new):
        return known, found
    found[new] = len(known) + np.arange(len(new))
    added = more.take(new)
    if isinstance(known.held, Text) and isinstance(added.held, Text):
        return IdList(Text.joined([known.held, added.held])), found
    return _spelt_once(IdList(np.concatenate([known.values, added.values])), name), found


def _produce(
    function: str,
    arguments: tuple[Any, ...],
    ids: Ids,
    relations: Sequence[Relation],
    n_jobs: int | None,
) -> GraphData:
    with naming_faults(ids) as fault:
        parts = _native.produce(
            function, *arguments, fault, relations=len(relations), n_jobs=n_jobs
        )
    return GraphData.from_parts(parts, ids, relations)


def checked_relations(given: Any, shares: Any, directed: Any) -> list[Relation]:
    """Check the keys, and the options that name them."""
    if not isinstance(given, Mapping) or not given:
        raise TypeError(
            "relations must be a dict from (source type, relation, target type) to a table, got "
            f"{given!r:.80}"
        )
    for key in given:
        if not (isinstance(key, tuple) and len(key) == 3 and all(map(is_name, key))):
            raise ValueError(
                "a relation's key must be three names, (source type, relation, target type), "
                f"got {key!r}"
            )
    if not isinstance(shares := {} if shares is None else shares, Mapping):
        raise TypeError(f"shares must be a dict from relations to numbers, got {shares!r:.80}")
    if not isinstance(directed, Iterable):
        raise TypeError(f"directed must list relations by name, got {directed!r}")
    one = isinstance(directed, str) or any(directed == key for key in given)
    directed = [directed] if one else list(directed)
    for option, named in ("shares", shares), ("directed", directed):
        for which in named:
            if not any(which in (key, key[1]) for key in given):
                raise _native.OptionError(
                    _native.Mention.of(option),
                    f" names the unknown relation {which!r}: it must be one of "
                    + choices(dict.fromkeys(key[1] for key in given)),
                )
    for which, share in shares.items():
        if not (isinstance(share, numbers.Real) and 0 < float(share) < math.inf):
            raise ValueError(f"the share of {which!r} must be a positive number, got {share!r}")
    relations = []
    for key in given:
        source, name, target = map(str, key)
        share = float(shares.get(key, shares.get(name, 0)))
        relations.append(Relation(source, name, target, key in directed or name in directed, share))
    return relations


def is_name(name: object) -> bool:
    """Whether something can name a type or a relation."""
    return isinstance(name, str) and name.isprintable() and name != ""


def _renumber(name: str, uses: list[tuple[Table, int]], first: int, n_jobs: int | None) -> IdList:
    """Turn the ends of one type into rows from `first` on, in place, and return its ids."""
    distinct = {id(table.ids[end]): (table.ids[end], table.from_text) for table, end in uses}
    # In a text file 7 is no more an integer than a string, so it is what the type's other ids are.
    strings = any(str in ids.classes for ids, _ in distinct.values())
    lists = [IdList(ids.to_text()) if strings and text else ids for ids, text in distinct.values()]
    found, places = lists[0], {}
    if len(lists) > 1:
        codes, found = unite([ids.to_column().values for ids in lists], n_jobs)
        places = dict(list(zip(distinct, codes, strict=True))[1:])  # the first keeps its numbers
    for table, end in uses:
        if (place := places.get(id(table.ids[end]))) is not None:
            rows, column = place + np.int32(first), table.ends[end]
            for piece in np.split(column, range(2**16, len(column), 2**16)):  # no second column
                piece[:] = rows.take(piece)
        elif first:
            table.ends[end] += first
    return _spelt_once(found, name)


def _spelt_once(ids: IdList, name: str | None) -> IdList:
    if (twin := both_spellings(ids)) is not None:
        raise ValueError(
            f"the ids of the type {name or NODE!r} include both the integer {twin} and the string "
            f"'{twin}': give them one type in every table"
        )
    return ids
