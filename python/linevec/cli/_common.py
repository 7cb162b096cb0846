"""What the commands share: strict parsing, checks of paths, and messages."""

import argparse
import os
import re
import stat
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

lazy import numpy as np
lazy from numpy.typing import NDArray

lazy from .._graph.id_list import other_spelling
lazy from .._graph.ids import Ids
lazy from .._graph.paths import expand
lazy from .._model import model_file
lazy from .._model.vectors import load_vectors
lazy from .._native import check_writable, is_stream, kind_of, local_path

Args = argparse.Namespace


class UsageError(Exception):
    """The command line is wrong, whatever the files hold."""


class Parser(argparse.ArgumentParser):
    """A parser that takes a flag only in full, and whose errors are one line."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.defaults: Callable[[], dict[str, Any]] = dict  # the library's, asked for by --help

    def _get_option_tuples(self, option_string: str) -> list[Any]:
        # allow_abbrev=False would still read -output as -o utput.
        return []

    def flags(self, dest: str) -> list[argparse.Action]:
        """The flags that set an option."""
        return [action for action in self._actions if action.option_strings and action.dest == dest]

    def format_help(self, *args: Any, **kwargs: Any) -> str:
        for name, value in self.defaults().items():
            for action in self.flags(name):
                action.help = f"{action.help} (default: {value})"
        return super().format_help(*args, **kwargs)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see {self.prog} --help)")

    def parse_known_args(self, *args: Any, **kwargs: Any) -> Any:
        """Refuse leftovers here, so that the error points to the right command's help."""
        parsed, unknown = super().parse_known_args(*args, **kwargs)
        if unknown:
            self.error(f"unrecognized arguments: {' '.join(unknown)}")
        return parsed, unknown


def add_command(commands: Any, name: str, run: Callable[[Args], None]) -> Parser:
    """Add a command, described by its function's docstring, with the flags that all have."""
    parser: Parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__)
    parser.set_defaults(run=run, parser=parser, verbose="auto")
    shown = parser.add_mutually_exclusive_group()
    for flags, verbose, text in (
        (["-q", "--quiet"], False, "print nothing on stderr but errors and warnings"),
        (["--progress"], True, "draw progress bars even where stderr is not a terminal"),
    ):
        shown.add_argument(
            *flags, dest="verbose", action="store_const", const=verbose, default="auto", help=text
        )
    return parser


def add_threads(parser: Parser) -> None:
    text = "threads, which never change the result (default: every usable core)"
    parser.add_argument("-j", "--threads", "--n-jobs", type=jobs, metavar="N", help=text)


def at_least(least: int) -> Callable[[str], int]:
    """The type of a flag that takes a count."""

    def integer(text: str) -> int:
        if not least <= int(text) < 2**63:
            raise argparse.ArgumentTypeError(f"must be from {least} to 2**63 - 1, got {text}")
        return int(text)

    return integer


def jobs(text: str) -> int:
    """Threads beyond the cores only slow a job down, and scripts ask for 40."""
    count = int(text)
    if count == 0:
        raise argparse.ArgumentTypeError("must be positive, or -1 for every core, got 0")
    return min(count, os.cpu_count() or count)


def output_path(text: str) -> str:
    return "/dev/stdout" if text == "-" else text


def check_paths(inputs: Sequence[str | None], outputs: Sequence[str | None] = ()) -> None:
    """Fail before any work if an input is missing, or an output is unwritable or taken."""
    if inputs.count("-") > 1:
        raise UsageError("only one input can be -, the standard input")
    names = [name for path in inputs if path is not None for name in expand(path)]
    taken = {_identity(name): f"the input {name}" for name in names}
    for path in outputs:
        if path is None:
            continue
        check_writable(path)
        name = local_path(path)  # the very name that the writer will use
        identity = _identity(name) if os.path.exists(name) else os.path.realpath(name)
        if identity is not None and identity in taken:
            raise UsageError(f"the output {path} would overwrite {taken[identity]}")
        taken[identity] = f"the other output, {path}"


def _identity(path: str) -> object:
    """What all the names of a file share. None for a device, which anything may use."""
    status = os.fstat(0) if path == "-" else os.stat(path)
    return None if stat.S_ISCHR(status.st_mode) else (status.st_dev, status.st_ino)


def printable(value: object) -> str:
    """Escape what would break a line of output, or drive a terminal."""
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", lambda c: ascii(c[0])[1:-1], str(value))


def tell(args: Args, message: str) -> None:
    """Report a finished step on stderr."""
    if args.verbose and sys.stderr:
        print(printable(message), file=sys.stderr, flush=True)


def tell_written(args: Args, what: str, path: str) -> None:
    if not is_stream(path):
        tell(args, f"wrote {what} to {path}")


def find_written(ids: Ids, wanted: NDArray[Any], side: str | None = None) -> NDArray[Any]:
    """The rows of ids from another file or the command line, where 7 and "7" look the same."""
    rows = ids.find(wanted, side).copy()
    missing = np.flatnonzero(rows < 0)
    twins = [(other_spelling(id_), id_) for id_ in wanted[missing].tolist()]
    if twins:
        spelled = [
            twin if twin is not None and str(twin) == str(id_) else id_ for twin, id_ in twins
        ]
        rows[missing] = ids.find(spelled, side)
    return rows


def load_embedding(path: str, args: Args) -> tuple[Ids, NDArray[Any]]:
    """The ids and vectors of a saved model, or of a file of vectors."""
    if kind_of(path) == "model":
        model = model_file.load(path)
        return model.ids, model.embedding
    return load_vectors(path, n_jobs=args.threads, verbose=args.verbose)
