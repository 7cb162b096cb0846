"""Adding the edges of one graph to another, whose types, ids and bins they take on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._native import abi
from .attributes import MATRIX, bins
from .data import Edges, GraphData, Relation
from .id_list import IdList
from .ids import Ids, choices
from .relations import extended, with_edges
from .tables import spelt_like


def union(
    data: GraphData, more: GraphData, n_jobs: int | None, from_text: bool = False
) -> GraphData:
    """A graph with the edges of another too. Their types and vertices are matched by name.

    Each type keeps its vertices, in order, and its new ones follow them. `more` may lack some of
    the relations; the direction and share of those that it has are taken from `data`. With
    `from_text`, its ids come from files, where 7 is no more an integer than a string.
    """
    ids, matched = data.ids, [(new, _match(data, more, new)) for new in more.all_relations]
    names = {a: b for new, r in matched for a, b in zip(new.key[::2], r.key[::2], strict=True)}
    lists, rows = list(ids.lists), []
    for theirs, part in zip(more.ids.types or ["source"], more.ids.lists, strict=True):
        name = names[theirs]
        at = ids.index(name)
        if ids.attributes.get(name) == abi.BINS:
            found = _in_bins(more, name, lists[at])
        elif more.ids.attributes.get(theirs) == abi.BINS:
            raise ValueError(f"the attribute {name!r} held categories, but now holds numbers")
        elif _is_matrix(ids, name) and _is_matrix(more.ids, name) and len(part) != len(lists[at]):
            raise ValueError(f"the {name} must have {len(lists[at]):,} columns, got {len(part):,}")
        else:
            part = spelt_like(lists[at], part) if from_text else part
            lists[at], found = extended(lists[at], part, name if ids.types else None)
        rows.append((at, found))
    ids = Ids.joined(lists, ids.types, ids.attributes)
    row = np.concatenate([found + ids.bounds[at] for at, found in rows]).astype(np.int32)

    edges: dict[tuple[str, str, str], Edges] = {}
    for new, relation in matched:
        if new.target in more.numbers:  # its own bins are of its own quantiles
            owners, values = more.numbers[new.target]
            found = bins(values, new.name, ids.of(new.target))[0] + ids.span(new.target).start
            edges[relation.key] = row[owners + more.ids.span(new.source).start], found, None
        else:
            source, target, weights = more.edges(new)
            edges[relation.key] = row[source], row[target], weights
    return with_edges(data, ids, data.relations, edges, n_jobs)


def only_links(data: GraphData) -> Relation | None:
    """The relation that edges are of if they name none: the only one, attributes aside."""
    found = [r for r in data.all_relations if r.target not in data.ids.attributes]
    return found[0] if len(found) == 1 else None


def is_between_types(data: GraphData, relation: Relation) -> bool:
    return data.ids.index(relation.source) != data.ids.index(relation.target)


def _match(data: GraphData, more: GraphData, new: Relation) -> Relation:
    """The relation of `data` that one of `more` adds to."""
    found = next((r for r in data.relations if r.key == new.key), None)
    if not more.relations:
        found = only_links(data)
    if found is None or is_between_types(data, found) != is_between_types(more, new):
        message = f"the new edges must be of {_describe(data)}, but are of {_describe(more)}"
        if data.relations and not more.relations:
            message += ": name their relation with Graph.from_relations, or --relation"
        raise ValueError(message)
    if found.directed and not new.directed and not is_between_types(data, found):
        raise ValueError(f"the new edges must be directed, as {found.name or 'the graph'} is")
    return found


def _describe(data: GraphData) -> str:
    if data.relations:
        return f"the relation {choices(r.key for r in data.relations)}"
    return "a bipartite graph" if data.bipartite else "a plain graph"


def _is_matrix(ids: Ids, name: str) -> bool:
    """Whether a type is the columns of a matrix, which mean nothing in one of another width."""
    named = name.rpartition(".")[2].rstrip("0123456789") == MATRIX
    return named and name in ids.attributes and ids.of(name).classes == {int}


def _in_bins(more: GraphData, name: str, known: IdList) -> NDArray[Any]:
    """The known bin of each vertex of a type of `more`, which are numbers or bins of them."""
    lows = more.ids.of(name).values
    found = bins(lows, name, known)[0]
    lost = more.ids.attributes.get(name) == abi.BINS and name not in more.numbers
    if lost and not np.isin(known.values[known.values > lows[0]], lows).all():
        raise ValueError(
            f"the attribute {name!r} has other bins than in the fit, and a saved graph keeps "
            "no numbers to bin again: give the attributes from their table"
        )
    return found
