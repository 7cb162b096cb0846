"""The paper's language network, beside skip-gram."""

from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from linevec import LINE, Graph, evaluate

from . import datasets, methods
from .graphs import Files
from .measure import alternate, measured
from .report import Report, spread

ORDERS = {"1": 1, "2": 2, "both": "both"}


def arguments(parser: ArgumentParser) -> None:
    choices = ["skip-gram", *ORDERS]
    parser.add_argument("--only", nargs="+", choices=choices, default=choices)
    parser.set_defaults(runs=1)


def run(args: Namespace, report: Report) -> None:
    found = datasets.find(args, report, ["text-wikipedia-schools", "word-eval"])
    if len(found) < 2:
        return
    data, tests = found[0], found[1].edges.parent
    documents = pd.read_csv(data.edges.with_name("docs.tsv.gz"), sep="\t", header=None, dtype=str)
    documents = documents.set_index(0)[1].head(max(round(len(documents) * args.size), 100))
    corpus = args.cache / "corpus.txt"
    corpus.write_text("\n".join(documents), encoding="utf-8")

    cases = {f"order {o}": partial(ours, ORDERS[o]) for o in args.only if o in ORDERS}
    cases = {name: partial(measured, case, corpus, args.threads) for name, case in cases.items()}
    if "skip-gram" in args.only:
        for peer in methods.available(args, report, ["skip_gram"]).values():
            cases["skip-gram"] = partial(skip_gram, peer, corpus)
    results = alternate(cases, args.runs)

    counter = CountVectorizer(analyzer=str.split, dtype=np.float32)
    counts = counter.fit_transform(documents)
    labels = data.label_pairs
    labels = labels[labels[0].isin(documents.index)]

    def scores(words: Any, vectors: Any) -> dict[str, float]:
        table = evaluate.word_analogies((words, vectors), tests / "questions-words.txt")
        means = counts[:, [counter.vocabulary_[word] for word in words]] @ normalize(vectors)
        classes = evaluate.node_classification(
            (documents.index, means), labels[0], labels[1], train_shares=0.5, n_jobs=args.threads
        )
        return {
            "analogies, %": 100 * table.accuracy["total"],
            "WordSim-353": word_similarity(words, vectors, tests / "wordsim353.tsv"),
            "documents' Micro-F1, %": 100 * classes.micro_f1.iloc[0],
            "Macro-F1, %": 100 * classes.macro_f1.iloc[0],
        }

    def row(name: str) -> dict[str, Any]:
        embeddings, seconds, peaks = zip(*results[name], strict=True)
        table = pd.DataFrame([scores(*each) for each in embeddings])
        cells = {column: spread(table[column], np.mean) for column in table}
        return {"method": name, **cells, "seconds": spread(seconds), "peak MB": max(peaks)}

    report.say(
        f"{len(documents):,} documents of {counts.sum(dtype=float):,.0f} words. Window 5, minimum "
        "count 5 and 128 columns, with other settings default. Seconds run from the text file, so "
        "they include building the graph. A document is the mean of its words, and half of the "
        "documents train the classifier."
    )
    report.table("Word vectors", map(row, results))


def ours(order: int | str, corpus: Path, threads: int, seed: int) -> tuple[Any, Any]:
    graph = Graph.from_text(corpus, n_jobs=threads, verbose=False)
    model = LINE(order=order, n_jobs=threads, random_state=seed, verbose=False).fit(graph)
    return model.nodes_, model.embedding_


def skip_gram(peer: Any, corpus: Path, seed: int) -> tuple[Any, float, float]:
    result = peer(Files(corpus, corpus, 0), seed)
    return (result.ids.astype(object), result.vectors), result.training, result.peak


def word_similarity(words: Any, vectors: Any, path: Path) -> float:
    """Spearman's correlation of cosine with people's ratings, over the pairs that have vectors."""
    pairs = pd.read_csv(path, sep="\t", comment="#", header=None)
    a, b = (pd.Index(words).get_indexer(pairs[column].str.lower()) for column in (0, 1))
    cosine = pd.Series((normalize(vectors[a]) * normalize(vectors[b])).sum(axis=1))
    return cosine[(a >= 0) & (b >= 0)].corr(pairs[2], method="spearman")
