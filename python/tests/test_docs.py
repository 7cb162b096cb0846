"""Runs the notebooks, every page's Python and the guides' shell commands in a Jupyter kernel."""

import os
import re
import sys
from pathlib import Path

import jupyter_client
import nbclient
import nbformat
import pytest

import linevec

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
NOTEBOOKS = sorted(ROOT.glob("docs/**/[!.]*/*.ipynb"))
BLOCK = re.compile(r"^( *)```(python|sh)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
STRICT = """
import warnings
for kind in DeprecationWarning, PendingDeprecationWarning, FutureWarning:
    warnings.simplefilter("error", kind)
"""


def blocks(page):
    """The source of a cell for each block that runs. Only a guide makes its commands' input."""
    return [
        code if language == "python" else f"%%script sh -e\n{code}"
        for _, language, code in BLOCK.findall(page.read_text("utf-8"))
        if language == "python" or page.parent.name == "guides"
    ]


def as_notebook(path):
    if path.suffix == ".ipynb":
        return nbformat.read(path, as_version=4)
    return nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, blocks(path))])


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
    # IPython has its own filters for warnings, so the rule on deprecations is set in a cell.
    del env["PYTHONWARNINGS"]
    notebook = as_notebook(path)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(STRICT))
    client = nbclient.NotebookClient(notebook, km=kernel, timeout=300)
    client.execute(cwd=str(folder), env=env, cleanup_kc=True)


@pytest.mark.parametrize(
    "path",
    [*filter(blocks, PAGES), *NOTEBOOKS],
    ids=lambda path: path.relative_to(ROOT).as_posix(),
)
def test_example_runs(path, tmp_path):
    execute(path, tmp_path)


def test_blocks_share_a_kernel_and_a_deprecation_fails(tmp_path):
    page = tmp_path / "page.md"
    first, second = "kind = FutureWarning", "warnings.warn('going ' + 'soon', kind)"
    page.write_text(f"```python\n{first}\n```\n\n- A list\n\n  ```python\n  {second}\n  ```\n")
    with pytest.raises(nbclient.exceptions.CellExecutionError, match="going soon"):
        execute(page, tmp_path)


def test_a_failing_command_fails_its_guide(tmp_path):
    page = tmp_path / "guides" / "page.md"
    page.parent.mkdir()
    page.write_text("```sh\nfalse\ntrue\n```\n")
    with pytest.raises(nbclient.exceptions.CellExecutionError, match="non-zero exit status 1"):
        execute(page, tmp_path)
