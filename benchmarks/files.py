"""The time from an edge list to a file of vectors, beside pycleora."""

from argparse import ArgumentParser, Namespace

from . import fit, methods
from .report import Report


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--graphs", nargs="+", default=["blogcatalog", "facebook-pages", "dblp"])
    add("--peers", nargs="*", choices=["released", *methods.PEERS], default=["pycleora"])


def run(args: Namespace, report: Report) -> None:
    report.say(
        "Each method's whole process, from text to 128 columns in an .npz file, with its other "
        "settings default. `linevec` is a Python script that uses `Graph.read` and `LINE`."
    )
    rows = fit.rows(args, report, ["command line", "linevec"], "whole")
    report.table("Seconds from file to file", rows)
