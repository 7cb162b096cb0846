"""linevec info."""

import json
import os
from typing import Any

lazy import numpy as np

from . import _options
from ._common import (
    Args,
    UsageError,
    add_command,
    add_threads,
    check_paths,
    load_embedding,
    printable,
)
lazy from .. import _native
lazy from .._graph.data import GraphData, Relation
lazy from .._graph.graph import Graph, data_of
lazy from .._graph.ids import SIDES, Ids
lazy from .._model import model_file
lazy from .._model.settings import parameters
lazy from .._native import show_config


def register(commands: Any) -> None:
    parser = add_command(commands, "info", info)
    add_threads(parser)
    parser.add_argument(
        "file", nargs="?", help="edges, vectors, a checkpoint, or a saved graph or model"
    )
    _options.add_graph(parser)


def info(args: Args) -> None:
    """Describe a file as linevec understands it, or with no file, this installation."""
    if args.file is None:
        if _options.given(args):
            raise UsageError("the flags for reading need a file")
        show_config()
        return
    check_paths([args.file])
    for name, value in _describe(args.file, args).items():
        shown = f"{value:,}" if type(value) is int and name != "random_state" else value
        print(f"{printable(name) + ':':17} {printable(shown)}")


def _describe(path: str, args: Args) -> dict[str, object]:
    kind = _native.kind_of(path)
    if kind == "model":
        model = model_file.load(path)
        return _graph_facts(model.graph) | {"kind": kind} | parameters(model.options)
    if kind == "checkpoint":
        return _checkpoint_facts(path)
    complaint, regular = "", os.path.isfile(_native.local_path(path))  # a pipe is read once
    if kind is None and regular and not _options.given(args):
        try:
            ids, vectors = load_embedding(path, args)
            # An edge list can pass for vectors of one value, or of two or three whole numbers.
            whole = vectors.shape[1] <= 3 and np.array_equal(vectors, vectors.round())
            if vectors.shape[1] > 1 and not whole:
                size = {"vectors": len(ids), "n_components": vectors.shape[1]}
                return {"kind": "vectors"} | size | _id_facts(ids)
        except (ValueError, MemoryError) as error:
            complaint = f". As vectors: {str(error).removeprefix(f'{path}: ')}"
    try:
        return _graph_facts(_options.read_graph(path, args))
    except ValueError as error:
        if isinstance(error, _native.OptionError):  # it has advice for reading edges
            raise
        raise ValueError(f"{error}{complaint}") from None


def _checkpoint_facts(path: str) -> dict[str, object]:
    with _native.c_path(path) as name:
        saved = json.loads(_native.produce("linevec_checkpoint_header", name)["header"].tobytes())
    try:
        return {
            "kind": "checkpoint",
            "rounds done": saved["State"]["Round"],
            "n_components": saved["Options"]["Dim"],
            "n_edge_samples": saved["Options"]["Samples"],
            "random_state": saved["Options"]["Seed"],
            "to resume": "run the same fit again, with this checkpoint",
        }
    except KeyError, TypeError:
        raise ValueError(f"the checkpoint {path} is damaged: its header is malformed") from None


def _graph_facts(graph: Graph) -> dict[str, object]:
    data = data_of(graph)
    degrees = np.diff(data.offsets)
    return {
        "kind": "graph",
        **({"read as": data.layout} if data.layout else {}),
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        **{":".join(r.key): _relation_facts(data, r) for r in data.relations},
        "directed": graph.directed,
        "weighted": data.weights is not None,
        "out-degree" if graph.directed else "degree": (
            f"least {degrees.min():,}, mean {degrees.mean():,.1f}, most {degrees.max():,}"
        ),
    } | _id_facts(data.ids)


def _relation_facts(data: GraphData, relation: Relation) -> str:
    share = f", share {relation.share:.2g}" if relation.share else ""
    return f"{len(data.edges(relation)[0]):,} edges{', directed' * relation.directed}{share}"


def _id_facts(ids: Ids) -> dict[str, object]:
    label = "{}s" if ids.types == SIDES else "type {}"
    sides = {label.format(name): len(ids.of(name)) for name in ids.types}
    return {**sides, "ids": ids.preview()}
