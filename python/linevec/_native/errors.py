"""From the library's failures to Python's exceptions."""

import json
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import abi


class Mention(NamedTuple):
    """Words of a message that name one option, or settings, or a whole call with settings."""

    text: str
    name: str | None = None
    settings: Sequence[tuple[str, Any]] = ()  # a value of ... is for the user to choose
    call: bool = False

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, name: str) -> Mention:
        """An option by its name alone."""
        return cls(name, name)


class OptionError(ValueError):
    """A ValueError that keeps the options it names as data, for the command line to respell."""

    def __init__(self, *pieces: str | Mention) -> None:
        super().__init__("".join(map(str, pieces)))
        self.pieces = pieces


def exception(status: int, block: abi.Call) -> Exception:
    message = block.message.decode()
    if status == abi.IO:
        if not block.os_error:
            return OSError(message)
        if sys.platform == "win32":  # Python derives errno from the fourth argument
            return OSError(0, message, None, block.os_error)
        return OSError(block.os_error, message)
    if status == abi.INVALID:
        return _with_mentions(block) if block.mentions else ValueError(message)
    return MemoryError(message) if status == abi.MEMORY else RuntimeError(message)


def _with_mentions(block: abi.Call) -> OptionError:
    pieces: list[str | Mention] = []
    text, at = block.message, 0
    for found in sorted(json.loads(block.mentions), key=lambda found: found["start"]):
        start, end = found["start"], found["end"]
        settings = [
            (s["name"], ... if s["value"] == {} else s["value"]) for s in found.get("settings", ())
        ]
        mention = Mention(text[start:end].decode(), found.get("name"), settings, "call" in found)
        pieces += text[at:start].decode(), mention
        at = end
    return OptionError(*pieces, text[at:].decode())
