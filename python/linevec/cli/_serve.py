"""linevec recommend and linevec similar."""

import argparse
import functools
import sys
import warnings
from collections.abc import Callable, Iterator
from typing import Any

lazy import numpy as np
lazy import pyarrow as pa
lazy from numpy.typing import NDArray

from ._common import (
    Args,
    Parser,
    UsageError,
    add_command,
    add_threads,
    at_least,
    check_paths,
    find_written,
    load_embedding,
    output_path,
    printable,
    tell_written,
)
lazy from .. import _native
lazy from .._graph.graph import data_of
lazy from .._graph.ids import Ids
lazy from .._model import asking, model_file, tables
lazy from .._model import recommend as scoring
lazy from .._model.ranking import Hits
lazy from .._model.similar import Space, similar_rows

type Rows = NDArray[np.int64]
type Sides = tuple[str | None, str | None]

_BATCH = 2**18  # results in one piece of the table
_CHUNK = 2**20  # the most bytes of ids that are answered together


def register(commands: Any) -> None:
    parser = add_command(commands, "recommend", recommend)
    add = _add_common(parser, "model", "a saved model")
    add("--relation", metavar="NAME", help="the kind of edge to recommend")
    add("--exclude", metavar="FILE", help="ids never to offer, one a line")
    add("--keep-known", action="store_true", help="offer a vertex's own neighbours too")

    parser = add_command(commands, "similar", similar)
    add = _add_common(parser, "vectors", "a file of vectors, or a saved model")
    add("--among", metavar="TYPE", help="the type of the results (default: each id's own)")


def _add_common(parser: Parser, source: str, text: str) -> Callable[..., argparse.Action]:
    add_threads(parser)
    add = parser.add_argument
    add("input", metavar=source, help=text)
    text = "none for all, or - for standard input; put -- before ids that start with a dash"
    add("ids", nargs="*", metavar="id", help=text)
    add("-k", type=at_least(1), default=10, help="results for each id (default: 10)")
    add("--side", metavar="TYPE", help="the ids' type; in a bipartite graph, source or target")
    add("--candidates", metavar="FILE", help="the only ids to offer, one a line")
    add("--skip-unknown", action="store_true", help="warn of unknown ids, and answer the rest")
    text = "a .parquet, .csv or .tsv file (default: tabs on standard output, with no header)"
    add("-o", "--output", type=output_path, metavar="PATH", help=text)
    return add


def recommend(args: Args) -> None:
    """List the likeliest new neighbours of vertices: query, id and score."""
    _check(args, args.exclude)
    model = model_file.load(args.input)
    data, ids = data_of(model.graph), model.ids
    given = args.ids if args.ids != ["-"] else []
    if given and not ids.shared:  # the first known id shows the type of them all
        given = [given[np.argmax(_find(ids, given, None) >= 0)]]
    first = asking.ask(data, given, args.side, args.relation, _find)
    relation, back = first.relation, first.from_target
    side = relation.target if back else relation.source
    leave = _native.abi.Exclusions(keep_known=args.keep_known)
    if args.candidates is not None:
        leave.candidates = rows = _listed(args.candidates, ids, first.other)
        leave.candidate_count = len(rows)
    if args.exclude is not None:
        leave.vertices = rows = _listed(args.exclude, ids, first.other)
        leave.count = len(rows)

    def answer(rows: Rows) -> Hits:
        return scoring.recommend(model, first._replace(rows=rows), args.k, leave, args.threads)

    _write(args, ids, (side, first.other), answer)


def similar(args: Args) -> None:
    """List the nearest vertices by cosine: query, id and score."""
    _check(args)
    ids, vectors = load_embedding(args.input, args)
    asking.check_side(ids, args.side)
    asking.check_side(ids, args.among, "among")
    space, pool = Space(ids, np.require(vectors, np.float32, ["C", "A"])), None
    if args.candidates is not None:
        pool = _listed(args.candidates, ids, args.among or args.side)

    def answer(rows: Rows) -> Hits:
        return similar_rows(space, rows, args.k, args.among, pool, args.threads)

    side = args.side or (None if args.ids else ids.only_entity())
    _write(args, ids, (side, args.among or side), answer)


def _check(args: Args, *more: str | None) -> None:
    if args.output not in (None, output_path("-")) and tables.table_format(args.output) is None:
        raise UsageError(f"the output must end in .parquet, .csv or .tsv, got {args.output}")
    inputs = [args.input, args.candidates, *more, "-" if args.ids == ["-"] else None]
    check_paths(inputs, [args.output])


def _find(ids: Ids, words: Any, side: str | None) -> Rows:
    return find_written(ids, np.array(words, object), side)


def _lines(path: str) -> Iterator[list[str]]:
    """A file's lines that are not empty, in batches. A pipe's come as soon as they are whole."""
    with open(sys.stdin.fileno() if path == "-" else _native.local_path(path), "rb") as file:
        rest, encoding = b"", "utf-8-sig"
        while (chunk := file.read1(_CHUNK)) or rest:
            whole, _, rest = (rest + (chunk or b"\n")).rpartition(b"\n")
            if len(rest) > _CHUNK:
                raise ValueError(f"{path} must have one id a line, but a line has over 1 MiB")
            if whole:
                try:
                    text, encoding = whole.decode(encoding), "utf-8"
                except UnicodeDecodeError as error:
                    raise ValueError(f"{path} must be UTF-8 text: {error.reason}") from None
                yield list(filter(None, text.replace("\r", "\n").split("\n")))


def _listed(path: str, ids: Ids, side: str | None) -> NDArray[np.int32]:
    """The rows of the ids in a file. Some may be unknown, but not all."""
    words = [word for batch in _lines(path) for word in batch]
    rows = asking.ascending(_find(ids, words, side))
    if words and not len(rows):
        raise ValueError(f"{path} must have one id a line: {ids.explain(words[0], side)}")
    return rows


def _queries(args: Args, ids: Ids, side: str | None) -> Iterator[Rows]:
    if not args.ids:
        span = ids.span(side)
        yield np.arange(span.start, span.stop)
        return
    unknown, example = 0, ""
    for words in _lines("-") if args.ids == ["-"] else [args.ids]:
        rows = _find(ids, words, side)
        if rows.min(initial=0) < 0:
            example = example or ids.explain(words[rows.argmin()], side)
            unknown += int(np.count_nonzero(rows < 0))
            if not args.skip_unknown:
                raise ValueError(f"{args.input}: {example}; --skip-unknown answers the rest")
        yield rows[rows >= 0]
    if unknown:
        warnings.warn(f"skipped {unknown:,} of the ids, first the {example}", stacklevel=1)


def _write(args: Args, ids: Ids, sides: Sides, answer: Callable[[Rows], Hits]) -> None:
    """Stream the table. `sides` are the types of the queries and of the results, where known."""
    to_stdout = args.output in (None, output_path("-"))
    format = "tsv" if to_stdout else str(tables.table_format(args.output))

    @functools.cache
    def names(side: str | None) -> pa.Array:
        return tables.id_array(ids.of(side).values if side else ids.values, format)

    def cells(rows: NDArray[Any], side: str | None) -> pa.Array:
        column = names(side).take(rows - ids.span(side).start if side else rows)
        if to_stdout and sys.stdout.isatty() and pa.types.is_large_string(column.type):
            return pa.array(map(printable, column.to_pylist()), column.type)
        return column

    def batch(asked: Rows, hits: Hits) -> dict[str, Any]:
        filled = hits.rows >= 0
        scores = pa.array(hits.scores[filled])
        return {
            "query": cells(asked.repeat(filled.sum(axis=1)), sides[0]),
            "id": cells(hits.rows[filled], sides[1]),
            "score": scores.cast(pa.decimal128(38, 4), safe=False) if to_stdout else scores,
        }

    def batches() -> Iterator[dict[str, Any]]:
        yield batch(np.empty(0, np.int64), Hits.none(0, 0))  # gives an empty table its columns
        step = max(1, _BATCH // args.k)
        for rows in _queries(args, ids, sides[0]):
            for start in range(0, len(rows), step):
                yield batch(rows[start : start + step], answer(rows[start : start + step]))

    path = output_path("-") if to_stdout else args.output
    tables.write_table(path, batches(), format, header=not to_stdout, n_jobs=args.threads)
    tell_written(args, "the table", path)
