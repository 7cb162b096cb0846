"""linevec update."""

import time
from typing import Any

from . import _options, _relations
from ._common import Args, UsageError, add_command, add_threads, check_paths, output_path, tell
from ._embed import add_vector_flags, check_output_format, write_outputs
lazy from .._graph.graph import data_of
lazy from .._model import model_file
lazy from .._model import update as updating


def register(commands: Any) -> None:
    parser = add_command(commands, "update", update)
    parser.add_argument("model", help="a saved model, which the updated one replaces")
    parser.add_argument("input", nargs="*", help="only the new edges, as for embed; - is stdin")
    add_threads(parser)
    add = parser.add_argument_group("output").add_argument
    add("--save-model", type=output_path, metavar="PATH", help="in place of replacing the model")
    add_vector_flags(add)
    _options.add_graph(parser)
    _relations.add_flags(parser)


def update(args: Args) -> None:
    """Add new edges to a saved model, and train the vertices that they touch."""
    if args.shares:
        raise UsageError("an update keeps the shares of the fit, and takes no --share")
    args.save_model = args.save_model or args.model
    check_paths(_relations.inputs(args), [args.output, args.save_model])
    check_paths([args.model], [args.output])
    check_output_format(args)
    model = model_file.load(args.model)

    fitted = model.graph
    directed = {relation.key for relation in data_of(fitted).relations if relation.directed}
    args.one_way += [key for key, _ in args.tables if key in directed]
    more = _relations.read_graph(args, fitted, **updating.reading(fitted))
    tell(args, f"read {more!r}")
    if not _options.given(args, ("source", "target", "weight")):
        updating.check_columns(model, more)

    began = time.perf_counter()
    model = updating.update(model, more, args.threads, args.verbose, from_text=True)
    took, added = time.perf_counter() - began, model.graph.n_nodes - fitted.n_nodes
    tell(args, f"updated in {took:.1f} s, with {added:,} new vertices")
    write_outputs(args, model)
