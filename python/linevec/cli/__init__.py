"""The `linevec` command. docs/reference/command-line.md is its manual.

The commands import the library lazily, so that each loads only what it uses.
"""

import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import NoReturn
lazy import traceback

from .. import __version__
from . import _embed, _evaluate, _inspect, _reference, _serve, _update
from ._advice import with_flags
from ._common import Parser, UsageError, printable

_BAD_INPUT, _USAGE, _FILE, _MEMORY, _FAULT, _CLOSED_PIPE = 1, 2, 3, 4, 70, 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    previous = signal.signal(signal.SIGTERM, _interrupt)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # ids may be in any script
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _complain(f"warning: {message}")
            status = _run(argv)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except KeyboardInterrupt as stop:
        _complain("interrupted")
        return 128 + int(stop.args[0] if stop.args else signal.SIGINT)
    except BrokenPipeError:
        _silence_stdout()
        return _CLOSED_PIPE
    except UsageError as error:
        return _fail(error, _USAGE)
    except ValueError as error:
        return _fail(error, _BAD_INPUT)
    except OSError as error:
        _silence_stdout()
        place = "" if error.filename is None else f"{error.filename}: "
        return _fail(f"{place}{error.strerror or error}", _FILE)
    except MemoryError as error:
        return _fail(str(error) or "not enough memory", _MEMORY)
    except Exception:
        traceback.print_exc()
        return _FAULT
    finally:
        signal.signal(signal.SIGTERM, previous)


def _run(argv: Sequence[str] | None) -> int:
    parser = Parser(prog="linevec", description="Turn a graph into vectors with LINE.")
    parser.add_argument("--version", action="version", version=f"linevec {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in _embed, _serve, _update, _evaluate, _inspect, _reference:
        module.register(commands)
    try:
        args = parser.parse_args(argv)
    except SystemExit as stop:
        return int(stop.code or 0)
    args.argv = sys.argv[1:] if argv is None else argv
    try:
        args.run(args)
    except ValueError as error:
        raise ValueError(with_flags(error, args)) from None
    return 0


def _interrupt(number: int, _frame: object) -> NoReturn:
    """Stop as on Ctrl-C, which removes temporary files."""
    raise KeyboardInterrupt(number)


def _silence_stdout() -> None:
    """Keep Python from reporting at exit that what is left of the output cannot be written."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _complain(message: str) -> None:
    if sys.stderr:
        print("linevec:", "\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def _fail(error: object, status: int) -> int:
    _complain(f"error: {error}")
    return status
