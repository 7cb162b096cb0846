"""Embed the nearest-neighbour graph of scikit-learn's digits with the `linevec` command.

Usage: python demo.py FOLDER
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

import pandas as pd
from sklearn.datasets import load_digits
from sklearn.neighbors import kneighbors_graph

import linevec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="where to put the edges, vectors and picture")
    folder = parser.parse_args().folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)

    pixels, digits = load_digits(return_X_y=True)
    source, target = kneighbors_graph(pixels, 10).nonzero()
    pd.DataFrame({"source": source, "target": target}).to_csv(folder / "edges.csv", index=False)
    print(f"Joined each of {len(digits):,} handwritten digits to the 10 most like it, in {folder}")

    command = ["linevec", "embed", "edges.csv", "-o", "vectors.txt", "--seed", "0"]
    print(f"\n$ {shlex.join(command)}", flush=True)
    subprocess.run([sys.executable, "-m", *command], cwd=folder, check=True)

    embedding, images = linevec.read_vectors(folder / "vectors.txt"), range(len(digits))
    scores = linevec.evaluate.node_classification(embedding, images, digits, train_shares=0.1)
    print(f"\nAccuracy from the vectors alone, with a tenth labelled: {scores.micro_f1.item():.1%}")

    ax = linevec.plot.tsne(embedding, images, digits)
    ax.set_title("Digits, embedded from their nearest-neighbour graph (t-SNE)")
    ax.figure.savefig(folder / "digits.png")
    print(f"Picture: {folder / 'digits.png'}")


if __name__ == "__main__":
    main()
