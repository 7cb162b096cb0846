"""What the library runs on."""

import os

import numpy as np

from .. import __version__
from .calling import call_quick


def _describe() -> dict[str, str]:
    lines = call_quick("linevec_describe").splitlines()
    return dict(line.split(": ", 1) for line in lines)


def kernel() -> str:
    """The kernel that a fit would use now."""
    available = _describe()["kernels"].split()
    wanted = os.environ.get("LINEVEC_KERNEL", "")
    if wanted and wanted.lower() not in available:
        raise ValueError(
            f"LINEVEC_KERNEL must name a kernel that this processor runs ({', '.join(available)}), "
            f"got {wanted!r}"
        )
    return wanted.lower() or available[0]


def kernels() -> list[str]:
    """The kernels that a fit may use, fastest first."""
    return [kernel()] if forced_kernel() else _describe()["kernels"].split()


def forced_kernel() -> bytes:
    """Empty for the fastest. Go checks the name, which spares a small call a second one."""
    return os.fsencode(os.environ.get("LINEVEC_KERNEL", ""))[:15]


def show_config() -> None:
    """Print the versions, the processor, and the kernel in use.

    The environment variable LINEVEC_KERNEL forces any of the kernels listed.
    """
    facts = {"linevec": __version__, "numpy": np.__version__, "kernel": kernel(), **_describe()}
    print("\n".join(f"{name}: {value}" for name, value in facts.items()))
