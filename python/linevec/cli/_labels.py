"""Reading a file of labels, which is taken as the edges from nodes to labels."""

import os
import re
import shutil
import sys
import tempfile
import warnings
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from . import _options
from ._common import Args, find_written, tell
lazy from .. import _native
lazy from .._graph.graph import Graph, data_of
lazy from .._graph.ids import Ids
lazy from .._graph.peek import peek

# The names of columns, with case and all but letters left out.
_LABEL = re.compile(r"(label|class(es)?|categor(y|ies)|group|community|topic|target|y)(s|id|name)?")
_NODE = re.compile(r"(node|vertex)s?(id|name)?|id")


def read_labels(args: Args, ids: Ids) -> tuple[NDArray[Any], NDArray[Any]]:
    """Pairs of a row and a label's number."""
    if args.labels == "-" or _native.is_stream(args.labels):  # its top is read twice
        with tempfile.TemporaryDirectory(prefix="linevec-") as folder:
            copy = os.path.join(folder, "labels")
            given = sys.stdin.fileno() if args.labels == "-" else _native.local_path(args.labels)
            with open(given, "rb", closefd=args.labels != "-") as stream, open(copy, "wb") as file:
                shutil.copyfileobj(stream, file)
            return _read(copy, args, ids)
    return _read(args.labels, args, ids)


def _read(path: str, args: Args, ids: Ids) -> tuple[NDArray[Any], NDArray[Any]]:
    options = _options.given(args)
    if options.get("format", "edgelist") == "edgelist" and not path.endswith(".adjlist"):
        options |= _columns(path, args, ids)
    how = {"n_jobs": args.threads, "verbose": args.verbose}
    table = data_of(Graph.read(path, bipartite=True, directed=True, weight=None, **options, **how))
    nodes = table.ids.of("source").values
    found = find_written(ids, nodes, args.side)
    if (unknown := nodes[found < 0]).size:
        message = (
            f"{len(unknown):,} of the {len(nodes):,} nodes in {args.labels} have no vector, "
            f"such as {unknown.item(0)!r:.200}"
        )
        if 2 * len(unknown) > len(nodes):
            raise ValueError(f"{message}; --node and --label choose the columns")
        warnings.warn(f"{message}, and are left out", stacklevel=1)
    tell(args, f"read {len(table.ids) - len(nodes):,} distinct labels of {len(nodes):,} nodes")
    rows = found.repeat(np.diff(table.offsets[: len(nodes) + 1]))
    return rows[rows >= 0], table.targets[rows >= 0]


def _columns(path: str, args: Args, ids: Ids) -> dict[str, Any]:
    """The options that choose the two columns: by flag, by name, or as the only one left."""
    top = peek(path, **_options.given(args, ("delimiter", "encoding")), header=True).header or []
    chosen = _options.given(args, ("source", "target"))
    a_row = (find_written(ids, np.array(top, object), args.side) >= 0).any()
    words = [re.sub("[^a-z]", "", name.lower()) for name in top]
    named = {
        role: [at for at, word in enumerate(words) if pattern.fullmatch(word)]
        for role, pattern in (("source", _NODE), ("target", _LABEL))
    }
    # Words can be vertices, so a first row with a known id is a header only if it names both.
    if getattr(args, "header", all(named.values()) or (any(named.values()) and not a_row)):
        free = {role: [at for at in named[role] if not _taken(at, top, chosen)] for role in named}
        chosen = {role: at[0] for role, at in free.items() if len(at) == 1} | chosen
        chosen["header"] = True
    left = [at for at in range(len(top)) if not _taken(at, top, chosen)]
    missing = [role for role in named if role not in chosen]
    if missing and len(left) > len(missing):
        raise ValueError(
            f"{args.labels} has more than two columns ({', '.join(top):.200}). Choose them with "
            "--node and --label, or pass --input-format adjlist if a row lists a node's labels"
        )
    return dict(zip(missing, left, strict=False)) | chosen


def _taken(at: int, top: list[str], chosen: dict[str, Any]) -> bool:
    return any(chosen.get(role) in (at, top[at]) for role in ("source", "target"))
