"""Markdown, printed as it comes and saved as OUT/PART.md."""

import contextlib
import io
import platform
from argparse import Namespace
from collections.abc import Iterable, Mapping
from importlib import metadata
from typing import Any

import numpy as np

import linevec

_PACKAGES = ("scipy", "scikit-learn", "pandas", "pyarrow")


def config() -> dict[str, str]:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        linevec.show_config()
    return dict(line.split(": ", 1) for line in printed.getvalue().splitlines())


def figure(value: float) -> str:
    """Three significant digits or more, and no exponent."""
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return np.format_float_positional(value, 3, unique=False, fractional=False, trim="-")


def spread(values: Iterable[float], centre: Any = np.median) -> str:
    """The median, and the range if there are several values."""
    values = list(values)
    extent = f" ({figure(min(values))}–{figure(max(values))})" * (len(values) > 1)
    return figure(centre(values)) + extent


def verdict(target: str, met: bool) -> str:
    return f"{target}: {'met' if met else '**missed**'}"


class Report:
    def __init__(self, args: Namespace) -> None:
        self.path = args.out / f"{args.part}.md"
        self.path.write_text("")
        facts = {**config(), "python": platform.python_version(), "system": platform.platform()}
        for package in _PACKAGES:
            facts[package] = metadata.version(package)
        self.say(f"# {args.part}")
        self.say("; ".join(f"{name}: {value}" for name, value in facts.items()) + ".")
        if "avx512" not in facts["kernels"]:
            self.say("This processor has no AVX-512.")
        self.say(
            f"Runs: {args.runs}, alternating between methods. Threads: {args.threads}. "
            f"Size: {args.size:g}. Times are medians and scores are means, with their ranges."
        )

    def say(self, text: str, end: str = "\n\n") -> None:
        print(text, end=end, flush=True)
        with self.path.open("a", encoding="utf-8") as file:
            file.write(text + end)

    def skip(self, what: str, why: str) -> None:
        self.say(f"Skipped {what}: {why}.")

    def table(self, title: str, rows: Iterable[Mapping[str, Any]]) -> None:
        """Print each row when it is ready. The first gives the columns."""
        columns: list[str] = []
        for row in rows:
            if not columns:
                columns = list(row)
                self.say(f"## {title}")
                self._line(columns)
                self._line(["---"] * len(columns))
            self._line(row.get(column, "") for column in columns)
        if columns:
            self.say("", end="\n")

    def _line(self, cells: Iterable[Any]) -> None:
        texts = (figure(c) if isinstance(c, (float, np.floating)) else str(c) for c in cells)
        self.say("| " + " | ".join(text.replace("|", r"\|") for text in texts) + " |", end="\n")

    @contextlib.contextmanager
    def plot(self, name: str, panels: int) -> Any:
        """A row of axes, saved beside the report."""
        from matplotlib.figure import Figure

        drawing = Figure(figsize=(5 * panels, 4), layout="constrained")
        yield drawing.subplots(1, panels, squeeze=False)[0]
        drawing.savefig(self.path.with_name(f"{name}.png"), dpi=110)
        self.say(f"![{name}]({name}.png)")
