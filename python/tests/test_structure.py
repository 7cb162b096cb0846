"""The package's imports run one way, and its modules keep out of each other's private members."""

import ast
import graphlib
from importlib.util import resolve_name
from pathlib import Path

import pytest

import linevec

# Each of these may import only from those before it.
LAYERS = ["_native", "_graph", "_model", "_sklearn", "evaluate", "plot", "distributed", "cli"]
NOT_PRIVATE = {"_replace", "_asdict", "_fields", "_fields_", "_exit"}  # the standard library's

ROOT = Path(linevec.__file__).parent
PATHS = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.rglob("*.py")
}
NODES = {name: list(ast.walk(ast.parse(path.read_bytes()))) for name, path in PATHS.items()}


def imports(module):
    """The (module, name) of each import from the package; name is None for a whole module."""
    package = module if PATHS[module].stem == "__init__" else module.rpartition(".")[0]
    for node in NODES[module]:
        if isinstance(node, ast.ImportFrom):
            home = resolve_name("." * node.level + (node.module or ""), package)
            for name in (alias.name for alias in node.names if alias.name != "__version__"):
                if home in PATHS:
                    yield (f"{home}.{name}", None) if f"{home}.{name}" in PATHS else (home, name)


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in NOT_PRIVATE


def defined(module):
    for node in NODES[module]:
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr


DEFINED = {module: set(defined(module)) for module in PATHS}


def test_imports_run_one_way():
    graph = {module: {home for home, _ in imports(module)} for module in PATHS}
    graphlib.TopologicalSorter(graph).prepare()  # raises on a cycle
    inner = {module: homes for module, homes in graph.items() if module.count(".")}
    del inner["linevec.__main__"]
    layer = {module: LAYERS.index(module.split(".")[1]) for module in inner}
    assert [(a, b) for a, homes in inner.items() for b in homes if layer[b] > layer[a]] == []


@pytest.mark.parametrize("module", PATHS)
def test_no_module_uses_the_private_members_of_another(module):
    used = {name for _, name in imports(module) if name}
    for node in NODES[module]:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") not in ("self", "cls"):
            used.add(node.attr)
    others = set().union(*(names for other, names in DEFINED.items() if other != module))
    assert set(filter(is_private, used & others)) - DEFINED[module] == set()
