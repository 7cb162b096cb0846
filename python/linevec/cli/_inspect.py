"""linevec similar and linevec info."""

import json
import math
import os
from typing import Any

lazy import numpy as np

from . import _options
from ._common import (
    Args,
    UsageError,
    add_command,
    add_threads,
    at_least,
    check_paths,
    find_written,
    load_embedding,
    printable,
)
lazy from .. import _native
lazy from .._graph.data import GraphData, Relation
lazy from .._graph.graph import Graph, data_of
lazy from .._graph.ids import SIDES, Ids
lazy from .._model.model import Model
lazy from .._model.settings import parameters
lazy from .._model.similar import most_similar
lazy from .._native import show_config


def register(commands: Any) -> None:
    parser = add_command(commands, "similar", similar)
    add_threads(parser)
    add = parser.add_argument
    add("vectors", help="a file of vectors, or a saved model")
    add("ids", nargs="+", metavar="id", help="put -- before ids that start with a dash")
    add("-k", type=at_least(1), default=10, help="results for each id (default: 10)")
    add("--side", metavar="TYPE", help="the ids' type, such as source or target")

    parser = add_command(commands, "info", info)
    add_threads(parser)
    parser.add_argument(
        "file", nargs="?", help="edges, vectors, a checkpoint, or a saved graph or model"
    )
    _options.add_graph(parser)


def similar(args: Args) -> None:
    """Print the nearest vertices by cosine: query, id and score, split by tabs."""
    check_paths([args.vectors])
    ids, vectors = load_embedding(args.vectors, args)
    rows = find_written(ids, np.array(args.ids, object), args.side)
    if rows.min() < 0:
        raise ValueError(f"{args.vectors}: {ids.explain(args.ids[rows.argmin()], args.side)}")
    found = most_similar(ids, vectors, ids.values[rows], args.k, args.side, args.threads)
    for query, nearest, scores in zip(args.ids, *found, strict=True):
        for id_, score in zip(nearest.tolist(), scores.tolist(), strict=True):
            if math.isfinite(score):
                print(printable(query), printable(id_), f"{score:.4f}", sep="\t")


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
        model = Model.load(path)
        return _graph_facts(model.graph) | {"kind": kind} | parameters(model.options)
    if kind == "checkpoint":
        return _checkpoint_facts(path)
    complaint, regular = "", os.path.isfile(_native.local_path(path))  # a pipe is read once
    if kind is None and regular and not _options.given(args):
        try:
            ids, vectors = load_embedding(path, args)
            if vectors.shape[1] > 1:  # an edge list can pass for vectors of one value
                size = {"vectors": len(ids), "n_components": vectors.shape[1]}
                return {"kind": "vectors"} | size | _id_facts(ids)
        except (ValueError, MemoryError) as error:
            complaint = f". As vectors: {str(error).removeprefix(f'{path}: ')}"
    try:
        return _graph_facts(_options.read_graph(path, args))
    except ValueError as error:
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
