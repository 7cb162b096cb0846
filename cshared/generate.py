"""Write python/linevec/_native/abi.py from linevec.h. `make generate` runs this.

The header keeps to a small part of C. A declaration outside that part is an error here.
"""

import re
from pathlib import Path

HEADER = Path(__file__).with_name("linevec.h")
OUTPUT = Path(__file__).parents[1] / "python/linevec/_native/abi.py"

PREAMBLE = '''\
# Generated from cshared/linevec.h by `make generate`. Do not edit.
"""The constants, structures and prototypes of linevec.h, which documents them."""

import ctypes
from typing import Any

from .pointers import Struct, buffer
'''

# A C type's names in ctypes and in NumPy.
SCALARS = {
    "char": ("c_char", "uint8"),
    "uint8_t": ("c_uint8", "uint8"),
    "int32_t": ("c_int32", "int32"),
    "int64_t": ("c_int64", "int64"),
    "uint64_t": ("c_uint64", "uint64"),
    "float": ("c_float", "float32"),
    "double": ("c_double", "float64"),
}


def class_name(c_type: str) -> str:
    return c_type.removeprefix("linevec_").title().replace("_", "")


def declared(text: str, scalars: dict[str, tuple[str, str]]) -> list[tuple[str, str]]:
    """The name and the Python type of each thing in a declaration such as `double a, *b, c[2]`."""
    base, declarators = text.split(maxsplit=1)
    found = []
    for declarator in declarators.split(","):
        match = re.fullmatch(r"(\**)(\w+)(?:\[(\w+)\])?", "".join(declarator.split()))
        if not match:
            raise SystemExit(f"{HEADER}: cannot read the declaration {text!r}")
        stars, name, length = match.groups()
        if (base, stars) == ("char", "**"):
            kind = "ctypes.POINTER(ctypes.c_char_p)"
        elif (base, stars) == ("void", "*"):
            kind = "buffer(None)"
        elif base in scalars and stars in ("", "*"):
            kind = f'buffer("{scalars[base][1]}")' if stars else f"ctypes.{scalars[base][0]}"
        elif base.startswith("linevec_") and stars in ("", "*"):
            kind = f"ctypes.POINTER({class_name(base)})" if stars else class_name(base)
        else:
            raise SystemExit(f"{HEADER}: cannot translate the type of {text!r}")
        found.append((name, f"{kind} * {length.removeprefix('LINEVEC_')}" if length else kind))
    return found


def generate(header: str) -> str:
    code = re.sub(r"/\*.*?\*/|\b(?:LINEVEC_CONST|const)\b", "", header, flags=re.S)
    aliases = re.findall(r"^typedef (\w+) (\w+);", code, re.M)
    scalars = SCALARS | {alias: SCALARS[base] for base, alias in aliases}
    lines = [PREAMBLE]

    constant = r"\bLINEVEC_(\w+)(?: = | +\(?)(-?\d+)\)?\s*(?:[,}]|$)"
    for name, value in re.findall(constant, code, re.M):
        lines.append(f"{name} = {value}")

    lines += ["", "# The number and the dtype of each part of a result.", "PARTS = {"]
    for name, c_type in re.findall(r"\bLINEVEC_(\w+) = \d+,?\s*/\* (\w+)(?:\[\d+\])?:", header):
        if c_type in SCALARS:
            lines.append(f'    "{name.lower()}": ({name}, "{SCALARS[c_type][1]}"),')
    lines.append("}")

    for body, name in re.findall(r"^typedef struct \{(.*?)\} (\w+);", code, re.M | re.S):
        lines += ["", "", f"class {class_name(name)}(Struct):", "    _fields_ = ("]
        for member in body.split(";")[:-1]:
            lines += [f'        ("{field}", {kind}),' for field, kind in declared(member, scalars)]
        lines.append("    )")

    lines += ["", "", "# Each function's argtypes. All return an int64_t."]
    lines.append("PROTOTYPES: dict[str, list[Any]] = {")
    prototype = r"^(\w+\W+)(linevec_\w+)\((.*?)\);"
    for result, name, parameters in re.findall(prototype, code, re.M | re.S):
        if scalars.get(result.strip()) != SCALARS["int64_t"]:
            raise SystemExit(f"{HEADER}: {name} must return an int64_t")
        if parameters == "void":
            lines.append(f'    "{name}": [],')
            continue
        lines.append(f'    "{name}": [')
        for parameter in parameters.split(","):
            lines += [f"        {kind},  # {name}" for name, kind in declared(parameter, scalars)]
        lines.append("    ],")
    return "\n".join([*lines, "}", ""])


if __name__ == "__main__":
    OUTPUT.write_text(generate(HEADER.read_text("utf-8")), "utf-8")
