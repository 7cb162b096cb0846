"""Uses of a model's score of an edge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._graph.arrivals import Arrivals
from .._graph.convert import build
from .._graph.data import GraphData, Relation
from .._graph.graph import Graph, data_of
from .._graph.ids import Ids
from .._native import abi
from .asking import Asked, Finder, listed, settle
from .extend import c_links, solving_cost, warn_of_stranded
from .model import Model, Vectors
from .ranking import Hits, for_known, search


def score_edges(
    model: Model, asked: Asked, target: Any, find: Finder, n_jobs: int | None
) -> Vectors:
    """`LINE.score_edges`. An edge with an unknown end scores NaN."""
    ids = model.ids
    # Where ids tell their type, one of the wrong type is better named as such than as unknown.
    told = not ids.shared and asked.other not in ids.attributes
    ends = asked.rows, find(ids, target, None if told else asked.other)
    if ends[0].ndim and ends[1].ndim and len(ends[0]) != len(ends[1]):
        raise ValueError(
            f"source and target must have the same length, or one be a single id, got "
            f"{len(ends[0]):,} and {len(ends[1]):,}"
        )
    known = (ends[0] >= 0) & (ends[1] >= 0)
    rows = [np.broadcast_to(end, known.shape)[known].astype(np.int32) for end in ends]
    _check_ends(ids, asked.relation, *rows)
    found = np.empty(len(rows[0]), np.float32)
    arguments = *model.served(asked.relation, asked.from_target), len(found), *rows, found
    call = _native.caller(16 * len(found) * model.options.dim)
    call("linevec_score_edges", *arguments, n_jobs=n_jobs)
    scores = np.full(known.shape, np.nan, np.float32)
    scores[known] = found
    return scores[()]


def _check_ends(ids: Ids, relation: Relation, a: NDArray[np.int32], b: NDArray[np.int32]) -> None:
    if not ids.types:
        return
    first, last = ids.index(relation.source), ids.index(relation.target)
    wrong = ids.type_of(b) != np.where(ids.type_of(a) == first, last, first)
    if wrong.any():
        x, y = (ids.values.item(end[wrong.argmax()]) for end in (a, b))
        raise ValueError(
            f"{x!r:.200} and {y!r:.200} are on one side, or not on the sides {relation.source!r} "
            f"and {relation.target!r} that an edge joins: compare their vectors instead"
        )


def scoring_vectors(
    model: Model, side: str | None, which: Any, n_jobs: int | None
) -> tuple[Vectors, Vectors]:
    """`LINE.scoring_vectors`."""
    relation, _, from_target = settle(data_of(model.graph), side, which)
    fitted, width = model.served(relation, from_target), np.zeros(1, np.int64)
    _native.call_quick("linevec_scoring_vectors", *fitted, width, None, None)
    shape = len(model.ids), int(width[0])
    _native.check_memory(f"{shape[0]:,} queries and items", 8.0 * shape[0] * shape[1])
    queries, items = np.empty(shape, np.float32), np.empty(shape, np.float32)
    call = _native.caller(16 * items.size)
    call("linevec_scoring_vectors", *fitted, width, queries, items, n_jobs=n_jobs)
    return queries, items


def recommend(
    model: Model, asked: Asked, k: int, exclusions: abi.Exclusions | None, n_jobs: int | None
) -> Hits:
    head = "linevec_recommend", *model.served(asked.relation, asked.from_target), exclusions
    most = _most(model.ids, asked.relation, asked.other, exclusions)
    cost = most * model.options.dim
    if exclusions is None or not exclusions.candidates:  # it is never offered itself
        most -= model.ids.index(asked.relation.source) == model.ids.index(asked.relation.target)
    return for_known(
        asked.rows, lambda own: search((*head, len(own), own), len(own), k, most, cost, n_jobs)
    )


def recommend_new(
    model: Model,
    new: Arrivals,
    relation: Relation,
    from_target: bool,
    k: int,
    exclude: Any,
    candidates: Any,
    n_jobs: int | None,
) -> tuple[NDArray[Any], Hits]:
    """The new vertices of the relation's types, and their results. Sources come first."""
    if isinstance(exclude, Graph):
        raise TypeError("exclude must be ids or False: a new vertex's edges are all in the call")
    ids, data = model.ids, data_of(model.graph)
    ends = [(relation.source, relation.target, False), (relation.target, relation.source, True)]
    if ids.index(relation.source) == ids.index(relation.target):
        ends = [ends[from_target]]
    groups = [(_of_type(new, own if ids.types else None), other, back) for own, other, back in ends]
    names, found = [], []
    for group, other, back in [g for g in groups if len(g[0].ids)] or groups[:1]:
        leave = exclusions(data, relation, other, exclude, candidates, n_jobs)
        count, most = len(group.ids), _most(ids, relation, other, leave)
        head = "linevec_recommend_new", *model.served(relation, back), leave
        cost = most * model.options.dim + solving_cost(model, group) // max(count, 1)
        found.append(search((*head, *c_links(group), count), count, k, most, cost, n_jobs))
        names.append(group.ids)
        warn_of_stranded(model, group, "new vertices", "are offered the most popular")
    hits, at = Hits.none(sum(map(len, names)), max(part.rows.shape[1] for part in found)), 0
    for rows, scores in found:
        place = slice(at, at := at + len(rows)), slice(rows.shape[1])
        hits.rows[place], hits.scores[place] = rows, scores
    return np.concatenate(names), hits


def _of_type(new: Arrivals, side: str | None) -> Arrivals:
    chosen = np.asarray(new.sides) == np.array(side, object)
    if chosen.all():
        return new
    kept = chosen[new.added]
    columns = {name: getattr(new, name)[kept] for name in ("known", "weights", "inward")}
    return Arrivals(new.ids[chosen], (np.cumsum(chosen) - 1)[new.added[kept]], **columns)


def _most(ids: Ids, relation: Relation, other: str | None, leave: abi.Exclusions | None) -> int:
    """The number of vertices that a query is scored against."""
    size = len(ids.of(other)) if other else max(map(len, map(ids.of, relation.key[::2])))
    return min(size, leave.candidate_count) if leave is not None and leave.candidates else size


def exclusions(
    data: GraphData,
    relation: Relation,
    other: str | None,
    exclude: Any,
    candidates: Any,
    n_jobs: int | None,
) -> abi.Exclusions | None:
    """What `exclude=` and `candidates=` leave out of the type `other`."""
    if exclude is None and candidates is None:
        return None
    c = abi.Exclusions()
    if candidates is not None:
        c.candidates = rows = listed(data.ids, candidates, other, "candidates")
        c.candidate_count = len(rows)
    if isinstance(exclude, (bool, np.bool_)):
        c.keep_known = not exclude
    elif isinstance(exclude, Graph):
        c.edges = _renumbered(data_of(exclude), data, relation, n_jobs)
    elif len(shape := getattr(exclude, "shape", ())) > 1:
        raise TypeError(f"exclude must be ids, a Graph of edges, or False, got shape {shape}")
    elif exclude is not None:
        c.vertices = rows = listed(data.ids, exclude, other, "exclude")
        c.count = len(rows)
    return c


def _renumbered(
    edges: GraphData, data: GraphData, relation: Relation, n_jobs: int | None
) -> abi.Graph:
    """The edges that join vertices of a relation in `data`, in its numbering."""
    ids, own = data.ids, edges.relation(relation.key if edges.relations else None)
    if relation.source != relation.target and ids.shared and not edges.ids.types:
        raise ValueError("exclude must be bipartite, as the model's graph is: pass bipartite=True")
    ends = []
    given = zip(edges.edges(own)[:2], own.key[::2], relation.key[::2], strict=True)
    for rows, theirs, ours in given:
        values, side = edges.ids.of(theirs).values, ours if edges.ids.types or ids.shared else None
        listed(ids, values[:1], side, "exclude")
        ends.append(ids.look_up(values, side)[rows - edges.ids.span(theirs).start])
    # A loop on vertex 0 changes nothing.
    source, target = np.where(np.minimum(*ends) < 0, 0, ends)
    directed = (
        own.directed
        and relation.directed
        and ids.span(relation.source) == ids.span(relation.target)
    )
    return build(source, target, None, Ids(range(len(ids))), directed, n_jobs).c()
