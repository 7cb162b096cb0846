"""Runs linevec and its peers, each in a process of its own, and measures it."""

import json
import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import normalize

import linevec

from . import programs
from .graphs import Files
from .measure import LINEVEC, measured, reference_line
from .programs import WIDTH, Job
from .report import Report

PEERS = ["reference", "deepwalk", "prone", "pycleora", "grape"]
# The package that each needs in --peers-python.
_PACKAGES = {
    "prone": "networkx",
    "deepwalk": "gensim",
    "skip_gram": "gensim",
    "pycleora": "pycleora",
    "grape": "ensmallen",
    "als": "implicit",
}


class Result(NamedTuple):
    ids: Any
    vectors: Any
    training: float  # seconds
    samples: int
    whole: float  # seconds from the start of the process to its end
    peak: float  # MB

    def by_number(self, files: Files) -> Any:
        """The vectors in the order of the graph's rows."""
        placed = np.zeros((files.vertices, self.vectors.shape[1]), np.float32)
        placed[self.ids.astype(np.int64)] = self.vectors
        return placed


def available(
    args: Namespace, report: Report, names: Iterable[str]
) -> dict[str, Callable[..., Result]]:
    """For each named method that is present, a function of Files and a seed."""
    found = {}
    for name in names:
        method = _find(args, name)
        if isinstance(method, str):
            report.skip(name, method)
        else:
            found[name] = method
    return found


def _find(args: Namespace, name: str) -> Callable[..., Result] | str:
    """The method, or what it lacks."""
    # -I keeps this checkout, which may be on PYTHONPATH, out of another Python.
    match name:
        case "linevec":
            return partial(_program, args, [sys.executable, "-P"], name)
        case "command line":
            return partial(_command_line, args)
        case "released" if args.released:
            return partial(_program, args, [args.released, "-I"], "linevec")
        case "released":
            return "no --released"
        case "reference" if args.reference and (args.reference / "line").is_file():
            return partial(_reference, args)
        case "reference":
            return "no `line` under --reference"
        case "prone" if not (args.prone and (args.prone / "proNE.py").is_file()):
            return "no proNE.py under --prone"
    python = [args.peers_python or sys.executable, "-I"]
    look = f"import importlib.util as u; raise SystemExit(not u.find_spec({_PACKAGES[name]!r}))"
    if subprocess.run([*python, "-c", look]).returncode:
        return f"no {_PACKAGES[name]} in --peers-python"
    script = {"script": str(args.prone / "proNE.py")} if name == "prone" else {}
    return partial(_program, args, python, name, **script)


def _program(
    args: Namespace, python: list[Any], name: str, files: Files, seed: int, **options: Any
) -> Result:
    libraries = "OMP", "OPENBLAS", "MKL", "RAYON"
    env = os.environ | {f"{library}_NUM_THREADS": str(args.threads) for library in libraries}
    with tempfile.TemporaryDirectory(dir=args.cache) as folder:
        output = f"{folder}/vectors.npz"
        job = Job(str(files.edges), files.vertices, output, args.threads, seed, options)
        command = [*python, programs.__file__, name, json.dumps(job._asdict())]
        printed, whole, peak = measured(subprocess.check_output, command, env=env)
        with np.load(output) as saved:
            facts = json.loads(printed.splitlines()[-1])
            return Result(saved["ids"], saved["vectors"], *facts, whole, peak)


def _command_line(args: Namespace, files: Files, seed: int) -> Result:
    output = args.cache / "vectors.npz"
    flags = "-o", output, "--quiet", f"--seed={seed}", f"--threads={args.threads}"
    _, whole, peak = measured(subprocess.check_call, [*LINEVEC, "embed", files.edges, *flags])
    return Result(*linevec.read_vectors(output), np.nan, 0, whole, peak)


def reference_samples(vertices: int, size: float) -> int:
    """Enough for each order to converge, in the whole millions that the reference takes."""
    return 10**6 * max(round(size * max(20, vertices / 1000)), 1)


def _reference(args: Namespace, files: Files, seed: int) -> Result:
    """Both orders at half the width, in unit halves. The program takes no seed."""
    samples, output = reference_samples(files.vertices, args.size), args.cache / "reference.bin"
    flags = {"size": WIDTH // 2, "samples": samples // 10**6, "threads": args.threads, "binary": 1}
    flags |= {"train": files.entries, "output": output}
    halves, costs = [], []
    for order in 1, 2:
        costs.append(measured(reference_line, args.reference / "line", order=order, **flags))
        ids, vectors = linevec.read_vectors(output)
        halves.append(normalize(vectors))
    training, whole, peaks = np.transpose(costs)
    return Result(ids, np.hstack(halves), training.sum(), 2 * samples, whole.sum(), peaks.max())
