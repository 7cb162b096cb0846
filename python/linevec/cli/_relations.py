"""The flags that make one graph of several tables, and give its vertices attributes."""

import argparse
import os
from typing import Any

lazy import pyarrow as pa
lazy import pyarrow.compute as pc
lazy import pyarrow.csv as pa_csv
lazy import pyarrow.parquet as pq
lazy import scipy.sparse as sp

from . import _options
from ._common import Args, Parser, UsageError
lazy from .. import _native
lazy from .._graph.columns import id_column
lazy from .._graph.graph import Graph, data_of
lazy from .._graph.numbering import number
lazy from .._graph.paths import expand, is_parquet
lazy from .._graph.tables import as_integers


def add_flags(parser: Parser) -> None:
    group = parser.add_argument_group("several tables (each flag may be repeated)")
    for flag, dest, kind, metavar, text in (
        ("--relation", "tables", _relation, "SOURCE:NAME:TARGET=PATH", "edges, in place of input"),
        ("--share", "shares", _share, "NAME=X", "a relation's share of training (default: 1)"),
        ("--directed-relation", "one_way", _name, "NAME", "a relation whose direction counts"),
        (
            "--attributes",
            "attributes",
            _attributes,
            "[TYPE=]PATH",
            "a table with a header and ids first, or a sparse .npz whose row k is the id k",
        ),
    ):
        group.add_argument(
            flag, dest=dest, type=kind, metavar=metavar, help=text, action="append", default=[]
        )
    group.add_argument(
        "--list-separator", metavar="TEXT", help="splits attributes such as Comedy|Drama"
    )


def inputs(args: Args) -> list[str]:
    """The files that `read_graph` will read."""
    if bool(args.input) == bool(args.tables):
        raise UsageError("give either an input or --relation")
    if not args.tables and (args.shares or args.one_way):
        raise UsageError("--share and --directed-relation need --relation")
    if args.list_separator is not None and not (args.list_separator and args.attributes):
        raise UsageError("--list-separator needs --attributes, and cannot be empty")
    edges = expand(args.input or [path for _, path in args.tables])
    return edges + [path for _, path in args.attributes]


def read_graph(args: Args, fitted: Graph | None = None, **unless_given: Any) -> Graph:
    """The graph that the flags describe. Attributes that are text in `fitted` stay text."""
    words = [] if fitted is None else _text_attributes(fitted)
    if args.tables:
        graph = _from_relations(args)
    else:
        graph = _options.read_graph(args.input, args, **unless_given)
    for side, path in args.attributes:
        try:
            graph = _with_attributes(graph, side, _native.local_path(path), words, args)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{path}: {error}") from None
    return graph


def _from_relations(args: Args) -> Graph:
    """The flags for reading edges apply to every table."""
    if "text" in args or "bipartite" in args:
        raise UsageError("--text and --bipartite do not apply to --relation")
    if len(dict(args.tables)) < len(args.tables):
        raise UsageError("each --relation needs a name of its own")
    directed = list(dict(args.tables)) if getattr(args, "directed", False) else args.one_way
    tables = {}
    for key, path in args.tables:
        one_way = key in directed or key[1] in directed
        how = {"bipartite": key[0] != key[2], "directed": one_way or None}
        tables[key] = _options.read_graph(path, args, **how)
    return Graph.from_relations(tables, dict(args.shares), directed, n_jobs=args.threads)


def _text_attributes(graph: Graph) -> list[tuple[str, str]]:
    """The owner's type and the name of each attribute whose values are strings."""
    data = data_of(graph)
    words = [name for name in data.ids.attributes if data.ids.of(name).classes == {str}]
    return [(r.source, r.name) for r in data.relations if r.target in words]


def _with_attributes(
    graph: Graph, side: str | None, path: str, words: list[tuple[str, str]], args: Args
) -> Graph:
    ids = data_of(graph).ids
    if side is None and len(ids.entities) > 1:
        raise UsageError(f"say whose attributes these are: --attributes {ids.entities[0]}={path}")
    if path.endswith(".npz"):
        table = sp.load_npz(path)
        owners = pa.array(range(table.shape[0]))
    else:
        text = [name for owner, name in words if side in (None, owner)]
        whole = pq.read_table(path) if is_parquet(path) else _read_csv(path, text, args)
        table, owners = whole.remove_column(0), whole.column(0)
        if args.list_separator:
            table = _split(table, args.list_separator)
    # As in a file of edges, 7 is an integer or a string as the graph's other ids are.
    if str in ids.of(side or ids.only_entity()).classes:
        owners = owners.cast(pa.large_string())
    elif not pa.types.is_integer(owners.type):
        (codes,), distinct = number({"ids": id_column(owners, "ids", text=True)}, args.threads)
        owners = as_integers(distinct).values[codes]
    return graph.with_attributes(table, owners, side, n_jobs=args.threads)


def _read_csv(path: str, text: list[str], args: Args) -> Any:
    tabs = ".tsv" in os.path.basename(path).lower()
    parse = pa_csv.ParseOptions(
        delimiter=getattr(args, "delimiter", "\t" if tabs else ","), newlines_in_values=True
    )
    read = pa_csv.ReadOptions(encoding=getattr(args, "encoding", "utf8"))
    with pa_csv.open_csv(path, read, parse) as head:
        names = head.schema.names
    if len(names) < 2:
        raise ValueError(f"it needs ids and attributes, but its header is {names}: see --delimiter")
    convert = pa_csv.ConvertOptions(
        column_types=dict.fromkeys([names[0], *text], pa.large_string())
    )
    return pa_csv.read_csv(path, read, parse, convert)


def _split(table: Any, separator: str) -> Any:
    for at, field in enumerate(table.schema):
        if field.type in (pa.string(), pa.large_string()):
            table = table.set_column(at, field.name, pc.split_pattern(table.column(at), separator))
    return table


def _name(text: str) -> str | tuple[str, ...]:
    return tuple(text.split(":")) if text.count(":") == 2 else text


def _relation(text: str) -> tuple[tuple[str, ...], str]:
    key, _, path = text.partition("=")
    if key.count(":") != 2 or not all(key.split(":")) or not path:
        raise argparse.ArgumentTypeError(f"must be like user:plays:artist=plays.csv, got {text!r}")
    return tuple(key.split(":")), path


def _share(text: str) -> tuple[str | tuple[str, ...], float]:
    name, _, share = text.rpartition("=")
    try:
        return _name(name), float(share)
    except ValueError:
        raise argparse.ArgumentTypeError(f"must be like plays=2, got {text!r}") from None


def _attributes(text: str) -> tuple[str | None, str]:
    side, named, path = text.partition("=")
    return (side, path) if named and not os.path.exists(text) else (None, text)
