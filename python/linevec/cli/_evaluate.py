"""linevec evaluate, the only command that imports scikit-learn."""

from typing import Any

from . import _options, _relations, _splits
from ._common import (
    Args,
    add_command,
    add_threads,
    at_least,
    check_paths,
    load_embedding,
    printable,
    tell,
)
from ._labels import read_labels
lazy from .._model.fit import train
lazy from ..evaluate import link_prediction, node_classification, word_analogies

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
        type=lambda text: list(map(_splits.share, text.split(","))),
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
    add("input", nargs="*", help="edges, a saved graph or a text; - is standard input")
    add(
        "-k",
        type=lambda text: list(map(at_least(1), text.split(","))),
        default=10,
        help="the lengths of the lists to score, such as 5,20 (default: 10)",
    )
    _splits.add_flags(parser)
    _options.add_graph(parser)
    _relations.add_flags(parser)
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
    rows, classes = read_labels(args, ids)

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


def links(args: Args) -> None:
    """Hold out edges, train on the rest, and predict them: AUC, precision, recall and NDCG."""
    seed = getattr(args, "random_state", 0)
    settings = _options.make_settings(args, random_state=seed)
    kept, held = _splits.split(args, seed % 2**32)
    if held.empty:
        raise ValueError(
            "none of the later edges is new and joins two vertices of the earlier ones"
        )
    tell(args, f"held out {len(held):,} edges")
    how = {"relation": args.relation, "n_jobs": args.threads, "random_state": seed % 2**32}
    _show(link_prediction(train(kept, settings), kept, held, k=args.k, **how))


def analogies(args: Args) -> None:
    """Answer word analogies: the accuracy in each section."""
    check_paths([args.vectors, args.questions])
    embedding = load_embedding(args.vectors, args)

    _show(word_analogies(embedding, args.questions, max_words=args.max_words, n_jobs=args.threads))


def _show(table: Any) -> None:
    print(table.index.name, *table.columns, sep="\t")
    for name, *values in table.itertuples():
        cells = (f"{value:.4f}" if isinstance(value, float) else value for value in values)
        print(printable(name), *cells, sep="\t")
