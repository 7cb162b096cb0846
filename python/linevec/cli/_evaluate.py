"""linevec evaluate, the only command that imports scikit-learn."""

import argparse
import re
import warnings
from typing import Any

lazy import numpy as np
lazy from numpy.typing import NDArray

from . import _options
from ._common import (
    Args,
    add_command,
    add_threads,
    at_least,
    check_paths,
    find_written,
    load_embedding,
    printable,
    tell,
)
lazy from .._graph.graph import Graph, data_of
lazy from .._graph.ids import Ids
lazy from .._model.fit import train
lazy from ..evaluate import link_prediction, node_classification, split_edges, word_analogies

_VECTORS = "a file of vectors, or a saved model"


def register(commands: Any) -> None:
    text = "Measure the quality of vectors, and print a table split by tabs."
    parser = commands.add_parser("evaluate", help=text, description=text)
    measures = parser.add_subparsers(title="measures", metavar="MEASURE", required=True)

    parser = add_command(measures, "labels", labels)
    add_threads(parser)
    add = parser.add_argument
    add("vectors", help=_VECTORS)
    add("labels", help="rows of a node and a label; repeat a node for each of its labels")
    add(
        "--train-shares",
        type=lambda text: list(map(_share, text.split(","))),
        default=[0.1, 0.5, 0.9],
        metavar="SHARES",
        help="of the nodes, to train on (default: 0.1,0.5,0.9)",
    )
    add("--repeats", type=at_least(1), default=5, metavar="N", help="splits (default: 5)")
    add("--side", metavar="TYPE", help="the nodes' type, such as source or target")
    add("--seed", type=at_least(0), default=0, metavar="N", help="of the splits (default: 0)")
    _options.add_layout(parser, "reading labels", ("node", "label"))

    parser = add_command(measures, "links", links)
    add_threads(parser)
    add = parser.add_argument
    add("input", help="edges, a saved graph or a text; - is standard input")
    add("--test-share", type=_share, default=0.1, metavar="SHARE", help="held out (default: 0.1)")
    add("-k", type=at_least(1), default=10, help="of precision@k (default: 10)")
    _options.add_graph(parser)
    _options.add_training(parser)

    parser = add_command(measures, "analogies", analogies)
    add_threads(parser)
    add = parser.add_argument
    add("vectors", help=_VECTORS)
    add("questions", help="four words a line, as in word2vec's questions-words.txt")
    add("--max-words", type=at_least(1), metavar="N", help="use only the first N words")


def labels(args: Args) -> None:
    """Classify nodes from their vectors: Micro-F1 and Macro-F1."""
    check_paths([args.vectors, args.labels])
    ids, vectors = load_embedding(args.vectors, args)
    rows, classes = _read_labels(args, ids)

    scores = node_classification(
        (ids, vectors),
        ids.values[rows],
        classes,
        train_shares=args.train_shares,
        n_repeats=args.repeats,
        side=args.side,
        n_jobs=args.threads,
        random_state=args.seed % 2**32,
    )
    _show(scores)


def _read_labels(args: Args, ids: Ids) -> tuple[NDArray[Any], NDArray[Any]]:
    """Pairs of a row and a label's number. The file is read as a bipartite graph's edges."""
    options = _options.given(args) | {"n_jobs": args.threads, "verbose": args.verbose}
    table = data_of(Graph.read(args.labels, bipartite=True, directed=True, weight=None, **options))
    if "; unused: " in table.layout and "target" not in args:
        raise ValueError(
            f"{args.labels} has more than two columns ({table.layout}). Choose one with --label, "
            "or pass --input-format adjlist if a row lists all of a node's labels"
        )
    if "source" not in args and re.search(
        r'(?i); source: "(label|class|category)s?"', table.layout
    ):
        raise ValueError(
            f"{args.labels} has its labels first; --node and --label choose the columns"
        )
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


def links(args: Args) -> None:
    """Hold out edges, train on the rest, and predict them: AUC and precision@k."""
    seed = getattr(args, "random_state", 0)
    settings = _options.make_settings(args, random_state=seed)
    check_paths([args.input])
    graph = _options.read_graph(args.input, args)
    tell(args, f"read {graph!r}")

    kept, held = split_edges(graph, args.test_share, random_state=seed % 2**32)
    tell(args, f"held out {len(held):,} edges")
    model = train(kept, settings)
    _show(
        link_prediction(model, kept, held, k=args.k, n_jobs=args.threads, random_state=seed % 2**32)
    )


def analogies(args: Args) -> None:
    """Answer word analogies: the accuracy in each section."""
    check_paths([args.vectors, args.questions])
    embedding = load_embedding(args.vectors, args)

    _show(word_analogies(embedding, args.questions, max_words=args.max_words))


def _share(text: str) -> float:
    try:
        if 0 < float(text) < 1:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"a share is above 0 and below 1, got {text!r}")


def _show(table: Any) -> None:
    print(table.index.name, *table.columns, sep="\t")
    for name, *values in table.itertuples():
        cells = (f"{value:.4f}" if isinstance(value, float) else value for value in values)
        print(printable(name), *cells, sep="\t")
