"""Paths as the library takes them, and its writer of files that appear whole or not at all."""

import contextlib
import io
import os
from collections.abc import Buffer, Iterator
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .calling import call, call_quick

type StrPath = str | os.PathLike[str]


def local_path(path: StrPath) -> str:
    """The name to give the system. Every path that is read, written or compared passes here."""
    name = os.path.expanduser(os.fsdecode(path))
    if "\0" in name:
        raise ValueError(f"a path cannot have a null byte, got {name!r}")
    return name


@contextlib.contextmanager
def c_path(path: StrPath) -> Iterator[bytes]:
    """Yield a path for the library, and word the system's errors about it as Python does."""
    name = local_path(path)
    try:
        yield os.fsencode(name)
    except OSError as error:
        if not error.errno:
            raise
        raise OSError(error.errno, os.strerror(error.errno), name) from None


def kind_of(path: StrPath) -> str | None:
    """Whether a file is a saved "graph", "model" or "checkpoint". A stream is left unread."""
    with c_path(path) as name:
        return call_quick("linevec_file_kind", name, np.zeros(1, np.int64)) or None


def is_stream(path: StrPath) -> bool:
    """Whether path is a pipe, a device or an open descriptor: written in place, never replaced."""
    stream = np.zeros(1, np.int64)
    with c_path(path) as name:
        call_quick("linevec_file_kind", name, stream)
    return bool(stream[0])


def check_writable(path: StrPath) -> None:
    """Raise the OSError that `output` would, before any long work. Leaves nothing behind."""
    with c_path(path) as name:
        call_quick("linevec_output_check", name)


@contextlib.contextmanager
def output(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a file that cannot seek, and that replaces path if the block succeeds."""
    handle = np.zeros(1, np.int64)
    raw = _Output(path, handle)
    try:
        with c_path(path) as name:
            call("linevec_output_open", name, handle)
        file = io.BufferedWriter(raw, 2**20)
        yield file
        file.flush()
        with c_path(path):
            call("linevec_output_commit", handle[0])
    finally:
        raw.close()  # so that what a failure left in the buffer goes nowhere
        if handle[0]:
            call_quick("linevec_result_free", handle[0])


class _Output(io.RawIOBase):
    def __init__(self, path: StrPath, handle: NDArray[np.int64]) -> None:
        self._path, self._handle = path, handle
        self._call = call if is_stream(path) else call_quick  # only a pipe can keep Ctrl-C waiting

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer, /) -> int:
        array = np.frombuffer(data, np.uint8)[: 2**22]
        with c_path(self._path):
            self._call("linevec_output_write", self._handle[0], array, len(array))
        return len(array)
