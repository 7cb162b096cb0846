"""Labelled graphs under --data, their splits, and their scores by linevec.evaluate, in percent."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from linevec import Graph, evaluate

from .report import Report

# The share of the labelled vertices that trains the classifier, as in the papers that use each
# graph. It is a tenth for the others.
TRAIN_SHARES = {"ppi": 0.5, "wiki": 0.5, "wikipedia-pos": 0.5, "dblp": 0.05}


@dataclass(frozen=True)
class Dataset:
    """A graph, taken as undirected, with its labels."""

    name: str
    edges: Path
    labels: Path | None

    def graph(self, directed: bool = False) -> Graph:
        return Graph.read(self.edges, directed=directed, verbose=False)

    @cached_property
    def label_pairs(self) -> pd.DataFrame:
        """Nodes and labels as text, sorted so that the splits do not depend on the file's order."""
        how = {"header": None, "dtype": str, "na_filter": False, "engine": "python"}
        return pd.read_csv(self.labels, sep=r"[\t,]| +", **how).sort_values([0, 1])

    def classify(self, nodes: Any, vectors: Any, **options: Any) -> pd.DataFrame:
        """The table of `node_classification`, on those of the labelled nodes that are given."""
        nodes, pairs = np.asarray(nodes).astype(str), self.label_pairs
        pairs = pairs[pairs[0].isin(nodes)]
        options.setdefault("train_shares", TRAIN_SHARES.get(self.name, 0.1))
        return 100 * evaluate.node_classification((nodes, vectors), pairs[0], pairs[1], **options)

    def micro_f1(self, nodes: Any, vectors: Any, **options: Any) -> float:
        return self.classify(nodes, vectors, **options)["micro_f1"].item()

    def split(self) -> tuple[Graph, pd.DataFrame]:
        """Hold out each of the file's rows with a chance of a tenth."""
        rows = pd.read_csv(
            self.edges, sep="\t", header=None, dtype={0: str, 1: str}, na_filter=False
        )
        held = np.random.default_rng(0).random(len(rows)) < 0.1
        train = Graph.from_edges(*(rows[column][~held] for column in rows))
        return train, evaluate.new_edges(train, rows[0][held], rows[1][held])


def link_auc(train: Graph, test: pd.DataFrame, vectors: Any) -> float:
    """Of the cosine, against non-edges between the test edges' own ends."""
    table = evaluate.link_prediction((train.nodes, vectors), train, test, max_queries=1)
    return 100 * table.at["cosine", "auc_matched"]


def find(args: Namespace, report: Report, names: Sequence[str]) -> list[Dataset]:
    """Those of the named data sets that are present."""
    found = {
        name: Dataset(name, folder / "edges.tsv.gz", folder / "labels.tsv.gz")
        for name in names
        if args.data and (folder := args.data / name).is_dir()
    }
    if absent := [name for name in names if name not in found]:
        report.skip(", ".join(absent), "not under --data")
    return list(found.values())
