"""linevec embed."""

import time
from typing import Any

from . import _options, _relations
from ._common import (
    Args,
    UsageError,
    add_command,
    add_threads,
    at_least,
    check_paths,
    output_path,
    tell,
    tell_written,
)
lazy from .._graph.graph import data_of
lazy from .._model import model_file
lazy from .._model.fit import train
lazy from .._model.model import Model
lazy from .._model.vectors import check_ids, output_format, write_vectors


def register(commands: Any) -> None:
    parser = add_command(commands, "embed", embed)
    parser.add_argument(
        "input", nargs="*", help="edges in one file or several, a saved graph or a text; - is stdin"
    )
    add_threads(parser)
    add = parser.add_argument_group("output (at least one)").add_argument
    add_vector_flags(add)
    add("--save-model", type=output_path, metavar="PATH", help="for LINE.load and --warm-start")
    add("--save-graph", type=output_path, metavar="PATH", help="a quicker input for next time")
    _options.add_graph(parser)
    _relations.add_flags(parser)
    add = _options.add_training(parser).add_argument
    add(
        "--warm-start",
        dest="previous",
        default=None,
        metavar="MODEL",
        help="continue from a saved model",
    )
    add(
        "--densify", type=at_least(1), metavar="N", help="first give each vertex up to N neighbours"
    )
    add("--checkpoint", metavar="PATH", help="save progress here, and resume from it")


def embed(args: Args) -> None:
    """Learn a vector for each vertex of a graph."""
    trains = args.output is not None or args.save_model is not None
    if not trains and args.save_graph is None:
        raise UsageError("give an output: -o, --save-model or --save-graph")
    settings = _options.make_settings(args, warm_start=args.previous is not None)
    outputs = [args.output, args.save_graph, getattr(args, "checkpoint", None)]
    check_paths(_relations.inputs(args), [*outputs, args.save_model])
    check_paths([args.previous], outputs)  # a model may be updated in place
    check_output_format(args)
    previous = None if args.previous is None else model_file.load(args.previous)

    graph = _relations.read_graph(args)
    tell(args, f"read {graph!r}")
    if args.output is not None:
        check_ids(args.output, data_of(graph).ids, args.output_format)
    if "densify" in args:
        graph = graph.densify(args.densify, n_jobs=args.threads, verbose=args.verbose)
        tell(args, f"densified to {graph.n_edges:,} edges")
    if args.save_graph is not None:
        graph.save(args.save_graph)
        tell_written(args, "the graph", args.save_graph)
    if not trains:
        return

    began = time.perf_counter()
    model = train(graph, settings, previous)
    tell(args, f"trained in {time.perf_counter() - began:.1f} s")
    write_outputs(args, model)


def add_vector_flags(add: Any) -> None:
    add(
        "-o",
        "--output",
        type=output_path,
        metavar="PATH",
        help="the vectors: .parquet, .csv, .tsv, .npz, .bin, or else word2vec text; - is stdout",
    )
    add(
        "--output-format",
        choices=("auto", "parquet", "csv", "tsv", "npz", "text", "binary"),
        default="auto",
        help="in place of going by the name",
    )


def check_output_format(args: Args) -> None:
    if args.output is not None:
        try:
            output_format(args.output, args.output_format)
        except ValueError as error:
            raise UsageError(str(error)) from None


def write_outputs(args: Args, model: Model) -> None:
    """Write the vectors and then the model, as far as the flags ask for them."""
    if args.output is not None:
        vectors = model.embedding
        write_vectors(
            args.output, model.ids, vectors, args.output_format, args.threads, args.verbose
        )
        tell_written(args, f"{len(vectors):,} vectors of {vectors.shape[1]} values", args.output)
    if args.save_model is not None:
        model_file.save(args.save_model, model)
        tell_written(args, "the model", args.save_model)
