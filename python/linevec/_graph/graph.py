"""Graph: an immutable sparse graph and the ids of its vertices."""

import contextlib
import os
import pickle
import warnings
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .. import _native
from .._native import abi
from .._native import store as _store
from .._native.atomic import StrPath
from .._native.checks import check_count
from . import convert as _convert
from .columns import packed
from .ids import Ids, read_only, stored

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_VERSION = 1


class Graph:
    """A graph with non-negative weights, directed or not. It never changes once built.

    Make one with `read`, `from_edges`, `from_adjacency`, `from_networkx`, `from_text` or `load`.
    Repeated edges add their weights, and in an undirected graph `a b` repeats `b a`. An edge of
    weight zero is left out, but its vertices stay.

    Examples
    --------
    >>> graph = Graph.from_edges(["a", "b", "b"], ["b", "c", "a"])
    >>> graph.nodes.tolist(), graph.n_edges
    (['a', 'b', 'c'], 2)
    """

    _offsets: NDArray[np.int64]
    _targets: NDArray[np.int32]
    _weights: NDArray[np.float32] | None
    _directed: bool
    _ids: Ids
    _layout: str

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError(
            "make a graph with Graph.read, Graph.from_edges, Graph.from_adjacency, "
            "Graph.from_networkx, Graph.from_text or Graph.load"
        )

    @classmethod
    def read(
        cls,
        path: StrPath,
        *,
        directed: bool | None = None,
        bipartite: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = "auto",
        delimiter: str | None = None,
        header: bool | None = None,
        format: str = "auto",
        n_jobs: int | None = None,
        verbose: bool | str = "auto",
    ) -> Graph:
        """Read a file of edges. `repr` of the result shows how it was understood.

        It reads edge lists split by white space, commas, semicolons or bars, with or without a
        header; SNAP, KONECT, Gephi CSV and Matrix Market files; and networkx's edge and adjacency
        lists. Where two readings are likely, the ValueError names the option that settles it.
        Ids are int64 if all are plain decimal integers, and otherwise strings.

        Parameters
        ----------
        path : path
            Plain, gzip or zstd text, or "-" for standard input.
        directed, bipartite : bool, optional
            By default what the file declares, and otherwise False.
        source, target : str or int, optional
            The columns of the two ends, by name or by position from 0.
        weight : str, int or None, default "auto"
            The column of weights, likewise. None reads the graph as unweighted. "auto" takes a
            column named like "weight", "count" or "rating", or the third of three without names.
        delimiter : str, optional
            One character; " " is any run of spaces and tabs.
        header : bool, optional
            Whether a row names the columns.
        format : {"auto", "edgelist", "adjlist", "mtx", "line"}, default "auto"
            "auto" goes by the first line and the suffix. "line" is the reference LINE's input.
        n_jobs : int, optional
            Threads; every usable core by default. The result does not depend on it.
        verbose : bool or "auto", default "auto"
            Whether a long read shows a progress bar.
        """
        from .read import read_edges

        parts = read_edges(
            path,
            directed=directed,
            bipartite=bipartite,
            source=source,
            target=target,
            weight=weight,
            delimiter=delimiter,
            header=header,
            format=format,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        return cls._from_parts(parts)

    @classmethod
    def from_text(
        cls,
        path_or_token_lists: StrPath | Iterable[Iterable[str]],
        *,
        window: int = 5,
        min_count: int = 5,
        n_jobs: int | None = None,
        verbose: bool | str = "auto",
    ) -> Graph:
        """Build the word co-occurrence graph of a text file, or of lists of tokens.

        Words that occur at least `min_count` times are joined when they stand within `window`
        words of each other.
        """
        from .read import read_text

        parts = read_text(
            path_or_token_lists, window=window, min_count=min_count, n_jobs=n_jobs, verbose=verbose
        )
        return cls._from_parts(parts)

    @classmethod
    def from_edges(
        cls,
        source: Any,
        target: Any,
        weight: Any = None,
        *,
        directed: bool = False,
        bipartite: bool = False,
        nodes: Any = None,
        n_jobs: int | None = None,
    ) -> Graph:
        """Build a graph from columns: lists, or NumPy, pandas, pyarrow or polars arrays.

        Parameters
        ----------
        source, target : columns of length n_rows
            The ids at the two ends of each edge: integers, strings or other hashable values.
        weight : column of length n_rows, optional
            Finite and not negative. All 1 by default.
        directed : bool, default False
        bipartite : bool, default False
            Keeps the sources apart from the targets, so that user 7 is not item 7.
        nodes : column, optional
            Every id, in the order wanted, isolated vertices included; for a bipartite graph, a
            pair (source ids, target ids). By default ids are in order of first appearance.
        n_jobs : int, optional
            Threads; every usable core by default.
        """
        built = _convert.from_edges(source, target, weight, directed, bipartite, nodes, n_jobs)
        return cls._from_parts(*built)

    @classmethod
    def from_adjacency(cls, matrix: Any, nodes: Any = None, *, n_jobs: int | None = None) -> Graph:
        """Build a graph in which `matrix[i, j]` is the weight of the edge from i to j.

        The matrix is square, dense or SciPy sparse, and is copied. The graph is directed unless
        the matrix is symmetric, to within rounding. `nodes` gives each row's id: by default its
        number, or its label in a pandas frame whose rows and columns have the same labels.
        """
        return cls._from_parts(*_convert.from_adjacency(matrix, nodes, n_jobs))

    @classmethod
    def from_networkx(
        cls, g: Any, weight: str | None = "weight", *, n_jobs: int | None = None
    ) -> Graph:
        """Convert any networkx graph, keeping its direction, its nodes and their order.

        `weight` names an edge attribute. An edge without it weighs 1, as do all with None.
        """
        return cls._from_parts(*_convert.from_networkx(g, weight, n_jobs))

    @classmethod
    def load(cls, path: StrPath) -> Graph:
        """Open a graph that `save` wrote. The file is checked, and mapped instead of copied."""
        meta, arrays = _store.read(path, "graph", _VERSION)
        try:
            graph = cls._from_arrays(arrays)
            _native.call("linevec_graph_check", graph._c())
            if graph._digest(arrays) != meta.get("fingerprint"):
                raise ValueError("its contents fail their checksum")
        except ValueError as error:
            raise ValueError(f"{os.fspath(path)} is damaged: {error}") from None
        graph.__dict__["_hash"] = meta["fingerprint"]
        return graph

    def save(self, path: StrPath) -> None:
        """Write the graph, atomically. Ids must be strings, numbers, bytes or tuples of those."""
        arrays = self._to_arrays()
        _store.write(path, "graph", _VERSION, {"fingerprint": self._digest(arrays)}, arrays)

    def densify(
        self, min_neighbors: int, *, n_jobs: int | None = None, verbose: bool | str = "auto"
    ) -> Graph:
        """A new graph in which vertices of low degree also have their neighbours' neighbours.

        A vertex i with fewer than `min_neighbors` neighbours gains the j with the greatest
        `w_ij = Σ_k w_ik·w_kj / d_k` (eq. 9 of the paper), until it has that many or there are no
        more. Old edges keep their weights. A directed graph is followed along its out-edges; an
        undirected or bipartite graph stays so.
        """
        count = check_count("min_neighbors", min_neighbors, 1)
        return self._derive("densify", count, n_jobs=n_jobs, verbose=verbose, label="Densifying")

    def _reconstruct(
        self, depth: int, threshold: int, n_jobs: int | None = None, verbose: bool | str = "auto"
    ) -> Graph:
        """What the reference's `reconstruct` writes, up to ties: a directed graph."""
        counts = check_count("depth", depth, 0), check_count("threshold", threshold, 0)
        how = {"n_jobs": n_jobs, "verbose": verbose, "label": "Reconstructing"}
        return self._derive("reconstruct", *counts, **how)

    def _derive(self, function: str, *args: int, **how: Any) -> Graph:
        parts = _native.produce(f"linevec_{function}", self._c(), *args, unit="vertices", **how)
        return self._from_parts(parts, self._ids)

    @property
    def nodes(self) -> NDArray[Any]:
        """The id of each vertex, read-only. A bipartite graph lists its sources first."""
        return self._ids.values

    @property
    def n_nodes(self) -> int:
        """The number of vertices."""
        return len(self._offsets) - 1

    @cached_property
    def n_edges(self) -> int:
        """The number of distinct edges, an undirected one counted once."""
        entries = len(self._targets)
        return entries if self._directed else (entries + self._count_self_loops()) // 2

    @property
    def directed(self) -> bool:
        """Whether edges have a direction."""
        return self._directed

    @property
    def bipartite(self) -> bool:
        """Whether the sources and the targets are two sides, each with its own ids."""
        return self._ids.left > 0

    @property
    def adjacency(self) -> csr_array:
        """A new float32 SciPy array of the weights, in the order of `nodes`."""
        from scipy.sparse import csr_array

        size = len(self._targets)
        index = np.int32 if size < 2**31 else np.int64
        data = np.ones(size, np.float32) if self._weights is None else self._weights.copy()
        arrays = data, self._targets.astype(index), self._offsets.astype(index)
        matrix = csr_array(arrays, shape=(self.n_nodes, self.n_nodes))
        matrix.check_format()  # a model's file may be damaged, and SciPy trusts its indices
        return matrix

    def __repr__(self) -> str:
        sides = f" ({self._ids.left:,} sources, {self.n_nodes - self._ids.left:,} targets)"
        facts = [
            f"{self.n_nodes:,} node{'s' * (self.n_nodes != 1)}{sides * self.bipartite}",
            f"{self.n_edges:,} edge{'s' * (self.n_edges != 1)}",
            "directed" if self._directed else "undirected",
            *["bipartite"] * self.bipartite,
            "unweighted" if self._weights is None else "weighted",
            "ids " + self._ids.preview(),
        ]
        return f"<Graph: {', '.join(facts)}{f'; {self._layout}' if self._layout else ''}>"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Graph is immutable: cannot set {name}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a Graph is immutable: cannot delete {name}")

    def __copy__(self) -> Graph:
        return self

    def __deepcopy__(self, memo: object) -> Graph:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._offsets, self._targets, self._weights, self._directed, self._ids
        return self._of, (*state, self._layout)

    @classmethod
    def _of(
        cls,
        offsets: NDArray[np.int64],
        targets: NDArray[np.int32],
        weights: NDArray[np.float32] | None,
        directed: bool,
        ids: Ids,
        layout: str = "",
    ) -> Graph:
        """Adopt arrays that nothing else will change."""
        graph = cls.__new__(cls)
        graph.__dict__.update(
            _offsets=read_only(packed(offsets, np.int64)),
            _targets=read_only(packed(targets, np.int32)),
            _weights=None if weights is None else read_only(packed(weights, np.float32)),
            _directed=bool(directed),
            _ids=ids,
            _layout=layout,
        )
        return graph

    @classmethod
    def _from_parts(cls, parts: Mapping[str, NDArray[Any]], ids: Ids | None = None) -> Graph:
        """The graph in a result of `_native.produce`, which holds the ids unless they are given."""
        if not len(parts["targets"]):
            raise ValueError("the graph has no edges, or none with a weight above zero")
        directed, left = parts["shape"]
        ids = Ids.from_parts(parts, left) if ids is None else ids
        weights = parts["weights"] if len(parts["weights"]) else None
        layout = parts["layout"].tobytes().decode(errors="replace")
        graph = cls._of(parts["offsets"], parts["targets"], weights, directed, ids, layout)
        graph._warn_of_faint_vertices()
        return graph

    def _to_arrays(self) -> dict[str, NDArray[Any]]:
        """The graph and its ids as numeric arrays, for a file."""
        return self._structure() | self._ids.to_arrays()

    def _structure(self) -> dict[str, NDArray[Any]]:
        shape = np.array([self._directed, self._ids.left], np.int64)
        arrays: dict[str, NDArray[Any]]
        arrays = {"shape": shape, "offsets": self._offsets, "targets": self._targets}
        return arrays if self._weights is None else arrays | {"weights": self._weights}

    @classmethod
    def _from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Graph:
        """Undo `_to_arrays`. This checks the sizes, which Go must trust; Go checks the entries."""
        directed, left = stored(arrays, "shape", np.int64).tolist()
        ids = Ids.from_arrays(arrays, left)
        offsets, targets = stored(arrays, "offsets", np.int64), stored(arrays, "targets", np.int32)
        weights = stored(arrays, "weights", np.float32) if "weights" in arrays else None
        if len(offsets) != len(ids) + 1:
            raise ValueError(f"there are {len(ids)} ids for {len(offsets) - 1} vertices")
        if offsets[0] != 0 or offsets[-1] != len(targets) or (offsets[1:] < offsets[:-1]).any():
            raise ValueError(f"the offsets must rise from 0 to the {len(targets)} entries")
        if weights is not None and len(weights) != len(targets):
            raise ValueError(f"there are {len(weights)} weights for {len(targets)} entries")
        return cls._of(offsets, targets, weights, directed, ids)

    def _c(self) -> abi.Graph:
        """A linevec_graph, which keeps the arrays alive."""
        arrays = self._offsets, self._targets, self._weights
        return abi.Graph(self.n_nodes, *arrays, self._directed, self._ids.left)

    def _fingerprint(self) -> str:
        """A hash of the edges, weights and ids, the same in every process."""
        return self._hash

    @cached_property
    def _hash(self) -> str:
        with contextlib.suppress(TypeError):
            return self._digest(self._to_arrays())
        ids = self.nodes.tolist()
        try:
            text = pickle.dumps(ids)
        except pickle.PicklingError, TypeError, AttributeError:
            text = ascii([(id(node), node) for node in ids]).encode()
        return self._digest(self._structure() | {"ids": np.frombuffer(text, np.uint8)})

    @staticmethod
    def _digest(arrays: Mapping[str, NDArray[Any]]) -> str:
        digest = np.zeros(2, np.int64)
        for name in sorted(arrays):
            for data in np.frombuffer(name.encode(), np.uint8), np.ascontiguousarray(arrays[name]):
                call = _native.call if data.nbytes > 2**24 else _native.call_quick
                call("linevec_hash", data, data.nbytes, digest)
        return digest.tobytes().hex()

    def _count_self_loops(self) -> int:
        """Bisect all rows at once for their own vertex."""
        rows = np.flatnonzero(np.diff(self._offsets))
        low, high, count = self._offsets[rows], self._offsets[rows + 1], 0
        while len(rows):
            middle = (low + high) // 2
            found = self._targets[middle]
            count += int(np.count_nonzero(found == rows))
            low, high = (
                np.where(found <= rows, middle + 1, low),
                np.where(found >= rows, middle, high),
            )
            rows, low, high = rows[low < high], low[low < high], high[low < high]
        return count

    def _warn_of_faint_vertices(self) -> None:
        """Go raises a weight too small for float32, which matters only if its row has no other."""
        least = np.finfo(np.float32).tiny
        if self._weights is None or self._weights.min() > least:
            return
        rows = np.flatnonzero(np.diff(self._offsets))
        starts = self._offsets[rows]
        faint = np.minimum.reduceat(self._weights, starts) <= least
        faint &= np.maximum.reduceat(self._weights, starts) < 1e-30
        rows = rows[faint & (np.diff(self._offsets)[rows] > 1)]
        if len(rows):
            warnings.warn(
                f"{len(rows):,} of the vertices, such as {self.nodes.item(rows[0])!r}, have only "
                f"weights below 1e-30. Those below {least:.2g} were raised to it, and so now tie",
                stacklevel=4,
            )


def as_graph(data: Any, n_jobs: int | None = None, verbose: bool | str = "auto") -> Graph:
    """A Graph, the path of edges or of a saved graph, a networkx graph, or an adjacency."""
    if isinstance(data, Graph):
        return data
    if isinstance(data, (str, os.PathLike)):
        if _store.kind_of(data) is not None:
            return Graph.load(data)
        return Graph.read(data, n_jobs=n_jobs, verbose=verbose)
    if _convert.is_networkx(data):
        return Graph.from_networkx(data, n_jobs=n_jobs)
    return Graph.from_adjacency(data, n_jobs=n_jobs)
