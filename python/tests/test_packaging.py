"""What `make wheel` builds. Run with `pytest -m packaging`."""

import os
import platform
import subprocess
import sys
import venv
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


def test_sdist_works_with_only_its_declared_dependencies(tmp_path):
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    (tmp_path / "edges.csv").write_text("source,target\na,b\nb,c\nc,a\nc,d\n")
    use = """
import sys, linevec
ids, vectors = linevec.read_vectors("vectors.txt")
model = linevec.LINE(8).fit(linevec.Graph.from_edges(ids[1:], ids[:-1]))
linevec.evaluate.node_classification(model, ids, [0, 0, 1, 1], train_shares=0.5)
print(linevec.__file__.startswith(sys.prefix), vectors.shape, model.to_frame().shape)
"""
    pip = sys.executable, "-m", "pip", "--python", python
    for command in [
        (*pip, "install", "--no-compile", built(".tar.gz")),
        (python.with_name("linevec"), "embed", "edges.csv", "-o", "vectors.txt"),
        (python, "-I", "-c", use),
    ]:
        done = run(*command, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
    assert done.stdout == "True (4, 128) (4, 8)\n"


@pytest.mark.parametrize(("processor", "tag"), [("amd64", "x86_64"), ("arm64", "arm64")])
def test_a_macos_wheel_claims_only_its_own_processor(processor, tag):
    show = """
import runpy, setuptools
setuptools.setup = lambda **_: None
wheel = runpy.run_path("setup.py")["AnyPythonWheel"](setuptools.Distribution())
wheel.plat_name, wheel.plat_name_supplied = "macosx-13.0-universal2", True
wheel.root_is_pure = True
print(*wheel.get_tag())
"""
    done = run(ROOT / "build/wheel-tools/bin/python", "-c", show, cwd=ROOT, GOARCH=processor)
    assert done.stdout == f"py3 none macosx_13_0_{tag}\n", done.stderr


@pytest.mark.parametrize(
    ("env", "advice"),
    [({"PATH": "/nowhere"}, "Install Go 1.27"), ({"CC": "no-such-cc"}, "needs a C compiler")],
)
def test_source_build_says_what_to_install(env, advice, tmp_path):
    done = run(
        sys.executable, "-m", "pip", "wheel", "--no-deps", built(".tar.gz"), cwd=tmp_path, **env
    )
    assert done.returncode != 0
    assert advice in done.stderr
