"""Files that appear whole or not at all."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

StrPath = str | os.PathLike[str]

# These name whatever a descriptor is open on, which a shell may be appending to.
_DESCRIPTOR = re.compile(r"/dev/std(out|err)|/(dev|proc/\w+)/fd/\d+")


def is_stream(path: StrPath) -> bool:
    """Whether path is a pipe, a device or an open descriptor: written in place, never replaced."""
    if _DESCRIPTOR.fullmatch(os.path.abspath(path)):
        return True
    return os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path))


def check_writable(path: StrPath) -> None:
    """Raise the OSError that `atomic_path` would, before any long work. Leaves nothing behind."""
    path = os.path.expanduser(path)
    if is_stream(path):
        _check_access(path)
    else:
        with _errors_name(path):
            _create_beside(_destination(path)).unlink()


@contextlib.contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield an empty file with path's suffix, which replaces path if the block succeeds.

    A symbolic link is followed, and an existing file's permissions are kept. Whoever has the old
    file open or mapped keeps its contents. A stream is yielded itself: open it for appending.
    """
    path = os.path.expanduser(path)
    if is_stream(path):
        with _errors_name(path, only=path):
            yield Path(path)
        return
    with _errors_name(path):
        destination = _destination(path)
        temporary = _create_beside(destination)
    try:
        with _errors_name(path, only=temporary):
            yield temporary
            with open(temporary, "ab") as file:
                os.fsync(file.fileno())  # some file systems report a full disk only now
            os.replace(temporary, destination)
    finally:
        temporary.unlink(missing_ok=True)


def _error(code: int, path: StrPath) -> OSError:
    return OSError(code, os.strerror(code), os.fspath(path))


@contextlib.contextmanager
def _errors_name(path: StrPath, only: StrPath | None = None) -> Iterator[None]:
    """Make errors name the caller's path. With `only`, leave those about other files alone."""
    try:
        yield
    except OSError as error:
        ours = only is None or error.filename in (None, only, os.fspath(only))
        if error.errno and ours:
            raise _error(error.errno, path) from None
        raise


def _check_access(path: StrPath) -> None:
    os.stat(path)
    if not os.access(path, os.W_OK):
        raise _error(errno.EACCES, path)


def _destination(path: StrPath) -> Path:
    name = os.fspath(path)
    if not name:
        raise _error(errno.ENOENT, path)
    if os.path.isdir(name) or not os.path.basename(name):
        raise _error(errno.EISDIR, path)
    with contextlib.suppress(FileNotFoundError):
        _check_access(name)  # renaming would get round a read-only file
    return Path(os.path.realpath(name))


def _create_beside(destination: Path) -> Path:
    temporary = destination.with_name(f".linevec-{os.urandom(6).hex()}{destination.suffix[:16]}")
    if not destination.exists():
        temporary.touch(exist_ok=False)
        return temporary
    old = destination.stat()
    temporary.touch(0o600, exist_ok=False)
    # Not every user may give a file away, and not every file system has modes.
    if hasattr(os, "chown"):
        for owner in ((-1, old.st_gid), (old.st_uid, -1)):
            with contextlib.suppress(OSError):
                os.chown(temporary, *owner)
    with contextlib.suppress(OSError):
        temporary.chmod(stat.S_IMODE(old.st_mode))
    return temporary
