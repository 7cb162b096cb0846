"""Graph: an immutable sparse graph and the ids of its vertices."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import scipy.sparse as sp

from .. import _native
from .._native import StrPath
from . import file
from .data import GraphData
lazy from . import convert, matrices
lazy from .attributes import with_attributes
lazy from .read import read_graph, read_text
lazy from .relations import from_relations


class Graph:
    """A graph with non-negative weights, directed or not. It never changes once built.

    Make one with `read`, `from_edges`, `from_relations`, `from_adjacency`, `from_networkx`,
    `from_text` or `load`.
    Repeated edges add their weights, and in an undirected graph `a b` repeats `b a`. An edge of
    weight zero is left out, but its vertices stay.

    Examples
    --------
    >>> graph = Graph.from_edges(["a", "b", "b"], ["b", "c", "a"])
    >>> graph.nodes.tolist(), graph.n_edges
    (['a', 'b', 'c'], 2)
    """

    _data: GraphData

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError(
            "make a graph with Graph.read, Graph.from_edges, Graph.from_adjacency, "
            "Graph.from_networkx, Graph.from_text or Graph.load"
        )

    @classmethod
    def read(
        cls,
        path: StrPath | Iterable[StrPath],
        *,
        directed: bool | None = None,
        bipartite: bool | None = None,
        source: str | int | None = None,
        target: str | int | None = None,
        weight: str | int | None = "auto",
        delimiter: str | None = None,
        header: bool | None = None,
        format: str = "auto",
        encoding: str | None = None,
        n_jobs: int | None = None,
        verbose: bool | str = "auto",
    ) -> Graph:
        """Read edges from a file, or from several. `repr` of the result shows how they were read.

        It reads Parquet; edge lists split by white space, commas, semicolons, bars or `::`, with
        or without a header; SNAP, KONECT, Gephi CSV and Matrix Market files; and networkx's edge
        and adjacency lists. Where the file leaves a doubt, the ValueError shows its first rows
        and the call for each likely reading.
        Ids in text are int64 if all are plain decimal integers, and otherwise strings.

        Parameters
        ----------
        path : path, glob, or a list of them
            Parquet; plain, gzip or zstd text; or "-" for standard input. A folder stands for the
            Parquet files in it. Several files are one list of edges, with the first one's columns.
        directed : bool, optional
            By default what the file declares, and otherwise False.
        bipartite : bool, optional
            Keeps source 7 apart from target 7. By default True if the file declares so, or if its
            header names two kinds of thing, as "userId,movieId" does.
        source, target : str or int, optional
            The columns of the two ends, by name or by position from 0.
        weight : str, int or None, default "auto"
            The column of weights, likewise. None reads the graph as unweighted. "auto" takes a
            column named like "weight", "count" or "rating", or the third of three without names.
        delimiter : str, optional
            One character, or "::"; " " is any run of spaces and tabs.
        header : bool, optional
            Whether a row names the columns.
        format : {"auto", "edgelist", "adjlist", "mtx", "line"}, default "auto"
            "auto" goes by the first line and the suffix. "line" is the reference LINE's input.
        encoding : str, optional
            Of the text, such as "cp1252" or "shift_jis". By default UTF-8, or UTF-16 after a
            byte-order mark. The names are the WHATWG's, in which "latin-1" means "cp1252".
        n_jobs : int, optional
            Threads; every usable core by default. The result does not depend on it.
        verbose : bool or "auto", default "auto"
            Whether a long read shows a progress bar.

        Examples
        --------
        >>> from pathlib import Path
        >>> _ = Path("ratings.csv").write_text("userId,movieId,rating\\n1,1,4.5\\n1,2,3\\n")
        >>> graph = Graph.read("ratings.csv")
        >>> graph.bipartite, graph.nodes.tolist()
        (True, [1, 1, 2])
        """
        data = read_graph(
            path,
            directed=directed,
            bipartite=bipartite,
            source=source,
            target=target,
            weight=weight,
            delimiter=delimiter,
            header=header,
            format=format,
            encoding=encoding,
            n_jobs=n_jobs,
            verbose=verbose,
        )
        return _built(cls, data)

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
        words of each other. `window` is at most 1,000.

        A file is UTF-8, plain or compressed, with a document on each line. Token lists may come
        from a generator, which is run once. Their words are kept as they are, but cannot hold the
        characters 0x00, 0x1E or 0x1F, and empty ones are skipped. A word is at most 64 MiB.
        """
        parts = read_text(
            path_or_token_lists, window=window, min_count=min_count, n_jobs=n_jobs, verbose=verbose
        )
        return _built(cls, GraphData.from_parts(parts))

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
        data = convert.from_edges(source, target, weight, directed, bipartite, nodes, n_jobs)
        return _built(cls, data)

    @classmethod
    def from_relations(
        cls,
        relations: Mapping[tuple[str, str, str], Any],
        shares: Mapping[Any, float] | None = None,
        directed: Iterable[Any] = (),
        *,
        n_jobs: int | None = None,
    ) -> Graph:
        """Build one graph from several tables. Each type of vertex has its own ids.

        Parameters
        ----------
        relations : dict from (source type, relation, target type) to a table
            A table is a data frame whose first two columns are the ends, a tuple (sources, targets)
            or (sources, targets, weights), a sparse matrix, the path of a file, or a Graph. A
            frame's weights are found as `read` finds a file's.
        shares : dict from a relation's name or key to a positive number, optional
            Each relation's share of training, whatever its size and weights. Those not listed
            have 1, or less if they are noise or have a type with few vertices.
        directed : names or keys of relations, optional
            Those whose direction counts.
        n_jobs : int, optional
            Threads; every usable core by default.

        Examples
        --------
        >>> graph = Graph.from_relations(
        ...     {
        ...         ("user", "plays", "artist"): ([1, 1, 2], [1, 7, 7]),
        ...         ("artist", "tagged", "tag"): ([7], ["jazz"]),
        ...     }
        ... )
        >>> graph.nodes.tolist(), graph.sides.tolist()
        ([1, 2, 1, 7, 'jazz'], ['user', 'user', 'artist', 'artist', 'tag'])
        """
        return _built(cls, from_relations(unwrapped(relations), shares, directed, n_jobs))

    @classmethod
    def from_adjacency(
        cls, matrix: Any, nodes: Any = None, *, bipartite: bool = False, n_jobs: int | None = None
    ) -> Graph:
        """Build a graph in which `matrix[i, j]` is the weight of the edge from i to j.

        Parameters
        ----------
        matrix : array, SciPy sparse matrix or data frame of shape (n_nodes, n_nodes)
            It is copied. The graph is directed unless the matrix is symmetric to 1 part in 100,000.
            A frame's labels are the ids, so its rows and columns must have the same ones, in any
            order. If only one axis is labelled, it names both.
        nodes : column, optional
            Each row's id, by default its label or number; with `bipartite`, a pair (row ids,
            column ids).
        bipartite : bool, default False
            The rows and the columns are two sides, such as users and items, of any sizes.
        n_jobs : int, optional
            Threads; every usable core by default.

        Examples
        --------
        >>> Graph.from_adjacency([[1, 0, 2], [0, 3, 0]], bipartite=True).nodes.tolist()
        [0, 1, 0, 1, 2]
        """
        return _built(cls, matrices.from_adjacency(matrix, nodes, bipartite, n_jobs))

    @classmethod
    def from_networkx(
        cls, g: Any, weight: str | None = "weight", *, n_jobs: int | None = None
    ) -> Graph:
        """Convert any networkx graph, keeping its direction, its nodes and their order.

        `weight` names an edge attribute. An edge without it weighs 1, as do all with None. A
        multigraph's parallel edges add up.
        """
        return _built(cls, convert.from_networkx(g, weight, n_jobs))

    @classmethod
    def load(cls, path: StrPath, *, mmap: bool = False) -> Graph:
        """Read a graph that `save` wrote, and verify all of it.

        Parameters
        ----------
        path : path
        mmap : bool, default False
            Map the file instead of copying it, so that processes share its memory. Nothing may
            then overwrite the file in place, as `cp` does.

        Examples
        --------
        >>> Graph.from_edges(["a", "b"], ["b", "c"]).save("path.graph")
        >>> Graph.load("path.graph").nodes.tolist()
        ['a', 'b', 'c']
        """
        return graph_of(file.restore(_native.read_saved(path, "graph", mmap)), cls)

    def save(self, path: StrPath) -> None:
        """Write the graph, whole or not at all.

        Ids must be strings, numbers, bytes, UUIDs or tuples of those.
        """
        file.save(path, self._data)

    def with_attributes(
        self, table: Any, ids: Any = None, side: str | None = None, *, n_jobs: int | None = None
    ) -> Graph:
        """A new graph in which each value of an attribute is a vertex, linked to those with it.

        Numbers and times get up to 10 bins, each with its least value as its id; times count in
        seconds since 1970. A column whose name is already a type gives the type "side.column", and
        a second matrix "attributes2". A plain graph's vertices become the type "node", and its
        edges the relation "links".

        Parameters
        ----------
        table : data frame or SciPy sparse matrix of shape (n_rows, n_attributes)
            Each column of a frame becomes a type and a relation of its name. It holds categories,
            lists of them, or numbers or times, which are binned by quantile. A missing value adds
            nothing. A matrix holds weights that are not negative, such as TF-IDF, and its columns
            become the type "attributes".
        ids : column of length n_rows, or the name of one of the frame's, optional
            Each row's id. One that the graph lacks becomes a new vertex. By default they are a
            pandas frame's index if it has been set, and otherwise the vertices of `side` in order.
            That is an error where row k could as well mean the id k.
        side : str, optional
            The type that has the attributes. Needed if the graph has several.
        n_jobs : int, optional
            Threads; every usable core by default.

        Examples
        --------
        >>> import pandas as pd
        >>> people = pd.DataFrame({"name": ["ann", "bo"], "city": ["Oslo", "Oslo"]})
        >>> Graph.from_edges(["ann"], ["bo"]).with_attributes(people, "name").sides.tolist()
        ['node', 'node', 'city']
        """
        return _built(type(self), with_attributes(self._data, table, ids, side, n_jobs))

    def densify(
        self, min_neighbors: int, *, n_jobs: int | None = None, verbose: bool | str = "auto"
    ) -> Graph:
        """A new graph in which vertices of low degree also have their neighbours' neighbours.

        A vertex i with fewer than `min_neighbors` neighbours gains the j with the greatest
        `w_ij = Σ_k w_ik·w_kj / d_k` (eq. 9 of the paper), until it has that many or there are no
        more. d_k is the total weight of the edges that leave k. Old edges keep their weights, no
        self-loop is added, and ties fall the same way in every run. A directed graph is followed
        along its out-edges; an undirected or bipartite graph stays so.
        """
        count = _native.check_count("min_neighbors", min_neighbors, 1)
        how = {"n_jobs": n_jobs, "verbose": verbose, "label": "Densifying"}
        return _built(type(self), self._data.derive("linevec_densify", count, **how))

    @property
    def nodes(self) -> NDArray[Any]:
        """The id of each vertex, read-only. Those of one type stand together, sources first."""
        return self._data.ids.values

    @property
    def sides(self) -> NDArray[Any]:
        """The name of each vertex's type, in the order of `nodes`; "node" in a plain graph."""
        return self._data.ids.sides

    @property
    def n_nodes(self) -> int:
        """The number of vertices."""
        return len(self._data.ids)

    @cached_property
    def n_edges(self) -> int:
        """The number of distinct edges, an undirected one counted once."""
        return self._data.count_edges()

    @property
    def directed(self) -> bool:
        """Whether edges have a direction."""
        return self._data.directed

    @property
    def bipartite(self) -> bool:
        """Whether the sources and the targets are two sides, each with its own ids."""
        return self._data.bipartite

    @property
    def adjacency(self) -> sp.csr_array:
        """A new float32 SciPy array of the weights, in the order of `nodes`."""
        data, size = self._data, len(self._data.targets)
        index = np.int32 if size < 2**31 else np.int64
        weights = np.ones(size, np.float32) if data.weights is None else data.weights.copy()
        arrays = weights, data.targets.astype(index), data.offsets.astype(index)
        matrix = sp.csr_array(arrays, shape=(self.n_nodes, self.n_nodes))
        matrix.check_format()  # a model's file may be damaged, and SciPy trusts its indices
        return matrix

    def __repr__(self) -> str:
        data, ids = self._data, self._data.ids
        plural = "" if data.relations else "s"
        sides = ", ".join(f"{len(ids.of(name)):,} {name}{plural}" for name in ids.types)
        facts = [
            f"{self.n_nodes:,} node{'s' * (self.n_nodes != 1)}{f' ({sides})' if sides else ''}",
            f"{self.n_edges:,} edge{'s' * (self.n_edges != 1)}",
            "directed" if data.directed else "undirected",
            *["bipartite"] * data.bipartite,
            "unweighted" if data.weights is None else "weighted",
            "ids " + ids.preview(),
        ]
        notes = [", ".join(":".join(r.key) for r in data.relations), data.layout]
        return f"<Graph: {'; '.join([', '.join(facts), *filter(None, notes)])}>"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a Graph is immutable: cannot set {name}")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"a Graph is immutable: cannot delete {name}")

    def __copy__(self) -> Graph:
        return self

    def __deepcopy__(self, memo: object) -> Graph:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return graph_of, (self._data, type(self))


def data_of(graph: Graph) -> GraphData:
    """What a graph holds. This is a function so that Graph has no public name for it."""
    return graph._data


def graph_of(data: GraphData, cls: type[Graph] = Graph) -> Graph:
    graph = cls.__new__(cls)
    vars(graph)["_data"] = data
    return graph


def unwrapped(tables: Any) -> Any:
    """A dict of tables, with each Graph among them replaced by what it holds."""
    if not isinstance(tables, Mapping):
        return tables
    return {key: data_of(t) if isinstance(t, Graph) else t for key, t in tables.items()}


def _built(cls: type[Graph], data: GraphData) -> Graph:
    """`graph_of` for a graph made of a user's input."""
    if not len(data.targets):
        raise ValueError("the graph has no edges, or none with a weight above zero")
    data.warn_of_faint_vertices()
    return graph_of(data, cls)


def as_graph(data: Any, n_jobs: int | None = None, verbose: bool | str = "auto") -> Graph:
    """A Graph, the path of edges or of a saved graph, a networkx graph, or an adjacency."""
    if isinstance(data, Graph):
        return data
    if isinstance(data, (str, os.PathLike)):
        if _native.kind_of(data) is not None:
            return Graph.load(data)
        return Graph.read(data, n_jobs=n_jobs, verbose=verbose)
    if convert.is_networkx(data):
        return Graph.from_networkx(data, n_jobs=n_jobs)
    if type(data) is dict:
        raise TypeError("a dict is no graph: for several tables, pass Graph.from_relations(tables)")
    return Graph.from_adjacency(data, n_jobs=n_jobs)
