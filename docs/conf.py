"""Sphinx's settings, for `make docs`.

The source folder is the repository's root, so a link means the same in the site as in the files.
"""

import shutil
from pathlib import Path

import linevec

project, release = "linevec", linevec.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs", "docs/**"]
source_suffix = {".md": "markdown"}

myst_heading_anchors = 4  # spelt as GitHub spells them
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = myst_dmath_allow_digits = False  # so that prices stay text

default_role = "code"
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # the docstrings give types and shapes
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
html_title = f"linevec {release}"
html_show_copyright = False


def add_contents(app, name, source):
    """Give the sidebar a section for each folder, with the pages in the README's order."""
    if name != root_doc:
        return
    readme, sections = source[0], {}
    for page in sorted(
        app.env.found_docs - {root_doc},
        key=lambda page: (len(readme.rpartition(f"]({page}.md)")[0]) or len(readme), page),
    ):
        folder = Path(page).parent.name
        sections.setdefault("Manual" if folder in ("", "docs") else folder.title(), []).append(page)
    for caption, pages in sections.items():
        lines = ["```{toctree}", ":hidden:", f":caption: {caption}", *pages, "```"]
        source[0] += "\n\n" + "\n".join(lines)


def add_index(app, error):
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index)
