"""Errors that name options, with the command's flags in place of Python's keywords."""

import argparse
import shlex
from collections.abc import Sequence
from typing import Any

from ._common import Args, Parser
lazy from .. import _native

_DELIMITERS = {"\t": "tab", " ": "space"}


def with_flags(error: ValueError, args: Args) -> str:
    """The error's message. An option for which the command has no flag keeps its Python name."""
    if not isinstance(error, _native.OptionError):
        return str(error)
    return "".join(p if isinstance(p, str) else _spell(p, args) or p.text for p in error.pieces)


def _spell(mention: _native.Mention, args: Args) -> str:
    if mention.name is not None:
        return next((a.option_strings[0] for a in args.parser.flags(mention.name)), "")
    words = [word for setting in mention.settings for word in _words(args.parser, *setting)]
    if not mention.call:
        return shlex.join(words)
    kept = _without(args.argv, args.parser, [name for name, _ in mention.settings])
    end = kept.index("--") if "--" in kept else len(kept)
    return shlex.join(["linevec", *kept[:end], *words, *kept[end:]])


def _words(parser: Parser, name: str, value: Any) -> list[str]:
    """What gives an option that value on the command line."""
    actions = parser.flags(name)
    for action in actions:
        if isinstance(action, argparse.BooleanOptionalAction):
            return [action.option_strings[not value]]
        if action.nargs == 0 and action.const is value:
            return [action.option_strings[0]]
    for action in actions:
        if action.nargs != 0 and value is not None:
            flag = action.option_strings[0]
            text = str(_DELIMITERS.get(value, value) if name == "delimiter" else value)
            if text.startswith("-"):
                return [f"{flag}={text}"]
            return [flag] if value is ... else [flag, text]
    return []


def _without(argv: Sequence[str], parser: Parser, names: Sequence[str]) -> list[str]:
    """The command's words, less the flags of those options."""
    actions = {flag: a for name in names for a in parser.flags(name) for flag in a.option_strings}
    kept, words = [], iter(argv)
    for word in words:
        flag, joined, _ = word.partition("=")
        if flag not in actions:
            kept.append(word)
        elif actions[flag].nargs != 0 and not joined:
            next(words, None)
    return kept
