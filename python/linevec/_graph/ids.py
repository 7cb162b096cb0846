"""The ids of a graph's vertices, type by type, and the way from an id to its row."""

import bisect
import itertools
import reprlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .columns import id_column
from .id_list import IdList, Text, other_spelling, read_only

SIDES = "source", "target"  # the types of a bipartite graph
NODE = "node"  # what the vertices of a plain graph are called
_USUAL = int, str, np.int64


class Ids:
    """Ids in the order of their rows. Immutable; nothing here calls Go.

    Each type is a range of rows with ids of its own, and `side` names one. A plain graph has no
    `types`, and there "source" and "target" both mean every vertex.
    """

    lists: tuple[IdList, ...]  # one for each type, or the only one
    types: tuple[str, ...]
    attributes: Mapping[str, int]  # the linevec_type.kind of the types made of attributes
    bounds: tuple[int, ...]  # where each list starts, and last the number of rows

    def __init__(self, values: Any, sources: int = 0) -> None:
        """Copy a column. With `sources`, that many ids are one side, and the rest the other."""
        held = id_column(values, "nodes").expand().copy()
        self.__dict__ = vars(Ids.adopt(held, sources))

    @classmethod
    def adopt(cls, held: NDArray[Any] | Text, sources: int = 0) -> Ids:
        """`Ids` of an array or of text that nothing else will change."""
        whole = IdList(held)
        if not 0 <= sources <= len(whole):
            raise ValueError(f"the source side has {sources} of {len(whole)} ids")
        if not sources:
            return cls.joined([whole])
        return cls.joined([whole.cut(0, sources), whole.cut(sources, len(whole))], SIDES)

    @classmethod
    def joined(
        cls,
        lists: Iterable[IdList],
        types: Iterable[str] = (),
        attributes: Mapping[str, int] | None = None,
    ) -> Ids:
        ids = cls.__new__(cls)
        ids.lists, ids.types, ids.attributes = tuple(lists), tuple(types), dict(attributes or {})
        ids.bounds = tuple(itertools.accumulate(map(len, ids.lists), initial=0))
        return ids

    @classmethod
    def from_parts(cls, parts: Mapping[str, NDArray[Any]], sources: int = 0) -> Ids:
        """The ids in a result of `_native.produce`."""
        text = Text(parts["id_text"], parts["id_ends"])
        return cls.adopt(text if len(text.ends) else parts["int_ids"], sources)

    def __reduce__(self) -> tuple[Any, ...]:
        return Ids.joined, (self.lists, self.types, self.attributes)

    def __deepcopy__(self, memo: object) -> Ids:
        return self

    def __len__(self) -> int:
        return self.bounds[-1]

    @cached_property
    def values(self) -> NDArray[Any]:
        """A read-only array of int64, or of objects."""
        first, *rest = (part.values for part in self.lists)
        return read_only(np.concatenate([first, *rest])) if rest else first

    @property
    def sides(self) -> NDArray[Any]:
        """The name of each row's type."""
        return np.array(self.types or [NODE], object).repeat(np.diff(self.bounds))

    @cached_property
    def entities(self) -> tuple[str, ...]:
        """The types that are not attributes. An id given without a side is of one of these."""
        return tuple(name for name in self.types if name not in self.attributes)

    @cached_property
    def shared(self) -> tuple[Any, str, str] | None:
        """An id that two of the `entities` have, and their names."""
        for a, b in itertools.combinations(self.entities, 2):
            values = self.of(b).values
            both = values[self.of(a).find(values) >= 0]
            if len(both):
                return both.item(0), a, b
        return None

    @cached_property
    def c_types(self) -> Any:
        """The types, as an array of linevec_type."""
        kinds = [self.attributes.get(name, abi.ENTITIES) for name in self.types]
        fields = zip(map(str.encode, self.types), map(len, self.lists), kinds, strict=False)
        return c_array(abi.Type, list(itertools.starmap(abi.Type, fields)))

    def only_entity(self) -> str | None:
        """The type that is meant when none is named, if the graph leaves no choice."""
        if len(self.entities) > 1:
            raise _native.OptionError(
                "the graph has several types: pass ", *offer("side", self.entities)
            )
        return self.entities[0] if self.entities else None

    def index(self, side: str | None) -> int:
        """A type's place in `lists`."""
        if side in self.types:
            return self.types.index(side)
        if (side is None and len(self.lists) == 1) or (not self.types and side in (*SIDES, NODE)):
            return 0
        known = choices(self.types or SIDES)
        raise _native.OptionError(_native.Mention.of("side"), f" must be {known}, got {side!r}")

    def of(self, side: str | None) -> IdList:
        return self.lists[self.index(side)]

    def span(self, side: str | None) -> range:
        """A type's rows."""
        at = self.index(side)
        return range(*self.bounds[at : at + 2])

    def type_of(self, rows: Any) -> NDArray[np.intp]:
        """The place in `lists` of each row's type."""
        return np.asarray(np.searchsorted(self.bounds[1:-1], rows, "right"))

    def at(self, rows: NDArray[Any]) -> NDArray[Any]:
        """The ids of rows. Those of one type keep its dtype, whatever the other types have."""
        if len(self.lists) > 1 and rows.size:
            at = bisect.bisect(self.bounds, rows.flat[0]) - 1
            if self.bounds[at] <= rows.min() and rows.max() < self.bounds[at + 1]:
                return np.asarray(self.lists[at].values.take(rows - self.bounds[at]))
        return np.asarray(self.values.take(rows))

    def to_text(self) -> Text:
        """`str` of each id."""
        return Text.joined([part.to_text() for part in self.lists])

    def preview(self) -> str:
        """The first few ids, for a `repr`."""
        first = [id_ for part in self.lists[:3] for id_ in part.cut(0, 3).values.tolist()][:3]
        return f"[{', '.join([*map(reprlib.repr, first), *['...'] * (len(self) > 3)])}]"

    def is_single(self, ids: object) -> bool:
        """Whether an argument is one id, not several. A tuple is one where tuples are ids."""
        if isinstance(ids, (tuple, frozenset)):
            kinds = (kind for part in self.lists for kind in part.classes)
            return any(issubclass(kind, (tuple, frozenset)) for kind in kinds)
        return isinstance(ids, (str, bytes)) or not (
            isinstance(ids, Iterable) and getattr(ids, "ndim", 1) > 0
        )

    def find(self, ids: Any, side: str | None = None) -> NDArray[np.int64]:
        """Each id's row, or -1 if it is unknown. One id gives an array of shape ()."""
        if type(ids) in _USUAL and (side is not None or not self.shared):
            return np.array(self._row(int(ids) if type(ids) is np.int64 else ids, side))
        if self.is_single(ids):
            return self.find([ids[()] if isinstance(ids, np.ndarray) else ids], side).reshape(())
        column = id_column(ids, "ids")
        return column.spread(self.look_up(column.values, side))

    def rows(self, ids: Any, side: str | None = None) -> NDArray[np.int64]:
        """`find`, but an unknown id is a KeyError."""
        if type(ids) in _USUAL and (row := self.find(ids, side)).item() >= 0:
            return row
        if self.is_single(ids):
            return self.rows([ids[()] if isinstance(ids, np.ndarray) else ids], side).reshape(())
        column = id_column(ids, "ids")
        rows = column.spread(self.look_up(column.values, side))
        if rows.min(initial=0) < 0:
            unknown = column.expand()[rows < 0]
            count = f" ({len(unknown):,} of the {len(rows):,} given are unknown)"
            raise KeyError(self.explain(unknown.item(0), side) + count * (len(unknown) > 1))
        return rows

    def _row(self, id_: int | str, side: str | None) -> int:
        """`look_up` for one id. A single query would spend much of its time in that."""
        for name in self.entities if side is None and self.types else (side,):
            at = self.index(name)
            if (position := self.lists[at].position(id_)) >= 0:
                return self.bounds[at] + position
        return -1

    def look_up(self, ids: NDArray[Any], side: str | None) -> NDArray[np.int64]:
        """`find` for an array of int64 or objects."""
        if side is None and len(self.lists) > 1:
            if self.shared:
                cause = "the id {!r:.200} is on both sides {!r} and {!r}".format(*self.shared)
                raise _native.OptionError(
                    f"every id needs its side, because {cause}: pass ",
                    *offer("side", self.entities),
                )
            return np.asarray(np.max([self.look_up(ids, name) for name in self.entities], axis=0))
        at = self.index(side)
        rows = self.lists[at].find(ids)
        return np.where(rows < 0, -1, rows + self.bounds[at]) if at else rows

    def rows_among(self, others: Ids) -> NDArray[np.int64]:
        """The row of each of these ids among others, type by type, or -1."""
        if not self.types:
            return others.find(self.values)
        # A graph that has since gained attributes or types keeps its vertices as its first type.
        known = others.types or (SIDES if self.types == SIDES else self.types[:1])
        return np.concatenate(
            [
                others.look_up(part.values, name if others.types else None)
                if name in known
                else np.full(len(part), -1)
                for name, part in zip(self.types, self.lists, strict=True)
            ]
        )

    def explain(self, unknown: Any, side: str | None = None) -> str:
        """Name an unknown id, and the likely slip if there is one."""
        message = f"unknown id {unknown!r:.200}"
        if len(self.lists) > 1:
            message += f" on the {side} side" if side else ""
            for other in self.types:
                if self.find([unknown], other)[0] >= 0:
                    return f"{message}: it is on the {other} side"
        twin = other_spelling(unknown)
        if twin is not None and self.find([twin], side)[0] >= 0:
            kinds = ("integer", "string") if isinstance(unknown, str) else ("string", "integer")
            message += f": the graph has the {kinds[0]} {twin!r}, not the {kinds[1]} {unknown!r}"
        return message


def choices(names: Iterable[object]) -> str:
    """For a message: 'a', 'b' or 'c'."""
    *rest, last = map(repr, names)
    return f"{', '.join(rest)} or {last}" if rest else last


def offer(option: str, values: Iterable[Any]) -> list[Any]:
    """For an OptionError: side="a" or side="b"."""
    pieces: list[Any] = []
    for value in values:
        text = f'"{value}"' if isinstance(value, str) else repr(value)
        pieces += " or ", _native.Mention(f"{option}={text}", settings=[(option, value)])
    return pieces[1:]


def c_array(kind: Any, structs: list[Any]) -> Any:
    """A C array of structures, which keeps alive what they point to."""
    array = (kind * len(structs))(*structs)
    array.structs = structs
    return array
