"""The flags for reading a graph and for training, and the objects that they make.

A flag that is not given is absent from the arguments, so the library's own default applies.
"""

import argparse
import functools
from typing import Any

from ._advice import with_flags
from ._common import Args, Parser, UsageError, at_least
lazy from .._graph.graph import Graph
lazy from .._graph.paths import expand
lazy from .._model.settings import RUNNING, Settings, defaults, paper
lazy from .._native import kind_of

_LAYOUT = (
    "directed",
    "bipartite",
    "source",
    "target",
    "weight",
    "delimiter",
    "header",
    "format",
    "encoding",
)
_TEXT = ("window", "min_count")


def _group(parser: Parser, title: str) -> Any:
    return parser.add_argument_group(title, argument_default=argparse.SUPPRESS)


def add_layout(parser: Parser, title: str, ends: tuple[str, str] = ("source", "target")) -> Any:
    """Add the flags that say how a table is laid out, and return their group."""
    group = _group(parser, title)
    for name, dest in zip(ends, ("source", "target"), strict=True):
        text = f"the {name} column, by name or by position from 0"
        group.add_argument(f"--{name}", dest=dest, type=_column, metavar="COLUMN", help=text)
    group.add_argument(
        "--delimiter", type=_delimiter, metavar="CHAR", help="a character, ::, 'tab' or 'space'"
    )
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether a row names the columns"
    )
    group.add_argument(
        "--input-format", dest="format", choices=("edgelist", "adjlist", "mtx", "line")
    )
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252, if it is not UTF-8")
    return group


def add_edge_layout(parser: Parser) -> Any:
    group = add_layout(parser, "reading edges (by default, worked out from the file)")
    weight = group.add_mutually_exclusive_group()
    weight.add_argument("--weight", type=_column, metavar="COLUMN", help="the weight column")
    weight.add_argument(
        "--unweighted", dest="weight", action="store_const", const=None, help="read no weights"
    )
    return group


def add_graph(parser: Parser) -> None:
    group = add_edge_layout(parser)
    direction = group.add_mutually_exclusive_group()
    direction.add_argument("--directed", action="store_true", help="a b is not b a")
    direction.add_argument(
        "--undirected", dest="directed", action="store_false", help="even if the file says directed"
    )
    group.add_argument(
        "--bipartite",
        action=argparse.BooleanOptionalAction,
        help="keep sources apart from targets, as with users and items",
    )
    add = _group(parser, "reading text").add_argument
    add("--text", action="store_true", help="the input is a corpus: embed its words")
    add("--window", type=at_least(1), metavar="N", help="reach between words (default: 5)")
    add("--min-count", type=at_least(1), metavar="N", help="leave out rarer words (default: 5)")


def add_training(parser: Parser) -> Any:
    group = _group(parser, "training (a pair such as 0.025,0.05 sets the two orders apart)")
    parser.defaults = lambda: {k: v for k, v in defaults().items() if k not in RUNNING}
    add = functools.partial(group.add_argument, type=_value, metavar="N")
    add("--n-components", "-d", "--dimensions", help="the length of a vector")
    add("--order", metavar="1|2|both", help="the proximity to learn")
    add("--n-edge-samples", "--samples", help="for each order, such as 1e8")
    add("--negative", help="negatives for each sample")
    add("--learning-rate", metavar="RATE", help="at the start; or a pair")
    add("--negative-sharing", help="samples that share their negatives")
    add("--depth", help="the reach of sampled neighbours; or a pair")
    add("--smoothing", help="passes of neighbour averaging; or a pair")
    add("--damping", metavar="X", help="of hubs")
    add("--offset", metavar="X", help="taken from every product in training")
    add("--weight-decay", metavar="X", help="how fast samples shrink their vectors")
    group.add_argument(
        "--balance",
        action=argparse.BooleanOptionalAction,
        help="count weights and degrees against those around them",
    )
    add("--random-state", "--seed", type=at_least(0), help="makes the result repeatable")
    group.add_argument("--normalize", action=argparse.BooleanOptionalAction, help="to unit length")
    group.add_argument(
        "--paper", action="store_true", help="the paper's settings, under any flags given"
    )
    return group


def _column(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _delimiter(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(character) != 1 and character != "::":
        raise argparse.ArgumentTypeError(
            f"must be one character, ::, 'tab' or 'space', got {text!r}"
        )
    return character


def _value(text: str) -> object:
    """A number, a word or a pair of them, which Settings then checks."""
    if "," in text:
        return tuple(map(_value, text.split(",")))
    for kind in int, float:
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def given(args: Args, names: tuple[str, ...] = (*_LAYOUT, *_TEXT, "text")) -> dict[str, Any]:
    """Those of the options that are on the command line; by default, those for reading."""
    return {name: getattr(args, name) for name in names if name in args}


def read_graph(paths: str | list[str], args: Args, **unless_given: Any) -> Graph:
    """Read edges, a text or a saved graph. A flag that could have no effect is an error."""
    how = {"n_jobs": args.threads, "verbose": args.verbose}
    if "text" not in args and given(args, _TEXT):
        raise UsageError("--window and --min-count need --text")
    if "text" in args and given(args, _LAYOUT):
        raise UsageError("the flags for reading edges do not apply to --text")
    path, *more = names = expand(paths)
    if more and "text" in args:
        raise UsageError("--text takes one file")
    if not more and kind_of(path) is not None:
        if given(args):
            raise UsageError(f"{path} was saved by linevec, and takes no flags for reading")
        return Graph.load(path)
    if "text" in args:
        return Graph.from_text(path, **given(args, _TEXT), **how)
    return Graph.read(names, **unless_given | given(args, _LAYOUT), **how)


def make_settings(args: Args, **extra: Any) -> Settings:
    """Check the flags for training, which are named after LINE's parameters."""
    values = given(args, tuple(defaults())) | extra | {"n_jobs": args.threads}
    try:
        preset = paper(values.get("order", "both")) if "paper" in args else {}
        return Settings(**preset | values)
    except ValueError as error:
        raise UsageError(with_flags(error, args)) from None
