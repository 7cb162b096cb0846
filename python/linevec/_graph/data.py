"""What a Graph holds, for the rest of the package: its arrays, its ids and its relations."""

import dataclasses
import pickle
import re
import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .columns import packed
from .id_arrays import pack
from .id_list import read_only
from .ids import SIDES, Ids, c_array, offer

Edges = tuple[NDArray[Any], NDArray[Any], NDArray[Any] | None]  # source rows, target rows, weights
_CSR = "offsets", "targets", "weights"


class Relation(NamedTuple):
    """A kind of edge, as linevec_relation has it, but with the names of its types."""

    source: str
    name: str
    target: str
    directed: bool = False
    share: float = 0.0
    edges: GraphData | None = None

    @property
    def key(self) -> tuple[str, str, str]:
        return self.source, self.name, self.target


@dataclasses.dataclass(frozen=True, eq=False)
class GraphData:
    """The fields of linevec_graph, with ids. It adopts arrays that nothing else will change."""

    offsets: NDArray[np.int64]
    targets: NDArray[np.int32]
    weights: NDArray[np.float32] | None
    directed: bool
    ids: Ids
    layout: str = ""  # how a file was understood
    relations: tuple[Relation, ...] = ()  # none for a plain or bipartite graph
    # For a type of bins: the numbers in them, after their vertices' positions. No file keeps these.
    numbers: Mapping[str, tuple[NDArray[Any], NDArray[Any]]] = dataclasses.field(
        default_factory=dict
    )

    def __post_init__(self) -> None:
        for name, dtype in ("offsets", np.int64), ("targets", np.int32), ("weights", np.float32):
            if getattr(self, name) is not None:
                vars(self)[name] = read_only(packed(getattr(self, name), dtype))

    def __reduce__(self) -> tuple[Any, ...]:
        _native.verify_mapped(self.offsets)
        return GraphData, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @classmethod
    def from_parts(
        cls,
        parts: Mapping[Any, NDArray[Any]],
        ids: Ids | None = None,
        relations: Sequence[Relation] = (),
    ) -> GraphData:
        """The graph in a result of `_native.produce`, which holds the ids unless they are given."""
        directed, sources = parts["shape"].tolist()
        ids = Ids.from_parts(parts, sources) if ids is None else ids

        def arrays(*keys: Any) -> tuple[Any, Any, Any]:
            offsets, targets, weights = map(parts.__getitem__, keys)
            return offsets, targets, weights if len(weights) else None

        filled = [
            r._replace(edges=cls(*arrays(*((k, name) for name in _CSR)), r.directed, ids))
            if len(parts.get((k, "offsets"), ()))
            else r._replace(edges=None)
            for k, r in enumerate(relations)
        ]
        layout = parts["layout"].tobytes().decode(errors="replace")
        return cls(*arrays(*_CSR), bool(directed), ids, layout, tuple(filled))

    @property
    def from_text(self) -> bool:
        """Whether the ids were read from text, where 7 is no more an integer than a string."""
        return bool(self.layout) and not self.layout.startswith("Parquet")

    @property
    def columns(self) -> dict[str, str]:
        """The name of a file's "source", "target" and "weight" column, of those that had one."""
        return dict(re.findall(r'(?<=; )(source|target|weight): "(.*?)"(?=; |$)', self.layout))

    @property
    def all_relations(self) -> tuple[Relation, ...]:
        """`relations`, or the one that a plain or bipartite graph has."""
        return self.relations or (Relation(SIDES[0], "", SIDES[1], self.directed),)

    @property
    def bipartite(self) -> bool:
        first, *rest = self.all_relations
        return bool(self.ids.types) and not rest and first.source != first.target

    def relation(self, which: Any = None, side: str | None = None) -> Relation:
        """The relation with that name or key, or the only one that `side` has, attributes aside."""
        found = self.all_relations
        if which is not None:
            found = tuple(r for r in self.relations if which in (r.name, r.key, ":".join(r.key)))
            if not found:
                advice = (
                    ["pass ", *self._offer(self.relations)] if self.relations else ["it names none"]
                )
                raise _native.OptionError(f"the graph has no relation {which!r}: ", *advice)
        if side is not None:
            self.ids.index(side)
        if side is not None and self.relations:
            found = tuple(r for r in found if side in (r.source, r.target))
            if not found:
                raise ValueError(f"the relation {which!r} does not join the type {side!r}")
        if len(found) > 1:
            found = tuple(r for r in found if r.target not in self.ids.attributes) or found
        if len(found) > 1:
            raise _native.OptionError(
                "several relations could be meant: pass ", *self._offer(found)
            )
        return found[0]

    def _offer(self, relations: tuple[Relation, ...]) -> list[Any]:
        names = [r.name for r in self.relations]
        return offer(
            "relation", (r.name if names.count(r.name) == 1 else ":".join(r.key) for r in relations)
        )

    def edges(self, relation: Relation) -> Edges:
        """The rows at the ends of a relation's edges, and their weights. Each edge comes once."""
        own = relation.edges or self
        rows, far = self.ids.span(relation.source), self.ids.span(relation.target)
        starts = own.offsets[rows.start : rows.stop + 1]
        source = np.arange(rows.start, rows.stop, dtype=np.int32).repeat(np.diff(starts))
        target = own.targets[starts[0] : starts[-1]]
        kept = (target >= far.start) & (target < far.stop)
        if rows == far and not relation.directed:
            kept &= source <= target
        weights = None if own.weights is None else own.weights[starts[0] : starts[-1]][kept]
        return source[kept], target[kept], weights

    def c(self, relation: Relation | None = None) -> abi.Graph:
        """A linevec_graph, which keeps the arrays alive, for a call about that relation."""
        ids, asked = self.ids, self.all_relations.index(relation) if relation else 0
        schema = len(ids.types), ids.c_types, len(self.relations), self._c_relations, asked
        return abi.Graph(len(ids), self.offsets, self.targets, self.weights, self.directed, *schema)

    @cached_property
    def _c_relations(self) -> Any:
        return c_relations(self.relations, self.ids)

    def with_shares(self, options: abi.Options, n_jobs: int | None) -> GraphData:
        """The graph with every relation's share of training settled."""
        shares = self._shares(options, n_jobs)[0].tolist()
        relations = (r._replace(share=s) for r, s in zip(self.relations, shares, strict=True))
        return dataclasses.replace(self, relations=tuple(relations))

    @cached_property
    def per_edge(self) -> NDArray[np.float64]:
        """What one edge of each relation counts for in training."""
        return self._shares(None, None)[1]

    def _shares(self, options: abi.Options | None, n_jobs: int | None) -> list[NDArray[np.float64]]:
        found = [np.empty(len(self.relations)) for _ in range(2)]
        _native.call("linevec_graph_shares", self.c(), options, *found, n_jobs=n_jobs)
        return found

    def derive(self, function: str, *args: int, **how: Any) -> GraphData:
        """The graph that a function of linevec.h makes of this one, over the same vertices."""
        parts = _native.produce(function, self.c(), *args, unit="vertices", **how)
        return self.from_parts(parts, self.ids, self.relations)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the edges, weights, ids and relations, the same in every process."""
        ids, relations = (
            self.ids,
            [(*r[:-1], r.edges and r.edges.fingerprint) for r in self.relations],
        )
        try:
            named: dict[str, Any] = pack(ids.lists)
        except TypeError:
            try:
                named = {"pickled": pickle.dumps(ids.values.tolist())}
            except pickle.PicklingError, TypeError, AttributeError:
                named = {"objects": ascii([(id(node), node) for node in ids.values]).encode()}
        schema = ascii([self.directed, ids.types, ids.bounds, ids.attributes, relations, [*named]])
        arrays = self.offsets, self.targets, b"" if self.weights is None else self.weights
        digest = np.zeros(2, np.int64)
        for part in schema.encode(), *arrays, *named.values():
            data = np.frombuffer(part, np.uint8)
            call = _native.call if len(data) > 2**24 else _native.call_quick
            call("linevec_hash", data, len(data), digest)
        return digest.tobytes().hex()

    def count_edges(self) -> int:
        """Distinct edges, an undirected one counted once, and once in each relation that has it."""
        if len(self.relations) > 1:
            return sum(len(self.edges(relation)[0]) for relation in self.relations)
        entries = len(self.targets)
        return entries if self.directed else (entries + self._count_self_loops()) // 2

    def _count_self_loops(self) -> int:
        """Bisect all rows at once for their own vertex."""
        rows = np.flatnonzero(np.diff(self.offsets))
        low, high, count = self.offsets[rows], self.offsets[rows + 1], 0
        while len(rows):
            middle = (low + high) // 2
            found = self.targets[middle]
            count += int(np.count_nonzero(found == rows))
            low, high = (
                np.where(found <= rows, middle + 1, low),
                np.where(found >= rows, middle, high),
            )
            rows, low, high = rows[low < high], low[low < high], high[low < high]
        return count

    def warn_of_faint_vertices(self) -> None:
        """Go raises a weight too small for float32, which matters only if its row has no other."""
        least = np.finfo(np.float32).tiny
        if self.weights is None or self.weights.min() > least:
            return
        rows = np.flatnonzero(np.diff(self.offsets))
        starts = self.offsets[rows]
        faint = np.minimum.reduceat(self.weights, starts) <= least
        faint &= np.maximum.reduceat(self.weights, starts) < 1e-30
        rows = rows[faint & (np.diff(self.offsets)[rows] > 1)]
        if len(rows):
            warnings.warn(
                f"{len(rows):,} of the vertices, such as {self.ids.values.item(rows[0])!r}, have "
                f"only weights below 1e-30. Those below {least:.2g} were raised to it, and now tie",
                stacklevel=4,
            )


def c_relations(relations: Sequence[Relation], ids: Ids) -> Any:
    """An array of linevec_relation."""
    structs = []
    for r in relations:
        own = [getattr(r.edges, name) for name in _CSR] if r.edges else []
        ends = ids.index(r.source), ids.index(r.target)
        structs.append(abi.Relation(r.name.encode(), *ends, r.directed, r.share, *own))
    return c_array(abi.Relation, structs)
