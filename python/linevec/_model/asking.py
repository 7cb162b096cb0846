"""What a query's ids, `side`, `relation` and lists of vertices mean for a graph."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._graph.columns import id_column
from .._graph.data import GraphData, Relation
from .._graph.id_list import other_spelling
from .._graph.ids import SIDES, Ids
from .._native import Mention, OptionError

Finder = Callable[[Ids, Any, str | None], NDArray[np.int64]]  # Ids.rows, or one that may give -1


class Asked(NamedTuple):
    """Vertices that a call asks about, and the relation that it asks about."""

    rows: NDArray[np.int64]  # of shape () for one id, and -1 for an unknown one
    relation: Relation
    other: str | None  # the type at the relation's other end; None if the vertices are at both
    from_target: bool


def finder(handle_unknown: str) -> Finder:
    if handle_unknown not in ("error", "ignore"):
        raise ValueError(f'handle_unknown must be "error" or "ignore", got {handle_unknown!r}')
    return Ids.rows if handle_unknown == "error" else Ids.find


def check_side(ids: Ids, side: str | None, name: str = "side") -> None:
    """Refuse a side where it could only name a type, and the graph has none."""
    if side in SIDES and not ids.types:
        raise OptionError(
            Mention.of(name), " has no meaning here: the graph has one type of vertex"
        )


def settle(data: GraphData, side: str | None, which: Any) -> tuple[Relation, str | None, bool]:
    """The relation, the type that `side` means, and whether that is at the relation's target end.

    "source" and "target" name a relation's ends, even where they are of one type.
    """
    ids = data.ids
    if side not in SIDES or side in ids.types:
        relation = data.relation(which, side)
        return relation, side, side == relation.target != relation.source
    relation = data.relation(which)
    if not relation.directed and ids.index(relation.source) == ids.index(relation.target):
        raise OptionError(Mention.of("side"), " has no meaning here: the edges have no direction")
    return relation, relation.target if side == "target" else relation.source, side == "target"


def ask(data: GraphData, queries: Any, side: str | None, which: Any, find: Finder) -> Asked:
    """Settle what `side=` and `relation=` leave open, or raise an error that lists the choices."""
    ids = data.ids
    if side is None and which is None and len(data.relations) > 1 and not ids.shared:
        types = types_of(ids, find(ids, queries, None))
        side = types[0] if len(types) == 1 else None
    relation, side, from_target = settle(data, side, which)
    # Edges run from the source type, so where ids are ambiguous that is the one meant.
    if side is None and (ids.shared or relation.target in ids.attributes):
        side = relation.source
    rows = find(ids, queries, side)
    if side is None and ids.types:
        types = types_of(ids, rows)
        for stranger in set(types) - {relation.source, relation.target}:
            row = rows[ids.sides[rows] == stranger].max()
            raise ValueError(
                f"{ids.values.item(row)!r:.200} is of the type {stranger!r}, which the relation "
                f"{relation.key} does not join"
            )
        if len(types) > 1:
            return Asked(rows, relation, None, False)
        from_target = types == [relation.target] != [relation.source]
    return Asked(rows, relation, relation.source if from_target else relation.target, from_target)


def types_of(ids: Ids, rows: NDArray[np.int64]) -> list[str]:
    """The types of the known ones among the rows."""
    if rows.ndim == 0:
        return [ids.types[ids.type_of(rows)]] if rows >= 0 else []
    return [ids.types[at] for at in np.flatnonzero(np.bincount(ids.type_of(rows[rows >= 0])))]


def listed(ids: Ids, given: Any, side: str | None, name: str) -> NDArray[np.int32]:
    """The distinct rows of some ids, ascending. Unknown ids are passed over, but for a slip."""
    if isinstance(given, set) or (isinstance(given, frozenset) and not ids.is_single(given)):
        given = list(given)
    values = id_column([given] if ids.is_single(given) else given, name).expand()
    rows = ids.look_up(values, side)
    for unknown in values[rows < 0][:1].tolist():
        twin = other_spelling(unknown)
        misspelt = twin is not None and ids.find(twin, side) >= 0
        elsewhere = rows.max() < 0 and any(ids.find(unknown, other) >= 0 for other in ids.types)
        if misspelt or (elsewhere and name == "candidates"):
            raise KeyError(f"{name}: {ids.explain(unknown, side)}")
    return ascending(rows)


def ascending(rows: NDArray[np.int64]) -> NDArray[np.int32]:
    """The known rows in order, each once. np.unique hashes, which takes several times as long."""
    ordered = np.empty(len(rows) + 1, np.int32)
    ordered[0], ordered[1:] = -1, rows
    ordered.sort()
    return ordered[1:][ordered[1:] > ordered[:-1]]
