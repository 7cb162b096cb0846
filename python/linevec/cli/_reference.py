"""The reference implementation's four programs, with their own flags, defaults and formats."""

import warnings
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from . import _options
from ._common import (
    Args,
    Parser,
    add_command,
    at_least,
    check_paths,
    find_written,
    jobs,
    output_path,
    tell,
    tell_written,
)
lazy from .._graph.graph import Graph, data_of, graph_of
lazy from .._graph.ids import Ids
lazy from .._model.fit import train
lazy from .._model.vectors import check_ids, load_vectors, write_vectors
lazy from .._model.word2vec import write_edges

_SEED = 314159265  # the reference fixes its seed too


def register(commands: Any) -> None:
    parser = _add_program(commands, line, {"-train": "edges: source, target and weight"})
    parser.set_defaults(paper=True)
    for flag, dest, kind, default, text in (
        ("-size", "n_components", at_least(1), 100, "the length of a vector"),
        ("-order", "order", int, 2, "1 or 2"),
        ("-negative", "negative", at_least(1), 5, "negatives for each sample"),
        ("-samples", "samples", at_least(0), 1, "millions of samples"),
        ("-rho", "learning_rate", float, 0.025, "the learning rate at the start"),
        ("-threads", "threads", jobs, 1, "threads, which never change the result"),
    ):
        choices = (1, 2) if flag == "-order" else None
        text += " (default: %(default)s)"
        parser.add_argument(
            flag, dest=dest, type=kind, default=default, choices=choices, metavar="N", help=text
        )
    _options.add_edge_layout(parser)

    parser = _add_program(commands, reconstruct, {"-train": "edges: source, target and weight"})
    for flag, default, text in (
        ("-depth", 1, "the reach of the search for neighbours"),
        ("-threshold", 0, "a vertex with at most N neighbours gets its N heaviest within reach"),
    ):
        text += " (default: %(default)s)"
        parser.add_argument(flag, type=at_least(0), default=default, metavar="N", help=text)
    _options.add_edge_layout(parser)

    _add_program(commands, normalize, {"-input": "vectors, text or binary"})
    _add_program(commands, concatenate, {"-input1": "the first half", "-input2": "the second half"})


def _add_program(commands: Any, run: Any, inputs: dict[str, str]) -> Parser:
    parser = add_command(commands, run.__name__, run)
    parser.set_defaults(threads=None)
    for flag, text in inputs.items():
        parser.add_argument(flag, required=True, metavar="FILE", help=text)
    parser.add_argument("-output", required=True, type=output_path, metavar="FILE")
    if run is not reconstruct:
        text = "1 writes binary vectors (default: 0, text)"
        parser.add_argument("-binary", type=int, default=0, metavar="0|1", help=text)
    return parser


def line(args: Args) -> None:
    """As the reference's line: train one order on directed edges, unnormalised."""
    samples = args.samples * 10**6
    settings = _options.make_settings(
        args, n_edge_samples=samples, normalize=False, random_state=_SEED
    )
    model = train(_read_edges(args), settings)
    _write(args, model.ids, model.embedding)


def reconstruct(args: Args) -> None:
    """As the reference's reconstruct: give vertices of low degree more neighbours."""
    data, how = data_of(_read_edges(args)), {"verbose": args.verbose, "label": "Reconstructing"}
    graph = graph_of(data.derive("linevec_reconstruct", args.depth, args.threshold, **how))
    write_edges(args.output, graph, verbose=args.verbose)
    tell_written(args, f"{graph.n_edges:,} edges", args.output)


def normalize(args: Args) -> None:
    """As the reference's normalize: scale vectors to unit length."""
    check_paths([args.input], [args.output])
    _write(args, *_read_unit(args.input, args))


def concatenate(args: Args) -> None:
    """As the reference's concatenate: join two files' vectors by id, each at unit length."""
    check_paths([args.input1, args.input2], [args.output])
    (ids, first), (other, second) = _read_unit(args.input1, args), _read_unit(args.input2, args)
    rows = find_written(other, ids.values)
    if (missing := np.flatnonzero(rows < 0)).size:
        raise ValueError(
            f"{args.input2} lacks {len(missing):,} of the ids in {args.input1}, "
            f"such as {ids.values.item(missing[0])!r:.200}"
        )
    if len(other) > len(ids):
        message = f"left out {len(other) - len(ids):,} ids that only {args.input2} has"
        warnings.warn(message, stacklevel=1)
    if (rows != np.arange(len(rows))).any() or len(other) > len(ids):
        second = second[rows]
    _write(args, ids, np.hstack([first, second]))


def _read_edges(args: Args) -> Graph:
    check_paths([args.train], [args.output])
    graph = _options.read_graph(args.train, args, format="line")
    tell(args, f"read {graph!r}")
    try:
        check_ids(args.output, data_of(graph).ids, "text")
    except ValueError as error:
        raise ValueError(f"{error}, with linevec embed") from None
    return graph


def _read_unit(path: str, args: Args) -> tuple[Ids, NDArray[Any]]:
    """A file's vectors at unit length. A zero vector stays zero."""
    ids, vectors = load_vectors(path, verbose=args.verbose)
    length = np.sqrt(np.einsum("ij,ij->i", vectors, vectors, dtype=float))
    if (broken := np.flatnonzero(~np.isfinite(length))).size:
        raise ValueError(f"{path}: the vector of {ids.values.item(broken[0])!r:.200} is not finite")
    return ids, np.divide(vectors, np.where(length, length, 1)[:, None], out=vectors)


def _write(args: Args, ids: Ids, vectors: NDArray[Any]) -> None:
    format = "binary" if args.binary else "text"
    write_vectors(args.output, ids, vectors, format, args.threads, args.verbose)
    tell_written(args, f"{len(vectors):,} vectors of {vectors.shape[1]} values", args.output)
