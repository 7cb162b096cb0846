"""Time and score linevec beside its peers. Each part prints Markdown, and saves it under --out."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

# Each part is a module with run(args, report), and with arguments(parser) if it has flags.
PARTS = {
    "speed": "training time beside the reference, on generated graphs",
    "fit": "the time of a default fit, beside an earlier release and ProNE",
    "files": "the time from an edge list to a file of vectors, beside pycleora",
    "reading": "reading Parquet and several files, beside pandas and SciPy",
    "building": "how building and set-up grow from 10M to 100M edges",
    "parity": "the quality of LINE.paper() beside the reference at the same settings",
    "quality": "the quality of the defaults on single graphs, beside the peers",
    "tables": "recommending beside ALS, and attributes beside SGC",
    "relations": "the cost of several relations, noise among them, and vertices with few edges",
    "awkward": "the defaults beside heavy and dense parts, in few columns, and on one-way edges",
    "updates": "quality and time across partial_fit and warm starts",
    "race": "quality against time beside the peers; with --graph, on a graph of your own",
    "text": "word vectors beside skip-gram",
    "paper": "the paper's comparison of methods",
    "features": "every feature through each interface, beside the obvious way",
    "serving": "single queries beside NumPy, and recommending for new users",
    "scale": "the paper's largest run, on a generated graph",
}


def parse(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="parts:\n"
        + "".join(f"  {name:12} {about}\n" for name, about in PARTS.items())
        + "  distributed  the Dask back end, with flags of its own\n"
        + "\nPART --help adds that part's flags. Whatever is absent is skipped.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("part", choices=PARTS, metavar="PART")
    add("--runs", type=positive, default=3, help="repeats or seeds (default: %(default)s)")
    add("--size", type=float, default=1, help="scales generated graphs and set sample counts")
    add(
        "--threads",
        type=positive,
        default=os.process_cpu_count(),
        help="for every method (default: all)",
    )
    add("--out", type=Path, default=Path("build/benchmarks"), help="(default: %(default)s)")
    add("--data", type=present, help="a folder of NAME/edges.tsv.gz and NAME/labels.tsv.gz")
    add("--reference", type=present, help="the folder of the reference's built programs")
    add("--prone", type=present, help="a checkout of THUDM/ProNE")
    add(
        "--peers-python", type=present, help="a Python with gensim, implicit, pycleora or ensmallen"
    )
    add("--released", type=present, help="a Python with an earlier release of linevec")
    if argv and argv[0] in PARTS:
        part = import_module(f"benchmarks.{argv[0]}")
        getattr(part, "arguments", lambda _: None)(parser)
    args = parser.parse_args(argv)
    if not args.size > 0:
        parser.error(f"--size must be positive, got {args.size}")
    return args


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def present(text: str) -> Path | None:
    if Path(text).exists():
        return Path(text).absolute()  # a virtual environment's Python is a link
    print(f"{text} does not exist, so what needs it is skipped", file=sys.stderr)
    return None


def main(argv: list[str]) -> None:
    if argv[:1] == ["distributed"]:
        import_module("benchmarks.distributed").main(argv[1:])
        return
    from .report import Report

    args = parse(argv)
    args.cache = args.out.resolve() / "cache"
    args.cache.mkdir(parents=True, exist_ok=True)
    import_module(f"benchmarks.{args.part}").run(args, Report(args))


if __name__ == "__main__":
    main(sys.argv[1:])
