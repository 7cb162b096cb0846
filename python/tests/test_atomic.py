"""The atomic writer as Python sees it. Go's own tests cover links, modes and pipes."""

import errno
import os
import signal
import subprocess
import sys

import pytest

from linevec._native import check_writable, output

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX files and signals")


def put(path, data=b"new"):
    with output(path) as file:
        file.write(data)


def run_writer(path, body, **how):
    script = (
        "import os, resource, sys\n"
        "from linevec._native import output\n"
        "with output(sys.argv[1]) as file:\n"
        f"    {body}"
    )
    return subprocess.run([sys.executable, "-c", script, str(path)], check=False, **how)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "out.txt"
    path.write_bytes(b"old")
    return path


def test_replaces_only_on_success(old):
    with pytest.raises(KeyboardInterrupt), output(old) as file:
        file.write(bytes(2**21))
        raise KeyboardInterrupt
    assert old.read_bytes() == b"old"
    assert os.listdir(old.parent) == [old.name]
    put(old)
    assert old.read_bytes() == b"new"
    assert os.listdir(old.parent) == [old.name]


def test_a_kill_leaves_the_old_file(old):
    done = run_writer(old, "file.write(b'half'); file.flush(); os.kill(os.getpid(), 9)")
    assert done.returncode == -signal.SIGKILL
    assert old.read_bytes() == b"old"


def test_running_out_of_room_leaves_the_old_file_and_names_it(old):
    body = "resource.setrlimit(resource.RLIMIT_FSIZE, (2, 2)); file.write(b'ab'); file.write(b'c')"
    done = run_writer(old, body, capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].endswith(f"{os.strerror(errno.EFBIG)}: '{old}'")
    assert old.read_bytes() == b"old"
    assert os.listdir(old.parent) == [old.name]


def test_an_error_about_another_file_keeps_its_name(old):
    with pytest.raises(FileNotFoundError, match="other"), output(old):
        (old.parent / "other").read_bytes()


def test_redirected_stdout_is_appended_to(old):
    with old.open("ab") as file:
        run_writer("/dev/stdout", "file.write(b'new')", stdout=file)
    assert old.read_bytes() == b"oldnew"


def test_check_writable_names_the_path(old):
    with pytest.raises(NotADirectoryError) as caught:
        check_writable(old / "out")
    assert caught.value.filename == str(old / "out")
