"""Rules for all the tests, the examples in docstrings among them."""

import os
import sys

import pytest

# The processes that tests start inherit the rule on deprecations from pyproject.toml.
os.environ["PYTHONWARNINGS"] = ",".join(
    f"error::{kind}Warning" for kind in ("Deprecation", "PendingDeprecation", "Future")
)
# Tests run side by side, so an idle thread must not spin on the core that another needs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")


@pytest.fixture(autouse=True)
def _examples_write_to_an_empty_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _without_skips((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _without_skips((yield))


def _without_skips(report):
    """Every test can run on Linux, so there a skip means that something went untested."""
    if report.skipped and sys.platform == "linux" and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"Unexpected skip: {report.longrepr[2]}"
    return report
