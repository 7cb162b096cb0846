"""Labelled graphs under --data, and the scoring of vectors on them."""

import runpy
from argparse import Namespace
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import normalize

from linevec import Graph, evaluate

from .report import Report

_script = cache(runpy.run_path)


@dataclass(frozen=True)
class Dataset:
    """A graph, taken as undirected, with its labels. Scores are in percent.

    A `scorer` script has classify(folder, nodes, vectors), read_edges(folder), split_edges(edges)
    and link_auc(train, test, nodes, vectors). Without one, linevec.evaluate scores.
    """

    name: str
    edges: Path
    labels: Path | None
    scorer: Path | None = None

    def graph(self, directed: bool = False) -> Graph:
        return Graph.read(self.edges, directed=directed)

    def label_pairs(self) -> tuple[pd.Series, pd.Series]:
        """A column of nodes, as text, and one of their labels."""
        table = pd.read_csv(
            self.labels, sep=r"[\t,]| +", header=None, dtype=str, na_filter=False, engine="python"
        )
        return table[0], table[1]

    def truth(self) -> pd.DataFrame:
        """Whether each labelled node has each label."""
        nodes, labels = self.label_pairs()
        return pd.get_dummies(labels).groupby(nodes).any()

    def classify(self, nodes: Any, vectors: Any, shares: Any = 0.1, n_jobs: int = 1) -> Any:
        """The table of linevec.evaluate.node_classification."""
        embedding, pairs = (nodes.astype(str), vectors), self.label_pairs()
        return 100 * evaluate.node_classification(
            embedding, *pairs, train_shares=shares, n_repeats=3, n_jobs=n_jobs
        )

    def micro_f1(self, nodes: Any, vectors: Any) -> float:
        if self.scorer:
            return _script(str(self.scorer))["classify"](self.edges.parent, nodes, vectors)
        return self.classify(nodes, vectors)["micro_f1"].iloc[0]

    def split(self) -> tuple[Graph, Any]:
        """A graph with a tenth of the edges held out, and what `link_auc` needs."""
        if not self.scorer:
            train, test = evaluate.split_edges(self.graph())
            return train, (train, test)
        script = _script(str(self.scorer))
        train, test = script["split_edges"](script["read_edges"](self.edges.parent))
        return Graph.from_edges(train.source, train.target, train.weight), (train, test)

    def link_auc(self, held: Any, nodes: Any, vectors: Any) -> float:
        if self.scorer:
            return _script(str(self.scorer))["link_auc"](*held, nodes, vectors)
        return 100 * evaluate.link_prediction((nodes, vectors), *held).at["cosine", "auc_matched"]

    def micro_f1s(self, nodes: Any, embeddings: Iterable[Any], n_jobs: int) -> list[float]:
        """`micro_f1` of each, in parallel, since scoring takes longer than fitting."""
        return Parallel(n_jobs)([delayed(self.micro_f1)(nodes, each) for each in embeddings])


def find(args: Namespace, report: Report, names: Sequence[str]) -> list[Dataset]:
    """Those of the named data sets that are present."""
    found = {
        name: Dataset(name, folder / "edges.tsv.gz", folder / "labels.tsv.gz", args.scorer)
        for name in names
        if args.data and (folder := args.data / name).is_dir()
    }
    if absent := [name for name in names if name not in found]:
        report.skip(", ".join(absent), "not under --data")
    return list(found.values())


def baselines(args: Namespace, name: str) -> pd.DataFrame:
    """The recorded scores on a data set, by method. They hold only under their own scorer."""
    if not (args.baselines and args.scorer):
        return pd.DataFrame(columns=["micro_f1", "link_auc"], dtype=float)
    table = pd.read_csv(args.baselines, sep="\t")
    return table[table.dataset == name].set_index("method")[["micro_f1", "link_auc"]]


def name_scorer(args: Namespace, report: Report) -> None:
    if args.scorer:
        report.say(f"Scored by {args.scorer.name}.")
    else:
        report.say("No --scorer: scored by linevec.evaluate, and with no recorded baselines.")


class Classifier:
    """One-vs-rest logistic regression on unit rows, for tests on chosen vertices."""

    def __init__(self, vectors: Any, truth: NDArray[np.bool_]) -> None:
        x = normalize(vectors)
        self.models = {
            label: LogisticRegression(solver="liblinear").fit(x, truth[:, label])
            for label in np.flatnonzero(truth.any(axis=0) & ~truth.all(axis=0))
        }

    def micro_f1(self, vectors: Any, truth: NDArray[np.bool_]) -> float:
        """In percent, giving each vertex as many labels as it has."""
        x, margin = normalize(vectors), np.full(truth.shape, -np.inf)
        for label, model in self.models.items():
            margin[:, label] = model.decision_function(x)
        chosen = (-margin).argsort(axis=1).argsort(axis=1) < truth.sum(axis=1, keepdims=True)
        return 100 * (chosen & truth).sum() / truth.sum()
