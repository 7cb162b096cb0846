"""The flags of `evaluate links` that choose the test edges: at random, by time, or from a file."""

import argparse
from typing import Any

lazy import pandas as pd

from . import _options, _relations
from ._common import Args, Parser, UsageError, check_paths, find_written, tell
lazy from .. import _native
lazy from .._graph.graph import Graph, data_of
lazy from .._graph.header import choose_columns, sample_size
lazy from .._graph.paths import expand
lazy from .._graph.peek import peek
lazy from ..evaluate import new_edges, split_by_time, split_edges


def share(text: str) -> float:
    try:
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"a share is above 0 and below 1, got {text!r}")


def add_flags(parser: Parser) -> None:
    group = parser.add_argument_group("the test edges (by default, a random tenth)")
    add = group.add_mutually_exclusive_group().add_argument
    add("--test-share", type=share, default=0.1, metavar="SHARE", help="held out (default: 0.1)")
    add("--test-from", metavar="TIME", help="with --time, the first time that is held out")
    add("--test", metavar="PATH", help="later edges, laid out as the input, which all trains")
    add = group.add_argument
    add("--time", metavar="COLUMN", help="hold out the latest rows, by this column")
    add("--predict", dest="relation", metavar="NAME", help="the relation, if there are several")


def split(args: Args, seed: int) -> tuple[Graph, Any]:
    """The graph to train on, and the test edges."""
    paths = _relations.inputs(args)
    check_paths([*paths, args.test])
    if args.time is not None:
        return _by_time(args, paths)
    if args.test_from is not None:
        raise UsageError("--test-from needs --time")
    graph = _relations.read_graph(args)
    tell(args, f"read {graph!r}")
    if args.test is None:
        return split_edges(graph, args.test_share, relation=args.relation, random_state=seed)
    return graph, _from_file(args, graph)


def _from_file(args: Args, graph: Graph) -> Any:
    ids, relation = data_of(graph).ids, data_of(graph).relation(args.relation)
    apart = ids.span(relation.source) != ids.span(relation.target)
    like = {"bipartite": apart, "directed": relation.directed}
    later = data_of(_options.read_graph(args.test, args, **like))
    *ends, _ = later.edges(later.relation())
    source, target = (
        find_written(ids, later.ids.values[rows], side)
        for rows, side in zip(ends, (relation.source, relation.target), strict=True)
    )
    known = (source >= 0) & (target >= 0)
    if not known.any():
        raise ValueError(f"no edge in {args.test} joins two vertices of the input")
    source, target = ids.values[source[known]], ids.values[target[known]]
    return new_edges(graph, source, target, relation=args.relation)


def _by_time(args: Args, paths: list[str]) -> tuple[Graph, Any]:
    others = args.test, args.tables, args.attributes, args.relation
    if any(others) or _options.given(args, ("text", "window", "min_count", "format")):
        raise UsageError(
            "--time splits one table of edges; for other input, split it, and pass --test"
        )
    if any(path == "-" or _native.is_stream(path) for path in paths):
        raise UsageError("--time needs a file, which it reads twice")
    table = pd.concat([_read_table(path, args) for path in expand(args.input)], ignore_index=True)
    names = [name if isinstance(name, str) else "" for name in table.columns]
    at = int(args.time) if args.time.isdecimal() else [*names, args.time].index(args.time)
    if at >= len(names):
        raise ValueError(f"--time must be one of the columns {table.columns.tolist()!r:.400}")

    time, picks = table.iloc[:, at], _options.given(args, ("source", "target", "weight"))
    if all(names):  # the ends are then chosen by name, among the other columns
        picks = {role: dict(enumerate(names)).get(pick, pick) for role, pick in picks.items()}
        table, at = table.drop(columns=names.pop(at)), -1
    picks |= _options.given(args, ("bipartite",))
    top = table.head(sample_size(len(names))).astype(object)
    chosen = choose_columns(names, top.where(top.notna(), None).to_numpy().T.tolist(), **picks)
    if at in chosen[:3]:
        raise ValueError(
            f"column {at} is the time, but would be an end or the weight too: choose those with "
            "--source, --target, and --weight or --unweighted"
        )
    source, target = (table.iloc[:, column] for column in chosen[:2])
    weight = None if chosen.weight is None else pd.to_numeric(table.iloc[:, chosen.weight])
    cut = None if args.test_from is None else _numbers(pd.Series([args.test_from])).iloc[0]
    kind = {"directed": getattr(args, "directed", False), "bipartite": chosen.bipartite}
    tell(args, f"read {len(table):,} rows{', as two sides' * chosen.bipartite}")
    return split_by_time(
        source, target, _numbers(time), weight, test_share=args.test_share, at=cut, **kind
    )


def _read_table(path: str, args: Args) -> Any:
    """Every column. Those of a text stay text, so that 007 is not 7."""
    layout = peek(path, **_options.given(args, ("header", "delimiter", "encoding")))
    if layout.delimiter is None:
        return pd.read_parquet(path)
    return pd.read_csv(
        path,
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        engine="python" if layout.delimiter == "::" else "c",
        header=None,
        skiprows=layout.above,
        skipinitialspace=True,
        dtype=str,
        keep_default_na=False,
        na_values=[""],
        encoding=getattr(args, "encoding", None),
    ).rename(columns=dict(enumerate(layout.header or [])))


def _numbers(times: Any) -> Any:
    """Text as numbers if it all is, and else as it stands."""
    try:
        return pd.to_numeric(times) if pd.api.types.is_string_dtype(times) else times
    except ValueError:
        return times
