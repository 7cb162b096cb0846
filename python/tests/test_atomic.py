import errno
import os
import signal
import stat
import subprocess
import sys
import threading

import pytest

from linevec._native.atomic import atomic_path, check_writable

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX files and signals")


def put(path, data=b"new"):
    with atomic_path(path) as temporary, open(temporary, "ab") as file:
        file.write(data)


def run_writer(path, body, **how):
    script = (
        "import os, resource, sys\n"
        "from linevec._atomic import atomic_path\n"
        "with atomic_path(sys.argv[1]) as temporary, open(temporary, 'ab', 0) as file:\n"
        f"    {body}"
    )
    return subprocess.run([sys.executable, "-c", script, str(path)], check=False, **how)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "out.txt"
    path.write_bytes(b"old")
    return path


def test_replaces_only_on_success(old):
    with pytest.raises(KeyboardInterrupt), atomic_path(old) as temporary:
        temporary.write_bytes(b"half")
        raise KeyboardInterrupt
    assert old.read_bytes() == b"old"
    assert os.listdir(old.parent) == [old.name]
    put(old)
    assert old.read_bytes() == b"new"
    assert os.listdir(old.parent) == [old.name]


def test_a_kill_leaves_the_old_file(old):
    done = run_writer(old, "file.write(b'half'); os.kill(os.getpid(), 9)")
    assert done.returncode == -signal.SIGKILL
    assert old.read_bytes() == b"old"


def test_running_out_of_room_leaves_the_old_file_and_names_it(old):
    body = "resource.setrlimit(resource.RLIMIT_FSIZE, (2, 2)); file.write(b'ab'); file.write(b'c')"
    done = run_writer(old, body, capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].endswith(f"{os.strerror(errno.EFBIG)}: '{old}'")
    assert old.read_bytes() == b"old"
    assert os.listdir(old.parent) == [old.name]


def test_an_error_about_another_file_keeps_its_name(old):
    with pytest.raises(FileNotFoundError, match="other"), atomic_path(old):
        (old.parent / "other").read_bytes()


def test_permissions_are_kept_or_follow_the_umask(old):
    old.chmod(0o604)
    before = os.umask(0o027)
    try:
        put(old)
        put(old.with_name("fresh"))
    finally:
        os.umask(before)
    assert stat.S_IMODE(old.stat().st_mode) == 0o604
    assert stat.S_IMODE(old.with_name("fresh").stat().st_mode) == 0o640


@pytest.mark.parametrize("target", ["out.txt", "missing.txt"])
def test_follows_a_link(old, target):
    link = old.with_name("link")
    link.symlink_to(target)
    put(link)
    assert link.is_symlink()
    assert old.with_name(target).read_bytes() == b"new"


def test_the_longest_name(tmp_path):
    put(tmp_path / ("x" * 255))
    assert (tmp_path / ("x" * 255)).read_bytes() == b"new"


def test_a_fifo_is_written_in_place(tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    check_writable(fifo)  # with no reader yet, opening it would block
    writer = threading.Thread(target=put, args=(fifo,), daemon=True)
    writer.start()
    assert fifo.read_bytes() == b"new"
    writer.join()
    assert fifo.is_fifo()


def test_redirected_stdout_is_appended_to(old):
    with old.open("ab") as file:
        run_writer("/dev/stdout", "file.write(b'new')", stdout=file)
    assert old.read_bytes() == b"oldnew"


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("missing/out", FileNotFoundError),
        ("out.txt/out", NotADirectoryError),
        (".", IsADirectoryError),
        ("folder/", IsADirectoryError),
        ("x" * 300, OSError),
    ],
)
def test_check_writable_names_the_path(old, name, error):
    path = f"{old.parent}/{name}"
    with pytest.raises(error) as caught:
        check_writable(path)
    assert caught.value.filename == path


def test_check_writable_leaves_nothing(tmp_path):
    check_writable(tmp_path / "out")
    assert os.listdir(tmp_path) == []
