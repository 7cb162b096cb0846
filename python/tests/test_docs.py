"""Runs the notebooks, and the Python blocks of every page, in a real Jupyter kernel."""

import os
import re
import sys
from pathlib import Path

import pytest

import linevec

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
jupyter_client = pytest.importorskip("jupyter_client")

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
BLOCK = re.compile(r"^( *)```python\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def text(page):
    return page.read_text("utf-8")


def as_notebook(path):
    if path.suffix == ".ipynb":
        return nbformat.read(path, as_version=4)
    cells = [nbformat.v4.new_code_cell(code) for _, code in BLOCK.findall(text(path))]
    return nbformat.v4.new_notebook(cells=cells)


def execute(path, folder):
    # With no folders to search, "python3" is this interpreter and never a user's own kernel.
    specs = jupyter_client.kernelspec.KernelSpecManager(kernel_dirs=[])
    kernel = jupyter_client.AsyncKernelManager(kernel_name="python3", kernel_spec_manager=specs)
    env = {
        **os.environ,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONPATH": str(Path(linevec.__file__).parents[1]),
    }
    env.pop("MPLBACKEND", None)
    client = nbclient.NotebookClient(as_notebook(path), km=kernel, timeout=300)
    client.execute(cwd=str(folder), env=env, cleanup_kc=True)


@pytest.mark.parametrize(
    "path",
    [*(page for page in PAGES if BLOCK.search(text(page))), *ROOT.glob("docs/examples/*.ipynb")],
    ids=lambda path: path.name,
)
def test_example_runs(path, tmp_path):
    execute(path, tmp_path)


def test_blocks_share_a_kernel_and_a_broken_one_fails(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 0\n```\n\n- A list\n\n  ```python\n  1 / x\n  ```\n")
    with pytest.raises(nbclient.exceptions.CellExecutionError, match="ZeroDivisionError"):
        execute(page, tmp_path)


def test_links_between_pages_resolve():
    broken = [
        f"{page.name}: {link}"
        for page in PAGES
        for link in re.findall(r"\]\(([^)#:\s]+)[)#]", re.sub(r"(?s)```.*?```", "", text(page)))
        if not (page.parent / link).exists()
    ]
    assert not broken
