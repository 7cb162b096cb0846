"""Builds the Go library into the package. The metadata is in pyproject.toml."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, PlatformError

SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
ADVICE = "or install a linevec wheel, which needs neither Go nor a compiler"


def go(*args: str) -> str:
    env = {**os.environ, "CGO_ENABLED": "1", "GOWORK": "off"}
    done = subprocess.run(["go", *args], env=env, stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        raise CompileError(f"`go {args[0]}` failed. linevec needs Go 1.27 or later; {ADVICE}")
    return done.stdout.strip()


def check_tools() -> None:
    if not shutil.which("go"):
        raise PlatformError(
            "building linevec needs Go, and `go` is not on PATH. "
            f"Install Go 1.27 or later from https://go.dev/dl/, {ADVICE}"
        )
    compiler = shlex.split(go("env", "CC"), posix=os.name == "posix")[0].strip('"')
    if not shutil.which(compiler):
        raise PlatformError(
            f"building linevec needs a C compiler, and `{compiler}` is not on PATH. Install one "
            "(Debian and Ubuntu: apt install build-essential; macOS: xcode-select --install; "
            f"Windows: MinGW-w64), name another in CC, {ADVICE}"
        )


def notices() -> str:
    """The licences of the Go modules that are linked in, with those of code that they vendor."""
    template = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}\t{{$.Dir}}{{end}}{{end}}"
    texts = {}
    for line in go("list", "-buildvcs=false", "-deps", "-f", template, "./cshared").splitlines():
        module, root, package = line.split("\t")
        inner = Path(package).relative_to(root)
        for folder in (inner, *inner.parents):
            for file in (root / folder).glob("LICENSE*"):
                texts[(module / folder).as_posix()] = file.read_text("utf-8")
    # Go's own licence is the same text, and distributions move that file out of GOROOT.
    texts["The Go runtime and standard library"] = texts["golang.org/x/sys"]
    return "\n".join(f"==== {name} ====\n\n{texts[name]}" for name in sorted(texts))


class BuildGo(build_ext):
    def get_ext_filename(self, fullname: str) -> str:
        return os.path.join(*fullname.split(".")) + SUFFIX

    def run(self) -> None:
        check_tools()
        library = Path(self.get_ext_fullpath("linevec.liblinevec")).resolve()
        flags = ["-buildvcs=false", "-trimpath", "-buildmode=c-shared", "-ldflags=-s -w"]
        go("build", *flags, "-o", str(library), "./cshared")
        library.with_suffix(".h").unlink()  # cgo's own header; linevec.h is the documented one
        if not self.inplace:
            shutil.copy("cshared/linevec.h", library.parent)
            library.with_name("THIRD_PARTY_LICENSES.txt").write_text(notices(), "utf-8")


class AnyPythonWheel(bdist_wheel):
    """The library is loaded by ctypes, so the wheel is not tied to one version of Python."""

    def get_tag(self) -> tuple[str, str, str]:
        platform = super().get_tag()[2]
        if platform.startswith("macosx"):
            # The tag so far is the interpreter's, often universal2. Go builds for one processor.
            machine = go("env", "GOARCH").replace("amd64", "x86_64")
            platform = "_".join([*platform.split("_")[:3], machine])
        return "py3", "none", platform


setup(
    ext_modules=[Extension("linevec.liblinevec", sources=[])],
    cmdclass={"build_ext": BuildGo, "bdist_wheel": AnyPythonWheel},
)
