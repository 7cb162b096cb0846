"""What `make wheel` builds. Run with `pytest -m packaging`."""

import os
import platform
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import linevec

pytestmark = pytest.mark.packaging
ROOT = Path(__file__).parents[2]


def built(pattern):
    (path,) = (ROOT / "dist").glob(f"linevec-{linevec.__version__}{pattern}")
    return path


def run(*command, cwd, **env):
    return subprocess.run(
        command, cwd=cwd, env=os.environ | env, capture_output=True, text=True, timeout=300
    )


@pytest.mark.parametrize(("machine", "elf_machine"), [("x86_64", 62), ("aarch64", 183)])
def test_wheel_contents(machine, elf_machine):
    with zipfile.ZipFile(built(f"-py3-none-manylinux*{machine}.whl")) as wheel:
        files = {name: wheel.read(name) for name in wheel.namelist()}
    source = ROOT / "python"
    modules = {path.relative_to(source).as_posix() for path in source.glob("linevec/**/*.py")}
    assert {name for name in files if name.endswith(".py")} == modules
    assert "linevec/py.typed" in files
    assert files["linevec/linevec.h"] == (ROOT / "cshared/linevec.h").read_bytes()
    assert files["linevec/liblinevec.so"][18] == elf_machine
    # Go records the modules that it linked in the library itself.
    lines = files["linevec/liblinevec.so"].split(b"\ndep\t")[1:]
    linked = {line[: line.index(b"\t")] for line in lines}
    assert b"golang.org/x/sys" in linked
    for module in linked:
        assert b"==== %s ====" % module in files["linevec/THIRD_PARTY_LICENSES.txt"]


def test_wheel_works_without_go_or_a_compiler(tmp_path):
    site, wheel = tmp_path / "site", built(f"-*{platform.machine()}.whl")
    (tmp_path / "edges.txt").write_text("a b\nb c\nc a\nc d\n")
    fit = """
import linevec
model = linevec.LINE(8).fit("edges.txt")
print(linevec.__file__, model.embedding_.shape)
"""
    for command, expected in [
        (("-m", "pip", "install", "--no-deps", "--target", site, wheel), "Successfully installed"),
        (("-c", fit), f"{site}/linevec/__init__.py (4, 8)"),
        ((site / "bin/linevec", "--version"), linevec.__version__),
    ]:
        done = run(sys.executable, *command, cwd=tmp_path, PATH="", PYTHONPATH=str(site))
        assert expected in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("env", "advice"),
    [({"PATH": "/nowhere"}, "Install Go 1.26"), ({"CC": "no-such-cc"}, "needs a C compiler")],
)
def test_source_build_says_what_to_install(env, advice, tmp_path):
    done = run(
        sys.executable, "-m", "pip", "wheel", "--no-deps", built(".tar.gz"), cwd=tmp_path, **env
    )
    assert done.returncode != 0
    assert advice in done.stderr
